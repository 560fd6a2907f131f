"""Reads a redirect map: a spreadsheet's CSV, or Netlify's `_redirects`."""

import hashlib
import re
from collections.abc import Callable
from itertools import takewhile

import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.patterns import lazy_pattern
from link_harvest.text.redirects_file import RedirectRule, checked, is_url, parse_rule
from link_harvest.text.tables import COLUMNS, SPACES, UserTable, line_error, read_table

_STATUSES = {str(status): status for status in (200, 301, 302, 303, 307, 308, *range(400, 500))}
_STATUSES |= {"permanent": 301, "temporary": 302, "temp": 302, "gone": 410}
_HEADINGS = {
    "source": {"from", "old", "source", "src", "origin", "original", "legacy", "before"},
    "target": {"to", "new", "target", "destination", "dest", "after", "location"},
    "status": {"status", "code", "type"},
}
_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RELATIVE_PATH = lazy_pattern(r"\S*[a-z](/\S*|\.[a-z]{2,5})")
_SAMPLE_ROWS = 200
_NOT_A_STATUS = "{!r} is not a status. Write 301, 302, or 410 for a removed page."


class RedirectMap(msgspec.Struct, frozen=True):
    """The rules of a user's redirect map."""

    name: str
    rows: list[RedirectRule]

    @property
    def digest(self) -> str:
        """A hash of the URLs to request."""
        sources = {row.source for row in self.rows if not (row.is_pattern or row.conditions)}
        return hashlib.sha256("\n".join(sorted(sources)).encode()).hexdigest()


def is_removal(row: RedirectRule) -> bool:
    """Tells whether the row means its URLs to be gone, or closed to the public."""
    return (row.status or 0) >= 400


def is_fallback(row: RedirectRule) -> bool:
    """Tells a row such as `/* /404.html 404` or `/* /index.html 200`, which names the page for all unknown paths."""
    page = urls.resolve_web(row.target, "http://site.invalid/") if row.target else None
    return row.status in (200, 404) and row.is_pattern and not row.forced and bool(page and row.apply(page))


def parse_redirect_map(text: str, name: str) -> RedirectMap:
    """Parses text with LF line ends. A row that cannot be understood is an error, never skipped."""
    # Tabs are spaces too, but only a table has quotes or a header.
    is_table = re.search(r"^[ \t]*(?!http)[^/#\s]", text, re.MULTILINE)
    table = read_table(text, name, COLUMNS + SPACES if is_table else SPACES + COLUMNS, _is_redirect, _named_columns)
    headings = list(takewhile(lambda row: not _is_faulty_redirect(row.cells), table.headings))
    rows = table.headings[len(headings) :] + table.rows
    parse = _netlify_row if table.separator == SPACES else _table_parser(UserTable(table.separator, headings, rows))
    rules = []
    for line, cells in rows:
        try:
            rules.append(parse(line, cells))
        except ValueError as error:
            raise line_error(name, line, str(error)) from None
    if not rules:
        raise InputError(f"{name} holds no redirects. Write one a line, as /old,/new or /old /new 301.")
    return RedirectMap(name, [msgspec.structs.replace(rule, bare=rule.adds_extension) for rule in rules])


def _is_redirect(cells: list[str]) -> bool:
    return any(map(is_url, cells)) and sum(is_url(cell) or bool(_status(cell)) for cell in cells) > 1


def _is_faulty_redirect(cells: list[str]) -> bool:
    """Tells a row such as `old.html,new.html` from a title or a header."""
    return len(list(filter(_RELATIVE_PATH.fullmatch, cells))) > 1 or any(map(is_url, cells))


def _status(cell: str) -> int | None:
    """Reads a status, also with Netlify's `!`, a spreadsheet's `.0`, or the reason phrase after it."""
    return _STATUSES.get(cell.lower().partition(" ")[0].removesuffix("!").removesuffix(".0"))


def _netlify_row(line: int, words: list[str]) -> RedirectRule:
    rule = parse_rule(line, [str(_status(word) or word) if word.isalpha() else word for word in words])
    if rule.status and not _status(str(rule.status)):
        raise ValueError(_NOT_A_STATUS.format(rule.status))
    return rule


def _table_parser(table: UserTable) -> Callable[[int, list[str]], RedirectRule]:
    named = next(filter(None, (_named_columns(row.cells) for row in reversed(table.headings))), None)
    columns = named or _guessed_columns([row.cells for row in table.rows[:_SAMPLE_ROWS]])
    width = max((len(row.cells) for row in table.headings), default=0)

    def parse(line: int, cells: list[str]) -> RedirectRule:
        source, target, status = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        if named and any(cells[width:]):
            raise ValueError(f"it has more cells than the header. Put a URL with {table.separator!r} in quotes.")
        if not status and (_status(target) or 0) >= 400:
            target, status = "", target
        if status and not _status(status):
            raise ValueError(_NOT_A_STATUS.format(status[:80]))
        if "*" in source:
            target = re.sub(r"\*|\$1", ":splat", target)
        return checked(RedirectRule(line, source, target, _status(status), forced=status.endswith("!")))

    return parse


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
    with_urls = sorted({column for cells in sample for column, cell in enumerate(cells) if is_url(cell)})
    source, target, *_ = with_urls if len(with_urls) > 1 else (0, 1)
    for column in range(max(map(len, sample), default=0)):
        filled = [cells[column] for cells in sample if column < len(cells) and cells[column]]
        if filled and column not in (source, target) and all(map(_status, filled)):
            return source, target, column
    return source, target, -1
