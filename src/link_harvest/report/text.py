"""Writes findings for a terminal: worst first, long lists folded, and the verdict last."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.folding import folded_findings
from link_harvest.report.rows import batches
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import (
    advice,
    file_and_line,
    first_places,
    label,
    more_places,
    new_findings,
    outcome_word,
    sentence,
    short,
    verdict,
    where,
)
from link_harvest.text.words import clipped, counted

# Of each kind, so many findings are shown with their places, and so many in all; the others get a line each.
_IN_FULL = {"error": 8, "warning": 5, "notice": 3}
_LISTED = {"error": 50, "warning": 25, "notice": 10}
_FEW = 10
_PLACES = 3
_BUSIEST_PAGES = 3
_SENTENCE_CHARS = 90
_MAX_PART_CHARS = 1000
_STYLES = {"error": "1;31", "warning": "1;33", "notice": "1;36", "good": "1;32", "bold": "1", "faint": "2"}


def text_report(report: ReportData) -> Iterator[bytes]:
    for lines in batches(_TextReport(report).lines()):
        yield "".join(f"{line}\n" for line in lines).encode()


class _TextReport:
    def __init__(self, report: ReportData) -> None:
        self._report = report
        self._kinds: Counter[FindingKind] = Counter()

    def lines(self) -> Iterator[str]:
        if self._report.hint:
            yield from (self._styled(self._report.hint, "bold"), "")
        sections = groupby(folded_findings(self._report), lambda group: (group[0].severity, group[0].kind))
        for (severity, kind), findings in sections:
            meaning = KINDS[kind].meaning
            yield f"{self._styled(f'{severity}: {kind}', severity)}  {self._styled(meaning, 'faint')}"
            yield from self._section(findings)
            yield ""
        yield from self._summary()

    def _section(self, findings: Iterable[tuple[SiteFinding, int]]) -> Iterator[str]:
        folded = 0
        for number, (finding, count) in enumerate(findings):
            self._kinds[finding.kind] += count
            if number < _IN_FULL[finding.severity]:
                yield from self._in_full(finding)
            elif number < _LISTED[finding.severity]:
                yield self._in_brief(finding, count)
            else:
                folded += count
        if folded:
            yield self._styled(f"  and {folded:,} more; --output csv or html lists all", "faint")

    def _errors_by_page(self) -> Counter[str]:
        """Counts the errors that lie on one page alone, folded or not."""
        errors = takewhile(lambda finding: finding.severity == "error", new_findings(self._report))
        places = (finding.occurrences[0] for finding in errors if finding.page_count == 1 and finding.occurrences)
        return Counter(file_and_line(place)[0] or short(place.source_url or "", self._report) for place in places)

    def _in_full(self, finding: SiteFinding) -> Iterator[str]:
        repeats_heading = finding.message == KINDS[finding.kind].meaning
        yield f"  {self._subject(finding)}" + ("" if repeats_heading else f"  {self._styled(finding.message)}")
        places = first_places(finding, _PLACES)
        better, replacements = advice(finding, places, self._report)
        if better:
            yield f"      try {self._styled(better, 'good')}"
        for place, replacement in zip(places, replacements, strict=True):
            context = sentence(place, _SENTENCE_CHARS)
            line = f"      {self._styled(where(place, self._report))}  {self._styled(label(place))}"
            yield f"{line}  {self._styled('in: ' + context, 'faint')}" if context else line.rstrip()
            if replacement:
                yield f"          try {self._styled(replacement, 'good')}"
        if rest := more_places(finding, len(places)):
            yield self._styled(f"      {rest}", "faint")

    def _in_brief(self, finding: SiteFinding, count: int) -> str:
        parts, first = [self._subject(finding)], first_places(finding, 1)
        if first:
            parts += [counted(count, "URL")] if count > 1 else []
            rest = finding.occurrence_count - 1
            parts += [str(finding.error or finding.status)] if finding.error or (finding.status or 0) >= 400 else []
            parts.append(self._styled(where(first[0], self._report) + (f" +{rest:,}" if rest else "")))
        if finding.kind == "crawl-trap" or not (first or finding.message == KINDS[finding.kind].meaning):
            parts.append(self._styled(finding.message))
        if count == 1 and (better := advice(finding, first, self._report)[0]):
            parts.append(f"try {self._styled(better, 'good')}")
        return "  " + "  ".join(parts)

    def _subject(self, finding: SiteFinding) -> str:
        is_whole_file = finding.file and not finding.occurrences
        return self._styled(
            finding.file if finding.file and is_whole_file else short(finding.url, self._report), "bold"
        )

    def _summary(self) -> Iterator[str]:
        report = self._report
        yield from (self._styled(note, "faint") for note in report.notes)
        if sum(self._kinds.values()) > _FEW:
            if not report.move:  # a comparison folds many URLs into one finding, and counts them in its notes
                yield "By kind: " + ", ".join(f"{count:,} {kind}" for kind, count in self._kinds.items()) + "."
            ranked = sorted(self._errors_by_page().items(), key=lambda item: (-item[1], item[0]))[:_BUSIEST_PAGES]
            busiest = [f"{page} ({count:,})" for page, count in ranked if count >= _PLACES]
            if busiest:
                yield self._styled(f"Most errors are in: {', '.join(busiest)}.")
        yield self._styled(f"{verdict(report)}.", "good" if outcome_word(report) == "Passed" else "error")

    def _styled(self, text: str, style: str | None = None) -> str:
        """All text from a page passes through here."""
        plain = clipped(one_line(text), _MAX_PART_CHARS)
        return f"\x1b[{_STYLES[style]}m{plain}\x1b[0m" if style and self._report.colour else plain
