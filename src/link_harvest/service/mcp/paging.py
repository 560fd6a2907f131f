"""Stores a result's rows in a file, and reads parts of it that fit a model's context."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from link_harvest.errors import UsageError
from link_harvest.patterns import lazy_pattern
from link_harvest.service.jobs import JOB_ID

_PART_BYTES = 9000  # about 3,000 tokens of JSON
_LARGEST_PART_BYTES = 45_000
_ROWS_FILE = "rows.jsonl"
_LONGEST_TEXT = 2000
_CURSOR = lazy_pattern(rf"({JOB_ID.pattern})-([0-9]{{1,12}})")


class StoredResult(msgspec.Struct, frozen=True):
    """A stored result's row count, the keys of its first part, and the size of a part."""

    total: int
    head: dict[str, Any]
    part_bytes: int


def store(folder: Path, rows: Iterable[object], top: int | None = None, **head: object) -> StoredResult:
    """Writes the rows. A caller that chose the `top` few gets larger parts, so that one call has them all."""
    total = 0
    with (folder / _ROWS_FILE).open("wb") as file:
        for row in rows:
            line = msgspec.json.encode(row)
            file.write((msgspec.json.encode(clipped(row)) if len(line) > _LONGEST_TEXT else line) + b"\n")
            total += 1
    part_bytes = min(_PART_BYTES * (top or 1), _LARGEST_PART_BYTES)
    return StoredResult(total, clipped({key: value for key, value in head.items() if value != []}), part_bytes)


def clipped(value: Any, longest: int = _LONGEST_TEXT) -> Any:
    """A page can put megabytes into one title or URL."""
    if isinstance(value, str):
        return value if len(value) <= longest else value[:longest] + "…"
    if isinstance(value, list):
        return [clipped(item) for item in value]
    if isinstance(value, dict):
        return {key: clipped(item) for key, item in value.items()}
    return clipped(msgspec.to_builtins(value)) if isinstance(value, msgspec.Struct) else value


def rows_from(folder: Path, offset: int, limit: int | None, room: int) -> list[Any]:
    """Returns as many rows as fit into `room` bytes, and one at least."""
    rows: list[Any] = []
    with (folder / _ROWS_FILE).open("rb") as file:
        for line in islice(file, offset, None if limit is None else offset + limit):
            room -= len(line)
            if room < 0 and rows:
                break
            rows.append(msgspec.json.decode(line))
    return rows


def cursor_for(job_id: str, offset: int) -> str:
    return f"{job_id}-{offset}"


def read_cursor(cursor: str) -> tuple[str, int]:
    found = _CURSOR.fullmatch(cursor.strip())
    if found is None:
        raise UsageError("cursor is not one of ours. Give the nextCursor of the last result, unchanged.")
    return found[1], int(found[2])
