"""Streams of rows as JSON, JSON Lines and CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import TypeVar

import msgspec

from link_harvest.model.views import CrawledLink

Item = TypeVar("Item")

BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_BATCH = 256
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# JSON must escape only the C0 controls, but a terminal also obeys DEL and C1.
_RAW_CONTROL = re.compile(rb"\x7f|\xc2[\x80-\x9f]")
_encoder = msgspec.json.Encoder()


def batches(items: Iterable[Item], size: int = _BATCH) -> Iterator[list[Item]]:
    batch: list[Item] = []
    weight = 0
    for item in items:
        batch.append(item)
        # A merged link names every page that has it, so a menu's few rows can be as large as all the others.
        weight += item.discovery_count if isinstance(item, CrawledLink) else 1
        if weight >= size:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _escape_controls(encoded: bytes) -> bytes:
    if b"\x7f" not in encoded and b"\xc2" not in encoded:
        return encoded
    return _RAW_CONTROL.sub(lambda match: b"\\u%04x" % match[0][-1], encoded)


def json_text(value: object, level: int = 0) -> bytes:
    """Indented JSON for a value that stands `level` deep, with no final line end."""
    text = _escape_controls(msgspec.json.format(_encoder.encode(value), indent=2))
    return text.replace(b"\n", b"\n" + b"  " * level) if level else text


def json_array(rows: Iterable[object], level: int = 0) -> Iterator[bytes]:
    closing = b"\n" + b"  " * level + b"]"
    opening = b"["
    for batch in batches(rows):
        yield opening + json_text(batch, level)[1 : -len(closing)]
        opening = b","
    yield b"[]" if opening == b"[" else closing


def json_document(members: Mapping[str, object]) -> Iterator[bytes]:
    """An object. Members that are iterators are streamed as arrays."""
    for number, (key, value) in enumerate(members.items()):
        yield (b",\n  " if number else b"{\n  ") + json_text(key) + b": "
        yield from json_array(value, 1) if isinstance(value, Iterator) else (json_text(value, 1),)
    yield b"\n}\n"


def json_lines(rows: Iterable[object]) -> Iterator[bytes]:
    for batch in batches(rows):
        yield _escape_controls(_encoder.encode_lines(batch))


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Rows of cells, the header first. None is an empty cell, and no cell can start a formula."""
    lines: list[str] = []
    # The writer quotes a cell with CR or LF only if its line end has both, so that end is swapped afterwards.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    for batch in batches(rows):
        writer.writerows([_cell(value) for value in row] for row in batch)
        yield "".join(f"{line[:-2]}\n" for line in lines).encode()
        lines.clear()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return str(value).lower() if isinstance(value, bool) else value
