"""Keeps a bounded number of tabs in one Chromium, and restarts it if it dies."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import nullcontext

from playwright.async_api import Error

from link_harvest.errors import BrowserError
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.chromium import Chromium
from link_harvest.retrieve.browser.page_load import PageLoad
from link_harvest.retrieve.browser.request import Rendering, RenderRequest
from link_harvest.retrieve.browser.tab import BrowserLostError, Tab
from link_harvest.retrieve.browser.timing import Lease, share_of_a_core

log = logging.getLogger(__name__)

# A page needs a core while it loads, and then hardly any while we wait to see whether it is done.
_TABS_PER_CORE = 4
_MOST_TABS = 16
_PAGES_PER_NEW_TAB = 2
_LONGEST_LOADING_SECONDS = 1.5
_RETRY_START_SECONDS = 60


class TabPool:
    """Lends tabs to page loads."""

    def __init__(self, launch: Callable[[], Chromium]) -> None:
        self.size = 1  # in tabs; it grows when the browser has started, and its cores are known
        self._launch = launch
        self._tab_slots = asyncio.Semaphore(1)
        self._cores = asyncio.Semaphore(1)
        self._most_spares = 0
        self._busy = 0
        self._pages = 0  # those that wait for their turn too
        self._last_was_still = False
        self._alone = asyncio.Lock()
        self._chromium: Chromium | None = None
        self._refusal: tuple[float, str] | None = None
        self._idle: list[Tab] = []
        self._closing: dict[asyncio.Future[None], Tab | Chromium] = {}

    @property
    def is_running(self) -> bool:
        return self._chromium is not None and self._chromium.has_started

    @property
    def refusal(self) -> str | None:
        """Why there is no browser, until it is time to try again."""
        return self._refusal[1] if self._refusal and time.monotonic() < self._refusal[0] else None

    async def start(self) -> None:
        """Starts the browser before a page needs it. Raises BrowserError as a render would."""
        self._busy += 1
        try:
            await self._running()
        finally:
            self._busy -= 1

    async def render(self, render_request: RenderRequest) -> Rendering | None:
        """None if the browser died on this page twice."""
        return await self.render_once(render_request) or await self.render_once(render_request, is_retry=True)

    async def render_once(self, render_request: RenderRequest, *, is_retry: bool = False) -> Rendering | None:
        """Retries go one at a time, so that a page that kills the browser does not take the same others along again."""
        self._pages += 1
        try:
            async with self._alone if is_retry else nullcontext(), self._tab_slots:
                return await self._attempt(render_request)
        finally:
            self._pages -= 1

    async def _attempt(self, render_request: RenderRequest) -> Rendering | None:
        """None if the browser was lost on the way."""
        await self._cores.acquire()
        lease = Lease(self._cores.release)
        tab = chromium = None

        def loaded() -> None:
            if not lease.over and chromium and chromium is self._chromium:
                self._open_spares(chromium, render_request)
            if self._needs_more_tabs():
                lease.end()

        self._busy += 1
        try:
            chromium = await self._running()
            tab = self._take_idle(render_request)
            if tab and not await tab.ready():
                self._close_later(tab)
                tab = None
            tab = tab or chromium.new_tab(render_request)
            if not await tab.ready():
                raise BrowserLostError
            lease.end_in(_LONGEST_LOADING_SECONDS / share_of_a_core())
            load = PageLoad(tab, render_request, loaded)
            rendering = await load.run()
            self._last_was_still = load.was_still
            if rendering.chain.response.error == "timeout":
                await tab.require_browser()  # it may be the browser that hangs, and not the page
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
        if refusal := self.refusal:
            raise BrowserError(refusal)
        chromium = self._chromium = self._chromium or self._launch()
        try:
            await chromium.started()
        except BrowserError as error:
            self._refusal = time.monotonic() + _RETRY_START_SECONDS, Phrase.of([error])
            self._retire(chromium)
            raise
        if self.size == 1:
            self._grow(chromium.cores)
        return chromium

    def _grow(self, cores: int) -> None:
        self.size = min(_TABS_PER_CORE * cores, _MOST_TABS)
        self._most_spares = min(cores, _MOST_TABS - 1)
        for _ in range(self.size - 1):
            self._tab_slots.release()
        for _ in range(cores):
            self._cores.release()

    def _needs_more_tabs(self) -> bool:
        """A new tab costs as much as two pages in a used one, so a few pages do better to wait for a still one's."""
        return not self._last_was_still or self._pages > _PAGES_PER_NEW_TAB * self.size

    def _take_idle(self, render_request: RenderRequest) -> Tab | None:
        """An unused or reset tab of the same job. If there is none, another job's makes room for a new one."""
        for tab in self._idle:
            if tab.fetcher is render_request.fetcher:
                self._idle.remove(tab)
                return tab
        if self._idle:
            self._close_later(self._idle.pop(0))
        return None

    def _open_spares(self, chromium: Chromium, render_request: RenderRequest) -> None:
        """While a crawl's first page is waited for, all else waits too, and the cores are free to open tabs."""
        if self._busy == 1 and not self._idle and not render_request.fetcher.credentials.storage_state:
            self._idle = [
                chromium.new_tab(render_request) for _ in range(min(render_request.followers - 1, self._most_spares))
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
