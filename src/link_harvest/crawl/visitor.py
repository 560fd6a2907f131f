"""Visits a URL through its redirects, requesting each hop once in the whole crawl."""

import asyncio

import msgspec
from msgspec.structs import replace

from link_harvest import clock
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.page.sniff import not_a_page
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import RedirectChain, follow
from link_harvest.retrieve.response import Request, Response, may_be_html
from link_harvest.retrieve.robots import Robots
from link_harvest.store.facts import DocumentKind, PackedPage
from link_harvest.store.writer import RunWriter

_CHALLENGE_STATUSES = (403, 429, 503)


class Hop(msgspec.Struct, frozen=True):
    response: Response  # it keeps its body only if a browser, or the test for soft 404s, may need it
    kind: DocumentKind | None = None  # set if the body was parsed, now or for an earlier visit
    page: PackedPage | None = None  # set until a visit that made this hop is committed
    observed_at: str = ""

    @property
    def size(self) -> int:
        return len(self.response.body or b"") + (2 * len(self.page.occurrences) if self.page else 0)


class Visit(msgspec.Struct, frozen=True):
    chain: RedirectChain
    last: Hop
    requests: list[tuple[str, str]]  # the URL and cookie of each hop


class _StoredHop(msgspec.Struct, array_like=True):
    """A row of the run's `hops`: a stored format."""

    fields: dict[str, object]
    kind: DocumentKind | None


_STORED_FIELDS = (
    "status",
    "content_type",
    "location",
    "error",
    "skipped",
    "detail",
    "retry_after",
    "challenge",
    "accepted",
)


class Visitor:
    def __init__(
        self, fetcher: Fetcher, robots: Robots, scope: Scope, reader: DocumentReader, writer: RunWriter
    ) -> None:
        self.held_bytes = 0
        self._fetcher = fetcher
        self._robots = robots
        self._scope = scope
        self._reader = reader
        self._writer = writer
        self._uncommitted: dict[tuple[str, str], asyncio.Future[Hop]] = {}

    async def screen(self, url: str) -> Response | None:
        """Returns the skipped response of a URL that must not be requested, or None."""
        refusal = self._scope.refusal(url)
        return Response(url, skipped=refusal) if refusal else await self._robots.refusal(url)

    async def visit(self, url: str, depth: int) -> Visit:
        hops: list[Hop] = []
        requests: list[tuple[str, str]] = []

        async def fetch_hop(url: str, cookie: str) -> Response:
            requests.append((url, cookie))
            hops.append(await self._hop(url, cookie, depth))
            return hops[-1].response

        chain = await follow(url, fetch_hop)
        return Visit(chain, hops[-1] if hops[-1].response is chain.response else Hop(chain.response), requests)

    def commit(self, visit: Visit) -> None:
        """Moves the visit's hops from memory to the run."""
        for url, cookie in visit.requests:
            future = self._uncommitted.get((url, cookie))
            if future and future.done():
                hop = self._uncommitted.pop((url, cookie)).result()
                self.held_bytes -= hop.size
                # Cookies stay out of the run file, and a redirect is not whole without them.
                if not cookie and not (hop.response.location and hop.response.set_cookies):
                    self.remember(hop.response, hop.kind)

    def remember(self, response: Response, kind: DocumentKind | None = None) -> None:
        fields = {name: value for name in _STORED_FIELDS if (value := getattr(response, name)) is not None}
        self._writer.add_hop(response.url, msgspec.json.encode(_StoredHop(fields, kind)))

    async def _hop(self, url: str, cookie: str, depth: int) -> Hop:
        if (url, cookie) in self._uncommitted:
            return await asyncio.shield(self._uncommitted[url, cookie])
        if not cookie and (packed := self._writer.hop(url)):
            stored = msgspec.json.decode(packed, type=_StoredHop)
            return Hop(msgspec.convert({"url": url, **stored.fields}, Response), stored.kind)
        # If this request raises, the crawl ends and those who wait for it are cancelled.
        future = self._uncommitted[url, cookie] = asyncio.get_running_loop().create_future()
        hop = await self._request(url, cookie, depth)
        self.held_bytes += hop.size
        future.set_result(hop)
        return hop

    async def _request(self, url: str, cookie: str, depth: int) -> Hop:
        def kind_of(media_type: str) -> DocumentKind | None:
            return self._reader.kind_of(url, media_type) if self._scope.within_depth(depth) else None

        request = Request(url, lambda media_type: kind_of(media_type) is not None, cookie)
        response = await self.screen(url) or await self._fetcher.fetch(request)
        bare = replace(response, body=None)
        if response.body is None:
            return Hop(bare)
        if not response.ok:
            return Hop(replace(bare, challenge=response.challenge or await self._shows_challenge(response)))
        kind = kind_of(response.media_type)
        # An empty page is a page; a download with no type, or the wrong one, is not.
        if kind is None or (response.body.strip() and not_a_page(response.body)):
            return Hop(bare)
        observed_at = clock.now()
        self.held_bytes += len(response.body)
        page = await self._reader.read(response, kind)
        self.held_bytes -= len(response.body)
        if isinstance(page, Unreadable):
            return Hop(replace(bare, error=page.error, detail=page.detail))
        render = self._fetcher.options["render"]
        may_render = kind == "page" and (render == "always" or (render == "auto" and page.facts.scripted))
        challenge = response.challenge or page.facts.obstacle == "challenge"
        return Hop(
            replace(response if may_render or PROBE_NAME in url else bare, challenge=challenge), kind, page, observed_at
        )

    async def _shows_challenge(self, response: Response) -> bool:
        if response.status not in _CHALLENGE_STATUSES or not may_be_html(response.media_type):
            return False
        page = await self._reader.read(response, "glimpse")
        return isinstance(page, PackedPage) and page.facts.obstacle == "challenge"
