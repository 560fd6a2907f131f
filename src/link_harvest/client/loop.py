"""Runs event loops for blocking calls. One on a thread of its own also works where another is already running."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from typing import Any, TypeVar

Result = TypeVar("Result")

_END = object()


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop]:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop
    return uvloop.new_event_loop


def run_alone(work: Coroutine[Any, Any, Result]) -> Result:
    """Runs `work` on a new loop, on this thread if that is free: another adds a fifth to the time of a page."""
    if _is_in_a_loop():
        with closing(LoopThread()) as thread:
            return thread.run(work)
    results: list[Result] = []

    async def keep() -> None:
        # Not as the task's result, of which Python 3.11 makes a repr when it restores Ctrl-C.
        results.append(await work)

    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        runner.run(keep())
    return results[0]


def _is_in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class LoopThread:
    def __init__(self) -> None:
        self._loop = loop_factory()()
        self._thread = threading.Thread(target=self._serve, name="link-harvest", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Waits for `work`. On KeyboardInterrupt it is cancelled, and has cleaned up before that is raised again."""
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
            while not wait([ended], timeout=0.25).done:
                pass
        except BaseException:
            self._loop.call_soon_threadsafe(cancel)
            wait([ended])
            raise
        return ended.result().result()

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
