"""Tells a build's output from the files that authors edit."""

import os
from collections.abc import Collection
from pathlib import Path

from link_harvest.retrieve.folder.site import INDEX_FILES
from link_harvest.retrieve.folder.walk import git_top, is_ignored

_BUILD_NAMES = ("site", "_site", "public", "dist", "build", "_build", "out", "book")


def is_build_folder(directory: Path, named: Collection[Path]) -> bool:
    """Tells whether git ignores an absolute directory, or it lies in a site whose folder has a build's usual name."""
    top = git_top(directory)
    above = (each for each in (directory, *directory.parents) if top is None or top in each.parents)
    return is_ignored(directory) or any(
        each.name in _BUILD_NAMES and (each in named or any(os.path.lexists(each / name) for name in INDEX_FILES))
        for each in above
    )
