"""Defines the result of `check`."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from link_harvest.audit.baseline import baseline_text
from link_harvest.audit.check.judging import Judgement
from link_harvest.audit.fix.changes import unified_diff
from link_harvest.errors import OutputError
from link_harvest.model.findings import FailOn
from link_harvest.report.data import ReportData, SiteOverview
from link_harvest.report.formats import findings_report
from link_harvest.report.rows import json_document
from link_harvest.report.terminal import printable

FixMode = Literal["fix", "diff"]


class CheckResult:
    """The result of a check. `ok` says whether it passed, and `findings` is a lazy sequence, new and worst first."""

    def __init__(
        self, judgement: Judgement, subject: str, fail_on: FailOn, overview: SiteOverview, mode: FixMode | None = None
    ) -> None:
        self.summary = judgement.summary
        self.coverage = judgement.coverage
        self.findings = judgement.findings
        self.edits = [edit for change in judgement.changes for edit in change.edits]
        self._mode = mode
        self.ok = self.summary.passes(fail_on) and self.coverage.stopped_by != "interrupted"
        self._judgement = judgement
        self._subject = subject
        self._fail_on = fail_on
        self._overview = overview

    def report(
        self, output: str = "json", *, offset: int = 0, limit: int | None = None, colour: bool = False
    ) -> Iterator[bytes]:
        """Yields what the command prints, in chunks: all findings, or `limit` of them from `offset` on."""
        stop = None if limit is None else offset + limit
        findings = self.findings[offset:stop] if offset or stop is not None else self.findings
        if output == "json":
            head = {"ok": self.ok, "summary": self.summary, "coverage": self.coverage}
            edits = {"edits": iter(self.edits)} if self._mode else {}
            return json_document(head | {"findings": iter(findings)} | edits)
        if output == "text" and self._mode == "diff":
            return (
                map(_coloured, unified_diff(self._judgement.changes))
                if colour
                else unified_diff(self._judgement.changes)
            )
        report = ReportData(
            command="check",
            subject=self._subject,
            root=self._judgement.root,
            ok=self.ok,
            fail_on=self._fail_on,
            summary=self.summary,
            findings=findings,
            notes=self._judgement.notes,
            unlisted=self._judgement.unlisted,
            hint=self._judgement.hint,
            down_hosts=self._judgement.down_hosts,
            overview=self._overview,
            colour=colour,
        )
        return findings_report(report, output)

    def to_dict(self) -> dict[str, Any]:
        """Returns the JSON output. Unlike `findings`, it holds everything in memory."""
        return msgspec.json.decode(b"".join(self.report()), type=dict[str, Any])

    def diff(self) -> str:
        """Returns the edits of `fix` or `diff` as a unified diff."""
        return b"".join(unified_diff(self._judgement.changes)).decode(errors="replace")

    def baseline(self) -> str:
        """Returns today's problems, as --write-baseline stores them and `baseline_text` takes them."""
        if not self.coverage.complete:
            raise OutputError("An incomplete check gives no baseline. Remove the cause that its report names.")
        return baseline_text(self._judgement.problems)

    def __repr__(self) -> str:
        return f"<CheckResult of {self._subject}: ok={self.ok}, {len(self.findings)} findings>"


def _coloured(line: bytes) -> bytes:
    style = {b"-": "31", b"+": "32", b"@": "36"}.get(line[:1], "0")
    return f"\x1b[{style}m{printable(line.decode(errors='replace'))}\x1b[0m".encode()
