"""From what the user typed to the URLs to start from, and the folder that stands for them if there is one."""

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
_FILE_ENDINGS = (*formats.PAGE_EXTENSIONS, ".db", ".sqlite", ".run")
_BUILD_FOLDERS = ("dist", "build", "out", "public", "_site")
_SITEMAP_SAMPLE = 50


class Starts(msgspec.Struct, frozen=True):
    shown: list[str]  # as typed, less any user:password@
    urls: list[str]  # resolved, less any user:password@
    typed: list[str] = []  # resolved, credentials and all: for the fetcher alone
    folder: Folder | None = None
    generated: list[str] = []  # the URLs of a repository's folders that a documentation generator builds from

    def path_of(self, folder: Folder | None) -> str | None:
        """A folder's path in the manner of what was typed: absolute, or from the working directory."""
        if folder is None:
            return None
        path = folder.root if Path(self.shown[0]).is_absolute() else Path(os.path.relpath(folder.root))
        return shown_path(path.as_posix())


def read_starts(inputs: Sequence[str], options: SiteOptions, require_files: Callable[[object], None]) -> Starts:
    """Addresses, or paths in one folder. `require_files` raises where no local file may be looked at."""
    return web_starts(inputs, require_files) or _in_folder(inputs, options)


def web_starts(inputs: Sequence[str], require_files: Callable[[object], None]) -> Starts | None:
    """None if all the inputs are paths that exist."""
    addresses = [_address(text, require_files) for text in inputs]
    typed = [resolved for address in addresses if address and (resolved := _resolved(address))]
    if not typed:
        return None
    if len(typed) < len(inputs):
        raise UsageError(
            "The starts mix addresses and a folder. Give either; --site-url says what a folder stands for."
        )
    shown = [_without_credentials(address) for address in addresses if address]
    return Starts(shown, [urls.without_credentials(url) for url in typed], typed)


def _address(text: str, require_files: Callable[[object], None]) -> str | None:
    """The web address that `text` means, or None if it is a path that exists."""
    if _SCHEME.match(text.strip()):
        return text.strip()
    host = re.split(r"[/?#]", _without_credentials(text))[0]
    is_host = (
        (host == "localhost" or "." in host.strip(".") or ":" in host)
        and "\\" not in text
        and not text.startswith((".", "~"))
    )
    is_host = is_host and not host.lower().endswith(_FILE_ENDINGS) and not re.fullmatch(r"[A-Za-z]:", host)
    try:
        require_files(_without_credentials(text))
    except UsageError:
        if not is_host:
            raise
    else:
        if os.path.exists(text):  # noqa: PTH110 (this never raises)
            return None
    if not is_host:
        raise InputError(f"There is no file or folder {text!r}. Check the path, or give an address with https://.")
    return f"https://{text}"


def _resolved(address: str) -> str:
    url = urls.resolve_web(address)
    if url is None:
        # Unparsable, so everything up to the last @ may be a password.
        shown = address.rpartition("@")[2]
        raise UsageError(
            f"{shown!r} is not an http or https address. Write it as https://example.com/, or give a folder's path."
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
    """A folder is a site's root. A page's site reaches up as far as each directory has an index page."""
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
    """The index page above a build folder is the site's source, as in a Vite or Jekyll project."""
    return directory.name in _BUILD_FOLDERS and has_home(directory)


def shown_path(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def open_folder(root: Path, options: SiteOptions) -> Folder:
    limit = options["max_page_bytes"]
    given = urls.resolve_web(options["site_url"] or "")
    if given:
        return Folder(root, urls.origin(given) + urls.path(given).removesuffix("/") + "/", limit)
    named = _own_addresses(Folder(root, PLACEHOLDER_SITE, limit), limit)
    # Of the directories above an address that the site gives itself, the one under which most of them are files here.
    parts = urls.path(named[0]).split("/")[:-1] if named else []
    candidates = [
        Folder(root, f"{urls.origin(named[0])}{'/'.join(parts[:n])}/", limit) for n in range(1, len(parts) + 1)
    ]
    if named and not named[0].endswith("/"):
        candidates.append(Folder(root, f"{urls.origin(named[0])}{urls.path(named[0])}/", limit))
    best = max(candidates, key=lambda folder: _hits(folder, named), default=None)
    return best if best and _hits(best, named) else Folder(root, PLACEHOLDER_SITE, limit)


def _hits(folder: Folder, addresses: list[str]) -> int:
    return sum(folder.locate(url) is not None or url + "/" == folder.site_url for url in addresses)


def _own_addresses(folder: Folder, limit: int) -> list[str]:
    from link_harvest.page.reader import read_document

    home = folder.answer(Request(folder.site_url, any_body)).body
    try:
        canonical = read_document(home, ParseOptions(types=frozenset())).facts.canonical_url if home else None
    except PageTooLargeError:
        canonical = None
    if canonical:
        return [canonical]
    for name in ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml", "sitemap.txt"):
        url = folder.site_url + name
        body = folder.answer(Request(url, any_body)).body
        if body and ((sitemap := parse_sitemap(body, url, limit)).pages or sitemap.sitemaps):
            return (sitemap.pages or sitemap.sitemaps)[:_SITEMAP_SAMPLE]
    return []
