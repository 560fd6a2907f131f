"""Finds the pages in the folders and files that `check` was given, and the site or repository that they are in."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from link_harvest import formats
from link_harvest.crawl.start.targets import Starts, has_home, open_folder, root_of_site, shown_path
from link_harvest.errors import InputError, UsageError
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.folder.repository import REPOSITORY_SITE, Repository, SiteWithRepository
from link_harvest.retrieve.folder.site import PLACEHOLDER_SITE, Folder
from link_harvest.retrieve.folder.walk import exclusion, git_top, is_ignored, walk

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


class FileTree(msgspec.Struct, frozen=True):
    starts: Starts
    files: list[str]  # the URL of each page
    whole_site: bool  # every page of a site is among them, so its sitemap and its orphans mean something


def html_pages(folder: Folder) -> list[str]:
    """Returns the URL of every HTML file in a site's folder."""
    return [folder.page_url(file) for file in walk(folder.root, (*formats.PAGE_EXTENSIONS, "")) if _is_html(file)]


def read_tree(typed: Sequence[str], options: SiteOptions, root: str | None, excluded: Sequence[str]) -> FileTree:
    """Lists the pages. HTML files are a site, unless they lie among source files with no home page."""
    top = _given_root(root, typed) if root else None
    found = {path: list(_pages_in(path, excluded)) for path in map(_absolute, typed)}
    files = list(dict.fromkeys(file for pages in found.values() for file in pages))
    html = [file for file in files if not _is_source(file)]
    site, pages, generated = None, [], []
    if html:
        site_root = top or root_of_site([path for path, pages in found.items() if not all(map(_is_source, pages))])
        if len(html) == len(files) or options["site_url"] or has_home(site_root):
            site = open_folder(site_root, options)
            pages, files = list(map(site.page_url, html)), list(filter(_is_source, files))
    folder = site
    if files:
        root_url = REPOSITORY_SITE if site else PLACEHOLDER_SITE
        repository = Repository(top or _repository_root(list(found)), root_url, options["max_page_bytes"])
        pages += map(repository.url_of, files)
        generated = [
            root_url if path == repository.root else repository.url_of(path) + "/"
            for path in generator_sources(repository.root, files)
        ]
        folder = SiteWithRepository(site, repository) if site else repository
    pages = [url for url in pages if _is_chosen(url, options)]
    if folder is None or not pages:
        raise InputError(
            f"There is no HTML or Markdown file to check in {', '.join(map(shown_path, typed))}. "
            "Build the site first, or see what .gitignore and your exclusions leave out."
        )
    start = folder.site_url if folder.site_url in pages else pages[0]
    starts = Starts([shown_path(text) for text in typed], [start], folder=folder, generated=generated)
    return FileTree(starts, pages, whole_site=site is not None and site.root in found and not excluded)


def _given_root(root: str, typed: Sequence[str]) -> Path:
    top = _absolute(root)
    if not top.is_dir():
        raise InputError(f"--root {root} is not a folder. Name the folder that `/` means in a link.")
    for text in typed:
        if not _absolute(text).is_relative_to(top):
            raise UsageError(f"{text} is outside --root {root}. Name a folder above it.")
    return top


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(text))  # noqa: PTH100 (a symlinked page keeps its place)


def _pages_in(path: Path, excluded: Sequence[str]) -> Iterator[Path]:
    if not path.is_dir():
        if not (path.is_file() and (_is_source(path) or _is_html(path))):
            raise InputError(f"{path} is not HTML, Markdown or a run file. Name one of those, a folder or a URL.")
        if not exclusion(excluded)(path, path.parent):
            yield path
        return
    real = path.resolve()
    for file in walk(path, (*formats.PAGE_EXTENSIONS, ""), excluded=excluded):
        # A repository shows a symlink as a link: the Markdown's relative links are right where it really is.
        if _is_html(file) or (_is_source(file) and file.resolve() == real / file.relative_to(path)):
            yield file


def _is_source(file: Path) -> bool:
    return file.name.lower().endswith(formats.SOURCE_EXTENSIONS)


def _is_html(file: Path) -> bool:
    return formats.format_of_file(file) == "html" and file.suffix.lower() != ".gz"


def _repository_root(paths: list[Path]) -> Path:
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    if top := git_top(common):
        return common if is_ignored(common) else top
    here = Path.cwd()
    return here if common not in paths and common.is_relative_to(here) and here.parent != here else common


def _is_chosen(url: str, options: SiteOptions) -> bool:
    include, exclude = ([re.search(pattern, url) for pattern in options[name]] for name in ("include", "exclude"))
    return (not include or any(include)) and not any(exclude)


def generator_sources(root: Path, files: Iterable[Path]) -> list[Path]:
    """Returns the content directories of generators that hold any of the files."""
    above = {parent for directory in {file.parent for file in files} for parent in (directory, *directory.parents)}
    found = {
        directory / pages
        for directory in above
        for name, pages in _SOURCES.items()
        if directory.is_relative_to(root) and directory / pages in above and os.path.lexists(directory / name)
    }
    return sorted(found)
