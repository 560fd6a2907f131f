"""Writes findings as CSV."""

from collections.abc import Iterator
from itertools import chain

from link_harvest.model.findings import SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.records import ADDED_COLUMNS, RECORD_COLUMNS, added_cells, record_cells
from link_harvest.report.rows import csv_lines

_COLUMNS = ("kind", "severity", "url", "status", "message", "suggestion", "known", "occurrenceCount", "file")
_LAST_COLUMNS = ("sourceFile", "sourceLine", "replacement", "failingSince", "lastOk")


def csv_report(report: ReportData) -> Iterator[bytes]:
    header = _COLUMNS + RECORD_COLUMNS + _LAST_COLUMNS + ADDED_COLUMNS
    return csv_lines(chain([header], chain.from_iterable(map(_rows, report.findings))))


def _rows(found: SiteFinding) -> Iterator[tuple[object, ...]]:
    """A row for each place, or one for a finding that has none."""
    cause = (
        found.kind, found.severity, found.url, found.status, found.message, found.suggestion, found.known,
        found.occurrence_count,
    )  # fmt: skip
    history = found.failing_since, found.last_ok
    for place in found.occurrences:
        source = (place.source.file, place.source.line) if place.source else (None, None)
        yield *cause, place.file, *record_cells(place), *source, place.replacement, *history, *added_cells(place)
    if not found.occurrences:
        yield (
            *cause,
            found.file,
            *[None] * len(RECORD_COLUMNS),
            None,
            None,
            None,
            *history,
            *[None] * len(ADDED_COLUMNS),
        )
