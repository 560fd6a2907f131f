"""Runs event loops for blocking calls. One on a thread of its own also works where another is already running."""

import asyncio
import math
import os
import threading
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from typing import Any, TypeVar

from link_harvest.errors import TotalTimeoutError, UsageError

Result = TypeVar("Result")

_END = object()
_CLEANUP_SECONDS = 2  # how long a call that is past its total_timeout is given to end by itself


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop]:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop
    return uvloop.new_event_loop


def run_alone(work: Coroutine[Any, Any, Result], *, network: bool = True) -> Result:
    """Runs `work` on a new loop, on this thread if that is free: another adds a fifth to the time of a page.

    `network=False` saves loading the faster event loop.
    """
    if _is_in_a_loop():
        with closing(LoopThread()) as thread:
            return thread.run(work)
    results: list[Result] = []

    async def keep() -> None:
        # Not as the task's result, of which Python 3.11 makes a repr when it restores Ctrl-C.
        results.append(await work)

    with asyncio.Runner(loop_factory=loop_factory() if network else asyncio.new_event_loop) as runner:
        runner.run(keep())
    return results[0]


def timed_out(seconds: float) -> TotalTimeoutError:
    return TotalTimeoutError(
        f"Not done within total_timeout ({seconds:g} s). Allow more time, or make the job smaller."
    )


def _is_in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class LoopThread:
    """Runs coroutines for blocking callers on a thread of its own."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self._loop = loop_factory()()
        self._thread = threading.Thread(target=self._serve, name="link-harvest", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    def run(self, work: Coroutine[Any, Any, Result], total_timeout: float | None = None) -> Result:
        """Waits for `work`. On KeyboardInterrupt it is cancelled, and has cleaned up before that is raised again.

        `work` keeps its `total_timeout` itself. It is kept here too, in case a callback blocks the loop.
        """
        try:
            self._require_usable()
        except UsageError:
            work.close()
            raise
        is_number = isinstance(total_timeout, int | float)  # else `work` raises the usage error
        give_up = time.monotonic() + (total_timeout or 0) + _CLEANUP_SECONDS if is_number else math.inf
        ended: Future[asyncio.Task[Result]] = Future()
        tasks: list[asyncio.Task[Result]] = []

        def start() -> None:
            tasks.append(self._loop.create_task(work))
            tasks[0].add_done_callback(ended.set_result)

        def cancel() -> None:
            tasks[0].cancel()

        self._loop.call_soon_threadsafe(start)
        try:
            # In short waits, because on Windows an endless one does not see Ctrl-C.
            while not wait([ended], timeout=0.25).done and time.monotonic() < give_up:
                pass
        except BaseException:
            self._loop.call_soon_threadsafe(cancel)
            wait([ended])
            raise
        if not ended.done():
            self._loop.call_soon_threadsafe(cancel)
            raise timed_out(total_timeout or 0)
        return ended.result().result()

    def _require_usable(self) -> None:
        """Raises where waiting for the thread would never end."""
        if os.getpid() != self._process:
            raise UsageError("The client was made before this process was forked. Make a Client in each process.")
        if threading.current_thread() is self._thread:
            raise UsageError(
                "A Client cannot be called from its own callback. Use another Client there, or a plain function."
            )

    def can_close(self) -> bool:
        """Returns False in a forked child, whose parent still uses the connections. Raises in a callback."""
        if os.getpid() != self._process:
            return False
        self._require_usable()
        return True

    def iterate(self, items: AsyncGenerator[Result, None]) -> Iterator[Result]:
        async def step() -> Any:
            return await anext(items, _END)

        try:
            while (item := self.run(step())) is not _END:
                yield item
        finally:
            if self._thread.is_alive():
                self.run(items.aclose())

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
