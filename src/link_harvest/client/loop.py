"""An event loop on a thread of its own, so that blocking calls also work where one is already running."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from typing import Any, TypeVar

Result = TypeVar("Result")

_END = object()


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop]:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop
    return uvloop.new_event_loop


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
