"""Splits an archive into byte ranges, which workers read themselves.

A worker has to guess where its range's first record begins, and a record may hold bytes that look like one. So each
guess is checked against where the range before it ended, and a wrong one is read again.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from link_harvest.clock import now
from link_harvest.extraction import tasks
from link_harvest.extraction.archives import Archive
from link_harvest.extraction.inputs.files import unreadable
from link_harvest.extraction.inputs.sources import FileSource
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.extraction.tasks import PageOutcomes, ParseScheduler, ParseStep
from link_harvest.model.pages import Page, PageFinding
from link_harvest.workers import ParserCrashedError

SLICE_BYTES = 1 << 19

_NO_PAGE = PageFinding(
    "content-invalid",
    "The archive holds no HTML or Markdown page.",
    "Give a WARC with response records; WAT and WET files have none.",
    1,
)


class ArchiveSteps:
    """Makes the steps that read one WARC archive."""

    def __init__(self, scheduler: ParseScheduler, name: str) -> None:
        self._scheduler = scheduler
        self._name = name
        self._read_at = now()
        self._page = Page(input=name, method="warc", observed_at=self._read_at)
        self._pages_seen = 0

    def of_file(self, source: FileSource) -> Iterator[ParseStep]:
        try:
            with Path(source.path).open("rb") as file:
                if not source.size or self._open(file).records.is_one_stream():
                    yield from self.of_stream(file)
                    return
        except OSError as error:
            yield partial(self._scheduler.pages, [unreadable(self._page, error.strerror)])
            return
        before = None
        for start in range(0, source.size, SLICE_BYTES):
            after: asyncio.Future[int] = asyncio.get_running_loop().create_future()
            yield partial(self._slice, source, start, min(source.size, start + SLICE_BYTES), before, after)
            before = after

    def of_stream(self, file: IO[bytes]) -> Iterator[ParseStep]:
        """Sends the pages to the workers, for an archive that they cannot read in parts."""
        archive = self._open(file)
        group: list[Retrieved] = []
        size = 0
        for page in archive.pages(0, archive.records.size):
            if size > SLICE_BYTES:
                yield partial(self._scheduler.pages, group)
                group, size = [], 0
            group.append(page)
            size += len(page.body) + 1024
        yield partial(self._scheduler.pages, group or [Retrieved(self._page, finding=_NO_PAGE)])

    def _open(self, file: IO[bytes]) -> Archive:
        return Archive(file, self._name, self._scheduler.task.max_bytes, self._read_at)

    async def _slice(
        self, source: FileSource, start: int, end: int, before: asyncio.Future[int] | None, after: asyncio.Future[int]
    ) -> PageOutcomes:
        guess = None
        if before:
            with suppress(ParserCrashedError, OSError):
                guess = await self._run(source, start, end, False)
            start = await before
        try:
            part = guess if guess and guess.first == start else await self._exact(source, start, end)
        except OSError as error:
            part = tasks.ArchiveSlice(
                start, source.size, await self._scheduler.pages([unreadable(self._page, error.strerror)])
            )
        self._pages_seen += len(part.outcomes)
        after.set_result(part.following)
        if end == source.size and not self._pages_seen:
            return await self._scheduler.pages([Retrieved(self._page, finding=_NO_PAGE)])
        return part.outcomes

    async def _exact(self, source: FileSource, start: int, end: int) -> tasks.ArchiveSlice:
        if start >= end:
            return tasks.ArchiveSlice(start, start, [])
        with suppress(ParserCrashedError):
            return await self._run(source, start, end, True)
        with Path(source.path).open("rb") as file:
            archive = self._open(file)
            outcomes = [await self._scheduler.page(page) for page in archive.pages(start, end)]
        return tasks.ArchiveSlice(start, archive.records.position, outcomes)

    async def _run(self, source: FileSource, start: int, end: int, exact: bool) -> tasks.ArchiveSlice:
        return await self._scheduler.run(
            tasks.process_slice, self._scheduler.task, source, start, end, exact, self._read_at
        )
