"""Visits a URL through its redirects, requesting each hop once in the whole crawl."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.concurrency import cancel_all
from link_harvest.crawl.breaker import CircuitBreaker
from link_harvest.crawl.cache import VisitCache
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.model.outcomes import GONE_STATUSES
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import Leg, RedirectChain, follow
from link_harvest.retrieve.response import Request, Response, may_be_html
from link_harvest.retrieve.robots import Robots
from link_harvest.store.facts import DocumentKind, PackedPage
from link_harvest.store.saved import SavedResult, SavedResults
from link_harvest.store.writer import RunWriter

_CHALLENGE_STATUSES = (403, 429, 503)


class Hop(msgspec.Struct, frozen=True):
    """One response of a redirect chain, with its parsed page if it has one."""

    response: Response  # it keeps its body only if a browser, or the test for soft 404s, may need it
    kind: DocumentKind | None = None  # set if the body was parsed, now or for an earlier visit
    page: PackedPage | None = None  # set until a visit that made this hop is committed
    observed_at: str = ""
    sent_at: float = 0  # on the monotonic clock, and no later than the request for the page was sent

    @property
    def size(self) -> int:
        body = self.response.body or (self.page.original.body if self.page and self.page.original else b"")
        return len(body) + (2 * len(self.page.occurrences) if self.page else 0)


class Visit(msgspec.Struct, frozen=True):
    """The result of following one URL through its redirects."""

    chain: RedirectChain
    last: Hop
    legs: list[Leg]
    saved: SavedResult | None = None  # set if an earlier crawl's result stands in for the requests


class _StoredHop(msgspec.Struct, array_like=True):
    """A row of the run's `hops`: a stored format."""

    fields: dict[str, object]
    kind: DocumentKind | None


_SAVED_FIELDS = ("status", "content_type", "error", "detail", "accepted", "cached")
_STORED_FIELDS = (*_SAVED_FIELDS, "location", "skipped", "retry_after", "challenge", "temporary")


class _ReachedSiteError(Exception):
    """Ends a visit that was to stay on other hosts."""


