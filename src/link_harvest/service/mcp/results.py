"""Defines the tools' results. Rows are briefer than the commands', since a model pays for every word."""

from typing import Literal

from msgspec import field

from link_harvest.model.base import Value
from link_harvest.model.citations import Evidence
from link_harvest.model.coverage import Coverage
from link_harvest.model.findings import CheckCoverage, CheckSummary, FindingKind, Severity
from link_harvest.model.outcomes import ErrorKind, Progress, SkipReason
from link_harvest.model.pages import Method, PageFinding, Verdict
from link_harvest.model.records import LinkType, Region
from link_harvest.model.resources import Resource


class PageRead(Value, frozen=True, kw_only=True, omit_defaults=True):
    url: str | None
    ok: bool
    method: Method
    link_count: int
    final_url: str | None = None  # only if it differs
    status: int | None = None
    title: str | None = None
    findings: list[PageFinding] = field(default_factory=list)


class PageLink(Value, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    anchor: str
    region: Region
    context: str | None = None  # only if it says more than the anchor
    heading: str | None = None
    type: LinkType = "link"
    rejected: str | None = None
    page: int | None = None  # with several pages: an index into them
    cited_by: list[str] = field(default_factory=list)
    page_number: int | None = None
    status: int | None = None
    final_url: str | None = None
    title: str | None = None
    fragment_found: bool | None = None
    verdict: Verdict | None = None
    error: ErrorKind | None = None


class CitedSource(Value, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    anchor: str
    claims: list[str]
    heading: str | None = None
    internal: bool | None
    status: int | None = None
    final_url: str | None = None
    title: str | None = None
    fragment_found: bool | None = None
    verdict: Verdict | None = None
    error: ErrorKind | None = None
    evidence: list[Evidence] = field(default_factory=list)
    more_claims: int = 0  # those left out for size
    page: int | None = None  # with several pages: an index into them


class SiteLink(Value, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    anchor: str | None
    depth: int
    link_count: int
    found_on: str | None = None  # unless no page links to it
    title: str | None = None  # only if it was read
    status: int | None = None
    final_url: str | None = None  # only after a redirect
    content_type: str | None = None  # only if it is not HTML
    error: ErrorKind | None = None
    skipped: SkipReason | None = None


class ProblemPlace(Value, frozen=True, kw_only=True, omit_defaults=True):
    page: str | None
    anchor: str
    line: int | None = None


class Problem(Value, frozen=True, kw_only=True, omit_defaults=True):
    kind: FindingKind
    severity: Severity
    url: str
    message: str
    occurrence_count: int
    status: int | None = None
    suggestion: str | None = None
    occurrences: list[ProblemPlace] = field(default_factory=list)


class Part(Value, frozen=True, kw_only=True, omit_defaults=True):
    """What is said of the whole stands only in the first part."""

    state: Literal["done", "running"]
    total: int
    offset: int
    next_cursor: str | None
    progress: Progress | None = None
    notes: list[str] = field(default_factory=list)


class LinksPart(Part, frozen=True, kw_only=True):
    """A page's links. `page` is an index into `pages`."""

    ok: bool | None = None
    pages: list[PageRead] = field(default_factory=list)
    links: list[PageLink]


class CitationsPart(Part, frozen=True, kw_only=True):
    """The sources that a page cites. `page` is an index into `pages`."""

    ok: bool | None = None
    pages: list[PageRead] = field(default_factory=list)
    citations: list[CitedSource]


class ResourcesPart(Part, frozen=True, kw_only=True):
    """A page's resources, ascending by URL."""

    resources: list[Resource]


class SitePart(Part, frozen=True, kw_only=True):
    """A site's URLs, nearest to the start first, or by their relevance to the query."""

    coverage: Coverage | None = None
    links: list[SiteLink]


class ProblemsPart(Part, frozen=True, kw_only=True):
    """A site's problems, worst first."""

    ok: bool | None = None
    summary: CheckSummary | None = None
    coverage: CheckCoverage | None = None
    findings: list[Problem]
