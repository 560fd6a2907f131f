"""From the folders and files that `check` was given to the pages to read, and the site or repository they stand in."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from link_harvest.crawl.starts import Starts, open_folder, shown_path
from link_harvest.errors import InputError, UsageError
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.folder import INDEX_FILES, PLACEHOLDER_SITE, Folder, starts_as_html
from link_harvest.retrieve.repository import REPOSITORY_SITE, Repository, SiteWithRepository
from link_harvest.retrieve.walking import exclusion, git_top, is_ignored, walk

_HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown")


class Tree(msgspec.Struct, frozen=True):
    starts: Starts
    files: list[str]  # the URL of each page
    whole_site: bool  # every page of a site is among them, so its sitemap and its orphans mean something
    has_repository: bool


def html_pages(folder: Folder) -> list[str]:
    """The URL of every HTML file in a site's folder."""
    return [folder.page_url(file) for file in walk(folder.root, (*_HTML, "")) if _is_html(file)]


def read_tree(typed: Sequence[str], options: SiteOptions, root: str | None, excluded: Sequence[str]) -> Tree:
    """HTML is a site, unless it lies among Markdown with no home page: then all is the source of a repository."""
    top = _absolute(root) if root else None
    if top and not top.is_dir():
        raise InputError(f"--root {root} is not a folder. Name the folder that `/` means in a link.")
    found = {path: list(_pages_in(path, excluded)) for path in map(_absolute, typed)}
    for path, text in zip(map(_absolute, typed), typed, strict=True):
        if top and not path.is_relative_to(top):
            raise UsageError(f"{text} is outside --root {root}. Name a folder above it.")
    files = list(dict.fromkeys(file for pages in found.values() for file in pages))
    markdown = [file for file in files if _is_markdown(file)]
    html = [file for file in files if not _is_markdown(file)]
    site_root = top or _site_root([path for path, pages in found.items() if not all(map(_is_markdown, pages))])
    is_site = html and site_root and (not markdown or options["site_url"] or _has_home(site_root))
    site = open_folder(site_root, options) if site_root and is_site else None
    pages = [site.page_url(file) for file in html] if site else []
    folder = site
    if sources := markdown if site else files:
        source_root = top or _repository_root(list(found))
        folder = Repository(source_root, REPOSITORY_SITE if site else PLACEHOLDER_SITE, options["max_page_bytes"])
        pages += map(folder.url_of, sources)
        folder = SiteWithRepository(site, folder) if site else folder
    pages = [url for url in pages if _is_chosen(url, options)]
    if folder is None or not pages:
        raise InputError(
            f"There is no HTML or Markdown file to check in {', '.join(map(shown_path, typed))}. "
            "Build the site first, or see what .gitignore and your exclusions leave out."
        )
    whole_site = site is not None and site.root in found and not excluded
    start = folder.site_url if folder.site_url in pages else pages[0]
    return Tree(
        Starts([shown_path(text) for text in typed], [start], folder=folder),
        pages,
        whole_site,
        folder.repository is not None,
    )


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(text))  # noqa: PTH100 (a symlinked page keeps its place)


def _pages_in(path: Path, excluded: Sequence[str]) -> Iterator[Path]:
    if not path.is_dir():
        if not (path.is_file() and (_is_markdown(path) or _is_html(path))):
            raise InputError(f"{path} is not HTML, Markdown or a run file. Name one of those, a folder or a URL.")
        if not exclusion(excluded)(path, path.parent):
            yield path
        return
    real = path.resolve()
    for file in walk(path, (*_HTML, *_MARKDOWN, ""), excluded=excluded):
        # A repository shows a symlink as a link: the Markdown's relative links are right where it really is.
        if _is_html(file) or (_is_markdown(file) and file.resolve() == real / file.relative_to(path)):
            yield file


def _is_markdown(file: Path) -> bool:
    return file.name.lower().endswith(_MARKDOWN)


def _is_html(file: Path) -> bool:
    return file.name.lower().endswith(_HTML) if "." in file.name else starts_as_html(file)


def _has_home(directory: Path) -> bool:
    return any(os.path.isfile(directory / name) for name in INDEX_FILES)  # noqa: PTH113 (this never raises)


def _site_root(paths: list[Path]) -> Path | None:
    """A folder is a site's root. A page's site reaches up as far as each directory has an index page."""
    roots = []
    for path in paths:
        root = path if path.is_dir() else path.parent
        while not path.is_dir() and root.parent != root and _has_home(root.parent):
            root = root.parent
        roots.append(root)
    return Path(os.path.commonpath(roots)) if roots else None


def _repository_root(paths: list[Path]) -> Path:
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    if top := git_top(common):
        return common if is_ignored(common) else top
    here = Path.cwd()
    return here if common not in paths and common.is_relative_to(here) and here.parent != here else common


def _is_chosen(url: str, options: SiteOptions) -> bool:
    include, exclude = ([re.search(pattern, url) for pattern in options[name]] for name in ("include", "exclude"))
    return (not include or any(include)) and not any(exclude)
