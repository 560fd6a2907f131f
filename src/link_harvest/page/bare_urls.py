"""Finds the URLs that plain text spells out."""

import re
from collections.abc import Iterator

from link_harvest.limits import MAX_URL_CHARS
from link_harvest.patterns import lazy_pattern

# A footnote's number may stand right before the scheme. Other scripts' text may follow with no space.
_LETTERS = r"a-z\xc0-\u024f\u0370-\u052f"
_URL = lazy_pattern(
    rf"(?:https?://|(?<![\w./@-])www\.)[{_LETTERS}\d._:@%\[\]-]+(?:[/?#][!#-;=?-\[\]-_{{-~{_LETTERS}]{{0,{MAX_URL_CHARS}}})?",
    re.IGNORECASE,
)
_NEXT_IN_LIST = lazy_pattern(r"[,;|]https?://", re.IGNORECASE)
_PUNCTUATION = ".,;:!?'\"*"
_BRACKET = lazy_pattern(r"[()\[\]{}]")


def find_urls(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the href of each URL in a paragraph."""
    end = 0
    while found := _URL.search(text, end):
        url = trimmed(_NEXT_IN_LIST.split(found[0], 1)[0])
        end = found.start() + len(url)
        if not url.endswith("//") and url.lower() != "www":
            yield found.start(), end, f"http://{url}" if url[0] in "wW" else url


def trimmed(url: str) -> str:
    """Cuts at a closing bracket that the URL did not open, and removes the sentence's punctuation."""
    depth = 0
    for bracket in _BRACKET.finditer(url):
        depth += 1 if bracket[0] in "([{" else -1
        if depth < 0:
            return url[: bracket.start()].rstrip(_PUNCTUATION)
    return url.rstrip(_PUNCTUATION)
