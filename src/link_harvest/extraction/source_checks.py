"""Requests and reads the sources of `citations` for `--verify`, and adds their verdicts and evidence."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import chain, islice

import msgspec
from msgspec.structs import asdict, replace

from link_harvest import urls
from link_harvest.assess.assessment import catch_all_of
from link_harvest.assess.places import is_home, site_at
from link_harvest.assess.sources import is_emptied, names_a_file
from link_harvest.audit.check.external_fragments import has_fragment
from link_harvest.crawl.soft404.pages import PROBE_NAME, is_soft_404, probe_of
from link_harvest.evidence.directives import has_page, has_texts, text_directives
from link_harvest.evidence.weighing import Weighed, evidence_of, weigh
from link_harvest.extraction.citations import UnverifiedCitations
from link_harvest.extraction.contracts import tally
from link_harvest.extraction.verify import (
    Fetched,
    SharedTasks,
    Verification,
    fetch_page,
    follow_up_findings,
    parse_page,
    start_request,
    verdict_of,
)
from link_harvest.limits import MAX_SOURCE_BYTES
from link_harvest.model.citations import Citation, CitationsResult, VerifiedCitation
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts, PageText
from link_harvest.model.outcomes import ErrorKind
from link_harvest.model.pages import PageFinding, Verdict
from link_harvest.model.sites import Soft404Probe
from link_harvest.page.pdf.reader import has_pdf_support, pdf_text
from link_harvest.page.text import plain_blocks
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import may_be_html
from link_harvest.store.facts import PackedPage
from link_harvest.text.files import decode
from link_harvest.text.words import counted
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_NEIGHBOURS = 10  # claims that show a page's language
_PDF_TYPE = "application/pdf"
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")


class SourceCheck(msgspec.Struct, frozen=True):
    """What verifying says of a URL, whatever it is cited for."""

    status: int | None
    final_url: str | None
    title: str | None
    fragment_found: bool | None
    verdict: Verdict
    error: ErrorKind | None


class SourceVerifier:
    """Adds each source's state to the results of `citations`. It also probes hosts for soft 404s."""

    def __init__(self, parsers: Parsers) -> None:
        self._parsers = parsers
        self._requests = SharedTasks[Verification]()
        self._probes = SharedTasks[Soft404Probe]()

    async def verify(self, result: UnverifiedCitations, fetcher: Fetcher, actions: Container[str]) -> CitationsResult:
        found = await self._responses([citation.url for citation in result.citations], fetcher, actions)
        statements = [[result.statements.get(claim, claim) for claim in each.claims] for each in result.citations]
        neighbours = " ".join(islice(dict.fromkeys(chain.from_iterable(statements)), _NEIGHBOURS))
        weighed = [await self._weigh(*each, neighbours) for each in zip(found, statements, strict=True)]
        by_statement: defaultdict[str, list[Weighed]] = defaultdict(list)
        for texts, results in zip(statements, weighed, strict=True):
            for statement, each in zip(texts, results, strict=True):
                by_statement[statement].append(each)
        await self._consult_dropped(result, by_statement, fetcher, actions)
        citations: list[Citation] = []
        for citation, source, texts, results in zip(result.citations, found, statements, weighed, strict=True):
            url = urls.without_fragment(source.outcome.final_url or citation.url)
            evidence = [
                evidence_of(claim, url, own, by_statement[statement])
                for claim, statement, own in zip(citation.claims, texts, results, strict=True)
            ]
            check = _source_check(citation.url, source)
            citations.append(VerifiedCitation(**asdict(citation), **asdict(check), evidence=evidence))
        return CitationsResult(result.page, result.ok, result.findings + _findings(citations), citations)

    async def check(self, sources: Sequence[str], fetcher: Fetcher, actions: Container[str] = ()) -> list[SourceCheck]:
        return list(map(_source_check, sources, await self._responses(sources, fetcher, actions)))

    async def close(self) -> None:
        await self._requests.close()
        await self._probes.close()

    async def _consult_dropped(
        self, result: UnverifiedCitations, weighed: dict[str, list[Weighed]], fetcher: Fetcher, actions: Container[str]
    ) -> None:
        """Requests a source that is not listed only if it shares a claim of which the listed ones lack something."""
        lacking = {statement for statement, found in weighed.items() if any(each.missing for each in found)}
        shared = {
            each.url: texts
            for each in result.dropped
            if (texts := [text for claim in each.claims if (text := result.statements.get(claim, claim)) in lacking])
        }
        for source, texts in zip(await self._responses(list(shared), fetcher, actions), shared.values(), strict=True):
            for statement, found in zip(texts, await self._weigh(source, texts), strict=True):
                weighed[statement].append(found)

    async def _responses(self, sources: Sequence[str], fetcher: Fetcher, actions: Container[str]) -> list[Verification]:
        requests = [
            await start_request(self._requests, self._request, urls.fetch_key(url)[0], url, fetcher, actions)
            for url in sources
        ]
        return [await request for request in requests]

    async def _weigh(self, source: Verification, statements: list[str], neighbours: str = "") -> list[Weighed]:
        if source.text is None or source.facts.obstacle or source.facts.placeholder:
            return [Weighed("no-text" if source.facts.obstacle == "shell" else "unread")] * len(statements)
        await asyncio.sleep(0)  # a signal need not wait for all of a page's sources
        return weigh(source.text, statements, source.is_whole, neighbours)

    async def _request(self, url: str, fetcher: Fetcher) -> Verification:
        fetched = await self._fetch_source(url, fetcher)
        outcome, verdict, page, body = fetched.outcome, verdict_of(fetched), fetched.page, fetched.response.body
        if verdict not in ("ok", "moved") or body is None:
            return Verification(outcome, verdict, fetched.facts)
        is_whole = len(body) < MAX_SOURCE_BYTES
        if page and page.text:
            if changed := await self._soft_404(fetched, page, page.text, fetcher):
                return Verification(outcome, changed, page.facts)
            return Verification(
                outcome, verdict, page.facts, page.fragment_ids if is_whole else None, page.text, is_whole
            )
        if not body.strip() and fetched.response.media_type != _PDF_TYPE:  # which may have failed to download
            return Verification(outcome, "soft-404", PageFacts())
        if fetched.response.media_type in _PLAIN_TYPES and not body.startswith(b"%PDF-"):
            text = PageText(plain_blocks(decode(body, fetched.response.charset)[0]))
            return Verification(outcome, verdict, PageFacts(), text=text.packed(), is_whole=is_whole)
        facts, packed = (await self._read_pdf(body) if is_whole else None) or (PageFacts(), None)
        return Verification(outcome, verdict, facts, text=packed)

    async def _fetch_source(self, url: str, fetcher: Fetcher) -> Fetched:
        """Also downloads a PDF or plain text. A download that fails must not make the source broken."""
        downloads = 0

        def wants_body(media_type: str) -> bool:
            nonlocal downloads
            is_pdf = media_type == _PDF_TYPE or (
                media_type.endswith("octet-stream") and urls.path(url).lower().endswith(".pdf")
            )
            is_download = not downloads and (media_type in _PLAIN_TYPES or (is_pdf and has_pdf_support()))
            downloads += is_download
            return is_download or may_be_html(media_type)

        fetched = await fetch_page(url, fetcher, self._parsers, MAX_SOURCE_BYTES, wants_body, keep_text=True)
        if downloads and fetched.outcome.error:
            fetched = await fetch_page(url, fetcher, self._parsers, MAX_SOURCE_BYTES, keep_text=True)
        elif downloads:
            return fetched
        is_read = may_be_html(fetched.response.media_type)
        return fetched if is_read else replace(fetched, response=replace(fetched.response, body=None))

    async def _read_pdf(self, body: bytes) -> tuple[PageFacts, bytes] | None:
        try:
            return await self._parsers.run(pdf_text, body, isolated=True) if has_pdf_support() else None
        except ParserCrashedError:
            return None

    async def _soft_404(self, fetched: Fetched, page: PackedPage, text: bytes, fetcher: Fetcher) -> Verdict | None:
        final, facts = fetched.response.url, page.facts
        site = site_at(final)
        is_short = facts.text_length <= SHORT_PAGE_CHARS
        if is_short and is_emptied(fetched.response.body or b"", PageText.unpacked(text).text, facts):
            return "soft-404"
        if is_home(final, site):
            return None
        if names_a_file(urls.path(final)) and not facts.obstacle:  # a viewer is a page too, but not the home page
            home = (await fetch_page(site.root, fetcher, self._parsers, MAX_SOURCE_BYTES)).page
            if home and (home.facts.title, home.blocks) == (facts.title, page.blocks):
                return "soft-404"
        probe = await (await self._probes.start(self._probe, site.root, site.root, fetcher))
        if verdict_of(fetched, catch_all_of(probe, site)) == "soft-404":
            return "soft-404"
        is_like_probe = is_soft_404(final, page, probe, site)
        is_like_home = is_like_probe and probe.blocks == probe.start_blocks and is_short
        # An app sends one page for every path, and only its scripts know which paths exist.
        if (is_like_home and facts.scripted) or (facts.obstacle == "shell" and probe.status == 200):
            return "unknown"
        return "soft-404" if is_like_probe else None

    async def _probe(self, root: str, fetcher: Fetcher) -> Soft404Probe:
        probe = await fetch_page(root + PROBE_NAME, fetcher, self._parsers, MAX_SOURCE_BYTES)
        home = await fetch_page(root, fetcher, self._parsers, MAX_SOURCE_BYTES) if probe.page else None
        return await probe_of(
            probe.url,
            probe.response,
            probe.page,
            home.page if home else None,
            lambda each: parse_page(each, self._parsers),
        )


