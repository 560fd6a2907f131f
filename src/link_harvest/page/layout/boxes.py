"""A page as one line of visible text, with the blocks and references that lie over it as spans.

Everything that explains a link is then a slice of that text, and the size of any block a subtraction.
"""

from collections.abc import Iterator

import msgspec
from turbohtml import Element

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Box(msgspec.Struct, gc=False, eq=False):
    """A block element. Each pair of numbers is a half-open range: of the text, boxes, runs and references."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    index: int
    first_run: int
    first_ref: int
    end: int = 0
    stop: int = 0
    stop_run: int = 0
    stop_ref: int = 0
    traits: int = 0  # see traits.py

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def runs(self) -> range:
        return range(self.first_run, self.stop_run)

    def lineage(self) -> Iterator["Box"]:
        """Yields this box and those around it, from the inside out."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent


class TextRun(msgspec.Struct, gc=False, eq=False):
    """Text between two block boundaries or line breaks. It is empty if it holds only pictures or wordless links."""

    box: Box
    start: int
    end: int
    linked: int  # how many of its characters are in links
    first_ref: int
    stop_ref: int


class ReferenceSpan(msgspec.Struct, gc=False, eq=False):
    """The position of a link or a resource in the text. Only a link has a length."""

    element: Element
    start: int
    end: int
    run: int
    last_run: int
    holds_links: bool = False
    is_outside_run: bool = False  # a resource that is only near its run


class Layout(msgspec.Struct):
    """A page's visible text, with the blocks and references that it holds."""

    text: str
    boxes: list[Box]  # in document order; the first is the whole page
    runs: list[TextRun]
    refs: list[ReferenceSpan]  # of the links
    resources: dict[Element, ReferenceSpan | None]
    # Set with the boxes' traits:
    headings: list[Box] = []
    named: list[Box] = []  # the boxes that claim to be the content, or something beside it

    def children(self, box: Box) -> Iterator[Box]:
        at = box.index + 1
        while at < box.stop:
            child = self.boxes[at]
            yield child
            at = child.stop

    def next_sibling(self, box: Box) -> Box | None:
        return self.boxes[box.stop] if box.parent and box.stop < box.parent.stop else None

    def text_of(self, span: Box | TextRun | ReferenceSpan) -> str:
        return self.text[span.start : span.end].strip()
