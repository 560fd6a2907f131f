"""Defines the interface of parsers, and parses on this machine: in this process, or in a pool once that pays."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Protocol, TypeVar, TypeVarTuple, cast

from link_harvest.concurrency import usable_cores
from link_harvest.workers import CALLS_PER_WORKER, HEAVY_BYTES
from link_harvest.workers.memory import within_memory_limit

if TYPE_CHECKING:
    from link_harvest.workers.processes import ProcessPool

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


_WORTHWHILE_SECONDS = 0.1  # about what a worker takes to start, on a core that would otherwise idle
_FORK_SECONDS = 0.03
_WORTHWHILE_BYTES = 1_500_000  # of HTML, which take about as long
_FIRST_GUESS_SECONDS = 0.002  # for a page, before any was timed
_MOST_AUTOMATIC_WORKERS = 8  # one coordinator feeds no more


class Parsers(Protocol):
    """The interface of a place where parsing runs."""

    @property
    def capacity(self) -> int:
        """How many calls to keep under way so that no worker idles."""

    def expect(self, calls: int) -> None:
        """Says about how many calls are still to come, which decides whether workers repay their start."""

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, isolated: bool = False
    ) -> Result:
        """`function` is at the top of a module and holds no state; its arguments and result can be pickled.

        An `isolated` call may crash its process, so it gets a worker unless the user has ruled those out.
        """

    async def stop_if_idle(self) -> None:
        """Frees this machine's workers' memory, unless they have a call. A later call starts them again."""

    async def close(self) -> None: ...


class LocalParsers:
    """The `Parsers` that run on this machine. With `forks`, the process is ours to copy."""

    def __init__(self, workers: int | None, *, forks: bool = False) -> None:
        self._forks = forks and sys.platform == "linux"
        self._automatic = workers is None
        self._size = min(usable_cores(), _MOST_AUTOMATIC_WORKERS) if workers is None else workers
        self._pool: ProcessPool | None = None
        self._turn = asyncio.Lock()
        self._bytes_waiting = 0
        self._calls_done = 0
        self._seconds_spent = 0.0

    @property
    def capacity(self) -> int:
        return max(1, self._size) * CALLS_PER_WORKER * 2

    def expect(self, calls: int) -> None:
        each = self._seconds_spent / self._calls_done if self._calls_done else _FIRST_GUESS_SECONDS
        if self._forks and not self._calls_done:
            return  # a copy that is made after the first call has that call's imports
        if self._size > 1 and calls > 1 and calls * each > (_FORK_SECONDS if self._forks else _WORTHWHILE_SECONDS):
            self._started()

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, isolated: bool = False
    ) -> Result:
        size = sum([len(argument) for argument in arguments if isinstance(argument, bytes | str)])
        is_single = self._size <= 1 and not (isolated and self._automatic)
        is_light = self._automatic and not isolated and size <= HEAVY_BYTES
        if is_single or (is_light and not self._pool_is_ready()):
            async with self._own_turn(size):
                if not self._pool_is_ready():
                    return self._run_here(function, *arguments)
        if isolated:
            return cast(Result, await self._started().run(within_memory_limit, (function, *arguments)))
        return cast(Result, await self._started().run(function, arguments))

    async def stop_if_idle(self) -> None:
        if (pool := self._pool) and pool.is_idle:
            self._pool = None
            await pool.close()

    async def close(self) -> None:
        if self._pool:
            await self._pool.close()

    @asynccontextmanager
    async def _own_turn(self, size: int) -> AsyncIterator[None]:
        """One document a turn of the loop, so that sockets and signals are served in between."""
        if self._size > 1 and self._bytes_waiting and self._bytes_waiting + size > _WORTHWHILE_BYTES:
            self._started()
        self._bytes_waiting += size
        try:
            async with self._turn:
                await asyncio.sleep(0)
                yield
        finally:
            self._bytes_waiting -= size

    def _pool_is_ready(self) -> bool:
        return self._pool is not None and (self._forks or self._pool.ready)

    def _started(self) -> "ProcessPool":
        from link_harvest.workers.processes import ProcessPool

        self._pool = self._pool or ProcessPool(self._size, forks=self._forks)
        return self._pool

    def _run_here(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        started = time.thread_time()
        result = function(*arguments)
        # The first call also pays for imports, which says nothing of the rest.
        self._seconds_spent += time.thread_time() - started if self._calls_done else _FIRST_GUESS_SECONDS
        self._calls_done += 1
        return result
