"""Deciding, in crawl order, which pages to render, and rendering them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.reading import Reader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.visitor import Hop
from link_harvest.errors import BrowserError
from link_harvest.limits import MAX_RENDER_SAMPLES
from link_harvest.model.outcomes import Redirect, RenderReason
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import PackedPage, RenderLog, Unread

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.browser import Browser

log = logging.getLogger(__name__)


class Final(msgspec.Struct, frozen=True):
    """A page as it goes into the run: as fetched, or as a browser left it."""

    hop: Hop
    route: str = ""
    redirects: tuple[Redirect, ...] = ()  # made in the browser
    reason: RenderReason | None = None
    note: str | None = None
    unread: Unread | None = None
    sample: tuple[str, str, bool] | None = None  # for the RenderLog, once this page is committed
    browser_missing: bool = False


class Renderer:
    def __init__(
        self,
        browser: Callable[[], "Browser"],
        fetcher: Fetcher,
        scope: Scope,
        reader: Reader,
        screen: Callable[[str], Awaitable[Response | None]],
        learnt: RenderLog,
    ) -> None:
        self._browser = browser
        self._fetcher = fetcher
        self._scope = scope
        self._reader = reader
        self._screen = screen
        self._mode = fetcher.options["render"]
        self._browser_missing = False
        self._verdicts: dict[tuple[str, str], asyncio.Future[bool]] = {}
        for scripts, directory, revealed in learnt.samples:
            self._new_verdict((scripts, directory)).set_result(revealed)

    def decide(self, hop: Hop, route: str = "") -> Final | Coroutine[Any, Any, Final]:
        """Called in crawl order, once for each page. It never waits, so its choices do not depend on timing."""
        facts = hop.page.facts if hop.page else None
        if hop.kind != "page" or hop.response.media_type == "text/markdown":
            return Final(hop)
        if self._mode == "never":
            return _unrendered(hop)
        if self._mode == "always":
            return self._render(hop, route, "requested")
        if route or (facts and facts.obstacle == "shell"):
            return self._render(hop, route, "shell")
        if not facts or not facts.scripted or self._fetcher.folder:
            return _unrendered(hop)
        first, slash, _ = urls.path(hop.response.url)[1:].partition("/")
        group = "\n".join(facts.scripts), first if slash else ""
        if group not in self._verdicts and len(self._verdicts) < MAX_RENDER_SAMPLES:
            return self._sample(hop, group, self._new_verdict(group))
        kin = [group] if group in self._verdicts else [other for other in self._verdicts if other[0] == group[0]]
        return self._follow_samples(hop, [self._verdicts[each] for each in kin])

    def _new_verdict(self, group: tuple[str, str]) -> asyncio.Future[bool]:
        self._verdicts[group] = asyncio.get_running_loop().create_future()
        return self._verdicts[group]

    async def _sample(self, hop: Hop, group: tuple[str, str], verdict: asyncio.Future[bool]) -> Final:
        final = await self._render(hop, "", "sample")
        revealed = bool(self._destinations(final.hop.page) - self._destinations(hop.page))
        verdict.set_result(revealed)
        return replace(final, sample=(*group, revealed))

    async def _follow_samples(self, hop: Hop, verdicts: list[asyncio.Future[bool]]) -> Final:
        for verdict in verdicts:
            if await asyncio.shield(verdict):
                return await self._render(hop, "", "sample")
        return _unrendered(hop)

    def _destinations(self, page: PackedPage | None) -> set[str]:
        return (
            {self._scope.key(edge.url) for edge in page.edges if edge.links and self._scope.contains(edge.url)}
            if page
            else set()
        )

    async def _render(self, hop: Hop, route: str, reason: RenderReason) -> Final:
        document = hop.response if hop.response.body is not None else None
        try:
            rendering = await self._browser().render(
                self._fetcher, hop.response.url + route, document, screen=self._screen
            )
        except BrowserError as error:
            if self._mode == "always":
                raise
            if not self._browser_missing:
                log.warning("Scripted pages are read without their scripts. %s", error)
            self._browser_missing = True
            return replace(_unrendered(hop), browser_missing=True)
        response, redirects = rendering.chain.response, rendering.chain.redirects
        if reason == "sample" and response.error:
            return _unrendered(hop)  # the HTML has content of its own, which a failed render must not cost
        bare = replace(response, body=None)
        if (
            not response.ok
            or response.body is None
            or self._reader.kind_of(response.url, response.media_type) != "page"
        ):
            return Final(Hop(bare), redirects=redirects, unread="shell" if response.error else None)
        page = await self._reader.read(response, "page", rendered=True)
        if isinstance(page, Unreadable):
            return Final(Hop(replace(bare, error=page.error, detail=page.detail)), redirects=redirects)
        return Final(Hop(bare, "page", page, clock.now()), rendering.route, redirects, reason, rendering.note)


def _unrendered(hop: Hop) -> Final:
    facts = hop.page.facts if hop.page else None
    if facts is None or facts.obstacle == "shell":
        return Final(hop, unread="shell")
    return Final(hop, unread="scripted" if facts.scripted else None)
