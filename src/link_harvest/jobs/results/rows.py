"""Provides a sequence that reads its rows from the run on demand."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TypeVar, overload

Row = TypeVar("Row")


class Rows(Sequence[Row]):
    """A sequence that reads its rows from a run file as they are needed.

    Iterating, and indexing in rising order, take one pass; a step back starts a new one.
    """

    def __init__(self, read: Callable[[], Iterator[Row]], count: Callable[[], int]) -> None:
        self._read = read
        self._count = cache(count)
        self._cursor: tuple[int, Row, Iterator[Row]] | None = None

    def __iter__(self) -> Iterator[Row]:
        return self._read()

    def __reversed__(self) -> Iterator[Row]:
        return reversed(list(self))

    def __len__(self) -> int:
        return self._count()

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            return self._at(wanted)
        return [self._at(each) for each in sorted(wanted)][:: 1 if wanted.step > 0 else -1]

    def _at(self, index: int) -> Row:
        if self._cursor and self._cursor[0] == index:
            return self._cursor[1]
        passed, rest = (
            (self._cursor[0] + 1, self._cursor[2]) if self._cursor and self._cursor[0] < index else (0, self._read())
        )
        self._cursor = index, next(islice(rest, index - passed, None)), rest
        return self._cursor[1]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Rows | list)
            and len(self) == len(other)
            and all(a == b for a, b in zip(self, other, strict=True))
        )

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<{len(self)} rows>"
