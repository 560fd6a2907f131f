"""Keeps a signed-in crawl from the URLs that a page's markup shows to be actions."""

from msgspec.structs import replace

from link_harvest.crawl.scope import Scope
from link_harvest.model.documents import ActionMarks
from link_harvest.store.facts import PackedPage
from link_harvest.store.frontier import Frontier
from link_harvest.store.writer import RunWriter


class MarkedActions:
    """Is shown the pages in crawl order, before their URLs enter the frontier.

    A URL that any link asks to confirm acts when it is requested. One that a link sends with another method may be a
    page as well, as `/posts/1` is in Rails, so a plain link to it lets it be requested.
    """

    def __init__(self, frontier: Frontier, scope: Scope, writer: RunWriter) -> None:
        self._frontier = frontier
        self._scope = scope
        self._confirmed: set[str] = set()
        self._held: set[str] = set()
        for marks in writer.action_marks():  # of the pages before a --resume
            self._confirmed.update(map(scope.key, marks.confirmed))
            self._held.update(map(scope.key, marks.other_method))

    def note(self, page: PackedPage, depth: int) -> None:
        marks, scope = page.facts.actions or ActionMarks(), self._scope
        for url in (*marks.confirmed, *marks.other_method):
            placement = scope.place(url)
            if placement.skipped or not scope.is_signed_in(placement.url):
                continue
            self._frontier.add(replace(placement, skipped="action"), depth)
            if url in marks.confirmed:
                self._confirmed.add(placement.key)
                self._frontier.hold_back(placement.key)
            else:
                self._held.add(placement.key)
        marked = set(marks.other_method)
        for edge in page.edges if self._held else ():
            placement = scope.place(edge.url)
            if edge.url not in marked and placement.key in self._held and placement.key not in self._confirmed:
                self._held.remove(placement.key)
                if not placement.skipped:
                    self._frontier.release(placement.key, depth, "action")
