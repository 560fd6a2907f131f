"""Refuses Markdown before it is parsed, if parsing would take long or need much memory."""

from collections import Counter
from itertools import islice

from link_harvest.errors import PageTooLargeError, too_many_links
from link_harvest.limits import MAX_MARKDOWN_PARTS, MAX_PAGE_LINKS
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase

_LIKELY_LINK = lazy_pattern(r"\]\(|[\s<]https?://|<a\s")
_LABEL = lazy_pattern(r"\[([^\[\]]{1,999})\](?!\(|\[[^\]])(:?)")
_MARKS = b"*_~`[]<>&\\$@"
_LIST_MARKS = (b"- ", b"+ ", b". ", b") ", b": ")
_MARKS_PER_PART = 3
_PARTS_PER_CELL = 3
_DELIMITER_ROW = lazy_pattern(rb"\n[ \t>]*+(?=[^|\n]*+\|)[|:-][ \t|:-]*+(?=\n)")
_BLANK_LINE = lazy_pattern(rb"\n[ \t>]*+\n")


def refuse_too_many_links(text: str, max_links: int) -> None:
    limit = max(max_links, MAX_PAGE_LINKS)
    if len(text) <= limit:
        return
    links = sum(1 for _ in islice(_LIKELY_LINK.finditer(text), limit + 1))
    if links <= limit < links + text.count("]"):
        uses, defined = Counter[str](), set()
        for label in _LABEL.finditer(text):
            if label[2]:
                defined.add(label[1].lower())
            else:
                uses[label[1].lower()] += 1
        links += sum(uses[name] for name in defined) - len(defined)  # a definition's own URL is no link
    if links > limit:
        raise too_many_links(max_links)


def max_parts(max_links: int) -> int:
    return MAX_MARKDOWN_PARTS * max(max_links, MAX_PAGE_LINKS) // MAX_PAGE_LINKS


def refuse_too_many_parts(data: bytes, limit: int) -> None:
    """The parser holds a node for each line, mark and table cell, so the size in bytes bounds nothing."""
    if len(data) > limit // 2:
        spaced = data.replace(b"\t", b" ")
        marks = len(data) - len(data.translate(None, _MARKS)) + sum(map(spaced.count, _LIST_MARKS))
        if max(data.count(b"\n"), 2 * data.count(b"|"), marks // _MARKS_PER_PART) > limit:
            raise too_large()
    may_be_many = b"|" in data and _PARTS_PER_CELL * data.count(b"|") * data.count(b"\n") > limit
    if may_be_many and _PARTS_PER_CELL * _most_cells(data) > limit:
        raise too_large()


def _most_cells(data: bytes) -> int:
    """Short rows are filled up to the width of the row of dashes, so counting bars is not enough."""
    cells = end = width = 0
    for row in _DELIMITER_ROW.finditer(data):
        if row.start() >= end:
            blank = _BLANK_LINE.search(data, row.end())
            end, width = blank.start() if blank else len(data), 0
        if (columns := row[0].strip(b"\n\t >|").count(b"|") + 1) > width:
            cells, width = cells + (columns - width) * data.count(b"\n", row.start(), end), columns
    return cells


def too_large() -> PageTooLargeError:
    return PageTooLargeError(
        "The Markdown has too many lines, marks or table cells.", Phrase("Split it, or raise {--max-page-links}.")
    )
