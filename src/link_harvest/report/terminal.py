"""Makes text safe to show in a terminal, and aligns tables."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from link_harvest.patterns import lazy_pattern

# C0 and C1 controls, and the marks that reorder the rest of a line.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_CONTROL = lazy_pattern(f"[{_CONTROLS}]")
_LINE_BREAK = lazy_pattern("[\t\n\u2028\u2029]")
_MAX_CELL_CHARS = 40


def printable(text: str) -> str:
    """Returns the text without control characters. Tabs and line feeds stay."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", printable(text))


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligns the rows. Long cells are cut, except in the last column: that holds a URL, which is of use only whole."""
    cut = [[*(_cut(one_line(cell)) for cell in row[:-1]), one_line(row[-1])] for row in (header, *rows)]
    widths = [max(_width(row[column]) for row in cut) for column in range(len(header) - 1)]
    return [
        "".join(
            [*(cell + " " * (width + 2 - _width(cell)) for cell, width in zip(row, widths, strict=False)), row[-1]]
        ).rstrip()
        for row in cut
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_CELL_CHARS else text[: _MAX_CELL_CHARS - 1] + "…"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1 for character in text)
