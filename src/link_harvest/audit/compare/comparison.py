"""Compares two runs: a verdict on each old URL, and what is newly wrong with the new site."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.baseline import moved
from link_harvest.audit.check.judging import Judgement, judge
from link_harvest.audit.compare.old_urls import OldUrls
from link_harvest.audit.compare.pages import judge_pages, unrequested_pages
from link_harvest.audit.compare.redirect_map import RedirectMap
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.deadline import StopDeadline
from link_harvest.crawl.scope import site_contains
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.comparison import VERDICTS, CompareCoverage, CompareSummary, PageVerdict
from link_harvest.model.findings import CheckCoverage, CheckSummary, Problem, SiteFinding
from link_harvest.options.comparing import CompareOptions
from link_harvest.store.facts import Site
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

_NOT_BEGUN = CheckCoverage(False, "interrupted", 0, 0, 0, 0, 0, 0, 0, False, 0, 0)
_TEMPORARY_ERRORS = ("timeout", "connection", "dns", "tls")


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """The result of a comparison. It outlives the runs."""

    old_root: str
    new_root: str
    summary: CompareSummary
    coverage: CompareCoverage
    pages: list[PageVerdict]
    old_gaps: list[SiteFinding]  # why OLD is incomplete, if it is
    new_findings: Sequence[SiteFinding]
    notes: list[str]
    omissions: list[str]


def new_root(site: Site) -> str:
    """Returns NEW's root. If the directory that was typed redirects to another, the typed one is still the root."""
    typed = urls.path(site.start_hops[0]) if site.start_hops else ""
    is_elsewhere = typed.endswith("/") and not typed.startswith(urls.path(site.root))
    return urls.origin(site.root) + typed if is_elsewhere else site.root


async def compare_runs(
    old_run: RunReader,
    new_run: RunReader | None,
    redirect_map: RedirectMap | None,
    options: CompareOptions,
    deadline: StopDeadline,
) -> Comparison:
    """Compares the runs. `new_run` is None if the job was interrupted before NEW was begun."""
    before = await judge(old_run, replace(FindingSettings.of(options), ignore=(), max_occurrences=1), deadline)
    old = ComparedSite(old_run, old_run.site, old_run.site.root) if old_run.site else None
    new = ComparedSite(new_run, new_run.site, new_root(new_run.site)) if new_run and new_run.site else None
    root = new.root if new else before.root
    entries = OldUrls(old, root, redirect_map if new else None, options) if old else None
    pages = []
    if old and entries:
        pages = await _in_thread(judge_pages, old, new, entries, deadline) if new else unrequested_pages(old, entries)
    rules = FindingSettings.of(options, old_hosts=_old_hosts(old, new, options["alias"]) if old and new else ())
    after = await judge(new_run, rules, deadline, _known(before, root, pages)) if new_run else None
    gaps = list(_old_gaps(before, old, options["exclude"]))
    coverage = CompareCoverage(replace(before.coverage, complete=not gaps), after.coverage if after else _NOT_BEGUN)
    gaps = [] if "incomplete" in options["ignore"] else gaps
    summary = _summary(pages, after.summary if after else CheckSummary(), len(gaps))
    omissions = [*_limitations(old_run, new_run, redirect_map), *(entries.omissions if entries else ())]
    return Comparison(
        old_root=before.root,
        new_root=root,
        summary=summary,
        coverage=coverage,
        pages=pages,
        old_gaps=gaps,
        new_findings=after.findings if after else [],
        notes=[
            _verdict_counts(summary),
            *(entries.notes if entries else ()),
            *omissions,
            f"OLD: read {counted(before.coverage.pages_read, 'page')} on {old_run.header.started[:10]}.",
            *(f"NEW: {note[0].lower()}{note[1:]}" for note in (after.notes if after else ())),
        ],
        omissions=omissions,
    )


async def _in_thread(work: Callable[..., list[PageVerdict]], *arguments: object) -> list[PageVerdict]:
    """Runs work on a thread, so that a service stays responsive. It reads the runs, so it is always waited for."""
    task = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])


def _limitations(old: RunReader, new: RunReader | None, redirect_map: RedirectMap | None) -> Iterator[str]:
    if not old.header.resources:
        yield "OLD was crawled without --all, so its files and unlinked pages may be missing."
    if redirect_map and new and new.header.folder and not new.header.options.get("via_old"):
        yield "NEW is a folder, which obeys no redirect rules. To test the map, compare with a server that has them."


def _old_hosts(old: ComparedSite, new: ComparedSite, aliases: Sequence[str]) -> list[str]:
    """Returns globs for OLD's host: none if the site keeps its host, or if the user says that it will."""
    if site_contains(new.site, old.root) or urls.host_matches(old.root, aliases):
        return []
    ports = {*old.site.ports, *((80, 443) if {80, 443} & set(old.site.ports) else ())}
    names = {old.site.host, *map(urls.hostname, old.site.start_hops)}
    hosts = [f"{name}:{port}".replace("[", "[[]") for name in sorted(names) for port in sorted(ports)]
    return [host for host in hosts if not urls.host_matches(new.root, [host])]


def _known(before: Judgement, root: str, pages: list[PageVerdict]) -> set[Problem]:
    """Returns OLD's problems as NEW would name them, also on a page that was renamed."""
    successors = {}
    for page in pages:
        successor = page.final_url if page.verdict == "redirected" else page.suggestion and page.suggestion.url
        if page.old_url and successor:
            successors[urls.split(page.old_url)[2]] = urls.split(successor)[2]
    known: set[Problem] = set()
    for kind, place in before.problems:
        path, mark, fragment = place.partition("#")
        if path in successors and kind in ("missing-fragment", "empty-anchor", "orphan-page"):
            known.add((kind, successors[path] + mark + fragment))
        else:
            known |= moved([(kind, place)], before.root, root)
    return known


def _old_gaps(before: Judgement, old: ComparedSite | None, exclude: Sequence[str]) -> Iterator[SiteFinding]:
    reasons = [finding.message for finding in takewhile(lambda each: each.kind == "incomplete", before.findings)]
    silent = [
        target.url
        for target in (old.targets() if old else ())
        if target.outcome.error in _TEMPORARY_ERRORS
        and not target.outcome.redirects
        and not any(re.search(pattern, target.url) for pattern in exclude)
    ]
    if silent:
        reasons.append(
            f"{counted(len(silent), 'URL')} gave no response, such as {min(silent)}. Crawl again, or --exclude them."
        )
    if reasons:
        message = "OLD was not read whole, so losses may be missed. " + " ".join(reasons)
        yield SiteFinding(kind="incomplete", severity="error", url=before.root, message=message)


def _summary(pages: list[PageVerdict], findings: CheckSummary, gaps: int) -> CompareSummary:
    verdicts, severities = Counter(page.verdict for page in pages), Counter(page.severity for page in pages)
    return CompareSummary(
        findings.errors + severities["error"] + gaps,
        findings.warnings + severities["warning"],
        findings.notices,
        findings.known,
        findings.fixed,
        {verdict: verdicts[verdict] for verdict in VERDICTS},
    )


def _verdict_counts(summary: CompareSummary) -> str:
    old = {verdict: count for verdict, count in summary.verdicts.items() if count and verdict != "added"}
    parts = ", ".join(f"{count:,} {verdict}" for verdict, count in old.items())
    added = counted(summary.verdicts["added"], "page")
    return f"{counted(sum(old.values()), 'old URL')}{': ' + parts if parts else ''}. {added} added."
