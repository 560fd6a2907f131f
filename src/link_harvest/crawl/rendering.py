"""Chooses which pages to render, in crawl order, and renders them."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.routes import DeadRouteDetector
from link_harvest.crawl.visits import Hop
from link_harvest.errors import BrowserError
from link_harvest.limits import MAX_RENDER_SAMPLES
from link_harvest.model.documents import PageFacts
from link_harvest.model.outcomes import Redirect, RenderReason, Unread
from link_harvest.model.profiles import PageProfile
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase
from link_harvest.retrieve.browser.browser import Browser, Rendering, browser_is_required
from link_harvest.retrieve.browser.request import Landing
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import Response, may_be_html
from link_harvest.store.facts import Edge, PackedPage, RenderLog

log = logging.getLogger(__name__)

_SEARCH_PAGE = lazy_pattern(r"/search(?:[/.]|$)", re.IGNORECASE)
_SEARCH_SCRIPT = lazy_pattern(r"/search[\w.-]*\.js(?:\?|$)", re.IGNORECASE)

_Group = tuple[str, str]  # the URLs of a page's scripts, and its first directory


class FinalPage(msgspec.Struct, frozen=True):
    """A page as it goes into the run: as fetched, or as a browser left it."""

    hop: Hop
    route: str = ""
    redirects: tuple[Redirect, ...] = ()  # made in the browser
    reason: RenderReason | None = None
    note: str | None = None
    unread: Unread | None = None
    sample: tuple[str, str, bool] | None = None  # for the RenderLog, once this page is committed
    gained_ids: tuple[str, ...] = ()  # for the RenderLog: its scripts, if it is a sample and they added ids
    read_hash: tuple[str, ...] = ()  # likewise, if they or any that they loaded read the fragment
    browser_missing: bool = False
    is_dead_route: bool = False
    refused_hosts: tuple[str, ...] = ()  # that a shell needed


class Renderer:
    """Decides which pages of a crawl need the browser, and renders them."""

    def __init__(
        self,
        browser: Callable[[], Browser],
        fetcher: Fetcher,
        scope: Scope,
        reader: DocumentReader,
        screen: Callable[[str], Awaitable[Response | None]],
        render_log: RenderLog,
        dead_routes: DeadRouteDetector | None,
    ) -> None:
        self._browser = browser
        self._fetcher = fetcher
        self._scope = scope
        self._reader = reader
        self._screen = screen
        self._dead_routes = dead_routes
        self._mode = fetcher.options["render"]
        self._warned: set[str] = set()
        self._samples: dict[_Group, asyncio.Future[bool]] = {}
        for scripts, directory, revealed in render_log.samples:
            self._new_sample((scripts, directory)).set_result(revealed)

    def decide(self, hop: Hop, route: str = "") -> FinalPage | Coroutine[Any, Any, FinalPage]:
        """Called in crawl order, once for each page. It never waits, so its choices do not depend on timing."""
        facts = hop.page.facts if hop.page else None
        if hop.kind != "page" or not may_be_html(hop.response.media_type):
            return FinalPage(hop)
        if self._mode == "never":
            return _unrendered(hop)
        if self._mode == "always":
            return self._render(hop, route, "requested")
        if route or (facts and _needs_scripts(hop, facts)):
            return self._render(hop, route, "shell")
        group = _group_of(hop) if self._scope.part(hop.response.url).is_remote else None
        if group is None:
            return _unrendered(hop)
        if group not in self._samples and len(self._samples) < MAX_RENDER_SAMPLES:
            return self._sample(hop, group, self._new_sample(group))
        related = [group] if group in self._samples else [other for other in self._samples if other[0] == group[0]]
        samples = [self._samples[each] for each in related]
        if all(sample.done() and not sample.result() for sample in samples):
            return _unrendered(hop)  # at once, so that an interrupted crawl knows the page to be final
        return self._follow_samples(hop, samples)

    def _new_sample(self, group: _Group) -> asyncio.Future[bool]:
        self._samples[group] = asyncio.get_running_loop().create_future()
        return self._samples[group]

    async def _sample(self, hop: Hop, group: _Group, sample: asyncio.Future[bool]) -> FinalPage:
        final = await self._render(hop, "", "sample")
        fetched, rendered = self._destinations(hop), self._destinations(final.hop)
        revealed = not rendered <= fetched
        sample.set_result(revealed)
        if sum(each.done() and not each.result() for each in self._samples.values()) == MAX_RENDER_SAMPLES:
            # It takes more memory than all the rest of a crawl, which may go on for hours.
            self._browser().stop_if_idle()
        gained_ids = () if final.redirects or _ids(final.hop) <= _ids(hop) else (group[0],)
        if final.reason and rendered < fetched and not final.redirects:
            final = FinalPage(hop, read_hash=final.read_hash)  # scripts only took links away, as those in <noscript>
        elif final.reason and not revealed:
            final = replace(final, hop=_with_wording_of(hop, final.hop))
        return replace(final, sample=(*group, revealed), gained_ids=gained_ids)

    async def _follow_samples(self, hop: Hop, samples: list[asyncio.Future[bool]]) -> FinalPage:
        for sample in samples:
            if await asyncio.shield(sample):
                return await self._render(hop, "", "sample")
        return _unrendered(hop)

    def _destinations(self, hop: Hop) -> set[str]:
        """With the page's own URL, so that a link to itself is nothing new, and a redirect to another is."""
        linked = [edge.url for edge in hop.page.edges if edge.links] if hop.page else []
        return {self._scope.key(url) for url in (hop.response.url, *linked) if self._scope.contains(url)}

    async def _render(self, hop: Hop, route: str, reason: RenderReason) -> FinalPage:
        url = hop.response.url + route
        try:
            rendering = await self._in_browser(url, hop, self._followers(hop) if self._is_start(url) else 0)
            final = await self._read(rendering, reason)
            if route and await self._is_dead_route(hop, rendering, final):
                return replace(final, is_dead_route=True)
        except BrowserError as error:
            self.do_without_browser(error)
            return replace(_unrendered(hop), browser_missing=True)
        if rendering.reads_hash:
            # Scripts add others to the DOM, so a page that is not rendered has those of the HTML alone.
            pages = [final.hop.page] if final.redirects else [final.hop.page, hop.page]
            final = replace(final, read_hash=tuple(scripts_key(page.facts) for page in pages if page))
        response = final.hop.response
        if response.code == "render-failed" or (response.error and response.url == hop.response.url):
            note = f"the render failed: {response.describe()}"
            self._warn_once(note, Phrase("{}: {}. {--view pages} or destinations shows any others.", url, note))
            # A sampled page's HTML has content of its own, which a failed render must not cost.
            return replace(_unrendered(hop), note=note) if reason == "sample" else replace(final, unread="shell")
        if rendering.refused_hosts and _is_as_empty(final.hop, hop):
            note = f"still empty after rendering: it may not load from {', '.join(rendering.refused_hosts)}"
            final = replace(final, unread="shell", note=note, refused_hosts=rendering.refused_hosts)
        elif _is_blank(final.hop) and (rendering.unloaded or self._is_start(url)):
            cause = f"it could not load {rendering.unloaded}" if rendering.unloaded else "its scripts built nothing"
            final = replace(final, unread="shell", note=f"still empty after rendering: {cause}")
        if final.note:
            self._warn_once(final.note, Phrase("{}: {}. {--view pages} shows any others.", url, final.note))
        return final

    async def landing(self, document: Response, fragment: str, clicks: Sequence[str]) -> Landing | None:
        """Opens a page at a fragment. Returns None if the render fails, and raises BrowserError with no browser."""
        return (await self._in_browser(f"{document.url}#{fragment}", Hop(document), clicks=clicks)).landing

    def do_without_browser(self, error: BrowserError) -> None:
        """Warns, or raises if the job needs one."""
        if browser_is_required(self._fetcher.options):
            raise error
        self._warn_once("browser", Phrase("Scripted pages are read without their scripts. {}", error))

    async def _in_browser(
        self, url: str, hop: Hop, followers: int = 0, clicks: Sequence[str] | None = None
    ) -> Rendering:
        return await self._browser().render(
            self._fetcher,
            url,
            hop.response,
            screen=self._screen,
            forbidden=self._scope.is_excluded,
            followers=followers,
            clicks=clicks,
        )

    async def _is_dead_route(self, app: Hop, rendering: Rendering, final: FinalPage) -> bool:
        async def render(url: str) -> Response:
            return (await self._in_browser(url, app)).chain.response

        shown, page = rendering.chain.response, final.hop.page
        if not (self._dead_routes and page and final.route and shown.url == app.response.url):
            return False
        return await self._dead_routes.is_dead(shown.url + final.route, shown, page, render)

    async def _read(self, rendering: Rendering, reason: RenderReason) -> FinalPage:
        response, redirects = rendering.chain.response, rendering.chain.redirects
        bare = replace(response, body=None)
        is_page = response.ok and self._reader.kind_of(response.url, response.media_type) == "page"
        if not is_page or response.body is None:
            return FinalPage(Hop(bare), redirects=redirects)
        page = await self._reader.read(response, "page", rendered=True, source=rendering.source)
        if isinstance(page, Unreadable):
            failed = replace(bare, error=page.error, detail=page.detail, code="render-failed")
            return FinalPage(Hop(failed), redirects=redirects)
        hop = Hop(bare, "page", _without_heading_routes(page, response.url + rendering.route), clock.now())
        return FinalPage(hop, rendering.route, redirects, reason, rendering.note)

    def _followers(self, start: Hop) -> int:
        linked = self._destinations(start) if self._scope.within_depth(1) else set()
        return len(linked if self._mode == "always" else set(map(_first_directory, linked))) - 1

    def _is_start(self, url: str) -> bool:
        return self._scope.site is not None and url in self._scope.site.landings

    def _warn_once(self, subject: str, message: str) -> None:
        log.log(logging.INFO if subject in self._warned else logging.WARNING, "%s", message)
        self._warned.add(subject)


