"""Decodes content codings within a size limit. A stream that stops early is an error, never a short page."""

import sys
import zlib

from link_harvest.errors import PageTooLargeError
from link_harvest.phrases import Phrase

ACCEPTED_CODINGS = "gzip, deflate, br"
GZIP_MAGIC = b"\x1f\x8b"

_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_CHUNK = 1 << 16


class BrokenCompressionError(Exception):
    """A body cannot be decompressed."""


def too_large(limit: int) -> PageTooLargeError:
    cause = f"over {limit:,} bytes"
    detail = Phrase("{}; raise {--max-page-bytes} to read it", cause)
    return PageTooLargeError(cause, Phrase("Raise {--max-page-bytes} to read it."), message=detail)


def decompress(data: bytes, content_encoding: str, limit: int, *, head_only: bool = False) -> bytes:
    """Decodes the codings of a Content-Encoding header. `head_only` cuts at the limit instead of failing."""
    for coding in reversed([name.strip().lower() for name in content_encoding.split(",")]):
        if not data:
            break
        if coding in ("gzip", "x-gzip"):
            data, ended = _inflate(data, _GZIP_WINDOW, limit)
        elif coding == "deflate":
            # Many servers send the bare stream that the name suggests, and not the zlib format that it means.
            wrapped = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
            data, ended = _inflate(data, zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS, limit)
        elif coding == "br":
            data, ended = _unbrotli(data, limit)
        elif coding == "zstd":  # it is not requested, but some caches send it to every client
            data, ended = _unzstd(data, limit)
        elif coding in ("compress", "x-compress"):
            raise BrokenCompressionError(f"{coding} compression was not requested")
        else:
            continue  # browsers ignore "identity", "none" and a charset sent here by mistake
        if not ended and len(data) <= limit and not head_only:
            raise BrokenCompressionError(f"the {coding} stream stops early")
        if len(data) > limit:
            break
    if len(data) > limit and not head_only:
        raise too_large(limit)
    return data[:limit]


def _inflate(data: bytes, window: int, limit: int) -> tuple[bytes, bool]:
    output = bytearray()
    stream = zlib.decompressobj(window)
    offset = 0
    try:
        while offset < len(data) and len(output) <= limit:
            chunk = data[offset : offset + _CHUNK]
            output += stream.decompress(chunk, limit + 1 - len(output))
            offset += len(chunk) - len(stream.unused_data)
            if stream.eof:
                # A gzip file may be several members, one after another.
                if window != _GZIP_WINDOW or not data.startswith(GZIP_MAGIC, offset):
                    break
                stream = zlib.decompressobj(window)
    except zlib.error:
        raise BrokenCompressionError("the compressed data is damaged") from None
    return bytes(output), stream.eof


def _unbrotli(data: bytes, limit: int) -> tuple[bytes, bool]:
    import brotli

    stream = brotli.Decompressor()
    try:
        output: bytes = stream.process(data, output_buffer_limit=limit + 1)
    except brotli.error:
        raise BrokenCompressionError("the compressed data is damaged") from None
    return output, stream.is_finished()


def _unzstd(data: bytes, limit: int) -> tuple[bytes, bool]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    output = bytearray()
    stream = zstd.ZstdDecompressor()
    offset = 0
    try:
        while offset < len(data) and len(output) <= limit:
            if stream.eof:  # a body may be several frames, one after another
                stream = zstd.ZstdDecompressor()
            chunk = data[offset : offset + _CHUNK]
            output += stream.decompress(chunk, limit + 1 - len(output))
            offset += len(chunk) - len(stream.unused_data)
    except zstd.ZstdError:
        raise BrokenCompressionError("the compressed data is damaged") from None
    return bytes(output), stream.eof
