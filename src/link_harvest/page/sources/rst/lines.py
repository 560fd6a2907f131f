"""Lines for docutils, which copies the whole rest of the text for each list and each directive."""

from collections.abc import Iterator
from typing import Any

from docutils.statemachine import StringList

_MOST_COPIED = 256  # lines; a short list is quicker to copy than to read through a view


class SharedLines(StringList):
    """Shares its lines with a slice that runs to its end."""

    data: Any
    items: Any

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.data[index]
        start = index.start or 0
        lines = SharedLines(parent=self, parent_offset=start)
        if index.stop is None and start >= 0:
            lines.data, lines.items = _rest(self.data, start), _rest(self.items, start)
        else:
            lines.data, lines.items = self.data[index], self.items[index]
        return lines

    def __iter__(self) -> Iterator[str]:
        lines: list[str] = self.data[:]
        return iter(lines)

    def get_2D_block(self, top: int, left: int, bottom: int, right: int, strip_indent: bool = True) -> StringList:
        """Cuts a table's cell out first, since docutils would measure each character of its whole row."""
        row = self[top:bottom]
        if all(map(str.isascii, row.data)):
            row.data = [line[left:right] for line in row.data]
            left, right = 0, right - left
        return StringList.get_2D_block(row, 0, left, len(row), right, strip_indent)

    def trim_start(self, n: int = 1) -> None:
        self.data, self.items = _rest(self.data, n), _rest(self.items, n)
        if self.parent:
            self.parent_offset = (self.parent_offset or 0) + n


class _ListRest:
    """A list from some index on. It becomes a copy when it is changed."""

    __slots__ = ("is_shared", "start", "whole")

    def __init__(self, whole: list[Any], start: int) -> None:
        self.whole, self.start, self.is_shared = whole, start, True

    def __len__(self) -> int:
        return len(self.whole) - self.start

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            start, stop, _ = index.indices(len(self))
            return self.whole[self.start + start : self.start + stop]
        return self.whole[self.start + index if index >= 0 else index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._own()[index] = value

    def __delitem__(self, index: int | slice) -> None:
        del self._own()[index]

    def pop(self, index: int) -> Any:
        return self._own().pop(index)

    def _own(self) -> list[Any]:
        if self.is_shared:
            self.whole, self.start, self.is_shared = self.whole[self.start :], 0, False
        return self.whole


def _rest(items: list[Any] | _ListRest, start: int) -> Any:
    if len(items) - start <= _MOST_COPIED:
        return items[start:]
    return _ListRest(items.whole, items.start + start) if isinstance(items, _ListRest) else _ListRest(items, start)
