"""Finds the root of a build folder and the URL that it stands for."""

import logging
import os
from pathlib import Path

from link_harvest import urls
from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.response import Request, any_body
from link_harvest.retrieve.sitemaps import parse_sitemap
from link_harvest.sites.build import Folder
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.sites.paths import common_directory
from link_harvest.sites.view import INDEX_FILES

log = logging.getLogger(__name__)

_BUILD_FOLDERS = ("dist", "build", "out", "public", "_site")
_SAMPLE_URLS = 50


def root_of_site(paths: list[Path]) -> Path:
    """Returns the site's root: a folder itself, or above a page as far as each directory has an index page."""
    roots = []
    for path in paths:
        root = path if path.is_dir() else path.parent
        while not path.is_dir() and root.parent != root and has_home(root.parent) and not is_build(root):
            root = root.parent
        roots.append(root)
    return common_directory(roots)


def has_home(directory: Path) -> bool:
    return any(os.path.isfile(directory / name) for name in INDEX_FILES)  # noqa: PTH113 (this never raises)


def is_build(directory: Path) -> bool:
    """Whether this is a build folder, so that an index page above it is a source, as with Vite or Jekyll."""
    return (directory.name in _BUILD_FOLDERS or os.path.lexists(directory / ".buildinfo")) and has_home(directory)


def open_folder(root: Path, options: SiteOptions) -> Folder:
    """Opens a build folder at `--site-url`, or else at the URL that its canonical link or its sitemap gives."""
    limit, hosting = options["max_page_bytes"], options["hosting"]
    given = urls.resolve_web(options["site_url"] or "")
    if given:
        return Folder(root, urls.origin(given) + urls.path(given).removesuffix("/") + "/", limit, hosting)
    folder = Folder(root, PLACEHOLDER_SITE, limit, hosting)
    home = _read_home(folder)
    canonical = home.facts.canonical_url if home else None
    folder = _best_fit(folder, [canonical] if canonical else _sitemap_urls(folder)) or folder
    if home and urls.path(folder.site_url) == "/":
        folder.site_url_hint = _site_url_hint(folder, home)
    if folder.site_url_hint:
        log.warning("%s", folder.site_url_hint)
    return folder


def _best_fit(folder: Folder, own_urls: list[str]) -> Folder | None:
    """Of the directories above the first of a site's own URLs, chooses the one under which most are files here."""
    parts = urls.path(own_urls[0]).removesuffix("/").split("/") if own_urls else []
    candidates = [
        Folder(folder.root, f"{urls.origin(own_urls[0])}{'/'.join(parts[:n])}/", folder.max_bytes, folder.hosting)
        for n in range(1, len(parts) + 1)
    ]
    best = max(candidates, key=lambda each: _hits(each, own_urls), default=None)
    return best if best and _hits(best, own_urls) else None


def _site_url_hint(folder: Folder, home: Document) -> str | None:
    """Notices a build whose links from the root all begin with a path that the folder lacks."""
    origin = urls.origin(folder.site_url)
    written = (link.raw_href for link in home.occurrences if link.raw_href[:1] == "/" and link.raw_href[:2] != "//")
    links = list(dict.fromkeys(filter(None, (urls.resolve_web(href, origin) for href in written))))[:_SAMPLE_URLS]
    missing = [url for url in links if not folder.locate(url)]
    # A link to the home page alone fits any path, so the deepest link is tried first.
    best = _best_fit(folder, sorted(missing, key=lambda url: url.count("/"), reverse=True))
    if (
        best is None
        or _hits(best, missing) * 2 <= len(links)
        or all(url.rstrip("/") + "/" == best.site_url for url in missing)
    ):
        return None
    path, host = urls.path(best.site_url), "https://example.com" if folder.site_url == PLACEHOLDER_SITE else origin
    return f"This folder seems to be built for the path {path}. If so, add --site-url {host}{path}"


def _hits(folder: Folder, own_urls: list[str]) -> int:
    return sum(folder.locate(url) is not None or url + "/" == folder.site_url for url in own_urls)


def _read_home(folder: Folder) -> Document | None:
    from link_harvest.page.reader import read_document

    body = folder.respond(Request(folder.site_url, any_body)).body
    try:
        return (
            read_document(body, ParseOptions(types=frozenset(LINK_TYPES), stage="references", for_run=False))
            if body
            else None
        )
    except PageTooLargeError:
        return None


def _sitemap_urls(folder: Folder) -> list[str]:
    for name in ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml", "sitemap.txt"):
        url = folder.site_url + name
        body = folder.respond(Request(url, any_body)).body
        if body and ((sitemap := parse_sitemap(body, url, folder.max_bytes)).pages or sitemap.sitemaps):
            return (sitemap.pages or sitemap.sitemaps)[:_SAMPLE_URLS]
    return []
