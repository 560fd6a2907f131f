"""The heading that each run of text stands under."""

from link_harvest.page.layout import Box, Layout
from link_harvest.page.text import excerpt
from link_harvest.page.traits import CARD, ITEM, MAIN, REGIONS, TITLE

_SECTIONS = frozenset({"section", "article", "details", "dialog", "fieldset"})
_PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "⚓", "edit"})
# A picture, a date or a label this short may come before the heading that it belongs to.
_MAX_LEAD = 60
_MAX_CARD = 1000


class Headings:
    """Answers in one sweep, so ask about runs in their order."""

    def __init__(self, layout: Layout) -> None:
        self._upcoming: list[tuple[int, int, str]] = []  # first run, stop run, text; the next one last
        self._open: list[tuple[int, int, str]] = []
        previous = -1
        for box in layout.headings:
            if text := _text(layout, box):
                scope = _scope(box)
                leads = scope.first_run > previous and _is_unit(scope) and box.start - scope.start <= _MAX_LEAD
                self._upcoming.append((scope.first_run if leads else box.first_run, scope.stop_run, text))
                previous = box.first_run
        self._upcoming.reverse()

    def above(self, run: int, fence: int) -> str | None:
        """Headings before the run `fence` do not count."""
        upcoming, opened = self._upcoming, self._open
        while upcoming and upcoming[-1][0] <= run:
            opened.append(upcoming.pop())
        while opened and opened[-1][1] <= run:
            opened.pop()
        return opened[-1][2] if opened and opened[-1][0] >= fence else None


def _scope(heading: Box) -> Box:
    """The box whose rest the heading governs: the nearest one that is more than a wrapper around the heading."""
    box = heading
    while box.parent:
        box = box.parent
        if box.tag in _SECTIONS or box.traits & (MAIN | REGIONS):
            break
        if box.traits & ITEM and box.tag != "dt":
            break
        if box.end > heading.end and not box.traits & TITLE and heading.tag != "h1":
            break
        if box.stop_spot > heading.stop_spot and box.traits & CARD and not box.traits & TITLE and heading.tag != "h1":
            break
    return box


def _is_unit(scope: Box) -> bool:
    return bool(scope.traits & (CARD | ITEM)) or (scope.end - scope.start <= _MAX_CARD and scope.tag in ("div", "td"))


def _text(layout: Layout, heading: Box) -> str:
    """Without the sign that links to the heading itself."""
    start, end = heading.start, heading.end
    if heading.stop_spot > heading.first_spot:
        first, last = layout.spots[heading.first_spot], layout.spots[heading.stop_spot - 1]
        if last.start > start and last.end >= end - 1 and layout.text_of(last) in _PERMALINK_SIGNS:
            end = last.start
        if first.start == start and first.end < end and layout.text_of(first) in _PERMALINK_SIGNS:
            start = first.end
    return excerpt(layout.text, start, end, start, start).removesuffix("[").rstrip()
