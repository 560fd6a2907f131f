"""Defines the tools' worker tasks. Each runs a job and stores a brief form of its result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from link_harvest import urls
from link_harvest.client.jobs import check as check_job
from link_harvest.client.jobs import crawl as crawl_job
from link_harvest.client.jobs import extract as extract_job
from link_harvest.client.jobs import resources as resources_job
from link_harvest.model.findings import SiteFinding
from link_harvest.model.pages import FAILING_KINDS, ExtractResult
from link_harvest.model.views import CrawledLink
from link_harvest.service.mcp.paging import StoredResult, clipped, store
from link_harvest.service.mcp.results import Mention, PageLink, PageRead, Problem, SiteLink
from link_harvest.service.workers.task import WorkerContext

Options = dict[str, Any]

_PLACES = 3
_LONGEST_TITLE = 200
_MOST_NOTES = 5


async def extract_links(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    wanted, kept_only = (options.pop("contains", None) or "").casefold(), options.pop("kept_only", True)
    if "html" in options:
        results = [await extract_job.extract(context, workers=1, **options)]
    else:
        page_urls = options.pop("urls", None) or [options.pop("url")]
        results = [result async for result in extract_job.extract_many(context, page_urls, workers=1, **options)]
    rows = (
        row
        for index, result in enumerate(results)
        for row in _page_links(result, index if len(results) > 1 else None)
        if not (kept_only and row.rejected) and wanted in f"{row.url}\n{row.anchor}\n{row.context or ''}".casefold()
    )
    notes = context.warnings[:_MOST_NOTES]
    if kept_only and (rejected := sum(len(result.links) - len(result.kept) for result in results)):
        notes.append(f"Left out by the policy, or not web links: {rejected}. keptOnly=false lists them.")
    pages = [_page_read(result) for result in results]
    return store(folder, rows, ok=all(page.ok for page in pages), pages=pages, notes=notes)


def _page_read(result: ExtractResult) -> PageRead:
    page = result.page
    url = page.requested_url or page.final_url or page.input
    return PageRead(
        url=url,
        ok=result.ok,
        method=page.method,
        link_count=len(result.links),
        final_url=page.final_url if page.final_url != url else None,
        status=page.status,
        title=page.title and clipped(page.title, _LONGEST_TITLE),
        findings=[finding for finding in result.findings if finding.kind in FAILING_KINDS],
    )


def _page_links(result: ExtractResult, page: int | None) -> Iterator[PageLink]:
    for link in result.links:
        yield PageLink(
            url=link.resolved_url or link.raw_href,
            anchor=link.anchor,
            region=link.region,
            context=link.context if link.context not in ("", link.anchor) else None,
            heading=link.heading,
            type=link.type,
            rejected=link.rejection.reason if link.rejection else None,
            page=page,
        )


async def list_resources(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    read = resources_job.extract_all_links if "html" in options else resources_job.extract_all_links_from_url
    found = await read(context, workers=1, **options)
    return store(folder, found, notes=context.warnings[:_MOST_NOTES])


async def crawl_site(context: WorkerContext, options: Options, folder: Path) -> StoredResult:
    start = options.pop("url")
    with await crawl_job.harvest(context, start=start, dedupe="full", progress=context.progress, **options) as run:
        return store(folder, map(_site_link, run.links), coverage=run.coverage, notes=context.warnings[:_MOST_NOTES])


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
    return store(folder, map(_problem, result.findings), notes=notes, **head)


def _problem(finding: SiteFinding) -> Problem:
    return Problem(
        kind=finding.kind,
        severity=finding.severity,
        url=finding.url,
        message=finding.message,
        occurrence_count=finding.occurrence_count,
        status=finding.status,
        suggestion=finding.suggestion,
        occurrences=[Mention(page=at.source_url, anchor=at.anchor, line=at.line) for at in finding.occurrences],
    )
