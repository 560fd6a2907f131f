"""Normalises text, and cuts it to size."""

import re

from link_harvest.limits import MAX_CONTEXT_CHARS

_SLICE = 1 << 20
_CONTROLS_AND_SPACE = bytes(range(33))


def collapse(text: str) -> str:
    """Collapses white space, trims the ends, and removes invisible hints for line breaking."""
    if not text.isascii():
        text = text.replace("\u200b", "").replace("\xad", "").replace("\ufeff", "")
    if len(text) <= _SLICE:
        return " ".join(text.split())
    # The words of a large page, as a list, would take ten times its memory.
    parts = []
    at = 0
    while at < len(text):
        end = text.find(" ", at + _SLICE) + 1 or len(text)
        parts.append(" ".join(text[at:end].split()))
        at = end
    return " ".join(filter(None, parts))


def plain_blocks(text: str) -> str:
    """Returns plain text with a line for each of its paragraphs."""
    return "\n".join(filter(None, map(collapse, re.split(r"\n[^\S\n]*+\n", text))))


def least_length(text: str) -> int:
    """Counts the visible ASCII characters: a lower bound of the collapsed length, at a tenth of its cost."""
    return len(text.encode("ascii", "ignore").translate(None, _CONTROLS_AND_SPACE))


def collapse_all(texts: list[str]) -> list[str]:
    """Collapses many texts in one call, which is several times faster. None may hold a NUL, as none in a tree does."""
    return collapse("\0".join(texts)).replace(" \0", "\0").replace("\0 ", "\0").split("\0") if texts else []


def well_formed(text: str) -> str:
    """Returns text as a decoder would: with no byte-order mark and no lone surrogates."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text.removeprefix("\ufeff")


def excerpt(text: str, low: int, high: int, limit: int = MAX_CONTEXT_CHARS) -> str:
    """Returns `text[low:high]` or, if that is longer than `limit`, its first whole words."""
    left, right = word_range(text, low, high, low, low, limit)
    return text[left:right].strip()


def word_range(text: str, low: int, high: int, start: int, end: int, limit: int) -> tuple[int, int]:
    """Narrows `text[low:high]` to at most `limit` characters: the whole words around `text[start:end]`."""
    if high - low <= limit:
        return low, high
    spare = max(limit - (end - start), 0)
    left = max(low, min(start - spare // 2, high - limit))
    right = left + limit
    if left > low and (space := text.find(" ", left - 1, start)) >= 0:
        left = space
    if right < high and (space := text.rfind(" ", end if end <= right else start + 1, right + 1)) >= 0:
        right = space
    return left, right
