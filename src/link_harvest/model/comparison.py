"""Defines the verdict of `compare` on each URL. See docs/reference."""

from typing import Literal

import msgspec
from msgspec.structs import force_setattr

from link_harvest.model.base import Value
from link_harvest.model.findings import CheckCoverage, CheckSummary, Severity
from link_harvest.model.outcomes import Redirect

Fault = Literal[
    "lost", "soft-404", "redirect-to-home", "redirect-loop", "wrong-target", "wrong-page", "unknown",
    "temporary-redirect", "redirect-chain",
]  # fmt: skip
Verdict = Literal[Fault, "removed", "redirected", "kept", "added"]
Role = Literal["page", "listing", "duplicate", "feed", "file"]
RuleStyle = Literal["nginx", "apache", "netlify", "csv"]

# Worst first, which is the order of `pages`. None is fine.
VERDICTS: dict[Verdict, Severity | None] = {
    "lost": "error",
    "soft-404": "error",
    "redirect-to-home": "error",
    "redirect-loop": "error",
    "wrong-target": "error",
    "wrong-page": "error",
    "unknown": "error",
    "temporary-redirect": "warning",
    "redirect-chain": "warning",
    "removed": None,
    "redirected": None,
    "kept": None,
    "added": None,
}
REACHED = ("kept", "redirected", "temporary-redirect", "redirect-chain")  # a visitor gets the content
WITHOUT_CONTENT = ("lost", "soft-404", "redirect-to-home", "redirect-loop", "wrong-page")  # these get a suggestion


class Suggestion(Value, frozen=True, gc=False):
    """The URL on NEW that best replaces an old one, with a score from 0.5 to 1."""

    url: str
    score: float


class PageVerdict(Value, frozen=True, kw_only=True, gc=False):
    """One URL of the old site or the redirect map, or a page that only the new site has."""

    old_url: str | None
    new_url: str  # what was requested
    verdict: Verdict
    status: int | None = None
    final_url: str | None = None
    redirects: list[Redirect] = msgspec.field(default_factory=list)
    inbound_links: int = 0
    suggestion: Suggestion | None = None
    expected_url: str | None = None  # by the redirect map
    title: str | None = None
    message: str
    role: Role = "page"
    visits: int | None = None  # by --urls
    text_kept: float | None = None  # the share of the old page's own text that the URL shows now
    severity: Severity | None = None  # the verdict's, unless --severity changes it

    def __post_init__(self) -> None:
        if self.severity is None:
            force_setattr(self, "severity", VERDICTS[self.verdict])


class CompareSummary(CheckSummary, frozen=True):
    """The counts of a comparison. Errors and warnings count both faulty pages and new findings."""

    verdicts: dict[Verdict, int] = msgspec.field(default_factory=dict)
    visits: int | None = None  # of all old URLs, by --urls
    visits_reached: int | None = None  # those of them whose URL still leads to its content


class CompareCoverage(Value, frozen=True):
    """The coverage of each side of a comparison."""

    old: CheckCoverage
    new: CheckCoverage
