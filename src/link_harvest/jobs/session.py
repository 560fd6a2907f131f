"""Holds what the calls of one client share: options, connections, throttles, the browser and the workers."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, cast

from link_harvest.errors import UsageError
from link_harvest.jobs.loop import timed_out
from link_harvest.options.hosts import HostSettings
from link_harvest.options.resolving import Group, only, resolve, set_log_level
from link_harvest.options.shared import ClientOptions
from link_harvest.phrases import Phrase
from link_harvest.workers.parsers import LocalParsers, Parsers

if TYPE_CHECKING:
    from link_harvest.model.findings import SiteFinding
    from link_harvest.retrieve.browser.browser import Browser
    from link_harvest.retrieve.fetcher import Fetcher
    from link_harvest.retrieve.http.connections import Connections
    from link_harvest.retrieve.throttle import Hosts
    from link_harvest.sites.build import Folder


class Session:
    """Makes each shared part when a job first needs it.

    A `confined` session works for callers whom we do not trust: it reads no local file, takes no secret from the
    environment, and connects only to public addresses and to the hosts in `allow_host`. With `forks`, workers
    may be copies of this process, which only the command can allow.
    """

    def __init__(self, given: Mapping[str, object], *, confined: bool = False, forks: bool = False) -> None:
        resolve(ClientOptions, given)
        self.confined = confined
        self.interrupted = asyncio.Event()  # once set, jobs end early and return what they have
        self.show_error: Callable[[SiteFinding], None] | None = None  # if set, `check` gives it errors as it crawls
        self._forks = forks
        self._given = dict(given)
        self._connections: Connections | None = None
        self._hosts: Hosts | None = None
        self._browsers: dict[tuple[str | None, tuple[str, ...]], Browser] = {}
        self._parsers: dict[tuple[int | None, str | None], Parsers] = {}
        self._choosing_parsers = asyncio.Lock()

    def options(self, group: type[Group], given: Mapping[str, object], *defaults: Mapping[str, object]) -> Group:
        """Resolves a call's options: its own, over the client's, the environment's and the command's `defaults`."""
        auth = None if self.confined else os.environ.get("LINK_HARVEST_AUTH")
        layers = (*defaults, only(group, {"auth": auth} if auth else {}), only(group, self._given), given)
        options = resolve(group, *layers)
        HostSettings(cast(ClientOptions, options).get("hosts"))  # an unset variable fails before any work is done
        level = given.get("log_level", self._given.get("log_level"))
        if level:
            set_log_level(level)
        return options

    def require_files(self, name: object) -> None:
        """Raises in a confined session. Call it before touching a file or folder that a caller named."""
        if self.confined:
            raise UsageError(
                Phrase("{} is not an http or https URL, and local files are not read here. Give a URL.", name)
            )

    def fetcher(self, options: ClientOptions, typed_urls: Iterable[str], folder: "Folder | None" = None) -> "Fetcher":
        """Returns a fetcher for one job. Only the origins of `typed_urls`, which are resolved, get credentials."""
        from link_harvest.retrieve.credentials import Credentials
        from link_harvest.retrieve.fetcher import Fetcher
        from link_harvest.retrieve.guard import AddressGuard

        typed = list(typed_urls)
        credentials = Credentials(
            typed,
            auth=options["auth"],
            headers=options["header"],
            storage_state=options["storage_state"],
            hosts=options["hosts"],
        )
        guard = AddressGuard(typed, options["allow_host"], confined=self.confined)
        return Fetcher(self._open_connections, self._shared_hosts(), options, credentials, guard, folder)

    def _shared_hosts(self) -> "Hosts":
        from link_harvest.retrieve.throttle import Hosts

        self._hosts = self._hosts or Hosts()
        return self._hosts

    def _open_connections(self) -> "Connections":
        from link_harvest.retrieve.http.connections import Connections

        self._connections = self._connections or Connections(self._shared_hosts().max_sockets)
        self._connections.require_same_loop()
        return self._connections

    def browser(self, options: ClientOptions) -> "Browser":
        """Returns the shared browser. Chromium itself starts with the first render."""
        from link_harvest.retrieve.browser.browser import Browser

        path = os.fspath(options["browser_path"]) if options["browser_path"] else None
        choice = path, tuple(options["browser_url"])
        if choice not in self._browsers:
            self._browsers[choice] = Browser(*choice)
        return self._browsers[choice]

    async def parsers(self, options: ClientOptions) -> Parsers:
        choice = workers, cluster = options["workers"], options["cluster"]
        async with self._choosing_parsers:
            if choice not in self._parsers and cluster:
                from link_harvest.workers.cluster import ClusterParsers

                self._parsers[choice] = await ClusterParsers.connect(cluster)
            elif choice not in self._parsers:
                self._parsers[choice] = LocalParsers(workers, forks=self._forks)
        return self._parsers[choice]

    async def close(self) -> None:
        async with AsyncExitStack() as parts:
            for part in (self._connections, *self._parsers.values(), *self._browsers.values()):
                if part is not None:
                    parts.push_async_callback(part.close)
            self._connections, self._parsers, self._browsers = None, {}, {}


@asynccontextmanager
async def within_total_timeout(seconds: float | None) -> AsyncIterator[None]:
    if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0):
        raise UsageError(f"total_timeout is {seconds!r}. Give a number of seconds, or None.")
    loop = asyncio.get_running_loop()
    timeout = asyncio.timeout(seconds)
    try:
        async with timeout:
            yield
    except TimeoutError:
        if not timeout.expired():
            raise
    # Parsing on this thread cannot be cut short, so lateness is also checked afterwards.
    end = timeout.when()
    if timeout.expired() or (end is not None and loop.time() > end):
        raise timed_out(seconds or 0)
