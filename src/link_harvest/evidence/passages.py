"""Finds the passage of a source that has most of a claim's words.

Only the claim's words are searched for, and the source is never split into words, which keeps this cheap and linear.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from math import log
from typing import NamedTuple

from link_harvest.evidence.folding import fold, is_word_edge
from link_harvest.limits import MAX_PASSAGE_CHARS
from link_harvest.page.context.sentences import sentence_starts
from link_harvest.page.text import word_range
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import STOP_WORDS, segmented

Span = tuple[int, int]

_WORD = lazy_pattern(r"[0-9]+(?:[.,][0-9]+)*|[^\W\d_]{2,}")
_ENDING = lazy_pattern(r"(?<=...)(?:ing|ied|ies|ed|es|ly|e|y|s)$")
_SHORT_ENDING = lazy_pattern(r"(?:e?[sd]|e|y|ie[sd]|ing|th|st|nd|rd)\b")
_FILLERS = STOP_WORDS | frozenset(
    "he she his her him we our you your them not no but also after before into over than then while during since "  # noqa: SIM905
    "between both each such other more most some all only however being those under through according".split()
)
_STEM_CHARS = 6
_MOST_HITS = 2000  # of one word; so common a word does not decide
_CANDIDATES = 3
_NEAR_CHARS = 100
_PHRASE_CHARS = 20


class BestPassage(NamedTuple):
    """A range of the source."""

    start: int
    end: int
    core: Span  # the sentences for which it was chosen
    words: int  # of the claim's, that it has
    source_words: int  # that the whole source has
    claim_words: int


def terms_of(statement: str) -> list[str]:
    """Returns the claim's numbers, and the stems of its words, which in any language are their beginnings."""
    words = [word for word in _WORD.findall(segmented(fold(statement))) if word not in _FILLERS]
    return list(dict.fromkeys([_ENDING.sub("", word)[:_STEM_CHARS] if word.isalpha() else word for word in words]))


class WordIndex:
    """The places of words in one source, each found when it is first wanted."""

    def __init__(self, folded: str) -> None:
        self._text = folded
        self._places: dict[str, list[int]] = {}

    def places(self, term: str) -> list[int]:
        """A short word or a number must be whole, apart from an ending."""
        if term not in self._places:
            found = self._places[term] = []
            text, at, is_stem = self._text, -1, len(term) > 3 and term.isalpha()
            while len(found) < _MOST_HITS and (at := text.find(term, at + 1)) >= 0:
                end = at + len(term)
                is_start = text[at - 1] == " " or is_word_edge(text, at)
                if is_start and (is_stem or is_word_edge(text, end) or _SHORT_ENDING.match(text, end)):
                    found.append(at)
        return self._places[term]


class Matches:
    """The places of one claim's terms in a source, whose text has a line for each block."""

    def __init__(self, terms: list[str], text: str, index: WordIndex) -> None:
        self._text = text
        # A wrong number must not make a passage unrelated.
        self._words = {term for term in terms if term.isalpha()} or set(terms)
        found = {term: places for term in terms if (places := index.places(term))}
        hits = sorted([(at, term) for term, places in found.items() for at in places])
        # Two terms that are neighbours in the claim and in the source count once more, at half weight.
        pairs = set(pairwise(terms))
        phrases = [
            (at, f"{a} {b}") for (at, a), (to, b) in pairwise(hits) if to - at <= _PHRASE_CHARS and (a, b) in pairs
        ]
        for at, phrase in phrases:
            found.setdefault(phrase, []).append(at)
        hits = sorted(hits + phrases)
        self._places, self._terms = [at for at, _ in hits], [term for _, term in hits]
        # A term counts for more, the rarer it is. Whole numbers add up the same in any order.
        size = len(text) / MAX_PASSAGE_CHARS
        self._weights = {
            term: round((500 if " " in term else 1000) * log(2 + size / len(places))) for term, places in found.items()
        }

    def support(self, at: int) -> int:
        """Weighs the claim's words near an offset."""
        near = self._words.intersection(self._terms_in(at - _NEAR_CHARS, at + _NEAR_CHARS))
        return sum(map(self._weights.__getitem__, near))

    def best_passage(self) -> BestPassage | None:
        """Returns whole sentences where it can. They are split only around the densest stretches."""
        step = MAX_PASSAGE_CHARS // 2
        stretches = dict.fromkeys([at - at % step for at in self._places])
        densest = sorted(stretches, key=lambda at: -self._weight(at, at + MAX_PASSAGE_CHARS))[:_CANDIDATES]
        around = {span for at in densest for span in self._sentences_around(at)}
        sentences = sorted([span for span in around if self._terms_in(*span)])
        best = max(_windows(sentences), key=lambda span: self._weight(*span), default=None)
        if best is None:
            return None
        in_passage, in_source = self._words.intersection(self._terms_in(*best)), self._words.intersection(self._weights)
        return BestPassage(*_widened(best, sorted(around)), best, len(in_passage), len(in_source), len(self._words))

    def _terms_in(self, start: int, end: int) -> list[str]:
        return self._terms[bisect_left(self._places, start) : bisect_left(self._places, end)]

    def _weight(self, start: int, end: int) -> int:
        return sum(map(self._weights.__getitem__, set(self._terms_in(start, end))))

    def _sentences_around(self, at: int) -> Iterator[Span]:
        """A sentence that is too long for a passage is given as pieces that overlap."""
        text, half = self._text, MAX_PASSAGE_CHARS // 2
        low, high = max(at - MAX_PASSAGE_CHARS, 0), min(at + 2 * MAX_PASSAGE_CHARS, len(text))
        end = low - 1
        for line in text[low:high].split("\n"):
            start, end = end + 1, end + 1 + len(line)
            if end < at - half // 2 or start > at + 3 * half:
                continue
            for left, right in pairwise(sentence_starts(text, start, end)):
                if right - left > MAX_PASSAGE_CHARS:
                    middles = range(left + half, right, half // 2)
                    yield from (word_range(text, left, right, each, each, MAX_PASSAGE_CHARS) for each in middles)
                elif not (left == low > 0 or right == high < len(text)):  # which are cut
                    yield left, right


def _windows(sentences: list[Span]) -> Iterator[Span]:
    """Yields, from each sentence on, the range of as many as fit into a passage."""
    last = 0
    for first, (start, _) in enumerate(sentences):
        last = max(last, first)
        while last + 1 < len(sentences) and sentences[last + 1][1] - start <= MAX_PASSAGE_CHARS:
            last += 1
        yield start, sentences[last][1]


def _widened(passage: Span, sentences: list[Span]) -> Span:
    """Adds the neighbours that fit, since they often say the rest in other words."""
    start, end = passage
    for left, right in sentences:
        end = right if left >= end and right - start <= MAX_PASSAGE_CHARS else end
    return next((left for left, _ in sentences if end - MAX_PASSAGE_CHARS <= left < start), start), end
