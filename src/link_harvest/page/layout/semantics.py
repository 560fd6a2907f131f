"""Derives each block's traits from its tag, role, classes and id."""

from link_harvest.page.layout.boxes import HEADINGS, Box, Layout
from link_harvest.page.layout.class_names import traits_of_names
from link_harvest.page.layout.traits import (
    ASIDE,
    BODY,
    BOILERPLATE,
    CAPTION,
    CARD,
    CLUTTER,
    FOOTER,
    HEADER,
    HEADING,
    ITEM,
    LANDMARK,
    MAIN,
    NAV,
    REFERENCES,
    REGIONS,
    TITLE,
)

_TAGS = {
    "main": MAIN | LANDMARK,
    "nav": NAV | LANDMARK,
    "header": HEADER | LANDMARK | TITLE,
    "footer": FOOTER | LANDMARK,
    "aside": ASIDE | LANDMARK,
    "hgroup": TITLE,
    "summary": TITLE,
    "article": CARD,
    "figcaption": CAPTION,
    "caption": CAPTION,
    "dialog": CLUTTER,
    "search": CLUTTER,
    "form": CLUTTER,
    **dict.fromkeys(("li", "dt", "dd"), ITEM),
    **dict.fromkeys(HEADINGS, HEADING),
}
_ROLES = {
    "main": MAIN | LANDMARK,
    "navigation": NAV | LANDMARK,
    "banner": HEADER | LANDMARK,
    "contentinfo": FOOTER | LANDMARK,
    "complementary": ASIDE | LANDMARK,
    "menu": NAV,
    "menubar": NAV,
    "heading": HEADING,
    "listitem": ITEM,
    "article": CARD,
    **dict.fromkeys(("dialog", "alertdialog", "search", "toolbar", "tablist"), CLUTTER),
    **dict.fromkeys(("note", "doc-footnote", "doc-endnotes", "doc-bibliography", "doc-biblioentry"), REFERENCES),
}
_TAGS_NAMED_BY_ID = frozenset({"div", "section", "aside", "ul", "ol", "table", "td", "center"})
_SMALL_BLOCKS = frozenset({"p", "li", "dt", "dd", "tr", "th", "pre"})
_NAMED = BOILERPLATE | MAIN | BODY


def assign_traits(layout: Layout) -> None:
    """Sets `traits` on the boxes. Reading names is slow, so it is skipped where they can change no record."""
    menu_stop = 0
    for box in layout.boxes:
        tag = box.tag
        traits = _TAGS.get(tag, 0)
        has_links = box.stop_ref > box.first_ref
        if box.index < menu_stop:
            if tag == "div":
                traits = _ROLES.get(box.element.attr("role") or "", 0)
        elif tag in _SMALL_BLOCKS:
            if has_links and (classes := box.element.attr("class")):
                traits |= traits_of_names(classes)
        elif has_links or box.stop_run > box.first_run + (tag != "div"):
            traits = _declared_traits(layout, box, traits)
        if traits:
            box.traits = traits
            if traits & HEADING:
                layout.headings.append(box)
            if traits & _NAMED:
                layout.named.append(box)
                if traits & LANDMARK and traits & (NAV | FOOTER) and 2 * box.size < len(layout.text):
                    menu_stop = max(menu_stop, box.stop)


def _declared_traits(layout: Layout, box: Box, traits: int) -> int:
    if box.tag in ("html", "body"):
        return traits
    attribute = box.element.attr
    named = traits_of_names(classes) if (classes := attribute("class")) else 0
    if (name := attribute("id")) and box.tag in _TAGS_NAMED_BY_ID:
        by_id = traits_of_names(name)
        named |= by_id if by_id and _is_structural_id(layout, box, name) else 0
    role = _ROLES.get(words.strip().lower(), 0) if (words := attribute("role")) else 0
    if attribute("itemprop") == "articleBody":
        named |= BODY
    if role & (LANDMARK | REFERENCES) or (named & REFERENCES and box.tag == "aside"):
        return (traits | named) & ~(MAIN | REGIONS | LANDMARK) | role
    return traits | role | (named & ~REGIONS if traits & LANDMARK else named)


def _is_structural_id(layout: Layout, box: Box, name: str) -> bool:
    """Whether an id names a part of the page, and not a subject as in a manual's `<section id="comments">`."""
    if box.stop_run == box.first_run or name.isupper():
        return False
    opening = layout.runs[box.first_run].box
    classes = box.element.attr("class")
    if opening.tag not in HEADINGS or (box.tag != "section" and not classes):
        return True
    return opening.tag != "h1" and not any(
        other and other.tag == box.tag and other.element.attr("class") == classes and other.element.attr("id")
        for other in (box.parent, layout.next_sibling(box))
    )
