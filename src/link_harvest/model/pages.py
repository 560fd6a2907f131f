"""Defines the result of `extract`: the page, its links and its findings. See docs/reference."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import force_setattr

from link_harvest.model.base import Value
from link_harvest.model.documents import BaseSource
from link_harvest.model.outcomes import ErrorKind, Redirect, RenderReason, SkipReason
from link_harvest.model.records import LinkRecord
from link_harvest.phrases import Phrase
from link_harvest.text.words import counted

Method = Literal["fetch", "render", "anycrawler", "file", "warc", "inline"]
PageFindingKind = Literal[
    "retrieval-failure",
    "content-invalid",
    "task-invalid",
    "link-invalid",
    "record-incomplete",
    "duplicate-destination",
    "follow-up-failure",
    "load-more",
    "image-pages",
    "no-citations",
    "no-match",
    "missing-source",
    "unsupported-claim",
]
Verdict = Literal["ok", "moved", "broken", "soft-404", "blocked", "unknown"]

_LONGEST_NAME = 100
FAILING_KINDS: tuple[PageFindingKind, ...] = ("retrieval-failure", "content-invalid", "task-invalid")
# These leave a page `ok`, but say that links may be missing from its result.
WARNING_KINDS: tuple[PageFindingKind, ...] = ("load-more", "image-pages", "no-citations", "no-match", "missing-source")


class Page(Value, frozen=True, kw_only=True):
    """The page that was read: where it came from, how and when."""

    input: str | None
    requested_url: str | None = None
    final_url: str | None = None
    canonical_url: str | None = None
    base_url: str | None = None
    base_source: BaseSource | None = None
    status: int | None = None
    content_type: str | None = None
    encoding: str | None = None
    title: str | None = None
    method: Method
    render_reason: RenderReason | None = None
    sha256: str | None = None
    observed_at: str

    # The subclasses' fields, so that they can be read from any page.
    @property
    def render_note(self) -> str | None:
        return None

    @property
    def credits_used(self) -> int | float | None:
        return None

    @property
    def provider_links(self) -> Any:
        return None


class RenderedPage(Page, frozen=True, kw_only=True):
    """A page that was read in a browser."""

    render_note: str | None = None  # why the page was read before it was ready


class ProviderPage(Page, frozen=True, kw_only=True):
    """A page that was read through AnyCrawler."""

    credits_used: int | float | None = None
    provider_links: Any = None  # the provider's own list, untouched


class PageFinding(Value, frozen=True, omit_defaults=True, dict=True):
    """Something to know before using a page's links, with what to do about it."""

    kind: PageFindingKind
    message: str
    next_action: str
    count: int
    retryable: bool | None = None  # only a retrieval failure has it

    def __post_init__(self) -> None:
        # The field is plain text, which any encoder takes. The references are kept beside it.
        if isinstance(self.next_action, Phrase):
            vars(self)["_action"] = self.next_action
            force_setattr(self, "next_action", str(self.next_action))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.kind, self.message, action_of(self), self.count, self.retryable)


class TooLargeFinding(PageFinding, frozen=True):
    """The retrieval failure of a page that passed a limit."""


def action_of(finding: PageFinding) -> str:
    """Returns `next_action` with its references to options."""
    action: str = vars(finding).get("_action", finding.next_action)
    return action


class Destination(Value, frozen=True, gc=False):
    """A URL that one or more kept records lead to."""

    fetch_key: str
    transformations: list[str]
    internal: bool | None
    links: list[int]  # indexes into the result's links

    # The fields of `VerifiedDestination`, so that they can be read from any destination.
    @property
    def status(self) -> int | None:
        return None

    @property
    def final_url(self) -> str | None:
        return None

    @property
    def content_type(self) -> str | None:
        return None

    @property
    def canonical_url(self) -> str | None:
        return None

    @property
    def redirects(self) -> list[Redirect]:
        return []

    @property
    def error(self) -> ErrorKind | None:
        return None

    @property
    def skipped(self) -> SkipReason | None:
        return None

    @property
    def verdict(self) -> Verdict | None:
        return None


class VerifiedDestination(Destination, frozen=True, gc=False):
    """A destination with the response that `verify` got from it."""

    status: int | None
    final_url: str | None
    content_type: str | None
    canonical_url: str | None
    redirects: list[Redirect]
    error: ErrorKind | None
    skipped: SkipReason | None
    verdict: Verdict | None = None


class ExtractResult(Value, frozen=True):
    """One page's link records, destinations and findings. It is not `ok` if its links should not be relied on."""

    page: Page
    ok: bool
    findings: list[PageFinding]
    links: list[LinkRecord]
    destinations: list[Destination]

    @property
    def kept(self) -> list[LinkRecord]:
        """The records that no policy rejected."""
        return [link for link in self.links if link.rejection is None]

    def __repr__(self) -> str:
        return result_repr(self, self.page, self.ok, counted(len(self.links), "link"), self.findings)


def result_repr(result: object, page: Page, ok: bool, rows: str, findings: list[PageFinding]) -> str:
    """A notebook or an agent's shell prints a result whole, and all its rows would fill the screen."""
    name = (page.final_url or page.input or "a page")[:_LONGEST_NAME]
    kinds = ", ".join(dict.fromkeys(finding.kind for finding in findings))
    return f"<{type(result).__name__} of {name}: ok={ok}, {rows}{kinds and f', findings: {kinds}'}>"


class Contract(Value, frozen=True, kw_only=True):
    """The conditions that the kept records must meet for the result to be `ok`."""

    expect_anchor: Sequence[str] = ()  # part of an anchor, in any case
    expect_url: Sequence[str] = ()  # a regular expression, searched for in the resolved URL
    expect_region: Sequence[str] = ()
    min_links: int = 0
