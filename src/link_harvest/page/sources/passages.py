"""Text that was cut from a source file or rewritten, and the way back to its lines and columns."""

from bisect import bisect_right
from collections.abc import Iterable

Edit = tuple[int, int, bytes]  # the start and end of what is replaced, and its replacement


class Passage:
    """UTF-8 text that knows where each of its bytes stands in the file."""

    def __init__(self, data: bytes, parent: "Passage | None" = None) -> None:
        self.data = data
        self._parent = parent
        self._starts = [0]
        self._origins = [0]

    def joined(self, pieces: Iterable[tuple[int, bytes]]) -> "Passage":
        """Makes a passage of pieces, each with its offset in this one."""
        passage, parts, size = Passage(b"", self), [], 0
        for origin, piece in pieces:
            passage._starts.append(size)
            passage._origins.append(origin)
            parts.append(piece)
            size += len(piece)
        passage.data = b"".join(parts)
        return passage

    def edited(self, edits: Iterable[Edit]) -> "Passage":
        """The edits are in order, and do not overlap."""
        pieces, kept = [], 0
        for start, end, replacement in edits:
            pieces += [(kept, self.data[kept:start]), (start, replacement)]
            kept = end
        return self.joined([*pieces, (kept, self.data[kept:])]) if pieces else self

    def origin(self, offset: int) -> int:
        """Returns the offset in the file."""
        if self._parent is None:
            return offset
        index = bisect_right(self._starts, offset) - 1
        return self._parent.origin(self._origins[index] + offset - self._starts[index])


class Cursor:
    """Turns offsets into lines and columns, at the cost of the distance from the last one."""

    def __init__(self, data: bytes, first_line: int) -> None:
        self._data = data
        self._line, self._line_offset = first_line, 0
        self._column, self._column_offset = 1, 0

    def line(self, offset: int) -> int:
        """Counts from 0."""
        last, self._line_offset = self._line_offset, offset
        self._line += (
            self._data.count(b"\n", last, offset) if offset >= last else -self._data.count(b"\n", offset, last)
        )
        return self._line

    def column(self, offset: int) -> int:
        """Counts characters, from 1."""
        data, start = self._data, self._column_offset
        if offset < start or data.find(b"\n", start, offset) >= 0:
            self._column, start = 1, data.rfind(b"\n", 0, offset) + 1
        self._column += len(data[start:offset].decode(errors="ignore"))
        self._column_offset = offset
        return self._column
