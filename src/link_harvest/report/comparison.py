"""Writes a comparison's pages as rows of CSV and as findings for the formats that have no place for pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain
from typing import cast, get_args

from msgspec.structs import replace

from link_harvest.findings.kinds import KIND_RANKS, SEVERITY_RANKS
from link_harvest.model.comparison import CompareSummary, PageVerdict, Role
from link_harvest.model.findings import FindingKind, Severity, SiteFinding
from link_harvest.model.outcomes import Redirect
from link_harvest.report.rows import csv_lines
from link_harvest.text.words import counted

_COLUMNS = (
    "oldUrl", "newUrl", "verdict", "status", "finalUrl", "redirects", "inboundLinks", "suggestion", "score",
    "expectedUrl", "title", "severity", "message", "finding", "known", "role", "visits", "textKept",
)  # fmt: skip
_ROLES: tuple[Role, ...] = get_args(Role)


def comparison_csv(pages: Iterable[PageVerdict], findings: Iterable[SiteFinding]) -> Iterator[bytes]:
    """Yields a row for each page, then one for each finding, so that the file holds all that can fail the gate."""
    return csv_lines(chain([_COLUMNS], map(_page_row, pages), map(_finding_row, findings)))


def _page_row(page: PageVerdict) -> tuple[object, ...]:
    suggestion = (page.suggestion.url, page.suggestion.score) if page.suggestion else (None, None)
    return (
        page.old_url, page.new_url, page.verdict, page.status, page.final_url, _hops(page.redirects),
        page.inbound_links, *suggestion, page.expected_url, page.title, page.severity, page.message, None, None,
        page.role, page.visits, page.text_kept,
    )  # fmt: skip


def _finding_row(found: SiteFinding) -> tuple[object, ...]:
    return (
        None, found.url, None, found.status, None, _hops(found.redirects), found.occurrence_count,
        found.suggestion, None, None, None, found.severity, found.message, found.kind, found.known,
        None, None, None,
    )  # fmt: skip


def _hops(redirects: list[Redirect]) -> str:
    return " > ".join(f"{hop.status} {hop.url}" for hop in redirects)


def headlines(summary: CompareSummary, pages: Sequence[PageVerdict]) -> Iterator[str]:
    """Yields the sentences that sum up a move: its visits, then its pages, then all old URLs."""
    if visits := visits_headline(summary):
        yield f"{visits}."
    old = [page for page in pages if page.old_url]
    roles = Counter(page.role for page in old)
    faults = Counter(page.role for page in old if page.severity)
    others = ", ".join(f"{counted(roles[role], role)} ({faults[role]:,} faulty)" for role in _ROLES[1:] if roles[role])
    if others and roles["page"]:
        yield f"{_tally([page for page in old if page.role == 'page'], 'old page')}. Also {others}."
    yield f"{_tally(old, 'old URL')}. {counted(summary.verdicts['added'], 'page')} added."


def visits_headline(summary: CompareSummary) -> str | None:
    """Returns a sentence such as "97% of visits reach their content". It says 100% only of all."""
    if not summary.visits:
        return None
    reached = summary.visits_reached or 0
    percent = 100 if reached == summary.visits else min(99, round(100 * reached / summary.visits))
    return f"{percent}% of visits reach their content ({reached:,} of {summary.visits:,})"


def _tally(pages: list[PageVerdict], noun: str) -> str:
    parts = ", ".join(f"{count:,} {verdict}" for verdict, count in Counter(page.verdict for page in pages).items())
    return f"{counted(len(pages), noun)}{': ' + parts if parts else ''}"


def faulty_pages(pages: Iterable[PageVerdict], *, folded: bool) -> list[SiteFinding]:
    """Returns a finding for each faulty URL. With `folded`, those that are no pages and have no visits come last,
    and each role's are one finding."""
    faults, folds = [], defaultdict(list)
    for page in pages:
        if page.severity and folded and page.role != "page" and not page.visits:
            folds[_ROLES.index(page.role), page.verdict, page.severity].append(page)
        elif page.severity:
            faults.append(_as_finding(page, page.severity))
    for (_, _, severity), alike in sorted(folds.items()):
        finding = _as_finding(alike[0], severity)
        if len(alike) > 1:
            count, suggested = counted(len(alike), alike[0].role), sum(bool(page.suggestion) for page in alike)
            more = f", {suggested:,} with a suggestion" if suggested else ""
            finding = replace(finding, message=f"The first of {count}{more}; --output csv or html lists all.")
        faults.append(finding)
    return sorted(faults, key=_rank)


def merged(faults: Iterable[SiteFinding], findings: Iterable[SiteFinding]) -> Iterator[SiteFinding]:
    """Merges them in the order of every report: new before known, then worst first."""
    return merge(faults, findings, key=_rank)


def _as_finding(page: PageVerdict, severity: Severity) -> SiteFinding:
    visited = f" It had {counted(page.visits, 'visit')}." if page.visits else ""
    linked = f" {counted(page.inbound_links, 'link')} on the old site led to it." if page.inbound_links else ""
    return SiteFinding(
        kind=cast(FindingKind, page.verdict),
        severity=severity,
        url=page.old_url or page.new_url,
        status=page.status,
        message=page.message + visited + linked,
        redirects=page.redirects,
        suggestion=page.suggestion.url if page.suggestion else None,
    )


def _rank(finding: SiteFinding) -> tuple[bool, int, int]:
    return finding.known, SEVERITY_RANKS[finding.severity], KIND_RANKS[finding.kind]
