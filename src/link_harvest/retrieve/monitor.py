"""Sends the requests to one host as its health allows, and the probes that its health asks for."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable

from link_harvest.retrieve.health import HostHealth
from link_harvest.retrieve.response import Response

log = logging.getLogger(__name__)

FIRST_PROBE_DELAY_SECONDS = 0.25
_MAX_PROBE_DELAY_SECONDS = 4
# A URL that brings the server down each time must not hold the crawl for ever.
_MAX_OUTAGES_PER_REQUEST = 2

# Makes one request with its retries, and reports each attempt.
Send = Callable[[Callable[[Response], None]], Awaitable[Response]]


class HostMonitor:
    """Tells a URL that fails from a host that is down. Only then are the requests in flight cancelled."""

    def __init__(self, probe: Callable[[], Awaitable[bool]], *, is_site: bool) -> None:
        """`probe` requests something that should work, and says whether it did."""
        self.health = HostHealth(is_site)
        self._probe = probe
        self._failed_urls: set[str] = set()
        self._in_flight: set[asyncio.Timeout] = set()
        self._probing: asyncio.Task[None] | None = None

    async def request(self, url: str, send: Send) -> Response | None:
        """Returns the URL's own response, sending it again after an outage. None if the host has been given up."""
        first_outage = self.health.outages
        while True:
            if self.health.state == "paused":
                await self._probes_done()
            if self.health.state == "stopped":
                return None
            outages = self.health.outages
            response = await self._cancellable(send)
            if response and not self.health.is_failure(response):
                return response
            await self._probes_done()
            if response and outages == self.health.outages:
                return response
            if self.health.outages - first_outage > _MAX_OUTAGES_PER_REQUEST and not self.is_stopped:
                return response or Response(url, error="connection", detail="the site went down each time")

    @property
    def is_stopped(self) -> bool:
        return self.health.state == "stopped"

    async def wait_until_up(self) -> bool:
        """Probes the host, and waits out an outage. Returns False if it has been given up."""
        self._become(self.health.probing(time.monotonic()))
        await self._probes_done()
        return not self.is_stopped

    def stop(self) -> None:
        self._become(self.health.stopped())

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])

    def _become(self, health: HostHealth) -> None:
        before, self.health = self.health.state, health
        if health.state == before:
            return
        if health.state == "probing":
            self._probing = asyncio.create_task(self._probe_until_settled())
        elif health.state == "paused":
            level = logging.WARNING if health.outages == 1 else logging.INFO
            log.log(level, "The site has stopped responding. Waiting up to %d s for it.", health.patience)
        while self._in_flight and health.state in ("paused", "stopped"):
            self._in_flight.pop().reschedule(0)

    async def _probes_done(self) -> None:
        if self._probing:
            await asyncio.shield(self._probing)

    async def _probe_until_settled(self) -> None:
        delay = FIRST_PROBE_DELAY_SECONDS
        while True:
            has_worked = await self._probe()
            self._become(self.health.after_probe(time.monotonic(), has_worked=has_worked))
            if self.health.state != "paused":
                return
            await asyncio.sleep(delay)
            delay = min(delay * 2, _MAX_PROBE_DELAY_SECONDS)

    async def _cancellable(self, send: Send) -> Response | None:
        try:
            async with asyncio.timeout(None) as scope:
                self._in_flight.add(scope)
                try:
                    return await send(self._note)
                finally:
                    self._in_flight.discard(scope)
        except TimeoutError:
            return None

    def remember_failures(self, urls: Iterable[str]) -> None:
        """Takes the URLs that failed before a run was resumed. If one now works, the host is known to be flaky."""
        self._failed_urls.update(urls)

    def _note(self, attempt: Response) -> None:
        self._become(self.health.after_attempt(attempt, time.monotonic(), had_failed=attempt.url in self._failed_urls))
        if self.health.is_failure(attempt):
            self._failed_urls.add(attempt.url)
