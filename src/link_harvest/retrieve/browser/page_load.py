"""Loads one page in a tab, waits until it is ready or times out, and reads its DOM."""

import asyncio
import codecs
import time
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec.structs import replace
from playwright.async_api import Error

from link_harvest import urls
from link_harvest.retrieve.browser import dom
from link_harvest.retrieve.browser.activity import QUIET_SECONDS
from link_harvest.retrieve.browser.devtools import LARGEST_BODY
from link_harvest.retrieve.browser.expansion import Expander
from link_harvest.retrieve.browser.interception import RequestInterceptor
from link_harvest.retrieve.browser.request import Landing, Rendering, RenderRequest
from link_harvest.retrieve.browser.tab import Tab, checked_selector
from link_harvest.retrieve.browser.timing import PageClock
from link_harvest.retrieve.decompression import too_large
from link_harvest.retrieve.response import Response

NEVER_QUIET = "the network never went quiet, so the page was read as it stood at the timeout"
NEVER_APPEARED = "nothing matched --wait-for, so the page was read as it stood at the timeout"
OPEN_REQUEST = "a request that outlasts the timeout was taken for a long poll; if it is only slow, raise --timeout-ms"

_POLL_SECONDS = 0.05
_STILLNESS_PAUSES = (0.03, 0.07, 0.15)  # before each look, in seconds; a busy page is not asked for ever
# A page that does not respond within this is taken to be in a loop. Writing out a large DOM may take longer.
_RESPONSE_SECONDS = 1
_SNAPSHOT_SECONDS = 10


