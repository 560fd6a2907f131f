"""Tracks the requests that a page is waiting for, and leaves out its long polls."""

import asyncio
import re
import time
from weakref import WeakKeyDictionary

from link_harvest import urls
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.browser.timing import PageClock
from link_harvest.retrieve.fetcher import Fetcher

QUIET_SECONDS = 0.5  # with no request, after which a page counts as done
# A server holds a long poll open until it has news, and nothing in the request tells it from a slow one. So a request
# is waited for until the timeout. An endpoint that has outlasted that gets only this long on the job's later pages.
LONG_POLL_SECONDS = 3
# The live-reload and push protocols are known by their URLs. Their handshakes, which may carry data, are quick.
_PUSH_PROTOCOL = lazy_pattern(
    r"/(?:_*live-?reload|__webpack_hmr|sockjs|browser-sync|cometd|signalr|long-?poll)|[?&]transport=(?:long)?polling",
    re.IGNORECASE,
)
_HANDSHAKE_SECONDS = 0.3
_TOKEN = lazy_pattern(r"(?<=/)(?=[^/]*\d)[^/]{6,}")  # a time, a cursor or a client's id in a path

_LONG_POLLS: WeakKeyDictionary[Fetcher, set[str]] = WeakKeyDictionary()  # each job's, by endpoint


class NetworkActivity:
    """Tells how long a page's network has been quiet."""

    def __init__(self, fetcher: Fetcher, clock: PageClock) -> None:
        self.idle = asyncio.Event()
        self.count = 0  # of the requests so far
        self.open = 0  # of those, with the ones that are not waited for
        self.presumed_polls: set[asyncio.Task[None]] = set()  # still open, and perhaps only slow
        self._clock = clock
        self._long_polls = _LONG_POLLS.setdefault(fetcher, set())
        self._awaited: set[asyncio.Task[None]] = set()
        self._endpoints: dict[asyncio.Task[None], str] = {}  # of the scripts' open requests
        self._slow: set[str] = set()  # the endpoints that have kept this page waiting
        self._has_timed_out = False
        self._last_event = 0.0

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._last_event if self.idle.is_set() else 0

    @property
    def lacks_a_response(self) -> bool:
        return self._has_timed_out or bool(self.presumed_polls)

    def track(self, request: asyncio.Task[None], url: str, *, by_script: bool) -> None:
        self.count += 1
        self.open += 1
        self._last_event = time.monotonic()
        self._awaited.add(request)
        self.idle.clear()
        request.add_done_callback(self._end)
        if by_script:
            timer = asyncio.ensure_future(self._outwait(request, url))
            request.add_done_callback(lambda _: timer.cancel())
            self._endpoints[request] = _endpoint(url)

    def note_timeout(self, url: str) -> None:
        """Takes note of a script's request whose own timeout came before the page's."""
        if not _PUSH_PROTOCOL.search(url):
            self._has_timed_out = True
            self._long_polls.add(_endpoint(url))

    def give_up(self) -> None:
        """Called at the page's timeout. A long poll is open then, whether or not it has been renewed meanwhile."""
        for request, endpoint in self._endpoints.items():
            if endpoint in self._slow:
                self._long_polls.add(endpoint)
                self._presume_poll(request)

    async def _outwait(self, request: asyncio.Task[None], url: str) -> None:
        if _PUSH_PROTOCOL.search(url):
            await self._clock.run_out(_HANDSHAKE_SECONDS)
            self._stop_awaiting(request)
            return
        await self._clock.run_out(LONG_POLL_SECONDS)
        self._slow.add(endpoint := _endpoint(url))
        if endpoint in self._long_polls:
            self._presume_poll(request)

    def _presume_poll(self, request: asyncio.Task[None]) -> None:
        self.presumed_polls.add(request)
        self._stop_awaiting(request)

    def _end(self, request: asyncio.Task[None]) -> None:
        self.open -= 1
        self.count += request not in self._awaited  # its response may start scripts again
        self._last_event = time.monotonic()
        self._endpoints.pop(request, None)
        self.presumed_polls.discard(request)
        self._stop_awaiting(request)

    def _stop_awaiting(self, request: asyncio.Task[None]) -> None:
        self._awaited.discard(request)
        if not self._awaited:
            self.idle.set()


def _endpoint(url: str) -> str:
    """Leaves out what differs from one poll to the next."""
    return f"{urls.origin(url)}{_TOKEN.sub('*', urls.path(url))}?{'&'.join(urls.parameter_names(url))}"
