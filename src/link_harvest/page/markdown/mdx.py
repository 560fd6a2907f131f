"""MDX, in which indented text is no code, a tag starts no HTML block, and a module's statements are no text."""

import re
from collections.abc import Iterator

from link_harvest.page.markdown.components import JSX_TAG
from link_harvest.page.markdown.masks import Masks
from link_harvest.page.sources.passages import Passage
from link_harvest.patterns import lazy_pattern

_LINE = lazy_pattern(
    rb"([ \t]*+)((?:(?:[-*+]|\d{1,9}[.)])[ \t]++|\[\^[^\s\]]++\]:[ \t]*+)*+)(`{3,}+(?!.*`)|~{3,}+|)(.*+)\n?"
)
_FOOTNOTE_INDENT = 4
_INTERRUPTS = (b"#", b">", b"<!--")
_BLANK_LINE = lazy_pattern(rb"\n[ \t]*+(?:\n|\Z)")
_SYNTAX = lazy_pattern(rb"[`<\\]|\{/\*|\n(?=(?:import|export)\s)")
_CODE_SPAN = lazy_pattern(rb"(`++)(?:(?:[^`\n]++|\n(?![ \t]*+\n)|(?!\1(?!`))`++){0,500}+\1)?")
_TAG = lazy_pattern(JSX_TAG.encode())
_COMMENT = lazy_pattern(rb"(?s)\{/\*.*?\*/\}")
_MAX_COMMENT_BYTES = 20_000
_RAW = lazy_pattern(rb"(?s)<(?:!--.*?(?:-->|\Z)|(?:pre|script|style)[\s>].*?(?:</(?:pre|script|style)>|\Z))")
_HTML_START = lazy_pattern(rb"<(?:/?[A-Za-z][A-Za-z0-9-]*+[\s/>]|[!?])")
_MODULE = lazy_pattern(rb"(?:import|export)\s")


def without_indentation(source: Passage) -> Passage:
    """Removes the indentation that makes no line part of a list item."""
    data = source.data
    if b"    " not in data and b"\t" not in data:
        return source
    return source.edited(
        (line.start(), line.end(1), b" " * wanted)
        for line, wanted, _ in _lines(data)
        if wanted is not None and line[1] != b" " * wanted
    )


def _lines(data: bytes) -> Iterator[tuple[re.Match[bytes], int | None, bool]]:
    """Yields each line that is not blank, its right indentation unless it may stay, and whether it is fenced code."""
    items = [(0, 0)]  # for each open list item, the column of its content as it is and as it should be
    fence, shift, in_paragraph = b"", 0, False
    for line in _LINE.finditer(data):
        spaces, markers, opening, rest = line.groups()
        if not (rest or opening or markers):
            in_paragraph = False
            continue
        indent = len(spaces.expandtabs(4))
        if fence and indent >= items[-1][0]:
            if opening.startswith(fence) and not markers and not rest.strip():
                fence = b""
                yield line, items[-1][1], True
            else:
                yield line, max(indent - shift, items[-1][1]) if shift else None, True
            continue
        is_lazy = in_paragraph and not (markers or opening or rest.startswith(_INTERRUPTS))
        while indent < items[-1][0] and not is_lazy:
            items.pop()
        wanted = items[-1][1] + (indent > items[-1][0]) if indent >= items[-1][0] else min(indent, items[-1][1])
        if markers:
            width = _FOOTNOTE_INDENT if markers.startswith(b"[") else len((spaces + markers).expandtabs(4)) - indent
            items.append((indent + width, wanted + width))
        fence, shift, in_paragraph = opening, indent - wanted, not (opening or rest.startswith(b"#"))
        yield line, wanted, bool(fence)


def hide_jsx(masks: Masks) -> None:
    data, start, offset = masks.data, 0, 0
    if b"<" not in data and b"{/*" not in data and b"port" not in data:
        return
    for line, _, is_code in _lines(data) if b"```" in data or b"~~~" in data else ():
        if is_code:
            if start < line.start():
                offset = _hide_between(masks, max(start, offset), line.start())
            start = line.end()
    _hide_between(masks, max(start, offset), len(data))


def _hide_between(masks: Masks, offset: int, end: int) -> int:
    """Hides what starts in a stretch without fenced code. Returns where the last of it ends, which may be later."""
    data = masks.data
    if data[offset - 1 : offset] in b"\n" and _MODULE.match(data, offset, end):
        offset = _hide_module(masks, offset)
    while found := _SYNTAX.search(data, offset, end):
        start, offset = found.span()
        if found[0] == b"\\":
            offset += 1
        elif found[0] == b"`":
            offset = span.end() if (span := _CODE_SPAN.match(data, start, end)) else offset
        elif found[0] != b"\n":
            offset = _hide_tag(masks, start)
        elif _starts_block(masks, start):
            offset = _hide_module(masks, offset)
    return offset


def _starts_block(masks: Masks, line_end: int) -> bool:
    above = masks.data[masks.data.rfind(b"\n", 0, line_end) + 1 : line_end]
    return not above.strip() or above.startswith((b"#", b"---")) or above.endswith(b"-->")


def _hide_module(masks: Masks, start: int) -> int:
    blank = _BLANK_LINE.search(masks.data, start)
    end = blank.start() if blank else len(masks.data)
    masks.hide_block(start, end, "module")
    return end


def _hide_tag(masks: Masks, start: int) -> int:
    """Hides a tag or a comment, which may look like Markdown inside. Returns the offset after it."""
    data, prefix = masks.data, masks.prefix(start)
    if prefix is not None and (raw := _RAW.match(data, start)):
        return raw.end()
    found = _TAG.match(data, start)
    if data.startswith(b"{", start):
        found = _COMMENT.match(data, start, data.find(b"*/}", start + 3, start + _MAX_COMMENT_BYTES) + 3)
    if not found:
        if prefix is not None and _HTML_START.match(data, start):
            masks.hide(start, start + 1, b"%")
        return start + 1
    is_long = b"\n" in found[0]
    is_destination = data.endswith(b"](", 0, start) or (prefix is None and data.endswith(b"]: ", 0, start))
    if is_destination or (is_long and (_BLANK_LINE.search(found[0]) if prefix is None else b">" in prefix)):
        return start + 1
    masks.hide_tag(start, found.end(), starts_block=is_long and prefix is not None)
    return found.end()