def _group_of(hop: Hop) -> _Group | None:
    """Returns the group that a page is sampled with, or None if it has no scripts or could tell nothing of others."""
    facts = hop.page.facts if hop.page and hop.kind == "page" and may_be_html(hop.response.media_type) else None
    if not facts or not facts.scripted or facts.obstacle == "shell" or _is_idle_search(hop, facts):
        return None
    return scripts_key(facts), _first_directory(hop.response.url)


def scripts_key(facts: PageFacts) -> str:
    """Returns what the pages with the same scripts share."""
    return "\n".join(facts.scripts)


def _with_wording_of(fetched: Hop, rendered: Hop) -> Hop:
    """The next run may sample another page, and must find this one's text the same without its scripts."""
    before, after = fetched.page, rendered.page
    if not (before and before.profile and before.text and after and after.profile):
        return rendered
    plain, built = (msgspec.msgpack.decode(each, type=PageProfile) for each in (before.profile, after.profile))
    profile = msgspec.msgpack.encode(replace(built, roles=plain.roles, unscripted_text=before.text))
    return replace(rendered, page=replace(after, profile=profile))


def _ids(hop: Hop) -> set[str]:
    return set(msgspec.json.decode(hop.page.fragment_ids)) if hop.page else set()


def _first_directory(url: str) -> str:
    first, slash, _ = urls.path(url)[1:].partition("/")
    return first if slash else ""


