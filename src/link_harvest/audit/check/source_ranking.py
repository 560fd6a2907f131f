"""Finds the source file that shares the most clues with a built page."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from heapq import nlargest
from typing import Generic, TypeVar

File = TypeVar("File", bound=Hashable)

_MOST_FILES_WITH_A_RARE_CLUE = 32


class FileRanking(Generic[File]):
    """A clue is anything that a page and its source have in common, such as a sentence or the end of a path."""

    def __init__(self) -> None:
        self._holders: defaultdict[Hashable, set[File]] = defaultdict(set)
        self._depths: dict[File, int] = {}
        self._leaders: dict[frozenset[tuple[Hashable, int]], list[File]] = {}

    def add(self, file: File, clues: Iterable[Hashable], depth: int) -> None:
        """Of two files with the same score, the less deep one wins."""
        self._depths[file] = depth
        for clue in clues:
            self._holders[clue].add(file)

    def best(self, weights: Mapping[Hashable, int]) -> File | None:
        """Returns the file whose clues weigh most, or None if two are level."""
        held = [(clue, weight) for clue, weight in weights.items() if clue in self._holders]
        common = frozenset(each for each in held if len(self._holders[each[0]]) > _MOST_FILES_WITH_A_RARE_CLUE)
        # Many pages have the same common clues, so the many files that have those are ranked once.
        if common not in self._leaders:
            self._leaders[common] = self._first_two(self._scores(common))
        scores = self._scores(each for each in held if each not in common)
        for file in {*scores, *self._leaders[common]}:
            scores[file] += sum(weight for clue, weight in common if file in self._holders[clue])
        first = self._first_two(scores)
        is_level = len(first) == 2 and len({(scores[file], self._depths[file]) for file in first}) == 1
        return first[0] if first and not is_level else None

    def _scores(self, clues: Iterable[tuple[Hashable, int]]) -> Counter[File]:
        scores: Counter[File] = Counter()
        for clue, weight in clues:
            for file in self._holders[clue]:
                scores[file] += weight
        return scores

    def _first_two(self, scores: Counter[File]) -> list[File]:
        return nlargest(2, scores, key=lambda file: (scores[file], -self._depths[file]))
