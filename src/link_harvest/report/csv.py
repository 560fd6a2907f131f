"""Writes findings as CSV."""

from collections.abc import Iterator
from itertools import chain

from link_harvest.model.findings import SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.records import RECORD_COLUMNS, record_cells
from link_harvest.report.rows import csv_lines

_COLUMNS = ("kind", "severity", "url", "status", "message", "suggestion", "known", "occurrenceCount", "file")


def csv_report(report: ReportData) -> Iterator[bytes]:
    return csv_lines(chain([_COLUMNS + RECORD_COLUMNS], chain.from_iterable(map(_rows, report.findings))))


def _rows(found: SiteFinding) -> Iterator[tuple[object, ...]]:
    """A row for each place, or one for a finding that has none."""
    cause = (
        found.kind, found.severity, found.url, found.status, found.message, found.suggestion, found.known,
        found.occurrence_count,
    )  # fmt: skip
    for place in found.occurrences:
        yield *cause, place.file, *record_cells(place)
    if not found.occurrences:
        yield *cause, found.file, *[None] * len(RECORD_COLUMNS)
