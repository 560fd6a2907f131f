"""Turns what the user typed into start URLs, and opens the folder that serves them if there is one."""

import logging
import ntpath
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

import msgspec

from link_harvest import formats, urls
from link_harvest.errors import InputError, PageTooLargeError, UsageError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.options.crawling import SiteOptions
from link_harvest.phrases import Phrase
from link_harvest.retrieve.folder.paths import absolute, common_directory
from link_harvest.retrieve.folder.site import INDEX_FILES, PLACEHOLDER_SITE, Folder
from link_harvest.retrieve.response import Request, any_body
from link_harvest.retrieve.sitemaps import parse_sitemap

log = logging.getLogger(__name__)

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_CREDENTIALS = re.compile(r"^([^/]*//)?[^/?#]*@")
_FILE_EXTENSIONS = (*formats.PAGE_EXTENSIONS, ".db", ".sqlite", ".run")
_BUILD_FOLDERS = ("dist", "build", "out", "public", "_site")
_SAMPLE_URLS = 50


class Starts(msgspec.Struct, frozen=True):
    """The start URLs of a crawl, as typed and as requested."""

    shown: list[str]  # as typed, less any user:password@
    urls: list[str]  # resolved, less any user:password@
    typed: list[str] = []  # resolved, credentials and all: for the fetcher alone
    folder: Folder | None = None
    generated: list[str] = []  # the URLs of a repository's folders that a documentation generator builds from

    def path_of(self, folder: Folder | None) -> str | None:
        """Returns a folder's path in the form that was typed: absolute, or from the working directory."""
        if folder is None:
            return None
        # On Windows there is no relative path to another drive or to a network share.
        is_absolute = Path(self.shown[0]).is_absolute() or folder.root.drive != Path.cwd().drive
        path = folder.root if is_absolute else Path(os.path.relpath(folder.root))
        return shown_path(path.as_posix())


def read_starts(inputs: Sequence[str], options: SiteOptions, require_files: Callable[[object], None]) -> Starts:
    """Reads URLs, or paths in one folder. `require_files` raises where no local file may be looked at."""
    return web_starts(inputs, require_files) or _in_folder(inputs, options)


def web_starts(inputs: Sequence[str], require_files: Callable[[object], None]) -> Starts | None:
    """Reads start URLs. Returns None if all the inputs are paths that exist."""
    written = [url for text in inputs if (url := _as_url(text, require_files))]
    typed = list(map(_resolved, written))
    if not typed:
        return None
    if len(typed) < len(inputs):
        raise UsageError(
            Phrase("The starts mix URLs and a folder. Give either; {--site-url} says what a folder stands for.")
        )
    shown = list(map(_without_credentials, written))
    return Starts(shown, [urls.without_credentials(url) for url in typed], typed)


def _as_url(text: str, require_files: Callable[[object], None]) -> str | None:
    """Returns the URL that `text` means, or None if it is a path that exists."""
    if text.lower().startswith("file://"):
        require_files(text)
        raise UsageError(f"Give the folder's path instead of a file URL, as in {_path_in(text)}.")
    if _SCHEME.match(text.strip()):
        return text.strip()
    host = re.split(r"[/?#]", _without_credentials(text))[0]
    is_host = (
        (host == "localhost" or "." in host.strip(".") or ":" in host)
        and "\\" not in text
        and not text.startswith((".", "~"))
    )
    is_host = is_host and not host.lower().endswith(_FILE_EXTENSIONS) and not re.fullmatch(r"[A-Za-z]:", host)
    try:
        require_files(_without_password(text))
    except UsageError:
        if not is_host:
            raise
    else:
        if os.path.exists(text):  # noqa: PTH110 (this never raises)
            return None
    if not is_host:
        raise InputError(
            f"There is no file or folder {_without_password(text)!r}. Check the path, or give a URL with https://."
        )
    return f"https://{text}"


def _path_in(file_url: str) -> str:
    host, slash, path = unquote(_without_credentials(file_url)[len("file://") :]).partition("/")
    return f"//{host}{slash}{path}" if host not in ("", "localhost") else re.sub(r"^/(?=\w:)", "", slash + path)


def _resolved(written: str) -> str:
    url = urls.resolve_web(written)
    if url is None:
        # Unparsable, so everything up to the last @ may be a password.
        shown = written.rpartition("@")[2]
        raise UsageError(
            f"{shown!r} is not an http or https URL. Write it as https://example.com/, or give a folder's path."
        )
    return url


def _without_credentials(text: str) -> str:
    return _CREDENTIALS.sub(r"\1", text)


def _without_password(text: str) -> str:
    """Hides what may be a password in text that could also be a path, such as `bob:secret@host`."""
    before, _, after = text.rpartition("@")
    return after if ":" in ntpath.splitdrive(before)[1] or re.match(r"\w:[^\\/]", before) else text


def _in_folder(inputs: Sequence[str], options: SiteOptions) -> Starts:
    paths = list(map(absolute, inputs))
    root = root_of_site(paths)
    folder = open_folder(root, options)
    starts = [folder.site_url if path == root else folder.url_of(path) + "/" * path.is_dir() for path in paths]
    return Starts([shown_path(text) for text in inputs], starts, folder=folder)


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


def shown_path(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def open_folder(root: Path, options: SiteOptions) -> Folder:
    """Opens a build folder at `--site-url`, or else at the URL that its canonical link or its sitemap gives."""
    limit = options["max_page_bytes"]
    given = urls.resolve_web(options["site_url"] or "")
    if given:
        return Folder(root, urls.origin(given) + urls.path(given).removesuffix("/") + "/", limit)
    folder = Folder(root, PLACEHOLDER_SITE, limit)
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
        Folder(folder.root, f"{urls.origin(own_urls[0])}{'/'.join(parts[:n])}/", folder.max_bytes)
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
