"""Fetches and parses in any order, but decides and commits in crawl order, so timing never shows in a result."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager
from itertools import groupby, islice

from link_harvest.crawl.files import FileBatches
from link_harvest.crawl.health.review import SiteHealth
from link_harvest.crawl.health.symptoms import Observation
from link_harvest.crawl.recorder import Recorder
from link_harvest.crawl.rendering import FinalPage, Renderer
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Visit
from link_harvest.store.facts import Target

# What may wait for an earlier, slower URL.
_WINDOW_URLS = 1024
_WINDOW_BYTES = 96 << 20

_Started = tuple[list[Target], asyncio.Task[list[Visit]]]
_Decided = tuple[Target, Visit, FinalPage | asyncio.Task[FinalPage] | None]


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """Opens a task group that raises its first failure itself, so that callers can catch it by type."""
    try:
        async with asyncio.TaskGroup() as tasks:
            yield tasks
    except ExceptionGroup as group:
        raise group.exceptions[0] from None


class Pipeline:
    """Takes URLs from fetching to their commit."""

    def __init__(
        self,
        visitor: Visitor,
        renderer: Renderer,
        recorder: Recorder,
        health: SiteHealth,
        max_visits: int,
        committed: Callable[[Target], None],
        files: FileBatches | None,
    ) -> None:
        self._files = files
        self._visitor = visitor
        self._renderer = renderer
        self._recorder = recorder
        self._committed = committed
        self._health = health
        self._max_visits = max_visits
        self._visits = 0  # under way
        self._in_window = 0
        self._room = asyncio.Event()

    async def run(self, targets: Iterable[Target]) -> None:
        started: asyncio.Queue[_Started | None] = asyncio.Queue()
        decided: asyncio.Queue[_Decided | None] = asyncio.Queue()
        async with task_group() as tasks:
            tasks.create_task(self._start(targets, tasks, started))
            tasks.create_task(self._commit(decided))
            await self._decide(started, tasks, decided)

    async def _start(
        self, targets: Iterable[Target], tasks: asyncio.TaskGroup, started: asyncio.Queue[_Started | None]
    ) -> None:
        for batch, is_files in self._batches(targets):
            while self._in_window and not self._has_room(is_files):
                self._room.clear()
                await self._room.wait()
            self._in_window += len(batch)
            self._visits += 1
            started.put_nowait((batch, tasks.create_task(self._visit(batch, is_files))))
        started.put_nowait(None)

    def _batches(self, targets: Iterable[Target]) -> Iterator[tuple[list[Target], bool]]:
        """A folder's listed files go together, and any other URL alone."""
        files = self._files
        for is_files, group in groupby(targets, files.takes) if files else [(False, iter(targets))]:
            while batch := list(islice(group, files.size if files and is_files else 1)):
                yield batch, is_files

    def _has_room(self, is_files: bool) -> bool:
        return (
            self._in_window < _WINDOW_URLS
            and self._visitor.known.held_bytes < _WINDOW_BYTES
            and self._visits < (self._files.most_at_once if self._files and is_files else self._max_visits)
        )

    async def _visit(self, batch: list[Target], is_files: bool) -> list[Visit]:
        hops = await self._files.read(batch) if self._files and is_files else [None]
        visits = [
            self._visitor.known.adopt(hop) if hop else await self._visitor.visit(target.url, target.depth)
            for target, hop in zip(batch, hops, strict=True)
        ]
        self._visits -= 1
        self._room.set()
        return visits

    async def _decide(
        self, started: asyncio.Queue[_Started | None], tasks: asyncio.TaskGroup, decided: asyncio.Queue[_Decided | None]
    ) -> None:
        while entry := await started.get():
            for target, visit in zip(entry[0], await entry[1], strict=True):
                owns = self._recorder.claim(target, visit)
                route = self._recorder.route_of(target)
                final = self._renderer.decide(visit.last, route) if owns and not visit.saved else None
                decided.put_nowait(
                    (
                        target,
                        visit,
                        final if final is None or isinstance(final, FinalPage) else tasks.create_task(final),
                    )
                )
        decided.put_nowait(None)

    async def _commit(self, decided: asyncio.Queue[_Decided | None]) -> None:
        while entry := await decided.get():
            target, visit, final = entry
            owned = await final if isinstance(final, asyncio.Task) else final
            # No await until it is committed: a cancelled crawl must not leave half a page in the run.
            if visit.saved:
                self._recorder.commit_saved(target, visit)
            elif self._health.is_cut_off(target, visit.chain.response):
                self._recorder.commit_unrequested(target, visit if owned else None, self._health.stopped_by)
            else:
                unknown = self._health.review(target, Observation.of(target.url, visit, owned))
                self._recorder.commit(target, visit, owned, unknown)
            self._visitor.known.commit(visit)
            self._committed(target)
            self._in_window -= 1
            self._room.set()
            if self._health.is_check_due:
                await self._health.check()
