"""Defines the result of `citations`: the sources that a page cites, and for which claims. See docs/reference."""

from typing import Literal

from link_harvest.model.base import Value
from link_harvest.model.outcomes import ErrorKind
from link_harvest.model.pages import Page, PageFinding, Verdict, result_repr
from link_harvest.text.words import counted

EvidenceStatus = Literal["unchecked", "unrelated", "mismatch", "matched"]
UncheckedReason = Literal["unread", "no-text", "paywall", "language", "too-long", "no-claim"]


class Evidence(Value, frozen=True):
    """What a source has of one claim. `matched` means that the words are there, and not that the claim is true."""

    claim: str
    status: EvidenceStatus
    passage: str | None
    passage_url: str | None
    missing: list[str]
    reason: UncheckedReason | None

    @property
    def is_doubtful(self) -> bool:
        return self.status in ("unrelated", "mismatch")


class Citation(Value, frozen=True):
    """A URL that a page cites, with the sentences that cite it."""

    url: str
    anchor: str
    claims: list[str]
    heading: str | None
    internal: bool | None

    # The fields of `VerifiedCitation`, so that they can be read from any citation.
    @property
    def status(self) -> int | None:
        return None

    @property
    def final_url(self) -> str | None:
        return None

    @property
    def title(self) -> str | None:
        return None

    @property
    def fragment_found(self) -> bool | None:
        return None

    @property
    def verdict(self) -> Verdict | None:
        return None

    @property
    def error(self) -> ErrorKind | None:
        return None

    @property
    def evidence(self) -> list[Evidence]:
        return []


class VerifiedCitation(Citation, frozen=True):
    """A citation with what `verify` found at its URL."""

    status: int | None
    final_url: str | None
    title: str | None
    fragment_found: bool | None
    verdict: Verdict
    error: ErrorKind | None
    evidence: list[Evidence]


class CitationsResult(Value, frozen=True):
    """One page's citations. It is not `ok` if they should not be relied on; a broken source leaves it `ok`."""

    page: Page
    ok: bool
    findings: list[PageFinding]
    citations: list[Citation]

    def __repr__(self) -> str:
        return result_repr(self, self.page, self.ok, counted(len(self.citations), "citation"), self.findings)
