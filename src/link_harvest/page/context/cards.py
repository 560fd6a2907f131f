"""Finds cards: small blocks, often repeated, whose parts explain one another."""

from collections import Counter

from link_harvest.page.layout.boxes import Box, Layout, TextRun
from link_harvest.page.layout.traits import CARD, HEADING, ITEM, MAIN, REGIONS
from link_harvest.patterns import lazy_pattern

_MAX_CARD = 1000  # characters
_MAX_CARD_BOXES = 60
_MAX_DESTINATIONS = 8
_MAX_QUOTE_DEPTH = 2  # blocks around a run's own, up to its quotation
_MAX_LABEL = 15  # characters of a tag, a date or a button
_CONTAINERS = frozenset({"div", "li", "article", "section", "figure", "td"})
_NEVER_IN_A_CARD = frozenset({"body", "html", "tr", "dl"})
_EMBEDDED_POST = lazy_pattern(r"tweet|embed|post|-media")  # in the class of a `blockquote`
_DASHES = ("—", "–", "―", "- ", "-- ", "~")


class CardFinder:
    """Finds the card around a box of one page."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._around: dict[Box, Box | None] = {}
        self._siblings: dict[Box, Counter[tuple[str, str]]] = {}

    def around(self, box: Box) -> Box | None:
        """Returns the smallest card that is or holds this box."""
        if box in self._around:
            return self._around[box]
        path = []
        card = None
        outer: Box | None = box
        while outer and self._may_be_in_a_card(outer):
            if outer in self._around:
                card = self._around[outer]
                break
            path.append(outer)
            if outer.stop_run - outer.first_run > 1 and outer.tag in _CONTAINERS:
                if self.holds_several(outer):
                    break
                if self._is_card(outer) or self._is_titled_part(outer):
                    card = outer
                    break
            outer = outer.parent
        self._around.update(dict.fromkeys(path, card))
        return card

    def is_one_of_several(self, card: Box, item: Box) -> bool:
        """Tells a card that is a thing of its own inside a list item from one that only wraps the item's content."""
        return self.holds_several(item) or (self._opens_with_heading(card) and self._has_heading_before(card, item))

    def quoted_post(self, run: TextRun) -> Box | None:
        """Returns the embedded post that holds the run, or the quotation whose attribution the run is."""
        quote = run.box
        for _ in range(_MAX_QUOTE_DEPTH):
            if quote.tag == "figcaption":
                return self._captioned_quotation(quote)
            if quote.tag != "blockquote" and quote.parent:
                quote = quote.parent
        if quote.tag != "blockquote" or quote.size > _MAX_CARD:
            return None
        is_last = quote.start < run.start and run.end == quote.end
        is_attribution = is_last and self._reads_as_attribution(run)
        return quote if is_attribution or _EMBEDDED_POST.search(quote.element.attr("class") or "") else None

    def _reads_as_attribution(self, run: TextRun) -> bool:
        is_bare_link = run.linked >= run.end - run.start > 0 and not run.box.traits & (ITEM | HEADING)
        return is_bare_link or run.box.tag == "footer" or self._layout.text.startswith(_DASHES, run.start)

    def _captioned_quotation(self, caption: Box) -> Box | None:
        figure = caption.parent
        if figure is None or figure.size > _MAX_CARD:
            return None
        return figure if self._layout.boxes[figure.index + 1].tag == "blockquote" else None

    def _is_titled_part(self, box: Box) -> bool:
        """Tells whether the box has a title and text of its own inside a card with another title."""
        outer = box.parent
        if outer is None or box.stop_run - box.first_run < 3 or not self._opens_with_heading(box):
            return False
        return self._may_be_in_a_card(outer) and self._has_heading_before(box, outer) and self._is_card(outer)

    def _opens_with_heading(self, box: Box) -> bool:
        first = next((run for run in self._layout.runs[box.first_run : box.stop_run] if run.end > run.start), None)
        return first is not None and bool(first.box.traits & HEADING)

    def _has_heading_before(self, inner: Box, outer: Box) -> bool:
        return any(box.traits & HEADING for box in self._layout.boxes[outer.index : inner.index])

    def _may_be_in_a_card(self, box: Box) -> bool:
        small = box.end - box.start <= _MAX_CARD and box.stop - box.index <= _MAX_CARD_BOXES
        return small and box.tag not in _NEVER_IN_A_CARD and not box.traits & (MAIN | REGIONS)

    def holds_several(self, box: Box) -> bool:
        """Tells whether the box is a list of things rather than one thing."""
        if box.stop - box.index > _MAX_CARD_BOXES or box.stop_ref - box.first_ref > 4 * _MAX_DESTINATIONS:
            return True
        layout = self._layout
        inner = layout.boxes[box.index + 1 : box.stop]
        ranks = [other.tag for other in inner if other.traits & HEADING]
        if len(ranks) > len(set(ranks)):
            return True
        if ranks and box.tag == "article" and self._repeats(box) and all(other.tag != "article" for other in inner):
            return False  # one post of a list, however many authors and tags it has
        things = (other for other in inner if other.traits & (CARD | ITEM) and other.stop_ref > other.first_ref)
        if sum(1 for other in things if other.size > _MAX_LABEL and other.stop_run - other.first_run > 1) > 1:
            return True
        lines = (run for run in layout.runs[box.first_run : box.stop_run] if run.linked > _MAX_LABEL)
        if not ranks and sum(1 for run in lines if run.linked >= run.end - run.start) > 2:
            return True
        targets = {ref.element.attr("href") for ref in layout.refs[box.first_ref : box.stop_ref]}
        return len(targets) > _MAX_DESTINATIONS

    def _is_card(self, box: Box) -> bool:
        runs = self._layout.runs[box.first_run : box.stop_run]
        with_text = [run for run in runs if run.end > run.start]
        if not with_text:
            return False
        titled = any(run.box.traits & HEADING for run in with_text)
        pictured = len(with_text) < len(runs)
        if len(with_text) < 2 and not pictured:
            return False
        if box.traits & ITEM:
            return titled or (pictured and len(with_text) > 1)
        if box.traits & CARD:
            return self._repeats(box) or not any(run.box.tag == "h1" for run in with_text)  # else it is the page
        lists = any(run.box.traits & ITEM for run in with_text)
        return not lists and (titled or box.tag != "td") and self._repeats(box)

    def _repeats(self, box: Box) -> bool:
        parent = box.parent
        if parent is None:
            return False
        if parent not in self._siblings:
            self._siblings[parent] = Counter(map(_shape, self._layout.children(parent)))
        return self._siblings[parent][_shape(box)] > 1


def _shape(box: Box) -> tuple[str, str]:
    """Returns the tag and the first class. Later classes often differ from one card to the next."""
    return box.tag, (box.element.attr("class") or "").strip().partition(" ")[0]
