"""Visits a URL through its redirects: screens, requests and parses each hop that is not known already."""

import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.assess.assessment import assess_response, onward_url, stand_in_of
from link_harvest.crawl.known import KnownResults, RequestHop
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.previous import PreviousRun
from link_harvest.crawl.reading import DocumentReader, is_download
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.crawl.visits import Hop, Visit
from link_harvest.page.policies.accounts import is_authorization_request
from link_harvest.page.scripts import reads_hash
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.monitor import HostMonitor
from link_harvest.retrieve.redirects import Leg, RedirectChain, follow
from link_harvest.retrieve.response import Request, Response, any_body, may_be_html
from link_harvest.retrieve.robots import Robots
from link_harvest.sites.names import media_type_of

_CHALLENGE_STATUSES = (403, 429, 503)
_LOOKED_AT_BYTES = 1 << 20  # of another host's page: one that stands in for content is shorter
_SCANNED_BYTES = 8 << 20  # of a script
# Image hosts give a page around the picture to a client that prefers HTML.
_AS_IMAGE = (("Accept", "image/*,*/*;q=0.8"),)


class _ReachedSiteError(Exception):
    """Ends a visit that was to stay on other hosts."""


class Visitor:
    """Requests a crawl's URLs."""

    def __init__(
        self,
        fetcher: Fetcher,
        monitor: HostMonitor | None,
        robots: Robots,
        scope: Scope,
        reader: DocumentReader,
        known: KnownResults,
        previous: PreviousRun,
    ) -> None:
        self.credentials = fetcher.credentials
        self.known = known
        self._fetcher = fetcher
        self._monitor = monitor
        self._robots = robots
        self._scope = scope
        self._reader = reader
        self._previous = previous

    async def screen(self, url: str) -> Response | None:
        """Returns the skipped response of a URL that must not be requested, or None."""
        refusal = self._scope.refusal(url)
        return Response(url, skipped=refusal) if refusal else await self._robots.refusal(url)

    async def fetch(self, request: Request, retries: int | None = None) -> Response:
        """Sends a request; one to the site waits out an outage."""
        if not (self._monitor and self._scope.site and self._scope.contains(request.url)):
            return await self._fetcher.fetch(request, retries=retries)
        response = await self._monitor.request(
            request.url, lambda note: self._fetcher.fetch(request, retries=retries, on_attempt=note)
        )
        return response or Response(request.url, skipped="unavailable")

    async def download(self, url: str) -> RedirectChain:
        """Requests a URL afresh for its whole body, of any type. Nothing is parsed or remembered."""

        async def fetch_hop(leg: Leg) -> Response:
            return await self.screen(leg.url) or await self.fetch(Request(leg.url, any_body, leg.cookie))

        return await follow(url, fetch_hop, self.credentials)

    async def is_served(self, url: str) -> bool:
        """Probes the site. A bot challenge may come with 503; it is a wall, which no waiting ends."""
        response = await self._fetcher.fetch(Request(url, lambda media_type: False), retries=0, urgent=True)
        return not assess_response(response).is_server_failure or await self._shows_challenge(response)

    async def visit(self, url: str, depth: int) -> Visit:
        return await self.known.visit(url, depth, partial(self._follow, url), partial(self._request, depth=depth))

    async def visit_off_site(self, url: str, depth: int) -> Visit | None:
        """Visits another host's URL. Returns None, without requesting the site, if it redirects there."""

        async def follow_off_site(hop_of: RequestHop) -> Visit:
            async def hop(leg: Leg) -> Hop:
                if self._scope.contains(leg.url):
                    raise _ReachedSiteError
                return await hop_of(leg)

            return await self._follow(url, hop)

        try:
            visit = await self.known.visit(url, depth, follow_off_site, partial(self._request, depth=depth))
        except _ReachedSiteError:
            return None
        return None if any(self._scope.contains(leg.url) for leg in visit.legs) else visit

    async def visit_again(self, url: str, depth: int, retries: int | None) -> Visit:
        """Visits a URL afresh, whatever its hops gave before. The visit is not to be committed."""
        return await self._follow(url, partial(self._request, depth=depth, retries=retries))

    async def _follow(self, url: str, hop_of: RequestHop) -> Visit:
        hops: list[Hop] = []
        legs: list[Leg] = []

        async def fetch_hop(leg: Leg) -> Response:
            legs.append(leg)
            hops.append(await hop_of(leg))
            return hops[-1].response

        chain = await follow(url, fetch_hop, self.credentials)
        return Visit(chain, hops[-1] if hops[-1].response is chain.response else Hop(chain.response), legs)

    async def _request(self, leg: Leg, depth: int, retries: int | None = None) -> Hop:
        url, sent_at = leg.url, time.monotonic()
        kind_of = partial(self._reader.kind_at, depth, url)
        request = Request(url, lambda media_type: kind_of(media_type) is not None, leg.cookie)
        if not self._scope.contains(url):  # whose page is no worse for being unreadable
            is_whole = kind_of("text/html") is not None
            most_bytes, headers = None if is_whole else _LOOKED_AT_BYTES, _AS_IMAGE if _is_named_image(url) else ()
            request = Request(url, may_be_html, leg.cookie, most_bytes, headers=headers, body_is_optional=True)
        elif self._reader.scans_script(url):
            request = Request(url, any_body, leg.cookie, _SCANNED_BYTES, body_is_optional=True)
        response = await self.screen(url)
        earlier = None if response else self._previous.page_at(leg, depth)
        if earlier:
            response, is_unchanged = await self._previous.fetch(request, earlier, partial(self.fetch, retries=retries))
            if is_unchanged:
                page = self._previous.unchanged(earlier)
                return self._judged(leg, Hop(response, earlier.version.kind, page, clock.now(), sent_at))
        response = leg.masking(response or await self.fetch(request, retries))
        if (
            response.location
            and not self._scope.part(url).is_remote
            and (target := urls.resolve_web(response.location, url))
        ):
            response = replace(response, location=self._scope.unaliased(target))
        if response.body is None:
            return Hop(response)
        bare = replace(response, body=None)
        if not response.ok:
            return Hop(replace(bare, challenge=response.challenge or await self._shows_challenge(response)))
        kind = kind_of(response.media_type)
        if kind is None and self._reader.scans_script(url):
            is_reader = not response.code and reads_hash(response.body.decode("latin-1"))
            return Hop(replace(bare, code="reads-hash") if is_reader else bare)
        if not (kind or request.body_is_optional) or is_download(response, self._scope.part(url)):
            return Hop(bare)
        observed_at = clock.now()
        self.known.held_bytes += len(response.body)
        read = await self._previous.read(leg, response, kind or "glimpse", earlier)
        self.known.held_bytes -= len(response.body)
        if isinstance(read, Unreadable):
            return Hop(bare if request.body_is_optional else replace(bare, error=read.error, detail=read.detail))
        return self._judged(leg, Hop(response, kind, read, observed_at, sent_at))

    def _judged(self, leg: Leg, hop: Hop) -> Hop:
        """Returns the hop with what its parsed page shows about the response."""
        url, response, kind, page = leg.url, hop.response, hop.kind, hop.page
        assert page
        bare = replace(response, body=None)
        render = self._fetcher.options["render"]
        may_render = kind == "page" and (render == "always" or (render == "auto" and page.facts.scripted))
        challenge = response.challenge or page.facts.obstacle == "challenge"
        response = replace(response if may_render or PROBE_NAME in url else bare, challenge=challenge)
        if not self._scope.contains(url) and (onward := onward_url(response.url, page.facts)):
            return Hop(replace(bare, location=onward))  # on the site, the alias's own record leads there
        if kind is None:
            is_hidden_sign_in = leg.shown != url and is_authorization_request(url)  # by a query that the parser lacked
            return Hop(response, stand_in="sign-in" if is_hidden_sign_in else stand_in_of(response.url, page.facts))
        return replace(hop, response=response)

    async def _shows_challenge(self, response: Response) -> bool:
        if not response.body or response.status not in _CHALLENGE_STATUSES or not may_be_html(response.media_type):
            return False
        page = await self._reader.read_text(response)
        return page is not None and page.facts.obstacle == "challenge"


def _is_named_image(url: str) -> bool:
    return (media_type_of(Path(urls.path(url))) or "").startswith("image/")
