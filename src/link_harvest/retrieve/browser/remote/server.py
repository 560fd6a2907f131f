"""Has a Playwright server start a Chromium, and makes sure that it is set up as a local one would be."""

import logging
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from weakref import WeakSet

from playwright.async_api import Browser, Error, Playwright

from link_harvest.errors import BrowserError
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.chromium import (
    CHANNELS,
    LAUNCH_MS,
    PROGRAMS,
    SWITCHES,
    UNWANTED_DEFAULTS,
    Chromium,
    named_program,
)
from link_harvest.retrieve.browser.remote.relay import Relay, name_of
from link_harvest.retrieve.browser.request import RenderRequest
from link_harvest.retrieve.browser.tab import Tab
from link_harvest.retrieve.deadline import deadline

log = logging.getLogger(__name__)

_START_SECONDS = 2 * LAUNCH_MS / 1000
_PROXY_SWITCH = "--proxy-server=socks5://127.0.0.1:"
_UNSAFE = "Start it as: playwright run-server --unsafe"


class RemoteChromium(Chromium):
    """A browser on a server, which ends it when our connection closes."""

    def __init__(self, url: str, path: str | None) -> None:
        self._url = url
        self._name = name_of(url)
        self._program = named_program(path)
        self._relay: Relay | None = None
        self._tabs: WeakSet[Tab] = WeakSet()
        super().__init__()

    async def _open(self, driver: Playwright) -> Browser:
        try:
            async with deadline(_START_SECONDS):
                browser = await self._launch(driver)
                await self._require_switches(browser)
                page = await browser.new_page()
                self.cores = max(1, await page.evaluate("navigator.hardwareConcurrency"))
                await page.close()
        except (Error, TimeoutError) as error:
            log.debug("%s: %s", self._name, error)
            raise BrowserError(f"{self._name} stopped responding while its browser started. Restart it.") from None
        log.info("Started Chromium %s on %s, which has %d cores", browser.version, self._name, self.cores)
        return browser

    async def _launch(self, driver: Playwright) -> Browser:
        """We cannot see the server's files, so each way to name a browser takes a connection."""
        for choice in self._candidates():
            for sandbox in (True, False):
                options = {"args": SWITCHES, "ignoreDefaultArgs": UNWANTED_DEFAULTS, "chromiumSandbox": sandbox}
                self._relay = Relay(self._tabs)
                address = await self._relay.open(self._url, choice | options | {"timeout": LAUNCH_MS})
                try:
                    browser = await driver.chromium.connect(address)
                except Error as error:
                    log.debug("No browser on %s from %s: %s", self._name, choice or "Playwright", error.message)
                    await self._relay.close()
                    if "doesn't exist" in error.message or "is not found" in error.message:
                        break
                    continue
                if not sandbox:
                    log.info("Chromium runs without its sandbox, which does not work on %s.", self._name)
                return browser
        raise BrowserError(
            Phrase(
                "{} started no browser ({--log-level debug} says why). There, run: playwright install --with-deps "
                "chromium. Or name one of its programs with {--browser-path}. {}",
                self._name,
                _UNSAFE,
            )
        )

    def _candidates(self) -> Iterator[dict[str, Any]]:
        if not self._program:
            yield {}
        for name in [self._program] if self._program else PROGRAMS:
            # The server does not search its PATH. A whole path, of Windows too, stays as it is.
            yield {"executablePath": name if "\\" in name else str(PurePosixPath("/usr/bin", name))}
        if not self._program:
            yield from ({"channel": channel} for channel in CHANNELS)

    async def _require_switches(self, browser: Browser) -> None:
        """Without --unsafe a server drops them in silence, and pages could then reach its network."""
        session = await browser.new_browser_cdp_session()
        line = (await session.send("SystemInfo.getInfo"))["commandLine"]
        if not all(switch in line for switch in (*SWITCHES, _PROXY_SWITCH)):
            raise BrowserError(f"{self._name} ignores the switches that keep its browser off the network. {_UNSAFE}")

    def new_tab(self, render_request: RenderRequest) -> Tab:
        tab = Tab(self._browser.result(), render_request, own_proxy=False)
        self._tabs.add(tab)
        return tab

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            if self._relay:
                await self._relay.close()

    async def _stop(self, driver: Playwright) -> None:
        await driver.stop()