def _needs_scripts(hop: Hop, facts: PageFacts) -> bool:
    return facts.obstacle == "shell" and not _is_idle_search(hop, facts)


def _is_idle_search(hop: Hop, facts: PageFacts) -> bool:
    """With no query, a search page can only list the site's other pages, and it loads their whole index for that."""
    url = hop.response.url
    return bool(
        "?" not in url and _SEARCH_PAGE.search(urls.path(url)) and any(map(_SEARCH_SCRIPT.search, facts.scripts))
    )


def _is_blank(hop: Hop) -> bool:
    return hop.page is not None and hop.page.facts.obstacle == "shell" and not hop.page.link_count


def _is_as_empty(rendered: Hop, fetched: Hop) -> bool:
    after, before = rendered.page, fetched.page
    return bool(after and before and after.facts.obstacle == "shell" and after.link_count <= before.link_count)


def _unrendered(hop: Hop) -> FinalPage:
    facts = hop.page.facts if hop.page else None
    if facts is None or _needs_scripts(hop, facts):
        return FinalPage(hop, unread="shell")
    return FinalPage(hop, unread="scripted" if facts.scripted else None)


def _without_heading_routes(page: PackedPage, page_url: str) -> PackedPage:
    """A route that only adds a heading to another, as `#/page?id=heading` does, is no page of its own."""
    # It loads the HTML parser, which a crawl of unchanged pages does without.
    from link_harvest.page.heading_routes import heading_joint, split_heading

    joint = heading_joint(page_url, page.facts)
    if joint is None:
        return page
    merged: dict[tuple[str, bool], list[Edge]] = {}
    for edge in page.edges:
        merged.setdefault((split_heading(edge.url, joint)[0], edge.outside), []).append(edge)
    edges = [
        Edge(url, outside, sum(edge.links for edge in same), _joined_places(same))
        for (url, outside), same in merged.items()
    ]
    return replace(page, edges=edges)


def _joined_places(edges: list[Edge]) -> bytes:
    return msgspec.json.encode(sorted(place for edge in edges for place in msgspec.json.decode(edge.places)))
