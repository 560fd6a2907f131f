"""Defines the tools' worker tasks. Each runs a job and stores a brief form of its result."""

from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec.json import encode
from msgspec.structs import asdict, replace

from link_harvest import urls
from link_harvest.extraction.ranking import rank
from link_harvest.extraction.source_checks import SourceVerifier
from link_harvest.jobs import check as check_job
from link_harvest.jobs import citations as citations_job
from link_harvest.jobs import crawl as crawl_job
from link_harvest.jobs import extract as extract_job
from link_harvest.jobs import resources as resources_job
from link_harvest.jobs.results.run import Run, reader_of
from link_harvest.model.citations import Citation, CitationsResult
from link_harvest.model.findings import SiteFinding
from link_harvest.model.pages import FAILING_KINDS, WARNING_KINDS, ExtractResult, action_of
from link_harvest.model.records import LinkRecord
from link_harvest.model.views import CrawledLink
from link_harvest.options.shared import ClientOptions
from link_harvest.phrases import respelled
from link_harvest.service.mcp.paging import StoredResult, clipped, store
from link_harvest.service.mcp.results import CitedSource, PageLink, PageRead, Problem, ProblemPlace, SiteLink
from link_harvest.service.workers.task import WorkerContext
from link_harvest.store.graph import documents_of_kind

Options = dict[str, Any]

_PLACES = 3
_LONGEST_TITLE = 200
_MOST_NOTES = 5
_MOST_CLAIMS = 10
_EVIDENCE_BYTES = 6000


