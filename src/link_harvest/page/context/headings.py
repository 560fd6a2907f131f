"""Finds the heading above each text run."""

from link_harvest.page.layout.boxes import Box, Layout
from link_harvest.page.layout.traits import CARD, ITEM, MAIN, REGIONS, TITLE
from link_harvest.page.text import excerpt

_SECTIONS = frozenset({"section", "article", "details", "dialog", "fieldset"})
_PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "⚓", "◆", "edit"})
# A picture, a date or a label this short may come before the heading that it belongs to.
_MAX_LEAD = 60
_MAX_CARD_LEAD = 300
_MAX_CARD = 1000


class HeadingFinder:
    """Finds headings in a single pass, so runs must be looked up in document order."""

    def __init__(self, layout: Layout) -> None:
        self._upcoming: list[tuple[int, int, str]] = []  # first run, stop run, text; the next one last
        self._open: list[tuple[int, int, str]] = []
        previous = -1
        for box in layout.headings:
            if text := _text(layout, box):
                runs = _runs_of_link(layout, box) or _runs_under(box, previous)
                self._upcoming.append((runs.start if runs.start > previous else box.first_run, runs.stop, text))
                previous = box.first_run
        self._upcoming.reverse()

    def above(self, run: int, fence: int) -> str | None:
        """Returns the run's heading. Headings before the run `fence` do not count."""
        upcoming, opened = self._upcoming, self._open
        while upcoming and upcoming[-1][0] <= run:
            opened.append(upcoming.pop())
        while opened and opened[-1][1] <= run:
            opened.pop()
        return opened[-1][2] if opened and opened[-1][0] >= fence else None


def _runs_of_link(layout: Layout, heading: Box) -> range | None:
    """Returns the runs of the link that holds the heading, as in a card that is one link."""
    link = layout.refs[heading.first_ref - 1] if heading.first_ref else None
    if link is None or link.last_run < heading.stop_run:
        return None
    is_title = (link.start, link.end - 1) == (heading.start, heading.end)
    return range(link.run, _scope(heading).stop_run if is_title else link.last_run)


def _runs_under(heading: Box, previous: int) -> range:
    """Returns the runs from the heading to the end of its scope, with the picture or label that opens its card."""
    scope = _scope(heading)
    start = heading.first_run
    for box in scope.lineage():
        lead = heading.start - box.start
        if box.first_run <= previous or box.end > scope.end or not box.parent or box.traits & MAIN:
            break
        if box.traits & (CARD | ITEM) and lead <= _MAX_CARD_LEAD:
            return range(box.first_run, scope.stop_run)
        if box.tag in ("div", "td") and box.size <= _MAX_CARD and lead <= _MAX_LEAD:
            start = box.first_run
    return range(start, scope.stop_run)


def _scope(heading: Box) -> Box:
    """Returns the box in which the heading applies: the nearest that is more than a wrapper around it."""
    box = heading
    while box.parent:
        box = box.parent
        if box.tag in _SECTIONS or box.traits & (MAIN | REGIONS):
            break
        if box.traits & ITEM and box.tag != "dt":
            break
        if box.end > heading.end and not box.traits & TITLE and heading.tag != "h1":
            break
        if box.stop_ref > heading.stop_ref and box.traits & CARD and not box.traits & TITLE and heading.tag != "h1":
            break
    return box


def _text(layout: Layout, heading: Box) -> str:
    """Returns the heading's text without its permalink sign."""
    start, end = heading.start, heading.end
    if heading.stop_ref > heading.first_ref:
        first, last = layout.refs[heading.first_ref], layout.refs[heading.stop_ref - 1]
        if last.start > start and last.end >= end - 1 and layout.text_of(last) in _PERMALINK_SIGNS:
            end = last.start
        if first.start == start and first.end < end and layout.text_of(first) in _PERMALINK_SIGNS:
            start = first.end
    return excerpt(layout.text, start, end).removesuffix("[").rstrip()
