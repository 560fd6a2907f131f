"""A finished or interrupted comparison, as Python sees it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec.structs import replace

from link_harvest.audit.compare.comparison import Comparison
from link_harvest.jobs.results.rows import Rows
from link_harvest.model.comparison import PageVerdict, RuleStyle
from link_harvest.model.findings import SiteFinding
from link_harvest.options.comparing import CompareOptions
from link_harvest.report.comparison import comparison_csv, faulty_pages, headlines, merged
from link_harvest.report.data import Move, ReportData, SiteOverview
from link_harvest.report.formats import findings_report
from link_harvest.report.redirects import redirect_rules
from link_harvest.report.rows import json_document


class CompareResult:
    """The result of `compare`. `ok` says whether the gate passed. `pages` and `findings` are each worst first."""

    def __init__(
        self,
        comparison: Comparison,
        subject: str,
        options: CompareOptions,
        overviews: tuple[SiteOverview, SiteOverview],
        *,
        interrupted: bool,
    ) -> None:
        gaps, found = comparison.old_gaps, comparison.new.findings if comparison.new else []
        self.summary = comparison.summary
        self.coverage = comparison.coverage
        self.pages = comparison.pages
        self.findings: Sequence[SiteFinding] = Rows(lambda: chain(gaps, found), lambda: len(gaps) + len(found))
        self.interrupted = interrupted
        self.ok = self.summary.passes(options["fail_on"]) and not interrupted
        self._comparison = comparison
        self._subject = subject
        self._fail_on = options["fail_on"]
        self._rule_style, self._patterns = options["suggest_redirects"], options["patterns"]
        self._old_overview, self._overview = overviews

    def report(
        self, output: str = "json", *, offset: int = 0, limit: int | None = None, colour: bool = False
    ) -> Iterator[bytes]:
        """Yields what the command prints. `offset` and `limit` choose among the pages and among the findings."""
        stop = None if limit is None else offset + limit
        pages = self.pages[offset:stop]
        if self._rule_style:
            # A pattern is safe only if it was tried on every URL.
            pages = self.pages if self._patterns else pages
            return redirect_rules(pages, self._rule_style, self._comparison.rule_inputs, patterns=self._patterns)
        findings = list(islice(self.findings, offset, stop)) if offset or stop is not None else self.findings
        if output == "json":
            return json_document(self._head() | {"findings": iter(findings), "pages": iter(pages)})
        if output == "csv":
            return comparison_csv(pages, findings)
        if output != "html":  # the other formats have no place for pages
            faults = faulty_pages(pages, folded=output in ("text", "markdown"))
            count = len(findings) + len(faults)
            findings = Rows(partial(merged, faults, findings), lambda: count)
        return findings_report(self._report(findings, pages, colour), output)

    def redirect_rules(self, style: RuleStyle, *, patterns: bool | None = None) -> str:
        """Returns the suggestions, as --suggest-redirects prints them. `patterns` is as the job's by default."""
        patterns = self._patterns if patterns is None else patterns
        return b"".join(redirect_rules(self.pages, style, self._comparison.rule_inputs, patterns=patterns)).decode()

    def to_dict(self) -> dict[str, Any]:
        """Returns the JSON output."""
        whole = self._head() | {"findings": list(self.findings), "pages": self.pages}
        return msgspec.json.decode(msgspec.json.encode(whole), type=dict[str, Any])

    def _head(self) -> dict[str, object]:
        return {"ok": self.ok, "summary": self.summary, "coverage": self.coverage}

    def _report(self, findings: Sequence[SiteFinding], pages: list[PageVerdict], colour: bool) -> ReportData:
        new = self._comparison.new
        report = ReportData(
            command="compare",
            subject=self._subject,
            root=self._comparison.new_root,
            ok=self.ok,
            fail_on=self._fail_on,
            summary=self.summary,
            findings=findings,
            notes=[*headlines(self.summary, self.pages), *self._comparison.notes],
            overview=self._overview,
            move=Move(self._comparison.old_root, pages, self._old_overview),
            colour=colour,
        )
        return replace(report, hint=new.hint, down_hosts=new.down_hosts, unlisted=new.unlisted) if new else report

    def __repr__(self) -> str:
        return f"<CompareResult of {self._subject}: ok={self.ok}, {len(self.pages)} pages>"
