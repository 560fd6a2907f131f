"""Finds the blocks of text that differ between two versions of a page, and pairs each with what took its place."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import msgspec

from link_harvest.model.profiles import BlockRole
from link_harvest.patterns import lazy_pattern

_DIGIT = lazy_pattern(r"\d")


class Wording(NamedTuple):
    """A page's blocks of text."""

    blocks: list[str]
    roles: bytes

    @property
    def main(self) -> list[str]:
        return [text for text, role in zip(*self, strict=False) if role == BlockRole.MAIN]


class TextEdit(msgspec.Struct, frozen=True):
    """A block that was edited, added or removed."""

    old: str | None
    new: str | None
    in_main: bool
    place: str  # the last block before it that stayed

    @property
    def texts(self) -> tuple[str | None, str | None]:
        return self.old, self.new

    @property
    def is_numeric(self) -> bool:
        """Whether only words with a digit differ."""
        return bool(self.old and self.new and shape_of(self.old) == shape_of(self.new))


class _PlacedBlock(msgspec.Struct, eq=False):
    text: str
    role: int
    previous: str
    index: int
    place: str = ""


# Each step takes linear time. difflib is quadratic on a long table in which many rows change.
_UNCHANGED: tuple[Callable[[_PlacedBlock], Hashable], ...] = (
    lambda block: (block.previous, block.text),
    lambda block: block.text,
)
_EDITED: tuple[Callable[[_PlacedBlock], Hashable], ...] = (
    lambda block: (block.place, shape_of(block.text)),
    lambda block: (block.place, *block.text.split()[:2]),
    lambda block: (block.place, *block.text.split()[-2:]),
)


def shape_of(text: str) -> str:
    return " ".join("0" if _DIGIT.search(word) else word for word in text.split())


def find_passages(
    old: Wording, new: Wording, plain_old: Callable[[str], str], plain_new: Callable[[str], str]
) -> list[TextEdit]:
    """A block that only moved is none, and neither is one that the two functions make the same or empty."""
    all_old, all_new = lost, gained = _blocks(old), _blocks(new)
    for key in _UNCHANGED:
        _, lost, gained = _paired(lost, gained, key)
    _set_places(all_old, set(lost))
    _set_places(all_new, set(gained))
    plain = {block: form(block.text) for some, form in ((lost, plain_old), (gained, plain_new)) for block in some}
    _, lost, gained = _paired(lost, gained, plain.get)
    lost, gained = ([each for each in some if each.role != BlockRole.LINKS and plain[each]] for some in (lost, gained))
    earlier: dict[_PlacedBlock, str] = {}
    shown = gained
    room = Counter(block.place for block in lost)
    room.subtract(block.place for block in gained)
    # Where as many blocks of the main text came as went, their order says more than their first words.
    for key in (lambda block: block if room[block.place] or block.role != BlockRole.MAIN else block.place, *_EDITED):
        pairs, lost, gained = _paired(lost, gained, key)
        earlier |= {after: before.text for before, after in pairs}
    rows: list[tuple[_PlacedBlock, str | None, str | None]] = [(block, block.text, None) for block in lost]
    rows += [(block, earlier.get(block), block.text) for block in shown]
    return [
        TextEdit(was, now, block.role == BlockRole.MAIN, block.place)
        for block, was, now in sorted(rows, key=lambda row: row[0].index)
    ]


def _blocks(page: Wording) -> list[_PlacedBlock]:
    return list(map(_PlacedBlock, page.blocks, page.roles, ["", *page.blocks], range(len(page.blocks))))


def _set_places(blocks: Iterable[_PlacedBlock], changed: set[_PlacedBlock]) -> None:
    place = ""
    for block in blocks:
        block.place = place
        if block not in changed:
            place = block.text


def _paired(
    old: list[_PlacedBlock], new: list[_PlacedBlock], key: Callable[[_PlacedBlock], Hashable]
) -> tuple[list[tuple[_PlacedBlock, _PlacedBlock]], list[_PlacedBlock], list[_PlacedBlock]]:
    """Pairs the blocks with one key in their order. Returns the pairs, and the blocks of each side that are left."""
    waiting: defaultdict[Hashable, deque[_PlacedBlock]] = defaultdict(deque)
    for block in old:
        waiting[key(block)].append(block)
    pairs = [(partners.popleft(), block) for block in new if (partners := waiting.get(key(block)))]
    taken = {block for pair in pairs for block in pair}
    return pairs, [block for block in old if block not in taken], [block for block in new if block not in taken]
