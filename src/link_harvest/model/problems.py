"""What `check` and `compare` find wrong with a site. docs/check.md defines each field and kind."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from link_harvest.model.base import Value
from link_harvest.model.outcomes import ErrorKind, Redirect
from link_harvest.model.records import LinkRecord
from link_harvest.model.views import Coverage

Severity = Literal["error", "warning", "notice"]
FailOn = Literal["error", "warning", "never"]
CheckKind = Literal[
    "incomplete", "broken", "soft-404", "redirect-loop", "malformed-link", "forbidden-host", "missing-fragment",
    "blocked", "redirect-to-home", "redirect-chain", "mixed-content",
    "permanent-redirect", "empty-anchor", "orphan-page",
]  # fmt: skip
# `compare` adds `old-host`, and shows a page's verdict as a finding in the formats that have no place for pages.
ProblemKind = Literal[CheckKind, "old-host", "lost", "wrong-target", "unknown", "temporary-redirect"]


class KindFacts(NamedTuple):
    severity: Severity
    meaning: str


# Worst first, which is the order of every report.
KINDS: dict[ProblemKind, KindFacts] = {
    "incomplete": KindFacts("error", "Part of the site was not read."),
    "lost": KindFacts("error", "An address of the old site fails on the new one."),
    "wrong-target": KindFacts("error", "An old address does not lead where the redirect map says."),
    "unknown": KindFacts("error", "The new site could not be asked for an old address."),
    "broken": KindFacts("error", "The destination gives an error, or no answer."),
    "soft-404": KindFacts("error", "The destination answers 200, but with the page that any unknown path gets."),
    "redirect-loop": KindFacts("error", "The redirects never arrive at a page."),
    "malformed-link": KindFacts("error", "The link is not a URL that a browser can follow."),
    "forbidden-host": KindFacts("error", "The link names a host that must not appear on the site."),
    "missing-fragment": KindFacts("error", "The page exists, but has no element with that id."),
    "blocked": KindFacts("warning", "The destination turned the checker away, so it is unverified."),
    "redirect-to-home": KindFacts("warning", "The address of a page now leads to the home page."),
    "redirect-chain": KindFacts("warning", "The destination is two or more redirects away."),
    "temporary-redirect": KindFacts("warning", "An old address redirects, but not permanently."),
    "mixed-content": KindFacts("warning", "An https page loads a resource over http."),
    "old-host": KindFacts("warning", "Links still name the old site's host."),
    "permanent-redirect": KindFacts("notice", "The destination has moved for good."),
    "empty-anchor": KindFacts("notice", "The link has no text, alt text or label."),
    "orphan-page": KindFacts("notice", "No page links to this one."),
}
FAILING: dict[FailOn, tuple[Severity, ...]] = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


class Place(LinkRecord, frozen=True, omit_defaults=True, gc=False):
    """A link record; in a folder, also the file that it stands in."""

    file: str | None = None


class SiteFinding(Value, frozen=True, kw_only=True):
    """One cause, with its places."""

    kind: ProblemKind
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

    def fails(self, fail_on: FailOn) -> bool:
        return not self.known and self.severity in FAILING[fail_on]


class CheckSummary(Value, frozen=True):
    """The first three count new findings only."""

    errors: int = 0
    warnings: int = 0
    notices: int = 0
    known: int = 0
    fixed: int = 0

    def passes(self, fail_on: FailOn) -> bool:
        counts = {"error": self.errors, "warning": self.warnings, "notice": self.notices}
        return not any(counts[severity] for severity in FAILING[fail_on])


class CheckCoverage(Coverage, frozen=True):
    unchecked: int  # URLs that the site names and that were not requested, for whatever reason
    unchecked_external: int  # those of them that are on other hosts


class Sheet(msgspec.Struct, frozen=True, kw_only=True):
    """What every report format is written from."""

    command: str
    subject: str  # what was judged, as typed
    root: str  # the site's address; text and Markdown leave its origin out of URLs
    ok: bool
    fail_on: FailOn
    summary: CheckSummary
    findings: Sequence[SiteFinding]  # new before known, then worst first; may be read from disk at each pass
    notes: Sequence[str] = ()  # sentences on what was read and what was not
