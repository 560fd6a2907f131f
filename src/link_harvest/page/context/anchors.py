"""Finds the anchor text of a link or a resource."""

from itertools import islice

from turbohtml import Element, Text

from link_harvest.limits import MAX_NESTING
from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.layout.visibility import SVG_TITLE
from link_harvest.page.text import collapse, excerpt

MAX_LABEL_CHARS = 2000  # of an attribute, since the parser may repeat it on thousands of links
_MAX_PARTS = 100


def anchor_of(layout: Layout, ref: ReferenceSpan) -> str:
    if ref.holds_links:  # an unclosed link may hold the rest of the page, and so may each one inside it
        return excerpt(layout.text, ref.start, ref.end, ref.start, ref.start) or _label(ref.element)
    text = layout.text[ref.start : ref.end].strip()
    if len(text) > 1 or (text and not "\ue000" <= text <= "\uf8ff"):  # an icon font's glyph is no word
        return text
    return _label(ref.element) or _flattened_text(ref.element)


def _label(element: Element) -> str:
    parts = [element, *islice(element.iter_elements(), _MAX_PARTS)] if element.tag == "a" else [element]
    # A lazy image often has a twin in `noscript`.
    if alt := collapse(" ".join(dict.fromkeys(part.attr("alt") or "" for part in parts))[:MAX_LABEL_CHARS]):
        return alt
    labels = (
        *(part.attr("aria-label") for part in parts),
        *(part.attr(SVG_TITLE) for part in parts if part.tag == "title"),
        *(part.attr("title") for part in parts),
    )
    return next(filter(None, (collapse(label[:MAX_LABEL_CHARS]) for label in labels if label)), "")


def _flattened_text(element: Element) -> str:
    """Recovers the text that the parser puts after a link when it is past the nesting limit."""
    following = element.next_sibling
    if element.tag != "a" or len(element) or not isinstance(following, Text):
        return ""
    return collapse(following.data) if sum(1 for _ in element.ancestors) >= MAX_NESTING else ""
