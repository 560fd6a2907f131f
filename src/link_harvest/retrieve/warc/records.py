"""Finds where the records of a WARC file begin and end.

warcio reads the headers. Its own iterator is not used: it cannot start in the middle of a file or go on after damage.
"""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import msgspec
from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.decompression import GZIP_MAGIC
from link_harvest.retrieve.warc import HEAD_BYTES, starts_an_archive

HEADER_BYTES = 1 << 18

_CHUNK = 1 << 16
_VERSION = lazy_pattern(rb"WARC/[01]\.\d\d?\r?\n")
_MEMBER = lazy_pattern(GZIP_MAGIC + rb"\x08")
_LONGEST_MARK = 16
_PARSER = StatusAndHeadersParser([], verify=False)


class WarcRecord(msgspec.Struct, frozen=True):
    """One record of an archive, or the damage that was found in its place."""

    offset: int  # in the file: of the record, or of the gzip member that holds it
    headers: dict[str, str] = {}
    block: bytes = b""  # its start, if less was wanted
    length: int = 0
    damage: str | None = None


def read_headers(stream: IO[bytes], first_line: bytes) -> dict[str, str]:
    """Returns the fields of a WARC record or an HTTP response, with lower-case names."""
    parsed = _PARSER.parse(LimitReader(stream, HEADER_BYTES), first_line)
    return {name.lower(): value for name, value in reversed(parsed.headers)}


class WarcRecordReader:
    """Reads the records that begin within a range of bytes. `wanted` says from the headers how much of one to keep."""

    def __init__(self, file: IO[bytes], wanted: Callable[[dict[str, str]], int]) -> None:
        self._file = file
        self._wanted = wanted
        self.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        head = file.read(HEAD_BYTES)
        self._gzipped = head.startswith(GZIP_MAGIC) or (b"\0" in head and b"WARC-" not in head)
        self.position = 0  # where the next record begins, once the last one read has been taken

    def find(self, start: int, end: int) -> int:
        """Returns the first offset in the range that looks like the start of a record, else `end`."""
        for at in range(start, end, _CHUNK):
            self._file.seek(at)
            data = self._file.read(_CHUNK + _LONGEST_MARK)
            for mark in (_MEMBER if self._gzipped else _VERSION).finditer(data):
                self._file.seek(at + mark.start())
                if not self._gzipped or starts_an_archive(self._file.read(HEAD_BYTES)):
                    return min(end, at + mark.start())
        return end

    def is_one_stream(self) -> bool:
        """Whether the file was gzipped as a whole, so that it can only be read from its start."""
        if not self._gzipped:
            return False
        records = self._in_member(0)
        return next(records, None) is not None and next(records, None) is not None

    def between(self, start: int, end: int) -> Iterator[WarcRecord]:
        self.position = start
        while self.position < min(end, self.size):
            yield from self._in_member(self.position) if self._gzipped else self._plain(self.position)

    def _plain(self, offset: int) -> Iterator[WarcRecord]:
        self._file.seek(offset)
        record = self._read(self._file, offset)
        self.position = self.find(offset + 1, self.size) if record and record.damage else self._file.tell()
        if record:
            yield record

    def _in_member(self, offset: int) -> Iterator[WarcRecord]:
        member = _Member(self._file, offset)
        stream = io.BufferedReader(member, _CHUNK)
        after_damage = False
        while True:
            record = self._read(stream, offset, after_damage)
            # Looking ahead reaches the member's checksum, which decides whether its last record is whole.
            is_last = not stream.peek(1)
            if is_last and member.damage:
                self.position = self.find(offset + 1, self.size)
                yield WarcRecord(offset, record.headers if record else {}, damage=member.damage)
                return
            if record:
                after_damage = record.damage is not None
                yield record
            if is_last:
                self.position = member.end
                return

    def _read(self, stream: IO[bytes], offset: int, after_damage: bool = False) -> WarcRecord | None:
        line = b"\n"
        while line and (not line.strip(b"\r\n\0") or (after_damage and not _VERSION.match(line))):
            line = stream.readline(_CHUNK)
        if not line:
            return None
        if not _VERSION.match(line):
            return WarcRecord(offset, damage="it does not start as a WARC record does")
        headers = read_headers(stream, line)
        if not re.fullmatch("[0-9]{1,18}", headers.get("content-length", "")):
            return WarcRecord(offset, headers, damage="it has no valid Content-Length")
        left = length = int(headers["content-length"])
        keep = self._wanted(headers)
        chunks = []
        while left and (chunk := stream.read(min(left, _CHUNK << 4))):
            if length - left < keep:
                chunks.append(chunk)
            left -= len(chunk)
        if left:
            return WarcRecord(offset, headers, damage="it is cut short")
        if stream.read(4).strip(b"\r\n"):
            return WarcRecord(offset, headers, damage="it does not end where its Content-Length says")
        return WarcRecord(offset, headers, b"".join(chunks), length)


class _Member(io.RawIOBase):
    """One gzip member, inflated a piece at a time. Damage ends it early."""

    def __init__(self, file: IO[bytes], offset: int) -> None:
        self._file = file
        self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self._next = offset
        self.damage: str | None = None

    @property
    def end(self) -> int:
        return self._next - len(self._inflater.unused_data)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof and not self.damage:
            data = self._inflater.unconsumed_tail
            if not data:
                self._file.seek(self._next)
                data = self._file.read(_CHUNK >> 2)
                self._next += len(data)
            try:
                inflated = self._inflater.decompress(data, len(buffer))
            except zlib.error:
                self.damage = "its compressed data is damaged"
                break
            if inflated:
                buffer[: len(inflated)] = inflated
                return len(inflated)
            if not data:
                self.damage = "it is cut short"
        return 0
