"""Requests the destinations of `extract` and the sources of `citations` for `--verify`, each once in a batch."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from link_harvest import urls
from link_harvest.assess.assessment import assess, catch_all_of, onward_url, stand_in_of
from link_harvest.assess.places import is_home, site_at
from link_harvest.audit.check.external_fragments import has_fragment
from link_harvest.audit.destinations import redirect_fault
from link_harvest.concurrency import cancel_all
from link_harvest.crawl.packing import pack, unpack
from link_harvest.crawl.soft404.pages import PROBE_NAME, is_soft_404, probe_of
from link_harvest.extraction.contracts import tally
from link_harvest.model.citations import CitationsResult, VerifiedCitation
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts, ParseOptions
from link_harvest.model.outcomes import Outcome
from link_harvest.model.pages import ExtractResult, PageFinding, Verdict, VerifiedDestination
from link_harvest.model.sites import Soft404Probe
from link_harvest.page.pdf.reader import has_pdf_support, pdf_title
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
_SOURCE_BYTES = 8 << 20  # enough for the ids of nearly any page, and for most papers
_PDF_TYPE = "application/pdf"


class _Fetched(msgspec.Struct, frozen=True):
    url: str
    outcome: Outcome
    response: Response
    page: PackedPage | None

    @property
    def facts(self) -> PageFacts:
        return self.page.facts if self.page else PageFacts()


class _Verification(msgspec.Struct, frozen=True):
    """What is kept of a response until the batch ends."""

    outcome: Outcome
    verdict: Verdict
    facts: PageFacts
    fragment_ids: bytes | None = None  # as JSON, if the whole page was read


class SourceCheck(msgspec.Struct, frozen=True):
    """The fields that verifying adds to a citation."""

    status: int | None
    final_url: str | None
    title: str | None
    fragment_found: bool | None
    verdict: Verdict


class _SharedTasks(Generic[Result]):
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
        self._requests = _SharedTasks[_Verification]()

    async def verify(self, result: ExtractResult, fetcher: Fetcher, actions: Container[str]) -> ExtractResult:
        """Call this in input order: the first page to name a destination decides which spelling is requested."""
        requests = {}
        for index, destination in enumerate(result.destinations):
            url = result.links[destination.links[0]].resolved_url or destination.fetch_key
            if not self._hosts or urls.host_matches(url, self._hosts):
                requests[index] = await _start(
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
        findings = result.findings + _findings(problems, "destination", action)
        return replace(result, destinations=destinations, findings=findings)

    async def close(self) -> None:
        await self._requests.close()

    async def _request(self, url: str, fetcher: Fetcher) -> _Verification:
        fetched = await _fetch(url, fetcher, self._parsers, _HEAD_BYTES)
        return _Verification(fetched.outcome, _verdict(fetched), fetched.facts)


class SourceVerifier:
    """Adds each source's state to the results of `citations`. It also reads ids, and probes hosts for soft 404s."""

    def __init__(self, parsers: Parsers) -> None:
        self._parsers = parsers
        self._requests = _SharedTasks[_Verification]()
        self._probes = _SharedTasks[Soft404Probe]()

    async def verify(self, result: CitationsResult, fetcher: Fetcher, actions: Container[str]) -> CitationsResult:
        checks = await self.check([citation.url for citation in result.citations], fetcher, actions)
        pairs = zip(result.citations, checks, strict=True)
        problems = [
            "missing its fragment" if each.verdict == "ok" and each.fragment_found is False else each.verdict
            for each in checks
        ]
        return replace(
            result,
            citations=[VerifiedCitation(**asdict(citation), **asdict(check)) for citation, check in pairs],
            findings=result.findings + _findings(problems, "source", "See each one's verdict before you rely on it."),
        )

    async def check(self, sources: Sequence[str], fetcher: Fetcher, actions: Container[str] = ()) -> list[SourceCheck]:
        requests = [
            await _start(self._requests, self._request, urls.fetch_key(url)[0], url, fetcher, actions)
            for url in sources
        ]
        return [_source_check(url, await request) for url, request in zip(sources, requests, strict=True)]

    async def close(self) -> None:
        await self._requests.close()
        await self._probes.close()

    async def _request(self, url: str, fetcher: Fetcher) -> _Verification:
        fetched = await self._fetch_source(url, fetcher)
        verdict, page, body = _verdict(fetched), fetched.page, fetched.response.body or b""
        is_whole = len(body) < _SOURCE_BYTES
        if body and is_whole and fetched.response.media_type == _PDF_TYPE:
            return _Verification(fetched.outcome, verdict, PageFacts(title=await self._pdf_title(body)))
        if page is None or verdict not in ("ok", "moved"):
            return _Verification(fetched.outcome, verdict, fetched.facts)
        if changed := await self._soft_404(fetched, page, fetcher):
            return _Verification(fetched.outcome, changed, page.facts)
        return _Verification(fetched.outcome, verdict, page.facts, page.fragment_ids if is_whole else None)

    async def _fetch_source(self, url: str, fetcher: Fetcher) -> _Fetched:
        """Also downloads a PDF, for its title. A download that fails must not make the source broken."""
        downloads = 0

        def wants_body(media_type: str) -> bool:
            nonlocal downloads
            is_download = media_type == _PDF_TYPE and not downloads and has_pdf_support()
            downloads += is_download
            return is_download or may_be_html(media_type)

        fetched = await _fetch(url, fetcher, self._parsers, _SOURCE_BYTES, wants_body)
        if downloads and fetched.outcome.error:
            return await _fetch(url, fetcher, self._parsers, _SOURCE_BYTES)
        return fetched

    async def _pdf_title(self, body: bytes) -> str | None:
        try:
            return await self._parsers.run(pdf_title, body, isolated=True)
        except ParserCrashedError:
            return None

    async def _soft_404(self, fetched: _Fetched, page: PackedPage, fetcher: Fetcher) -> Verdict | None:
        final, facts = fetched.response.url, page.facts
        site = site_at(final)
        if is_home(final, site):
            return None
        probe = await (await self._probes.start(self._probe, site.root, site.root, fetcher))
        if _verdict(fetched, catch_all_of(probe, site)) == "soft-404":
            return "soft-404"
        is_like_probe = is_soft_404(final, page, probe, site)
        is_like_home = is_like_probe and probe.blocks == probe.start_blocks and facts.text_length <= SHORT_PAGE_CHARS
        # An app sends one page for every path, and only its scripts know which paths exist.
        if (is_like_home and facts.scripted) or (facts.obstacle == "shell" and probe.status == 200):
            return "unknown"
        return "soft-404" if is_like_probe else None

    async def _probe(self, root: str, fetcher: Fetcher) -> Soft404Probe:
        probe = await _fetch(root + PROBE_NAME, fetcher, self._parsers, _SOURCE_BYTES)
        home = await _fetch(root, fetcher, self._parsers, _SOURCE_BYTES) if probe.page else None
        return await probe_of(
            probe.url, probe.response, probe.page, home.page if home else None, lambda each: _parse(each, self._parsers)
        )


