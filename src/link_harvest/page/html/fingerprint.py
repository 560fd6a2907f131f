"""Reduces a page's text to hashes, by which a crawl tells a new page from another view of one that it has."""

from typing import TypeVar
from zlib import crc32

from turbohtml import Element

from link_harvest.model.documents import Fingerprint
from link_harvest.page.url_shapes import numbers_in, words_in
from link_harvest.patterns import lazy_pattern

Hash = TypeVar("Hash", int, tuple[int, int])

_MOST_HASHES = 500
_MOST_CHARS = 300_000
_WORDS_IN_A_SENTENCE = 8
_BYTES_IN_A_SENTENCE = 40
_LEAST_BYTES = 8  # a shorter line is a label, such as a month's name
_DECIMAL = lazy_pattern(r"\b\d+\.\d+")
_TOKEN = lazy_pattern(r"\d+[.:]\d+|[^\W_]+|\0")  # a duration or a time of day stays whole, and so is no number


def fingerprint_of(root: Element, url: str) -> Fingerprint:
    """Each text node is a line. It loses its numbers, since times and counts vary."""
    echoed, own_numbers = words_in(url), numbers_in(url)
    text = "\0".join(dict.fromkeys(root.strings))[:_MOST_CHARS].lower()
    lines: set[int] = set()
    echoing: set[tuple[int, int]] = set()
    numbers: set[str] = set()
    names_own_number = False
    for line in " ".join(_TOKEN.findall(text)).split("\0"):
        tokens = line.split()
        numbers.update(filter(str.isdigit, tokens))
        words = dict.fromkeys(filter(str.isalpha, tokens))
        whole = "".join(words).encode()
        rest = whole if echoed.isdisjoint(words) else "".join([each for each in words if each not in echoed]).encode()
        is_long = len(rest) >= _BYTES_IN_A_SENTENCE or (len(tokens) >= _WORDS_IN_A_SENTENCE and rest is whole)
        if len(rest) >= _LEAST_BYTES and rest is whole:
            lines.add(crc32(whole) & ~1 | is_long)
        elif len(rest) >= _LEAST_BYTES:
            echoing.add((crc32(whole) & ~1 | is_long, crc32(rest) & ~1 | is_long))
        if len(tokens) >= _WORDS_IN_A_SENTENCE and not own_numbers.isdisjoint(tokens):
            names_own_number = True
    hashed = {crc32(number.encode()) | 1 for number in numbers - echoed}
    hashed |= {crc32(number.encode()) & ~1 for number in _DECIMAL.findall(text)}
    return Fingerprint(_sample(lines), _sample(echoing), _sample(hashed), names_own_number)


def _sample(hashes: set[Hash]) -> tuple[Hash, ...]:
    """Two pages with the same text agree in their lowest."""
    return tuple(sorted(hashes)[:_MOST_HASHES])
