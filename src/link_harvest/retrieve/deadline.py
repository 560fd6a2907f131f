"""A timeout that does not count the time in which our own event loop was busy."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_LONGEST_TICK = 0.1


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[None]:
    """Raises TimeoutError after `seconds` of waiting.

    It counts ticks and not the clock. While a large page is parsed on this thread nobody reads the sockets;
    that costs the waiting requests one tick, however long it takes.
    """
    loop = asyncio.get_running_loop()
    ticks = max(4, math.ceil(seconds / _LONGEST_TICK))
    interval = seconds / ticks
    timer: asyncio.TimerHandle

    def tick(left: int) -> None:
        nonlocal timer
        if left:
            timer = loop.call_later(interval, tick, left - 1)
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        timer = loop.call_later(interval, tick, ticks - 1)
        try:
            yield
        finally:
            timer.cancel()
