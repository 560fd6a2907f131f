"""Lists the files in a folder, leaving out .git, node_modules and what git ignores and does not track."""
# ruff: noqa: PTH112 (Path objects would cost more than the listing itself)

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from link_harvest.errors import InputError, UsageError
from link_harvest.phrases import Phrase
from link_harvest.sites.git import tracked_though_ignored
from link_harvest.sites.paths import absolute, is_within, original_of
from link_harvest.text.files import git_top, read_text
from link_harvest.writing.gate import own_outputs

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The patterns of each .gitignore, outermost first, with its directory as a prefix that ends in a slash.
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]

_NEVER_WALKED = frozenset({".git", "node_modules"})


def is_ignored(folder: Path) -> bool:
    """Whether git would keep nothing of an absolute folder, as with a build folder."""
    return _ignores_above(folder) is None


class Confinement:
    """Keeps a symlink that came with a repository from showing us the user's other files.

    A build folder is the user's own work, and may well link to a shared theme elsewhere.
    """

    def __init__(self, folder: Path) -> None:
        top = git_top(folder)
        self._tops = (
            [each.resolve() for each in (top, original_of(top), folder)] if top and not is_ignored(folder) else []
        )
        self._resolved = cache(Path.resolve)

    def is_left_by(self, file: Path) -> bool:
        if not self._tops:
            return False
        real = file.resolve() if file.is_symlink() else self._resolved(file.parent)
        return ".git" in real.parts or not any(is_within(real, top) for top in self._tops)


class GitIgnores:
    """Tells which paths git would ignore, whether or not they exist."""

    def __init__(self, folder: Path) -> None:
        self._top = git_top(folder) or folder
        self._ignores_in = cache(_ignores_in)

    def ignores(self, file: Path) -> bool:
        above = [directory for directory in reversed(file.parents) if directory.is_relative_to(self._top)]
        return _ignored(sum(map(self._ignores_in, above), ()), file, False)


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Returns a test of relative paths against patterns that are written as in .gitignore."""
    return _spec(patterns).match_file


def exclusion(globs: Sequence[str]) -> Callable[[Path, Path], bool]:
    """Tells whether a path in a folder is named by a glob: from that folder, from the working directory, or in full."""
    if not globs:
        return lambda path, folder: False
    spec, here = _spec(glob.removeprefix("./") for glob in globs), Path.cwd()
    if len(spec) < len(globs):
        raise UsageError(
            Phrase("{--exclude-path} has a glob that cannot be read. Write it as in .gitignore: drafts/, *.tmp.md.")
        )
    in_full = _spec(glob for glob in globs if Path(glob.removeprefix("!")).is_absolute())
    original = cache(original_of)

    def is_excluded(path: Path, folder: Path) -> bool:
        slash = "/" * path.is_dir()
        path, folder = original(path.parent) / path.name, original(folder)
        names = [path.relative_to(base).as_posix() + slash for base in (folder, here) if path.is_relative_to(base)]
        return any(map(spec.match_file, names)) or in_full.match_file(path.as_posix() + slash)

    return is_excluded


def walk(folder: Path, extensions: tuple[str, ...], *, excluded: Sequence[str] = ()) -> Iterator[Path]:
    """Yields the files with one of the lower-case `extensions` ("" for none), by name, as absolute paths.

    In a folder that is itself ignored, no .gitignore applies.
    """
    folder = absolute(folder)
    endings = tuple(filter(None, extensions))
    is_excluded, above = exclusion(excluded), _ignores_above(folder)
    tracked = cache(lambda: tracked_though_ignored(top) if (top := git_top(folder)) else set())

    @cache
    def ignores_for(name: str) -> _Ignores:
        directory = Path(name)
        inherited = above if directory == folder else ignores_for(os.fspath(directory.parent))
        return () if above is None or inherited is None else inherited + _ignores_in(directory)

    def wanted(path: str, is_directory: bool) -> bool:
        directory, name = os.path.split(path)
        has_extension = name.lower().endswith(endings) if "." in name else "" in extensions
        if not is_directory and not (has_extension and os.path.isfile(path)):  # noqa: PTH113
            return False
        ignores = ignores_for(directory)
        if ignores and _ignored(ignores, Path(path), is_directory) and Path(path) not in tracked():
            return False
        return not (excluded and is_excluded(Path(path), folder))

    for name, error in list_tree(os.fspath(folder), wanted):
        if error:
            raise InputError(f"Cannot list {name}: {error.strerror}. Fix its permissions, or leave it out.")
        yield Path(name)


def _ignores_above(folder: Path) -> _Ignores | None:
    """Returns the rules that the folder inherits; None if they, or its own, ignore all of it."""
    top = git_top(folder)
    if top == folder:
        return ()
    ignores: _Ignores = ()
    for directory in reversed((folder, *folder.parents)):
        if top and directory != top and directory.is_relative_to(top):
            ignores += _ignores_in(directory.parent)
            if _ignored(ignores, directory, True):
                return None
    # `public/*` ignores a folder's files and not the folder; so does a .gitignore of its own with just `*`.
    own = ignores + _ignores_in(folder)
    return None if all(_ignored(own, folder / name, False) for name in ("any.html", "any.md")) else ignores


def _ignores_in(directory: Path) -> _Ignores:
    files = (_git_directory(directory) / "info/exclude", directory / ".gitignore")
    prefix = directory.as_posix().rstrip("/") + "/"
    present = filter(os.path.isfile, files)  # which never raises
    return tuple((prefix, _spec(read_text(file, "the list").split("\n"))) for file in present)


def _git_directory(directory: Path) -> Path:
    """In a submodule or a linked work tree, `.git` is a file that names the real one."""
    git = directory / ".git"
    if os.path.isfile(git):  # noqa: PTH113 (this never raises)
        git = directory / read_text(git, "the file").removeprefix("gitdir:").strip()
    return git.parent.parent if git.parent.name == "worktrees" and git.name != ".git" else git


def _ignored(ignores: _Ignores, path: Path, is_directory: bool) -> bool:
    for prefix, spec in reversed(ignores):
        is_match = spec.check_file(path.as_posix().removeprefix(prefix) + "/" * is_directory).include
        if is_match is not None:
            return is_match
    return False


def _spec(lines: Iterable[str]) -> "GitIgnoreSpec":
    """Compiles .gitignore patterns. As git does, it skips a line that is no pattern."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def list_tree(root: str, wanted: Callable[[str, bool], bool]) -> Iterator[tuple[str, OSError | None]]:
    """Yields, by name, the path of each wanted file, and of each directory that cannot be listed with the cause.

    `wanted` gets a path and whether it is a directory. Of several links to one directory, only one is followed.
    The job's own outputs are left out.
    """
    followed: set[Path] = set()
    outputs = own_outputs()
    output_names = {Path(output).name for output in outputs}
    waiting = [(root, True)]
    while waiting:
        path, is_directory = waiting.pop()
        if not is_directory:
            yield path, None
            continue
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            yield path, error
            continue
        for entry in entries:
            is_directory = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            if (is_directory and entry.name in _NEVER_WALKED) or not wanted(entry.path, is_directory):
                continue
            if outputs and (entry.name in output_names or entry.is_symlink()) and os.path.realpath(entry) in outputs:
                continue
            if is_directory and entry.is_symlink():
                real = Path(entry).resolve()
                if real in followed or Path(path).resolve().is_relative_to(real):
                    continue
                followed.add(real)
            waiting.append((entry.path, is_directory))
