"""A finished or interrupted comparison, as Python sees it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec

from link_harvest.audit.compare.comparison import Comparison
from link_harvest.client.results.rows import Rows
from link_harvest.model.comparison import PageVerdict, RuleStyle
from link_harvest.model.findings import FailOn, SiteFinding
from link_harvest.report.comparison import comparison_csv, with_faulty_pages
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
        fail_on: FailOn,
        rule_style: RuleStyle | None,
        overview: SiteOverview,
        *,
        interrupted: bool,
    ) -> None:
        gaps, found = comparison.old_gaps, comparison.new_findings
        self.summary = comparison.summary
        self.coverage = comparison.coverage
        self.pages = comparison.pages
        self.findings: Sequence[SiteFinding] = Rows(lambda: chain(gaps, found), lambda: len(gaps) + len(found))
        self.interrupted = interrupted
        self.ok = self.summary.passes(fail_on) and not interrupted
        self._comparison = comparison
        self._subject = subject
        self._fail_on = fail_on
        self._rule_style = rule_style
        self._overview = overview

    def report(
        self, output: str = "json", *, offset: int = 0, limit: int | None = None, colour: bool = False
    ) -> Iterator[bytes]:
        """Yields what the command prints. `offset` and `limit` choose among the pages and among the findings."""
        stop = None if limit is None else offset + limit
        pages = self.pages[offset:stop]
        if self._rule_style:
            return redirect_rules(pages, self._rule_style)
        findings = list(islice(self.findings, offset, stop)) if offset or stop is not None else self.findings
        if output == "json":
            return json_document(self._head() | {"findings": iter(findings), "pages": iter(pages)})
        if output == "csv":
            return comparison_csv(pages, findings)
        if output != "html":  # the other formats have no place for pages
            count = len(findings) + sum(page.severity is not None for page in pages)
            findings = Rows(partial(with_faulty_pages, findings, pages), lambda: count)
        return findings_report(self._report(findings, pages, colour), output)

    def redirect_rules(self, style: RuleStyle) -> str:
        """Returns the suggestions, as --suggest-redirects prints them."""
        return b"".join(redirect_rules(self.pages, style)).decode()

    def to_dict(self) -> dict[str, Any]:
        """Returns the JSON output."""
        whole = self._head() | {"findings": list(self.findings), "pages": self.pages}
        return msgspec.json.decode(msgspec.json.encode(whole), type=dict[str, Any])

    def _head(self) -> dict[str, object]:
        return {"ok": self.ok, "summary": self.summary, "coverage": self.coverage}

    def _report(self, findings: Sequence[SiteFinding], pages: list[PageVerdict], colour: bool) -> ReportData:
        return ReportData(
            command="compare",
            subject=self._subject,
            root=self._comparison.new_root,
            ok=self.ok,
            fail_on=self._fail_on,
            summary=self.summary,
            findings=findings,
            notes=self._comparison.notes,
            overview=self._overview,
            move=Move(self._comparison.old_root, pages),
            colour=colour,
        )

    def __repr__(self) -> str:
        return f"<CompareResult of {self._subject}: ok={self.ok}, {len(self.pages)} pages>"
