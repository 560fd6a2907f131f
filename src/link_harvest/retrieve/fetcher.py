"""Requests a URL: from the folder that serves its host, else over HTTP with throttling and retries."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.limits import MAX_RETRY_AFTER_SECONDS
from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.guard import AddressGuard
from link_harvest.retrieve.monitor import HostMonitor
from link_harvest.retrieve.response import Request, Response, timed_out
from link_harvest.retrieve.throttle import Hosts, Permit, Throttle

if TYPE_CHECKING:
    from link_harvest.retrieve.http.connections import Connections
    from link_harvest.retrieve.http.transport import HttpTransport

log = logging.getLogger(__name__)

SITE_CONNECTIONS = 16
_OTHER_CONNECTIONS = 4
_FIRST_BACKOFF_SECONDS = 0.2
_LONGEST_BACKOFF_SECONDS = 10


class LocalFiles(Protocol):
    """A folder that answers for a host in place of the network."""

    site_url: str

    def serves(self, url: str) -> bool: ...
    def respond(self, request: Request) -> Response: ...
    def may_contact(self, url: str) -> bool: ...


class Fetcher:
    """Lives for one job. `connections` is a callable so that a job on files never loads the HTTP library."""

    def __init__(
        self,
        connections: Callable[[], "Connections"],
        hosts: Hosts,
        options: ClientOptions,
        credentials: Credentials,
        guard: AddressGuard,
        folder: LocalFiles | None = None,
    ) -> None:
        self.options = options
        self.credentials = credentials
        self.guard = guard
        self.folder = folder
        self._connections = connections
        self._hosts = hosts
        self._settings = credentials.host_settings
        self._throttles: dict[str, Throttle] = {}
        self._site_hosts: set[str] = set()
        self._monitors: dict[str, HostMonitor] = {}  # of the other hosts, by origin

    @cached_property
    def _http(self) -> "HttpTransport":
        from link_harvest.retrieve.http.transport import HttpTransport

        return HttpTransport(self._connections(), self.options, self.credentials, self.guard)

    def concurrency(self, url: str) -> int:
        """Returns the most connections to the URL's host."""
        usual = SITE_CONNECTIONS if self._is_site(url) else _OTHER_CONNECTIONS
        return self._settings.concurrency(url) or self.options["concurrency"] or usual

    def throttle(self, url: str) -> Throttle:
        host = urls.split(url)[1]
        if host not in self._throttles:
            rate = self._settings.rate(url) or self.options["rate"]
            self._throttles[host] = self._hosts.throttle(host, self.concurrency(url), 1 / rate if rate else 0)
        return self._throttles[host]

    def treat_as_site(self, url: str) -> None:
        """Gives the site's limits to a host that the user did not type, such as the one that a start landed on."""
        self._site_hosts.add(urls.split(url)[1])
        self.throttle(url).ceiling = self.concurrency(url)

    def _is_site(self, url: str) -> bool:
        return urls.split(url)[1] in self._site_hosts or self.credentials.reach(url)

    def is_local(self, url: str) -> bool:
        return self.folder is not None and self.folder.serves(url)

    def may_contact(self, url: str) -> bool:
        """Says whether a host may be sent anything, by a link, a redirect or a page's script."""
        return self.folder is None or self.folder.may_contact(url)

    def _for_log(self, url: str) -> str:
        """A query may be a signature that a credential obtained, also when a redirect leads back to the site."""
        return urls.without_credentials(url.partition("?")[0] if self.credentials.are_any else url)

    async def fetch(
        self,
        request: Request,
        *,
        retries: int | None = None,
        permit: Callable[[Throttle], Permit] = Permit,
        on_attempt: Callable[[Response], object] | None = None,
        urgent: bool = False,
        retry_in: Callable[[Response], float | None] = lambda response: 0 if response.temporary else None,
    ) -> Response:
        """Returns one URL's response, without following a redirect. A failure is a Response too.

        `on_attempt` gets the result of each attempt that was sent. An `urgent` request does not queue behind the host's
        others, though it keeps to the rate and to Retry-After. `retry_in` gives the least seconds to wait before
        another attempt, or None if there must be none.
        """
        url = request.url
        if self.folder and self.folder.serves(url):
            return self.folder.respond(request)
        if not self.may_contact(url):
            return Response(url, skipped="external")
        most_retries = self.options["retries"] if retries is None else retries

        async def send(note: Callable[[Response], object] | None) -> Response:
            left, backoff = most_retries, _FIRST_BACKOFF_SECONDS
            while True:
                attempt = permit(self.throttle(url))
                attempt.urgent = urgent
                response, sent = await self._attempt(request, attempt, backoff)
                if sent and note:
                    note(response)
                is_futile = response.challenge or (response.retry_after or 0) > MAX_RETRY_AFTER_SECONDS
                if not sent or (wait := retry_in(response)) is None or is_futile or left <= 0:
                    return response
                log.info("Trying %s again after %s", self._for_log(url), response.describe())
                await asyncio.sleep(max(backoff, wait))
                left, backoff = left - 1, min(backoff * 2, _LONGEST_BACKOFF_SECONDS)

        if on_attempt or self._is_site(url):
            return await send(on_attempt)
        # Another host that has stopped responding would have its URLs time out in turn for hours.
        origin = urls.origin(url)
        if origin not in self._monitors:
            self._monitors[origin] = HostMonitor(partial(self._is_responding, origin), is_site=False)
        return await self._monitors[origin].request(url, send) or timed_out(url, self.options["timeout_ms"])

    async def _attempt(self, request: Request, permit: Permit, backoff: float) -> tuple[Response, bool]:
        """Returns the response, and whether the request was sent."""
        url, throttle, http = request.url, permit.throttle, self._http
        await permit.acquire()
        try:
            if refusal := throttle.refusal(url):
                return refusal, False
            sent = time.monotonic()
            response = await http.send(request)
            if response.status and response.throttled:
                throttle.pause(response.status, backoff if response.retry_after is None else response.retry_after)
            elif response.error == "timeout" or response.status == 503:
                permit.struggled()
            elif response.status:
                throttle.responded(time.monotonic() - sent)
        finally:
            permit.release()
        if not (response.error or response.location) and self._settings.accepts(url, response.status):
            response = replace(response, accepted=True, temporary=False)
        if log.isEnabledFor(logging.DEBUG):
            log.debug("%s %s: %s", request.method, self._for_log(url), response.describe())
        return response, True

    async def _is_responding(self, origin: str) -> bool:
        """The fault may lie with some URLs alone, so it is confirmed on robots.txt, for which any response will do."""
        return (await self._http.send(Request(f"{origin}/robots.txt", lambda media_type: False))).error != "timeout"
