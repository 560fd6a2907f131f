"""Queues tasks, with limits on how many run, how many wait and how long each takes."""

import asyncio
from collections.abc import Callable
from typing import Any

from link_harvest.concurrency import cancel_all
from link_harvest.model.outcomes import Progress
from link_harvest.service.errors import ServiceError
from link_harvest.service.workers.pool import WorkerPool
from link_harvest.service.workers.task import WorkerTask


def shutting_down() -> ServiceError:
    return ServiceError("shutting-down", "The service is shutting down. Try again when it is back.")


class TaskQueue:
    """Limits how many tasks run and wait, and how long each may take."""

    def __init__(self, pool: WorkerPool, *, running: int, waiting: int, seconds: float, flag: str) -> None:
        """`flag` is the one that sets `seconds`."""
        self._pool = pool
        self._running, self._waiting, self._seconds, self._flag = running, waiting, seconds, flag
        self._slots = asyncio.Semaphore(running)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = False

    def require_room(self) -> None:
        if self._closed:
            raise shutting_down()
        if len(self._tasks) >= self._running + self._waiting:
            limit = f"{self._running} may run and {self._waiting} may wait"
            raise ServiceError("busy", f"There is no room for more work: {limit}. Try again shortly.")

    def start(self, work: WorkerTask, progress: Callable[[Progress], None] = lambda _: None) -> "asyncio.Task[Any]":
        """`progress` is first called when the task's turn has come."""
        self.require_room()
        task = asyncio.create_task(self._run(work, progress))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def run(self, work: WorkerTask) -> Any:
        task = self.start(work)
        try:
            return await task
        except asyncio.CancelledError:
            if self._closed:
                raise shutting_down() from None
            raise

    async def close(self) -> None:
        self._closed = True
        await cancel_all(self._tasks)

    async def _run(self, work: WorkerTask, progress: Callable[[Progress], None]) -> Any:
        async with self._slots:
            progress(Progress())
            try:
                return await self._pool.run(work, self._seconds, progress)
            except TimeoutError:
                fix = f"Request less, or have the operator raise {self._flag}."
                raise ServiceError("timeout", f"Not done within {self._seconds:g} s. {fix}") from None
