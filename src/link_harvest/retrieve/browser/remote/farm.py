"""Spreads renders over Playwright servers, and gives the pages of one that fails to the others."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from link_harvest.errors import BrowserError
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.pool import TabPool
from link_harvest.retrieve.browser.remote.server import RemoteChromium
from link_harvest.retrieve.browser.request import Rendering, RenderRequest

log = logging.getLogger(__name__)

_MOST_DEATHS = 2  # of browsers on one page, before the page is blamed


class _ServerState:
    """A server's tabs, and the pages that it has been given."""

    def __init__(self, url: str, path: str | None) -> None:
        self.pool = TabPool(lambda: RemoteChromium(url, path))
        self.pages = 0
        self.starting: asyncio.Task[None] | None = None
        self.reported: str | None = None

    async def start(self) -> None:
        with suppress(BrowserError):  # the pool remembers why
            await self.pool.start()
            self.reported = None


class Farm:
    """Gives each page to the server with the largest share of its tabs free. No page waits for one that is down."""

    def __init__(self, urls: Sequence[str], path: str | None) -> None:
        self._servers = [_ServerState(url, path) for url in urls]
        self._turn = asyncio.Lock()
        self._changed = asyncio.Event()

    async def render(self, render_request: RenderRequest) -> Rendering | None:
        """None if the page kills browsers. Raises BrowserError when no server is left."""
        deaths: list[_ServerState] = []
        while len(deaths) < _MOST_DEATHS:
            server = await self._take(deaths)
            try:
                if rendering := await server.pool.render_once(render_request, is_retry=bool(deaths)):
                    self._report_failures()
                    return rendering
                deaths.append(server)
            except BrowserError:
                pass  # the pool remembers why
            finally:
                server.pages -= 1
                self._changed.set()
            if len(deaths) == _MOST_DEATHS:
                # A page can kill a browser, but not a server.
                await asyncio.gather(*(server.start() for server in deaths))
                deaths = [server for server in deaths if not server.pool.refusal]
        return None

    async def _take(self, shunned: list[_ServerState]) -> _ServerState:
        async with self._turn:
            while True:
                self._changed.clear()
                usable = [server for server in self._servers if not server.pool.refusal]
                if not usable:
                    refusals = dict.fromkeys(server.pool.refusal for server in self._servers)
                    raise BrowserError(Phrase("No browser server is left. {}", Phrase.of(refusals, " ")))
                self._start(usable)
                wanted = [server for server in usable if server not in shunned] or usable
                if free := [each for each in wanted if each.pool.is_running and each.pages < each.pool.size]:
                    server = min(free, key=lambda each: each.pages / each.pool.size)
                    server.pages += 1
                    return server
                await self._changed.wait()

    def _start(self, servers: list[_ServerState]) -> None:
        for server in servers:
            if (starting := server.starting) and starting.done():
                server.starting = None
                starting.result()  # any error but the server's own is the job's
            if not (server.pool.is_running or server.starting):
                server.starting = asyncio.ensure_future(server.start())
                server.starting.add_done_callback(lambda _: self._changed.set())

    def _report_failures(self) -> None:
        for server in self._servers:
            if (refusal := server.pool.refusal) and refusal != server.reported:
                server.reported = refusal
                log.warning("%s", Phrase("Rendering goes on with the other servers. {}", refusal))

    def stop_if_idle(self) -> None:
        if not self._turn.locked():
            for server in self._servers:
                server.pool.stop_if_idle()

    async def close(self) -> None:
        for server in self._servers:
            if server.starting:
                server.starting.cancel()
        await asyncio.gather(*(server.pool.close() for server in self._servers))
        self._changed.set()
