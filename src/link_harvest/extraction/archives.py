"""Reads the pages in a WARC file, each with its own URL, date, charset and encodings."""

import base64
import hashlib
import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO

from msgspec.structs import replace
from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader

from link_harvest import urls
from link_harvest.clock import timestamp
from link_harvest.errors import PageTooLargeError
from link_harvest.extraction.retrieved import Retrieved, failed, from_response, too_large
from link_harvest.formats import format_of_response
from link_harvest.model.pages import Page
from link_harvest.page.sniff import not_a_page
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve import decompression
from link_harvest.retrieve.response import TEMPORARY_STATUSES, Response
from link_harvest.retrieve.warc.records import HEADER_BYTES, WarcRecord, WarcRecordReader, read_headers

_STATUS_LINE = lazy_pattern(rb"HTTP/[\d.]+ +([1-5]\d\d)")
_CHUNK_SIZE_LINE = lazy_pattern(rb"[0-9a-fA-F]{1,8}(?:;[^\r\n]*| *)\r\n")
_PAGE_RECORDS = ("response", "resource")


class _DamagedError(Exception):
    pass


class Archive:
    """Records that are not pages are skipped: requests, metadata, revisits, redirects, images, scripts."""

    def __init__(self, file: IO[bytes], name: str, limit: int, read_at: str) -> None:
        self.records = WarcRecordReader(file, self._wanted_bytes)
        self._name = name
        self._limit = limit
        self._read_at = read_at

    def pages(self, start: int, end: int) -> Iterator[Retrieved]:
        return filter(None, map(self._page, self.records.between(start, end)))

    def _wanted_bytes(self, headers: dict[str, str]) -> int:
        if headers.get("warc-type") not in _PAGE_RECORDS:
            return 0
        return self._limit + HEADER_BYTES if int(headers["content-length"]) <= self._limit + HEADER_BYTES else 1

    def _page(self, record: WarcRecord) -> Retrieved | None:
        url = urls.resolve_web(record.headers.get("warc-target-uri", "").strip("<>"))
        url = url and urls.without_credentials(urls.without_fragment(url))
        observed_at = _date(record.headers.get("warc-date", "")) or self._read_at
        page = Page(input=self._name, requested_url=url, method="warc", observed_at=observed_at)
        try:
            if record.damage:
                raise _DamagedError(record.damage)
            if "warc-type" not in record.headers:
                raise _DamagedError("it has no WARC-Type")
            response = self._response(record, url) if url and record.headers["warc-type"] in _PAGE_RECORDS else None
        except PageTooLargeError as error:
            return too_large(page, error)
        except (_DamagedError, decompression.BrokenCompressionError) as error:
            message = f"The record at byte {record.offset:,} cannot be read: {error}."
            return failed(page, message, "Get the archive again from its source, or fetch the page anew.")
        return from_response(page, response) if response else None

    def _response(self, record: WarcRecord, url: str) -> Response | None:
        block = io.BytesIO(record.block)
        status, headers = 200, {"content-type": record.headers.get("content-type", "")}
        if record.headers["warc-type"] == "response":
            status, headers = _http_head(block)
        response = Response(url, status, headers.get("content-type") or None, temporary=status in TEMPORARY_STATUSES)
        row = format_of_response(response.media_type, urls.path(url))
        if 300 <= status < 400 or status in (204, 206) or not row or not row.is_page or row.named_only:
            return None
        if not response.ok:
            return response
        if not response.media_type and "content-encoding" not in headers and not_a_page(record.block[block.tell() :]):
            return None
        if len(record.block) < record.length:
            raise decompression.too_large(self._limit)
        if "warc-truncated" in record.headers or "warc-segment-number" in record.headers:
            raise _DamagedError("the archive holds only a part of the page")
        _check_digest(record)
        return replace(response, body=self._decoded(block.read(), headers))

    def _decoded(self, body: bytes, headers: dict[str, str]) -> bytes:
        """Some archivers store the body decoded and leave the headers as they were, so the bytes decide."""
        declared = headers.get("content-length", "")
        if "chunked" in headers.get("transfer-encoding", "").lower():
            body = _dechunked(body) if _CHUNK_SIZE_LINE.match(body) else body
        elif re.fullmatch("[0-9]{1,18}", declared) and int(declared) > len(body):
            raise _DamagedError("the page is shorter than its Content-Length")
        is_decoded = body[:256].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" and not_a_page(body[1:]) is None
        return decompression.decompress(body, "" if is_decoded else headers.get("content-encoding", ""), self._limit)


def _http_head(block: IO[bytes]) -> tuple[int, dict[str, str]]:
    while True:
        line = block.readline(HEADER_BYTES)
        found = _STATUS_LINE.match(line)
        if not found:
            raise _DamagedError("it holds no HTTP response")
        headers = read_headers(block, line)
        if int(found[1]) >= 200:
            return int(found[1]), headers


def _dechunked(body: bytes) -> bytes:
    try:
        whole: bytes = ChunkedDataReader(io.BytesIO(body), raise_exceptions=True).read()
    except ChunkedDataException:
        raise _DamagedError("the page's chunks are cut short or badly framed") from None
    return whole


def _check_digest(record: WarcRecord) -> None:
    algorithm, _, stated = record.headers.get("warc-block-digest", "").partition(":")
    if algorithm.lower() not in ("md5", "sha1", "sha256", "sha512"):
        return
    digest = hashlib.new(algorithm.lower(), record.block, usedforsecurity=False).digest()
    encoders = (base64.b32encode, base64.b16encode, base64.b64encode, base64.urlsafe_b64encode)
    if stated.rstrip("=").upper() not in (encode(digest).decode().rstrip("=").upper() for encode in encoders):
        raise _DamagedError("its bytes do not match its WARC-Block-Digest")


def _date(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text)
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None
