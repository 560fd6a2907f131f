"""Finding the folders of a repository that a documentation generator turns into a site."""

import os
from collections.abc import Iterable
from pathlib import Path

# A generator's settings file, and where its pages lie from there.
_SOURCES = {
    "conf.py": ".",
    "_config.yml": ".",
    ".vitepress": ".",
    ".vuepress": ".",
    "_sidebar.md": ".",  # docsify
    "mkdocs.yml": "docs",
    "mkdocs.yaml": "docs",
    "zensical.toml": "docs",
    "docusaurus.config.js": "docs",
    "docusaurus.config.ts": "docs",
    "book.toml": "src",
    "astro.config.mjs": "src",
    "astro.config.ts": "src",
    "hugo.toml": "content",
    "hugo.yaml": "content",
    "config.toml": "content",  # Hugo's older name, and Zola's
    "config.yaml": "content",
}


def generator_sources(root: Path, files: Iterable[Path]) -> list[Path]:
    """Those that hold any of the files."""
    above = {parent for directory in {file.parent for file in files} for parent in (directory, *directory.parents)}
    found = {
        directory / pages
        for directory in above
        for name, pages in _SOURCES.items()
        if directory.is_relative_to(root) and directory / pages in above and os.path.lexists(directory / name)
    }
    return sorted(found)
