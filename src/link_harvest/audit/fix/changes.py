"""Writes the planned changes to the user's files, or shows them as a diff."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from link_harvest.errors import OutputError
from link_harvest.model.findings import LinkEdit
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import counted
from link_harvest.writing.replacing import cannot_write, replacing

log = logging.getLogger(__name__)

_LINE = lazy_pattern(rb"[^\n]*\n|[^\n]+")


class FileChange(msgspec.Struct, frozen=True):
    """A file's bytes before and after its edits."""

    file: str
    before: bytes
    after: bytes
    edits: list[LinkEdit]


def write_changes(changes: Iterable[FileChange]) -> list[FileChange]:
    """Writes each file whole or not at all. Returns the changes that were made, also if others could not be."""
    made = []
    for change in changes:
        try:
            if Path(change.file).read_bytes() != change.before:
                log.warning("Not fixed in %s: it has changed since it was read.", change.file)
                continue
            with replacing(change.file) as file:
                file.write(change.after)
        except (OSError, OutputError) as error:
            log.warning("Not fixed. %s", cannot_write(change.file, error) if isinstance(error, OSError) else error)
        else:
            made.append(change)
    return made


def describe_changes(changes: Sequence[FileChange], planned: int, *, is_checked: bool) -> str:
    """Says what was fixed. `is_checked` tells whether the report is about the edited files."""
    if not planned:
        return "No file was changed: no fix was certain and safe."
    files = dict.fromkeys(change.file for change in changes)
    fixed = f"Fixed {counted(sum(len(change.edits) for change in changes), 'link')} in {counted(len(files), 'file')}"
    if unwritten := planned - len(changes):
        names = ", ".join(files)
        fixed += f"{names and f' ({names})'}; {counted(unwritten, 'other file')} could not be written"
    return f"{fixed}." if is_checked else f"{fixed}. The findings above are from before that: build and check again."


def unified_diff(changes: Iterable[FileChange]) -> Iterator[bytes]:
    """Yields a patch that `git apply` and `patch -p1` take in the working directory."""
    import difflib

    for change in changes:
        name = os.fsencode(Path(os.path.relpath(change.file)).as_posix()) + b"\t" * (" " in change.file)
        before, after = _LINE.findall(change.before), _LINE.findall(change.after)
        for line in difflib.diff_bytes(difflib.unified_diff, before, after, b"a/" + name, b"b/" + name):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
