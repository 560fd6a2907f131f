"""Reading a redirect map: a spreadsheet's CSV, or Netlify's `_redirects`."""

import csv
import hashlib
import re
from collections.abc import Iterator
from itertools import islice, takewhile

import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.text.files import content_lines

GONE_STATUSES = (404, 410, 451)

_STATUSES = {str(status): status for status in (200, 301, 302, 303, 307, 308, *GONE_STATUSES)}
_STATUSES |= {"permanent": 301, "temporary": 302, "temp": 302, "gone": 410}
_HEADINGS = {
    "source": {"from", "old", "source", "src", "origin", "original", "legacy", "before"},
    "target": {"to", "new", "target", "destination", "dest", "after", "location"},
    "status": {"status", "code", "type"},
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SAMPLE_LINES = 200

_Record = tuple[int, list[str]]


class RedirectRow(msgspec.Struct, frozen=True):
    line: int
    source: str  # a path or a URL, as written
    target: str | None  # None if the status is no redirect
    status: int | None


class RedirectMap(msgspec.Struct, frozen=True):
    name: str
    rows: list[RedirectRow]
    patterns: list[int]  # the lines with a wildcard, a placeholder or a condition, which name no one address

    @property
    def digest(self) -> str:
        """Of the addresses to ask for."""
        return hashlib.sha256("\n".join(sorted({row.source for row in self.rows})).encode()).hexdigest()


class _LineError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def parse_redirect_map(text: str, name: str) -> RedirectMap:
    """`text` has LF line ends. A row that cannot be understood is an error, never passed over."""
    try:
        delimiter = _delimiter(text)
        read = list(_table_rows(text, delimiter) if delimiter else _netlify_rows(text))
    except _LineError as error:
        raise InputError(f"{name}, {error}") from None
    if not read:
        raise InputError(f"{name} holds no redirects. Write one a line, as /old,/new or /old /new 301.")
    return RedirectMap(
        name, [row for row in read if isinstance(row, RedirectRow)], [row for row in read if isinstance(row, int)]
    )


def _delimiter(text: str) -> str | None:
    """The one under which most lines look like a redirect; None for Netlify's spaces."""
    lines = [line for _, line in islice(content_lines(text), _SAMPLE_LINES)]

    def fit(delimiter: str | None) -> int:
        split = ([cell.strip().strip('"') for cell in line.split(delimiter)] for line in lines)
        return sum(
            any(map(_is_address, cells)) and sum(_is_address(cell) or bool(_status(cell)) for cell in cells) > 1
            for cells in split
        )

    # Tabs are spaces too, but only a table has quotes or a header.
    is_table = any(not line.startswith(("/", "http")) for line in lines)
    return max((",", ";", "|", "\t", None) if is_table else (",", ";", "|", None, "\t"), key=fit)


def _is_address(cell: str) -> bool:
    return cell.lower().startswith(("/", *urls.WEB_SCHEMES))


def _status(cell: str) -> int | None:
    """Also with Netlify's `!`, a spreadsheet's `.0`, or the reason phrase after it."""
    return _STATUSES.get(cell.lower().partition(" ")[0].removesuffix("!").removesuffix(".0"))


def _row(line: int, source: str, target: str, status_cell: str) -> RedirectRow:
    if not status_cell and _status(target) in GONE_STATUSES:
        target, status_cell = "", target
    status = _status(status_cell)
    if status_cell and status is None:
        raise _LineError(line, f"{status_cell[:80]!r} is not a status. Write 301, 302, or 410 for a removed page.")
    redirects = status is None or 300 <= status < 400
    if redirects and not target:
        raise _LineError(line, "there is no new address. Give one, or the status 410 if the page is removed.")
    for address in (source, target) if redirects else (source,):
        if not (_is_address(address) and urls.resolve_web(address, "http://site.invalid/")) or "\n" in address:
            shown = address.rpartition("@")[2][:80]
            raise _LineError(line, f"{shown!r} is not an address. Write a path that starts with /, or a whole URL.")
    return RedirectRow(line, source, target if redirects else None, status)


def _netlify_rows(text: str) -> Iterator[RedirectRow | int]:
    """`from [name=value…] to [status] [conditions]`"""
    for line, words in _after_headings((line, text.split()) for line, text in content_lines(text))[1]:
        source, *rest = takewhile(lambda word: not word.startswith("#"), words)
        query = list(takewhile(lambda word: "=" in word and not _is_address(word), rest))
        target, status, *conditions = [*rest[len(query) :], "", ""]
        is_pattern = source.endswith("*") or "/*/" in source or "/:" in source or any("=:" in pair for pair in query)
        if is_pattern or any("=" in word for word in (status, *conditions)):
            yield line
        elif any(conditions):
            raise _LineError(line, "there is more than two addresses and a status. Write a space in a path as %20.")
        else:
            yield _row(line, f"{source}?{'&'.join(query)}" if query else source, target, status)


def _table_rows(text: str, delimiter: str) -> Iterator[RedirectRow | int]:
    headings, records = _after_headings(_records(text, delimiter))
    named = _named_columns(headings)
    columns = named or _guessed_columns(records)
    width = max(map(len, headings), default=0)
    for line, cells in records:
        if headings and cells == headings[-1]:
            continue  # two exports, one after the other
        source, target, status = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        if named and any(cells[width:]):
            raise _LineError(line, f"it has more cells than the header. Put an address with {delimiter!r} in quotes.")
        yield line if source.endswith("*") else _row(line, source, target, status)


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    """A quoted cell may span lines, so only a line that starts a record can be a comment."""
    start = 0

    def lines() -> Iterator[str]:
        nonlocal start
        for number, line in enumerate(text.split("\n"), 1):
            if start or not line.lstrip().startswith("#"):
                start = start or number
                yield line + "\n"

    try:
        for record in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            cells = [cell.strip() for cell in record]
            if record and record[-1].endswith("\n"):
                raise _LineError(start, 'a quote is never closed. Close it, or write it twice ("") within quotes.')
            if any(cells) and not cells[0].startswith("#"):
                yield start, cells
            start = 0
    except csv.Error as error:
        raise _LineError(start, f"this is not CSV ({error}). Check its quotes.") from None


def _after_headings(records: Iterator[_Record]) -> tuple[list[list[str]], list[_Record]]:
    """The title and header rows, and the rest."""
    listed = list(records)
    headings = list(takewhile(lambda cells: not _is_data(cells), (cells for _, cells in listed)))
    return headings, listed[len(headings) :]


def _is_data(cells: list[str]) -> bool:
    """`old.html,new.html` is a faulty row and not a header."""
    like_paths = [cell for cell in cells if re.fullmatch(r"\S*[a-z](/\S*|\.[a-z]{2,5})", cell)]
    return len(like_paths) > 1 or any(map(_is_address, cells))


def _named_columns(headings: list[list[str]]) -> tuple[int, int, int] | None:
    for cells in reversed(headings):
        words = [{word.lower() for word in _WORD.findall(cell)} for cell in cells]
        statuses = [column for column, own in enumerate(words) if own & _HEADINGS["status"]]
        # Of "Old title" and "Old URL", the second.
        ranked = sorted(range(len(cells)), key=lambda column: words[column].isdisjoint({"url", "path", "address"}))
        source, target = (
            next((column for column in ranked if words[column] & _HEADINGS[role] and column not in statuses), None)
            for role in ("source", "target")
        )
        if source is not None and target is not None and source != target:
            return source, target, statuses[0] if statuses else -1
    return None


def _guessed_columns(records: list[_Record]) -> tuple[int, int, int]:
    """The first two that hold addresses, and the first other one that holds nothing but statuses."""
    sample = [cells for _, cells in records[:_SAMPLE_LINES]]
    addresses = sorted({column for cells in sample for column, cell in enumerate(cells) if _is_address(cell)})
    source, target, *_ = addresses if len(addresses) > 1 else (0, 1)
    for column in range(max(map(len, sample), default=0)):
        filled = [cells[column] for cells in sample if column < len(cells) and cells[column]]
        if filled and column not in (source, target) and all(map(_status, filled)):
            return source, target, column
    return source, target, -1
