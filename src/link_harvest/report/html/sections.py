"""Divides a site into sections by its paths, and counts the pages of each that have a problem."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

import msgspec

from link_harvest.patterns import lazy_pattern

STATES = ("error", "warning", "notice", "fine")

_MOST_SECTIONS = 12
_MOST_SQUARES = 180
_SMALLEST_FAMILY = 8
_STEP = lazy_pattern(r"[^/?#]*/|[^/?#_-]+[_-]")


class Section(msgspec.Struct, frozen=True):
    """A row of the picture of the site."""

    name: str
    counts: dict[str, int]  # pages by their worst state
    squares: dict[str, int]


class Sections:
    """Directories, and where a site is flat, families of names such as `sql-*`. Paths are relative to the root."""

    def __init__(self, paths: Iterable[str]) -> None:
        groups = {"": list(paths)}
        total = len(groups[""])
        while len(groups) < _MOST_SECTIONS and (parted := _best_part(groups, total)):
            parent, prefix = parted
            groups[prefix] = [path for path in groups[parent] if path.startswith(prefix)]
            groups[parent] = [path for path in groups[parent] if not path.startswith(prefix)]
            if not groups[parent] and parent:
                del groups[parent]
        self._prefixes = sorted(groups)

    def index_of(self, path: str) -> int:
        return max(index for index, prefix in enumerate(self._prefixes) if path.startswith(prefix))

    def picture(self, states: Mapping[str, str], root_path: str) -> tuple[dict[int, Section], int]:
        """Returns the sections that have pages, by index, and how many pages a square stands for."""
        tallies: dict[int, Counter[str]] = defaultdict(Counter)
        for path, state in states.items():
            tallies[self.index_of(path)][state] += 1
        scale = _round_up(max((tally.total() for tally in tallies.values()), default=1) / _MOST_SQUARES)
        sections = {}
        for index, tally in sorted(tallies.items()):
            prefix = self._prefixes[index]
            name = unquote(root_path + prefix) + ("*" if prefix.endswith(("-", "_")) else "")
            counts = {state: tally[state] for state in STATES if tally[state]}
            # Rounded up, so that one bad page among thousands still shows.
            sections[index] = Section(name, counts, {state: math.ceil(n / scale) for state, n in counts.items()})
        return sections, scale


def square_side(sections: Iterable[Section]) -> int:
    """In pixels: the fewer the squares, the larger."""
    most = max((sum(section.squares.values()) for section in sections), default=0)
    return 30 if most <= 9 else 18 if most <= 45 else 10


def _best_part(groups: dict[str, list[str]], total: int) -> tuple[str, str] | None:
    """Returns the group and the longer prefix that would make the largest new section. Only a big group is split."""
    candidates = []
    for parent, paths in groups.items():
        if parent.endswith(("-", "_")) or (parent and len(paths) * 3 < total):
            continue
        steps = Counter(found[0] for path in paths if (found := _STEP.match(path, len(parent))))
        for step, count in steps.items():
            if step.endswith("/") and count >= (2 if parent else 1):
                candidates.append((-count / (1 + 3 * parent.count("/")), parent, parent + step))
            elif count >= _SMALLEST_FAMILY and len(paths) * 2 > total and count * 4 < len(paths) * 3:
                candidates.append((-count / 4, parent, parent + step))
    return min(candidates)[1:] if candidates else None


def _round_up(number: float) -> int:
    steps: Iterable[int] = (step * 10**power for power in range(12) for step in (1, 2, 5))
    return next(step for step in steps if step >= number)
