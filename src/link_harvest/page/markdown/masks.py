"""Hides the blocks that generators add to CommonMark from the parser, behind bytes that give the same structure.

A mask is as long as what it hides, so the parser's offsets hold for the true text. The parser alone decides what is
code: a mask there changes no structure, and the text is taken from behind it.
"""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from link_harvest.model.sources import Dialect
from link_harvest.page.markdown.components import JSX_TAG
from link_harvest.patterns import lazy_pattern

if TYPE_CHECKING:
    from link_harvest.page.markdown.jsx import Part

BlockKind = Literal["admonition", "math", "comment", "module", "directive", "tags"]

ADMONITION = rb'(?:!!!|\?\?\?\+?) *(?=\S)[^"\n]*+(?:"(.*)")? *$|===[+!]{0,2} +"(.*)" *$'
ITEM = b"1)  "  # an admonition is a list item to the parser, since the content of both is indented by four columns
TAG_MARK = b"\x01"

_MAX_PREFIX_BYTES = 200
_MAX_QUOTED_LINE_BYTES = 2000
_MAX_QUOTES = 4
_MAX_MATH_LINES = 100
_MAX_MARKDOWN_ELEMENT_BYTES = 2000
_CONTAINERS = lazy_pattern(rb"(?:[ \t>]|(?:[-*+:]|\d{1,9}[.)]|\[\^[^\s\]]+\]:)[ \t])*+")
_IN_MATH = rb"(?![ \t>]*+(?:```|~~~))"
_MATH_END = rb"\$\$(?:[ \t]*+\([^)$\n]++\))?+[ \t]*+$"
# A block may hold blank lines only if `$$` opens it alone on a line.
_MATH = lazy_pattern(
    (
        rb"(?m)\$\$(?:[ \t]*+\n(?:%b(?!.*\$\$).*+\n){0,%d}+[ \t>]*+\$\$[ \t]*+$"
        rb"|.*?%b|(?!.*\$\$).*+(?:\n%b(?![ \t>]*+$).*+){0,%d}?\n.*?%b)"
    )
    % (_IN_MATH, _MAX_MATH_LINES - 2, _MATH_END, _IN_MATH, 10 * _MAX_MATH_LINES, _MATH_END)
)
_ENDS_A_BLOCK = lazy_pattern(rb"[ \t>]*+(?:$|#|```|~~~|---|===|!!!|\?\?\?|.*\$\$[ \t]*$)")
_MARKDOWN_IN_HTML = lazy_pattern(rb"<(\w++)[^<>]*\smarkdown\b")
_TAG_LINE = lazy_pattern(rb"\n[ \t>]*+(<(?!!--|(?:pre|script|style)[\s>])(?:.*</)?/?\w+>)[ \t]*+(?=\n|\Z)")
# `[[1]](url)` is a link with brackets in its text.
WIKI_LINK = lazy_pattern(rb"\\[\\\[!]|!?\[\[((?:[^\[\]`\n]|`[^\[\]`\n]{1,200}+`){1,1000}+)\]\](?!\([^\s()]{1,1000}+\))")
_LOOSE_COLON = lazy_pattern(rb"\n[ \t>]*+:(?![ \t])(?=(-++:?[ \t]*+\|)?)")


