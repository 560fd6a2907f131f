"""Evaluates the trained model: weights for words, and boosted trees over features.

All arithmetic on trained values is in integers, so every machine gives the same verdict.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, reduce
from itertools import accumulate, repeat
from operator import and_, getitem, or_
from pathlib import Path
from typing import Any

import msgspec

MODEL_FILE = Path(__file__).with_name("model.json")

SCALE = 128  # stored integers for one unit of log-odds


class Features(msgspec.Struct):
    """The model's input for a page, a block or a link. Each set of words becomes a number: the sum of its weights."""

    numbers: dict[str, float]
    words: Mapping[str, Collection[str]] = {}


class Parameters(msgspec.Struct):
    """The contents of model.json."""

    credit: str
    threshold: int  # a link whose leaves add up to more is main text
    weights: dict[str, dict[str, int]]  # by feature, then word
    trees: list[Any]  # a leaf's value (0 or more), or [feature, limit, tree if at most the limit, tree if over it]


class Model:
    """Walks all trees at once, which in Python is much faster than walking each.

    An integer holds one bit for each leaf of every tree. A feature's value clears the leaves that it cannot reach, so
    after all features one leaf of each tree is left. The links of a block share the work for the block and the page.
    """

    def __init__(self, parameters: Parameters) -> None:
        self._threshold = parameters.threshold
        self._weights = parameters.weights
        values: list[int] = []
        splits: defaultdict[str, defaultdict[float, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))

        def add(tree: Any) -> int:
            if isinstance(tree, int):
                values.append(tree)
                return 1 << (len(values) - 1)
            feature, limit, at_most, over = tree
            sides, left, right = splits[feature][limit], add(at_most), add(over)
            sides[0] |= left
            sides[1] |= right
            return left | right

        self.all_leaves = sum(map(add, parameters.trees))
        self._reachable = {feature: self._by_interval(by_limit) for feature, by_limit in splits.items()}
        self._columns: dict[tuple[str, ...], tuple[list[list[float]], list[list[int]]]] = {}  # in a caller's order
        # For each binary digit, the leaves whose value has it. Counting those that are left adds up their values.
        self._digits = [
            int("".join(["01"[value >> digit & 1] for value in reversed(values)]), 2)
            for digit in range(max(values).bit_length())
        ]

    def _by_interval(self, splits: Mapping[float, list[int]]) -> tuple[list[float], list[int]]:
        """Returns a feature's limits, and the leaves that a value in each interval between them can reach."""
        limits = sorted(map(float, splits))
        passed = accumulate((splits[limit][0] for limit in limits), or_, initial=0)
        ahead = list(accumulate((splits[limit][1] for limit in reversed(limits)), or_, initial=0))
        return limits, [self.all_leaves ^ (left | right) for left, right in zip(passed, reversed(ahead), strict=True)]

    def narrow(self, leaves: int, features: Features) -> int:
        """Returns those of `leaves` that the features can reach."""
        numbers, words = features.numbers, features.words
        names = (*numbers, *words)
        if names not in self._columns:
            found = [self._reachable.get(name, ([], [self.all_leaves])) for name in names]
            self._columns[names] = [limits for limits, _ in found], [masks for _, masks in found]
        limits, masks = self._columns[names]
        sums = [sum(map(self._weights[name].get, each, repeat(0))) for name, each in words.items()]
        intervals = map(bisect_left, limits, map(float, (*numbers.values(), *sums)))
        return reduce(and_, map(getitem, masks, intervals), leaves)

    def score(self, leaves: int) -> int:
        """Adds up the leaves that all features have left. More than 0 means main text."""
        return (
            sum([(leaves & having).bit_count() << digit for digit, having in enumerate(self._digits)]) - self._threshold
        )


@cache
def load_model() -> Model:
    return Model(msgspec.json.decode(MODEL_FILE.read_bytes(), type=Parameters))
