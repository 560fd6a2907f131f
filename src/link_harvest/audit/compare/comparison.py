"""Compares two runs: a verdict on each old URL, and what is newly wrong with the new site."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.baseline import moved
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.judging import Judgement, judge
from link_harvest.audit.compare.matching import PageMatcher
from link_harvest.audit.compare.old_urls import OldUrls, UserFiles
from link_harvest.audit.compare.pages import added_pages, in_order, judge_urls, unjudged_pages
from link_harvest.audit.compare.patterns import RuleInputs
from link_harvest.audit.compare.regressions import PageGroup, Regressions, finding_of
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.coverage import old_site_gaps
from link_harvest.audit.deadline import OutOfTimeError, StopDeadline
from link_harvest.concurrency import in_thread
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.comparison import (
    REACHED,
    VERDICTS,
    WITHOUT_CONTENT,
    CompareCoverage,
    CompareSummary,
    PageVerdict,
)
from link_harvest.model.findings import CheckCoverage, CheckSummary, Problem, SiteFinding
from link_harvest.model.sites import Site
from link_harvest.options.comparing import CompareOptions
from link_harvest.sites.stored import site_of
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

_NOT_BEGUN = CheckCoverage(False, "interrupted", 0, 0, 0, 0, 0, 0, 0, False, 0, 0)


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """The result of a comparison. It outlives the runs."""

    old_root: str
    new_root: str
    summary: CompareSummary
    coverage: CompareCoverage
    pages: list[PageVerdict]
    old_gaps: list[SiteFinding]  # why OLD is incomplete, if it is
    new: Judgement | None  # None if NEW was not begun
    rule_inputs: RuleInputs
    notes: list[str]
    omissions: list[str]


def new_root(site: Site) -> str:
    """Returns NEW's root. If the directory that was typed redirects to another, the typed one is still the root."""
    typed = urls.path(site.start_hops[0]) if site.start_hops else ""
    is_elsewhere = typed.endswith("/") and not typed.startswith(urls.path(site.root))
    return urls.origin(site.root) + typed if is_elsewhere else site.root


class _PageResults(msgspec.Struct, frozen=True, kw_only=True):
    """What comparing the pages gave. It is far smaller than the two sites in memory, which it lets go."""

    pages: list[PageVerdict] = []
    groups: list[PageGroup] = []
    old_hosts: list[str] = []
    rule_inputs: RuleInputs = RuleInputs()
    notes: list[str] = []
    omissions: list[str] = []


async def compare_runs(
    old_run: RunReader, new_run: RunReader | None, files: UserFiles, options: CompareOptions, deadline: StopDeadline
) -> Comparison:
    """Compares the runs. `new_run` is None if the job was interrupted before NEW was begun."""
    settings = FindingSettings.of(options)
    before = await judge(old_run, replace(settings, ignore=(), ignore_url=(), max_occurrences=1), deadline)
    root = new_root(new_run.site) if new_run and new_run.site else before.root
    results = await in_thread(partial(_compare_pages, old_run, new_run, root, files, options, deadline))
    pages, after = results.pages, None
    if new_run:
        settings = replace(settings, old_hosts=results.old_hosts)
        known = moved(before.problems, before.root, root)
        extra = map(partial(finding_of, new=RunContext(new_run)), results.groups)
        after = await judge(new_run, settings, deadline, known, aliases=_renamed(before, root, pages), extra=extra)
        hidden = after.fixed & moved(_behind_old_host(before, new_run, results.old_hosts), before.root, root)
        after = replace(after, summary=replace(after.summary, fixed=after.summary.fixed - len(hidden)))
    gaps = old_site_gaps(old_run, options["exclude"])
    old_coverage = replace(before.coverage, complete=not gaps, gaps=[each.gap for each in gaps])
    incomplete = []
    if gaps and "incomplete" not in settings.ignore:
        message = " ".join(["OLD was not read whole, so losses may be missed.", *(each.message for each in gaps)])
        severity = settings.severity_of("incomplete")
        incomplete.append(SiteFinding(kind="incomplete", severity=severity, url=before.root, message=message))
    omissions = [*_limitations(old_run, new_run, files), *results.omissions]
    return Comparison(
        old_root=before.root,
        new_root=root,
        summary=_summary(pages, after.summary if after else CheckSummary(), incomplete),
        coverage=CompareCoverage(old_coverage, after.coverage if after else _NOT_BEGUN),
        pages=pages,
        old_gaps=incomplete,
        new=after,
        rule_inputs=results.rule_inputs,
        notes=[
            *results.notes,
            *omissions,
            f"OLD: read {counted(before.coverage.pages_read, 'page')} on {old_run.header.started[:10]}.",
            *(f"NEW: {note[0].lower()}{note[1:]}" for note in (after.notes if after else ())),
        ],
        omissions=omissions,
    )


