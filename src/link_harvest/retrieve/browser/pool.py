"""Keeps a bounded number of tabs in one Chromium, and restarts it if it dies."""

import asyncio
import logging
import math
import time

from playwright.async_api import Browser, Error

from link_harvest import urls
from link_harvest.concurrency import usable_cores
from link_harvest.errors import BrowserError
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.chromium import Chromium
from link_harvest.retrieve.browser.page_load import PageLoad
from link_harvest.retrieve.browser.request import Rendering, RenderRequest
from link_harvest.retrieve.browser.tab import BrowserLostError, Tab
from link_harvest.retrieve.browser.timing import Lease, share_of_a_core
from link_harvest.retrieve.redirects import RedirectChain
from link_harvest.retrieve.response import Response

log = logging.getLogger(__name__)

# A page needs a core while it loads, and then hardly any while we wait to see whether it is done.
_TABS_PER_CORE = 4
_MOST_TABS = 16
_LONGEST_LOADING_SECONDS = 1.5
_RETRY_START_SECONDS = 60


class TabPool:
    """Lends tabs to page loads."""

    def __init__(self, path: str | None) -> None:
        cores = usable_cores()
        self._path = path
        self._tab_slots = asyncio.Semaphore(min(_TABS_PER_CORE * cores, _MOST_TABS))
        self._cores = asyncio.Semaphore(cores + 1)
        self._most_spares = min(cores + 1, _MOST_TABS - 1)
        self._busy = 0
        self._alone = asyncio.Lock()
        self._chromium: Chromium | None = None
        self._refusal: tuple[float, str] | None = None
        self._idle: list[Tab] = []
        self._closing: dict[asyncio.Future[None], Tab | Chromium] = {}

    async def render(self, render_request: RenderRequest) -> Rendering:
        async with self._tab_slots:
            rendering = await self._attempt(render_request)
            if rendering is None:
                # One at a time, so that a page that kills the browser does not take the same others along again.
                async with self._alone:
                    rendering = await self._attempt(render_request)
        lost = Response(
            urls.without_fragment(render_request.url), error="bad-response", detail="the browser died on this page"
        )
        return rendering or Rendering(RedirectChain(lost))

    async def _attempt(self, render_request: RenderRequest) -> Rendering | None:
        """None if the browser was lost on the way."""
        await self._cores.acquire()
        lease = Lease(self._cores.release)
        tab = chromium = None

        def loaded() -> None:
            if not lease.over and chromium is self._chromium:
                self._open_spares(browser, render_request)
            lease.end()

        self._busy += 1
        try:
            chromium = await self._running()
            browser = await chromium.started()
            tab = self._take_idle(render_request)
            if tab and not await tab.ready():
                self._close_later(tab)
                tab = None
            tab = tab or Tab(browser, render_request)
            if not await tab.ready():
                raise BrowserLostError
            lease.end_in(_LONGEST_LOADING_SECONDS / share_of_a_core())
            rendering = await PageLoad(tab, render_request, loaded).run()
            if rendering.chain.response.body and not rendering.note and tab.reset() and chromium is self._chromium:
                self._idle.append(tab)
                tab = None
            return rendering
        except (BrowserLostError, Error) as error:
            log.debug("The browser was lost: %s", error)
            self._retire(chromium)
            return None
        finally:
            self._busy -= 1
            lease.end()
            if tab:
                self._close_later(tab)

    async def _running(self) -> Chromium:
        if self._refusal and time.monotonic() < self._refusal[0]:
            raise BrowserError(self._refusal[1])
        chromium = self._chromium = self._chromium or Chromium(self._path)
        try:
            await chromium.started()
        except BrowserError as error:
            self._refusal = time.monotonic() + _RETRY_START_SECONDS, Phrase.of([error])
            self._retire(chromium)
            raise
        return chromium

    def _take_idle(self, render_request: RenderRequest) -> Tab | None:
        """An unused or reset tab of the same job. If there is none, another job's makes room for a new one."""
        for tab in self._idle:
            if tab.fetcher is render_request.fetcher:
                self._idle.remove(tab)
                return tab
        if self._idle:
            self._close_later(self._idle.pop(0))
        return None

    def _open_spares(self, browser: Browser, render_request: RenderRequest) -> None:
        """While a crawl's first page is waited for, all else waits too, and the cores are free to open tabs."""
        if self._busy == 1 and not self._idle and not render_request.fetcher.credentials.storage_state:
            self._idle = [
                Tab(browser, render_request) for _ in range(min(render_request.followers - 1, self._most_spares))
            ]

    def stop_if_idle(self) -> None:
        if not self._busy:
            self._retire(self._chromium)

    def _retire(self, chromium: Chromium | None) -> None:
        if chromium and chromium is self._chromium:
            self._chromium = None
            while self._idle:
                self._close_later(self._idle.pop())
            self._close_later(chromium)

    def _close_later(self, part: Tab | Chromium) -> None:
        closing = asyncio.ensure_future(part.close())
        self._closing[closing] = part
        closing.add_done_callback(self._closing.pop)

    async def close(self) -> None:
        self._refusal = math.inf, "The client was closed during a render. Close it after its calls have ended."
        self._retire(self._chromium)
        await asyncio.gather(*(closing for closing, part in self._closing.items() if isinstance(part, Chromium)))
        for closing in self._closing:
            closing.cancel()  # the tabs went with their browser
