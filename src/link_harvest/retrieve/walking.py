"""The files of a folder that its owner means: not .git, not node_modules, and not what .gitignore ignores."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from link_harvest.errors import InputError, UsageError
from link_harvest.textfiles import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_WALKED = frozenset({".git", "node_modules"})

# The patterns of each .gitignore, outermost first, with its directory as a prefix that ends in a slash.
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]


def git_top(directory: Path) -> Path | None:
    """The top level of the repository that an absolute directory is in."""
    return next((each for each in (directory, *directory.parents) if os.path.lexists(each / ".git")), None)


def is_ignored(folder: Path) -> bool:
    """Whether git would keep nothing of an absolute folder, as with a build folder."""
    return _ignores_above(folder) is None


def exclusion(globs: Sequence[str]) -> Callable[[Path, Path], bool]:
    """Tells whether a path in a folder is named by a glob: from that folder, from the working directory, or in full."""
    if not globs:
        return lambda path, folder: False
    spec, here = _spec(glob.removeprefix("./") for glob in globs), Path.cwd()
    if len(spec) < len(globs):
        raise UsageError("--exclude-path has a glob that cannot be read. Write it as in .gitignore: drafts/, *.tmp.md.")
    in_full = _spec(glob for glob in globs if Path(glob).is_absolute())

    def is_excluded(path: Path, folder: Path) -> bool:
        slash = "/" * path.is_dir()
        names = [path.relative_to(base).as_posix() + slash for base in (folder, here) if path.is_relative_to(base)]
        return any(map(spec.match_file, names)) or in_full.match_file(path.as_posix() + slash)

    return is_excluded


def walk(folder: Path, endings: tuple[str, ...], *, excluded: Sequence[str] = ()) -> Iterator[Path]:
    """The files with one of the lower-case `endings` ("" for none), by name, as absolute paths.

    In a folder that is itself ignored, no .gitignore applies.
    """
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a symlinked folder keeps its place)
    is_excluded, above = exclusion(excluded), _ignores_above(folder)
    followed: set[Path] = set()
    waiting: list[tuple[Path, bool, _Ignores]] = [(folder, True, above or ())]
    while waiting:
        path, is_directory, ignores = waiting.pop()
        if not is_directory:
            yield path
            continue
        if above is not None:
            ignores += _ignores_in(path)
        for entry in _entries(path):
            is_directory = _is(entry.is_dir)
            if is_directory:
                wanted = entry.name not in _NEVER_WALKED
            else:
                wanted = _has_ending(entry.name, endings) and _is(entry.is_file)
            child = path / entry.name
            if not wanted or _ignored(ignores, child, is_directory) or is_excluded(child, folder):
                continue
            if is_directory and entry.is_symlink():
                real = child.resolve()
                if real in followed or path.resolve().is_relative_to(real):
                    continue
                followed.add(real)
            waiting.append((child, is_directory, ignores))


def _entries(directory: Path) -> list[os.DirEntry[str]]:
    """Last name first, for a stack."""
    try:
        with os.scandir(directory) as entries:
            return sorted(entries, key=lambda entry: entry.name, reverse=True)
    except OSError as error:
        raise InputError(f"Cannot list {directory}: {error.strerror}. Mend its permissions, or leave it out.") from None


def _is(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except OSError:  # a symlink that leads to itself
        return False


def _has_ending(name: str, endings: tuple[str, ...]) -> bool:
    return any(name.lower().endswith(ending) if ending else "." not in name for ending in endings)


def _ignores_above(folder: Path) -> _Ignores | None:
    """The rules that the folder inherits; None if they, or its own, ignore all of it."""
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
    file = directory / ".gitignore"
    if not os.path.isfile(file):  # noqa: PTH113 (this never raises)
        return ()
    return ((directory.as_posix().rstrip("/") + "/", _spec(read_text(file, "the list").split("\n"))),)


def _ignored(ignores: _Ignores, path: Path, is_directory: bool) -> bool:
    for prefix, spec in reversed(ignores):
        verdict = spec.check_file(path.as_posix().removeprefix(prefix) + "/" * is_directory).include
        if verdict is not None:
            return verdict
    return False


def _spec(lines: Iterable[str]) -> "GitIgnoreSpec":
    """As git does, it passes over a line that is no pattern."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
