"""Turns a run into its findings."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.assessment import assess_response
from link_harvest.audit.baseline import KnownProblems, problem
from link_harvest.audit.check import unlinked
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.links import LinkChecker
from link_harvest.audit.check.notes import check_coverage, notes
from link_harvest.audit.check.places import PlaceBuilder
from link_harvest.audit.check.screening import doubts_about, records_in_doubt
from link_harvest.audit.check.traps import report_traps
from link_harvest.audit.coverage import ExplainedGap, SourceCounts, find_gaps, interrupted_gap, source_gaps
from link_harvest.audit.deadline import OutOfTimeError, StopDeadline
from link_harvest.audit.fix.changes import FileChange
from link_harvest.audit.indexing import Indexability
from link_harvest.crawl.rereading import rereading
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore, UnlistedPlaces
from link_harvest.model.findings import CheckCoverage, CheckSummary, Problem, SiteFinding
from link_harvest.store import queries
from link_harvest.store.database import explained_errors
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader
from link_harvest.workers.parsers import Parsers

if TYPE_CHECKING:
    from link_harvest.audit.check.history import History
    from link_harvest.audit.check.since import Earlier, Since

# The `url` of these kinds names a host that matters, or is no web URL, so a baseline has it whole.
_NAMED_IN_FULL = ("malformed-link", "malformed-contact", "old-host")
_PAGES_PER_TURN = 8  # of the event loop


class Judgement(msgspec.Struct, frozen=True, kw_only=True):
    """The result of judging a run. It stays valid when the run is closed."""

    root: str
    summary: CheckSummary
    coverage: CheckCoverage
    findings: Sequence[SiteFinding]
    notes: list[str]
    gaps: list[str]  # why the site was not read whole, also if `incomplete` is ignored
    problems: set[Problem]  # all of today's, and the baseline's that this run did not judge
    new: set[Problem]
    fixed: set[Problem]  # as the baseline spells them
    down_hosts: set[str]
    hint: str | None
    changes: list[FileChange]  # what --fix would do
    unfixed: list[str]  # warnings of what it would leave
    unlisted: UnlistedPlaces


async def judge(
    run: RunReader,
    settings: FindingSettings,
    deadline: StopDeadline,
    known: Collection[Problem] = (),
    *,
    aliases: Mapping[Problem, Problem] | None = None,
    extra: Iterable[SiteFinding] = (),
    history: "History | None" = None,
    parsers: Parsers | None = None,
    sources: RunReader | None = None,
    plan_changes: bool = False,
    since: "Since | None" = None,
) -> Judgement:
    """Judges a run.

    `aliases` gives known problems other names, `extra` are findings made elsewhere, and `sources` is the run of the
    folder that the site was built from. With `parsers`, the pages that have findings are explained on the workers.
    With `since`, only what an earlier commit lacks is new.
    """
    context, site = RunContext(run), run.site
    root = site.root if site else run.header.start[0]
    name, lines = partial(problem_name, context), known_by_line(context, known)
    with explained_errors(None):
        places = PlaceBuilder(context, settings, sources)
        amend = history.apply if history else None
        findings = FindingStore(settings, name, amend=amend, keep_unlisted=plan_changes, hold=since is not None)
        links = LinkChecker(context, settings, findings, places.with_suggestion)
        gaps = await _find(context, settings, findings, links, deadline, parsers, places.ignored_in_sources)
        audited = await _audit(context, settings, findings, set(lines.values()), deadline, gaps)
        counts = SourceCounts.of(run, links.source_doubts, links.source_links)
        if since and (findings.problems() or any(source_gaps(run, counts))) and (earlier := await since.earlier()):
            findings.release(earlier.new_among(findings.held, run, since.reaches_other_hosts), earlier.problems)
            counts = counts.beyond(earlier.counts)
        elif since:
            findings.release(findings.held, ())
        gaps += source_gaps(run, counts)
        reasons = [gap.message for gap in gaps]
        if reasons:
            findings.add(SiteFinding(kind="incomplete", severity="error", url=root, message=" ".join(reasons)))
        await places.fill(findings, deadline)
        for finding in extra:
            findings.add_with_places(finding)
        problems = findings.problems()
        baseline = KnownProblems(lines.values(), aliases or {}, problems)
        summary = findings.finish(baseline)
    coverage = check_coverage(run, gaps, links)
    absent = set() if reasons else baseline.absent_from(problems)
    unknown = {each for each in absent if _is_unknown(context, root, each)}
    fixed = {each for each in absent - unknown if not _is_silenced(root, each, settings, links.ignored_urls)}
    changes, unfixed = places.changes() if plan_changes else ([], [])
    return Judgement(
        root=root,
        summary=replace(summary, fixed=len(fixed)),
        coverage=coverage,
        findings=findings,
        notes=[*notes(run, coverage, links, since and since.label), *audited],
        gaps=reasons,
        problems=problems | (absent - fixed),
        new={each for each in problems if each not in baseline},
        fixed={line for line, each in lines.items() if each in fixed},
        unlisted=findings.unlisted,
        changes=changes,
        unfixed=unfixed,
        hint=run.header.site_url_hint,
        down_hosts=_down_hosts(run),
    )


async def find_earlier(run: RunReader, settings: FindingSettings, deadline: StopDeadline) -> "Earlier":
    """Finds the faults of the commit that --since names. Nobody reads about those, so none is described."""
    from link_harvest.audit.check.since import Earlier, TreeVersion

    context = RunContext(run)
    with explained_errors(None):
        findings = FindingStore(settings, partial(problem_name, context), hold=True)
        links = LinkChecker(context, settings, findings, lambda finding, *_: finding)
        gaps = await _find(context, settings, findings, links, deadline)
        await _audit(context, settings, findings, (), deadline, gaps)
    counts = SourceCounts.of(run, links.source_doubts, links.source_links)
    return Earlier(TreeVersion(run), findings.held, findings.problems(), counts)


async def _find(
    context: RunContext,
    settings: FindingSettings,
    findings: FindingStore,
    links: LinkChecker,
    deadline: StopDeadline,
    parsers: Parsers | None = None,
    ignored_in: Callable[[StoredDocument], Collection[int]] = lambda _: (),
) -> list[ExplainedGap]:
    """Adds the run's findings, and returns what kept it from reading or judging the whole site."""
    run, site = context.run, context.run.site
    gaps = find_gaps(run)
    if site is None:
        return gaps
    async with rereading(run, parsers, deadline.is_interrupted) as explain:

        def judge_page(page_id: int) -> bool:
            if (survey := run.survey(page_id)) is None:
                page = run.document(page_id)
                links.judge(page, enumerate(run.references(page_id)), ignored_in(page))
            elif doubts := doubts_about(page_id, survey, context, links):
                page = run.document(page_id)
                links.judge(page, records_in_doubt(page, survey, doubts))
            if is_listed := findings.last_document_id == page_id:
                explain(page_id)
            return is_listed

        if unjudged_pages := await _judge_pages(run, judge_page, deadline):
            gaps.append(interrupted_gap(run, unjudged_pages))
    report_traps(run, findings)
    for finding in chain(unlinked.failures(context), unlinked.forbidden_in_sitemaps(site, settings)):
        findings.add(finding)
    for finding in unlinked.orphans(context, site, links.linked) if not gaps else ():
        findings.add_with_places(finding)
    return gaps


