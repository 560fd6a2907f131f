"""Finds a link's context: the smallest unit of text that explains it."""

from bisect import bisect_left, bisect_right
from itertools import islice
from operator import attrgetter

import msgspec

from link_harvest.model.records import ContextKind, ContextUnit
from link_harvest.page.context.cards import CardFinder
from link_harvest.page.context.prose import SentenceFinder
from link_harvest.page.context.tables import TableRows
from link_harvest.page.layout.boxes import Box, Layout, ReferenceSpan, TextRun
from link_harvest.page.layout.traits import CAPTION, HEADING, ITEM, NAV
from link_harvest.page.text import excerpt, word_range

Context = tuple[str, ContextKind, int | None]  # the text, its kind, and the anchor's offset in it

_UNITS = HEADING | CAPTION | ITEM
_LISTS = frozenset({"ul", "ol", "dl", "menu", "dir", "table", "nav"})
_index_of = attrgetter("index")
_MAX_WRAPPERS = 4  # blocks between a run and the item, cell or caption that it belongs to
_MAX_ITEM = 500  # characters; a longer item with several headings is only layout
_MAX_FIGURE_PARTS = 20
_MAX_NOTE = 20  # characters beside a link that do not yet make a sentence
_AFTER_HEADING = " — "


class _Passage(msgspec.Struct, gc=False):
    """The unit that was chosen, before it is cut to size."""

    low: int
    high: int
    kind: ContextKind
    text: str | None = None  # what the offsets are in, if not in the page's text
    link: tuple[int, int] | None = None  # the part to keep, if not the reference's own range


