"""Bylines, tags and share buttons that are no blocks: only a link's names, address or `span` give them away."""

import re
from collections.abc import Callable

from turbohtml import Document, Element

from link_harvest.page.layout import Layout
from link_harvest.page.names import of_names
from link_harvest.page.resolver import Resolver
from link_harvest.page.traits import CLUTTER, COMMENTS

_MIN_PROSE = 60  # characters outside links
_INDEX_OF_STORIES = re.compile(r"/(?:authors?|autor|auteur|profile|staff|tags?|categor(?:y|ies|ia|ie)|topics?)/")


def wrapped_clutter(tree: Document) -> dict[Element, bool]:
    """The links in a `span` so named, each with whether it follows another, as in a card that opens over a sentence."""
    clutter = {}
    seen = set()
    for link in tree.select("span[class] a"):
        span = link.closest("span[class]")
        if span and _is_clutter(span):
            clutter[link] = span in seen
            seen.add(span)
    return clutter


def share_buttons(tree: Document, resolver: Resolver) -> dict[Element, bool]:
    """Known by their addresses alone, in the form that `wrapped_clutter` gives."""
    links = tree.select("a[href*='=http']")
    return {link: False for link in links if resolver.passes_site_on(link.attr("href") or "")}


def mark_inline_clutter(
    layout: Layout, wrapped: dict[Element, bool], published: bool, leaves_site: Callable[[str], bool]
) -> None:
    """In a sentence of the text, a link belongs to the text whatever its name."""
    for spot in layout.spots if wrapped or published else ():
        link = spot.element
        if link in wrapped or (published and (_is_clutter(link) or _names_author_or_tag(link, leaves_site))):
            run = layout.runs[spot.run]
            spot.is_clutter = wrapped.get(link) or run.end - run.start - run.linked < _MIN_PROSE


def _is_clutter(element: Element) -> bool:
    return bool(of_names(element.attr("class") or "") & (CLUTTER | COMMENTS))


def _names_author_or_tag(link: Element, leaves_site: Callable[[str], bool]) -> bool:
    if not {"author", "tag"}.isdisjoint((link.attr("rel") or "").lower().split()):
        return True
    href = link.attr("href") or ""
    return bool(_INDEX_OF_STORIES.search(href)) and not leaves_site(href)
