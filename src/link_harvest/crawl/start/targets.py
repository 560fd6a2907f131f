"""Turns what the user typed into start URLs, with the folder that serves them if there is one."""

import ntpath
import os
import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

import msgspec

from link_harvest import formats, urls
from link_harvest.errors import InputError, UsageError
from link_harvest.options.crawling import SiteOptions
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase
from link_harvest.sites.build import Folder
from link_harvest.sites.opening import open_folder, root_of_site
from link_harvest.sites.paths import absolute, shown_path
from link_harvest.sites.view import LIVE, SiteView

_SCHEME = lazy_pattern(r"[A-Za-z][A-Za-z0-9+.-]+://")
_CREDENTIALS = lazy_pattern(r"^([^/]*//)?[^/?#]*@")
_RUN_EXTENSIONS = (".db", ".sqlite", ".run")
_FILE_EXTENSIONS = (*(each for row in formats.PAGE_FORMATS.values() for each in row.extensions), *_RUN_EXTENSIONS)


class Starts(msgspec.Struct, frozen=True):
    """The start URLs of a crawl, as typed and as requested."""

    shown: list[str]  # as typed, less any user:password@
    urls: list[str]  # resolved, less any user:password@
    typed: list[str] = []  # resolved, credentials and all: for the fetcher alone
    folder: Folder | None = None

    @property
    def site(self) -> SiteView:
        return self.folder or LIVE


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
        if text and os.path.exists(absolute(text)):  # noqa: PTH110 (this never raises)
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
    folder.show_like(inputs[0])
    return Starts([shown_path(text) for text in inputs], starts, folder=folder)
