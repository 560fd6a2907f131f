"""The circuit breaker on the site's own host: it pauses the crawl during an outage, and gives up on a long one."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from itertools import cycle

from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import Request, Response
from link_harvest.store.facts import TRANSIENT_ERRORS

log = logging.getLogger(__name__)

MAX_OUTAGE_SECONDS = 75
MAX_PAUSED_SECONDS = 600  # all the outages of a run together
FIRST_PROBE_DELAY_SECONDS = 0.25
_MAX_PROBE_DELAY_SECONDS = 4
_FAILURES_IN_A_ROW = 4
_MIN_HUNG_URLS = 5
# A URL that brings the server down each time must not hold the crawl for ever.
_MAX_OUTAGES_PER_REQUEST = 2


def is_server_failure(response: Response) -> bool:
    """Says whether a response is what a server gives while it is down: no whole response, 408 or 5xx."""
    if response.throttled or response.challenge or response.accepted:
        return False
    return response.error in TRANSIENT_ERRORS or response.status == 408 or 500 <= (response.status or 0) < 600


class CircuitBreaker:
    """Sends the requests to the site, and tells a URL that fails from a host that is down.

    When requests fail, it probes a page that worked earlier. Only if that fails too are the requests in flight
    cancelled, and sent again once a probe succeeds.
    """

    def __init__(self, fetcher: Fetcher, good_urls: Callable[[], list[str]]) -> None:
        self.outages = 0
        self.stopped = False
        self.has_seen_recovery = False  # a request failed and then worked, so one failure proves little here
        # A bot challenge may come with 503. It is a wall, which no waiting ends.
        self.shows_challenge: Callable[[Response], Awaitable[bool]] | None = None
        self._fetcher = fetcher
        self._good_urls = good_urls
        self._failures = 0
        self._failed_urls: set[str] = set()
        self._hung_urls: set[str] = set()  # timed out since the last response to any but a probe
        self._hung_since = 0.0
        self._last_probed: list[str] = []
        self._paused_seconds = 0.0
        self._sending = asyncio.Event()
        self._sending.set()
        self._in_flight: set[asyncio.Timeout] = set()
        self._probing: asyncio.Task[None] | None = None

    async def fetch(self, request: Request, *, retries: int | None = None) -> Response:
        first_outage = self.outages
        while True:
            await self._sending.wait()
            if self.stopped:
                return Response(request.url, skipped="unavailable")
            outages = self.outages
            response = await self._cancellable(request, retries)
            if response and not is_server_failure(response):
                return response
            if self._probing:
                await asyncio.shield(self._probing)
            if response and outages == self.outages:
                return response
            if self.outages - first_outage > _MAX_OUTAGES_PER_REQUEST and not self.stopped:
                return response or Response(request.url, error="connection", detail="the site went down each time")

    async def wait_until_up(self) -> bool:
        """Probes the site, and waits out an outage. Returns False if we have given up on it."""
        if not self.stopped:
            await asyncio.shield(self._start_probing())
        return not self.stopped

    def stop(self) -> None:
        """Sends no more requests to the site."""
        self.stopped = True
        self._cancel_in_flight()
        self._sending.set()

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])

    async def _cancellable(self, request: Request, retries: int | None) -> Response | None:
        try:
            async with asyncio.timeout(None) as scope:
                self._in_flight.add(scope)
                try:
                    return await self._fetcher.fetch(request, retries=retries, on_attempt=self._count)
                finally:
                    self._in_flight.discard(scope)
        except TimeoutError:
            return None

    def _cancel_in_flight(self) -> None:
        while self._in_flight:
            self._in_flight.pop().reschedule(0)

    def _count(self, attempt: Response) -> None:
        if attempt.error == "timeout":
            self._count_timeout(attempt.url)
        else:
            self._hung_urls.clear()
        if not is_server_failure(attempt):
            self._failures = 0
            self.has_seen_recovery |= attempt.url in self._failed_urls
            return
        self._failures += 1
        self._failed_urls.add(attempt.url)
        # A timeout has already cost more than the probe will.
        if self._failures >= _FAILURES_IN_A_ROW or attempt.error == "timeout":
            self._start_probing()

    def _count_timeout(self, url: str) -> None:
        """Gives up on a server that hangs on everything new, although a cache still serves the probe."""
        if not self._hung_urls:
            self._hung_since = time.monotonic()
        self._hung_urls.add(url)
        if len(self._hung_urls) >= _MIN_HUNG_URLS and time.monotonic() - self._hung_since >= MAX_OUTAGE_SECONDS:
            self.stop()

    def _start_probing(self) -> asyncio.Task[None]:
        self._probing = self._probing or asyncio.create_task(self._probe())
        return self._probing

    async def _probe(self) -> None:
        try:
            started, urls = time.monotonic(), cycle(dict.fromkeys(self._last_probed + self._good_urls()))
            if not await self._responds(next(urls)):
                await self._pause(started, lambda: next(urls))
        finally:
            self._failures, self._probing = 0, None

    async def _pause(self, started: float, next_url: Callable[[], str]) -> None:
        self.outages += 1
        self._sending.clear()
        self._cancel_in_flight()
        limit = min(MAX_OUTAGE_SECONDS, MAX_PAUSED_SECONDS - self._paused_seconds)
        log.log(
            logging.WARNING if self.outages == 1 else logging.INFO,
            "The site has stopped responding. Waiting up to %d s for it.",
            max(0, limit),
        )
        delay = FIRST_PROBE_DELAY_SECONDS
        while not self.stopped:
            await asyncio.sleep(delay)
            if await self._responds(next_url()):
                self.has_seen_recovery = True
                self._hung_urls.clear()
                break
            self.stopped |= time.monotonic() - started >= limit
            delay = min(delay * 2, _MAX_PROBE_DELAY_SECONDS)
        self._paused_seconds += time.monotonic() - started
        self._sending.set()

    async def _responds(self, url: str) -> bool:
        response = await self._fetcher.fetch(Request(url, lambda media_type: False), retries=0, urgent=True)
        self._last_probed = [url]  # a page that has died since must not look like an outage each time
        if not is_server_failure(response):
            return True
        return bool(response.body and self.shows_challenge and await self.shows_challenge(response))
