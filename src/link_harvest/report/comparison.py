"""Writes a comparison's pages as rows of CSV and as findings for the formats that have no place for pages."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain
from typing import cast, get_args

from link_harvest.findings.kinds import KINDS
from link_harvest.model.comparison import PageVerdict
from link_harvest.model.findings import FindingKind, Severity, SiteFinding
from link_harvest.model.outcomes import Redirect
from link_harvest.report.rows import csv_lines
from link_harvest.text.words import counted

_COLUMNS = (
    "oldUrl", "newUrl", "verdict", "status", "finalUrl", "redirects", "inboundLinks", "suggestion", "score",
    "expectedUrl", "title", "severity", "message", "finding", "known",
)  # fmt: skip
_KIND_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


def comparison_csv(pages: Iterable[PageVerdict], findings: Iterable[SiteFinding]) -> Iterator[bytes]:
    """Yields a row for each page, then one for each finding, so that the file holds all that can fail the gate."""
    return csv_lines(chain([_COLUMNS], map(_page_row, pages), map(_finding_row, findings)))


def _page_row(page: PageVerdict) -> tuple[object, ...]:
    suggestion = (page.suggestion.url, page.suggestion.score) if page.suggestion else (None, None)
    return (
        page.old_url, page.new_url, page.verdict, page.status, page.final_url, _hops(page.redirects),
        page.inbound_links, *suggestion, page.expected_url, page.title, page.severity, page.message, None, None,
    )  # fmt: skip


def _finding_row(found: SiteFinding) -> tuple[object, ...]:
    return (
        None, found.url, None, found.status, None, _hops(found.redirects), found.occurrence_count,
        found.suggestion, None, None, None, found.severity, found.message, found.kind, found.known,
    )  # fmt: skip


def _hops(redirects: list[Redirect]) -> str:
    return " > ".join(f"{hop.status} {hop.url}" for hop in redirects)


def with_faulty_pages(findings: Iterable[SiteFinding], pages: Iterable[PageVerdict]) -> Iterator[SiteFinding]:
    """Merges them in the order of every report: new before known, then worst first."""
    faults = sorted((_as_finding(page, page.severity) for page in pages if page.severity), key=_rank)
    return merge(faults, findings, key=_rank)


def _as_finding(page: PageVerdict, severity: Severity) -> SiteFinding:
    linked = f" {counted(page.inbound_links, 'link')} on the old site led to it." if page.inbound_links else ""
    return SiteFinding(
        kind=cast(FindingKind, page.verdict),
        severity=severity,
        url=page.old_url or page.new_url,
        status=page.status,
        message=page.message + linked,
        redirects=page.redirects,
        suggestion=page.suggestion.url if page.suggestion else None,
    )


def _rank(finding: SiteFinding) -> tuple[bool, int, int]:
    return finding.known, get_args(Severity).index(finding.severity), _KIND_RANKS[finding.kind]
