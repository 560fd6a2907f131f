"""Reads a page from a file or a pipe, gzipped or not, within the size limit."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import msgspec

from link_harvest.clock import now
from link_harvest.errors import PageTooLargeError
from link_harvest.extraction.inputs.sources import FileSource, PipeSource
from link_harvest.extraction.retrieved import Retrieved, failed, too_large
from link_harvest.formats import format_when_named
from link_harvest.model.pages import Page
from link_harvest.retrieve import decompression
from link_harvest.retrieve.warc import HEAD_BYTES, has_archive_extension, starts_an_archive

_CHUNK = 1 << 20


def file_page(source: FileSource, observed_at: str) -> Page:
    return Page(input=source.name, final_url=source.url, method="file", observed_at=observed_at)


def read_file(source: FileSource, limit: int, observed_at: str) -> Retrieved:
    page = file_page(source, observed_at)
    if source.failure:
        return unreadable(page, source.failure)
    path = Path(source.path)
    try:
        with path.open("rb") as file:
            return read_stream(file, b"", page, source.url or path.as_uri(), limit)
    except OSError as error:
        return unreadable(page, error.strerror)


def read_stream(stream: IO[bytes], head: bytes, page: Page, source_url: str | None, limit: int) -> Retrieved:
    """`head` has been read from the stream already."""
    chunks, size = [head], len(head)
    while size <= limit and (chunk := stream.read(_CHUNK)):
        chunks.append(chunk)
        size += len(chunk)
    if size > limit:
        return too_large(page, decompression.too_large(limit))
    return from_bytes(b"".join(chunks), page, source_url, limit)


def from_bytes(body: bytes | str, page: Page, source_url: str | None, limit: int) -> Retrieved:
    try:
        if isinstance(body, bytes) and body.startswith(decompression.GZIP_MAGIC):
            body = decompression.decompress(body, "gzip", limit)
        elif len(body) > limit:
            raise decompression.too_large(limit)
    except PageTooLargeError as error:
        return too_large(page, error)
    except decompression.BrokenCompressionError as error:
        return failed(page, f"No page: {error}.", "Copy or compress the file again.")
    return Retrieved(page, source_url, body, format_when_named(page.input or ""))


def unreadable(page: Page, cause: str | None) -> Retrieved:
    return failed(page, f"Cannot read it: {cause}.", "Check the path. A URL starts with https:// or http://.")


def is_archive(source: FileSource) -> bool:
    """Goes by the extension if that is a known one, so that a large folder's files are opened only once."""
    if source.failure or format_when_named(source.path):
        return False
    if has_archive_extension(source.path):
        return True
    try:
        with Path(source.path).open("rb") as file:
            return starts_an_archive(file.read(HEAD_BYTES))
    except OSError:
        return False


class PipedArchive(msgspec.Struct, frozen=True):
    """A WARC archive that came through a pipe."""

    name: str
    file: IO[bytes]  # a temporary copy, since going on after damage takes a step back; closing it deletes it


def drain(source: PipeSource, limit: int) -> Retrieved | PipedArchive:
    page = Page(input=source.name, final_url=source.url, method="inline", observed_at=now())
    if source.path is None and sys.stdin is None:
        return unreadable(page, "standard input is closed")
    try:
        with Path(source.path).open("rb") if source.path else nullcontext(sys.stdin.buffer) as pipe:
            head = pipe.read(HEAD_BYTES)
            if not starts_an_archive(head):
                return read_stream(pipe, head, page, source.url, limit)
            return PipedArchive(source.name, _copy(head, pipe))
    except OSError as error:
        return unreadable(page, error.strerror)


def _copy(head: bytes, pipe: IO[bytes]) -> IO[bytes]:
    import shutil
    import tempfile

    copy = tempfile.TemporaryFile()  # noqa: SIM115 (whoever reads it closes it)
    copy.write(head)
    shutil.copyfileobj(pipe, copy)
    return copy
