"""Writes findings as JUnit XML, which CI servers show as tests: one for each finding."""

from collections.abc import Iterator
from html import escape

from link_harvest.model.findings import SiteFinding
from link_harvest.patterns import lazy_pattern
from link_harvest.report.data import ReportData
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import advice, label, more_places, sentence, verdict, where

_NOT_IN_XML = lazy_pattern("[\ud800-\udfff\ufffe\uffff]")
_SENTENCE_CHARS = 200


def junit_report(report: ReportData) -> Iterator[bytes]:
    """A finding that fails the gate is a failure, a known one is skipped, and any other passes with its text."""
    failures = skipped = 0
    for finding in report.findings:
        failures += finding.fails(report.fail_on)
        skipped += finding.known
    suite = _text(f"link-harvest {report.command}")
    counts = f'tests="{len(report.findings) or 1}" failures="{failures}" errors="0"'
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<testsuites name="{suite}" {counts}>\n'
        f'  <testsuite name="{suite} {_text(report.subject)}" {counts} skipped="{skipped}">\n'
    ).encode()
    for finding in report.findings:
        yield _case(finding, report).encode()
    if not report.findings:  # many CI servers take a report with no test for a failed step
        yield f'    <testcase classname="link-harvest" name="{_text(report.subject)}"/>\n'.encode()
    summary = "\n".join(map(_text, (*report.notes, f"{verdict(report)}.")))
    yield f"    <system-out>{summary}</system-out>\n  </testsuite>\n</testsuites>\n".encode()


def _case(finding: SiteFinding, report: ReportData) -> str:
    message, details = _text(finding.message), "\n".join(map(_text, _details(finding, report)))
    if finding.known:
        body = f'<skipped message="Known. {message}"/>'
    elif finding.fails(report.fail_on):
        body = f'<failure type="{finding.kind}" message="{message}">{details}</failure>'
    else:
        body = f"<system-out>{details}</system-out>"
    names = f'classname="link-harvest.{finding.kind}" name="{_text(finding.url)}"'
    return f"    <testcase {names}>\n      {body}\n    </testcase>\n"


def _details(finding: SiteFinding, report: ReportData) -> Iterator[str]:
    yield f"{finding.severity}: {finding.message}"
    better, replacements = advice(finding, finding.occurrences, report)
    if better:
        yield f"Try {better}"
    if finding.file:
        yield finding.file
    for place, replacement in zip(finding.occurrences, replacements, strict=True):
        parts = where(place), label(place), replacement and f"try {replacement}", sentence(place, _SENTENCE_CHARS)
        yield "  ".join(filter(None, parts))
    if rest := more_places(finding, len(finding.occurrences)):
        yield rest


def _text(text: str) -> str:
    return escape(_NOT_IN_XML.sub("", one_line(text)))
