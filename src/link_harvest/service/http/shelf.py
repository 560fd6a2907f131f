"""Keeping the result of a check or a comparison on disk, so that any worker can print it later."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from link_harvest.audit.check.ledger import Ledger
from link_harvest.client.rows import Rows
from link_harvest.model.problems import SiteFinding
from link_harvest.report.rows import json_lines

_RESULT = "result.pickle"


class _Pickler(pickle.Pickler):
    """Findings may be more than memory holds, so they go to a file of their own, and come back as lazily."""

    def __init__(self, file: BinaryIO, folder: Path) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._folder = folder

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, Ledger | Rows):
            return NotImplemented
        path = self._folder / f"findings-{id(value)}.jsonl"
        with path.open("wb") as file:
            file.writelines(json_lines(value))
        return _findings_in, (path, len(value))


def _findings_in(path: Path, count: int) -> Rows[SiteFinding]:
    def read() -> Iterator[SiteFinding]:
        with path.open("rb") as file:
            yield from map(msgspec.json.Decoder(SiteFinding).decode, file)

    return Rows(read, lambda: count)


def shelve(result: object, folder: Path) -> None:
    with (folder / _RESULT).open("wb") as file:
        _Pickler(file, folder).dump(result)


def unshelve(folder: Path) -> Any:
    with (folder / _RESULT).open("rb") as file:
        return pickle.load(file)
