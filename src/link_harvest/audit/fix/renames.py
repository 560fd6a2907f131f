"""Reads which files git shows as renamed, in recent history or in the index."""

import logging
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from link_harvest import formats
from link_harvest.retrieve.folder.source_tree import page_stem

log = logging.getLogger(__name__)

MAX_COMMITS = 2000
_TIMEOUT_SECONDS = 60
# A repository's own settings must not start a program, and a partial clone must not fetch what it lacks.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_CHANGES = ("-z", "--find-renames", "--name-status", "--diff-filter=AR")


class Renames:
    """The renames in one repository. All paths are absolute."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._former: dict[str, list[str]] = {}  # by a file's present name, oldest first
        self._present: dict[str, str] = {}
        for old, new in _changes(top):
            self._former[new] = [*self._former.pop(old, ()), old] if old else []
            self._present.pop(new, None)  # a name belongs to the last file that had it
            self._present |= {name: new for name in self._former[new] if name == old or self._present.get(name) == old}
        self._pages = {page_stem(top / old): old for old in self._present if formats.format_by_extension(old)}

    def present_path(self, path: Path) -> Path | None:
        """Returns where a missing file or page is now, or a directory if all its renamed files went to one place."""
        if not path.is_relative_to(self._top):
            return None
        name = path.relative_to(self._top).as_posix()
        if name not in self._present and not name.lower().endswith(formats.SOURCE_EXTENSIONS):
            name = self._pages.get(page_stem(path), name)  # a link to a page may leave out its extension
        if os.path.lexists(self._top / name):
            return None
        present = self._present.get(name) or self._moved_directory(name)
        return self._top / present if present and os.path.exists(self._top / present) else None  # noqa: PTH110

    def moves(self) -> Iterator[tuple[Path, Path]]:
        """Yields the former and the present path of each renamed file."""
        for name in self._present:
            if present := self.present_path(self._top / name):
                yield self._top / name, present

    def former_paths(self, path: Path) -> list[Path]:
        """Returns the earlier names of a file, oldest first."""
        name = path.relative_to(self._top).as_posix() if path.is_relative_to(self._top) else ""
        return [self._top / former for former in self._former.get(name, ())]

    def _moved_directory(self, name: str) -> str | None:
        moves = [(old.removeprefix(name), new) for old, new in self._present.items() if old.startswith(name + "/")]
        places = {new.removesuffix(rest) if new.endswith(rest) else None for rest, new in moves}
        return places.pop() if len(places) == 1 else None


def _changes(top: Path) -> Iterator[tuple[str | None, str]]:
    """Yields the old and new name of each renamed file, oldest first. An added file has no old name."""
    commits = _git(top, "rev-list", "--topo-order", "--reverse", f"--max-count={MAX_COMMITS}", "HEAD", "--")
    history = _git(top, "diff-tree", "--stdin", "--no-commit-id", "-r", *_CHANGES, stdin=commits)
    yield from _name_pairs(history)
    staged = list(_name_pairs(_git(top, "diff-index", "--cached", *_CHANGES, "HEAD", "--")))
    unstaged = _renames_in_work_tree(top) if any(old is None for old, _ in staged) else {}
    for old, new in staged:
        yield old or unstaged.get(new), new


def _renames_in_work_tree(top: Path) -> dict[str, str | None]:
    """Returns old names by new ones. After `git add -N`, the index has a file's new name but not its content."""
    names = os.fsdecode(_git(top, "config", "-z", "--list", "--name-only")).split("\0")
    filters = [name for name in names if name.startswith("filter.")]  # programs that git would run on each file
    if any("=" in name for name in filters):  # `-c` cannot turn such a setting off
        return {}
    without_filters = [argument for name in filters for argument in ("-c", f"{name}=")]
    output = _git(top, *without_filters, "diff-index", "--ignore-submodules", *_CHANGES, "HEAD", "--")
    return {new: old for old, new in _name_pairs(output)}


def _name_pairs(output: bytes) -> Iterator[tuple[str | None, str]]:
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    for status in fields:
        yield next(fields) if status.startswith("R") else None, next(fields)


def _git(top: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Returns git's output, or nothing where there is no git or no commit yet."""
    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=top, input=stdin, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        log.warning("git took over %d s to list renames, so links to renamed files are not fixed.", _TIMEOUT_SECONDS)
    except (OSError, subprocess.CalledProcessError) as error:
        log.info("git lists no renames in %s: %s", top, error)
    else:
        return done.stdout
    return b""
