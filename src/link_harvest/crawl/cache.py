"""Replaces visits to other hosts with the results in the `--cache` file."""

import msgspec

from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.model.outcomes import Code, Redirect
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import RedirectChain
from link_harvest.retrieve.response import Response
from link_harvest.store.cache import LinkCache
from link_harvest.store.facts import DocumentKind, PackedPage


class CachedVisit(msgspec.Struct, frozen=True, omit_defaults=True):
    """A whole chain of redirects, since one hop is good only if the last is. This is a stored format."""

    final_url: str
    status: int
    content_type: str | None
    redirects: tuple[Redirect, ...]
    fragment: str | None
    accepted: bool
    conditions: str  # what it was requested with
    kind: DocumentKind | None = None
    page: PackedPage | None = None  # for its fragment ids
    code: Code | None = None

    @property
    def hops(self) -> list[str]:
        return [*(redirect.url for redirect in self.redirects), self.final_url]

    @property
    def chain(self) -> RedirectChain:
        response = Response(
            self.final_url, self.status, self.content_type, accepted=self.accepted, cached=True, code=self.code
        )
        return RedirectChain(response, self.redirects, self.fragment)


class VisitCache:
    """Reads and writes the `--cache` file for a crawl."""

    def __init__(self, cache: LinkCache, scope: Scope, fetcher: Fetcher, reader: DocumentReader) -> None:
        self._cache = cache
        self._scope = scope
        self._credentials = fetcher.credentials
        self._options = fetcher.options
        self._reader = reader
        self._pages: dict[str, PackedPage] = {}  # by URL, as later redirects there come without the page

    def get(self, url: str) -> CachedVisit | None:
        """Returns an earlier good result, if a request with today's options would be the same request."""
        stored = self._cache.result(url) if self._is_external(url) else None
        try:
            visit = msgspec.msgpack.decode(stored, type=CachedVisit) if stored else None
        except msgspec.DecodeError:
            return None  # another version's
        if visit is None or not all(self._is_external(hop) and not self._scope.refusal(hop) for hop in visit.hops):
            return None
        return visit if visit.conditions == self._conditions(visit.chain) else None

    def put(self, url: str, chain: RedirectChain, kind: DocumentKind | None, page: PackedPage | None) -> None:
        """Offers a visit's result. The cache stores it if the check finds it good."""
        response = chain.response
        if page:
            self._pages[response.url] = page
        elif kind:
            page = self._pages.get(response.url)
        if not (self._is_external(url) and response.status) or (kind and not page):
            return
        visit = CachedVisit(
            response.url,
            response.status,
            response.content_type,
            chain.redirects,
            chain.fragment,
            response.accepted,
            self._conditions(chain),
            kind,
            page,
            response.code,
        )
        if all(map(self._is_external, visit.hops)):
            self._cache.offer(url, msgspec.msgpack.encode(visit))

    def _is_external(self, url: str) -> bool:
        return not (self._scope.contains(url) or self._credentials.reach(url))

    def _conditions(self, chain: RedirectChain) -> str:
        response = chain.response
        conditions = (
            [self._cache.header_names(hop.url) for hop in chain.redirects],
            self._cache.header_names(response.url),
            self._credentials.host_settings.accepts(response.url, response.status),
            self._reader.kind_of(response.url, response.media_type) if response.ok else None,
            self._options["user_agent"],
            self._options["insecure"],
        )
        return msgspec.json.encode(conditions).decode()
