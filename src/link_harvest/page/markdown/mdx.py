"""MDX, in which indented text is no code, a tag starts no HTML block, and a module's statements are no text."""

import re
from collections.abc import Iterator
from functools import cache

from link_harvest.page.markdown.jsx import TAG_START, Part, Scanner, UnclosedError
from link_harvest.page.markdown.masks import Masks, hide_math_block
from link_harvest.page.sources.passages import Passage
from link_harvest.patterns import lazy_pattern

_LINE = lazy_pattern(
    rb"([ \t]*+)((?:(?:[-*+]|\d{1,9}[.)])[ \t]++|\[\^[^\s\]]++\]:[ \t]*+)*+)(`{3,}+(?!.*`)|~{3,}+|)(.*+)\n?"
)
_FOOTNOTE_INDENT = 4
_INTERRUPTS = (b"#", b">", b"<!--")
_BLANK_LINE = lazy_pattern(rb"\n[ \t]*+(?:\n|\Z)")
_SYNTAX = lazy_pattern(rb"[`<\\{]|\$\$|\](?=[(:])|\n(?=(?:import|export)\s)")
# An escape, a code span, a link's destination, and a plain name in braces.
_INERT = lazy_pattern(
    rb"\\[^\n]|(`++)(?:(?:[^`\n]++|\n(?![ \t]*+\n)|(?!\1(?!`))`++){0,500}+\1)?"
    rb"""|\]\( *+(?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: ++(?:"[^"\n]*+"|'[^'\n]*+'))?+ *+\)|\{\w++\}"""
)
_DEFINITION = lazy_pattern(rb"\[[^^\]][^\]]{0,999}+\]:.*+")
_SPACES = lazy_pattern(rb"[ \t]*+")
_MAX_LABEL_BYTES = 1000
_MAX_READINGS = 5
_LEAST_COUNTED_BYTES = 20_000
_MAX_HASTY_BYTES = 100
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
    if b"<" not in data and b"{" not in data and b"port" not in data:
        return
    hider = _Hider(masks)
    for line, _, is_code in _lines(data) if b"```" in data or b"~~~" in data else ():
        if is_code:
            if start < line.start():
                offset = hider.hide_between(max(start, offset), line.start())
            start = line.end()
    hider.hide_between(max(start, offset), len(data))


class _Hider:
    """Hides tags, expressions and statements, since they may look like Markdown inside."""

    def __init__(self, masks: Masks) -> None:
        self._masks, self._data = masks, masks.data
        self._block_end = -1  # of the last block that was hidden
        self._blank_line = -1  # the next one
        # What is never closed is read to the end in vain, which may happen only so often.
        self._patience = _MAX_READINGS * max(len(masks.data), _LEAST_COUNTED_BYTES)
        self._unquoted = cache(self._without_quote_marks)

    def hide_between(self, offset: int, end: int) -> int:
        """Hides what starts in a stretch without fenced code. Returns where the last of it ends, which may be later."""
        data = self._data
        if data[offset - 1 : offset] in b"\n" and _MODULE.match(data, offset, end):
            offset = self._hide_module(offset)
        while found := _SYNTAX.search(data, offset, end):
            sign, (start, offset) = found[0], found.span()
            if sign == b"\n":
                offset = self._hide_module(offset) if self._starts_block(start) else offset
            elif sign == b"$$":
                offset = hide_math_block(self._masks, start) or offset
            elif inert := _INERT.match(data, start, end):
                offset = inert.end()
            elif sign == b"]":
                offset = self._past_definition(start) or offset
            elif sign == b"{" or TAG_START.match(data, start):
                offset = self._hide_parts(start)
            elif data.startswith(b"<!--", start):
                limit = len(data) if self._masks.prefix(start) is not None else self._paragraph_end(start)
                offset = max(data.find(b"-->", start, self._affordable(start, limit)), offset)
                self._patience -= (limit - start) * (offset == start + 1)
        return offset

    def _past_definition(self, bracket: int) -> int | None:
        start = self._data.rfind(b"[", max(bracket - _MAX_LABEL_BYTES, 0), bracket)
        found = start >= 0 and self._masks.prefix(start) is not None and _DEFINITION.match(self._data, start)
        return found.end() if found and found.end() > bracket else None

    def _starts_block(self, line_end: int) -> bool:
        above = self._data[self._data.rfind(b"\n", 0, line_end) + 1 : line_end].strip()
        return not above or above.startswith((b"#", b"---")) or above.endswith(b"-->") or line_end == self._block_end

    def _paragraph_end(self, offset: int) -> int:
        if self._blank_line < offset:
            found = _BLANK_LINE.search(self._data, offset)
            self._blank_line = found.start() if found else len(self._data)
        return self._blank_line

    def _affordable(self, start: int, limit: int) -> int:
        return limit if self._patience > 0 else min(limit, start + _MAX_HASTY_BYTES)

    def _hide_module(self, start: int) -> int:
        try:
            end = Scanner(self._data, self._affordable(start, len(self._data))).module(start)
        except (UnclosedError, RecursionError):
            self._patience -= len(self._data) - start
            end = start
        end = max(end, self._paragraph_end(start))
        self._masks.hide_block(start, end, "module")
        return end

    def _hide_parts(self, start: int) -> int:
        """Tags and expressions that have their lines to themselves are a block, and may hold blank lines."""
        masks = self._masks
        is_first = masks.prefix(start) is not None
        data = self._unquoted(masks.quote_depth(start))
        limit = self._affordable(start, len(data) if is_first else self._paragraph_end(start))
        found: list[tuple[int, int, list[Part]]] = []
        offset = start
        while not found or (is_first and (data.startswith(b"{", offset) or TAG_START.match(data, offset))):
            scanner = Scanner(data, limit)
            try:
                end = scanner.part(offset)
            except (UnclosedError, RecursionError):
                self._patience -= limit - offset
                break
            found.append((offset, end, scanner.parts))
            offset = spaces.end() if (spaces := _SPACES.match(data, end)) else end
        if not found:
            if is_first and data.startswith(b"<", start):
                masks.hide(start, start + 1, b"%")  # so that it starts no HTML block
            return start + 1
        end = found[-1][1]
        if is_first and data[offset : offset + 1] in b"\n" and masks.hide_tag(start, end, starts_block=True):
            masks.jsx[start], self._block_end = [part for *_, parts in found for part in parts], offset
            return end
        for each_start, each_end, parts in found:
            if masks.hide_tag(each_start, each_end):
                masks.jsx[each_start] = parts
        return end

    def _without_quote_marks(self, depth: int) -> bytes:
        """A `>` at the start of a line would end a tag."""
        marks = rb"(?m)^(?:[ \t]*+>){%d}" % depth
        return re.sub(marks, lambda found: b" " * len(found[0]), self._data) if depth else self._data
