"""Writes new findings as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from link_harvest.model.findings import Place, SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.terminal import one_line, printable
from link_harvest.report.wording import annotated_line, new_findings, place_message, short, verdict, where
from link_harvest.text.words import clipped

_MOST_SHOWN = 10  # of each severity, in a step
_MOST_CHARACTERS = 4000  # the runner cuts a message at 4,096
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def github_report(report: ReportData) -> Iterator[bytes]:
    if report.hint:
        yield f"::warning title=link-harvest::{one_line(report.hint).translate(_MESSAGE_ESCAPES)}\n".encode()
    yield from _past_the_limit(report)
    # Each finding's first place comes before any second one, since GitHub shows only the first annotations.
    for finding in new_findings(report):
        yield _annotation(finding, next(iter(finding.occurrences), None), report).encode()
    for finding in new_findings(report):
        yield "".join(_annotation(finding, place, report) for place in finding.occurrences[1:]).encode()
    # The runner also obeys the older `##[command]` form, anywhere in a line.
    yield "".join(
        one_line(line).replace("##[", "## [") + "\n" for line in (*report.notes, f"{verdict(report)}.")
    ).encode()


def _past_the_limit(report: ReportData) -> Iterator[bytes]:
    """Names in one annotation the errors and warnings that will get none of their own."""
    counts = Counter(warning=bool(report.hint))
    rest = []
    for finding in takewhile(lambda each: each.severity != "notice", new_findings(report)):
        counts[finding.severity] += 1
        if counts[finding.severity] > _MOST_SHOWN:
            file, line = annotated_line(finding, next(iter(finding.occurrences), None))
            place = f" in {file}:{line or 1}" if file else ""
            rest.append(one_line(f"{finding.kind} {short(finding.url, report)}{place}"))
    if rest:
        head = (
            f"GitHub marks only {_MOST_SHOWN} errors and {_MOST_SHOWN} warnings. The log also has these {len(rest):,}:"
        )
        message = clipped("\n".join([head, *rest]), _MOST_CHARACTERS)
        yield f"::notice title=link-harvest::{message.translate(_MESSAGE_ESCAPES)}\n".encode()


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
