"""Rows in aligned columns, for people."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from link_harvest.report.terminal import one_line

_WIDEST = 40


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Long cells are cut, except in the last column: that holds a URL, which is of use only whole."""
    cut = [[*(_cut(one_line(cell)) for cell in row[:-1]), one_line(row[-1])] for row in (header, *rows)]
    widths = [max(_width(row[column]) for row in cut) for column in range(len(header) - 1)]
    return [
        "".join(
            [*(cell + " " * (width + 2 - _width(cell)) for cell, width in zip(row, widths, strict=False)), row[-1]]
        ).rstrip()
        for row in cut
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1 for character in text)
