"""The one walk over a folder's tree."""
# ruff: noqa: PTH112 (Path objects would cost more than the listing itself)

import os
from collections.abc import Callable, Iterator
from pathlib import Path

_NEVER_WALKED = frozenset({".git", "node_modules"})


def list_tree(root: str, wanted: Callable[[str, bool], bool]) -> Iterator[tuple[str, OSError | None]]:
    """The path of each wanted file, and of each directory that cannot be listed with the cause, in order of name.

    `wanted` gets a path and whether it is a directory. Of several links to one directory, only one is followed.
    """
    followed: set[Path] = set()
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
            if is_directory and entry.is_symlink():
                real = Path(entry).resolve()
                if real in followed or Path(path).resolve().is_relative_to(real):
                    continue
                followed.add(real)
            waiting.append((entry.path, is_directory))
