"""Finds the anchor text of a link or a resource."""

from itertools import islice
from operator import attrgetter

from turbohtml import Document, Element, Text

from link_harvest.limits import MAX_NESTING
from link_harvest.page.html.references import MAX_LABEL_CHARS
from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.layout.builder import lay_out
from link_harvest.page.layout.visibility import SVG_TITLE
from link_harvest.page.text import collapse, collapse_all, excerpt

_MAX_PARTS = 100
_text_of = attrgetter("text")
_LABELS = frozenset({"alt", "aria-label", "title", SVG_TITLE})
_MAY_PART_WORDS = "a :not(span, code, em, strong, b, i, img, sup, sub, small, tt, abbr), a [role]"


def anchor_of(layout: Layout, link: ReferenceSpan) -> str:
    """Reads a link's anchor from the layout."""
    if link.holds_links:  # an unclosed link may hold the rest of the page, and so may each one inside it
        return excerpt(layout.text, link.start, link.end) or _label(link.element)
    text = layout.text[link.start : link.end].strip()
    return text if len(text) > 1 or _is_word(text) else _label(link.element) or _flattened_text(link.element)


def anchors_without_layout(tree: Document, links: list[Element]) -> list[str] | None:
    """Gives what `anchor_of` would, at a tenth of a layout's cost. Returns None if only a layout can tell."""
    inner = tree.select(_MAY_PART_WORDS)
    if any(element.tag in ("a", "area") for element in inner) or tree.select_one("area:not(:empty)"):  # nested links
        return None
    compound = {element.closest("a") for element in inner}
    anchors = collapse_all([link.text for link in links])
    unsettled = {index for index, anchor in enumerate(anchors) if len(anchor) < 2 and not _is_word(anchor)}
    if compound:
        unsettled.update(index for index, link in enumerate(links) if link in compound)
    for index in unsettled:
        if not len(links[index]) and _is_past_nesting_limit(links[index]):
            return None
        anchors[index] = _anchor_alone(links[index])
    return anchors


def all_have_anchors(links: list[Element]) -> bool:
    """Tells whether `anchors_without_layout` would give no empty one. In doubt it says no."""
    texts = list(map(_text_of, links))
    distinct = list(set(texts))
    pairs = zip(distinct, collapse_all(distinct), strict=True)
    blank = {text for text, anchor in pairs if len(anchor) < 2 and not _is_word(anchor)}
    return not blank or all(_label(link) for link, text in zip(links, texts, strict=True) if text in blank)


def resource_anchor(element: Element) -> str:
    """Returns a resource's label. What stands in the page's head has none."""
    if element.tag != "a" and _LABELS.isdisjoint(element.attrs):
        return ""
    return "" if element.closest("head") else _label(element)


def _anchor_alone(link: Element) -> str:
    """Lays out just this link."""
    wrapper = link.wrap(Element("div"))
    layout = lay_out(wrapper, [])
    wrapper.unwrap()
    return anchor_of(layout, layout.refs[0])


def _is_word(character: str) -> bool:
    """Tells a one-character anchor from none, and from an icon font's glyph."""
    return bool(character) and not "\ue000" <= character <= "\uf8ff"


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
    return collapse(following.data) if _is_past_nesting_limit(element) else ""


def _is_past_nesting_limit(element: Element) -> bool:
    return sum(1 for _ in element.ancestors) >= MAX_NESTING
