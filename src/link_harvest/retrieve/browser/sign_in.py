"""Opens a window in which a person signs in, and takes the browser's state from it."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from playwright.async_api import BrowserContext, Error

from link_harvest.errors import BrowserError, StartError
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.local import NO_SCREEN, LocalChromium

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_NETWORK_ERROR = lazy_pattern(r"net::(\w+)")


async def signed_in_state(
    url: str, browser_path: str | None, *, insecure: bool, opened: Callable[[], None], is_done: Callable[[], bool]
) -> Mapping[str, Any]:
    """Returns the storage state once `is_done` says so or the last window is closed.

    The browser makes its own requests, as any that a person uses does: a sign-in may lead to any provider.
    """
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise BrowserError(NO_SCREEN)
    chromium = LocalChromium(browser_path, window=True)
    try:
        context = await (await chromium.started()).new_context(no_viewport=True, ignore_https_errors=insecure)
        await _open(context, url)
        opened()
        while context.pages and not is_done():
            await asyncio.sleep(_POLL_SECONDS)
        return await context.storage_state()
    except Error as error:
        log.debug("The sign-in: %s", error.message)
        raise BrowserError(
            "The browser quit before its state was read, so nothing was saved. Sign in again, and press Enter here."
        ) from None
    finally:
        await chromium.close()


async def _open(context: BrowserContext, url: str) -> None:
    page = await context.new_page()
    try:
        await page.goto(url, wait_until="commit", timeout=0)
    except Error as error:
        cause = _NETWORK_ERROR.search(error.message)
        # The person may have gone elsewhere meanwhile, and an error page of the site's own may lead to its sign-in.
        if cause and cause[1] not in ("ERR_ABORTED", "ERR_HTTP_RESPONSE_CODE_FAILURE"):
            fix = Phrase("If you trust the host, add {--insecure}.") if "CERT" in cause[1] else "Check the URL."
            raise StartError(Phrase("The browser cannot open {} ({}). {}", url, cause[1], fix)) from None
