"""Loads one page in a tab, waits until it is ready or times out, and reads its DOM."""

import asyncio
import codecs
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Error

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.retrieve.browser import dom
from link_harvest.retrieve.browser.devtools import LARGEST_BODY
from link_harvest.retrieve.browser.interception import RequestInterceptor
from link_harvest.retrieve.browser.request import Rendering, RenderRequest
from link_harvest.retrieve.browser.tab import Tab
from link_harvest.retrieve.browser.timing import PageClock
from link_harvest.retrieve.decompression import too_large
from link_harvest.retrieve.response import Response

NEVER_QUIET = "the network never went quiet, so the page was read as it stood at the timeout"
NEVER_APPEARED = "nothing matched --wait-for, so the page was read as it stood at the timeout"

_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.05
# A page that does not respond within this is taken to be in a loop. Writing out a large DOM may take longer.
_RESPONSE_SECONDS = 1
_SNAPSHOT_SECONDS = 10


class PageLoad:
    def __init__(self, tab: Tab, render_request: RenderRequest, on_loaded: Callable[[], None]) -> None:
        self._tab = tab
        self._url = render_request.url
        self._options = render_request.fetcher.options
        self._on_loaded = on_loaded
        self._clock = PageClock()
        self._interceptor = RequestInterceptor(tab, render_request, self._clock)
        self._history = self._interceptor.history
        self._appeared_in: Response | None = None  # the document in which --wait-for was met

    async def run(self) -> Rendering:
        self._tab.listener = self._interceptor.on_event
        work = asyncio.ensure_future(self._load_and_read())
        try:
            await _any_of(work, self._interceptor.outcome, self._tab.ended)
            if self._interceptor.outcome.done():
                return self._interceptor.outcome.result()
            if work.done():
                return work.result()
        except Error:
            pass
        finally:
            self._tab.listener = None
            self._interceptor.stop()
            _abandon(work)
        await self._tab.require_browser()
        return self._history.failing("bad-response", "the page crashed or closed the browser's tab")

    async def _load_and_read(self) -> Rendering:
        history, options = self._history, self._options
        time_up = asyncio.ensure_future(self._clock.run_out(options["timeout_ms"] / 1000))
        try:
            await _before(time_up, self._tab.send("Page.navigate", url=self._url))
            self._clock.started = True
            if not history.navigations:
                return history.failing("bad-response", "the browser refuses this URL")
            while await _before(time_up, self._ready()):
                navigations = history.navigations
                await self._settle(time_up)
                if navigations == history.navigations and not time_up.done() and (rendering := await self._read(None)):
                    return rendering
            rendering = await self._read(self._why_unfinished())
            return rendering or history.failing(
                "timeout", f"the page was still loading after {options['timeout_ms']} ms"
            )
        finally:
            time_up.cancel()

    def _why_unfinished(self) -> str | None:
        if self._options["wait_for"]:
            return None if self._appeared_in is self._history.shown else NEVER_APPEARED
        return NEVER_QUIET if self._interceptor.quiet_seconds < _QUIET_SECONDS else None

    async def _settle(self, time_up: "asyncio.Future[None]") -> None:
        count = self._interceptor.count
        await asyncio.sleep(self._options["settle_ms"] / 1000)
        await _before(time_up, self._state())
        if count != self._interceptor.count and not self._options["wait_for"]:
            # Once only, or a page that polls at leisure would always take the whole timeout.
            await _before(time_up, self._ready())

    async def _ready(self) -> None:
        if selector := self._options["wait_for"]:
            await self._element(selector)
            while (await self._state())[0] == "loading":
                await asyncio.sleep(_POLL_SECONDS)
            return
        loaded = None
        while True:
            await self._interceptor.idle.wait()
            count = self._interceptor.count
            state, scripted = await self._state()
            if state != "complete":
                await asyncio.sleep(_POLL_SECONDS)
                continue
            self._on_loaded()
            if scripted:
                # Until a document has loaded, its scripts may not have begun, however long the network has been quiet.
                passed = self._interceptor.quiet_seconds if loaded is self._history.shown else 0
                loaded = self._history.shown
                await asyncio.sleep(max(0, _QUIET_SECONDS - passed))
                await self._state()  # a script that is still at work may end in a request
            if count == self._interceptor.count and self._interceptor.idle.is_set() and not self._history.pending_url:
                return

    async def _element(self, selector: str) -> None:
        try:
            await self._tab.page.locator(selector).first.wait_for(state="attached", timeout=0)
        except Error as error:
            if "selector" not in error.message.partition("\n")[0]:
                raise
            raise UsageError(f"--wait-for {selector!r} is not a CSS selector. Give one such as 'nav a'.") from None
        self._appeared_in = self._history.shown
        self._on_loaded()

    async def _state(self) -> tuple[str, bool]:
        state, scripted = await self._evaluate(dom.STATE) or ("loading", True)
        source = self._history.shown.body if self._history.shown else None
        # A script may have taken itself out of the DOM.
        scripted = scripted or b"<script" in (source or b"").lower()
        return "loading" if self._history.pending_url else state, scripted

    async def _evaluate(self, expression: str) -> Any:
        """None if the document went away meanwhile."""
        try:
            return await self._tab.evaluate(expression)
        except Error as error:
            if "has been closed" in error.message:
                raise
            return None

    async def _read(self, note: str | None) -> Rendering | None:
        """None while there is no whole document: a part is never read as if it were one."""
        history, navigations = self._history, self._history.navigations
        limit = min(self._options["max_page_bytes"], LARGEST_BODY)
        if history.pending_url:
            return None
        try:
            state, _ = await self._within(_RESPONSE_SECONDS, self._state())
            if state == "loading":
                return None
            snapshot = await self._within(_SNAPSHOT_SECONDS, self._evaluate(dom.snapshot(limit)))
        except TimeoutError:
            return history.failing("timeout", f"a script was still running after {self._options['timeout_ms']} ms")
        if snapshot is None or navigations != history.navigations:
            return None
        location, html = snapshot
        if not location.startswith(urls.WEB_SCHEMES):
            return history.failing("bad-response", "the page left for a URL that the browser does not load")
        if html is None or len(body := html.encode()) > limit:
            return history.failing("too-large", str(too_large(limit)))
        # The mark outranks the charset that the page or its Content-Type still names.
        rendering = history.showing(location, codecs.BOM_UTF8 + body)
        return replace(rendering, note=note, unloaded=min(self._interceptor.unloaded, default=None))

    async def _within(self, seconds: float, work: Awaitable[Any]) -> Any:
        task, end = asyncio.ensure_future(work), asyncio.ensure_future(self._clock.run_out(seconds))
        try:
            if not await _before(end, task):
                raise TimeoutError
            return task.result()
        finally:
            end.cancel()


async def _before(end: "asyncio.Future[None]", work: Awaitable[object]) -> bool:
    """Whether the work was done before the end came."""
    task = asyncio.ensure_future(work)
    try:
        await _any_of(task, end)
        if task.done():
            task.result()
        return task.done()
    finally:
        _abandon(task)


async def _any_of(*futures: "asyncio.Future[Any]") -> None:
    await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)


def _abandon(task: "asyncio.Future[Any]") -> None:
    task.cancel()
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
