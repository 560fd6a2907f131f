"""Limits the requests to a host: few connections at first, more while it stays quick, fewer when it is overloaded."""

import asyncio
import math
import time
from collections import deque

from link_harvest.retrieve.response import Response

_FIRST_CONNECTIONS = 4
_ALWAYS_QUICK_SECONDS = 0.5
_SLOWDOWN_FACTOR = 4
# A host that has only ever said "later" for this long would hold a job for days, a minute for each URL.
PATIENCE_SECONDS = 180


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
        self._refusing_since = math.inf
        self._refusal: Response | None = None

    @property
    def standing_refusal(self) -> Response | None:
        """The host's last 429 or 503, if it still holds and we have waited long enough for any other response."""
        now = time.monotonic()
        return self._refusal if self._refusing_since + PATIENCE_SECONDS < now < self._paused_until else None

    async def acquire(self) -> None:
        if self._waiting or self._active >= int(self._allowed):
            await self._queue()
        else:
            self._active += 1
        try:
            while not self.standing_refusal and (wait := self._next_turn() - time.monotonic()) > 0:
                await asyncio.sleep(wait)
        except asyncio.CancelledError:
            self.release()
            raise
        self._last_sent = time.monotonic()

    def _next_turn(self) -> float:
        return max(self._paused_until, self._last_sent + self.interval)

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

    def responded(self, seconds: float) -> None:
        """Doubles the connections each round trip until the host is first overloaded; from then on adds one."""
        self._refusing_since = math.inf
        self._fastest = min(self._fastest, seconds)
        if seconds <= max(_ALWAYS_QUICK_SECONDS, self._fastest * _SLOWDOWN_FACTOR):
            self._allowed = min(self.ceiling, self._allowed + (1 / self._allowed if self._struggled else 1))

    def struggled(self) -> None:
        self._struggled = True
        self._allowed = max(1, self._allowed / 2)

    def pause(self, refusal: Response, pause: float) -> None:
        """Sends the host nothing for `pause` seconds, since it said to wait."""
        self.struggled()
        now = time.monotonic()
        self._refusal = refusal
        self._refusing_since = min(self._refusing_since, now)
        self._paused_until = max(self._paused_until, now + pause)


class Permit:
    """One attempt's place in a throttle. The browser's requests use a subclass."""

    def __init__(self, throttle: Throttle) -> None:
        self.throttle = throttle

    async def acquire(self) -> None:
        await self.throttle.acquire()

    def release(self) -> None:
        self.throttle.release()

    def struggled(self) -> None:
        self.throttle.struggled()
