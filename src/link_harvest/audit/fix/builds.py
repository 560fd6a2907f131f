"""Tells a build's output from the files that authors edit."""

import os
from collections.abc import Collection
from pathlib import Path

from link_harvest.sites.listing import is_jekyll_source
from link_harvest.sites.view import INDEX_FILES
from link_harvest.sites.walk import is_ignored
from link_harvest.text.files import git_top

_BUILD_NAMES = ("site", "_site", "public", "dist", "build", "_build", "out", "book")


def is_build_folder(directory: Path, named: Collection[Path]) -> bool:
    """Tells whether git ignores an absolute directory, or it lies in a site whose folder has a build's usual name."""
    is_named = any(each.name in _BUILD_NAMES and each in named for each in _up_to_top(directory))
    return is_named or is_ignored(directory) or is_in_built_site(directory)


def is_in_built_site(directory: Path) -> bool:
    """Tells the same for a source file, which is a build's copy only if a built home page lies above it."""
    return any(
        _has_built_home(each)
        and (each.name in _BUILD_NAMES or each.parent.name in ("build", "_build") or is_ignored(each))
        for each in _up_to_top(directory)
    )


def _up_to_top(directory: Path) -> list[Path]:
    top = git_top(directory)
    return [each for each in (directory, *directory.parents) if top is None or top in each.parents]


def _has_built_home(directory: Path) -> bool:
    return any(os.path.lexists(directory / name) for name in INDEX_FILES) and not is_jekyll_source(directory)