async def _audit(
    context: RunContext,
    settings: FindingSettings,
    findings: FindingStore,
    known: Collection[Problem],
    deadline: StopDeadline,
    gaps: list[ExplainedGap],
) -> list[str]:
    """Adds the findings of --audit and returns its note, or adds to `gaps` that it was interrupted."""
    run = context.run
    if not (run.site and settings.audit):
        return []
    from link_harvest.audit.search.auditing import audit

    try:
        return [await audit(context, settings, findings, known, deadline)]
    except OutOfTimeError:
        if not any(each.gap.cause == "interrupted" for each in gaps):
            gaps.append(interrupted_gap(run, len(queries.documents_with_records(run))))
        return []


def problem_name(context: RunContext, kind: str, url: str) -> Problem:
    return problem(kind, url if kind in _NAMED_IN_FULL else context.short_form(url))


def known_by_line(context: RunContext, known: Iterable[Problem]) -> dict[Problem, Problem]:
    """Returns the problem that each line of a baseline means. One that someone added by hand may have the host."""
    return {
        (kind, url): (kind, url if kind in _NAMED_IN_FULL else context.short_form(urls.resolve_web(url) or url))
        for kind, url in known
    }


async def _judge_pages(run: RunReader, judge_page: Callable[[int], bool], deadline: StopDeadline) -> int:
    """Returns the number of pages that an interruption left unjudged. `judge_page` says if a worker has work."""
    # A finding lists its first places, and a page that visitors find says more than one of its many `noindex` views.
    is_indexable = Indexability(run).is_indexable
    indexable = {page.id for page in queries.pages_and_glimpses(run) if is_indexable(page)}
    waiting = sorted(queries.documents_with_records(run), key=lambda document_id: document_id not in indexable)
    for done, document_id in enumerate(waiting):
        if deadline.time_is_up():
            return len(waiting) - done
        if judge_page(document_id) or done % _PAGES_PER_TURN == 0:
            await asyncio.sleep(0)  # the workers, other jobs and a timeout get their turn
    return 0


def _is_silenced(root: str, known: Problem, settings: FindingSettings, ignored_urls: Collection[str]) -> bool:
    kind, name = known
    url = urls.resolve_web(name, root) or name
    return settings.ignores(kind, url, name) or url in ignored_urls


def _is_unknown(context: RunContext, root: str, known: Problem) -> bool:
    """Tells whether the run cannot say if a known problem is still there."""
    kind, name = known
    targets = list(queries.targets_with_key(context.run, urls.without_fragment(urls.resolve_web(name, root) or name)))
    if (context.run.header.names_files or context.met_a_sign_in) and (not targets or kind == "missing-fragment"):
        return True  # the link may stand in a file that was not named, or on a page that stayed closed
    for target in targets:
        is_unread = kind == "missing-fragment" and not target.in_scope and target.outcome.document_id is None
        if is_unread or context.classifier.assess(target).state == "unknown":
            return True
    return False


def _down_hosts(run: RunReader) -> set[str]:
    """Returns the origins of the other hosts that were requested and never responded, but with a server error."""
    responses: Counter[str] = Counter()
    for target in queries.tried_on_other_hosts(run):
        result = assess_response(target.outcome)
        has_failed = result.is_server_failure or result.reason == "robots-unread"
        responses[urls.origin(target.url)] += bool(target.outcome.redirects) or not has_failed
    return {origin for origin, count in responses.items() if not count}
