"""Politeness to one host: few connections at first, more while it stays quick, fewer when it struggles."""

import asyncio
import math
import time
from collections import deque

_FIRST_CONNECTIONS = 4
_ALWAYS_QUICK_SECONDS = 0.5
_SLOWDOWN_FACTOR = 4


class Throttle:
    def __init__(self, ceiling: int, interval: float = 0) -> None:
        self.ceiling = ceiling
        self.interval = interval  # the least time between two requests
        self._allowed: float = min(_FIRST_CONNECTIONS, ceiling)
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_sent = -math.inf
        self._paused_until = 0.0
        self._fastest = math.inf
        self._struggled = False

    async def acquire(self) -> None:
        if self._waiting or self._active >= int(self._allowed):
            await self._queue()
        else:
            self._active += 1
        try:
            while (wait := max(self._paused_until, self._last_sent + self.interval) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
        except asyncio.CancelledError:
            self.release()
            raise
        self._last_sent = time.monotonic()

    async def _queue(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._wake()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release()
            raise

    def release(self) -> None:
        self._active -= 1
        self._wake()

    def _wake(self) -> None:
        while self._waiting and self._active < int(self._allowed):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._active += 1
                turn.set_result(None)

    def answered(self, seconds: float) -> None:
        """Doubles the connections each round trip until the host first struggles; from then on adds one."""
        self._fastest = min(self._fastest, seconds)
        if seconds <= max(_ALWAYS_QUICK_SECONDS, self._fastest * _SLOWDOWN_FACTOR):
            self._allowed = min(self.ceiling, self._allowed + (1 / self._allowed if self._struggled else 1))

    def struggled(self, pause: float = 0) -> None:
        self._struggled = True
        self._allowed = max(1, self._allowed / 2)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
