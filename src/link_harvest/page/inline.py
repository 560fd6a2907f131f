"""Bylines, tags and share buttons that are no blocks: only the link's own names or its `span` give them away."""

from collections import Counter

from turbohtml import Document, Element

from link_harvest.page.layout import Layout
from link_harvest.page.places import Place
from link_harvest.page.traits import CLUTTER, COMMENTS, of_names

_CANDIDATES = "a[rel~=author i], a[rel~=tag i], span[class] > a, a[class]"
_MIN_PROSE = 60  # characters outside links


def inline_clutter(tree: Document) -> dict[Element, bool]:
    """The links so named, each with whether it is one of a crowd, as in a card that opens over a sentence."""
    clutter = {}
    wrapped: Counter[Element] = Counter()
    for link in tree.select(_CANDIDATES):
        parent = link.parent
        if isinstance(parent, Element) and parent.tag == "span" and _is_clutter(parent):
            clutter[link] = wrapped[parent] > 0
            wrapped[parent] += 1
        elif _is_clutter(link) or not {"author", "tag"}.isdisjoint((link.attr("rel") or "").lower().split()):
            clutter[link] = False
    return clutter


def mark_inline_clutter(layout: Layout, places: list[Place], clutter: dict[Element, bool]) -> None:
    """In a sentence of the text, a link belongs to the text whatever its name."""
    for spot in layout.spots if clutter else ():
        if spot.element in clutter and places[spot.run].in_content:
            run = layout.runs[spot.run]
            spot.is_clutter = clutter[spot.element] or run.end - run.start - run.linked < _MIN_PROSE


def _is_clutter(element: Element) -> bool:
    return bool(of_names(element.attr("class") or "") & (CLUTTER | COMMENTS))
