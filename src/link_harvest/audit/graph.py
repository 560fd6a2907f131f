"""Computes each page's place in the site's link graph, for the `pages` view and the HTML report."""

from collections import Counter, deque
from collections.abc import Iterator

from link_harvest.audit.indexing import Indexability
from link_harvest.audit.twins import twins_of
from link_harvest.model.views import CrawledPage
from link_harvest.sites.stored import site_of
from link_harvest.store import graph
from link_harvest.store.reader import RunReader, decode_places


class LinkGraph:
    """A link counts for the page on which its redirects end, and once for each page that has it."""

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
        self.inlinks: Counter[int | None] = Counter()
        for page in self._spellings:
            self.inlinks.update(self._linked_from(page) - {page})
        self.depths = self._click_depths()

    def _linked_from(self, page: int) -> set[int | None]:
        return set(map(self._by_spelling.get, self._spellings.get(page, ())))

    def _click_depths(self) -> dict[int, int]:
        """Frames and meta refreshes lead on too, but cost no click."""
        depths = {self._same_page.get(page, page): 0 for page in graph.start_documents(self._run)}
        waiting, others = deque(depths), graph.unlinked_edges(self._run)
        while waiting:
            page = waiting.popleft()
            for shown in self._shown_with(page, others.pop(page, []), depths):
                depths[shown] = depths[page]
                waiting.appendleft(shown)
            for linked in self._linked_from(page).difference(depths):
                if linked:
                    depths[linked] = depths[page] + 1
                    waiting.append(linked)
        return depths

    def _shown_with(self, page: int, edges: list[tuple[int, bytes]], depths: dict[int, int]) -> list[int]:
        edges = [(self._same_page.get(to, to), places) for to, places in edges]
        nearer = [(to, places) for to, places in edges if to not in depths or depths[to] > depths[page]]
        nearer = [edge for edge in nearer if decode_places(edge[1])]  # a surveyed page has no frame, and no places
        records = self._run.references(page) if nearer else []
        return [
            to
            for to, places in nearer
            if any(records[index].type in ("frame", "redirect") for index, _ in decode_places(places))
        ]


def pages(run: RunReader) -> Iterator[CrawledPage]:
    """Yields the rows of the `pages` view."""
    links, indexability = LinkGraph(run), Indexability(run)
    for page in graph.documents_of_kind(run, "page"):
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
        )
