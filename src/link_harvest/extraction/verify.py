"""Requests URLs for `--verify`, each once in a batch, and adds their responses to the results of `extract`."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from link_harvest import urls
from link_harvest.assess.assessment import assess, onward_url, stand_in_of
from link_harvest.audit.destinations import redirect_fault
from link_harvest.concurrency import cancel_all
from link_harvest.crawl.packing import pack, unpack
from link_harvest.extraction.contracts import tally
from link_harvest.model.documents import PageFacts, ParseOptions
from link_harvest.model.outcomes import Outcome
from link_harvest.model.pages import ExtractResult, PageFinding, Verdict, VerifiedDestination
from link_harvest.retrieve.actions import is_action
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import Leg, follow, is_trap
from link_harvest.retrieve.response import BodyRule, Request, Response, may_be_html
from link_harvest.store.facts import PackedPage
from link_harvest.text.words import counted
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

Result = TypeVar("Result")

_CONCURRENT_REQUESTS = 64
_HEAD_BYTES = 1 << 20  # enough for the head of a page, where its canonical URL stands


class Fetched(msgspec.Struct, frozen=True):
    url: str
    outcome: Outcome
    response: Response
    page: PackedPage | None

    @property
    def facts(self) -> PageFacts:
        return self.page.facts if self.page else PageFacts()


class Verification(msgspec.Struct, frozen=True):
    """What is kept of a response until the batch ends."""

    outcome: Outcome
    verdict: Verdict
    facts: PageFacts
    fragment_ids: bytes | None = None  # as JSON, if the whole page was read
    text: bytes | None = None  # a packed `PageText`
    is_whole: bool = True


class SharedTasks(Generic[Result]):
    """Runs one task for each key, a bounded number at a time."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Future[Result]] = {}
        self._slots = asyncio.Semaphore(_CONCURRENT_REQUESTS)

    async def start(
        self, request: Callable[[str, Fetcher], Awaitable[Result]], key: str, url: str, fetcher: Fetcher
    ) -> asyncio.Future[Result]:
        """What was requested with credentials is not shared with a page that has none for it."""
        full_key = key, fetcher.credentials.reach(url) and bool(fetcher.credentials.headers_for(url))
        if full_key not in self._tasks:
            await self._slots.acquire()
            if full_key in self._tasks:
                self._slots.release()
            else:
                self._tasks[full_key] = asyncio.ensure_future(request(url, fetcher))
                self._tasks[full_key].add_done_callback(lambda _: self._slots.release())
        return self._tasks[full_key]

    async def close(self) -> None:
        await cancel_all(self._tasks.values())


class DestinationVerifier:
    """Adds each destination's response to the results of `extract`."""

    def __init__(self, parsers: Parsers, hosts: Sequence[str]) -> None:
        self._parsers = parsers
        self._hosts = hosts
        self._requests = SharedTasks[Verification]()

    async def verify(self, result: ExtractResult, fetcher: Fetcher, actions: Container[str]) -> ExtractResult:
        """Call this in input order: the first page to name a destination decides which spelling is requested."""
        requests = {}
        for index, destination in enumerate(result.destinations):
            url = result.links[destination.links[0]].resolved_url or destination.fetch_key
            if not self._hosts or urls.host_matches(url, self._hosts):
                requests[index] = await start_request(
                    self._requests, self._request, destination.fetch_key, url, fetcher, actions
                )
        destinations, problems = list(result.destinations), []
        own_key = result.page.final_url and urls.fetch_key(result.page.final_url)[0]
        for index, request in requests.items():
            found = await request
            outcome = found.outcome
            if found.verdict == "soft-404" and destinations[index].fetch_key == own_key:  # a link within the page
                found = replace(found, verdict="ok")
            destinations[index] = VerifiedDestination(
                **asdict(destinations[index]),
                status=outcome.status,
                final_url=outcome.final_url,
                content_type=outcome.content_type,
                canonical_url=found.facts.canonical_url,
                redirects=list(outcome.redirects),
                error=outcome.error,
                skipped=outcome.skipped,
                verdict=found.verdict,
            )
            problems.append("redirected" if found.verdict == "ok" and outcome.redirects else found.verdict)
        action = "See status, error, skipped and redirects in those destinations. The records stay as they were."
        findings = result.findings + follow_up_findings(problems, "destination", action)
        return replace(result, destinations=destinations, findings=findings)

    async def close(self) -> None:
        await self._requests.close()

    async def _request(self, url: str, fetcher: Fetcher) -> Verification:
        fetched = await fetch_page(url, fetcher, self._parsers, _HEAD_BYTES)
        return Verification(fetched.outcome, verdict_of(fetched), fetched.facts)


