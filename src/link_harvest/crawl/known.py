"""The one lookup in front of the network. It answers with what the crawl, an earlier crawl or the cache has had."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec

from link_harvest import clock, urls
from link_harvest.crawl.cache import VisitCache
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.visits import Hop, Visit
from link_harvest.model.outcomes import GONE_STATUSES, StandIn
from link_harvest.retrieve.redirects import Leg, RedirectChain
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import DocumentKind
from link_harvest.store.saved import SavedResult, SavedResults
from link_harvest.store.writer import RunWriter

_SAVED_FIELDS = (
    "status", "content_type", "error", "detail", "accepted", "cached", "code", "near_miss", "robots_tag", "link_header",
)  # fmt: skip
_STORED_FIELDS = (*_SAVED_FIELDS, "location", "skipped", "retry_after", "challenge", "temporary")

RequestHop = Callable[[Leg], Awaitable[Hop]]


class _StoredHop(msgspec.Struct, array_like=True):
    """A row of the run's `hops`: a stored format."""

    fields: dict[str, object]
    kind: DocumentKind | None
    stand_in: StandIn | None = None


class KnownResults:
    """Knows whole visits from before this crawl, and single hops from within it, so that none is requested twice."""

    def __init__(
        self, scope: Scope, reader: DocumentReader, writer: RunWriter, saved: SavedResults, cache: VisitCache | None
    ) -> None:
        self.held_bytes = 0  # of the hops that are not yet committed
        self._scope = scope
        self._reader = reader
        self._writer = writer
        self._saved = saved
        self._cache = cache
        self._uncommitted: dict[Leg, asyncio.Future[Hop]] = {}

    async def visit(
        self, url: str, depth: int, follow: Callable[[RequestHop], Awaitable[Visit]], request: RequestHop
    ) -> Visit:
        """Returns the URL's visit. It uses `request` only for the hops that nothing here knows."""
        earlier = self.saved_visit(url, depth)
        if earlier and earlier.saved and earlier.saved.is_good:
            return earlier
        if self._cache and (cached := self._cache.get(url)):
            return Visit(cached.chain, Hop(cached.chain.response, cached.kind, cached.page, clock.now()), [])
        visit = await follow(lambda leg: self._hop(leg, request))
        if self._cache:
            self._cache.put(url, visit.chain, visit.last.kind, visit.last.page)
        response = visit.chain.response
        is_gone = response.status in GONE_STATUSES or (response.skipped == "robots" and not response.temporary)
        return earlier if earlier and (is_gone or (earlier.last.page and not visit.last.kind)) else visit

    def saved_visit(self, url: str, depth: int) -> Visit | None:
        """Returns an earlier crawl's result as a visit, if there is one that will do."""
        saved = self._saved.get(self._scope.key(url)) if self._saved.exist else None
        return self._as_visit(url, depth, saved) if saved else None

    def adopt(self, hop: Hop) -> Visit:
        """Returns the visit of a page that was read without a request. A redirect to it then finds it here."""
        leg = Leg(hop.response.url, "", hop.response.url)
        if leg not in self._uncommitted:
            self._uncommitted[leg] = asyncio.get_running_loop().create_future()
            self._uncommitted[leg].set_result(hop)
            self.held_bytes += hop.size
        return Visit(RedirectChain(hop.response), hop, [leg])

    async def _hop(self, leg: Leg, request: RequestHop) -> Hop:
        if leg in self._uncommitted:
            return await asyncio.shield(self._uncommitted[leg])
        if leg.is_plain and (packed := self._writer.hop(leg.url)):
            stored = msgspec.json.decode(packed, type=_StoredHop)
            response = msgspec.convert({"url": leg.url, **stored.fields}, Response)
            return Hop(response, stored.kind, stand_in=stored.stand_in)
        # If this request raises, the crawl ends and those who wait for it are cancelled.
        future = self._uncommitted[leg] = asyncio.get_running_loop().create_future()
        hop = await request(leg)
        self.held_bytes += hop.size
        future.set_result(hop)
        return hop

    def _as_visit(self, url: str, depth: int, saved: SavedResult) -> Visit | None:
        """Returns None if the result will not do, as for a page that was too deep to read and no longer is."""
        outcome, document = saved.outcome, saved.document
        fields = {name: getattr(outcome, name) for name in _SAVED_FIELDS}
        response = Response(urls.without_fragment(outcome.final_url or url), **fields)
        kind = self._reader.kind_at(depth, response.url, response.media_type) if response.ok else None
        if document and document.kind == "page":
            kind = "page"
        elif kind and (document is None or document.kind != kind):
            return None
        hop = (
            Hop(response, kind, document.page, document.observed_at)
            if kind and document
            else Hop(response, stand_in=outcome.stand_in)
        )
        legs = [Leg(each, "", each) for each in (*(each.url for each in outcome.redirects), response.url)]
        return Visit(RedirectChain(response, outcome.redirects, outcome.fragment), hop, legs, saved)

    def commit(self, visit: Visit) -> None:
        """Moves the visit's hops from memory to the run."""
        if visit.saved and visit.last.page and not urls.hash_route(visit.saved.outcome.final_url or ""):
            self.remember(visit.last)
        is_signed_in = any(self._scope.is_signed_in(leg.url) for leg in visit.legs)
        for leg in visit.legs:
            future = self._uncommitted.get(leg)
            if future and future.done():
                hop = self._uncommitted.pop(leg).result()
                self.held_bytes -= hop.size
                # Cookies and signed URLs stay out of the run file, and a redirect is not whole without them.
                location = hop.response.location
                is_secret = location and (hop.response.set_cookies or (is_signed_in and set("?#") & set(location)))
                if leg.is_plain and not is_secret:
                    self.remember(hop)

    def remember(self, hop: Hop) -> None:
        values = ((name, getattr(hop.response, name)) for name in _STORED_FIELDS)
        fields = {name: value for name, value in values if value is not None and value is not False}
        self._writer.add_hop(hop.response.url, msgspec.json.encode(_StoredHop(fields, hop.kind, hop.stand_in)))
