"""Reads a redirect map: a spreadsheet's CSV, or Netlify's `_redirects`."""

import hashlib
import re
from collections.abc import Iterator
from itertools import takewhile

import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.text.tables import COLUMNS, SPACES, UserRow, UserTable, line_error, read_table

REMOVED_STATUSES = (404, 410, 451)

_STATUSES = {str(status): status for status in (200, 301, 302, 303, 307, 308, *REMOVED_STATUSES)}
_STATUSES |= {"permanent": 301, "temporary": 302, "temp": 302, "gone": 410}
_HEADINGS = {
    "source": {"from", "old", "source", "src", "origin", "original", "legacy", "before"},
    "target": {"to", "new", "target", "destination", "dest", "after", "location"},
    "status": {"status", "code", "type"},
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RELATIVE_PATH = re.compile(r"\S*[a-z](/\S*|\.[a-z]{2,5})")
_SAMPLE_ROWS = 200


class RedirectRow(msgspec.Struct, frozen=True):
    line: int
    source: str  # a path or a URL, as written
    target: str | None  # None if the status is no redirect
    status: int | None


class RedirectMap(msgspec.Struct, frozen=True):
    name: str
    rows: list[RedirectRow]
    patterns: list[int]  # the lines with a wildcard, a placeholder or a condition, which name no one URL

    @property
    def digest(self) -> str:
        """A hash of the URLs to request."""
        return hashlib.sha256("\n".join(sorted({row.source for row in self.rows})).encode()).hexdigest()


def parse_redirect_map(text: str, name: str) -> RedirectMap:
    """Parses text with LF line ends. A row that cannot be understood is an error, never skipped."""
    # Tabs are spaces too, but only a table has quotes or a header.
    is_table = re.search(r"^[ \t]*(?!http)[^/#\s]", text, re.MULTILINE)
    table = read_table(text, name, COLUMNS + SPACES if is_table else SPACES + COLUMNS, _is_redirect, _named_columns)
    titles = list(takewhile(lambda row: not _is_faulty_redirect(row.cells), table.headings))
    table = UserTable(table.separator, titles, table.headings[len(titles) :] + table.rows)
    read = list(_netlify_rows(table.rows, name) if table.separator == SPACES else _table_rows(table, name))
    if not read:
        raise InputError(f"{name} holds no redirects. Write one a line, as /old,/new or /old /new 301.")
    rows = [row for row in read if isinstance(row, RedirectRow)]
    return RedirectMap(name, rows, [row for row in read if isinstance(row, int)])


def _is_redirect(cells: list[str]) -> bool:
    return any(map(_is_url, cells)) and sum(_is_url(cell) or bool(_status(cell)) for cell in cells) > 1


def _is_faulty_redirect(cells: list[str]) -> bool:
    """Tells a row such as `old.html,new.html` from a title or a header."""
    return len(list(filter(_RELATIVE_PATH.fullmatch, cells))) > 1 or any(map(_is_url, cells))


def _is_url(cell: str) -> bool:
    return cell.lower().startswith(("/", *urls.WEB_SCHEMES))


def _status(cell: str) -> int | None:
    """Reads a status, also with Netlify's `!`, a spreadsheet's `.0`, or the reason phrase after it."""
    return _STATUSES.get(cell.lower().partition(" ")[0].removesuffix("!").removesuffix(".0"))


def _row(name: str, line: int, source: str, target: str, status_cell: str) -> RedirectRow:
    if not status_cell and _status(target) in REMOVED_STATUSES:
        target, status_cell = "", target
    status = _status(status_cell)
    if status_cell and status is None:
        raise line_error(name, line, f"{status_cell[:80]!r} is not a status. Write 301, 302, or 410 if it is removed.")
    redirects = status is None or 300 <= status < 400
    if redirects and not target:
        raise line_error(name, line, "there is no new URL. Give one, or the status 410 if the page is removed.")
    for url in (source, target) if redirects else (source,):
        if not (_is_url(url) and urls.resolve_web(url, "http://site.invalid/")) or "\n" in url:
            shown = url.rpartition("@")[2][:80]
            raise line_error(name, line, f"{shown!r} is not a URL. Write a path that starts with /, or a whole URL.")
    return RedirectRow(line, source, target if redirects else None, status)


def _netlify_rows(rows: list[UserRow], name: str) -> Iterator[RedirectRow | int]:
    """Reads `from [name=value…] to [status] [conditions]`."""
    for line, (source, *rest) in rows:
        query = list(takewhile(lambda word: "=" in word and not _is_url(word), rest))
        target, status, *conditions = [*rest[len(query) :], "", ""]
        is_pattern = source.endswith("*") or "/*/" in source or "/:" in source or any("=:" in pair for pair in query)
        if is_pattern or any("=" in word for word in (status, *conditions)):
            yield line
        elif any(conditions):
            raise line_error(name, line, "there is more than two URLs and a status. Write a space in a path as %20.")
        else:
            yield _row(name, line, f"{source}?{'&'.join(query)}" if query else source, target, status)


def _table_rows(table: UserTable, name: str) -> Iterator[RedirectRow | int]:
    named = next(filter(None, (_named_columns(row.cells) for row in reversed(table.headings))), None)
    columns = named or _guessed_columns([row.cells for row in table.rows[:_SAMPLE_ROWS]])
    width = max((len(row.cells) for row in table.headings), default=0)
    for line, cells in table.rows:
        source, target, status = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        if named and any(cells[width:]):
            raise line_error(name, line, f"it has more cells than the header. Quote a URL with {table.separator!r}.")
        yield line if source.endswith("*") else _row(name, line, source, target, status)


def _named_columns(header: list[str]) -> tuple[int, int, int] | None:
    words = [{word.lower() for word in _WORD.findall(cell)} for cell in header]
    statuses = [column for column, own in enumerate(words) if own & _HEADINGS["status"]]
    # "Old URL" comes before "Old title".
    ranked = sorted(range(len(header)), key=lambda column: words[column].isdisjoint({"url", "path", "address"}))
    source, target = (
        next((column for column in ranked if words[column] & _HEADINGS[role] and column not in statuses), None)
        for role in ("source", "target")
    )
    return None if source is None or target in (None, source) else (source, target or 0, [*statuses, -1][0])


def _guessed_columns(sample: list[list[str]]) -> tuple[int, int, int]:
    """Returns the first two columns that hold URLs, and the first other one that holds nothing but statuses."""
    with_urls = sorted({column for cells in sample for column, cell in enumerate(cells) if _is_url(cell)})
    source, target, *_ = with_urls if len(with_urls) > 1 else (0, 1)
    for column in range(max(map(len, sample), default=0)):
        filled = [cells[column] for cells in sample if column < len(cells) and cells[column]]
        if filled and column not in (source, target) and all(map(_status, filled)):
            return source, target, column
    return source, target, -1