def _compare_pages(
    old_run: RunReader,
    new_run: RunReader | None,
    root: str,
    files: UserFiles,
    options: CompareOptions,
    deadline: StopDeadline,
) -> _PageResults:
    if old_run.site is None:
        return _PageResults()
    old = ComparedSite(old_run, old_run.site, old_run.site.root)
    new = ComparedSite(new_run, new_run.site, root) if new_run and new_run.site else None
    entries = OldUrls(old, root, files if new else UserFiles(), options)
    results = _PageResults(notes=entries.notes, omissions=entries.omissions)
    with suppress(OutOfTimeError):
        if new:
            matcher = PageMatcher(old, entries.roles, new, deadline)
            judged = judge_urls(matcher, entries, FindingSettings.of(options))
            pages = [each.page for each in judged]
            groups: list[PageGroup] = []
            with suppress(OutOfTimeError):  # the verdicts still hold
                matcher.check_time()
                groups += Regressions(matcher, judged, options).groups()
                pages += list(added_pages(matcher, pages, entries))
            mapped = {entry.new_url: entry.row.line for entry in entries if entry.row}
            requested_root = old.root if options["via_old"] else root
            inputs = RuleInputs(old.root, requested_root, _working_urls(new, pages), entries.map_rows, mapped)
            hosts = _old_hosts(old, new, options["alias"])
            return replace(results, pages=in_order(pages), groups=groups, old_hosts=hosts, rule_inputs=inputs)
    return replace(results, pages=unjudged_pages(old, entries))


def _working_urls(new: ComparedSite, pages: list[PageVerdict]) -> dict[str, str]:
    faulty = {page.new_url for page in pages if page.verdict in WITHOUT_CONTENT}
    working = (target for target in new.targets() if target.url not in faulty and new.works(target))
    return {target.url: target.outcome.final_url or target.url for target in working}


def _limitations(old: RunReader, new: RunReader | None, files: UserFiles) -> Iterator[str]:
    if not old.header.resources:
        yield "OLD was crawled without --all, so its files and unlinked pages may be missing."
    for side, run in (("OLD", old), ("NEW", new)):
        if run and "profiles" in run.lacks:
            yield (
                f"{side} is a format 1 run, with no sketches or metadata, so these were not checked: wrong-page, "
                f"content-changed, deindexed, metadata-lost and textKept. Crawl {side} again if you can."
            )
    folder = site_of(new).shown_root if new and files.redirect_map and not new.header.options.get("via_old") else None
    if folder and not _has_rules(folder):
        yield "NEW is a folder with no _redirects. To test the map, add that file, or compare with a server."


def _has_rules(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "_redirects"))  # noqa: PTH110, PTH118 (these never raise)


def _old_hosts(old: ComparedSite, new: ComparedSite, aliases: Sequence[str]) -> list[str]:
    """Returns globs for OLD's host: none if the site keeps its host, or if the user says that it will."""
    if site_contains(new.site, old.root) or urls.host_matches(old.root, aliases):
        return []
    ports = {*old.site.ports, *((80, 443) if {80, 443} & set(old.site.ports) else ())}
    names = {old.site.host, *map(urls.hostname, old.site.start_hops)}
    hosts = [f"{name}:{port}".replace("[", "[[]") for name in sorted(names) for port in sorted(ports)]
    return [host for host in hosts if not urls.host_matches(new.root, [host])]


def _behind_old_host(before: Judgement, new: RunReader, old_hosts: list[str]) -> list[Problem]:
    """Returns OLD's problems with the URLs that NEW links to on the old host. Such a link was moved, and not mended."""
    elsewhere = (target.url for target in new.targets("WHERE NOT in_scope")) if old_hosts else ()
    paths = {urls.split(url)[2] for url in elsewhere if urls.host_matches(url, old_hosts)}
    return [problem for problem in before.problems if urls.without_fragment(problem[1]) in paths]


def _renamed(before: Judgement, root: str, pages: list[PageVerdict]) -> dict[Problem, Problem]:
    """Returns the names that OLD's problems have on pages that moved, each with its name where it has not."""
    problems = [
        each for each in sorted(before.problems) if each[0] in ("missing-fragment", "empty-anchor", "orphan-page")
    ]
    paths = {place.partition("#")[0] for _, place in problems}
    successors = {}
    for page in pages:
        successor = page.final_url if page.verdict in REACHED else page.suggestion and page.suggestion.url
        if page.old_url and successor and (path := urls.split(page.old_url)[2]) in paths:
            successors[path] = urls.split(successor)[2]
    names = {}
    for kind, place in problems:
        path, mark, fragment = place.partition("#")
        if path in successors:
            names[kind, successors[path] + mark + fragment] = moved([(kind, place)], before.root, root).pop()
    return names


def _summary(pages: list[PageVerdict], findings: CheckSummary, gaps: list[SiteFinding]) -> CompareSummary:
    verdicts = Counter(page.verdict for page in pages)
    severities = Counter([*(page.severity for page in pages), *(gap.severity for gap in gaps)])
    visited = [page for page in pages if page.visits is not None]
    return CompareSummary(
        findings.errors + severities["error"],
        findings.warnings + severities["warning"],
        findings.notices + severities["notice"],
        findings.known,
        findings.fixed,
        {verdict: verdicts[verdict] for verdict in VERDICTS},
        visits=sum(page.visits or 0 for page in visited) if visited else None,
        visits_reached=sum(page.visits or 0 for page in visited if page.verdict in REACHED) if visited else None,
    )
