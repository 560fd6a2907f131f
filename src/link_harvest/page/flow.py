"""The one walk over a page's tree, which gives its layout."""

import re

from turbohtml import Document, Element, Text

from link_harvest.page.layout import HEADINGS, Box, Layout, Run, Spot
from link_harvest.page.text import collapse

_BLOCKS = HEADINGS | {
    *("body", "main", "article", "section", "nav", "header", "footer", "aside", "search", "hgroup", "address"),
    *("p", "div", "pre", "blockquote", "center", "hr", "figure", "figcaption", "details", "summary", "dialog"),
    *("ul", "ol", "menu", "dir", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th"),
    *("form", "fieldset", "legend"),
}
_BLOCK_ROLES = frozenset({"navigation", "main", "banner", "contentinfo", "complementary", "heading", "listitem"})
_SET_APART = frozenset({"button", "label", "option", "text"})
# Unwrapping these in C first more than halves the nodes that Python has to visit.
_PLAIN_INLINE = ":is(span, code, em, strong, b, i, tt, font):not([style], [role])"
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def lay_out(tree: Document, referrers: list[Element]) -> Layout:
    """Lay out a tree whose unseen text is gone. `referrers` are the elements with references, in document order."""
    tree.strip_tags(_PLAIN_INLINE)
    root = tree.root or Element("html")
    root.normalize()
    return _Flow(root, referrers).walk()


class _Flow:
    def __init__(self, root: Element, referrers: list[Element]) -> None:
        self.root = root
        self.box = Box(root, "html", None, 0, 0, 0, 0)
        self.boxes = [self.box]
        self.runs: list[Run] = []
        self.spots: list[Spot] = []
        self.chunks: list[str] = []
        self.waiting = iter(referrers)
        self.referrer = next(self.waiting, None)
        self.at = 0
        self.run_start = 0
        self.run_first_spot = 0
        self.in_run = False
        self.linked = 0
        self.open_links: list[Spot] = []
        self.link_end = -1
        self.spaced = True  # the text so far ends in a space
        self.broken = False  # a `br` has come, and what follows decides whether it ends the run

    def walk(self) -> Layout:
        """The extractor's hottest loop. The parent of each node tells which elements have ended before it."""
        current: object = self.root
        stack: list[tuple[object, Box | Spot | None]] = []
        if self.referrer is current:
            self.add_spot(self.root, "html")
        for node in self.root.descendants:
            if type(node) is Text and self.spaced and not self.in_run and node.data.isspace():
                continue
            parent = node.parent
            while parent is not current:
                current, opened = stack.pop()
                if opened is not None:
                    self.close(opened)
            if type(node) is Text:
                self.add_text(node.data)
            elif type(node) is Element:
                stack.append((current, self.open(node)))
                current = node
        for _, opened in reversed([(None, self.boxes[0]), *stack]):
            if opened is not None:
                self.close(opened)
        return Layout("".join(self.chunks), self.boxes, self.runs, self.spots)

    def open(self, element: Element) -> Box | Spot | None:
        tag = element.tag
        if tag in _BLOCKS or (tag != "a" and ("-" in tag or element.attr("role")) and _acts_as_block(element)):
            if self.in_run:
                self.end_run()
            box = self.box = Box(element, tag, self.box, self.at, len(self.boxes), len(self.runs), len(self.spots))
            self.boxes.append(box)
            if element is self.referrer:
                self.add_spot(element, tag)
            return box
        if element is self.referrer:
            return self.add_spot(element, tag)
        if tag == "br":
            self.add_text(" ")
            self.broken = self.in_run and not self.open_links
        elif tag in _SET_APART:
            self.add_text(" ")
            element.append(Text(" "))
        return None

    def close(self, opened: Box | Spot) -> None:
        if isinstance(opened, Spot):
            opened.end = self.link_end = self.at
            opened.last_run = len(self.runs)
            self.open_links.pop()
            return
        if self.in_run:
            self.end_run()
        opened.end = self.at - 1 if self.at > opened.start else self.at
        opened.stop = len(self.boxes)
        opened.stop_run = len(self.runs)
        opened.stop_spot = len(self.spots)
        self.box = opened.parent or opened

    def add_spot(self, element: Element, tag: str) -> Spot | None:
        if self.broken:
            self.end_run()
        elif self.at == self.link_end and tag == "a" and not self.spaced:
            self.add_text(" ")  # links that touch are kept apart by their styles
        run = len(self.runs)
        spot = Spot(element, self.at, self.at, run, run)
        self.spots.append(spot)
        self.referrer = next(self.waiting, None)
        self.in_run = True
        if tag != "a":
            return None
        if self.open_links:
            self.open_links[-1].holds_links = True
        self.open_links.append(spot)
        return spot

    def add_text(self, data: str) -> None:
        if "  " in data or not data.isprintable():
            if self.box.tag == "pre" and not self.open_links and _BLANK_LINE.search(data):
                self.add_paragraphs(_BLANK_LINE.split(data))
                return
            words = collapse(data)
            if words and data[-1].isspace():
                words += " "
            data = " " + words if data[0].isspace() else words
        if self.spaced:
            data = data.removeprefix(" ")
        if not data:
            return
        if self.broken:
            self.broken = False
            if not data[0].islower():  # else the line was only wrapped, and its sentence goes on
                self.end_run()
        self.chunks.append(data)
        self.at += len(data)
        self.spaced = data[-1] == " "
        self.in_run = True
        if self.open_links:
            self.linked += len(data)

    def add_paragraphs(self, paragraphs: list[str]) -> None:
        self.add_text(paragraphs[0])
        for paragraph in paragraphs[1:]:
            if self.in_run:
                self.end_run()
            self.add_text(paragraph)

    def end_run(self) -> None:
        if not self.spaced:
            self.chunks.append(" ")
            self.at += 1
            self.spaced = True
        start, stop_spot = self.run_start, len(self.spots)
        end = self.at - 1 if self.at > start else start
        self.runs.append(Run(self.box, start, end, self.linked, self.run_first_spot, stop_spot))
        self.run_start = self.at
        self.run_first_spot = stop_spot
        self.linked = 0
        self.in_run = self.broken = False


def _acts_as_block(element: Element) -> bool:
    """An element with a block's role, or a custom element that holds blocks."""
    if element.attr("role") in _BLOCK_ROLES:
        return True
    return any(isinstance(child, Element) and child.tag in _BLOCKS for child in element)
