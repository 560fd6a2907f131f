"""Computes each page's place in the site's link graph, for the `pages` view, the HTML report and orphans."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from link_harvest.audit.indexing import Indexability
from link_harvest.audit.twins import twins_of
from link_harvest.model.profiles import PageProfile
from link_harvest.model.views import CrawledPage
from link_harvest.sites.stored import site_of
from link_harvest.store import graph, queries
from link_harvest.store.reader import RunReader, decode_places


class LinkGraph(NamedTuple):
    """Facts by document. A link counts for the page on which its redirects end, and once for each page that has it."""

    inlinks: Counter[int | None]
    depths: dict[int, int]  # of those that a start leads to
    reached_from: dict[int, int]
    cut_off: dict[int, set[int]]  # where each of the others leads, among those others


_graphs: WeakKeyDictionary[RunReader, LinkGraph] = WeakKeyDictionary()


def graph_of(run: RunReader) -> LinkGraph:
    """Both a check and its report need the graph of a finished run, which is worked out once."""
    if run not in _graphs:
        _graphs[run] = _Walk(run).graph()
    return _graphs[run]


class _Walk:
    def __init__(self, run: RunReader) -> None:
        self._run = run
        # In a folder, a file's other URLs, such as `/a/index.html` for `/a/`, are read only for their ids.
        twins = twins_of(run, site_of(run))
        self._same_page = {each.id: twins.get(each.id, each.id) for each in graph.documents_of_kind(run, "glimpse")}
        self._by_spelling = {
            spelling: self._same_page.get(document, document)
            for spelling, document in graph.documents_by_spelling(run).items()
        }
        self._spellings = graph.linked_spellings(run)
        self._others = graph.unlinked_edges(run)
        self._depths = {self._same_page.get(page, page): 0 for page in graph.start_documents(run)}

    def graph(self) -> LinkGraph:
        """Frames and meta refreshes lead on too, but cost no click."""
        depths, reached_from, waiting = self._depths, {}, deque(self._depths)
        while waiting:
            page = waiting.popleft()
            for shown in self._shown_with(page):
                depths[shown], reached_from[shown] = depths[page], page
                waiting.appendleft(shown)
            for linked in self._linked_from(page).difference(depths):
                if linked:
                    depths[linked], reached_from[linked] = depths[page] + 1, page
                    waiting.append(linked)
        inlinks: Counter[int | None] = Counter()
        for page in self._spellings:
            inlinks.update(self._linked_from(page) - {page})
        cut_off = {
            page: {to for to in (*self._linked_from(page), *self._shown_with(page)) if to and to not in depths}
            for page in (self._spellings.keys() | self._others.keys()) - depths.keys()
        }
        return LinkGraph(inlinks, depths, reached_from, cut_off)

    def _linked_from(self, page: int) -> set[int | None]:
        return set(map(self._by_spelling.get, self._spellings.get(page, ())))

    def _shown_with(self, page: int) -> list[int]:
        depths = self._depths
        edges = [(self._same_page.get(to, to), places) for to, places in self._others.pop(page, [])]
        nearer = [(to, places) for to, places in edges if to not in depths or depths[to] > depths.get(page, inf)]
        nearer = [edge for edge in nearer if decode_places(edge[1])]  # a surveyed page has no frame, and no places
        records = self._run.references(page) if nearer else []
        return [
            to
            for to, places in nearer
            if any(records[index].type in ("frame", "redirect") for index, _ in decode_places(places))
        ]


def connected(nodes: Iterable[int], pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Groups the nodes that the pairs join, directly or not. They keep their order."""
    neighbours = defaultdict(set)
    for one, other in pairs:
        neighbours[one].add(other)
        neighbours[other].add(one)
    groups: defaultdict[int, list[int]] = defaultdict(list)
    firsts: dict[int, int] = {}
    for node in nodes:
        if node not in firsts:
            firsts |= dict.fromkeys(reachable([node], neighbours), node)
        groups[firsts[node]].append(node)
    return list(groups.values())


def reachable(starts: Iterable[int], edges: Mapping[int, set[int]]) -> set[int]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = edges.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def pages(run: RunReader) -> Iterator[CrawledPage]:
    """Yields the rows of the `pages` view."""
    links, indexability = graph_of(run), Indexability(run)
    page_urls = {page_id: url for page_id, url, _ in queries.page_urls(run)}
    listed = graph.listed_in_sitemaps(run)
    listed |= {indexability.twins.get(each, each) for each in listed}
    for page in graph.documents_of_kind(run, "page"):
        profile = run.profile(page.id) or PageProfile()
        yield CrawledPage(
            url=page.url,
            depth=page.depth,
            status=page.status,
            content_type=page.content_type,
            title=page.facts.title,
            canonical_url=page.facts.canonical_url,
            encoding=page.facts.encoding,
            method="render" if page.render_reason else "fetch",
            render_reason=page.render_reason,
            render_note=page.render_note,
            sha256=page.sha256,
            observed_at=page.observed_at,
            link_count=page.link_count,
            click_depth=links.depths.get(page.id),
            inlinks=links.inlinks[page.id],
            indexable=indexability.is_indexable(page),
            description=profile.description,
            h1=profile.h1,
            bytes=profile.size,
            in_sitemap=page.id in listed if run.site and run.site.sitemap_hosts else None,
            not_indexable_because=indexability.why_not(page.url, page.facts),
            reached_from=page_urls.get(links.reached_from.get(page.id, 0)),
        )
