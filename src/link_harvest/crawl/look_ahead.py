"""Fetches the next levels and renders their samples while a level waits for its own, which leaves the cores idle."""

import asyncio
from collections.abc import Iterable

from link_harvest.crawl.rendering import Renderer
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.visitor import Hop, Visitor
from link_harvest.store.frontier import Frontier

_DELAY_SECONDS = 0.05  # a level whose pages only follow finished samples is committed sooner than this
_MAX_BYTES = 96 << 20
# A render may add URLs that come first in crawl order, and --max-pages must still bound the requests.
_SHARE_OF_CAP = 0.75


class LookAhead:
    """Only makes requests early. The crawl still admits and commits each URL in its turn, so no result changes."""

    def __init__(
        self, visitor: Visitor, renderer: Renderer, scope: Scope, frontier: Frontier, max_pages: int, max_visits: int
    ) -> None:
        self._visitor = visitor
        self._renderer = renderer
        self._scope = scope
        self._frontier = frontier
        self._max_urls = max_pages * _SHARE_OF_CAP
        self._max_visits = max_visits

    async def run(self, hops: list[Hop], depth: int) -> None:
        """Goes breadth first from the uncommitted pages of a level, until it is cancelled or reaches a limit."""
        await asyncio.sleep(_DELAY_SECONDS)
        seen: set[str] = set()
        known = self._frontier.admitted + self._frontier.waiting_count()
        while hops and self._scope.within_depth(depth := depth + 1):
            found = {edge.url for hop in hops if hop.page and not hop.page.facts.wall for edge in hop.page.edges} - seen
            seen |= found
            placements = [each for each in map(self._scope.place, found) if not each.skipped]
            new = {each.key: each for each in placements if not self._frontier.has_admitted(each.key)}
            known += len(new)
            if known > self._max_urls:
                return
            # Of spellings that merge, the crawl has yet to choose the one to request.
            level = sorted(key for key, each in new.items() if each.in_scope and each.url == key)
            hops = await self._fetch(level, depth)
            for hop in hops:
                self._renderer.prerender(hop)

    async def _fetch(self, level: Iterable[str], depth: int) -> list[Hop]:
        started: list[asyncio.Task[Hop]] = []
        running: set[asyncio.Task[Hop]] = set()
        for url in level:
            if len(running) >= self._max_visits:
                _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            if self._visitor.prefetched_bytes > _MAX_BYTES:
                return []
            if task := self._visitor.prefetch(url, depth):
                started.append(task)
                running.add(task)
        if running:
            await asyncio.wait(running)
        return [task.result() for task in started]
