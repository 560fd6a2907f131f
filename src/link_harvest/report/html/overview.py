"""What the HTML report shows of a run besides its findings."""

from typing import Self

import msgspec

from link_harvest.store import queries
from link_harvest.store.reader import RunReader


class SiteOverview(msgspec.Struct, frozen=True):
    time: str
    pages: list[str]

    @classmethod
    def of(cls, run: RunReader) -> Self:
        return cls(run.header.started, queries.page_urls(run))
