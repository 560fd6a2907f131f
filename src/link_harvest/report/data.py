"""Holds what the reports of `check` and `compare` are written from."""

from collections.abc import Collection, Sequence
from typing import Self

import msgspec

from link_harvest.audit.graph import graph_of
from link_harvest.audit.indexing import Indexability
from link_harvest.findings.store import UnlistedPlaces
from link_harvest.model.comparison import PageVerdict
from link_harvest.model.findings import CheckSummary, FailOn, SiteFinding
from link_harvest.model.views import NotIndexable
from link_harvest.sites.stored import site_of
from link_harvest.store.graph import documents_of_kind
from link_harvest.store.reader import RunReader


class PageSummary(msgspec.Struct, frozen=True, gc=False):
    """A page's title and its place in the link graph."""

    url: str
    title: str | None = None
    click_depth: int | None = None
    inlinks: int = 0
    indexable: bool | None = None
    not_indexable_because: NotIndexable | None = None
    file: str | None = None


class SiteOverview(msgspec.Struct, frozen=True):
    """The time, pages and folder of a run, for the HTML report."""

    time: str
    pages: list[PageSummary]
    folder: str | None = None  # the checked folder, which is left out of its files' paths

    @classmethod
    def of(cls, run: RunReader) -> Self:
        links, index, pages = graph_of(run), Indexability(run), []
        for page in documents_of_kind(run, "page"):
            facts, why_not = page.facts, index.why_not(page.url, page.facts)
            indexable = index.is_indexable(page)
            depth, inlinks = links.depths.get(page.id), links.inlinks[page.id]
            pages.append(PageSummary(page.url, facts.title, depth, inlinks, indexable, why_not, page.file))
        return cls(run.header.started, pages, site_of(run).shown_root)


class Move(msgspec.Struct, frozen=True):
    """The old site and the verdicts on its URLs, in the report of a comparison."""

    old_root: str
    pages: Sequence[PageVerdict]
    old_overview: SiteOverview | None = None


class ReportData(msgspec.Struct, frozen=True, kw_only=True):
    """The input of every report format."""

    command: str
    subject: str  # what was judged, as typed
    root: str  # the site's URL; text and Markdown leave its origin out of URLs
    ok: bool
    fail_on: FailOn
    summary: CheckSummary
    findings: Sequence[SiteFinding]  # new before known, then worst first; may be read from disk at each pass
    notes: Sequence[str] = ()  # sentences on what was read and what was not
    hint: str | None = None  # the likely cause of many findings, which a report says first
    down_hosts: Collection[str] = ()  # the origins of other hosts on which every request failed
    unlisted: UnlistedPlaces = msgspec.field(default_factory=UnlistedPlaces)
    overview: SiteOverview
    move: Move | None = None
    colour: bool = False  # for a terminal
