"""Defines how Chromium is set up, and its life, on whichever machine it runs."""

import asyncio
import logging
import os
from abc import ABC, abstractmethod

from playwright.async_api import Browser, Playwright, async_playwright

from link_harvest.errors import BrowserError
from link_harvest.retrieve.browser.request import RenderRequest
from link_harvest.retrieve.browser.tab import Tab

log = logging.getLogger(__name__)

PROGRAMS = (
    "chromium-headless-shell",  # Debian's; with no windows to build, its tabs cost far less
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
CHANNELS = ("chrome", "msedge")  # Playwright knows where these are installed
LAUNCH_MS = 30_000

# Without it, a page that nobody has clicked on cannot open a window.
UNWANTED_DEFAULTS = ["--disable-popup-blocking"]

# Chromium heeds only the last such list, so this one also has the entries of Playwright's that we rely on.
_FEATURES_OFF = (
    # They change which requests are made, or break their interception.
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LocalNetworkAccessChecks",  # the guard decides that; to Chromium all our responses come from nowhere
    "Prerender2",
    # They use the local network, which no proxy sees.
    "DialMediaRouteProvider",
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    # They cost time with every tab or page: together, more than half of it.
    "AimEnabled",
    "AutofillServerCommunication",
    "DestroyProfileOnBrowserClose",
    "GlobalMediaControls",
    "InitialWebUI",
    "LensOverlay",
    "OptimizationHints",
    "PaintHolding",
    "PreloadTopChromeWebUI",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    # Edge would ask for an account.
    "msForceBrowserSignIn",
)

SWITCHES = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # No name is looked up and no address connected to, but for the tabs' proxies.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    # Chrome reads the first, its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # A tab's frames share its process, and with that its interception of requests.
    "--disable-site-isolation-trials",
    # Nobody watches the window. Pages are not told of the preference.
    "--disable-gpu",
    "--force-prefers-reduced-motion",
    "--animation-duration-scale=0",
    "--wm-window-animations-disabled",
    # A refused image would run its onerror handler, which often puts another URL in its place.
    "--blink-settings=imagesEnabled=false",
]


class Chromium(ABC):
    """One browser, and the Playwright driver through which it is reached.

    The driver ends when the pipe from this process closes, and the browser with it, however this process ends.
    """

    cores = 1  # of the browser's machine, once it has started

    def __init__(self) -> None:
        self._driver = asyncio.ensure_future(async_playwright().start())
        self._browser = asyncio.ensure_future(self._start())

    async def started(self) -> Browser:
        return await asyncio.shield(self._browser)

    @property
    def has_started(self) -> bool:
        return self._browser.done() and not self._browser.cancelled() and not self._browser.exception()

    async def _start(self) -> Browser:
        try:
            driver = await asyncio.shield(self._driver)
        except Exception as error:  # Playwright raises plain ones here
            log.debug("Playwright's driver: %s", error)
            raise BrowserError("Playwright did not start. Run: pip install --force-reinstall playwright") from None
        return await self._open(driver)

    @abstractmethod
    async def _open(self, driver: Playwright) -> Browser:
        """Raises BrowserError if there is no browser to be had."""

    def new_tab(self, render_request: RenderRequest) -> Tab:
        return Tab(self._browser.result(), render_request)

    async def close(self) -> None:
        self._browser.cancel()
        driver, _ = await asyncio.gather(self._driver, self._browser, return_exceptions=True)
        if not isinstance(driver, BaseException):
            await self._stop(driver)

    @abstractmethod
    async def _stop(self, driver: Playwright) -> None:
        """Ends the browser and the driver."""


def named_program(path: str | None) -> str | None:
    return path or os.environ.get("LINK_HARVEST_BROWSER")
