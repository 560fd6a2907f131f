"""Writes new findings as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from collections.abc import Iterator

from link_harvest.model.findings import Place, SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.terminal import one_line, printable
from link_harvest.report.wording import annotated_line, new_findings, place_message, verdict, where

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def github_report(report: ReportData) -> Iterator[bytes]:
    if report.hint:
        yield f"::warning title=link-harvest::{one_line(report.hint).translate(_MESSAGE_ESCAPES)}\n".encode()
    for finding in new_findings(report):
        places: list[Place | None] = [*finding.occurrences] or [None]
        yield "".join(_annotation(finding, place, report) for place in places).encode()
    # The runner also obeys the older `##[command]` form, anywhere in a line.
    yield "".join(
        one_line(line).replace("##[", "## [") + "\n" for line in (*report.notes, f"{verdict(report)}.")
    ).encode()


def _annotation(finding: SiteFinding, place: Place | None, report: ReportData) -> str:
    file, line = annotated_line(finding, place)
    message = place_message(finding, place, report)
    if place and not file:
        message += f" On {where(place, report)}"
    properties = {"file": file, "line": file and line, "title": f"link-harvest {finding.kind}"}
    listed = ",".join(
        f"{name}={printable(str(value).translate(_PROPERTY_ESCAPES))}" for name, value in properties.items() if value
    )
    return f"::{finding.severity} {listed}::{one_line(message).translate(_MESSAGE_ESCAPES)}\n"
