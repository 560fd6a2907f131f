"""Reads a user's table or list as an editor or a spreadsheet saves it."""

import csv
import os
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.phrases import Phrase

COLUMNS = "\t;|,"
SPACES = " "  # any run of spaces and tabs, after which `#` starts a comment

_WHOLE_LINES = "\x1f"  # a character that no text has
_SAMPLE_ROWS = 200

CellTest = Callable[[list[str]], object]


class UserRow(NamedTuple):
    """A row of cells, with its line in the file."""

    line: int
    cells: list[str]


class UserTable(NamedTuple):
    """A user's table, split into its rows and the headings above them."""

    separator: str
    headings: list[UserRow]  # the titles and headers above the first row of data
    rows: list[UserRow]


def read_table(
    text: str, name: str, separators: str, is_data: CellTest, is_header: CellTest = lambda _: 0
) -> UserTable:
    """Splits text with LF line ends into stripped cells, less empty rows, comments and repeats of the header.

    The best separator splits a header; then it gives most rows of data, splits most of them, or meets an open quote.
    """

    def fit(separator: str) -> tuple[bool, int, int, bool]:
        sample = [cells for _, cells in islice(split_rows(lines, separator), _SAMPLE_ROWS)]
        widths = [len(cells) for cells in sample if cells and is_data(cells)]
        has_header = bool(widths) and any(cells[1:] and is_header(cells) for cells in sample)
        return has_header, len(widths), len(widths) - widths.count(1), [] in sample

    lines = text.removeprefix("\ufeff").split("\n")
    separator = max(separators, key=fit)
    rows = []
    for line, cells in split_rows(lines, separator):
        if not cells:
            raise line_error(name, line, 'a quote is never closed. Close it, or write it twice ("") within quotes.')
        # A line that was added by hand may have another separator.
        others = (row.cells for other in separators for row in split_rows([lines[line - 1]], other) if row.cells)
        rows.append(
            UserRow(line, cells if is_data(cells) or is_header(cells) else next(filter(is_data, others), cells))
        )
    headings = list(takewhile(lambda row: not is_data(row.cells), rows))
    header = headings[-1].cells if headings else None
    return UserTable(separator, headings, [row for row in rows[len(headings) :] if row.cells != header])


def read_list(
    text: str, name: str, is_value: Callable[[str], object], is_name: Callable[[str], object]
) -> tuple[UserTable, int]:
    """Reads a list of URLs or paths, which may have other columns, and finds the column that holds them.

    `is_name` tells that column's header, which is then the last of the headings.
    """

    def find(test: Callable[[str], object]) -> Callable[[list[str]], list[int]]:
        return lambda cells: [column for column, cell in enumerate(cells) if test(_unpadded(cell))]

    def read(separators: str) -> tuple[UserTable, int]:
        separator, headings, rows = read_table(text, name, separators, find(is_value), find(is_name))
        count = max((at for at, row in enumerate(headings, 1) if find(is_name)(row.cells)), default=len(headings))
        rows = [UserRow(line, list(map(_unpadded, cells))) for line, cells in headings[count:] + rows]
        found = [find(is_name)(row.cells) for row in headings[::-1]] + [find(is_value)(row.cells) for row in rows[:1]]
        return UserTable(separator, headings[:count], rows), next(filter(None, found), [0])[0]

    table, column = read(COLUMNS)
    lines = text.removeprefix("\ufeff").split("\n")
    has_header = any(cells[1:] and find(is_name)(cells) for _, cells in table.headings)
    if column or has_header or _has_columns([lines[row.line - 1].strip() for row in table.rows], table.separator):
        return table, column
    return read(_WHOLE_LINES)


def line_error(name: str, line: int, problem: str) -> InputError:
    return InputError(Phrase("{}, line {}: {}", name, line, problem))


def split_rows(lines: list[str], separator: str) -> Iterator[UserRow]:
    """Yields the rows that are not empty or comments. If a quote is never closed, the last one has no cells."""
    start = 0

    def source() -> Iterator[str]:
        # A quoted cell may span lines, so only a line that starts a row can be a comment or a Markdown table's rule.
        nonlocal start
        for number, line in enumerate(lines, 1):
            if start or (line.strip(COLUMNS + ' :-"') and not line.lstrip().startswith(("#", "```"))):
                start = start or number
                yield (" ".join(line.split()) if separator == SPACES else line) + "\n"

    try:
        for record in csv.reader(source(), delimiter=separator, skipinitialspace=True):
            if record and record[-1].endswith("\n"):
                raise csv.Error
            cells = [cell.strip() for cell in record]
            if separator == SPACES:
                cells = list(takewhile(lambda cell: not cell.startswith("#"), cells))
            if any(cells) and not cells[0].startswith("#"):
                yield UserRow(start, cells)
            start = 0
    except csv.Error:
        yield UserRow(start, [])


def _unpadded(cell: str) -> str:
    value = cell.strip(" \xa0\u200b\ufeff" + COLUMNS)
    return value[1:-1].strip() if value[1:] and {value[0], value[-1]} <= set("\"'“”‘’") else value


def _has_columns(lines: list[str], separator: str) -> bool:
    """Tells whether a list without a header has columns. A URL or a file name may hold separators of its own."""
    if separator == "\t" or any(line.startswith('"') for line in lines):
        return True
    if any(separator not in line or os.path.exists(line) for line in lines):  # noqa: PTH110 (this never raises)
        return False
    if all(" " in line or not line.lower().startswith(urls.WEB_SCHEMES) for line in lines):
        return True
    # A URL's own semicolon brings a name=value.
    seconds = [line.split(separator)[1] for line in lines]
    return separator != "," and len(lines) > 1 and any(seconds) and not any("=" in cell for cell in seconds)
