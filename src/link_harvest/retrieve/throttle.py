"""Limits requests to each host: few connections at first, more while it stays quick, fewer when it is overloaded."""

import asyncio
import math
import os
import sys
import time
from collections import deque
from contextlib import suppress
from weakref import WeakValueDictionary

from link_harvest.limits import MAX_RETRY_AFTER_SECONDS
from link_harvest.retrieve.response import Response

_FIRST_CONNECTIONS = 4
_ALWAYS_QUICK_SECONDS = 0.5
_SLOWDOWN_FACTOR = 4
# A host that has only ever said "later" for this long would hold a job for days, a minute for each URL.
MAX_THROTTLED_SECONDS = 180
_MOST_SOCKETS = 1024
_RESERVED_DESCRIPTORS = 32  # for the run file, the workers' pipes, the browser and modules that load late
_MANY_HOSTS = 4096


def socket_limit() -> int:
    """Returns how many connections fit under the process's limit on open files."""
    if sys.platform == "win32":
        return _MOST_SOCKETS
    import resource

    free = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if free == resource.RLIM_INFINITY:
        return _MOST_SOCKETS
    with suppress(OSError):
        free -= len(os.listdir("/dev/fd"))  # noqa: PTH208
    # A third stays free: a name lookup, or a host with two addresses, takes further sockets for a moment.
    return max(1, min(_MOST_SOCKETS, (free - _RESERVED_DESCRIPTORS) * 2 // 3))


class Hosts:
    """Holds what all calls of one client share: the state of each host, and the sockets."""

    def __init__(self) -> None:
        self.max_sockets = socket_limit()
        self.sockets = asyncio.Semaphore(self.max_sockets)
        self._states: WeakValueDictionary[str, _HostState] = WeakValueDictionary()
        self._recent: dict[str, _HostState] = {}  # keeps alive the states that no running job holds

    def throttle(self, host: str, ceiling: int, interval: float) -> "Throttle":
        state = self._recent[host] = self._states.setdefault(host, _HostState())
        if len(self._recent) > _MANY_HOSTS:
            del self._recent[next(iter(self._recent))]
        return Throttle(state, self.sockets, ceiling, interval)


class _HostState:
    def __init__(self) -> None:
        self.allowed: float = _FIRST_CONNECTIONS
        self.active = 0
        self.waiting: deque[tuple[asyncio.Future[None], Throttle]] = deque()
        self.last_sent = -math.inf
        self.fastest = math.inf
        self.was_overloaded = False
        self.paused_until = -math.inf
        self.throttled_since = math.inf
        self.throttled_status = 0


class Throttle:
    """Applies one job's limits to a host. The requests of the client's other jobs count against them."""

    def __init__(self, host: _HostState, sockets: asyncio.Semaphore, ceiling: int, interval: float) -> None:
        self.ceiling = ceiling
        self.interval = interval  # the least time between two requests
        self._host = host
        self._sockets = sockets

    def refusal(self, url: str) -> Response | None:
        """Returns what stands in for the URL's response, if the host wants a pause that is too long to wait for."""
        host, now = self._host, time.monotonic()
        left = host.paused_until - now
        if left <= 0 or host.throttled_since + MAX_THROTTLED_SECONDS > now:
            return None
        detail = "not requested: the host said to wait"
        return Response(
            url, host.throttled_status, detail=detail, temporary=True, retry_after=left, code="not-requested"
        )

    async def acquire(self, *, urgent: bool = False) -> None:
        """Waits for a connection to the host, then for the time to send, then for a socket."""
        host = self._host
        if urgent or (not host.waiting and self._has_room()):
            host.active += 1
        else:
            await self._queue()
        try:
            while True:
                while wait := self._seconds_to_wait():
                    await asyncio.sleep(wait)
                await self._sockets.acquire()
                if not self._seconds_to_wait():
                    break
                self._sockets.release()
        except asyncio.CancelledError:
            self._leave()
            raise
        host.last_sent = time.monotonic()

    def release(self) -> None:
        self._sockets.release()
        self._leave()

    def _has_room(self) -> bool:
        return self._host.active < min(self.ceiling, int(self._host.allowed))

    def _seconds_to_wait(self) -> float:
        host = self._host
        wait = max(host.paused_until, host.last_sent + self.interval) - time.monotonic()
        return wait if wait > 0 and not self.refusal("") else 0

    async def _queue(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._host.waiting.append((turn, self))
        self._wake()
        try:
            await turn
        except asyncio.CancelledError:
            if turn.cancelled():
                self._wake()  # it may have held up a job with a higher ceiling
            else:
                self._leave()
            raise

    def _leave(self) -> None:
        self._host.active -= 1
        self._wake()

    def _wake(self) -> None:
        host = self._host
        while host.waiting and (host.waiting[0][0].cancelled() or host.waiting[0][1]._has_room()):
            turn, _ = host.waiting.popleft()
            if not turn.cancelled():
                host.active += 1
                turn.set_result(None)

    def responded(self, seconds: float) -> None:
        """Doubles the connections each round trip until the host is first overloaded; from then on adds one."""
        host = self._host
        if host.paused_until < time.monotonic():  # else this request was sent before the pause began
            host.throttled_since = math.inf
        host.fastest = min(host.fastest, seconds)
        if host.allowed < self.ceiling and seconds <= max(_ALWAYS_QUICK_SECONDS, host.fastest * _SLOWDOWN_FACTOR):
            host.allowed += 1 / host.allowed if host.was_overloaded else 1

    def overloaded(self) -> None:
        self._host.was_overloaded = True
        self._host.allowed = max(1, min(self._host.allowed, self.ceiling) / 2)

    def pause(self, status: int, seconds: float) -> None:
        """Sends the host nothing for `seconds`, since it said to wait."""
        self.overloaded()
        host, now = self._host, time.monotonic()
        if seconds > MAX_RETRY_AFTER_SECONDS:
            host.throttled_since = -math.inf
        elif host.paused_until + MAX_RETRY_AFTER_SECONDS < now:
            host.throttled_since = now  # an earlier pause is long over
        else:
            host.throttled_since = min(host.throttled_since, now)
        host.throttled_status = status
        host.paused_until = max(host.paused_until, now + seconds)


class Permit:
    """One attempt's place in a throttle. The browser's requests use a subclass."""

    def __init__(self, throttle: Throttle) -> None:
        self.throttle = throttle
        self.urgent = False  # need not wait for the host's other requests

    async def acquire(self) -> None:
        await self.throttle.acquire(urgent=self.urgent)

    def release(self) -> None:
        self.throttle.release()

    def struggled(self) -> None:
        self.throttle.overloaded()
