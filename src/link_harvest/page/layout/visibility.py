"""Removes from a tree the text that a visitor does not see."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Text

from link_harvest.page.layout.boxes import HEADINGS
from link_harvest.patterns import lazy_pattern

SVG_TITLE = "data-title"  # where the text of a `title` element is kept, since it may be all that names an icon's link

_NEVER_SHOWN = ("script", "style", "title", "textarea", "iframe", "noembed", "noframes")
_FALLBACKS = ("select", "datalist", "noscript", "video", "audio", "canvas", "desc", "metadata", "annotation")
_RUBY_TEXT = ("rp", "rt", "rtc")  # it spells out the characters below it
_HIDING_STYLE = lazy_pattern(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)


def drop_unseen_text(tree: Document, *, keep_menus: bool = True) -> None:
    """Blanks the text. Elements stay where they are, since they may have records of their own.

    With `keep_menus`, a hidden element with links keeps its text: a closed menu or tab is there to be opened.
    """
    buttons = list(_buttons_beside_titles(tree))
    fallbacks = []
    for element in tree.iter_elements(_NEVER_SHOWN + _FALLBACKS + _RUBY_TEXT):
        if element.tag == "title":
            element.attrs[SVG_TITLE] = element.text
        if element.tag in _NEVER_SHOWN:
            _blank(element)
        else:
            fallbacks.append(element)
    hidden = filter(_is_hidden, tree.select("[hidden], [style*=display i], [style*=visibility i]"))
    keepers = ("a", "body") if keep_menus else ("body",)
    blanked: set[Element] = set()
    for element in [*fallbacks, *hidden, *buttons]:
        if element not in blanked and not next(element.iter_elements(keepers, True), None):
            blanked.update(element.iter_elements())
            _blank(element)


def _buttons_beside_titles(tree: Document) -> Iterator[Element]:
    """Yields a "Copy" button after a heading's words. An accordion's button is all of its heading, and stays."""
    for holder in dict.fromkeys(button.parent for button in tree.select("button")):
        if isinstance(holder, Element) and holder.tag in HEADINGS:
            with_text = False
            for child in holder:
                if with_text and isinstance(child, Element) and child.tag == "button":
                    yield child
                elif isinstance(child, Text):
                    with_text = with_text or any(map(str.isalpha, child.data))


def _is_hidden(element: Element) -> bool:
    return element.attr("hidden") not in (None, "until-found") or bool(
        _HIDING_STYLE.search(element.attr("style") or "")
    )


def _blank(element: Element) -> None:
    for node in element.descendants:
        if isinstance(node, Text):
            node.data = ""
