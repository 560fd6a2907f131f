"""Presents a finished or interrupted crawl to Python."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec

from link_harvest import urls
from link_harvest.audit import graph
from link_harvest.audit.coverage import coverage_of, crawl_gaps
from link_harvest.jobs.results.rows import Rows
from link_harvest.model.coverage import Coverage
from link_harvest.model.records import LinkRecord
from link_harvest.model.views import CrawledDestination, CrawledLink, CrawledPage
from link_harvest.options.crawling import Dedupe, View
from link_harvest.page.policies import Policies
from link_harvest.report.crawl import crawl_report
from link_harvest.store import links, views
from link_harvest.store.reader import RunReader


class Run(AbstractContextManager["Run"]):
    """A crawl's result, read from its run file as needed. Closing it removes a temporary file, not a named one."""

    def __init__(self, reader: RunReader, view: View, dedupe: Dedupe, policies: Policies) -> None:
        self.view = view
        self.dedupe = dedupe
        self.start = reader.header.start
        self.domain = reader.site.domain if reader.site else _first_host(reader.header.start)
        self.crawl_started = reader.header.started
        self.crawl_completed = reader.end.time if reader.end else None
        self._reader = reader
        self._policies = policies
        self._files = ExitStack()
        self._files.callback(reader.close)

    @property
    def path(self) -> Path | None:
        """The run file; None if it is temporary."""
        return self._reader.database.path

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of(self._reader, crawl_gaps(self._reader))

    @property
    def options(self) -> dict[str, Any]:
        """The `options` of the JSON output."""
        header = self._reader.header
        shown = {
            "maxDepth": "max_depth",
            "maxPages": "max_pages",
            "timeoutMs": "timeout_ms",
            "settleMs": "settle_ms",
            "userAgent": "user_agent",
        }
        options = {key: header.options.get(name) for key, name in shown.items()}
        return options | {"logLevel": header.log_level, "dedupe": self.dedupe, "start": self.start}

    @cached_property
    def links(self) -> Sequence[CrawledLink]:
        reader = self._reader
        if self.dedupe == "none":
            return Rows(lambda: links.each_occurrence(reader), lambda: links.count_occurrences(reader))
        merged = links.MergedLinks(reader, by_anchor=self.dedupe == "url")
        self._files.callback(merged.close)
        return Rows(merged.__iter__, lambda: merged.count)

    @cached_property
    def observations(self) -> Sequence[LinkRecord]:
        reader, policies = self._reader, self._policies
        return Rows(lambda: views.observations(reader, policies), lambda: views.count_observations(reader))

    @cached_property
    def destinations(self) -> Sequence[CrawledDestination]:
        reader = self._reader
        return Rows(lambda: views.destinations(reader), reader.count_targets)

    @cached_property
    def pages(self) -> Sequence[CrawledPage]:
        reader, count = self._reader, self.coverage.pages_read
        return Rows(lambda: graph.pages(reader), lambda: count)

    @property
    def count(self) -> int:
        """How many rows the chosen view has."""
        return len(getattr(self, self.view))

    def report(self, output: str = "json", *, offset: int = 0, limit: int | None = None) -> Iterator[bytes]:
        """What the command prints, in pieces: all rows of the chosen view, or `limit` of them from `offset` on."""
        return crawl_report(self._envelope, self.view, self.dedupe, getattr(self, self.view), output, offset, limit)

    def to_dict(self) -> dict[str, Any]:
        """The JSON output. Unlike the sequences, it holds every row in memory."""
        return msgspec.json.decode(b"".join(self.report()), type=dict[str, Any])

    def _envelope(self) -> dict[str, object]:
        return {
            "start": self.start,
            "domain": self.domain,
            "options": self.options,
            "count": self.count,
            "crawlStarted": self.crawl_started,
            "crawlCompleted": self.crawl_completed,
            "coverage": self.coverage,
        }

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Run of {self.domain}>"


def reader_of(run: Run) -> RunReader:
    """Returns a run's reader, for the jobs that judge it. A method would be public."""
    return run._reader


def _first_host(start: list[str]) -> str | None:
    url = urls.resolve_web(start[0])
    return urls.hostname(url) if url else None
