"""Writes streams of rows as JSON, JSON Lines and CSV."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any, TypeVar

import msgspec

from link_harvest.model.base import Value
from link_harvest.patterns import lazy_pattern

Item = TypeVar("Item")

BYTE_ORDER_MARK = b"\xef\xbb\xbf"

BATCH_ROWS = 256
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# JSON must escape only the C0 controls, but a terminal also obeys DEL and C1.
_C1_CONTROL = lazy_pattern(rb"\xc2[\x80-\x9f]")
_encoder = msgspec.json.Encoder()


def batches(items: Iterable[Item], size: int = BATCH_ROWS) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def _escape_controls(encoded: bytes) -> bytes:
    """The plain searches are many times faster than a pattern's, and seldom find anything."""
    if b"\x7f" in encoded:
        encoded = encoded.replace(b"\x7f", b"\\u007f")
    return _C1_CONTROL.sub(lambda match: b"\\u%04x" % match[0][-1], encoded) if b"\xc2" in encoded else encoded


def json_text(value: object, level: int = 0) -> bytes:
    """Returns indented JSON for a value that stands `level` deep, with no final line end."""
    text = _escape_controls(msgspec.json.format(_encoder.encode(value), indent=2))
    return text.replace(b"\n", b"\n" + b"  " * level) if level else text


def json_array(rows: Iterable[object], level: int = 0, at_once: int = BATCH_ROWS) -> Iterator[bytes]:
    closing = b"\n" + b"  " * level + b"]"
    opening = b"["
    for batch in batches(rows, at_once):
        yield opening + json_text(batch, level)[1 : -len(closing)]
        opening = b","
    yield b"[]" if opening == b"[" else closing


def json_document(members: Mapping[str, object], at_once: int = BATCH_ROWS) -> Iterator[bytes]:
    """Writes an object. Members that are iterators are streamed as arrays."""
    for number, (key, value) in enumerate(members.items()):
        yield (b",\n  " if number else b"{\n  ") + json_text(key) + b": "
        yield from json_array(value, 1, at_once) if isinstance(value, Iterator) else (json_text(value, 1),)
    yield b"\n}\n"


def null_keys(kind: type[Value]) -> dict[str, Any]:
    """Returns a row with the keys of `kind` and no values. Tools that read a table want the same keys on each row."""
    return dict.fromkeys(kind.__struct_encode_fields__)


def all_keys(value: Value) -> dict[str, Any]:
    """Returns the value's JSON form, with null for each key that it leaves out."""
    return null_keys(type(value)) | value.to_dict()


def json_lines(rows: Iterable[object], at_once: int = BATCH_ROWS) -> Iterator[bytes]:
    for batch in batches(rows, at_once):
        yield _escape_controls(_encoder.encode_lines(batch))


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Writes rows of cells, the header first. None is an empty cell, and no cell can start a formula."""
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
