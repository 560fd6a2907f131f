"""Tells whether an input is a URL, a file, a folder or a pipe, and lists the files in a folder."""

import logging
import os
import stat

# ruff: noqa: PTH116, PTH118, PTH119 (Path objects would cost more than the listing itself)
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from link_harvest import urls
from link_harvest.formats import describe_skipped, format_of_file, format_when_named
from link_harvest.retrieve.warc import has_archive_extension
from link_harvest.text.files import local_path

log = logging.getLogger(__name__)

STANDARD_INPUT = "-"


_PATH_SAFE = "/!$&'()*+,:;=@[]"


class WebSource(msgspec.Struct, frozen=True):
    """An input that is a URL."""

    name: str  # as the user wrote it, less any credentials
    url: str | None  # resolved, with its credentials; None if it is malformed


class FileSource(msgspec.Struct, frozen=True):
    """An input that is a file."""

    name: str
    path: str  # absolute, so that it means the same to a worker
    url: str | None = None  # the URL that the user gave it
    size: int = 0
    site_root: str | None = None  # set if it was found in a folder that has a home page
    failure: str | None = None  # why it cannot be read, if that is known already


class FolderSource(msgspec.Struct, frozen=True):
    """An input that is a folder."""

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
        return WebSource(printable(text), url)
    return WebSource(urls.without_credentials(url) if url else printable(text.rpartition("@")[2]), url)


def local_source(text: str, url: str | None) -> FileSource | FolderSource | PipeSource:
    if text == STANDARD_INPUT:
        return PipeSource(text, None, url)
    if "://" in text and not text.lower().startswith("file:"):
        return FileSource(printable(text.rpartition("@")[2]), "", failure="only http and https URLs are read")
    name, path = printable(text), os.path.abspath(local_path(text))  # noqa: PTH100 (a link is not to be resolved)
    try:
        facts = os.stat(path)
    except (OSError, ValueError) as error:
        return FileSource(name, path, url, failure=getattr(error, "strerror", None) or "not a path")
    if stat.S_ISDIR(facts.st_mode):
        return FolderSource(name, path, url)
    return FileSource(name, path, url, facts.st_size) if stat.S_ISREG(facts.st_mode) else PipeSource(name, path, url)


def printable(name: str) -> str:
    """Escapes the bytes of a name that are not UTF-8."""
    return name if name.isascii() else name.encode("utf-8", "backslashreplace").decode()


def url_path(relative: str) -> str:
    return quote(relative.replace(os.sep, "/"), _PATH_SAFE, errors="surrogateescape")


def files_in(folder: FolderSource) -> Iterator[FileSource]:
    """Yields its pages and archives, each directory in code-point order; or, with none of those, its PDFs."""
    site = urls.without_fragment(folder.url).partition("?")[0].removesuffix("/") + "/" if folder.url else None
    root = folder.path if any(Path(folder.path, name).is_file() for name in ("index.html", "index.htm")) else None
    skipped: list[str] = []

    def is_wanted(path: str, is_folder: bool) -> bool:
        name = os.path.basename(path)
        # macOS leaves a binary "._page.html" beside each file that it copies to another system.
        is_read = is_folder or (not name.startswith("._") and (format_of_file(path) or has_archive_extension(name)))
        if not is_read and not name.startswith("."):
            skipped.append(name)
        return bool(is_read)

    def listed(wanted: Callable[[str, bool], bool]) -> Iterator[FileSource]:
        for relative, size, failure in _sized(folder.path, wanted):
            name, path = os.path.join(folder.name, printable(relative)), os.path.join(folder.path, relative)
            yield FileSource(name, path, site and site + url_path(relative), size, root, failure)

    found = False
    for file in listed(is_wanted):
        found = True
        yield file
    if not found:
        yield from list(listed(_is_pdf_or_folder)) or [
            FileSource(folder.name, folder.path, failure="the folder has no page, PDF or WARC file")
        ]
        skipped = [name for name in skipped if not _is_pdf_or_folder(name, False)]
    if skipped:
        log.warning("%s: %s", folder.name, describe_skipped(skipped))


def _sized(root: str, wanted: Callable[[str, bool], bool]) -> Iterator[tuple[str, int, str | None]]:
    """Yields each regular file's path below the root, with its size or with why it cannot be read."""
    from link_harvest.sites.walk import Confinement, list_tree

    confinement = Confinement(Path(root))
    for path, error in list_tree(root, wanted):
        relative = path.removeprefix(root).lstrip(os.sep)
        try:
            if error:
                raise error
            if confinement.is_left_by(Path(path)):
                yield relative, 0, "it is a symlink that leads out of the repository"
            elif stat.S_ISREG((facts := os.stat(path)).st_mode):
                yield relative, facts.st_size, None
        except OSError as failure:
            yield relative, 0, failure.strerror


def _is_pdf_or_folder(path: str, is_folder: bool) -> bool:
    return is_folder or (format_when_named(path) == "pdf" and not os.path.basename(path).startswith("._"))
