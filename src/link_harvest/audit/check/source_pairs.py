"""Pairs the links of a built page with links of the sources, the most alike first.

Scoring every pair would cost the square of a link's repeats. So each way to be alike, from the best down, is a key
under which a link looks up the first source that is still free.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec

_INDEXES_KEPT = 256  # enough for the templates that every page draws on


class LinkTraits(msgspec.Struct, frozen=True):
    """The traits by which a built link is matched with its source."""

    number: int
    line: int | None
    is_hyperlink: bool
    in_template: bool
    targets: frozenset[str]
    anchor: str
    sentence: str
    heading: str


class _HasLinks(Hashable, Protocol):
    links: list[LinkTraits]
    is_html: bool


File = TypeVar("File", bound=_HasLinks)


class _Likeness(NamedTuple):
    """The traits in which two links agree, at least."""

    target: bool = False
    anchor: bool = False
    sentence: bool = False
    heading: bool = False
    kind: bool = True  # both are hyperlinks, or neither is

    @property
    def score(self) -> int:
        return self.kind * (8 * self.target + 4 * self.anchor + 6 * self.sentence + 2 * self.heading)

    def keys(self, link: LinkTraits) -> list[Hashable]:
        """Two links are alike in this way if they share a key."""
        if (self.sentence and not link.sentence) or not (self.target or link.anchor):
            return []
        rest = (
            self.anchor and link.anchor,
            self.sentence and link.sentence,
            self.heading and link.heading,
            self.kind and link.is_hyperlink,
        )
        return [(target, *rest) for target in link.targets] if self.target else [rest]


_Ranking = dict[int, list[_Likeness]]


def _ranking(ways: Iterable[_Likeness], bonus: int = 0) -> _Ranking:
    ranking: _Ranking = {}
    for way in ways:
        ranking.setdefault(way.score + bonus, []).append(way)
    return ranking


# Two things must agree, of which one is the destination or the anchor.
_WAYS = [_Likeness(*agree) for agree in product((True, False), repeat=4) if any(agree[:2]) and sum(agree) > 1]
_IN_SENTENCE = [way for way in _WAYS if way.sentence]
_TARGET_IN_SENTENCE = _Likeness(target=True, sentence=True)
_ANCHOR_IN_SENTENCE = _Likeness(anchor=True, sentence=True)
_SAME_LINK = _Likeness(target=True, anchor=True, kind=False)
_SAME_UNDER_HEADING = _SAME_LINK._replace(heading=True)

_OWN_FILE = _ranking(_WAYS, bonus=1)
_OWN_FILE_FOR_TEMPLATE = _ranking(_IN_SENTENCE, bonus=1)
_BY_SENTENCE = _ranking(_IN_SENTENCE)
_BY_HEADING = _ranking([_SAME_UNDER_HEADING._replace(kind=True), _SAME_UNDER_HEADING])
_BY_LINK = _ranking([_SAME_UNDER_HEADING._replace(kind=True), _SAME_LINK._replace(kind=True), _SAME_LINK])
_SCORES = sorted({*_OWN_FILE, *_BY_SENTENCE, *_BY_LINK}, reverse=True)


class SourcePairs(Generic[File]):
    """Holds the links of all the source files."""

    def __init__(self, files: Iterable[File]) -> None:
        self._index = lru_cache(_INDEXES_KEPT)(_index)
        # The files that have each key; no more than two, since it only matters whether there is a second.
        self._holders: defaultdict[_Likeness, dict[Hashable, tuple[File, ...]]] = defaultdict(dict)
        for file in files:
            for way in (_TARGET_IN_SENTENCE, _ANCHOR_IN_SENTENCE, _SAME_LINK if file.is_html else _SAME_UNDER_HEADING):
                holders, alone = self._holders[way], (file,)
                for key in {key for link in file.links for key in way.keys(link)}:
                    holders[key] = (holders[key][0], file) if key in holders else alone

    def of(self, links: Sequence[LinkTraits], own: File | None) -> Iterator[tuple[LinkTraits, File, LinkTraits]]:
        """Yields each link that has a source, with it. `own` is the file that the page was built from.

        Each source is used once: of two like links the first is the first, and a menu's copy is none.
        """
        choices = {link.number: list(self._choices(link, own)) for link in links}
        waiting = {link.number: link for link in links if choices[link.number]}
        used: set[tuple[File, int]] = set()
        passed: Counter[Hashable] = Counter()  # how many sources under a key are known to be used

        def free_sources(link: LinkTraits, file: File, ways: Iterable[_Likeness]) -> Iterator[LinkTraits]:
            for way in ways:
                for key in way.keys(link):
                    if sources := self._index(file, way).get(key):
                        at = passed[file, way, key]
                        while at < len(sources) and (file, sources[at].number) in used:
                            passed[file, way, key] = at = at + 1
                        yield from sources[at : at + 1]

        # A source that is more alike than a key says is never found under it: it is used, or it was this link's.
        for score in _SCORES:
            for link in list(waiting.values()):
                for file, ranking in choices[link.number]:
                    if score in ranking and (free := list(free_sources(link, file, ranking[score]))):
                        source = min(free, key=lambda each: each.number)
                        used.add((file, source.number))
                        del waiting[link.number]
                        yield link, file, source
                        break

    def _choices(self, link: LinkTraits, own: File | None) -> Iterator[tuple[File, _Ranking]]:
        if own:
            yield own, _OWN_FILE_FOR_TEMPLATE if link.in_template else _OWN_FILE
        # In another file, such as an include or a template, only if no second file has it too.
        if files := self._files_with(link, _TARGET_IN_SENTENCE, _ANCHOR_IN_SENTENCE):
            if len(files) == 1:
                yield files.pop(), _BY_SENTENCE
            return
        files = self._files_with(link, _SAME_LINK)
        if link.heading and not link.in_template:
            files |= self._files_with(link, _SAME_UNDER_HEADING)
        if len(files) == 1:
            yield (file := files.pop()), _BY_LINK if file.is_html else _BY_HEADING

    def _files_with(self, link: LinkTraits, *ways: _Likeness) -> set[File]:
        return {file for way in ways for key in way.keys(link) for file in self._holders[way].get(key, ())}


def _index(file: _HasLinks, way: _Likeness) -> dict[Hashable, list[LinkTraits]]:
    index = defaultdict(list)
    for link in file.links:
        for key in way.keys(link):
            index[key].append(link)
    return index
