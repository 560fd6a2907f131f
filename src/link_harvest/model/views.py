"""Defines the rows of a run's views. docs/reference/fields.md describes each field."""

from typing import Literal

from link_harvest.model.base import Value
from link_harvest.model.outcomes import ErrorKind, Redirect, RenderReason, SkipReason

NotIndexable = Literal["noindex", "unavailable-after", "robots-txt", "canonical"]


class AnchorText(Value, frozen=True, gc=False):
    """One anchor text of a merged link, with how often and where it is used."""

    text: str | None
    count: int
    discovered_on: list[str]


class CrawledLink(Value, frozen=True, omit_defaults=True, gc=False):
    """An in-scope link, or several merged, with its destination's response. JSON leaves out what is not known."""

    url: str
    discovered_on: list[str]
    discovery_count: int
    depth: int
    anchor_text: str | None
    anchor_texts: list[AnchorText]
    final_url: str | None = None
    status: int | None = None
    content_type: str | None = None
    skipped: SkipReason | None = None
    error: ErrorKind | None = None


class CrawledDestination(Value, frozen=True):
    """One URL that the crawl met, with its response or the reason why it was not requested."""

    fetch_key: str
    url: str
    in_scope: bool
    depth: int
    status: int | None
    final_url: str | None
    content_type: str | None
    redirects: list[Redirect]
    skipped: SkipReason | None
    error: ErrorKind | None
    detail: str | None


class CrawledPage(Value, frozen=True):
    """One page that the crawl read."""

    url: str
    depth: int
    status: int
    content_type: str | None
    title: str | None
    canonical_url: str | None
    encoding: str | None
    method: Literal["fetch", "render"]
    render_reason: RenderReason | None
    render_note: str | None
    sha256: str
    observed_at: str
    link_count: int
    click_depth: int | None = None  # None if no link leads to it from a start page
    inlinks: int = 0
    indexable: bool | None = None  # None in a run of format 1
    description: str | None = None
    h1: str | None = None
    bytes: int | None = None
    in_sitemap: bool | None = None  # None if no sitemap was read
    not_indexable_because: NotIndexable | None = None
    reached_from: str | None = None
