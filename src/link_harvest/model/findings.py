"""Defines the findings of `check` and `compare`. docs/reference defines each field and kind."""

from copy import copy
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from link_harvest.model.base import Value
from link_harvest.model.coverage import Coverage
from link_harvest.model.outcomes import ErrorKind, Redirect
from link_harvest.model.records import LinkRecord, Occurrence

Severity = Literal["error", "warning", "notice"]
FailOn = Literal["error", "warning", "never"]
CheckKind = Literal[
    "incomplete", "broken", "soft-404", "redirect-loop", "malformed-link", "forbidden-host", "missing-fragment",
    "wrong-type", "blocked", "redirect-to-home", "redirect-chain", "mixed-content",
    "permanent-redirect", "undefined-reference", "malformed-contact", "empty-src", "empty-anchor", "orphan-page",
    "crawl-trap", "unjudged",
]  # fmt: skip
AuditKind = Literal[
    "bad-canonical", "bad-hreflang", "bad-sitemap-entry", "internal-nofollow", "insecure-link", "missing-metadata",
    "duplicate-metadata", "duplicate-content", "missing-alt",
]  # fmt: skip
CompareKind = Literal["old-host", "deindexed", "content-changed", "metadata-lost", "anchor-lost"]
# `compare` shows a page's verdict as a finding in the formats that have no place for pages.
FindingKind = Literal[
    CheckKind, AuditKind, CompareKind, "lost", "wrong-target", "wrong-page", "unknown", "temporary-redirect"
]

# A kind and a destination. The site's own URLs have no host, so a baseline holds wherever the site is served.
Problem = tuple[str, str]

FAILING: dict[FailOn, tuple[Severity, ...]] = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


class SourceLocation(Value, frozen=True, omit_defaults=True, gc=False):
    """The file and line that a built page's link was written on."""

    file: str
    line: int
    column: int | None = None


def _always_written(default: Any = None) -> Any:
    """Declares a field that stays in the JSON at its default, although its class omits defaults."""
    return msgspec.field(default_factory=lambda: copy(default))


class _WholeRecord(LinkRecord, frozen=True, kw_only=True, gc=False):
    cited_by: list[str] = _always_written([])
    anchor_start: int | None = _always_written()
    page_number: int | None = _always_written()
    ignored: bool = _always_written(False)


class Place(_WholeRecord, frozen=True, omit_defaults=True, gc=False):
    """A link record, with the file that it stands in, its source, and the text to write in its place."""

    file: str | None = None
    source: SourceLocation | None = _always_written()
    replacement: str | None = _always_written()
    hreflang: str | None = None
    column: int | None = None


def place_of(link: Occurrence, url: str, observed_at: str, file: str | None, **more: Any) -> Place:
    return Place(**asdict(link.record(url, observed_at)), file=file, hreflang=link.hreflang, column=link.column, **more)


def whole_page(url: str, observed_at: str, file: str | None) -> Place:
    """Returns a place that has no link."""
    nothing = Occurrence.unexplained("", "link", "", None, None)
    nothing.internal = True
    return place_of(nothing, url, observed_at, file)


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


class LinkEdit(Value, frozen=True):
    """One link that `fix` changed, or that `diff` would."""

    file: str
    line: int
    old: str
    new: str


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
    """The coverage of a check: how much of the site was read, and how much went unchecked."""

    unchecked: int  # URLs that the site names and that were not requested, for whatever reason
    unchecked_external: int  # those of them that are on other hosts
    unjudged: int = 0  # links that only a build, a script or the code host can resolve
    ignored: int = 0  # links that a mark in the page or --ignore-url silences
    unread_files: int = 0  # documentation files in a format that has no reader
    cached: int = 0  # URLs whose result came from --cache
