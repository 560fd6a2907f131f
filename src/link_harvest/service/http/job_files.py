"""Stores the inline files of a waiting check or comparison, and its result, for any worker to print."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from link_harvest.findings.store import FindingStore
from link_harvest.jobs.results.rows import Rows
from link_harvest.model.findings import SiteFinding
from link_harvest.report.rows import json_lines
from link_harvest.service.forms import INLINE_FILES

_RESULT = "result.pickle"


class _Pickler(pickle.Pickler):
    """Findings may be more than memory holds, so they go to a file of their own, and come back as lazily."""

    def __init__(self, file: BinaryIO, folder: Path) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._folder = folder

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, FindingStore | Rows):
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


def save_result(result: object, folder: Path) -> None:
    with (folder / _RESULT).open("wb") as file:
        _Pickler(file, folder).dump(result)


def load_result(folder: Path) -> Any:
    with (folder / _RESULT).open("rb") as file:
        return pickle.load(file)


def save_inline_files(folder: Path, options: dict[str, Any]) -> None:
    """Moves the files out of the options. A hundred waiting jobs, each with a large baseline, would fill the memory."""
    for name in INLINE_FILES:
        if (text := options.pop(name, None)) is not None:
            (folder / f"{name}.txt").write_bytes(text.encode())


def load_inline_files(folder: Path) -> dict[str, Any]:
    """Returns their texts under the jobs' keywords, such as `baseline_text`."""
    files = {name: folder / f"{name}.txt" for name in INLINE_FILES}
    return {f"{name}_text": file.read_bytes().decode() for name, file in files.items() if file.exists()}
