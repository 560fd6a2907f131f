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


class _Member:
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

    def __init__(self, servers: Sequence[str], path: str | None) -> None:
        self._members = [_Member(url, path) for url in servers]
        self._turn = asyncio.Lock()
        self._changed = asyncio.Event()

    async def render(self, render_request: RenderRequest) -> Rendering | None:
        """None if the page kills browsers. Raises BrowserError when no server is left."""
        deaths: list[_Member] = []
        while len(deaths) < _MOST_DEATHS:
            member = await self._take(deaths)
            try:
                if rendering := await member.pool.render_once(render_request, is_retry=bool(deaths)):
                    self._report_failures()
                    return rendering
                deaths.append(member)
            except BrowserError:
                pass  # the pool remembers why
            finally:
                member.pages -= 1
                self._changed.set()
            if len(deaths) == _MOST_DEATHS:
                # A page can kill a browser, but not a server.
                await asyncio.gather(*(member.start() for member in deaths))
                deaths = [member for member in deaths if not member.pool.refusal]
        return None

    async def _take(self, shunned: list[_Member]) -> _Member:
        async with self._turn:
            while True:
                self._changed.clear()
                usable = [member for member in self._members if not member.pool.refusal]
                if not usable:
                    refusals = dict.fromkeys(member.pool.refusal for member in self._members)
                    raise BrowserError(Phrase("No browser server is left. {}", Phrase.of(refusals, " ")))
                self._start(usable)
                wanted = [member for member in usable if member not in shunned] or usable
                if free := [each for each in wanted if each.pool.is_running and each.pages < each.pool.size]:
                    member = min(free, key=lambda each: each.pages / each.pool.size)
                    member.pages += 1
                    return member
                await self._changed.wait()

    def _start(self, members: list[_Member]) -> None:
        for member in members:
            if (starting := member.starting) and starting.done():
                member.starting = None
                starting.result()  # any error but the server's own is the job's
            if not (member.pool.is_running or member.starting):
                member.starting = asyncio.ensure_future(member.start())
                member.starting.add_done_callback(lambda _: self._changed.set())

    def _report_failures(self) -> None:
        for member in self._members:
            if (refusal := member.pool.refusal) and refusal != member.reported:
                member.reported = refusal
                log.warning("%s", Phrase("Rendering goes on with the other servers. {}", refusal))

    def stop_if_idle(self) -> None:
        if not self._turn.locked():
            for member in self._members:
                member.pool.stop_if_idle()

    async def close(self) -> None:
        for member in self._members:
            if member.starting:
                member.starting.cancel()
        await asyncio.gather(*(member.pool.close() for member in self._members))
        self._changed.set()
