"""Builds the `links` view: in-scope links, one by one or merged, each with its destination's result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import msgspec

from link_harvest.model.outcomes import Outcome
from link_harvest.model.views import AnchorText, CrawledLink
from link_harvest.store.database import explained_errors, temporary_connection
from link_harvest.store.reader import RunReader, decode_places

# CROSS JOIN keeps SQLite to one pass over the edges, which have no index.
_FROM = """
FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id CROSS JOIN targets t ON t.id = s.target_id
CROSS JOIN documents d ON d.id = e.document_id WHERE e.links AND t.in_scope
"""
_EDGES = f"SELECT s.shown, d.shown, d.id, d.depth + 1, t.id, e.places {_FROM}"
_PAGE, _DOCUMENT, _DEPTH, _TARGET = itemgetter(1), itemgetter(2), itemgetter(3), itemgetter(4)

_decode_link = msgspec.msgpack.Decoder(CrawledLink).decode


class _Outcomes:
    def __init__(self, run: RunReader) -> None:
        self.of = lru_cache(maxsize=4096)(lambda target_id: run.target(target_id).outcome)

    def most_relevant(self, target_ids: Iterable[int]) -> Outcome:
        """Picks among merged spellings a failing one, else the response with the fewest redirects."""
        outcomes = map(self.of, sorted(target_ids))
        return min(outcomes, key=lambda each: (not each.failing, each.status is None, len(each.redirects)))


def _link(
    url: str, pages: list[str], count: int, depth: int, anchors: list[AnchorText], outcome: Outcome
) -> CrawledLink:
    first = anchors[0].text if anchors else None
    return CrawledLink(
        url,
        pages,
        count,
        depth,
        first,
        anchors,
        outcome.final_url,
        outcome.status,
        outcome.content_type,
        outcome.skipped,
        outcome.error,
    )


def _links_by_page(edges: Iterable[Any]) -> Iterator[tuple[str, str, int, list[tuple[int, str, Any]]]]:
    """For each URL and page: the URL, the page, the links' depth, and each link's index, anchor and edge."""
    for (url, page, _, depth), spellings in groupby(edges, itemgetter(0, 1, 2, 3)):
        found = [
            (index, anchor, edge)
            for edge in spellings
            for index, anchor in decode_places(edge[5])
            if anchor is not None
        ]
        found.sort()
        yield url, page, depth, found


def count_occurrences(run: RunReader) -> int:
    return run.number(f"SELECT sum(e.links) {_FROM}")


def each_occurrence(run: RunReader) -> Iterator[CrawledLink]:
    outcomes = _Outcomes(run)
    for url, page, depth, found in _links_by_page(run.rows(f"{_EDGES} ORDER BY d.depth, s.shown, d.shown, d.id")):
        for _, anchor, edge in found:
            anchors = [AnchorText(anchor, 1, [page])] if anchor else []
            yield _link(url, [page], 1, depth, anchors, outcomes.of(_TARGET(edge)))


def _edges_by_anchor(edges: list[Any]) -> dict[str, list[Any]]:
    """For each anchor text of one URL, the edge of each link that has it. In the order of first occurrence."""
    found: defaultdict[Any, list[Any]] = defaultdict(list)
    if len(set(map(_DOCUMENT, edges))) == len(edges):  # one spelling on each page, so the places are in order
        for edge in edges:
            for _, anchor in decode_places(edge[5]):
                found[anchor].append(edge)
        found.pop(None, None)
    else:
        for _, _, _, places in _links_by_page(edges):
            for _, anchor, edge in places:
                found[anchor].append(edge)
    return found


def _merged(url: str, edges: list[Any], by_anchor: dict[str, list[Any]], outcomes: _Outcomes) -> CrawledLink:
    anchors = [AnchorText(text or None, len(own := by_anchor[text]), _pages(own)) for text in sorted(by_anchor)]
    anchors.sort(key=attrgetter("count"), reverse=True)
    count = sum(map(len, by_anchor.values()))
    return _link(
        url, _pages(edges), count, min(map(_DEPTH, edges)), anchors, outcomes.most_relevant(set(map(_TARGET, edges)))
    )


def _pages(edges: list[Any]) -> list[str]:
    return [_PAGE(edges[0])] if len(edges) == 1 else list(dict.fromkeys(map(_PAGE, edges)))


class MergedLinks:
    """Holds merged links in a temporary table, since they merge in URL order but are shown by depth."""

    def __init__(self, run: RunReader, *, by_anchor: bool) -> None:
        self._spool = temporary_connection()
        with explained_errors(None):
            self._spool.execute("CREATE TABLE links (depth INTEGER, link BLOB)")
            rows = ((link.depth, msgspec.msgpack.encode(link)) for link in self._merge(run, by_anchor))
            self.count = self._spool.executemany("INSERT INTO links VALUES (?, ?)", rows).rowcount
            self._spool.execute("CREATE INDEX by_depth ON links (depth)")

    @staticmethod
    def _merge(run: RunReader, by_anchor: bool) -> Iterator[CrawledLink]:
        outcomes = _Outcomes(run)
        for url, group in groupby(run.rows(f"{_EDGES} ORDER BY s.shown, d.shown, d.id"), itemgetter(0)):
            edges = list(group)
            anchors = _edges_by_anchor(edges)
            if by_anchor:
                yield from (_merged(url, own, {text: own}, outcomes) for text, own in anchors.items())
            else:
                yield _merged(url, edges, anchors, outcomes)

    def __iter__(self) -> Iterator[CrawledLink]:
        with explained_errors(None):
            for (packed,) in self._spool.execute("SELECT link FROM links ORDER BY depth, rowid"):
                yield _decode_link(packed)

    def close(self) -> None:
        self._spool.close()
