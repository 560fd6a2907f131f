"""Reads and writes the fragments that name a place by its words or its page: `#:~:text=` and `#page=`."""

import re
from bisect import bisect_right
from unicodedata import normalize
from urllib.parse import quote, unquote

from link_harvest.evidence.folding import fold, whole_match
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts, PageText
from link_harvest.patterns import lazy_pattern

_PAGE = lazy_pattern(r"(?:^|[&#])page=(\d{1,9})(?:$|[&#:])")
_QUOTED_WORDS = 6  # at each end of a passage
_LONGEST_TERM = 100  # characters


def text_directives(fragment: str) -> list[str]:
    parts = fragment.partition(":~:")[2].split("&")
    return [part.removeprefix("text=") for part in parts if part.startswith("text=")]


def has_texts(fragment: str, text: str, facts: PageFacts) -> bool | None:
    """Tells whether the page has what each text directive quotes. Returns None if its scripts may yet write that."""
    folded = fold(normalize("NFC", text)).replace("\n", " ")
    if all(_has_text(directive, folded) for directive in text_directives(fragment)):
        return True
    return None if facts.obstacle or (facts.scripted and len(text) <= SHORT_PAGE_CHARS) else False


def has_page(fragment: str, page_count: int) -> bool | None:
    """Returns None if the fragment names no page."""
    found = _PAGE.search(fragment)
    return 0 < int(found[1]) <= page_count if found else None


def fragment_for(source: PageText, start: int, end: int) -> str:
    """Returns the fragment that opens the source at a range of its text."""
    if source.page_starts:
        return f"page={bisect_right(source.page_starts, start)}"
    # A browser finds each term within one block.
    lines = source.text[start:end].strip().split("\n")
    first = " ".join(lines[0].split()[:_QUOTED_WORDS])[:_LONGEST_TERM]
    if source.text.find(first, 0, start) >= 0:
        first = lines[0]
    rest = lines[-1] if len(lines) > 1 else lines[0][len(first) :]
    last = " ".join(rest.split()[-_QUOTED_WORDS:])[-_LONGEST_TERM:]
    return ":~:text=" + ",".join(quote(term, "").replace("-", "%2D") for term in (first, last) if term)


def _has_text(directive: str, folded: str) -> bool:
    """A directive is `[prefix-,]start[,end][,-suffix]`."""
    terms = directive.split(",")
    prefix = [terms.pop(0)[:-1]] if terms[0].endswith("-") else []
    suffix = [terms.pop()[1:]] if terms and terms[-1].startswith("-") else []
    if len(terms) not in (1, 2) or not all(terms):
        return False
    at = 0
    for adjacent in [prefix + terms + suffix] if len(terms) == 1 else [prefix + terms[:1], terms[1:] + suffix]:
        pattern = " ?".join(re.escape(" ".join(fold(normalize("NFC", unquote(term))).split())) for term in adjacent)
        if (found := whole_match(pattern, folded, at)) is None:
            return False
        at = found.end()
    return True
