"""Finds, starts and stops Chromium."""

import asyncio
import logging
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Playwright, async_playwright

from link_harvest.errors import BrowserError
from link_harvest.phrases import Phrase

log = logging.getLogger(__name__)

_PROGRAMS = (
    "chromium-headless-shell",  # Debian's; with no windows to build, its tabs cost far less
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_FIX = Phrase(
    "Run: python -m playwright install --with-deps chromium. "
    "Or install Chrome, Chromium or Edge, or name one with {--browser-path} or LINK_HARVEST_BROWSER."
)
NO_SCREEN = "There is no screen for the browser's window. Sign in on a desktop and copy the file, or use `ssh -X`."
_LAUNCH_MS = 30_000
_CLEAN_EXIT_SECONDS = 1


# The tabs have proxies of their own. This one, which cannot be looked up, is for Chromium's own requests.
UNREACHABLE_PROXY = "http://nowhere.invalid:1"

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


class Chromium:
    """Runs one browser process, and the Playwright driver that is its parent.

    Each ends when the pipe from its parent closes, so neither outlives this process, however that ends.
    """

    def __init__(self, path: str | None, *, window: bool = False) -> None:
        self._window = window
        program = _named_program(path)
        self._pid: int | None = None
        self._driver = asyncio.ensure_future(async_playwright().start())
        self._browser = asyncio.ensure_future(self._start(program))

    async def started(self) -> Browser:
        return await asyncio.shield(self._browser)

    async def _start(self, program: str | None) -> Browser:
        try:
            driver = await asyncio.shield(self._driver)
        except Exception as error:  # Playwright raises plain ones here
            log.debug("Playwright's driver: %s", error)
            raise BrowserError("Playwright did not start. Run: pip install --force-reinstall playwright") from None
        choices = [{"executable_path": program}] if program else _candidates(driver)
        browser = await _launch(driver, _with_window(choices) if self._window else choices)
        with suppress(Error):
            processes = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
            self._pid = next((each["id"] for each in processes["processInfo"] if each["type"] == "browser"), None)
        browser.on("disconnected", self._forget_pid)
        log.info("Started Chromium %s", browser.version)
        return browser

    def _forget_pid(self, _: Browser) -> None:
        self._pid = None

    async def close(self) -> None:
        self._browser.cancel()
        driver, _ = await asyncio.gather(self._driver, self._browser, return_exceptions=True)
        if isinstance(driver, BaseException):
            return
        # The driver closes the browser and removes its profile before it goes.
        stopping = asyncio.ensure_future(driver.stop())
        await asyncio.wait([stopping], timeout=_CLEAN_EXIT_SECONDS)
        if not stopping.done() and self._pid:
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        await stopping


def _named_program(path: str | None) -> str | None:
    named = path or os.environ.get("LINK_HARVEST_BROWSER")
    program = shutil.which(named) if named else None
    if named and program is None:
        source = Phrase("{--browser-path}") if path else "LINK_HARVEST_BROWSER"
        raise BrowserError(Phrase("No browser: {} names {}, which is not a program. {}", source, named, _FIX))
    return program


def _candidates(driver: Playwright) -> list[dict[str, Any]]:
    """Ways to name a browser to Playwright, best first.

    Asking for one that is not there leaves two temporary folders behind, so those that we cannot see come last.
    """
    own = Path(driver.chromium.executable_path)
    folder = next((parent for parent in own.parents if parent.name.startswith("chromium-")), None)
    has_shell = folder is not None and folder.with_name(folder.name.replace("-", "_headless_shell-")).is_dir()
    programs = [{"executable_path": program} for name in (str(own), *_PROGRAMS) if (program := shutil.which(name))]
    others = [*programs, {"channel": "chrome"}, {"channel": "msedge"}]
    # Playwright's default is its headless shell, which starts sooner than any whole browser.
    return [{}, *others] if has_shell else [*others, {}]


def _with_window(choices: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Makes each a browser for a person, with a window and its own network. A headless shell cannot be one."""
    ordinary = {"headless": False, "args": ["--ozone-platform-hint=auto"], "proxy": None}
    whole = [each for each in choices if "headless" not in Path(each.get("executable_path", "")).name]
    if not whole:
        raise BrowserError(Phrase("No browser: a headless shell has no window. Give {--browser-path} a whole one."))
    return [each | ordinary for each in whole]


async def _launch(driver: Playwright, choices: list[dict[str, Any]]) -> Browser:
    # Chromium has no sandbox for root, and none in many containers.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for choice in choices:
        for sandbox in (False,) if is_root else (True, False):
            try:
                browser = await driver.chromium.launch(
                    **{"args": SWITCHES, "proxy": {"server": UNREACHABLE_PROXY}, **choice},
                    ignore_default_args=UNWANTED_DEFAULTS,
                    chromium_sandbox=sandbox,
                    handle_sigint=False,
                    timeout=_LAUNCH_MS,
                )
            except Error as error:
                log.debug("No browser from %s: %s", choice or "Playwright", error.message)
                if "XServer" in error.message:
                    raise BrowserError(NO_SCREEN) from None
                continue
            if not sandbox:
                log.info("Chromium runs without its sandbox, which does not work for this user on this machine.")
            return browser
    tried = next((choice["executable_path"] for choice in choices if "executable_path" in choice), None)
    cause = Phrase("{} did not start ({--log-level debug} says why)", tried) if tried else "none was found"
    raise BrowserError(Phrase("No browser: {}. {}", cause, _FIX))
