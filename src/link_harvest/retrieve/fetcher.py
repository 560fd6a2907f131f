"""Requests a URL: from the folder that serves its host, else over HTTP with throttling and retries."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from link_harvest import urls
from link_harvest.limits import MAX_RETRY_AFTER_SECONDS
from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.folder.site import Folder
from link_harvest.retrieve.guard import AddressGuard
from link_harvest.retrieve.response import Request, Response
from link_harvest.retrieve.throttle import Permit, Throttle

if TYPE_CHECKING:
    from link_harvest.retrieve.http.connections import Connections
    from link_harvest.retrieve.http.transport import HttpTransport

log = logging.getLogger(__name__)

SITE_CONNECTIONS = 16
_OTHER_CONNECTIONS = 4
_FIRST_BACKOFF_SECONDS = 0.2
_LONGEST_BACKOFF_SECONDS = 10


class Fetcher:
    """Lives for one job. `connections` is a callable so that a job on files never loads the HTTP library."""

    def __init__(
        self,
        connections: Callable[[], "Connections"],
        options: ClientOptions,
        credentials: Credentials,
        guard: AddressGuard,
        folder: Folder | None = None,
        throttles: dict[str, Throttle] | None = None,
    ) -> None:
        self.options = options
        self.credentials = credentials
        self.guard = guard
        self.folder = folder
        self._connections = connections
        self._throttles = {} if throttles is None else throttles  # given where several fetchers serve one job

    @cached_property
    def _http(self) -> "HttpTransport":
        from link_harvest.retrieve.http.transport import HttpTransport

        return HttpTransport(self._connections(), self.options, self.credentials, self.guard)

    def throttle(self, url: str) -> Throttle:
        host = urls.split(url)[1]
        if host not in self._throttles:
            usual = SITE_CONNECTIONS if self.credentials.reach(url) else _OTHER_CONNECTIONS
            rate = self.options["rate"]
            self._throttles[host] = Throttle(self.options["concurrency"] or usual, 1 / rate if rate else 0)
        return self._throttles[host]

    def treat_as_site(self, url: str) -> None:
        """Gives the site's ceiling to a host that the user did not type, such as the one that a start landed on."""
        self.throttle(url).ceiling = self.options["concurrency"] or SITE_CONNECTIONS

    def is_local(self, url: str) -> bool:
        return self.folder is not None and self.folder.serves(url)

    async def fetch(
        self, request: Request, *, retries: int | None = None, permit: Callable[[Throttle], Permit] = Permit
    ) -> Response:
        """Returns one URL's response, without following a redirect. A failure is a Response too."""
        if self.folder and self.folder.serves(request.url):
            return self.folder.answer(request)
        retries = self.options["retries"] if retries is None else retries
        backoff = _FIRST_BACKOFF_SECONDS
        while True:
            response = await self._attempt(request, permit(self.throttle(request.url)), backoff)
            wait_too_long = (response.retry_after or 0) > MAX_RETRY_AFTER_SECONDS
            if not response.temporary or response.challenge or wait_too_long or retries <= 0:
                return response
            log.info("Trying %s again after %s", urls.without_credentials(request.url), response.describe())
            await asyncio.sleep(backoff)
            retries, backoff = retries - 1, min(backoff * 2, _LONGEST_BACKOFF_SECONDS)

    async def _attempt(self, request: Request, permit: Permit, backoff: float) -> Response:
        throttle, http = permit.throttle, self._http
        await permit.acquire()
        try:
            if refusal := throttle.standing_refusal:
                detail = "not asked: the host has answered so to every request for minutes"
                return Response(request.url, refusal.status, retry_after=refusal.retry_after, detail=detail)
            sent = time.monotonic()
            response = await http.send(request)
            if response.throttled:
                pause = backoff if response.retry_after is None else response.retry_after
                throttle.pause(response, pause if pause <= MAX_RETRY_AFTER_SECONDS else 0)
            elif response.error == "timeout" or response.status == 503:
                permit.struggled()
            elif response.status:
                throttle.responded(time.monotonic() - sent)
        finally:
            permit.release()
        if log.isEnabledFor(logging.DEBUG):
            log.debug("%s %s: %s", request.method, urls.without_credentials(request.url), response.describe())
        return response
