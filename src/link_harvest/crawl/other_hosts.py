"""Requests the URLs of other hosts beside the crawl, a queue for each host, so that a slow one delays only itself."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable

from link_harvest import urls
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Visit
from link_harvest.store.facts import Target

_MAX_VISITS = 1024


class OtherHostQueues:
    """Commits each result as it comes. It adds no URL to the crawl, so their order does not show.

    A URL that redirects into the site is left pending, for the ordered pipeline.
    """

    def __init__(
        self,
        tasks: asyncio.TaskGroup,
        visitor: Visitor,
        concurrency: Callable[[str], int],
        commit: Callable[[Target, Visit], None],
    ) -> None:
        self.unfinished = 0
        self._tasks = tasks
        self._visitor = visitor
        self._concurrency = concurrency
        self._commit = commit
        self._queues: dict[str, deque[Target]] = {}
        self._workers: Counter[str] = Counter()
        self._visits = asyncio.Semaphore(_MAX_VISITS)

    def add(self, target: Target) -> None:
        host = urls.split(target.url)[1]
        self._queues.setdefault(host, deque()).append(target)
        self.unfinished += 1
        if self._workers[host] < self._concurrency(target.url):
            self._workers[host] += 1
            self._tasks.create_task(self._work(host))

    async def _work(self, host: str) -> None:
        queue = self._queues[host]
        while queue:
            target = queue.popleft()
            async with self._visits:
                visit = await self._visitor.visit_off_site(target.url, target.depth)
            self.unfinished -= 1
            if visit:
                self._commit(target, visit)
        self._workers[host] -= 1