class Visitor:
    """Requests a crawl's URLs, and remembers each hop."""

    def __init__(
        self,
        plan: Plan,
        fetcher: Fetcher,
        breaker: CircuitBreaker | None,
        robots: Robots,
        scope: Scope,
        reader: DocumentReader,
        writer: RunWriter,
        saved: SavedResults,
    ) -> None:
        self.credentials = fetcher.credentials
        self.held_bytes = 0
        self.prefetched_bytes = 0
        self._fetcher = fetcher
        self._breaker = breaker
        if breaker:
            breaker.shows_challenge = self._shows_challenge
        self._robots = robots
        self._scope = scope
        self._reader = reader
        self._writer = writer
        self._saved = saved
        self._cache = VisitCache(plan.cache, scope, fetcher, reader) if plan.cache else None
        self._uncommitted: dict[Leg, asyncio.Future[Hop]] = {}
        self._prefetched: dict[str, asyncio.Task[Hop]] = {}

    async def screen(self, url: str) -> Response | None:
        """Returns the skipped response of a URL that must not be requested, or None."""
        refusal = self._scope.refusal(url)
        return Response(url, skipped=refusal) if refusal else await self._robots.refusal(url)

    async def fetch(self, request: Request, retries: int | None = None) -> Response:
        """Sends a request; one to the site goes through the circuit breaker."""
        if self._breaker and self._scope.site and self._scope.contains(request.url):
            return await self._breaker.fetch(request, retries=retries)
        return await self._fetcher.fetch(request, retries=retries)

    async def visit(self, url: str, depth: int) -> Visit:
        return await self._visit(url, depth, partial(self._hop, depth=depth))

    async def visit_off_site(self, url: str, depth: int) -> Visit | None:
        """Visits another host's URL. Returns None, without requesting the site, if it redirects there."""

        async def hop(leg: Leg) -> Hop:
            if self._scope.contains(leg.url):
                raise _ReachedSiteError
            return await self._hop(leg, depth)

        try:
            visit = await self._visit(url, depth, hop)
        except _ReachedSiteError:
            return None
        if self._cache and not (visit.saved or visit.chain.response.cached):
            self._cache.put(url, visit.chain, visit.last.kind, visit.last.page)
        return None if any(self._scope.contains(leg.url) for leg in visit.legs) else visit

    async def _visit(self, url: str, depth: int, hop_of: Callable[[Leg], Awaitable[Hop]]) -> Visit:
        saved = self._saved.get(self._scope.key(url)) if self._saved.exist else None
        earlier = saved and self._saved_visit(url, depth, saved)
        if earlier and saved and saved.is_good:
            return earlier
        if self._cache and (cached := self._cache.get(url)):
            return Visit(cached.chain, Hop(cached.chain.response, cached.kind, cached.page, clock.now()), [])
        visit = await self._follow(url, hop_of)
        if not earlier:
            return visit
        response = visit.chain.response
        is_gone = response.status in GONE_STATUSES or (response.skipped == "robots" and not response.temporary)
        return earlier if is_gone or (earlier.last.page and not visit.last.kind) else visit

    async def visit_again(self, url: str, depth: int, retries: int | None) -> Visit:
        """Visits a URL afresh, whatever its hops gave before. The visit is not to be committed."""
        return await self._follow(url, partial(self._request, depth=depth, retries=retries))

    def prefetch(self, url: str, depth: int) -> asyncio.Task[Hop] | None:
        """Requests one hop before its turn, for the visit that will need it. None if a redirect has led there."""

        leg = Leg(url, "", url)

        async def request() -> Hop:
            hop = await self._request(leg, depth)
            self.prefetched_bytes += hop.size
            return hop

        if leg in self._uncommitted or self._writer.hop(url):
            return None
        if url not in self._prefetched:
            self._prefetched[url] = asyncio.create_task(request())
        return self._prefetched[url]

    async def drop_prefetched(self) -> None:
        tasks, self._prefetched = self._prefetched.values(), {}
        await cancel_all(tasks)

    async def _follow(self, url: str, hop_of: Callable[[Leg], Awaitable[Hop]]) -> Visit:
        hops: list[Hop] = []
        legs: list[Leg] = []

        async def fetch_hop(leg: Leg) -> Response:
            legs.append(leg)
            hops.append(await hop_of(leg))
            return hops[-1].response

        chain = await follow(url, fetch_hop, self.credentials)
        return Visit(chain, hops[-1] if hops[-1].response is chain.response else Hop(chain.response), legs)

    def _saved_visit(self, url: str, depth: int, saved: SavedResult) -> Visit | None:
        """Returns None if the result will not do, as for a page that was too deep to read and no longer is."""
        outcome, document = saved.outcome, saved.document
        fields = {name: getattr(outcome, name) for name in _SAVED_FIELDS}
        response = Response(urls.without_fragment(outcome.final_url or url), **fields)
        kind = self._kind_of(response.url, depth, response.media_type) if response.ok else None
        if document and document.kind == "page":
            kind = "page"
        elif kind and (document is None or document.kind != kind):
            return None
        hop = Hop(response, kind, document.page, document.observed_at) if kind and document else Hop(response)
        legs = [Leg(each, "", each) for each in (*(each.url for each in outcome.redirects), response.url)]
        return Visit(RedirectChain(response, outcome.redirects, outcome.fragment), hop, legs, saved)

    def _kind_of(self, url: str, depth: int, media_type: str) -> DocumentKind | None:
        return self._reader.kind_of(url, media_type) if self._scope.within_depth(depth) else None

    def commit(self, visit: Visit) -> None:
        """Moves the visit's hops from memory to the run."""
        if visit.saved and visit.last.page and not urls.hash_route(visit.saved.outcome.final_url or ""):
            self.remember(visit.last.response, visit.last.kind)
        is_signed_in = any(self.credentials.sign_in_to(leg.url) for leg in visit.legs)
        for leg in visit.legs:
            future = self._uncommitted.get(leg)
            if future and future.done():
                hop = self._uncommitted.pop(leg).result()
                self.held_bytes -= hop.size
                # Cookies and signed URLs stay out of the run file, and a redirect is not whole without them.
                location = hop.response.location
                is_secret = location and (hop.response.set_cookies or (is_signed_in and set("?#") & set(location)))
                if leg.is_plain and not is_secret:
                    self.remember(hop.response, hop.kind)

    def remember(self, response: Response, kind: DocumentKind | None = None) -> None:
        fields = {
            name: value
            for name in _STORED_FIELDS
            if (value := getattr(response, name)) is not None and value is not False
        }
        self._writer.add_hop(response.url, msgspec.json.encode(_StoredHop(fields, kind)))

    async def _hop(self, leg: Leg, depth: int) -> Hop:
        if leg in self._uncommitted:
            return await asyncio.shield(self._uncommitted[leg])
        if leg.is_plain and (packed := self._writer.hop(leg.url)):
            stored = msgspec.json.decode(packed, type=_StoredHop)
            return Hop(msgspec.convert({"url": leg.url, **stored.fields}, Response), stored.kind)
        # If this request raises, the crawl ends and those who wait for it are cancelled.
        future = self._uncommitted[leg] = asyncio.get_running_loop().create_future()
        if leg.is_plain and self._scope.within_depth(depth) and (early := self._prefetched.pop(leg.url, None)):
            hop = await early
            self.prefetched_bytes -= hop.size
        else:
            hop = await self._request(leg, depth)
        self.held_bytes += hop.size
        future.set_result(hop)
        return hop

    async def _request(self, leg: Leg, depth: int, retries: int | None = None) -> Hop:
        url = leg.url
        kind_of, sent_at = partial(self._kind_of, url, depth), time.monotonic()
        request = Request(url, lambda media_type: kind_of(media_type) is not None, leg.cookie)
        response = leg.masking(await self.screen(url) or await self.fetch(request, retries))
        if response.location and self._fetcher.folder and (target := urls.resolve_web(response.location, url)):
            response = replace(response, location=self._scope.unaliased(target))
        # Another host's page is read only for its ids, so it is no worse for being unreadable.
        if response.error == "too-large" and not self._scope.contains(url):
            return Hop(replace(response, error=None, detail=None))
        if response.body is None:
            return Hop(response)
        bare = replace(response, body=None)
        if not response.ok:
            return Hop(replace(bare, challenge=response.challenge or await self._shows_challenge(response)))
        kind = kind_of(response.media_type)
        if kind is None or self._reader.is_download(response):
            return Hop(bare)
        observed_at = clock.now()
        self.held_bytes += len(response.body)
        page = await self._reader.read(response, kind)
        self.held_bytes -= len(response.body)
        if isinstance(page, Unreadable):
            return Hop(replace(bare, error=page.error, detail=page.detail) if self._scope.contains(url) else bare)
        render = self._fetcher.options["render"]
        may_render = kind == "page" and (render == "always" or (render == "auto" and page.facts.scripted))
        challenge = response.challenge or page.facts.obstacle == "challenge"
        response = replace(response if may_render or PROBE_NAME in url else bare, challenge=challenge)
        return Hop(response, kind, page, observed_at, sent_at)

    async def _shows_challenge(self, response: Response) -> bool:
        if response.status not in _CHALLENGE_STATUSES or not may_be_html(response.media_type):
            return False
        page = await self._reader.read_text(response)
        return page is not None and page.facts.obstacle == "challenge"
