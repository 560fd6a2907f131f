"""A pool of worker processes in which a death is charged to the one call that was running."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec

from link_harvest.concurrency import cancel_all
from link_harvest.errors import LinkHarvestError
from link_harvest.phrases import Phrase
from link_harvest.workers import CALLS_PER_WORKER, ParserCrashedError, worker
from link_harvest.workers.pipes import framed, receive
from link_harvest.workers.starting import Child, can_fork, forked, spawned

log = logging.getLogger(__name__)

# Small ones go by so quickly that more must wait.
_SMALL_CALLS_PER_WORKER = 8
_SMALL_CALLS_BYTES = 200_000
_DEATHS_PER_CALL = 2
_FAILED_STARTS = 3


class _QueuedCall(msgspec.Struct):
    message: tuple[bytes, bytes]
    result: "asyncio.Future[Any]"
    deaths: int = 0


class _WorkerProcess(msgspec.Struct):
    child: Child
    calls: deque[_QueuedCall]  # sent and not yet finished; the first is running

    def load(self) -> int:
        return sum([len(call.message[1]) for call in self.calls])

    def is_full(self) -> bool:
        return len(self.calls) >= (CALLS_PER_WORKER if self.load() > _SMALL_CALLS_BYTES else _SMALL_CALLS_PER_WORKER)


class ProcessPool:
    """Runs calls in worker processes, and replaces those that die."""

    def __init__(self, size: int, *, forks: bool = False) -> None:
        self._forks = forks
        self._queue: deque[_QueuedCall] = deque()
        self._ready: list[_WorkerProcess] = []
        self._supervisors = [asyncio.create_task(self._supervise_worker()) for _ in range(size)]
        self._alive = size

    @property
    def ready(self) -> bool:
        return bool(self._ready)

    @property
    def is_idle(self) -> bool:
        return not self._queue and not any(each.calls for each in self._ready)

    async def run(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        call = _call(function, arguments)
        self._queue.append(call)
        self._dispatch()
        return await call.result

    async def close(self) -> None:
        await cancel_all(self._supervisors)

    def _dispatch(self) -> None:
        while self._queue and not self._alive:
            _finish(
                self._queue.popleft(), False, LinkHarvestError(Phrase("No worker process starts. Try {--workers 1}."))
            )
        while self._queue and self._ready:
            least_busy = min(self._ready, key=_WorkerProcess.load)
            if least_busy.is_full():
                return
            call = self._queue.popleft()
            if not call.result.done():
                _send(least_busy, call)

    async def _supervise_worker(self) -> None:
        failed_starts = 0
        while failed_starts < _FAILED_STARTS:
            try:
                failed_starts = 0 if await self._run_worker() else failed_starts + 1
            except (OSError, NotImplementedError):
                failed_starts += 1
        self._alive -= 1
        self._dispatch()

    async def _run_worker(self) -> bool:
        """Runs a worker until it dies. Returns whether it got as far as taking calls."""
        child = await (forked() if self._forks and can_fork() else spawned())
        own = _WorkerProcess(child, deque())
        try:
            _send(own, _call(worker.warm_up, ()))
            if not (await receive(child.replies))[0]:
                return False
            own.calls.clear()
            self._ready.append(own)
            while True:
                self._dispatch()
                succeeded, value = await receive(child.replies)
                _finish(own.calls.popleft(), succeeded, value)
        except (asyncio.IncompleteReadError, ConnectionError):
            return self._remove_dead(own)
        finally:
            await child.end()

    def _remove_dead(self, dead: _WorkerProcess) -> bool:
        if not any(each is dead for each in self._ready):
            return False
        log.info("A worker process died; its work is tried again.")
        self._ready = [each for each in self._ready if each is not dead]
        if dead.calls:
            dead.calls[0].deaths += 1
            if dead.calls[0].deaths >= _DEATHS_PER_CALL:
                _finish(dead.calls.popleft(), False, ParserCrashedError("reading it ended a worker process twice"))
        self._queue.extendleft(reversed(dead.calls))
        self._dispatch()
        return True


def _call(function: Callable[..., Any], arguments: tuple[object, ...]) -> _QueuedCall:
    return _QueuedCall(framed((function, arguments)), asyncio.get_running_loop().create_future())


def _send(to: _WorkerProcess, call: _QueuedCall) -> None:
    to.calls.append(call)
    # A closed pipe means a dead worker, which its reader is about to find.
    if not to.child.calls.is_closing():
        to.child.calls.writelines(call.message)


def _finish(call: _QueuedCall, succeeded: bool, value: Any) -> None:
    if call.result.done():
        return
    if succeeded:
        call.result.set_result(value)
    else:
        call.result.set_exception(value)
