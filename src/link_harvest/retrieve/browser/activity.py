"""Tracks the requests that a page is waiting for, and leaves out its long polls."""

import asyncio
import re
import time

from link_harvest.retrieve.browser.timing import PageClock

QUIET_SECONDS = 0.5  # with no request, after which a page counts as done
# A server holds a long poll open until it has news, and nothing in the request says so. So a script's request is taken
# for one when it has been open for this long.
LONG_POLL_SECONDS = 3
# The live-reload and push protocols are known by their URLs. Their handshakes, which may carry data, are quick.
_PUSH_PROTOCOL = re.compile(
    r"/(?:_*live-?reload|__webpack_hmr|sockjs|browser-sync|cometd|signalr|long-?poll)|[?&]transport=(?:long)?polling",
    re.IGNORECASE,
)
_HANDSHAKE_SECONDS = 0.3


class NetworkActivity:
    """Tells how long a page's network has been quiet."""

    def __init__(self, clock: PageClock) -> None:
        self.idle = asyncio.Event()
        self.count = 0  # of the requests so far
        self.open = 0  # of those, with the ones that are not waited for
        self.presumed_polls: set[asyncio.Task[None]] = set()  # still open, and perhaps only slow
        self._clock = clock
        self._awaited: set[asyncio.Task[None]] = set()
        self._last_event = 0.0

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._last_event if self.idle.is_set() else 0

    def track(self, request: asyncio.Task[None], url: str, *, by_script: bool) -> None:
        self.count += 1
        self.open += 1
        self._last_event = time.monotonic()
        self._awaited.add(request)
        self.idle.clear()
        request.add_done_callback(self._end)
        if by_script:
            timer = asyncio.ensure_future(self._outwait(request, is_push=bool(_PUSH_PROTOCOL.search(url))))
            request.add_done_callback(lambda _: timer.cancel())

    async def _outwait(self, request: asyncio.Task[None], *, is_push: bool) -> None:
        await self._clock.run_out(_HANDSHAKE_SECONDS if is_push else LONG_POLL_SECONDS)
        if not is_push:
            self.presumed_polls.add(request)
        self._stop_awaiting(request)

    def _end(self, request: asyncio.Task[None]) -> None:
        self.open -= 1
        self.count += request not in self._awaited  # its response may start scripts again
        self._last_event = time.monotonic()
        self.presumed_polls.discard(request)
        self._stop_awaiting(request)

    def _stop_awaiting(self, request: asyncio.Task[None]) -> None:
        self._awaited.discard(request)
        if not self._awaited:
            self.idle.set()