def _source_check(url: str, found: Verification) -> SourceCheck:
    outcome, fragment = found.outcome, url.partition("#")[2]
    is_found = _has_place(outcome.fragment or fragment, found) if fragment else None
    return SourceCheck(outcome.status, outcome.final_url, found.facts.title, is_found, found.verdict, outcome.error)


def _has_place(fragment: str, found: Verification) -> bool | None:
    """A fragment may name an id or a page, and quote text as well."""
    answers = []
    if name := fragment.partition(":~:")[0]:
        if found.facts.page_count:
            answers.append(has_page(name, found.facts.page_count))
        elif found.fragment_ids is not None:
            answers.append(has_fragment(name, msgspec.json.decode(found.fragment_ids), found.facts))
    if found.text and text_directives(fragment):
        has_text = has_texts(fragment, PageText.unpacked(found.text).text, found.facts)
        answers.append(has_text if found.is_whole else has_text or None)
    return False if False in answers else True if answers and all(answers) else None


def _findings(citations: list[Citation]) -> list[PageFinding]:
    states = [
        "missing its fragment" if each.verdict == "ok" and each.fragment_found is False else each.verdict or ""
        for each in citations
    ]
    findings = follow_up_findings(states, "source", "See each one's verdict before you rely on it.")
    doubts = Counter[str](each.status for citation in citations for each in citation.evidence if each.is_doubtful)
    if doubts:
        message = f"Not found in the source: {counted(doubts.total(), 'claim')} ({tally(doubts)})."
        action = "Read each one's passage, and decide whether it supports the claim."
        findings.append(PageFinding("unsupported-claim", message, action, doubts.total()))
    return findings
