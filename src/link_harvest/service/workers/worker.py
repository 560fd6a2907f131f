"""Runs the tasks that arrive on stdin, in a worker process that ends when stdin does."""

import asyncio
import faulthandler
import gc
import logging
import pickle
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

from link_harvest.jobs.loop import loop_factory
from link_harvest.model.outcomes import Progress
from link_harvest.service.errors import failure_of
from link_harvest.service.workers.task import TaskResult, WarningCollector, WorkerContext, WorkerTask
from link_harvest.workers.pipes import Parent

_PROGRESS_SECONDS = 0.1
# Python seldom gives memory back. After this much work, a new process costs a few percent and starts small again.
_RETIRE_CPU_SECONDS = 10
_WATCHDOG_SECONDS = 10


def serve() -> None:
    parent = Parent()
    gc.set_threshold(100_000)
    logging.lastResort = logging.NullHandler()
    with suppress(asyncio.CancelledError, BrokenPipeError), asyncio.Runner(loop_factory=loop_factory()) as runner:
        runner.run(_TaskRunner(parent).work())


class _TaskRunner:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._inbox: asyncio.Queue[Any] = asyncio.Queue()
        self._unreported: Progress | None = None

    async def work(self) -> None:
        threading.Thread(target=self._listen, args=(asyncio.current_task(),), daemon=True).start()
        context = WorkerContext(await self._inbox.get(), self._note_progress)
        logging.getLogger("link_harvest").addHandler(WarningCollector(context))
        try:
            while True:
                await self._run_task(context, *await self._inbox.get())
                await context.clear()
                gc.collect(0)  # small tasks would take hundreds of turns to reach the threshold
        finally:
            await context.close()

    def _listen(self, working: "asyncio.Task[None]") -> None:
        loop = working.get_loop()
        for message in self._parent.pickles():
            loop.call_soon_threadsafe(self._inbox.put_nowait, pickle.loads(message))
        _set_watchdog(_WATCHDOG_SECONDS)
        loop.call_soon_threadsafe(working.cancel)

    async def _run_task(self, context: WorkerContext, task: WorkerTask, seconds: float) -> None:
        _set_watchdog(seconds + _WATCHDOG_SECONDS)
        context.files, context.spelling = task.files, task.spelling
        value = failure = None
        try:
            value = await task.function(context, *task.arguments)
        except Exception as error:
            failure = failure_of(error)
            if failure.code == "fault":
                traceback.print_exc()
        faulthandler.cancel_dump_traceback_later()
        self._report_progress()
        self._parent.send(TaskResult(value, failure, should_retire=time.process_time() > _RETIRE_CPU_SECONDS))

    def _note_progress(self, progress: Progress) -> None:
        if self._unreported is None:
            asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, self._report_progress)
        self._unreported = progress

    def _report_progress(self) -> None:
        progress, self._unreported = self._unreported, None
        if progress:
            self._parent.send(progress)


def _set_watchdog(seconds: float) -> None:
    """Ends this process even if the service is gone. This timer needs no Python code to run."""
    faulthandler.dump_traceback_later(min(seconds, threading.TIMEOUT_MAX / 4), exit=True)