class ContextFinder:
    """Finds contexts of one unit and bound. Lookups in document order take linear time."""

    def __init__(self, layout: Layout, unit: ContextUnit, limit: int) -> None:
        self._layout = layout
        self._text = layout.text
        self._unit = unit
        self._limit = limit
        self._wants_block = unit in ("block", "section")
        self._has_quotations = layout.boxes[0].element.select_one("blockquote") is not None
        self._cards = CardFinder(layout)
        self._tables: dict[Box, TableRows] = {}
        self._own_text: dict[Box, list[int]] = {}
        self._prose = SentenceFinder(layout, limit)

    def of(self, ref: ReferenceSpan, anchor: str, heading: str | None = None) -> Context:
        """Returns the reference's context. With no text around it, that is its anchor."""
        run = self._layout.runs[ref.run]
        if ref.is_outside_run:
            passage = _Passage(0, 0, "block")
        elif self._unit == "sentence":
            passage = self._sentence(ref, run)
        elif run.box.tag == "li" and run.end - run.start <= self._limit and self._is_whole_item(ref, run.box):
            context, offset = self._text[run.start : run.end], ref.start - run.start
            if anchor and context.startswith(anchor, offset) and self._unit != "section":
                return context, "list-item", offset  # most links of most sites
            passage = _Passage(run.start, run.end, "list-item")
        else:
            passage = self._choose(ref, run, anchor)
        context, offset = self._cut(passage, ref, anchor, self._limit)
        if heading and self._unit == "section" and not context.startswith(heading):
            lead = excerpt(heading, 0, len(heading), self._limit // 2) + _AFTER_HEADING
            if self._limit > len(lead) > len(_AFTER_HEADING):
                context, offset = self._cut(passage, ref, anchor, self._limit - len(lead))
                context, offset = lead + context if context else lead.removesuffix(_AFTER_HEADING), len(lead) + offset
        if offset < 0 or not context.startswith(anchor, offset):
            offset = context.find(anchor)  # a picture's `alt` is often its card's title
        return context, passage.kind, offset if anchor and offset >= 0 else None

    def _cut(self, passage: _Passage, ref: ReferenceSpan, anchor: str, limit: int) -> tuple[str, int]:
        """Returns the text, and the offset in it at which the reference stands."""
        text, low, high = passage.text or self._text, passage.low, passage.high
        start, end = passage.link or (ref.start, ref.end)
        if high - low > limit:
            low, high = word_range(text, low, high, start, min(end, high), limit)
        if context := text[low:high].strip():
            return context, start - low + (text[start : start + 1] == " ") - (text[low] == " ")
        return excerpt(anchor, 0, len(anchor), limit), 0

    def _sentence(self, ref: ReferenceSpan, run: TextRun) -> _Passage:
        if ref.last_run == ref.run and not self._prose.is_menu(run):
            return _Passage(*self._prose.touched(ref, run), "sentence")
        return _Passage(ref.start, ref.end, "block")

    def _choose(self, ref: ReferenceSpan, run: TextRun, anchor: str) -> _Passage:
        if ref.last_run > ref.run and (found := self._of_block_link(ref)):
            return found
        if self._has_quotations and (post := self._cards.quoted_post(run)):
            return _Passage(post.start, post.end, "card")
        if (unit := _unit_of(run.box)) and (found := self._in_unit(ref, run, unit, anchor)):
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

    def _of_block_link(self, ref: ReferenceSpan) -> _Passage | None:
        """Treats a link around several blocks as a card."""
        runs = self._layout.runs
        inside = (runs[index] for index in range(ref.run, min(ref.last_run + 1, len(runs))))
        with_text = list(islice((run for run in inside if run.start < min(run.end, ref.end)), 2))
        if len(with_text) > 1:
            return _Passage(ref.start, ref.end, "card")
        if with_text and with_text[0].box.traits & HEADING:
            return self._in_heading(ref, with_text[0].box)
        return None

    def _in_unit(self, ref: ReferenceSpan, run: TextRun, unit: Box, anchor: str) -> _Passage | None:
        if unit.traits & HEADING:
            return self._in_heading(ref, unit)
        if unit.traits & ITEM:
            return self._in_item(ref, run, unit)
        if unit.traits & CAPTION:
            return self._whole_or_sentence(unit.start, unit.end, ref, run, "caption")
        if unit.tag == "figure":
            return self._of_picture(unit) if run.start == run.end else None
        if unit.tag == "tr":  # only by its role, since it has no cells
            return self._whole_or_sentence(unit.start, unit.end, ref, run, "table-row")
        return self._in_cell(ref, run, unit, anchor)

    def _of_picture(self, figure: Box) -> _Passage | None:
        for box in islice(self._layout.children(figure), _MAX_FIGURE_PARTS):
            if box.traits & CAPTION and box.size:
                return _Passage(box.start, box.end, "caption", link=(box.start, box.start))
        return None

    def _in_heading(self, ref: ReferenceSpan, heading: Box) -> _Passage:
        is_whole_heading = ref.start <= heading.start and ref.end >= heading.end
        leads_away = not (ref.element.attr("href") or "").startswith("#")
        if is_whole_heading and leads_away and (card := self._cards.around(heading)):
            return _Passage(card.start, card.end, "card")
        return _Passage(heading.start, heading.end, "heading")

    def _in_item(self, ref: ReferenceSpan, run: TextRun, item: Box) -> _Passage | None:
        if item.tag == "dd" and run.box is not item and item.stop_run - item.first_run > 1:
            return None  # a definition in several paragraphs is running text
        if item.size > _MAX_ITEM and self._holds_sections(item):
            return None
        low, high = self._without_sublists(item, ref)
        if (low, high) == (item.start, item.end) and item.stop_run - item.first_run > 1:
            inner = self._cards.around(run.box)
            if inner and inner.index > item.index and self._cards.is_one_of_several(inner, item):
                return None
            if self._cards.around(item) is item:
                return self._whole_or_sentence(low, high, ref, run, "card")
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

    def _in_cell(self, ref: ReferenceSpan, run: TextRun, cell: Box, anchor: str) -> _Passage | None:
        row_box = cell.parent
        if row_box is None or row_box.parent is None or _is_menu(row_box.parent):
            return None
        table = self._tables.get(row_box.parent)
        if table is None:
            table = self._tables[row_box.parent] = TableRows(self._layout, row_box.parent)
        row = table.row(row_box)
        if row is None or cell not in row.shifts:
            return None
        if not table.has_headers and run.end - run.start - run.linked > _MAX_NOTE:
            return None
        sentence = self._prose.sentence(ref, run) if self._is_too_long(cell.size) else None
        if sentence and sentence != (cell.start, cell.end):
            return _Passage(*sentence, "sentence")
        if cell.start == cell.end and (labelled := table.with_picture(row, cell, anchor)):
            text, start = labelled
            return _Passage(0, len(text), "table-row", text, (start, start + len(anchor)))
        shift = row.shifts[cell]
        start, end = min(ref.start, cell.end) + shift, min(ref.end, cell.end) + shift
        return _Passage(0, len(row.text), "table-row", row.text, (start, end))

    def _in_text(self, ref: ReferenceSpan, run: TextRun) -> _Passage:
        sentence = self._prose.sentence(ref, run)
        is_label = ref.start == ref.end and run.end - run.start <= _MAX_NOTE  # a word on a picture
        if (not sentence or is_label) and (card := self._cards.around(run.box)):
            return _Passage(card.start, card.end, "card")
        if sentence and self._wants_block:
            is_paragraph = run.box.stop == run.box.index + 1 and (run.box.tag == "p" or run.box.size <= self._limit)
            paragraph = run.box if is_paragraph else run
            return _Passage(paragraph.start, paragraph.end, "block")
        if sentence:
            return _Passage(*sentence, "sentence")
        return _Passage(*self._prose.around_bare_link(ref, run), "block")

    def _whole_or_sentence(self, low: int, high: int, ref: ReferenceSpan, run: TextRun, kind: ContextKind) -> _Passage:
        if self._is_too_long(high - low) and (sentence := self._prose.sentence(ref, run)) and sentence != (low, high):
            return _Passage(*sentence, "sentence")
        return _Passage(low, high, kind)

    def _is_too_long(self, size: int) -> bool:
        """Tells whether a sentence should stand in for a unit of this size."""
        return size > self._limit and not self._wants_block


def _is_menu(table: Box) -> bool:
    return bool((table.traits | (table.parent.traits if table.parent else 0)) & NAV)


def _unit_of(box: Box) -> Box | None:
    """Returns the heading, item, caption, figure, cell or row that a box is, or is a plain part of."""
    outer: Box | None = box
    for _ in range(_MAX_WRAPPERS):
        if outer is None or outer.traits & _UNITS or outer.tag in ("td", "th", "tr", "figure"):
            return outer
        outer = outer.parent
    return None
