"""Holds what the reports of `check` and `compare` are written from."""

from collections.abc import Collection, Sequence
from typing import Self

import msgspec

from link_harvest.findings.store import UnlistedPlaces
from link_harvest.model.comparison import PageVerdict
from link_harvest.model.findings import CheckSummary, FailOn, SiteFinding
from link_harvest.store import queries
from link_harvest.store.reader import RunReader


class SiteOverview(msgspec.Struct, frozen=True):
    """What the HTML report shows of a run besides its findings."""

    time: str
    pages: list[str]

    @classmethod
    def of(cls, run: RunReader) -> Self:
        return cls(run.header.started, queries.page_urls(run))


class Move(msgspec.Struct, frozen=True):
    """What a comparison adds to the report."""

    old_root: str
    pages: Sequence[PageVerdict]


class ReportData(msgspec.Struct, frozen=True, kw_only=True):
    """What every report format is written from."""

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
