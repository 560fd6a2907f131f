"""Turns what the user typed into start URLs, and opens the folder that serves them if there is one."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from link_harvest import formats, urls
from link_harvest.errors import InputError, PageTooLargeError, UsageError
from link_harvest.model.documents import ParseOptions
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.folder.site import INDEX_FILES, PLACEHOLDER_SITE, Folder
from link_harvest.retrieve.response import Request, any_body
from link_harvest.retrieve.sitemaps import parse_sitemap

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_CREDENTIALS = re.compile(r"^([^/]*//)?[^/?#]*@")
_FILE_EXTENSIONS = (*formats.PAGE_EXTENSIONS, ".db", ".sqlite", ".run")
_BUILD_FOLDERS = ("dist", "build", "out", "public", "_site")
_SITEMAP_SAMPLE = 50


class Starts(msgspec.Struct, frozen=True):
    shown: list[str]  # as typed, less any user:password@
    urls: list[str]  # resolved, less any user:password@
    typed: list[str] = []  # resolved, credentials and all: for the fetcher alone
    folder: Folder | None = None
    generated: list[str] = []  # the URLs of a repository's folders that a documentation generator builds from

    def path_of(self, folder: Folder | None) -> str | None:
        """Returns a folder's path in the form that was typed: absolute, or from the working directory."""
        if folder is None:
            return None
        path = folder.root if Path(self.shown[0]).is_absolute() else Path(os.path.relpath(folder.root))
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
        raise UsageError("The starts mix URLs and a folder. Give either; --site-url says what a folder stands for.")
    shown = list(map(_without_credentials, written))
    return Starts(shown, [urls.without_credentials(url) for url in typed], typed)


def _as_url(text: str, require_files: Callable[[object], None]) -> str | None:
    """Returns the URL that `text` means, or None if it is a path that exists."""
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
        require_files(_without_credentials(text))
    except UsageError:
        if not is_host:
            raise
    else:
        if os.path.exists(text):  # noqa: PTH110 (this never raises)
            return None
    if not is_host:
        raise InputError(f"There is no file or folder {text!r}. Check the path, or give a URL with https://.")
    return f"https://{text}"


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


def _in_folder(inputs: Sequence[str], options: SiteOptions) -> Starts:
    paths = [Path(os.path.abspath(text)) for text in inputs]  # noqa: PTH100 (a symlinked page keeps its place)
    root = root_of_site(paths)
    folder = open_folder(root, options)
    starts = [folder.site_url if path == root else folder.url_of(path) + "/" * path.is_dir() for path in paths]
    return Starts([shown_path(text) for text in inputs], starts, folder=folder)


def root_of_site(paths: list[Path]) -> Path:
    """Returns the site's root: a folder itself, or above a page as far as each directory has an index page."""
    roots = []
    for path in paths:
        root = path if path.is_dir() else path.parent
        while not path.is_dir() and root.parent != root and has_home(root.parent) and not _is_build(root):
            root = root.parent
        roots.append(root)
    return Path(os.path.commonpath(roots))


def has_home(directory: Path) -> bool:
    return any(os.path.isfile(directory / name) for name in INDEX_FILES)  # noqa: PTH113 (this never raises)


def _is_build(directory: Path) -> bool:
    """Whether this is a build folder, so that an index page above it is a source, as with Vite or Jekyll."""
    return directory.name in _BUILD_FOLDERS and has_home(directory)


def shown_path(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def open_folder(root: Path, options: SiteOptions) -> Folder:
    limit = options["max_page_bytes"]
    given = urls.resolve_web(options["site_url"] or "")
    if given:
        return Folder(root, urls.origin(given) + urls.path(given).removesuffix("/") + "/", limit)
    named = _own_urls(Folder(root, PLACEHOLDER_SITE, limit), limit)
    # Of the directories above a URL that the site gives itself, the one under which most of them are files here.
    parts = urls.path(named[0]).split("/")[:-1] if named else []
    candidates = [
        Folder(root, f"{urls.origin(named[0])}{'/'.join(parts[:n])}/", limit) for n in range(1, len(parts) + 1)
    ]
    if named and not named[0].endswith("/"):
        candidates.append(Folder(root, f"{urls.origin(named[0])}{urls.path(named[0])}/", limit))
    best = max(candidates, key=lambda folder: _hits(folder, named), default=None)
    return best if best and _hits(best, named) else Folder(root, PLACEHOLDER_SITE, limit)


def _hits(folder: Folder, own_urls: list[str]) -> int:
    return sum(folder.locate(url) is not None or url + "/" == folder.site_url for url in own_urls)


def _own_urls(folder: Folder, limit: int) -> list[str]:
    from link_harvest.page.reader import read_document

    home = folder.respond(Request(folder.site_url, any_body)).body
    try:
        canonical = read_document(home, ParseOptions(types=frozenset())).facts.canonical_url if home else None
    except PageTooLargeError:
        canonical = None
    if canonical:
        return [canonical]
    for name in ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml", "sitemap.txt"):
        url = folder.site_url + name
        body = folder.respond(Request(url, any_body)).body
        if body and ((sitemap := parse_sitemap(body, url, limit)).pages or sitemap.sitemaps):
            return (sitemap.pages or sitemap.sitemaps)[:_SITEMAP_SAMPLE]
    return []
