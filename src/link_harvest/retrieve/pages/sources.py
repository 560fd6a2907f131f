"""What kind of thing an input names."""

import os
import stat
from urllib.parse import urlsplit

import msgspec

from link_harvest import urls

STANDARD_INPUT = "-"


class WebSource(msgspec.Struct, frozen=True):
    name: str  # as the user wrote it, less any credentials
    url: str | None  # resolved, with its credentials; None if it is malformed


class FileSource(msgspec.Struct, frozen=True):
    name: str
    path: str  # absolute, so that it means the same to a worker
    url: str | None = None  # the address that it stands for
    size: int = 0
    site_root: str | None = None  # set if it was found in a folder that has a home page
    fault: str | None = None  # why it cannot be read, if that is known already


class FolderSource(msgspec.Struct, frozen=True):
    name: str
    path: str
    url: str | None


class PipeSource(msgspec.Struct, frozen=True):
    """It can be read only once, and only by this process."""

    name: str
    path: str | None  # None for standard input
    url: str | None


def is_web(text: str) -> bool:
    return text.lstrip()[:8].lower().startswith(urls.WEB_SCHEMES)


def web_source(text: str) -> WebSource:
    url = urls.resolve_web(text)
    if "@" not in text:
        return WebSource(shown(text), url)
    return WebSource(urls.without_credentials(url) if url else shown(text.rpartition("@")[2]), url)


def local_source(text: str, url: str | None) -> FileSource | FolderSource | PipeSource:
    if text == STANDARD_INPUT:
        return PipeSource(text, None, url)
    if "://" in text and not text.lower().startswith("file:"):
        return FileSource(shown(text.rpartition("@")[2]), "", fault="only http and https URLs are read")
    name, path = shown(text), os.path.abspath(local_path(text))  # noqa: PTH100 (a link is not to be resolved)
    try:
        facts = os.stat(path)  # noqa: PTH116 (no Path objects for a list of a million files)
    except (OSError, ValueError) as error:
        return FileSource(name, path, url, fault=getattr(error, "strerror", None) or "not a path")
    if stat.S_ISDIR(facts.st_mode):
        return FolderSource(name, path, url)
    return FileSource(name, path, url, facts.st_size) if stat.S_ISREG(facts.st_mode) else PipeSource(name, path, url)


def local_path(text: str) -> str:
    if not text.lower().startswith("file://"):
        return text
    from urllib.request import url2pathname

    try:
        return url2pathname(urlsplit(text).path)
    except ValueError:
        return text


def shown(name: str) -> str:
    """A name with bytes that are not UTF-8 made fit to print."""
    return name if name.isascii() else name.encode("utf-8", "backslashreplace").decode()