class PageLoad:
    """One load of a page in a tab."""

    def __init__(self, tab: Tab, request: RenderRequest, on_loaded: Callable[[], None]) -> None:
        self._tab = tab
        self._url = request.url
        self._options = request.fetcher.options
        self._clicks = request.clicks
        self._on_loaded = on_loaded
        self._clock = PageClock()
        self._interceptor = RequestInterceptor(tab, request, self._clock)
        self._history = self._interceptor.history
        self._activity = self._interceptor.activity
        self._appeared_in: Response | None = None  # the document in which --wait-for was met
        self._seemed_still = False  # the last wait for a quiet network was cut short
        self._may_end_early = True
        self.was_still = False  # to its end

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
                if navigations != history.navigations or time_up.done():
                    continue
                has_poll = self._activity.lacks_a_response and not options["wait_for"]
                if rendering := await self._expand_and_read(OPEN_REQUEST if has_poll else None):
                    return rendering
            rendering = await self._expand_and_read(self._why_unfinished())
            return rendering or history.failing(
                "timeout", f"the page was still loading after {options['timeout_ms']} ms"
            )
        finally:
            time_up.cancel()

    def _why_unfinished(self) -> str | None:
        if self._options["wait_for"]:
            return None if self._appeared_in is self._history.shown else NEVER_APPEARED
        self._activity.give_up()
        if self._activity.lacks_a_response:
            return OPEN_REQUEST
        return NEVER_QUIET if self._activity.quiet_seconds < QUIET_SECONDS else None

    async def _settle(self, time_up: "asyncio.Future[None]") -> None:
        count = self._activity.count
        await asyncio.sleep(self._options["settle_ms"] / 1000)
        seemed_still, self._seemed_still, self._may_end_early = self._seemed_still, False, False
        if seemed_still:
            look = asyncio.ensure_future(self._is_still_for(QUIET_SECONDS))
            self.was_still = await _before(time_up, look) and look.result() and count == self._activity.count
            if not (self.was_still or time_up.done()):
                # Something that is not watched woke the page, so it gets the whole wait after all.
                await _before(time_up, self._ready())
                await self._settle(time_up)
            return
        await _before(time_up, self._state())
        if count != self._activity.count and not self._options["wait_for"]:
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
            self._seemed_still = False
            await self._activity.idle.wait()
            count = self._activity.count
            state, scripted = await self._state()
            if state != "complete":
                await asyncio.sleep(_POLL_SECONDS)
                continue
            self._on_loaded()
            # On a page that shows nothing yet, a slow request is more likely its content than a long poll.
            if self._activity.presumed_polls and await self._evaluate(dom.IS_BLANK):
                await asyncio.sleep(_POLL_SECONDS)
                continue
            if scripted:
                # Until a document has loaded, its scripts may not have begun, however long the network has been quiet.
                passed = self._activity.quiet_seconds if loaded is self._history.shown else 0
                loaded = self._history.shown
                await self._await_quiet(QUIET_SECONDS - passed)
            if count == self._activity.count and self._activity.idle.is_set() and not self._history.pending_url:
                return

    async def _await_quiet(self, seconds: float) -> None:
        """Ends early on a page that has nothing left to do, as most have that only decorate their HTML."""
        end = time.monotonic() + seconds
        for pause in _STILLNESS_PAUSES if self._may_end_early else ():
            await asyncio.sleep(max(0, min(pause, end - time.monotonic())))
            if await self._is_still_for(QUIET_SECONDS + self._options["settle_ms"] / 1000):
                self._seemed_still = True
                return
        await asyncio.sleep(max(0, end - time.monotonic()))
        await self._state()  # a script that is still at work may end in a request

    async def _is_still_for(self, seconds: float) -> bool:
        return await self._tab.is_still_for(seconds) and not self._activity.open

    async def _element(self, selector: str) -> None:
        with checked_selector("wait_for", selector):
            await self._tab.page.locator(selector).first.wait_for(state="attached", timeout=0)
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

    async def _expand_and_read(self, note: str | None) -> Rendering | None:
        """Scrolls and clicks first, if the options say so and the page is whole."""
        expands = (self._options["scroll"] or self._options["click"]) and self._clicks is None
        if not expands or self._history.pending_url:
            return await self._read(note)
        self._interceptor.interacting = True
        self._on_loaded()
        try:
            if (await self._within(_RESPONSE_SECONDS, self._state()))[0] == "loading":
                return None
            note = await Expander(self._tab, self._options, self._activity, self._within).run() or note
        except TimeoutError:
            return self._still_running()
        return await self._read(note)

    def _still_running(self) -> Rendering:
        return self._history.failing("timeout", f"a script was still running after {self._options['timeout_ms']} ms")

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
            reads_hash = await self._within(_SNAPSHOT_SECONDS, self._has_hash_reader())
        except TimeoutError:
            return self._still_running()
        if snapshot is None or navigations != history.navigations:
            return None
        location, html = snapshot
        if not location.startswith(urls.WEB_SCHEMES):
            return history.failing("bad-response", "the page left for a URL that the browser does not load")
        if html is None or len(body := html.encode()) > limit:
            return history.failing("too-large", too_large(limit))
        # The mark outranks the charset that the page or its Content-Type still names.
        rendering = history.showing(location, codecs.BOM_UTF8 + body)
        return replace(
            rendering,
            note=note,
            source=history.shown,
            reads_hash=reads_hash,
            landing=await self._landing(),
            unloaded=min(self._interceptor.unloaded, default=None),
            refused_hosts=tuple(sorted(self._interceptor.refused_hosts)),
        )

    async def _has_hash_reader(self) -> bool:
        readers = self._interceptor.loader.hash_readers
        return bool(readers) and not readers.isdisjoint(await self._evaluate(dom.LOADED_URLS) or ())

    async def _landing(self) -> Landing | None:
        if self._clicks is None:
            return None
        self._interceptor.go_offline()  # a button may delete something
        try:
            seen = await self._within(_SNAPSHOT_SECONDS, self._tab.evaluate_in_page(dom.landing(self._clicks)))
            return msgspec.convert(seen, Landing)
        except (TimeoutError, msgspec.ValidationError):
            return None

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
