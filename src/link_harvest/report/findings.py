"""Findings in the formats that `check` and `compare` share. JSON and HTML are each command's own."""

from collections.abc import Iterator
from itertools import chain

from link_harvest.errors import UsageError
from link_harvest.model.findings import ReportData, SiteFinding
from link_harvest.options.checking import REPORT_OUTPUTS
from link_harvest.report.records import RECORD_COLUMNS, record_cells
from link_harvest.report.rows import csv_lines

_COLUMNS = ("kind", "severity", "url", "status", "message", "suggestion", "known", "occurrenceCount", "file")


def findings_report(report: ReportData, output: str, *, colour: bool = False) -> Iterator[bytes]:
    match output:
        case "text":
            from link_harvest.report.text import text_report

            return text_report(report, colour=colour)
        case "csv":
            return csv_lines(chain([_COLUMNS + RECORD_COLUMNS], chain.from_iterable(map(_rows, report.findings))))
        case "junit":
            from link_harvest.report.junit import junit_report

            return junit_report(report)
        case "sarif":
            from link_harvest.report.sarif import sarif_report

            return sarif_report(report)
        case "markdown":
            from link_harvest.report.markdown import markdown_report

            return markdown_report(report)
    raise UsageError(f"Findings cannot be printed as {output!r}. Choose from {', '.join(REPORT_OUTPUTS)}.")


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
