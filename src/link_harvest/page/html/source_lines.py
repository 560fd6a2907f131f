"""Gives the records of a rendered or converted page the places that they have in its source."""

from collections import defaultdict, deque

from link_harvest.model.records import Occurrence
from link_harvest.page.html.references import References

COLUMN_ATTRIBUTE = "data-link-harvest-column"


def set_columns(references: References) -> None:
    """Copies the columns that the converter noted on the elements. A URL in an element's text has none."""
    for element, record in zip(*references, strict=True):
        column = element.attr(COLUMN_ATTRIBUTE)
        if column and record.attribute and len(column) < 10 and column.isdecimal():
            record.column = int(column)


def set_tag_columns(references: References) -> None:
    """Gives each record of an HTML page the column of its tag. A URL further down in a `style` element has none."""
    for element, record in zip(*references, strict=True):
        if record.line and record.line == element.source_line:
            record.column = (element.source_col or 0) + 1


def copy_lines(source: list[Occurrence], rendered: list[Occurrence]) -> None:
    """Pairs records with the same markup in order or, if a script changed their number, by their anchors."""
    written = _by_markup(source)
    for key, records in _by_markup(rendered).items():
        originals = written.get(key, [])
        is_unchanged = len(originals) == len(records)
        lines: defaultdict[str, deque[int | None]] = defaultdict(deque)
        for original in originals:
            lines["" if is_unchanged else original.anchor].append(original.line)
        for record in records:
            left = lines["" if is_unchanged else record.anchor]
            record.line = left.popleft() if left else None


def _by_markup(records: list[Occurrence]) -> dict[tuple[str, str | None, str], list[Occurrence]]:
    groups = defaultdict(list)
    for record in records:
        groups[record.element, record.attribute, record.raw_href].append(record)
    return groups