async def start_request(
    tasks: SharedTasks[Verification],
    request: Callable[[str, Fetcher], Awaitable[Verification]],
    key: str,
    url: str,
    fetcher: Fetcher,
    actions: Container[str],
) -> asyncio.Future[Verification]:
    """Starts a request, unless it would carry a credential to a URL that its page marks as one of the `actions`."""
    if urls.without_fragment(url) in actions and fetcher.credentials.sign_in_to(url):
        skipped: asyncio.Future[Verification] = asyncio.Future()
        skipped.set_result(Verification(Outcome(skipped="action"), "unknown", PageFacts()))
        return skipped
    return await tasks.start(request, key, url, fetcher)


async def fetch_page(
    url: str,
    fetcher: Fetcher,
    parsers: Parsers,
    most_bytes: int,
    wants_body: BodyRule = may_be_html,
    *,
    keep_text: bool = False,
) -> Fetched:
    page: PackedPage | None = None

    async def hop(leg: Leg) -> Response:
        nonlocal page
        url, page = leg.url, None
        if is_trap(url) or is_action(url, signed_in=fetcher.credentials.sign_in_to(url)):
            return Response(url, skipped="trap" if is_trap(url) else "action")
        response = leg.masking(await fetcher.fetch(Request(url, wants_body, leg.cookie, most_bytes)))
        response = replace(response, body=response.body and fetcher.credentials.masked(response.body))
        page = await parse_page(
            response, parsers, keep_text=keep_text
        )  # an error page too, since it may be a bot challenge
        onward = page and response.ok and onward_url(response.url, page.facts)
        return replace(response, location=onward) if onward else response

    chain = await follow(url, hop, fetcher.credentials)
    response = chain.response
    outcome = replace(
        response.outcome("", chain.redirects, chain.fragment),
        final_url=response.url if response.status or chain.redirects else None,
        challenge=response.challenge or bool(page and page.facts.obstacle == "challenge"),
        stand_in=stand_in_of(response.url, page.facts) if page and response.ok else None,
    )
    return Fetched(urls.without_fragment(url), outcome, response, page if response.ok else None)


async def parse_page(response: Response, parsers: Parsers, *, keep_text: bool = False) -> PackedPage | None:
    if not response.body or not may_be_html(response.media_type) or response.body.startswith(b"%PDF-"):
        return None
    options = ParseOptions(
        url=response.url,
        charset=response.charset,
        types=frozenset(),
        stage="text",
        main_text=False,
        keep_text=keep_text,
        any_canonical=True,
    )
    try:
        packed = await parsers.run(pack, response.body, options, None)
    except ParserCrashedError:
        return None
    return unpack(packed) if isinstance(packed, bytes) else None


def verdict_of(fetched: Fetched, catch_all: str | None = None) -> Verdict:
    result = assess(fetched.url, fetched.outcome, other_host=True, catch_all=catch_all)
    if result.state == "unknown":
        return "unknown" if result.reason == "skipped" else "blocked"
    if result.state == "bad":
        return "soft-404" if result.is_soft_404 or result.leads_home else "broken"
    fault = redirect_fault(fetched.outcome)
    return "moved" if fault and fault.suggestion else "ok"


def follow_up_findings(states: Iterable[str], noun: str, action: str) -> list[PageFinding]:
    problems = Counter(state for state in states if state != "ok")
    if not problems:
        return []
    message = f"Not as linked: {counted(problems.total(), noun)} ({tally(problems)})."
    return [PageFinding("follow-up-failure", message, action, problems.total())]
