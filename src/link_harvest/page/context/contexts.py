"""Finds a link's context: the smallest unit of text that explains it."""

from bisect import bisect_left, bisect_right
from itertools import islice
from operator import attrgetter

from link_harvest.limits import MAX_CONTEXT_CHARS
from link_harvest.model.records import ContextKind
from link_harvest.page.context.cards import CardFinder
from link_harvest.page.context.prose import SentenceFinder
from link_harvest.page.context.tables import Table
from link_harvest.page.layout.boxes import Box, Layout, ReferenceSpan, TextRun
from link_harvest.page.layout.traits import CAPTION, HEADING, ITEM, NAV
from link_harvest.page.text import excerpt

Context = tuple[str, ContextKind]

_UNITS = HEADING | CAPTION | ITEM
_LISTS = frozenset({"ul", "ol", "dl", "menu", "dir", "table", "nav"})
_index_of = attrgetter("index")
_MAX_WRAPPERS = 4  # blocks between a run and the item, cell or caption that it belongs to
_MAX_FIGURE_PARTS = 20
_MAX_NOTE = 20  # characters beside a link that do not yet make a sentence


class ContextFinder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._text = layout.text
        self._cards = CardFinder(layout)
        self._tables: dict[Box, Table] = {}
        self._own_text: dict[Box, list[int]] = {}
        self._prose = SentenceFinder(layout)

    def of(self, ref: ReferenceSpan) -> Context:
        run = self._layout.runs[ref.run]
        box = run.box
        if box.tag == "li" and run.end - run.start <= MAX_CONTEXT_CHARS and self._is_whole_item(ref, box):
            return self._text[run.start : run.end], "list-item"  # most links of most sites
        unit = _unit_of(box)
        if ref.last_run > ref.run and (found := self._of_block_link(ref)):
            return found
        if unit and (found := self._in_unit(ref, run, unit)):
            return found
        return self._in_text(ref, run)

    def _is_whole_item(self, ref: ReferenceSpan, item: Box) -> bool:
        """Tells whether the reference's run is all of a list item, apart from a sublist."""
        if item.stop_run - item.first_run == 1:
            return True
        if ref.run != item.first_run or ref.last_run != ref.run or item.stop == item.index + 1:
            return False
        sublist = self._layout.boxes[item.index + 1]
        return sublist.first_run == ref.run + 1 and sublist.tag in _LISTS

    def _of_block_link(self, ref: ReferenceSpan) -> Context | None:
        """Treats a link around several blocks as a card."""
        runs = self._layout.runs
        inside = (runs[index] for index in range(ref.run, min(ref.last_run + 1, len(runs))))
        with_text = list(islice((run for run in inside if run.start < min(run.end, ref.end)), 2))
        if len(with_text) > 1:
            return self._cut(ref.start, ref.end, ref), "card"
        if with_text and with_text[0].box.traits & HEADING:
            return self._in_heading(ref, with_text[0].box)
        return None

    def _in_unit(self, ref: ReferenceSpan, run: TextRun, unit: Box) -> Context | None:
        if unit.traits & HEADING:
            return self._in_heading(ref, unit)
        if unit.traits & ITEM:
            return self._in_item(ref, run, unit)
        if unit.traits & CAPTION:
            return self._whole_or_sentence(unit.start, unit.end, ref, run, "caption")
        if unit.tag == "figure":
            return self._of_picture(unit) if run.start == run.end else None
        return self._in_cell(ref, run, unit)

    def _of_picture(self, figure: Box) -> Context | None:
        for box in islice(self._layout.children(figure), _MAX_FIGURE_PARTS):
            if box.traits & CAPTION and box.size:
                return excerpt(self._text, box.start, box.end, box.start, box.start), "caption"
        return None

    def _in_heading(self, ref: ReferenceSpan, heading: Box) -> Context:
        is_whole_heading = ref.start <= heading.start and ref.end >= heading.end
        leads_away = not (ref.element.attr("href") or "").startswith("#")
        if is_whole_heading and leads_away and (card := self._cards.around(heading)):
            return self._cut(card.start, card.end, ref), "card"
        return self._cut(heading.start, heading.end, ref), "heading"

    def _in_item(self, ref: ReferenceSpan, run: TextRun, item: Box) -> Context | None:
        if item.tag == "dd" and run.box is not item and item.stop_run - item.first_run > 1:
            return None  # a definition in several paragraphs is running text
        if item.size > MAX_CONTEXT_CHARS and self._holds_sections(item):
            return None
        low, high = self._without_sublists(item, ref)
        if (low, high) == (item.start, item.end) and item.stop_run - item.first_run > 1:
            if self._cards.around(item) is item:
                return self._whole_or_sentence(low, high, ref, run, "card")
            inner = self._cards.around(run.box)
            if inner and inner.index > item.index and self._cards.holds_several(item):
                return None
        if item.tag in ("dt", "dd") and (low, high) == (item.start, item.end) == (ref.start, min(ref.end, high)):
            low, high = self._with_other_half(item)
        return self._whole_or_sentence(low, high, ref, run, "list-item")

    def _holds_sections(self, item: Box) -> bool:
        """Tells whether the item has several headings. Some generators lay out a whole page as a list."""
        headings = self._layout.headings
        second = bisect_right(headings, item.index, key=_index_of) + 1
        return second < len(headings) and headings[second].index < item.stop

    def _without_sublists(self, item: Box, ref: ReferenceSpan) -> tuple[int, int]:
        """Returns the range of the item's own text that holds the reference."""
        if item.stop == item.index + 1:
            return item.start, item.end
        edges = self._own_text.get(item)
        if edges is None:
            edges = self._own_text[item] = [item.start]
            at = item.index + 1
            while at < item.stop:
                box = self._layout.boxes[at]
                at += 1
                if box.tag in _LISTS or box.traits & ITEM:
                    edges += box.start, box.end
                    at = box.stop
            edges.append(item.end)
        index = min(bisect_right(edges, ref.start) - 1, len(edges) - 2)
        if ref.start == ref.end:
            index = max(bisect_left(edges, ref.start) - 1, 0)
        index -= index % 2
        return edges[index], edges[index + 1]

    def _with_other_half(self, item: Box) -> tuple[int, int]:
        """Joins a term that is only a link to its definition, and such a definition to its term."""
        if item.tag == "dt":
            other = self._layout.next_sibling(item)
            if other and other.tag == "dd" and other.stop_run > other.first_run:
                first = self._layout.runs[other.first_run]
                if _unit_of(first.box) is other:
                    return item.start, max(first.end, item.end)
        elif item.first_run:
            term = self._layout.runs[item.first_run - 1].box
            if term.tag == "dt" and term.parent is item.parent:
                return term.start, item.end
        return item.start, item.end

    def _in_cell(self, ref: ReferenceSpan, run: TextRun, cell: Box) -> Context | None:
        row_box = cell.parent
        if row_box is None or row_box.parent is None or _is_menu(row_box.parent):
            return None
        table = self._tables.get(row_box.parent)
        if table is None:
            table = self._tables[row_box.parent] = Table(self._layout, row_box.parent)
        row = table.row(row_box)
        if row is None or cell not in row.shifts:
            return None
        if not table.has_headers and run.end - run.start - run.linked > _MAX_NOTE:
            return None
        sentence = self._prose.sentence(ref, run) if cell.size > MAX_CONTEXT_CHARS else None
        if sentence and sentence != (cell.start, cell.end):
            return self._cut(*sentence, ref), "sentence"
        shift = row.shifts[cell]
        start, end = min(ref.start, cell.end) + shift, min(ref.end, cell.end) + shift
        return excerpt(row.text, 0, len(row.text), start, end), "table-row"

    def _in_text(self, ref: ReferenceSpan, run: TextRun) -> Context:
        sentence = self._prose.sentence(ref, run)
        is_label = ref.start == ref.end and run.end - run.start <= _MAX_NOTE  # a word on a picture
        if (not sentence or is_label) and (card := self._cards.around(run.box)):
            return self._cut(card.start, card.end, ref), "card"
        if sentence:
            return self._cut(*sentence, ref), "sentence"
        return self._cut(*self._prose.around_bare_link(ref, run), ref), "block"

    def _whole_or_sentence(self, low: int, high: int, ref: ReferenceSpan, run: TextRun, kind: ContextKind) -> Context:
        if high - low > MAX_CONTEXT_CHARS and (sentence := self._prose.sentence(ref, run)) and sentence != (low, high):
            return self._cut(*sentence, ref), "sentence"
        return self._cut(low, high, ref), kind

    def _cut(self, low: int, high: int, ref: ReferenceSpan) -> str:
        if high - low <= MAX_CONTEXT_CHARS:
            return self._text[low:high].strip()
        return excerpt(self._text, low, high, ref.start, min(ref.end, high))


def _is_menu(table: Box) -> bool:
    return bool((table.traits | (table.parent.traits if table.parent else 0)) & NAV)


def _unit_of(box: Box) -> Box | None:
    """Returns the heading, item, caption, figure or cell that a box is, or is a plain part of."""
    outer: Box | None = box
    for _ in range(_MAX_WRAPPERS):
        if outer is None or outer.traits & _UNITS or outer.tag in ("td", "th", "figure"):
            return outer
        outer = outer.parent
    return None