class Masks:
    def __init__(self, data: bytes, is_text: Callable[[int], bool] = lambda offset: False) -> None:
        """`is_text` tells where no block starts, whatever the line looks like."""
        self.data = data
        self._is_text = is_text
        self.blocks: dict[int, tuple[BlockKind, int]] = {}  # for the start of each, its kind and end
        self.tags: dict[int, tuple[int, int]] = {}  # for the offset of each `TAG_MARK`, the tag's start and end
        self.jsx: dict[int, list[Part]] = {}  # for the start of such a tag, what it consists of if it is MDX's
        self.wiki_links: set[int] = set()  # the starts of those that are `[[links]]`
        self.starts: list[int] = []
        self._masked: bytearray | None = None

    @property
    def masked(self) -> bytes:
        return self.data if self._masked is None else bytes(self._masked)

    def hide(self, start: int, end: int, mask: bytes, filler: bytes = b" ") -> bool:
        """Returns False if another mask is in the way."""
        if self._masked is None:
            self._masked = bytearray(self.data)
        if len(mask) > end - start or self._masked[start:end] != self.data[start:end]:
            return False
        self._masked[start:end] = mask.ljust(end - start, filler)
        self.starts.append(start)
        return True

    def hide_block(self, start: int, end: int, kind: BlockKind) -> None:
        """An empty heading stands in for it, since that ends the block before it and continues on no further line."""
        if not self._is_text(start) and self.hide(start, end, ITEM + b"#" if kind == "admonition" else b"#"):
            self.blocks[start] = kind, end

    def hide_tag(self, start: int, end: int, *, starts_block: bool = False) -> bool:
        """Text stands in for it, so that it starts no HTML block. Like the tag, it begins and ends in punctuation."""
        mask = b"# %" + TAG_MARK if starts_block else b"%" + TAG_MARK
        if (starts_block and self._is_text(start)) or not self.hide(start, end, mask, b"%"):
            return False
        self.tags[start + len(mask) - 1] = start, end
        if starts_block:
            self.blocks[start] = "tags", end
        return True

    def quote_depth(self, offset: int) -> int:
        """Returns in how many quotes the line is, up to a few."""
        start = self.data.rfind(b"\n", max(offset - _MAX_QUOTED_LINE_BYTES, 0), offset) + 1
        marks = _CONTAINERS.match(self.data, start, min(offset, start + _MAX_PREFIX_BYTES))
        return min(marks[0].count(b">"), _MAX_QUOTES) if marks else 0

    def prefix(self, offset: int) -> bytes | None:
        """Returns the line before the offset, if that holds only the marks of containers."""
        start = self.data.rfind(b"\n", max(offset - _MAX_PREFIX_BYTES, 0), offset) + 1
        is_near = offset - start <= _MAX_PREFIX_BYTES
        return self.data[start:offset] if is_near and _CONTAINERS.fullmatch(self.data, start, offset) else None

    def line_starts(self, text: bytes) -> Iterator[int]:
        """Yields the offsets at which the text starts a line, in whatever containers."""
        offset = self.data.find(text[:1])  # one byte is found many times faster
        while offset >= 0 and (offset := self.data.find(text, offset)) >= 0:
            if self.prefix(offset) is not None:
                yield offset
            offset = self.data.find(text[:1], self.line_end(offset))

    def line_end(self, offset: int) -> int:
        end = self.data.find(b"\n", offset)
        return end if end >= 0 else len(self.data)


def hide_extensions(masks: Masks, dialect: Dialect) -> None:
    data, extensions = masks.data, dialect.extensions
    _hide_math(masks)
    if "admonitions" in extensions:
        for marker in (b"!!!", b"???", b"==="):
            for start in masks.line_starts(marker):
                if re.compile(ADMONITION).match(data, start, end := masks.line_end(start)):
                    masks.hide_block(start, end, "admonition")
    if ("admonitions" in extensions or "templates" in extensions) and b"markdown" in data:
        _hide_tags_around_markdown(masks)
    if dialect.generator == "sphinx":
        for start in masks.line_starts(b"%"):
            masks.hide_block(start, masks.line_end(start), "comment")
    if "definition-lists" in extensions:  # the parser wants no space after the colon, and would take `:emoji:` for one
        for colon in _LOOSE_COLON.finditer(data):
            masks.hide(colon.end() - 1, colon.end(), b"-" if colon[1] else b";")  # a table stays one
    if "wiki-links" in extensions and b"[[" in data:
        for link in WIKI_LINK.finditer(data):
            if link[1] and masks.hide_tag(*link.span()):
                masks.wiki_links.add(link.start())


def _hide_math(masks: Masks) -> None:
    end = 0
    for start in masks.line_starts(b"$$"):
        if start >= end:
            end = hide_math_block(masks, start) or end


def hide_math_block(masks: Masks, start: int) -> int | None:
    """Returns its end, if one starts there."""
    data, prefix = masks.data, masks.prefix(start)
    if prefix is None:
        return None
    above = max(start - len(prefix) - 1, 0)
    # Within a paragraph it is no block.
    starts_block = prefix.strip(b" \t>") or _ENDS_A_BLOCK.match(data, data.rfind(b"\n", 0, above) + 1, above)
    if not (starts_block and (found := _MATH.match(data, start))):
        return None
    masks.hide_block(start, found.end(), "math")
    return found.end()


def _hide_tags_around_markdown(masks: Masks) -> None:
    """In an element with the `markdown` attribute, raw HTML ends at its end tag, and not at the next blank line."""
    data, starts, searched = masks.data, set(), 0
    for opening in _MARKDOWN_IN_HTML.finditer(data):
        if masks.prefix(opening.start()) is not None and b"\n" not in opening[0]:
            starts.add(opening.start())
        limit = opening.start() + _MAX_MARKDOWN_ELEMENT_BYTES
        closing = data.find(b"</" + opening[1], opening.end(), limit)
        last = limit if closing < 0 else closing
        if last >= searched:
            first, searched = max(opening.end(), searched), masks.line_end(last)
            starts.update(line.start(1) for line in _TAG_LINE.finditer(data, first, searched))
    for start in starts:
        if tag := re.compile(JSX_TAG.encode()).match(data, start, masks.line_end(start)):
            masks.hide_tag(*tag.span())