async def extract_links(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    wanted, kept_only = (options.pop("contains", None) or "").casefold(), options.pop("kept_only", True)
    inputs, requesting = _inputs(options), _requesting(options)
    external_only, query, top, verify = (
        options.pop(name, None) for name in ("external_only", "query", "top", "verify")
    )
    results = [result async for result in extract_job.extract_many(context, inputs, workers=None, **options)]
    rows = [
        row
        for index, result in enumerate(results)
        for link in result.links
        if not (kept_only and link.rejection) and not (external_only and link.internal)
        if wanted in _searched(row := _page_link(link, index if len(results) > 1 else None), row.url).casefold()
    ]
    if query:
        rows = [rows[index] for index in rank((_searched(row, row.heading or "") for row in rows), query)]
    rows = await _verified(context, rows[:top], requesting) if verify else rows[:top]
    notes = context.warnings[:_MOST_NOTES]
    if kept_only and (rejected := sum(len(result.links) - len(result.kept) for result in results)):
        notes.append(f"Left out by the policy, or not web links: {rejected}. keptOnly=false lists them.")
    pages = [_page_read(context, result, len(result.links)) for result in results]
    return store(folder, rows, top, ok=all(page.ok for page in pages), pages=pages, notes=notes)


async def list_citations(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    inputs = _inputs(options)
    stream = citations_job.citations_many(context, inputs, workers=None, **options | _requesting(options))
    results = [result async for result in stream]
    rows = (
        _cited_source(citation, index if inputs[1:] else None)
        for index, result in enumerate(results)
        for citation in result.citations
    )
    pages = [_page_read(context, result, len(result.citations)) for result in results]
    notes = context.warnings[:_MOST_NOTES]
    return store(folder, rows, options.get("top"), ok=all(page.ok for page in pages), pages=pages, notes=notes)


def _cited_source(citation: Citation, page: int | None) -> CitedSource:
    """With evidence, a row has as many claims as fit into a part, the doubtful ones first."""
    ordered = sorted(citation.evidence, key=lambda each: not each.is_doubtful)[:_MOST_CLAIMS]
    sizes = accumulate(len(encode((each, each.claim))) for each in ordered)
    evidence = ordered[: max(sum(size <= _EVIDENCE_BYTES for size in sizes), 1)]
    claims = [each.claim for each in evidence] or citation.claims[:_MOST_CLAIMS]
    row = CitedSource(**asdict(citation), more_claims=len(citation.claims) - len(claims), page=page)
    return replace(row, claims=claims, evidence=evidence)


def _inputs(options: Options) -> list[Any]:
    """Takes the pages out of the options."""
    if options.get("wait_for"):
        options.setdefault("render", "always")  # an agent that names an element to wait for means a browser
    if "html" in options:
        return [(options.pop("html"), options.pop("url", None))]
    return list(options.pop("urls", None) or [options.pop("url")])


def _requesting(options: Options) -> Options:
    """A source that never responds must not use up the time that a client waits for one call."""
    return {"timeout_ms": 15_000, "retries": 1} if options.get("verify") else {}


def _searched(row: PageLink, more: str) -> str:
    return "\n".join((more, row.anchor, row.context or "", *row.cited_by))


async def _verified(context: WorkerContext, rows: list[PageLink], requesting: Options) -> list[PageLink]:
    options = context.options(ClientOptions, requesting | {"workers": None})
    verifier = SourceVerifier(await context.parsers(options))
    sources = [row.url for row in rows if urls.resolve_web(row.url) == row.url]
    try:
        checks = dict(zip(sources, await verifier.check(sources, context.fetcher(options, [])), strict=True))
    finally:
        await verifier.close()
    return [replace(row, **asdict(checks[row.url])) if row.url in checks else row for row in rows]


def _page_read(context: WorkerContext, result: ExtractResult | CitationsResult, link_count: int) -> PageRead:
    page = result.page
    url = page.requested_url or page.final_url or page.input
    return PageRead(
        url=url,
        ok=result.ok,
        method=page.method,
        link_count=link_count,
        final_url=page.final_url if page.final_url != url else None,
        status=page.status,
        title=page.title and clipped(page.title, _LONGEST_TITLE),
        findings=[
            replace(finding, next_action=respelled(action_of(finding), context.spelling))
            for finding in result.findings
            if finding.kind in (*FAILING_KINDS, *WARNING_KINDS)
        ],
    )


def _page_link(link: LinkRecord, page: int | None) -> PageLink:
    return PageLink(
        url=link.resolved_url or link.raw_href,
        anchor=link.anchor,
        region=link.region,
        context=link.context if link.context not in ("", link.anchor) else None,
        heading=link.heading,
        type=link.type,
        rejected=link.rejection.reason if link.rejection else None,
        page=page,
        cited_by=link.cited_by[:_MOST_CLAIMS],
        page_number=link.page_number,
    )


async def list_resources(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    read = resources_job.extract_all_links if "html" in options else resources_job.extract_all_links_from_url
    found = await read(context, workers=None, **options)
    return store(folder, found, notes=context.warnings[:_MOST_NOTES])


async def crawl_site(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    query, top = options.pop("query", None), options.pop("top", None)
    options |= {"start": options.pop("url"), "dedupe": "full"}
    with await crawl_job.run_crawl(context, options, progress=context.progress, chosen_view_only=True) as run:
        rows = _site_rows(run)
        if query:
            best = dict.fromkeys(rank((words for _, words in rows), query))
            rows = [rows[index] for index in best | dict.fromkeys(range(len(rows)))]
        notes = context.warnings[:_MOST_NOTES]
        if query and not best:
            notes.append("No title, heading, anchor or URL has a word of the query, so the order is the crawl's.")
        return store(folder, (row for row, _ in rows[:top]), top, coverage=run.coverage, notes=notes)


def _site_rows(run: Run) -> list[tuple[SiteLink, str]]:
    """Returns each URL that is linked to or was read, with the words by which a query finds it."""
    links = {link.url: link for link in run.links}
    rows = {url: _site_link(link) for url, link in links.items()}
    words = {url: [each.text or "" for each in link.anchor_texts] for url, link in links.items()}
    for page in documents_of_kind(reader_of(run), "page"):
        url, title = urls.display_form(page.url), page.facts.title or page.facts.heading
        row = rows.get(url) or SiteLink(url=url, anchor=None, depth=page.depth, link_count=0, status=page.status)
        rows[url] = replace(row, title=title and clipped(title, _LONGEST_TITLE))
        words.setdefault(url, []).extend((title or "", page.facts.heading or ""))
    nearest_first = sorted(rows.values(), key=lambda row: row.depth)
    return [(row, "\n".join((unquote(urls.path(row.url)), *words[row.url]))) for row in nearest_first]


def _site_link(link: CrawledLink) -> SiteLink:
    has_moved = link.final_url is not None and urls.display_form(link.final_url) != link.url
    return SiteLink(
        url=link.url,
        anchor=link.anchor_text,
        depth=link.depth,
        link_count=link.discovery_count,
        found_on=link.discovered_on[0],
        status=link.status,
        final_url=link.final_url if has_moved else None,
        content_type=None if "html" in (link.content_type or "").lower() else link.content_type,
        error=link.error,
        skipped=link.skipped,
    )


async def check_links(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    result = await check_job.check(
        context, options.pop("url"), max_occurrences=_PLACES, progress=context.progress, **options
    )
    head = {"ok": result.ok, "summary": result.summary, "coverage": result.coverage}
    notes = context.warnings[:_MOST_NOTES]
    if result.coverage.unchecked_external:
        notes.append(f"URLs on other hosts, not checked: {result.coverage.unchecked_external}. Add external=true.")
    return store(folder, map(_problem, result.findings), None, notes=notes, **head)


def _problem(finding: SiteFinding) -> Problem:
    return Problem(
        kind=finding.kind,
        severity=finding.severity,
        url=finding.url,
        message=finding.message,
        occurrence_count=finding.occurrence_count,
        status=finding.status,
        suggestion=finding.suggestion,
        occurrences=[ProblemPlace(page=at.source_url, anchor=at.anchor, line=at.line) for at in finding.occurrences],
    )
