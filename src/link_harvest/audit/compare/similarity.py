"""Measures how much text two pages share, and finds the pages that hold a text.

A text is a sample of its shingles' hashes. A shingle weighs less the more pages have it, so a template weighs
nothing. Only pages that share a rare shingle are ever compared, and texts are read from the runs when they are needed.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from heapq import nsmallest
from itertools import islice, repeat
from math import fsum, inf, sqrt

import msgspec

from link_harvest.page.sketch import SKETCH_SIZE

_COUNTED_PAGES = 1000  # a sample of so many tells what a site repeats
_MOST_HOLDERS = 50  # a shingle on more pages than this says nothing about any of them
_INDEX_ENTRIES = 250_000
_FEWEST_KEYS = 16
_BUCKETS = 256
_SHORTLIST = 5
_LONGEST_BLOCK = 300  # so that one edited paragraph cannot outweigh the rest of a page
_LEAST_EVIDENCE = 3  # shingles


class TextSample(msgspec.Struct, frozen=True, gc=False):
    """The smallest hashes of a page's text, in order."""

    hashes: tuple[int, ...]

    @classmethod
    def of_blocks(cls, blocks: dict[int, int]) -> "TextSample":
        """Stands in for a sketch, which format 1 lacks: each block gives hashes in proportion to its length."""
        hashes = {
            (block + part * 0x9E3779B1) & 0xFFFFFFFF
            for block, length in blocks.items()
            for part in range(min(length, _LONGEST_BLOCK) // 8 + 1)
        }
        return cls(tuple(sorted(hashes)[:SKETCH_SIZE]))

    @property
    def limit(self) -> float:
        """The hash up to which the sample is complete."""
        return self.hashes[-1] if len(self.hashes) >= SKETCH_SIZE else inf


def samples(*texts: TextSample) -> list[set[int]]:
    """Returns the part of each text that is sampled in all of them."""
    limit = min(text.limit for text in texts)
    return [set(text.hashes[: bisect_right(text.hashes, limit)]) for text in texts]


def raw_overlap(old: TextSample, new: TextSample) -> "Overlap":
    """Compares two texts with their templates, each shingle weighing the same."""
    before, after = samples(old, new)
    return Overlap(len(before & after), len(before - after), len(after - before))


class Corpus(msgspec.Struct, frozen=True):
    """The texts of one side."""

    pages: Sequence[int]  # those with a text of their own: no listings or duplicates. The best to link to is first.
    text: Callable[[int], TextSample]


class Overlap(msgspec.Struct, frozen=True, gc=False):
    """The weights of what an old page and a new one share and do not share. A word of a page's own weighs 1."""

    kept: float
    lost: float
    gained: float

    @property
    def before(self) -> float:
        return self.kept + self.lost

    @property
    def kept_share(self) -> float:
        return self.kept / self.before if self.kept else 0.0

    @property
    def closeness(self) -> float:
        """The geometric mean of how much of each page is in the other."""
        return self.kept / sqrt(self.before * (self.kept + self.gained)) if self.kept else 0.0


class TextSimilarity:
    """Compares the texts of OLD's pages with those of NEW's."""

    def __init__(self, old: Corpus, new: Corpus) -> None:
        self._old, self._new = old, new
        self._old_text, self._new_text = lru_cache(64)(old.text), lru_cache(64)(new.text)

    def overlap(self, old_page: int, new_page: int) -> Overlap:
        texts = self._old_text(old_page), self._new_text(new_page)
        before, after = samples(*texts)
        sampled = min(1, *(text.limit / 2**32 for text in texts))
        parts = before & after, before - after, after - before
        kept, lost, gained = (self._weigh(part) / sampled for part in parts)
        return Overlap(kept, lost, gained)

    def raw_overlap(self, old_page: int, new_page: int) -> Overlap:
        return raw_overlap(self._old_text(old_page), self._new_text(new_page))

    def candidates(self, old_page: int) -> list[int]:
        """Returns the few pages of NEW that hold most of an old page's text."""
        return self._new_index.holders(self._old_text(old_page).hashes)

    def rival(self, old_page: int, new_page: int) -> int | None:
        """Returns another old page whose text the new page has, if it has next to nothing that only this one had."""
        ours, shown = self._old_text(old_page), self._new_text(new_page)
        gained = sorted(set(shown.hashes).difference(ours.hashes))
        if self._weigh(gained) < _LEAST_EVIDENCE:
            return None
        for other in self._old_index.holders(gained)[:2]:
            own, others, after = samples(ours, self._old_text(other), shown)
            only_own, only_others = own - others, others - own
            has_others = self._weigh(only_others & after) >= max(_LEAST_EVIDENCE, self._weigh(only_others) / 2)
            if has_others and self._weigh(only_own & after) < self._weigh(only_own) / 4:
                return other
        return None

    def _weigh(self, hashes: Iterable[int]) -> float:
        return fsum(map(self._weights.get, hashes, repeat(1.0)))

    @cached_property
    def _weights(self) -> dict[int, float]:
        """The weights that are less than 1."""
        (before, old_template), (after, new_template) = _count(self._old), _count(self._new)
        weights = {}
        for shingle in {shingle for counts in (before, after) for shingle, count in counts.items() if count > 1}:
            fewer, more = sorted((before[shingle], after[shingle]))
            # What several pages repeat on one side only is a section's boilerplate, written anew in the move.
            weights[shingle] = 1 / more if fewer or more < 3 else 0
        # On a very small site, one old page's text at two URLs is on most pages too.
        new_template = [shingle for shingle in new_template if before[shingle] != 1 or after[shingle] > 3]
        return weights | dict.fromkeys(old_template + new_template, 0.0)

    @cached_property
    def _old_index(self) -> "_ShingleIndex":
        return _ShingleIndex(self._old, self._weights)

    @cached_property
    def _new_index(self) -> "_ShingleIndex":
        return _ShingleIndex(self._new, self._weights)


def _count(corpus: Corpus) -> tuple[Counter[int], list[int]]:
    """Returns how many pages have each shingle, and the shingles of the template."""
    step = len(corpus.pages) // _COUNTED_PAGES + 1
    counts: Counter[int] = Counter()
    limits: dict[int, float] = {}
    for text in map(corpus.text, corpus.pages[::step]):
        if text.hashes and (digest := hash(text.hashes)) not in limits:
            limits[digest] = text.limit
            counts.update(text.hashes)
    # A long page's sample leaves out the larger hashes, so only the other pages have a say in those.
    ordered = sorted(limits.values())
    template = [
        shingle
        for shingle, count in counts.items()
        if count > 1 and count * 2 > len(ordered) - bisect_left(ordered, shingle)
    ]
    return counts, template


class _ShingleIndex:
    """Finds the pages that hold a shingle. The more pages there are, the fewer shingles of each it has."""

    def __init__(self, corpus: Corpus, weights: dict[int, float]) -> None:
        self._pages, self._weights = corpus.pages, weights
        self._keys_per_page = max(_FEWEST_KEYS, _INDEX_ENTRIES // (len(corpus.pages) + 1))
        # An entry is a hash and a page's rank in one number, which takes a twentieth of a dict's memory.
        buckets = [array("Q") for _ in range(_BUCKETS)]
        firsts: dict[int, int] = {}
        for rank, page in enumerate(corpus.pages):
            hashes = corpus.text(page).hashes
            if firsts.setdefault(hash(hashes), page) != page:
                continue
            for key in self._keys(hashes, self._keys_per_page):
                buckets[key % _BUCKETS].append(key << 32 | rank)
        self._buckets = [array("Q", sorted(bucket)) for bucket in buckets]

    def holders(self, hashes: Sequence[int]) -> list[int]:
        """Returns the few pages that hold most of these shingles, best first."""
        shared: dict[int, float] = defaultdict(float)
        for key in self._keys(hashes, self._keys_per_page * 2):
            bucket = self._buckets[key % _BUCKETS]
            start = bisect_left(bucket, key << 32)
            if start == len(bucket) or bucket[start] >> 32 != key:
                continue
            count = bisect_left(bucket, key + 1 << 32, start) - start
            for entry in bucket[start : start + count] if count <= _MOST_HOLDERS else ():
                shared[entry & 0xFFFFFFFF] += 1 / count
        best = nsmallest(_SHORTLIST, shared, key=lambda rank: (-shared[rank], rank))
        return [self._pages[rank] for rank in best if shared[rank] * _SHORTLIST >= shared[best[0]]]

    def _keys(self, hashes: Sequence[int], most: int) -> Iterable[int]:
        weights = self._weights
        return islice((key for key in hashes if weights.get(key, 1) * _MOST_HOLDERS >= 1), most)
