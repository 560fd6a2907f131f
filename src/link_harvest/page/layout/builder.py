"""Builds a page's layout in one walk over its tree."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from turbohtml import Element, Text

from link_harvest.page.layout.boxes import HEADINGS, Box, Layout, ReferenceSpan, TextRun
from link_harvest.page.text import collapse
from link_harvest.patterns import lazy_pattern

BLOCKS = HEADINGS | {
    *("html", "body", "main", "article", "section", "nav", "header", "footer", "aside", "search", "hgroup"),
    *("p", "div", "pre", "blockquote", "center", "hr", "figure", "figcaption", "details", "summary", "dialog"),
    *("ul", "ol", "menu", "dir", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th"),
    *("form", "fieldset", "legend", "address"),
}
_BLOCK_ROLES = frozenset({"navigation", "main", "banner", "contentinfo", "complementary", "heading", "listitem"})
# Unwrapping these in C first more than halves the nodes that Python has to visit.
_PLAIN_INLINE = (
    ":is(span, code, em, strong, b, i, u, tt, font, var, kbd, samp, acronym,"
    " path, polygon, circle, g, a:not([href]))"
    r":not([style*=url i], [style*=image i], [style*='\\'], [role], [aria-label], [title],"
    " [data-located])"
)
_SHAPES = frozenset({"path", "polygon", "circle", "g"})  # of those, the ones whose paint may be a resource
_TABLE_ROLES = {
    **dict.fromkeys(("table", "grid", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "rowgroup": "tbody",
    "row": "tr",
}
_PICTURES = frozenset({"img", "image", "video", "audio", "iframe", "frame", "embed", "object"})
_SHORT = 10_000
_BLANK_LINE = lazy_pattern(r"\n[ \t]*\n")


def lay_out(root: Element, resources: list[Element]) -> Layout:
    """Lays out a tree whose unseen text is gone. `resources` are elements to locate, in document order.

    They change nothing else, so that a link's record is the same whichever types are requested.
    """
    for element in resources:
        if element.tag in _SHAPES:
            element.attrs["data-located"] = ""
    if root.select_one("[role=row]:not(tr)"):
        _retag_aria_tables(root)
    root.strip_tags(_PLAIN_INLINE)
    for element in list(root.iter_elements(("br", "button", "label", "option", "text"))):
        element.insert_before(Text(" "))
        if element.tag != "br":
            element.insert_after(Text(" "))
    root.normalize()
    for block in [block for block in root.iter_elements("pre") if block.select_one("a[href]")]:
        _break_at_blank_lines(block)
    return _walk(root, iter(resources))


def _walk(root: Element, resources: Iterator[Element]) -> Layout:  # noqa: C901
    """Walks the tree. It is one long function because calls would double the time of this, the hottest loop.

    A node's parent tells which elements have ended before it. One more node, from outside the tree, ends them all.
    """
    boxes: list[Box] = []
    runs: list[TextRun] = []
    refs: list[ReferenceSpan] = []
    points: list[tuple[ReferenceSpan, Box]] = []
    chunks: list[str] = []
    links: list[ReferenceSpan] = []  # those that are open
    stack: list[tuple[object, Any]] = []  # for each open element: its parent, and the box or link that it began
    box: Any = None
    current: object = root.parent
    resource = next(resources, None)
    at = run_start = run_first_ref = linked = box_count = run_count = ref_count = 0
    link_end = -1
    in_run = broken = False  # `broken`: a `br` has come, and what follows decides whether it ends the run
    spaced = True  # the text so far ends in a space

    def end_run() -> None:
        nonlocal at, spaced, run_start, run_first_ref, run_count, linked, in_run, broken
        if not spaced:
            chunks.append(" ")
            at += 1
        runs.append(TextRun(box, run_start, at - 1 if at > run_start else at, linked, run_first_ref, ref_count))
        run_count += 1
        run_start, run_first_ref, linked = at, ref_count, 0
        spaced, in_run, broken = True, False, False

    node: Any
    for node in chain((root,), root.descendants, (Text("."),)):
        is_text = type(node) is Text
        if is_text:
            data = node.data
            if not in_run and data.isspace():
                continue
        parent = node.parent
        while parent is not current and stack:
            current, begun = stack.pop()
            if begun is box:
                if in_run:
                    end_run()
                box.end = at - 1 if at > box.start else at
                box.stop, box.stop_run, box.stop_ref = box_count, run_count, ref_count
                box = box.parent
            elif begun is not None:
                ref = links.pop()
                ref.end = link_end = at
                ref.last_run = run_count

        if is_text:
            if "  " in data or not data.isprintable():
                data = " " if data.isspace() else _collapse_inner(data)
            if spaced:
                data = data.removeprefix(" ")
            if data and box:
                if broken:
                    broken = False
                    if not data[0].islower():  # else the line was only wrapped, and its sentence goes on
                        end_run()
                chunks.append(data)
                at += len(data)
                in_run, spaced = True, data[-1] == " "
                if links:
                    linked += len(data)
        elif type(node) is Element:
            tag, begun = node.tag, None
            if tag in BLOCKS or (tag not in ("a", "area") and _acts_as_block(node, tag)):
                if in_run:
                    end_run()
                box = begun = Box(node, tag, box, at, box_count, run_count, ref_count)
                boxes.append(box)
                box_count += 1
            elif tag == "br":
                broken = in_run and not links
            elif tag in ("a", "area") and node.attr("href") is not None:
                if broken:
                    end_run()
                elif at == link_end and chunks and chunks[-1][-1].isalnum():  # only styles part links that touch
                    chunks.append(" ")
                    at, spaced = at + 1, True
                if links:
                    links[-1].holds_links = True
                begun = ReferenceSpan(node, at, at, run_count, run_count)
                refs.append(begun)
                links.append(begun)
                ref_count += 1
                in_run = True
            elif tag in _PICTURES:
                in_run = True
            if node is resource:
                points.append((ReferenceSpan(node, at, at, run_count, run_count), box))
                resource = next(resources, None)
            stack.append((current, begun))
            current = node
    located = {ref.element: _in_nearest_run(ref, box, runs) for ref, box in points}
    return Layout("".join(chunks), boxes, runs, refs, located)


def _in_nearest_run(ref: ReferenceSpan, box: Box, runs: list[TextRun]) -> ReferenceSpan | None:
    """Attaches a script or background that is in no run to the nearest one. Returns None in the page's head."""
    if ref.run < len(runs) and runs[ref.run].box is box:
        return ref
    holder = next((outer for outer in box.lineage() if outer.runs and outer.parent), None)
    if holder is None:
        return None
    ref.run = ref.last_run = min(ref.run, holder.stop_run - 1)
    ref.is_outside_run = True
    return ref


def _collapse_inner(text: str) -> str:
    """Collapses white space, but keeps a space at each end that had one."""
    if len(text) < _SHORT and text.isascii():
        return " ".join(f".{text}.".split())[1:-1]
    return collapse(f".{text}.")[1:-1]


def _acts_as_block(element: Element, tag: str) -> bool:
    """Tells whether the element has a block's role, or is a custom element that holds blocks."""
    if element.attr("role") in _BLOCK_ROLES:
        return True
    return "-" in tag and any(isinstance(child, Element) and child.tag in BLOCKS for child in element)


def _retag_aria_tables(root: Element) -> None:
    """Gives the parts of a table that is made of roles the tags of a real one. Anchors stay as they are."""
    for element in root.select("[role]:not(a, area, a *, body)"):
        element.tag = _TABLE_ROLES.get(element.attr("role") or "", element.tag)


def _break_at_blank_lines(block: Element) -> None:
    """Splits the plain text of a `pre` into paragraphs."""
    for node in list(block):
        if isinstance(node, Text) and len(paragraphs := _BLANK_LINE.split(node.data)) > 1:
            node.data = paragraphs.pop()
            for paragraph in paragraphs:
                node.insert_before(Text(paragraph), Element("hr"))
