"""Fetches and parses in any order, but decides and commits in crawl order, so timing never shows in a result."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from contextlib import asynccontextmanager
from itertools import groupby, islice
from typing import Any

import msgspec

from link_harvest.crawl.files import FileBatches
from link_harvest.crawl.health.review import SiteHealth
from link_harvest.crawl.health.symptoms import Observation
from link_harvest.crawl.recorder import Recorder
from link_harvest.crawl.rendering import FinalPage, Renderer
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Visit
from link_harvest.store.facts import Target
from link_harvest.store.unknown import UNCONFIRMED

# What may wait for an earlier, slower URL.
_WINDOW_URLS = 1024
_WINDOW_BYTES = 96 << 20


class _Turn(msgspec.Struct):
    """A URL between its start and its commit."""

    target: Target
    visit: Visit | None = None
    is_decided: bool = False
    final: FinalPage | asyncio.Task[FinalPage] | None = None  # None if the URL owns no page


_Render = Coroutine[Any, Any, FinalPage]
_Started = tuple[list[_Turn], asyncio.Task[None]]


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
        self._window: deque[_Turn] = deque()
        self._room = asyncio.Event()
        self._suspects_wall = False  # stays set if the check is cancelled

    @property
    def next_due(self) -> Target | None:
        """The URL that all the others under way wait for."""
        return self._window[0].target if self._window else None

    @property
    def has_results(self) -> bool:
        return any(turn.visit for turn in self._window)

    async def run(self, targets: Iterable[Target]) -> None:
        started: asyncio.Queue[_Started | None] = asyncio.Queue()
        decided: asyncio.Queue[_Turn | None] = asyncio.Queue()
        async with task_group() as tasks:
            tasks.create_task(self._start(targets, tasks, started))
            tasks.create_task(self._commit(decided))
            await self._decide(started, tasks, decided)

    def commit_fetched(self) -> None:
        """Commits, after `run` was cancelled, what was fetched and waited for a slower URL. That breaks the order.

        A page that may have needed the browser is stored as its HTML and as unknown, and so is requested again when
        the run is resumed. So is any later URL that may have landed on it, and all while a wall is suspected.
        """
        lacks_a_render = False
        while self._window:
            turn = self._window.popleft()
            target, visit = turn.target, turn.visit
            if visit is None:
                continue
            final = turn.final if turn.is_decided else self._final_page(target, visit)
            owned = _if_ready(final)
            if final and not owned:
                lacks_a_render = True
                if self._recorder.route_of(target):
                    continue  # of which the HTML shows nothing
                owned, in_doubt = FinalPage(visit.last, unread="scripted"), True
            else:
                in_doubt = lacks_a_render and not owned and visit.last.kind is not None
            self._record(target, visit, owned, in_doubt=in_doubt or self._suspects_wall)

    async def _start(
        self, targets: Iterable[Target], tasks: asyncio.TaskGroup, started: asyncio.Queue[_Started | None]
    ) -> None:
        for batch, is_files in self._batches(targets):
            while self._window and not self._has_room(is_files):
                self._room.clear()
                await self._room.wait()
            turns = list(map(_Turn, batch))
            self._window += turns
            self._visits += 1
            started.put_nowait((turns, tasks.create_task(self._visit(turns, is_files))))
        started.put_nowait(None)

    def _batches(self, targets: Iterable[Target]) -> Iterator[tuple[list[Target], bool]]:
        """A folder's listed files go together, and any other URL alone."""
        files = self._files
        for is_files, group in groupby(targets, files.takes) if files else [(False, iter(targets))]:
            while batch := list(islice(group, files.size if files and is_files else 1)):
                yield batch, is_files

    def _has_room(self, is_files: bool) -> bool:
        return (
            len(self._window) < _WINDOW_URLS
            and self._visitor.known.held_bytes < _WINDOW_BYTES
            and self._visits < (self._files.most_at_once if self._files and is_files else self._max_visits)
        )

    async def _visit(self, turns: list[_Turn], is_files: bool) -> None:
        hops = await self._files.read([turn.target for turn in turns]) if self._files and is_files else [None]
        visitor = self._visitor
        for turn, hop in zip(turns, hops, strict=True):
            turn.visit = visitor.known.adopt(hop) if hop else await visitor.visit(turn.target.url, turn.target.depth)
        self._visits -= 1
        self._room.set()

    async def _decide(
        self, started: asyncio.Queue[_Started | None], tasks: asyncio.TaskGroup, decided: asyncio.Queue[_Turn | None]
    ) -> None:
        while entry := await started.get():
            turns, visiting = entry
            await visiting
            for turn in turns:
                assert turn.visit
                final = self._final_page(turn.target, turn.visit)
                turn.final = final if final is None or isinstance(final, FinalPage) else tasks.create_task(final)
                turn.is_decided = True
                decided.put_nowait(turn)
        decided.put_nowait(None)

    def _final_page(self, target: Target, visit: Visit) -> FinalPage | _Render | None:
        owns = self._recorder.claim(target, visit)
        return self._renderer.decide(visit.last, self._recorder.route_of(target)) if owns and not visit.saved else None

    async def _commit(self, decided: asyncio.Queue[_Turn | None]) -> None:
        while turn := await decided.get():
            assert turn.visit
            owned = await turn.final if isinstance(turn.final, asyncio.Task) else turn.final
            self._window.popleft()
            self._record(turn.target, turn.visit, owned)
            self._room.set()
            if self._health.is_check_due:
                self._suspects_wall = True
                await self._health.check()
                self._suspects_wall = False

    def _record(self, target: Target, visit: Visit, owned: FinalPage | None, *, in_doubt: bool = False) -> None:
        """It never waits: a cancelled crawl must not leave half a page in the run."""
        if visit.saved:
            self._recorder.commit_saved(target, visit)
        elif self._health.is_cut_off(target, visit.chain.response):
            self._recorder.commit_unrequested(target, visit if owned else None, self._health.stopped_by)
        else:
            # What is in doubt is kept from the review, which would confirm it once it has ruled out a wall.
            unknown = UNCONFIRMED if in_doubt else self._health.review(target, Observation.of(target.url, visit, owned))
            self._recorder.commit(target, visit, owned, unknown)
        self._visitor.known.commit(visit)
        self._committed(target)


def _if_ready(final: FinalPage | asyncio.Task[FinalPage] | _Render | None) -> FinalPage | None:
    """Returns the page unless it still needs the browser, and gives up a render that has not begun."""
    if isinstance(final, asyncio.Task):
        return None if final.cancelled() or final.exception() else final.result()
    if final is None or isinstance(final, FinalPage):
        return final
    final.close()
    return None
