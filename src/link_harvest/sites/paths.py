"""Finds files by directory listing, so that letter case counts on every file system."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from link_harvest import formats
from link_harvest.errors import UsageError

INDEX_NAMES = ("index", "_index", "readme")  # of the file that stands for its directory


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


def absolute(path: str | Path) -> Path:
    """Makes a path absolute and removes `..`. Unlike `Path.resolve`, it leaves a symlink in its place."""
    return Path(os.path.abspath(path))  # noqa: PTH100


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
