"""Turns a run into its findings."""

import asyncio
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.baseline import problem
from link_harvest.audit.check import unlinked
from link_harvest.audit.check.files import FileLocator
from link_harvest.audit.check.links import LinkChecker
from link_harvest.audit.coverage import check_coverage, left_unjudged, notes, reasons_incomplete, unchecked_by_reason
from link_harvest.audit.deadline import StopDeadline
from link_harvest.crawl.scope import site_contains
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import CheckCoverage, CheckSummary, Problem, SiteFinding
from link_harvest.store import queries
from link_harvest.store.database import explained_errors
from link_harvest.store.reader import RunReader

# A finding of these kinds is about the host that a link names, so the host stays in its name.
_NAMED_IN_FULL = ("malformed-link", "old-host")


class Judgement(msgspec.Struct, frozen=True, kw_only=True):
    """The result of judging a run. It stays valid when the run is closed."""

    root: str
    summary: CheckSummary
    coverage: CheckCoverage
    findings: Sequence[SiteFinding]
    notes: list[str]
    gaps: list[str]  # why the site was not read whole, also if `incomplete` is ignored
    problems: set[Problem]  # all of today's, known or not


async def judge(
    run: RunReader, settings: FindingSettings, deadline: StopDeadline, known: Collection[Problem] = ()
) -> Judgement:
    site, files = run.site, FileLocator(run)
    root = site.root if site else run.header.start[0]
    reasons = reasons_incomplete(run)

    def name(kind: str, url: str) -> Problem:
        is_web = kind not in _NAMED_IN_FULL and url.startswith(urls.WEB_SCHEMES)
        is_own = is_web and site and (site_contains(site, url) or files.in_repository(url))
        return problem(kind, urls.split(url)[2] if is_own else url)

    # A line that someone added by hand may have the host.
    known = {
        name(kind, urls.resolve_web(url) or url) if kind not in _NAMED_IN_FULL else (kind, url) for kind, url in known
    }
    with explained_errors(None):
        findings = FindingStore(settings)
        unjudged_links = unjudged_pages = 0
        if site:
            links = LinkChecker(run, settings, findings, files)
            for document in queries.documents_with_records(run):
                if deadline.time_is_up():
                    unjudged_pages = queries.count_documents_with_records(run, document.id)
                    reasons.append(left_unjudged(run, unjudged_pages))
                    break
                links.judge(document)
                await asyncio.sleep(0)  # other jobs, and a timeout, get their turn
            unjudged_links = links.unjudged
            for finding in unlinked.failures(run, files):
                findings.add(finding)
            if not reasons and _reads_all_pages(run):
                for finding in unlinked.orphans(run, site, files, links.linked):
                    findings.add(finding)
        if reasons:
            findings.add(SiteFinding(kind="incomplete", severity="error", url=root, message=" ".join(reasons)))
        summary, problems = findings.finish(name, known)
    unchecked = unchecked_by_reason(run)
    coverage = check_coverage(run, unchecked, complete=not reasons)
    if unjudged_pages:
        coverage = replace(coverage, stopped_by="interrupted")
    gone = () if reasons else (each for each in known - problems if each[0] not in settings.ignore)
    return Judgement(
        root=root,
        summary=replace(summary, fixed=sum(not _went_unchecked(run, root, url) for _, url in gone)),
        coverage=coverage,
        findings=findings,
        notes=list(notes(run, coverage, unchecked, unjudged_links)),
        gaps=reasons,
        problems=problems,
    )


def _reads_all_pages(run: RunReader) -> bool:
    """Tells whether orphans can be found: a page that was left out may hold the only link to another."""
    header = run.header
    return not (header.partial or header.options.get("include"))


def _went_unchecked(run: RunReader, root: str, url: str) -> bool:
    """A problem that was not looked for today is not fixed."""
    url = urls.resolve_web(url, root) or ""
    return any(target.outcome.skipped for target in queries.targets_with_key(run, urls.without_fragment(url)))
