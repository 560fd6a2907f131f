"""Writes a table row as one line, each cell after its column's label."""

from itertools import islice
from typing import NamedTuple

from link_harvest.limits import MAX_CONTEXT_CHARS
from link_harvest.page.layout.boxes import Box, Layout
from link_harvest.page.layout.traits import HEADING, REGIONS

_CELLS = ("td", "th")
_MAX_LABEL = 60
_MAX_COLUMNS = 200  # later ones get no label


class TableRow(NamedTuple):
    """A table row as one line of text."""

    text: str
    shifts: dict[Box, int]  # for each cell, what turns an offset in the page's text into one in the row's


class TableRows:
    """The rows of one table, as text."""

    def __init__(self, layout: Layout, table: Box) -> None:
        self._layout = layout
        rows = [row for row in layout.children(table) if row.tag == "tr"]
        self._cells = {row: [cell for cell in layout.children(row) if cell.tag in _CELLS] for row in rows}
        self._labels: dict[Box, str] = {}
        self._rows: dict[Box, TableRow] = {}
        self._is_layout = self._lays_out_the_page(table)
        # Without header cells, only a row's role or shape can tell that it is data.
        self.has_headers = not self._is_layout and self._assign_labels()

    def row(self, row: Box) -> TableRow | None:
        """Returns the row's text, or None if the row is only layout."""
        if row not in self._rows:
            self._rows[row] = self._join(row)
        found = self._rows[row]
        return found if found.text else None

    def with_picture(self, row: TableRow, cell: Box, name: str) -> tuple[str, int] | None:
        """Writes the row with a cell that has no text, as its label and `name`. Also returns where `name` stands."""
        if not (label := self._labels.get(cell)):
            return None
        at = cell.start + row.shifts[cell]
        before, after = row.text[:at], row.text[at:].removeprefix(" | ")
        head = f"{before} | {label}:" if before else f"{label}:"
        return " | ".join(filter(None, (f"{head} {name}".rstrip(), after))), len(head) + 1

    def _join(self, row: Box) -> TableRow:
        cells = [cell for cell in self._cells.get(row, ()) if cell.stop_run > cell.first_run]
        if self._is_layout or not (self.has_headers or self._is_bare_record(row, cells)):
            return TableRow("", {})
        parts: list[str] = []
        shifts = {}
        length = 0
        for cell in cells:
            label = self._labels.get(cell)
            prefix = (" | " if parts else "") + (f"{label}: " if label else "") if cell.end > cell.start else ""
            shifts[cell] = length + len(prefix) - cell.start
            if cell.end > cell.start:
                parts.append(prefix + self._layout.text[cell.start : cell.end])
                length += len(parts[-1])
        return TableRow("".join(parts), shifts)

    def _lays_out_the_page(self, table: Box) -> bool:
        if table.element.attr("role") in ("presentation", "none"):
            return True
        if all(len(cells) < 2 for cells in self._cells.values()):
            return True
        if any(map(self._is_header_row, islice(self._cells, 2))):
            return False
        inner = self._layout.boxes[table.index + 1 : table.stop]
        return any(box.tag == "table" or box.traits & HEADING for box in inner)

    def _is_header_row(self, row: Box) -> bool:
        cells = self._cells[row]
        if len(cells) < 2:
            return False
        if row.element.matches("thead > tr"):
            return True
        return cells[-1].tag == "th" and all(cell.tag == "th" or cell.end == cell.start for cell in cells)

    def _assign_labels(self) -> bool:
        """Gives each cell the label of the last header cell above it."""
        columns: dict[int, str] = {}
        held_until: dict[int, int] = {}  # columns taken by a `rowspan`, and the row at which they are free again
        has_row_headers = False
        for number, (row, cells) in enumerate(self._cells.items()):
            is_header = self._is_header_row(row)
            has_row_headers |= len(cells) == 2 and cells[0].tag == "th" and cells[1].tag == "td"
            column = 0
            for cell in cells:
                while held_until and held_until.get(column, 0) > number:
                    column += 1
                if column >= _MAX_COLUMNS:
                    break
                width = min(_span(cell, "colspan"), _MAX_COLUMNS - column)
                if is_header:
                    label = self._layout.text_of(cell).rstrip(": ") if cell.size <= _MAX_LABEL else ""
                    columns.update(dict.fromkeys(range(column, column + width), label))
                elif len(cells) > 1 or held_until:
                    self._labels[cell] = columns.get(column, "")
                if (height := _span(cell, "rowspan")) > 1:
                    held_until.update(dict.fromkeys(range(column, column + width), number + height))
                column += width
        return bool(columns) or has_row_headers

    def _is_bare_record(self, row: Box, cells: list[Box]) -> bool:
        """Tells whether a row of a table without headers is data: by its role, or as short text beside a link."""
        if row.element.attr("role") == "row":
            return True
        if len(self._cells) < 2 or row.size > MAX_CONTEXT_CHARS:
            return False
        if any(box.traits & REGIONS for box in islice(row.lineage(), 4)):
            return False
        plain = any(cell.end > cell.start and cell.stop_ref == cell.first_ref for cell in cells)
        return plain and all(cell.stop_run - cell.first_run <= 2 for cell in cells)


def _span(cell: Box, attribute: str) -> int:
    value = cell.element.attr(attribute)
    return max(int(value), 1) if value and len(value) < 6 and value.isascii() and value.isdigit() else 1