async def _start(
    tasks: _SharedTasks[_Verification],
    request: Callable[[str, Fetcher], Awaitable[_Verification]],
    key: str,
    url: str,
    fetcher: Fetcher,
    actions: Container[str],
) -> asyncio.Future[_Verification]:
    """Starts a request, unless it would carry a credential to a URL that its page marks as one of the `actions`."""
    if urls.without_fragment(url) in actions and fetcher.credentials.sign_in_to(url):
        skipped: asyncio.Future[_Verification] = asyncio.Future()
        skipped.set_result(_Verification(Outcome(skipped="action"), "unknown", PageFacts()))
        return skipped
    return await tasks.start(request, key, url, fetcher)


async def _fetch(
    url: str, fetcher: Fetcher, parsers: Parsers, most_bytes: int, wants_body: BodyRule = may_be_html
) -> _Fetched:
    page: PackedPage | None = None

    async def hop(leg: Leg) -> Response:
        nonlocal page
        url, page = leg.url, None
        if is_trap(url) or is_action(url, signed_in=fetcher.credentials.sign_in_to(url)):
            return Response(url, skipped="trap" if is_trap(url) else "action")
        response = leg.masking(await fetcher.fetch(Request(url, wants_body, leg.cookie, most_bytes)))
        response = replace(response, body=response.body and fetcher.credentials.masked(response.body))
        page = await _parse(response, parsers)  # an error page too, since it may be a bot challenge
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
    return _Fetched(urls.without_fragment(url), outcome, response, page if response.ok else None)


async def _parse(response: Response, parsers: Parsers) -> PackedPage | None:
    if not response.body or response.media_type == _PDF_TYPE:
        return None
    options = ParseOptions(
        url=response.url, charset=response.charset, types=frozenset(), stage="text", main_text=False, any_canonical=True
    )
    try:
        packed = await parsers.run(pack, response.body, options, None)
    except ParserCrashedError:
        return None
    return unpack(packed) if isinstance(packed, bytes) else None


def _verdict(fetched: _Fetched, catch_all: str | None = None) -> Verdict:
    result = assess(fetched.url, fetched.outcome, other_host=True, catch_all=catch_all)
    if result.state == "unknown":
        return "unknown" if result.reason == "skipped" else "blocked"
    if result.state == "bad":
        return "soft-404" if result.is_soft_404 or result.leads_home else "broken"
    fault = redirect_fault(fetched.outcome)
    return "moved" if fault and fault.suggestion else "ok"


def _source_check(url: str, found: _Verification) -> SourceCheck:
    outcome, facts = found.outcome, found.facts
    fragment = url.partition("#")[2].partition(":~:")[0]
    fragment_found = None
    if fragment and found.fragment_ids is not None:
        fragment_found = has_fragment(outcome.fragment or fragment, msgspec.json.decode(found.fragment_ids), facts)
    return SourceCheck(outcome.status, outcome.final_url, facts.title, fragment_found, found.verdict)


def _findings(states: Iterable[str], noun: str, action: str) -> list[PageFinding]:
    problems = Counter(state for state in states if state != "ok")
    if not problems:
        return []
    message = f"Not as linked: {counted(problems.total(), noun)} ({tally(problems)})."
    return [PageFinding("follow-up-failure", message, action, problems.total())]
