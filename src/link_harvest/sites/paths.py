"""Finds files by directory listing, so that letter case counts on every file system."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from link_harvest import formats
from link_harvest.errors import UsageError

INDEX_NAMES = ("index", "_index", "readme")  # of the file that stands for its directory
ORIGINAL_MARK = ".git/link-harvest-original"  # in a `StandIn`'s copy: the path of the repository that it stands for


class Listings:
    """Directory listings, each read once."""

    def __init__(self) -> None:
        self.names_in = lru_cache(maxsize=4096)(_names_in)

    def exists(self, path: Path, top: Path) -> bool:
        """Whether the path exists, spelled exactly so below the directory that it shares with `top`."""
        while path.name and not is_within(top, path):
            if path.name not in self.names_in(path.parent):
                return False
            path = path.parent
        return True


class StandIn(NamedTuple):
    """A temporary folder that has another version of the repository at `top`."""

    top: Path
    copy: Path

    def place_of(self, path: Path) -> Path:
        is_moved = is_within(path, self.top) and not is_within(path, self.copy.parent)
        return self.copy / path.relative_to(self.top) if is_moved else path

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Within the block, `absolute` leads from the repository's paths into the copy. Reports show the former."""
        token = _stand_in.set(self)
        try:
            yield
        finally:
            _stand_in.reset(token)


_stand_in: ContextVar[StandIn | None] = ContextVar("stand_in", default=None)


def absolute(path: str | Path) -> Path:
    """Makes a path absolute and removes `..`. Unlike `Path.resolve`, it leaves a symlink in its place."""
    whole, stand_in = Path(os.path.abspath(path)), _stand_in.get()  # noqa: PTH100
    return stand_in.place_of(whole) if stand_in else whole


def original_of(path: Path) -> Path:
    """Returns the path in the working tree that an absolute path stands for. It asks the disk, so workers can tell."""
    for top in (path, *path.parents):
        with suppress(OSError):
            return Path(os.fsdecode((top / ORIGINAL_MARK).read_bytes()), path.relative_to(top))
    return path


def is_within(path: Path, directory: Path) -> bool:
    """Does what `Path.is_relative_to` does for absolute paths, many times faster: this runs for every link."""
    return path.parts[: len(directory.parts)] == directory.parts


def common_directory(paths: Iterable[Path]) -> Path:
    """Returns the deepest directory that holds, or is, each of the absolute paths."""
    try:
        return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    except ValueError:
        raise UsageError("The paths are on different drives or network shares. Give each its own run.") from None


def _names_in(directory: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(directory))  # noqa: PTH208 (no Path objects for a directory of 100,000 files)
    except (OSError, ValueError):
        return frozenset()


def from_working_directory(file: str) -> str:
    """Makes the absolute path of a file below the working directory relative, as a code host needs it."""
    path = Path(file)
    return path.relative_to(Path.cwd()).as_posix() if path.is_absolute() and path.is_relative_to(Path.cwd()) else file


def shown_path(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def page_stem(path: Path) -> Path:
    """Returns a page's path without what links may leave out: its extension, and an index file's name."""
    stem = path.with_suffix("") if formats.format_by_extension(path.name) else path
    return stem.parent if stem.name.lower() in INDEX_NAMES else stem


def is_bundler_input(directory: Path) -> bool:
    """Whether Vite starts from the folder's HTML, whose links then name modules and files in `public`."""
    return any(directory.glob("vite.config.*"))
