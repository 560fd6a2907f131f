"""Defines the findings of `check` and `compare`. docs/check.md defines each field and kind."""

from typing import Literal

import msgspec

from link_harvest.model.base import Value
from link_harvest.model.coverage import Coverage
from link_harvest.model.outcomes import ErrorKind, Redirect
from link_harvest.model.records import LinkRecord

Severity = Literal["error", "warning", "notice"]
FailOn = Literal["error", "warning", "never"]
CheckKind = Literal[
    "incomplete", "broken", "soft-404", "redirect-loop", "malformed-link", "forbidden-host", "missing-fragment",
    "blocked", "redirect-to-home", "redirect-chain", "mixed-content",
    "permanent-redirect", "undefined-reference", "malformed-contact", "empty-src", "empty-anchor", "orphan-page",
]  # fmt: skip
CompareKind = Literal["old-host", "deindexed", "content-changed", "metadata-lost", "anchor-lost"]
# `compare` shows a page's verdict as a finding in the formats that have no place for pages.
FindingKind = Literal[CheckKind, CompareKind, "lost", "wrong-target", "wrong-page", "unknown", "temporary-redirect"]

# A kind and a destination. The site's own URLs have no host, so a baseline holds wherever the site is served.
Problem = tuple[str, str]

FAILING: dict[FailOn, tuple[Severity, ...]] = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


class SourceLocation(Value, frozen=True, gc=False):
    """The file and line that a built page's link was written on."""

    file: str
    line: int


class Place(LinkRecord, frozen=True, omit_defaults=True, gc=False):
    """A link record; in a folder, also the file that it stands in."""

    file: str | None = None
    # With a factory these two stay in the JSON when they are null, which `file` does not.
    source: SourceLocation | None = msgspec.field(default_factory=lambda: None)
    replacement: str | None = msgspec.field(default_factory=lambda: None)


class SiteFinding(Value, frozen=True, kw_only=True):
    """One cause, with its places."""

    kind: FindingKind
    severity: Severity
    url: str
    status: int | None = None
    error: ErrorKind | None = None
    message: str
    redirects: list[Redirect] = msgspec.field(default_factory=list)
    suggestion: str | None = None
    known: bool = False
    file: str | None = None  # where the finding is about a whole file, as an orphan is
    occurrence_count: int = 0
    page_count: int = 0
    occurrences: list[Place] = msgspec.field(default_factory=list)
    failing_since: str | None = None
    last_ok: str | None = None

    def fails(self, fail_on: FailOn) -> bool:
        return not self.known and self.severity in FAILING[fail_on]


class CheckSummary(Value, frozen=True):
    """The counts of findings. The first three count new ones only."""

    errors: int = 0
    warnings: int = 0
    notices: int = 0
    known: int = 0
    fixed: int = 0

    def passes(self, fail_on: FailOn) -> bool:
        counts = {"error": self.errors, "warning": self.warnings, "notice": self.notices}
        return not any(counts[severity] for severity in FAILING[fail_on])


class CheckCoverage(Coverage, frozen=True):
    """How much of the site was read, and how much of it went unchecked."""

    unchecked: int  # URLs that the site names and that were not requested, for whatever reason
    unchecked_external: int  # those of them that are on other hosts
    unjudged: int = 0  # links that only a build, a script or the code host can resolve
    ignored: int = 0  # links that a mark in the page or --ignore-url silences
    cached: int = 0  # URLs whose result came from --cache
