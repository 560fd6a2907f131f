"""Finds, starts and stops a Chromium on this machine."""

import asyncio
import logging
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Playwright

from link_harvest.concurrency import usable_cores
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

log = logging.getLogger(__name__)

_FIX = Phrase(
    "Run: python -m playwright install --with-deps chromium. "
    "Or install Chrome, Chromium or Edge, or name one with {--browser-path} or LINK_HARVEST_BROWSER."
)
NO_SCREEN = "There is no screen for the browser's window. Sign in on a desktop and copy the file, or use `ssh -X`."
_CLEAN_EXIT_SECONDS = 1

# The tabs have proxies of their own. This one, which cannot be looked up, is for Chromium's own requests.
UNREACHABLE_PROXY = "http://nowhere.invalid:1"


class LocalChromium(Chromium):
    """A browser process whose parent is the driver. It ends when the pipe from that closes."""

    def __init__(self, path: str | None, *, window: bool = False) -> None:
        self._window = window
        self._program = _found_program(path)
        self._pid: int | None = None
        super().__init__()

    async def _open(self, driver: Playwright) -> Browser:
        self.cores = usable_cores()
        choices = [{"executable_path": self._program}] if self._program else _candidates(driver)
        browser = await _launch(driver, _with_window(choices) if self._window else choices)
        with suppress(Error):
            processes = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
            self._pid = next((each["id"] for each in processes["processInfo"] if each["type"] == "browser"), None)
        browser.on("disconnected", self._forget_pid)
        log.info("Started Chromium %s", browser.version)
        return browser

    def _forget_pid(self, _: Browser) -> None:
        self._pid = None

    async def _stop(self, driver: Playwright) -> None:
        # The driver closes the browser and removes its profile before it goes.
        stopping = asyncio.ensure_future(driver.stop())
        await asyncio.wait([stopping], timeout=_CLEAN_EXIT_SECONDS)
        if not stopping.done() and self._pid:
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        await stopping


def _found_program(path: str | None) -> str | None:
    named = named_program(path)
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
    programs = [{"executable_path": program} for name in (str(own), *PROGRAMS) if (program := shutil.which(name))]
    others = [*programs, *({"channel": channel} for channel in CHANNELS)]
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
                    timeout=LAUNCH_MS,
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
