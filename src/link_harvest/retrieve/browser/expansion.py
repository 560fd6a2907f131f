"""Scrolls and clicks a loaded page until it shows no new link."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.browser.activity import QUIET_SECONDS, NetworkActivity
from link_harvest.retrieve.browser.tab import Tab, checked_selector

NOTHING_TO_CLICK = "nothing visible matched --click"

_POLL_SECONDS = 0.05
_SCROLL_SECONDS = 30  # for one round's steps, which take a few frames each
_CLICK = """elements => {
  const visible = elements.filter(each => each.checkVisibility({visibilityProperty: true}));
  for (const each of visible) (each.closest("button, a, summary") ?? each).click?.();
  return visible.length;
}"""


class Expander:
    """Carries out `--scroll` and `--click` on one page."""

    def __init__(
        self,
        tab: Tab,
        options: ClientOptions,
        activity: NetworkActivity,
        within: Callable[[float, Awaitable[Any]], Awaitable[Any]],
    ) -> None:
        """`within` awaits something for so many seconds of the page's time, and then raises TimeoutError."""
        self._tab = tab
        self._options = options
        self._activity = activity
        self._within = within
        self._timeout = options["timeout_ms"] / 1000

    async def run(self) -> str | None:
        """Returns why the page may have more links, if it may."""
        options = self._options
        script = files(__package__).joinpath("expansion.js").read_text("utf-8")
        links = await self._within(self._timeout, self._tab.evaluate(script))
        clicks = 0
        for _ in range(options["max_rounds"]):
            has_more = options["scroll"] and await self._within(
                _SCROLL_SECONDS + self._timeout, self._tab.evaluate("expansion.scroll()")
            )
            if options["click"]:
                clicks += await self._within(self._timeout, self._click(options["click"]))
            before = links
            try:
                links = await self._within(self._timeout + options["settle_ms"] / 1000, self._await_links(before))
            except TimeoutError:
                links = await self._within(self._timeout, self._count_links())
                if links == before:
                    return "the network never went quiet after scrolling or clicking, so more links may follow"
            if links > options["max_page_links"]:
                return None  # the extractor refuses the page
            if links == before and not has_more:
                if clicks and await self._within(self._timeout, self._tab.evaluate("expansion.hasRefused()")):
                    return "a click would have submitted a form or left the page, so more links may follow"
                return NOTHING_TO_CLICK if options["click"] and not clicks else None
        return (
            f"links were still appearing at the bound of {options['max_rounds']:,} rounds; raise --max-rounds for more"
        )

    async def _click(self, selector: str) -> int:
        with checked_selector("click", selector):
            clicks: int = await self._tab.page.locator(selector).evaluate_all(_CLICK)
        return clicks

    async def _await_links(self, before: int) -> int:
        """Returns the number of links so far, once it has risen and come to rest, or the page has been quiet."""
        started, last = time.monotonic(), before
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await self._activity.idle.wait()
            quiet = min(self._activity.quiet_seconds, time.monotonic() - started)
            links = await self._count_links()
            if links == last and (links > before or quiet >= QUIET_SECONDS + self._options["settle_ms"] / 1000):
                return links
            last = links

    async def _count_links(self) -> int:
        return int(await self._tab.evaluate("expansion.collect()"))
