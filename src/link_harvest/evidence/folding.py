"""Makes spellings one, and keeps every character in its place, so that an offset holds in the text as written."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from link_harvest.patterns import lazy_pattern

_VARIANT = lazy_pattern(
    "[«»´\xe0-\u024f\u02bc\u0660-\u0669\u06f0-\u06f9\u1e00-\u1eff\u2010-\u201f\u2032\u2033\u2212\uff01-\uff5e]"
)
_PLAIN = {
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‘’‚‛′´ʼ", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict(zip("øłđı", "oldi", strict=True)),
}


def fold(text: str) -> str:
    """Returns the text in lower case, with no accents, and with straight quotes, plain hyphens and ASCII digits."""
    if text.isascii():
        return text.lower()
    return _VARIANT.sub(_plain, text.replace("İ", "I").lower())  # the only letter whose lower case is longer


def _plain(found: re.Match[str]) -> str:
    return _plain_character(found[0])


@cache
def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return _PLAIN.get(character) or unicodedata.normalize("NFKD", character)[0]


def is_word_edge(text: str, at: int) -> bool:
    """Tells whether no word goes on across an offset. In scripts that have no spaces, one may end anywhere."""
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) < 2 or not pair.isalnum() or max(pair) >= "\u0e00"


def whole_match(pattern: str, text: str, at: int = 0) -> re.Match[str] | None:
    """Returns the first match from an offset on that cuts no word."""
    return next(whole_matches(pattern, text, at), None)


def whole_matches(pattern: str, text: str, at: int = 0) -> Iterator[re.Match[str]]:
    found = re.compile(pattern).finditer(text, at)
    return (each for each in found if is_word_edge(text, each.start()) and is_word_edge(text, each.end()))
