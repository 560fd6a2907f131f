"""Requests destinations for `--verify`, each once for the whole batch."""

import asyncio
from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec.structs import astuple, replace

from link_harvest import urls
from link_harvest.audit.destinations import classify
from link_harvest.errors import PageTooLargeError
from link_harvest.extraction.contracts import tally
from link_harvest.model.documents import ParseOptions
from link_harvest.model.outcomes import ErrorKind, Redirect, SkipReason
from link_harvest.model.pages import Destination, ExtractResult, PageFinding, VerifiedDestination
from link_harvest.page.reader import read_document
from link_harvest.retrieve.actions import is_action
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import follow, is_trap
from link_harvest.retrieve.response import Request, Response, may_be_html
from link_harvest.store.facts import Outcome
from link_harvest.text.words import counted
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_CONCURRENT_REQUESTS = 64
_HEAD_BYTES = 1 << 20  # enough for the head of a page, where its canonical URL stands


class _Verification(msgspec.Struct, frozen=True):
    """The fields that verifying adds to a destination, in their order."""

    status: int | None
    final_url: str | None
    content_type: str | None
    canonical_url: str | None
    redirects: list[Redirect]
    error: ErrorKind | None
    skipped: SkipReason | None


class Verifier:
    def __init__(self, parsers: Parsers, hosts: Sequence[str]) -> None:
        self._parsers = parsers
        self._hosts = hosts
        self._requests: dict[tuple[str, bool], asyncio.Future[_Verification]] = {}
        self._slots = asyncio.Semaphore(_CONCURRENT_REQUESTS)

    async def verify(self, result: ExtractResult, fetcher: Fetcher) -> ExtractResult:
        """Call this in input order: the first page to name a destination decides which spelling is requested."""
        requests = [await self._start(destination, result, fetcher) for destination in result.destinations]
        destinations = [
            VerifiedDestination(*astuple(destination), *astuple(await request)) if request else destination
            for destination, request in zip(result.destinations, requests, strict=True)
        ]
        return replace(result, destinations=destinations, findings=result.findings + _findings(destinations))

    async def close(self) -> None:
        for request in self._requests.values():
            request.cancel()
        await asyncio.gather(*self._requests.values(), return_exceptions=True)

    async def _start(
        self, destination: Destination, result: ExtractResult, fetcher: Fetcher
    ) -> asyncio.Future[_Verification] | None:
        url = result.links[destination.links[0]].resolved_url or destination.fetch_key
        if self._hosts and not urls.host_matches(url, self._hosts):
            return None
        key = destination.fetch_key, fetcher.credentials.reach(url) and bool(fetcher.credentials.headers_for(url))
        if key not in self._requests:
            await self._slots.acquire()
            self._requests[key] = asyncio.ensure_future(self._request(url, fetcher))
            self._requests[key].add_done_callback(lambda _: self._slots.release())
        return self._requests[key]

    async def _request(self, url: str, fetcher: Fetcher) -> _Verification:
        async def hop(url: str, cookie: str) -> Response:
            if is_trap(url) or is_action(url):
                return Response(url, skipped="trap" if is_trap(url) else "action")
            return await fetcher.fetch(Request(url, may_be_html, cookie, _HEAD_BYTES))

        chain = await follow(url, hop)
        response = chain.response
        canonical = None
        if response.ok and response.body:
            try:
                canonical = await self._parsers.run(canonical_url, response.body, response.url, response.charset)
            except (ParserCrashedError, PageTooLargeError):
                canonical = None
        final_url = response.url if response.status or chain.redirects else None
        return _Verification(
            response.status,
            final_url,
            response.content_type,
            canonical,
            list(chain.redirects),
            response.error,
            response.skipped,
        )


def canonical_url(body: bytes, url: str, charset: str | None) -> str | None:
    return read_document(body, ParseOptions(url=url, charset=charset, types=frozenset())).facts.canonical_url


def _findings(destinations: list[Destination]) -> list[PageFinding]:
    problems = Counter(filter(None, (_problem(each) for each in destinations if isinstance(each, VerifiedDestination))))
    if not problems:
        return []
    message = f"No direct success from {counted(problems.total(), 'destination')}: {tally(problems)}."
    action = "See status, error, skipped and redirects in those destinations. The records stay as the page wrote them."
    return [PageFinding("follow-up-failure", message, action, problems.total())]


def _problem(destination: VerifiedDestination) -> str | None:
    outcome = Outcome(destination.skipped, destination.error, status=destination.status)
    result = classify(outcome, other_host=True)
    if result.state == "good":
        return "redirected" if destination.redirects else None
    return "failing" if result.state == "bad" else "not requested" if result.cause == "skipped" else "blocked"
