"""A site's sections, found from its paths, and how many pages of each have a problem."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

import msgspec

STATES = ("error", "warning", "notice", "fine")

_MOST_SECTIONS = 12
_MOST_SQUARES = 180
_LEAST_NAMESAKES = 8
_STEP = re.compile(r"[^/?#]*/|[^/?#_-]+[_-]")


class Section(msgspec.Struct, frozen=True):
    name: str
    counts: dict[str, int]  # pages by their worst state
    squares: dict[str, int]


class Sections:
    """Directories, and where a site is flat, families of names such as `sql-*`. Paths are relative to the root."""

    def __init__(self, paths: Iterable[str]) -> None:
        groups = {"": list(paths)}
        least = max(2, len(groups[""]) // 100)
        while len(groups) < _MOST_SECTIONS and (parted := _best_part(groups, least)):
            parent, prefix = parted
            groups[prefix] = [path for path in groups[parent] if path.startswith(prefix)]
            groups[parent] = [path for path in groups[parent] if not path.startswith(prefix)]
            if not groups[parent] and parent:
                del groups[parent]
        self._prefixes = sorted(groups)

    def index_of(self, path: str) -> int:
        return max(index for index, prefix in enumerate(self._prefixes) if path.startswith(prefix))

    def picture(self, states: Mapping[str, str], root_path: str) -> tuple[dict[int, Section], int]:
        """The sections that have pages, by index, and how many pages a square stands for."""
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


def _best_part(groups: dict[str, list[str]], least: int) -> tuple[str, str] | None:
    """The group and the longer prefix that would make the largest new section."""
    best: tuple[float, str, str] | None = None
    for parent, paths in groups.items():
        steps = Counter(step[0] for path in paths if (step := _STEP.match(path, len(parent))))
        for step, count in steps.items():
            is_directory = step.endswith("/")
            if count >= (least if is_directory else max(least, _LEAST_NAMESAKES)):
                # The top level comes first, and directories before names.
                worth = count / 4 ** (parent.count("/") + (not is_directory) + parent.endswith(("-", "_")))
                candidate = -worth, parent, parent + step
                best = min(best, candidate) if best else candidate
    return best[1:] if best else None


def _round_up(number: float) -> int:
    return next(step * 10**power for power in range(12) for step in (1, 2, 5) if step * 10**power >= number)
