"""Finds which of many wildcard patterns a text matches, without trying each of them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class PatternIndex(Generic[T]):
    """A tree of patterns. A pattern is a sequence of literal pieces, with any text between one and the next.

    A search enters only the branches that have matched so far, so patterns that do not match cost it nothing.
    """

    __slots__ = ("_branches", "_lengths", "_values")

    def __init__(self) -> None:
        self._branches: dict[str, PatternIndex[T]] = {}
        self._lengths: tuple[int, ...] = ()  # of the branches' pieces
        self._values: list[T] = []

    def add(self, pieces: Sequence[str], value: T) -> None:
        """Takes two pieces or more. A text must start with the first and end with the last; either may be empty."""
        node = self
        for piece in pieces:
            if piece not in node._branches:
                node._branches[piece] = PatternIndex()
                if len(piece) not in node._lengths:
                    node._lengths += (len(piece),)
            node = node._branches[piece]
        node._values.append(value)

    def matches(self, text: str) -> Iterator[T]:
        """Yields the value of each pattern that matches, once and in no particular order."""
        starts = (text[:length] for length in self._lengths if length <= len(text))
        waiting = [(self._branches[piece], len(piece)) for piece in starts if piece in self._branches]
        while waiting:
            node, start = waiting.pop()
            for piece in node._pieces_to_try(text, start):
                # The first place leaves the most text for the pieces that follow, so no other needs a try.
                if (found := text.find(piece, start)) >= 0:
                    branch = node._branches[piece]
                    if text.endswith(piece):
                        yield from branch._values
                    waiting.append((branch, found + len(piece)))

    def _pieces_to_try(self, text: str, start: int) -> Collection[str]:
        """Goes by the branches or by the parts of the text, whichever are fewer."""
        if len(self._branches) <= len(self._lengths) * (len(text) - start):
            return self._branches
        parts = {text[at : at + length] for length in self._lengths for at in range(start, len(text) - length + 1)}
        return [part for part in parts if part in self._branches]
