"""Writes new findings as a compiler does, `file:line:column: severity: message`, which editors can jump to."""

from collections.abc import Iterator

from link_harvest.model.findings import Place
from link_harvest.report.data import ReportData
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import file_and_line, new_findings, place_message


def lines_report(report: ReportData) -> Iterator[bytes]:
    for finding in new_findings(report):
        places: list[Place | None] = [*finding.occurrences] or [None]
        for place in places:
            file, line = file_and_line(place) if place else (finding.file, None)
            name = file or (place and place.source_url) or report.overview.folder or finding.url
            column = place and (place.source.column if place.source else place.column)
            message = f"{place_message(finding, place, report)} [{finding.kind}]"
            yield (one_line(f"{name}:{line or 1}:{column or 1}: {finding.severity}: {message}") + "\n").encode()
