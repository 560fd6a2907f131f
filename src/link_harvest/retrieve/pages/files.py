"""A page from a file or a pipe, gzipped or not, within the size limit."""

from pathlib import Path
from typing import IO

from link_harvest.errors import PageTooLargeError
from link_harvest.model.pages import Page
from link_harvest.retrieve import decompression
from link_harvest.retrieve.pages.formats import ending, format_by_ending
from link_harvest.retrieve.pages.retrieved import Retrieved, failed, too_large
from link_harvest.retrieve.pages.sources import FileSource

HEAD_BYTES = 4096

_CHUNK = 1 << 20


def file_page(source: FileSource, observed_at: str) -> Page:
    return Page(input=source.name, final_url=source.url, method="file", observed_at=observed_at)


def read_file(source: FileSource, limit: int, observed_at: str) -> Retrieved:
    page = file_page(source, observed_at)
    if source.fault:
        return unreadable(page, source.fault)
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
        return too_large(page, str(decompression.too_large(limit)))
    return from_bytes(b"".join(chunks), page, source_url, limit)


def from_bytes(body: bytes | str, page: Page, source_url: str | None, limit: int) -> Retrieved:
    try:
        if isinstance(body, bytes) and body.startswith(decompression.GZIP_MAGIC):
            body = decompression.decompress(body, "gzip", limit)
        elif len(body) > limit:
            raise decompression.too_large(limit)
    except PageTooLargeError as error:
        return too_large(page, str(error))
    except decompression.BrokenCompressionError as error:
        return failed(page, f"No page: {error}.", "Copy or compress the file again.")
    return Retrieved(page, source_url, body, format_by_ending(page.input or ""))


def unreadable(page: Page, cause: str | None) -> Retrieved:
    return failed(page, f"Cannot read it: {cause}.", "Check the path. A web address starts with https:// or http://.")


def is_archive(source: FileSource) -> bool:
    """By its ending if that is a known one, so that a large folder's files are opened only once."""
    if source.fault or format_by_ending(source.path):
        return False
    if ending(source.path) == "warc":
        return True
    try:
        with Path(source.path).open("rb") as file:
            return starts_an_archive(file.read(HEAD_BYTES))
    except OSError:
        return False


def starts_an_archive(head: bytes) -> bool:
    if head.startswith(decompression.GZIP_MAGIC):
        try:
            head = decompression.decompress(head, "gzip", 16, head_only=True)
        except decompression.BrokenCompressionError:
            return False
    return head.startswith((b"WARC/1.", b"WARC/0."))
