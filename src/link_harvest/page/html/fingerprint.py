"""Reduces a page's text to hashes, by which a crawl tells a new page from another view of one that it has."""

import zlib
from collections.abc import Iterable

from turbohtml import Element

from link_harvest.model.documents import Fingerprint
from link_harvest.page.url_shapes import numbers_in, words_in
from link_harvest.patterns import lazy_pattern

_MOST_HASHES = 500
_MOST_CHARS = 300_000
_WORDS_IN_A_SENTENCE = 8
_LEAST_LETTERS = 8  # a shorter line is a label, such as a month's name
_TOKEN = lazy_pattern(r"\d+[.:]\d+|[^\W_]+|\0")  # a duration or a time of day stays whole, and so is no number


def fingerprint_of(root: Element, url: str) -> Fingerprint:
    """Each text node is a line. It loses its numbers, since times and counts vary, and the words that the URL has."""
    echoed, own_numbers = words_in(url), numbers_in(url)
    text = "\0".join(dict.fromkeys(root.strings))[:_MOST_CHARS].lower()
    lines: set[str] = set()
    numbers: set[str] = set()
    names_own_number = False
    for line in " ".join(_TOKEN.findall(text)).split("\0"):
        tokens = line.split()
        numbers.update(filter(str.isdigit, tokens))
        words = "".join([word for word in dict.fromkeys(tokens) if word.isalpha() and word not in echoed])
        if len(words.encode()) >= _LEAST_LETTERS:
            lines.add(words)
        if len(tokens) >= _WORDS_IN_A_SENTENCE and not own_numbers.isdisjoint(tokens):
            names_own_number = True
    return Fingerprint(_hashes(lines), _hashes(numbers - echoed), names_own_number)


def _hashes(texts: Iterable[str]) -> tuple[int, ...]:
    """The lowest are a sample in which two pages with the same text agree."""
    return tuple(sorted(map(zlib.crc32, map(str.encode, texts)))[:_MOST_HASHES])
