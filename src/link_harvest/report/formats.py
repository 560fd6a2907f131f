"""Lists the output formats."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from link_harvest.errors import UsageError

if TYPE_CHECKING:
    from link_harvest.report.data import ReportData


class OutputFormat(NamedTuple):
    """A row of `OUTPUT_FORMATS`."""

    media_type: str
    # `module:function`, imported on first use. It turns the `ReportData` of `check` or `compare` into bytes.
    report_writer: str | None = None


OUTPUT_FORMATS = {
    "text": OutputFormat("text/plain", "link_harvest.report.text:text_report"),
    "json": OutputFormat("application/json"),  # each result writes its own keys
    "jsonl": OutputFormat("application/x-ndjson"),
    "csv": OutputFormat("text/csv", "link_harvest.report.csv:csv_report"),
    "junit": OutputFormat("application/xml", "link_harvest.report.junit:junit_report"),
    "sarif": OutputFormat("application/sarif+json", "link_harvest.report.sarif:sarif_report"),
    "markdown": OutputFormat("text/markdown", "link_harvest.report.markdown:markdown_report"),
    "github": OutputFormat("text/plain", "link_harvest.report.github:github_report"),
    "lines": OutputFormat("text/plain", "link_harvest.report.lines:lines_report"),
    "html": OutputFormat("text/html", "link_harvest.report.html.document:html_report"),
}
REPORT_OUTPUTS = tuple(name for name, row in OUTPUT_FORMATS.items() if row.report_writer or name == "json")


def media_type(output: str) -> str:
    return OUTPUT_FORMATS.get(output, OUTPUT_FORMATS["text"]).media_type


def findings_report(report: "ReportData", output: str) -> Iterator[bytes]:
    writer = OUTPUT_FORMATS[output].report_writer if output in OUTPUT_FORMATS else None
    if writer is None:
        raise UsageError(f"Findings cannot be printed as {output!r}. Choose from {', '.join(REPORT_OUTPUTS)}.")
    chunks: Iterator[bytes] = resolve_name(writer)(report)
    return chunks
