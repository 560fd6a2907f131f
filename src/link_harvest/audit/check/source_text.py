"""Finds the line of a link that its source file does not write as a link, such as a cross-reference role."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from contextlib import suppress

from link_harvest.errors import InputError
from link_harvest.model.records import Occurrence
from link_harvest.text.files import read_text

_WORD = re.compile(r"[^\W_]+")
_NEIGHBOURS = 4  # words on each side of the anchor
_MIN_NEIGHBOURS = 3
_MARKUP_WORDS = 8  # the source has the role's name and its target among them
_REACH = _NEIGHBOURS + _MARKUP_WORDS


class SourceText:
    """The words of one source file, with their lines."""

    def __init__(self, path: str) -> None:
        self._words: list[str] = []
        self._lines: list[int] = []
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        self._found: dict[tuple[str, str, str], int | None] = {}
        with suppress(InputError):
            for number, line in enumerate(read_text(path, "the source").split("\n"), 1):
                for word in _words(line):
                    self._positions[word].append(len(self._words))
                    self._words.append(word)
                    self._lines.append(number)

    def line_of(self, link: Occurrence) -> int | None:
        """Returns the one line on which the anchor stands among the words of its sentence."""
        anchor = _words(link.anchor)
        if not anchor or link.anchor_start is None:
            return None
        before = _words(link.context[: link.anchor_start])[-_NEIGHBOURS:]
        after = _words(link.context[link.anchor_start + len(link.anchor) :])[:_NEIGHBOURS]
        if len(before) + len(after) < _MIN_NEIGHBOURS:
            return None
        key = " ".join(before), " ".join(anchor), " ".join(after)
        if key not in self._found:
            self._found[key] = self._closest_line(before, anchor, after)
        return self._found[key]

    def _closest_line(self, before: list[str], anchor: list[str], after: list[str]) -> int | None:
        gaps = defaultdict(set)
        for start in self._starts(before + anchor + after, anchor):
            end = start + len(anchor)
            if self._words[start:end] == anchor:
                left = _gap(before[::-1], self._words[max(0, start - _REACH) : start][::-1])
                right = _gap(after, self._words[end : end + _REACH])
                if left is not None and right is not None:
                    gaps[left + right].add(self._lines[start])
        lines = gaps[min(gaps)] if gaps else set()
        return lines.pop() if len(lines) == 1 else None

    def _starts(self, words: list[str], anchor: list[str]) -> set[int]:
        """Returns where the anchor may start: near the rarest of the words, since it may itself be everywhere."""
        starts = self._positions.get(anchor[0], [])
        return {
            start
            for at in min((self._positions.get(word, []) for word in words), key=len)
            for start in starts[bisect_left(starts, at - _REACH - len(anchor)) : bisect_right(starts, at + _REACH)]
        }


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _gap(wanted: list[str], words: list[str]) -> int | None:
    """Counts the other words that lie among the wanted ones; None if those do not all follow in order."""
    position = 0
    for word in wanted:
        if word not in words[position:]:
            return None
        position = words.index(word, position) + 1
    return position - len(wanted)
