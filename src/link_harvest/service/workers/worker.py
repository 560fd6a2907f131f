"""A worker process: carries out the orders that arrive on stdin, and ends when stdin does."""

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

from link_harvest.client.loop import loop_factory
from link_harvest.model.outcomes import Progress
from link_harvest.service.errors import failure_of
from link_harvest.service.workers.task import KeepWarnings, TaskResult, WorkerContext, WorkerTask
from link_harvest.workers.pipes import Parent

_PROGRESS_SECONDS = 0.1
# Python seldom gives memory back. After this much work, a new process costs a few percent and starts small again.
_WORN_CPU_SECONDS = 10
_LAST_RESORT_SECONDS = 10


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
        self._untold: Progress | None = None

    async def work(self) -> None:
        threading.Thread(target=self._listen, args=(asyncio.current_task(),), daemon=True).start()
        context = WorkerContext(await self._inbox.get(), self._note_progress)
        logging.getLogger("link_harvest").addHandler(KeepWarnings(context))
        try:
            while True:
                await self._carry_out(context, *await self._inbox.get())
                await context.clear()
                gc.collect(0)  # small orders would take hundreds of turns to reach the threshold
        finally:
            await context.close()

    def _listen(self, working: "asyncio.Task[None]") -> None:
        loop = working.get_loop()
        for message in self._parent.pickles():
            loop.call_soon_threadsafe(self._inbox.put_nowait, pickle.loads(message))
        _end_within(_LAST_RESORT_SECONDS)
        loop.call_soon_threadsafe(working.cancel)

    async def _carry_out(self, context: WorkerContext, order: WorkerTask, seconds: float) -> None:
        _end_within(seconds + _LAST_RESORT_SECONDS)
        context.files = order.files
        value = failure = None
        try:
            value = await order.function(context, *order.arguments)
        except Exception as error:
            failure = failure_of(error)
            if failure.code == "fault":
                traceback.print_exc()
        faulthandler.cancel_dump_traceback_later()
        self._tell_progress()
        self._parent.send(TaskResult(value, failure, worn=time.process_time() > _WORN_CPU_SECONDS))

    def _note_progress(self, progress: Progress) -> None:
        if self._untold is None:
            asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, self._tell_progress)
        self._untold = progress

    def _tell_progress(self) -> None:
        progress, self._untold = self._untold, None
        if progress:
            self._parent.send(progress)


def _end_within(seconds: float) -> None:
    """For when the service is no longer there to end us. This timer needs no Python code to run."""
    faulthandler.dump_traceback_later(min(seconds, threading.TIMEOUT_MAX / 4), exit=True)
