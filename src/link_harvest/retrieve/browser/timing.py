"""Limits how long a page may hold a shared permit, and keeps waiting time off its timeout."""

import asyncio
import os
import time
from collections.abc import Callable
from pathlib import Path

from link_harvest.limits import MAX_RETRY_AFTER_SECONDS

_TICK_SECONDS = 0.1
_LEAST_SHARE = 1 / 3


class Lease:
    """A permit that is given back once: when its holder is done, or when its time is up."""

    def __init__(self, release: Callable[[], None]) -> None:
        self.over = False
        self._release = release
        self._timer: asyncio.TimerHandle | None = None

    def end_in(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self.end)

    def end(self) -> None:
        if not self.over:
            self.over = True
            self._release()
            if self._timer:
                self._timer.cancel()


class PageClock:
    """A page's time. It stands while the page has requests in our queues and none under way.

    On a crowded machine it runs slower, since waiting for a core is no fault of the page's either.
    """

    def __init__(self) -> None:
        self.started = False
        self.queued = 0
        self.in_flight = 0

    async def run_out(self, seconds: float) -> None:
        pausable = float(MAX_RETRY_AFTER_SECONDS)
        while seconds > 0:
            before = time.monotonic()
            await asyncio.sleep(_TICK_SECONDS)
            # A tick that came late was held up by our own event loop.
            passed = min(time.monotonic() - before, 2 * _TICK_SECONDS)
            if not self.started:
                continue
            if self.queued and not self.in_flight and pausable > 0:
                pausable -= passed
            else:
                seconds -= passed * share_of_a_core()


def share_of_a_core() -> float:
    """What a running thread gets at this moment. Only Linux tells; elsewhere it is taken to be all."""
    try:
        running = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[0])
    except (OSError, ValueError, IndexError):
        return 1
    others = max(1, running - 1)
    return min(1, max(_LEAST_SHARE, (os.cpu_count() or 1) / others))
