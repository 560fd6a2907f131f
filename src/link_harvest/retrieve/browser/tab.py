"""Opens a tab with a browser profile of its own, and resets it between pages."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from link_harvest.errors import InputError, UsageError
from link_harvest.phrases import OptionRef, Phrase
from link_harvest.retrieve.browser import dom
from link_harvest.retrieve.browser.devtools import Message, fulfilment
from link_harvest.retrieve.browser.request import RenderRequest
from link_harvest.retrieve.browser.storage_state import StorageState
from link_harvest.retrieve.browser.tunnels import Tunnels
from link_harvest.retrieve.deadline import deadline
from link_harvest.retrieve.response import Response

_EVENTS = ("Fetch.requestPaused", "Network.loadingFailed", "Network.webSocketCreated")
_BLANK_PATH = "/.link-harvest/blank"
_OPEN_SECONDS = 30
_RESET_SECONDS = 5


class BrowserLostError(Exception):
    """Chromium, or the driver that we reach it through, has died or hangs."""


@contextmanager
def checked_selector(option: str, selector: str) -> Iterator[None]:
    try:
        yield
    except Error as error:
        if "selector" not in error.message.partition("\n")[0]:
            raise
        given = OptionRef(option, repr(selector))
        raise UsageError(Phrase("{} is not a CSS selector. Give one such as 'nav a' or '#more'.", given)) from None


class Tab:
    """A reusable Chromium tab."""

    page: Page
    frame_id: str
    _session: CDPSession

    def __init__(self, browser: Browser, render_request: RenderRequest, *, own_proxy: bool = True) -> None:
        """Without its `own_proxy` the tab uses the browser's, which must lead to `tunnels`."""
        self.fetcher = render_request.fetcher
        self.tunnels = Tunnels(render_request.fetcher)
        self.storage_state = StorageState(render_request.fetcher.credentials, render_request.url)
        self.origins: set[str] = set()  # of the documents loaded since the last reset, frames too
        self.listener: Callable[[str, Message], None] | None = None
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()  # crashed or closed
        self._browser = browser
        self._context: BrowserContext | None = None
        self._tasks: set[asyncio.Future[bool]] = set()
        self._preparing = asyncio.ensure_future(self._open(own_proxy))

    async def ready(self) -> bool:
        """Waits until the tab is open or reset. False if it is of no more use."""
        try:
            async with deadline(_OPEN_SECONDS):
                # Playwright goes on with a call that is cancelled, so we must too, or a context would stay open.
                return await asyncio.shield(self._preparing) and not self.ended.done()
        except TimeoutError:
            raise BrowserLostError from None

    async def _open(self, own_proxy: bool) -> bool:
        options = self.fetcher.options
        try:
            self._context = await self._browser.new_context(
                viewport={"width": 1366, "height": 768},
                locale="en-US",
                timezone_id="UTC",
                user_agent=options["user_agent"],
                ignore_https_errors=options["insecure"],
                accept_downloads=False,
                service_workers="block",
                proxy={"server": await self.tunnels.open(), "bypass": "<-loopback>"} if own_proxy else None,
                storage_state={"cookies": [], "origins": self.storage_state.origins}
                if self.storage_state.origins
                else None,
            )
        except Error as error:
            if "storageState" not in error.message:
                raise
            raise InputError("The storage state has malformed origins. Save it again with Playwright.") from None
        await self._context.add_init_script(dom.WATCH_STILLNESS + dom.WATCH_LANDING)
        # Playwright dismisses the dialogs that nobody listens for.
        self.page = await self._context.new_page()
        self.page.on("popup", lambda popup: popup.close())
        self.page.on("crash", self._end)
        self.page.on("close", self._end)
        # Playwright's own routing would let the requests that follow a redirect pass unseen.
        self._session = await self._context.new_cdp_session(self.page)
        for event in _EVENTS:
            self._session.on(event, lambda message, event=event: (self.listener or self._on_idle_event)(event, message))
        frames, *_ = await asyncio.gather(
            self.send("Page.getFrameTree"),
            self.send("Fetch.enable"),
            self.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0),
        )
        self.frame_id = frames["frameTree"]["frame"]["id"]
        await asyncio.gather(*(self.try_send("Network.setCookie", **cookie) for cookie in self.storage_state.cookies))
        return True

    def _end(self, _: Page) -> None:
        if not self.ended.done():
            self.ended.set_result(None)

    async def send(self, method: str, **arguments: Any) -> Message:
        return await self._session.send(method, arguments)

    async def try_send(self, method: str, **arguments: Any) -> bool:
        """For a message whose subject may be gone by now. False if it was refused."""
        try:
            await self.send(method, **arguments)
        except Error:
            return False
        return True

    async def evaluate(self, expression: str) -> Any:
        """In a world of our own, where the page's scripts cannot have redefined anything."""
        world = await self.send("Page.createIsolatedWorld", frameId=self.frame_id, worldName="link-harvest")
        response = await self.send(
            "Runtime.evaluate",
            expression=expression,
            contextId=world["executionContextId"],
            returnByValue=True,
            awaitPromise=True,
        )
        return response["result"].get("value")

    async def is_still_for(self, seconds: float) -> bool:
        """Whether the page has scheduled nothing for this time. A frame has its own schedule, which is not read."""
        return len(self.page.frames) <= 1 and await self.evaluate_in_page(dom.is_still_for(seconds)) is True

    async def evaluate_in_page(self, expression: str) -> Any:
        """In the world of the page's scripts. None if the document went away meanwhile."""
        try:
            response = await self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        except Error:
            return None
        return response["result"].get("value")

    async def require_browser(self) -> None:
        """Tells a tab's own trouble from the browser's."""
        try:
            async with deadline(_OPEN_SECONDS):
                await (await self._browser.new_browser_cdp_session()).detach()
        except (Error, TimeoutError):
            raise BrowserLostError from None

    def reset(self) -> bool:
        """Starts to remove all that a page left, which is cheaper than a new tab. False if some of it might stay."""
        if len(self.origins) != 1 or self.fetcher.credentials.storage_state:
            return False
        self.tunnels.cut()
        self._preparing = asyncio.ensure_future(self._reset(self.origins.pop()))
        return True

    async def _reset(self, origin: str) -> bool:
        try:
            async with deadline(_RESET_SECONDS):
                # First away from the page, which may write as it goes; session storage is reached only from its origin.
                await self.page.goto(origin + _BLANK_PATH, wait_until="commit")
                cleared = await self.evaluate(dom.CLEAR_STORAGE)
                await asyncio.gather(
                    self.send("Storage.clearDataForOrigin", origin=origin, storageTypes="all"),
                    self.send("Network.clearBrowserCookies"),
                    self.send("Page.resetNavigationHistory"),
                )
        except (Error, TimeoutError):
            return False
        return cleared is True

    def _on_idle_event(self, event: str, message: Message) -> None:
        """Between pages, only the blank page loads."""
        if event == "Fetch.requestPaused":
            url, key = message["request"]["url"], message["requestId"]
            if url.endswith(_BLANK_PATH):
                blank = fulfilment(Response(url, 200, "text/html", body=b"<!doctype html>"))
                self._in_background(self.try_send("Fetch.fulfillRequest", requestId=key, **blank))
            else:
                self.refuse(message)

    def refuse(self, paused: Message) -> None:
        # Any other reason would put an error page in place of the one that tried to leave.
        self._in_background(self.try_send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted"))

    def _in_background(self, work: Awaitable[bool]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        self.tunnels.cut()
        try:
            with suppress(Error, TimeoutError, RuntimeError):  # the last is uvloop's, if the driver has ended first
                async with deadline(_OPEN_SECONDS):
                    await asyncio.gather(self._preparing, return_exceptions=True)
                    if self._context:
                        await self._context.close()
        finally:
            self.tunnels.close()
