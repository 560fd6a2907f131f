"""The `links` view: in-scope links, one by one or merged, each with its destination's answer."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from link_harvest.model.views import AnchorText, CrawledLink
from link_harvest.store.database import explained_errors, temporary_connection
from link_harvest.store.facts import Outcome
from link_harvest.store.reader import RunReader, decode_places

# CROSS JOIN keeps SQLite to one pass over the edges, which have no index.
_FROM = """
FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id CROSS JOIN targets t ON t.id = s.target_id
CROSS JOIN documents d ON d.id = e.document_id WHERE e.links AND t.in_scope
"""
_EDGES = f"SELECT s.shown, d.shown, d.id, d.depth + 1, t.id, e.places {_FROM}"

_decode_link = msgspec.msgpack.Decoder(CrawledLink).decode


class _Outcomes:
    def __init__(self, run: RunReader) -> None:
        self.of = lru_cache(maxsize=4096)(lambda target_id: run.target(target_id).outcome)

    def telling(self, target_ids: Iterable[int]) -> Outcome:
        """Of merged spellings, a failing one; else one that answered, without a detour if there is one."""
        outcomes = map(self.of, sorted(target_ids))
        return min(outcomes, key=lambda each: (not each.failing, each.status is None, len(each.redirects)))


def _link(
    url: str, pages: list[str], count: int, depth: int, anchors: list[AnchorText], answer: Outcome
) -> CrawledLink:
    first = anchors[0].text if anchors else None
    return CrawledLink(
        url,
        pages,
        count,
        depth,
        first,
        anchors,
        answer.final_url,
        answer.status,
        answer.content_type,
        answer.skipped,
        answer.error,
    )


def _links_by_page(edges: Iterable[Any]) -> Iterator[tuple[str, str, int, list[tuple[int, str, int]]]]:
    """For each URL and page: the URL, the page, the links' depth, and each link's index, anchor and target."""
    for (url, page, _, depth), spellings in groupby(edges, itemgetter(0, 1, 2, 3)):
        found = [
            (index, anchor, edge[4])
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
        for _, anchor, target_id in found:
            anchors = [AnchorText(anchor, 1, [page])] if anchor else []
            yield _link(url, [page], 1, depth, anchors, outcomes.of(target_id))


class _Tally(msgspec.Struct, gc=False):
    """The links to one URL with one anchor text."""

    depth: int
    pages: list[str]
    targets: set[int]
    count: int = 1


def _tallies(edges: Iterable[Any]) -> dict[str, _Tally]:
    tallies: dict[str, _Tally] = {}
    for _, page, depth, found in _links_by_page(edges):
        for _, anchor, target_id in found:
            tally = tallies.get(anchor)
            if tally is None:
                tallies[anchor] = _Tally(depth, [page], {target_id})
                continue
            tally.count += 1
            tally.targets.add(target_id)
            if depth < tally.depth:
                tally.depth = depth
            if tally.pages[-1] != page:
                tally.pages.append(page)
    return tallies


def _merged(url: str, tallies: dict[str, _Tally], outcomes: _Outcomes) -> CrawledLink:
    ranked = sorted(tallies.items(), key=lambda item: (-item[1].count, item[0]))
    return _link(
        url,
        sorted({page for tally in tallies.values() for page in tally.pages}),
        sum(tally.count for tally in tallies.values()),
        min(tally.depth for tally in tallies.values()),
        [AnchorText(text or None, tally.count, tally.pages) for text, tally in ranked],
        outcomes.telling({target for tally in tallies.values() for target in tally.targets}),
    )


class MergedLinks:
    """Links merge in URL order but are shown by depth, so they wait in a temporary table."""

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
        for url, edges in groupby(run.rows(f"{_EDGES} ORDER BY s.shown, d.shown, d.id"), itemgetter(0)):
            tallies = _tallies(edges)
            for group in ({anchor: tally} for anchor, tally in tallies.items()) if by_anchor else (tallies,):
                yield _merged(url, group, outcomes)

    def __iter__(self) -> Iterator[CrawledLink]:
        with explained_errors(None):
            for (packed,) in self._spool.execute("SELECT link FROM links ORDER BY depth, rowid"):
                yield _decode_link(packed)

    def close(self) -> None:
        self._spool.close()
