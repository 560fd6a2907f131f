"""Finds where a lost page went, by its blocks of text. Only pages that share a rare block are ever compared."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from heapq import nsmallest

import msgspec

MIN_SCORE = 0.5

_SHORTLIST = 5
_MOST_HOLDERS = 50  # a block on more pages than this says nothing about any of them
_LONGEST_BLOCK = 300  # so that one edited paragraph cannot outweigh the rest of a page
_TITLE_SHARE = 0.4  # of what the text leaves in doubt; a title alone stays under MIN_SCORE
_TWIN_SCORE = 0.9
_TITLE_PARTS = re.compile(r"\s+[-–—|·•:»]+\s+")

Blocks = dict[int, int]  # the length of each block, by its hash


class Corpus(msgspec.Struct, frozen=True):
    """One side's pages. Their blocks are read when needed, and only those that bear on a lost page are held."""

    titles: dict[int, str | None]  # by page; of pages with the same text, the first stands for all
    blocks: Callable[[int], Blocks]


class _Index:
    """Which pages hold each of the wanted blocks."""

    def __init__(self, corpus: Corpus, wanted: Collection[int]) -> None:
        self.holders: dict[int, list[int]] = defaultdict(list)
        self.original: dict[int, int] = {}
        firsts: dict[int, int] = {}
        for page in corpus.titles:
            blocks = corpus.blocks(page)
            self.original[page] = firsts.setdefault(hash(frozenset(blocks)), page)
            if self.original[page] == page:
                for block in blocks:
                    if block in wanted and len(self.holders[block]) <= _MOST_HOLDERS:
                        self.holders[block].append(page)
        self.template_count = min(max(2, len(firsts) // 2 + 1), _MOST_HOLDERS + 1)

    def count(self, block: int) -> int:
        return len(self.holders.get(block, ()))

    def sharing(self, weights: dict[int, float]) -> list[int]:
        """The few pages that hold the most of this text."""
        shared: dict[int, float] = defaultdict(float)
        for block, weight in weights.items():
            for page in self.holders.get(block, ()):
                shared[page] += weight
        return nsmallest(_SHORTLIST, shared, key=lambda page: (-shared[page], page))


class _BlockWeights:
    """A block weighs its length, divided among the pages that hold it. The templates weigh nothing."""

    def __init__(self, old: Corpus, new: Corpus, wanted: Collection[int]) -> None:
        self.old, self.new = _Index(old, wanted), _Index(new, wanted)

    def weigh(self, blocks: Blocks) -> dict[int, float]:
        weights = {}
        for block, length in blocks.items():
            before, after = self.old.count(block), self.new.count(block)
            is_template = before >= self.old.template_count or after >= self.new.template_count
            # What several pages repeat on one side only is a section's menu, made anew in the move.
            if not is_template and (max(before, after) < 3 or min(before, after)):
                weights[block] = min(length, _LONGEST_BLOCK) / max(before, after, 1)
        return weights


def best_matches(old: Corpus, new: Corpus, lost: Collection[int]) -> dict[int, tuple[int, float]]:
    """For each `lost` page of `old` that has one, the closest page of `new` and a score from MIN_SCORE to 1."""
    if not lost:
        return {}
    wanted = {block for page in lost for block in old.blocks(page)}
    block_weights = _BlockWeights(old, new, wanted)
    shortlists = {page: block_weights.new.sharing(block_weights.weigh(old.blocks(page))) for page in lost}
    # What else the candidates hold is known only now, and needs weights too.
    wanted.update(block for page in set().union(*shortlists.values()) for block in new.blocks(page))
    del block_weights
    matcher = _Matcher(old, new, _BlockWeights(old, new, wanted))
    return {page: match for page in lost if (match := matcher.best(page, shortlists[page]))}


class _Matcher:
    def __init__(self, old: Corpus, new: Corpus, block_weights: _BlockWeights) -> None:
        self._old, self._new, self._block_weights = old, new, block_weights
        self._old_names, self._new_names = _names(old, block_weights.old), _names(new, block_weights.new)
        self._totals: dict[int, float] = {}

    def best(self, page: int, candidates: list[int]) -> tuple[int, float] | None:
        weights = self._block_weights.weigh(self._old.blocks(page))
        names = self._old_names.get(self._block_weights.old.original[page], set())
        scored = []
        for candidate in candidates:
            score = self._closeness(weights, candidate)
            if names & self._new_names.get(candidate, set()):
                score += (1 - score) * _TITLE_SHARE
            scored.append((score, candidate))
        for score, candidate in sorted(scored, key=lambda pair: -pair[0]):
            if score >= _TWIN_SCORE or (score >= MIN_SCORE and not self._is_anothers(weights, candidate)):
                return candidate, round(score, 2)
        return None

    def _closeness(self, weights: dict[int, float], candidate: int) -> float:
        """The geometric mean of how much of each page is in the other."""
        holders = self._block_weights.new.holders
        shared = sum(weight for block, weight in weights.items() if candidate in holders.get(block, ()))
        if candidate not in self._totals:
            self._totals[candidate] = sum(self._block_weights.weigh(self._new.blocks(candidate)).values())
        return shared / math.sqrt(sum(weights.values()) * self._totals[candidate]) if shared else 0

    def _is_anothers(self, weights: dict[int, float], candidate: int) -> bool:
        """Whether the candidate is a sibling of the lost page, and has only what the two always had in common."""
        theirs = self._block_weights.weigh(self._new.blocks(candidate))
        holders = self._block_weights.old.holders
        for sibling in self._block_weights.old.sharing(theirs)[:1]:
            explained = {block for block in theirs if sibling in holders.get(block, ())}
            own = _total(theirs, theirs.keys() & weights.keys() - explained)
            only_siblings = _total(theirs, explained - weights.keys())
            return only_siblings > 0 and own < sum(weights.values()) / 4
        return False


def _total(weights: dict[int, float], blocks: Iterable[int]) -> float:
    return math.fsum(weights[block] for block in blocks)


def title_parts(title: str | None) -> set[str]:
    return set(_TITLE_PARTS.split(title[:_LONGEST_BLOCK].casefold())) if title else set()


def _names(corpus: Corpus, index: _Index) -> dict[int, set[str]]:
    """The parts of each page's title that no other page has: "Calibration", of "Calibration | Tidegauge"."""
    parts = {page: title_parts(title) for page, title in corpus.titles.items() if index.original[page] == page}
    counts = Counter(part for own in parts.values() for part in own)
    return {page: {part for part in own if counts[part] == 1} for page, own in parts.items()}
