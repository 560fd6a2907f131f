"""Schedules parsing. Workers read files themselves, and send back results that are ready to print."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from link_harvest.clock import now
from link_harvest.errors import LinkHarvestError
from link_harvest.extraction.inputs.files import file_page, read_file
from link_harvest.extraction.inputs.sources import FileSource
from link_harvest.extraction.reading import PageOutcome, PageProcessor
from link_harvest.extraction.retrieved import Retrieved, failed
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Arguments, LocalParsers, Parsers, Result

PageOutcomes = list[PageOutcome[Any]]
ParseStep = Callable[[], Coroutine[Any, Any, PageOutcomes]]


class ParseTask(msgspec.Struct, frozen=True):
    """The work that is done on each page, in a form that can be sent to a worker."""

    processor: PageProcessor[Any]
    pack: Callable[[Any], Any] | None  # turns a result into what is sent back
    max_bytes: int

    def run(self, retrieved: Retrieved) -> PageOutcome[Any]:
        try:
            outcome = self.processor(retrieved)
        except LinkHarvestError:
            raise
        except Exception as error:  # one page in a million must not cost the others
            return self.failure(retrieved, f"the parser failed with {type(error).__name__}")
        return replace(outcome, result=self.pack(outcome.result)) if self.pack else outcome

    def failure(self, retrieved: Retrieved, cause: str) -> PageOutcome[Any]:
        action = "If memory is not short, this is a fault in link-harvest: please report it with the page."
        outcome = self.processor(failed(retrieved.page, f"No page: {cause}.", action))
        return PageOutcome(self.pack(outcome.result) if self.pack else outcome.result)


class ArchiveSlice(msgspec.Struct, frozen=True):
    """The pages of the records that begin within a range of an archive's bytes."""

    first: int  # where its first record was taken to begin
    following: int  # where the record after its last begins
    outcomes: list[PageOutcome[Any]]


def process_page(task: ParseTask, bodiless: Retrieved, body: bytes | str) -> PageOutcome[Any]:
    """The body is an argument of its own, because its size decides where this runs."""
    return task.run(replace(bodiless, body=body))


def process_pages(task: ParseTask, pages: list[Retrieved]) -> list[PageOutcome[Any]]:
    return [task.run(page) for page in pages]


def process_files(task: ParseTask, files: list[FileSource], observed_at: str) -> list[PageOutcome[Any] | Retrieved]:
    """A PDF is returned unparsed, since this may be running in the coordinator."""
    pages = (read_file(file, task.max_bytes, observed_at) for file in files)
    return [page if page.is_pdf else task.run(page) for page in pages]


def process_slice(task: ParseTask, source: FileSource, start: int, end: int, exact: bool, read_at: str) -> ArchiveSlice:
    """Unless `start` is known to be `exact`, the first record is searched for."""
    from link_harvest.extraction.archives import Archive

    with Path(source.path).open("rb") as file:
        archive = Archive(file, source.name, task.max_bytes, read_at)
        first = start if exact else archive.records.find(start, end)
        outcomes = [task.run(page) for page in archive.pages(first, end)]
        return ArchiveSlice(first, archive.records.position, outcomes)


class ParseScheduler:
    """Runs a `ParseTask` on pages, in this process or in workers."""

    def __init__(self, parsers: Parsers | None, task: ParseTask) -> None:
        """With no `parsers` the task runs in this process, as one must that holds the caller's own function."""
        self.task = task
        self._parsers = parsers or LocalParsers(1)
        self._steps = 0

    @property
    def capacity(self) -> int:
        return self._parsers.capacity

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, isolated: bool = False
    ) -> Result:
        # Inputs come lazily, so their number is unknown. A batch is taken to go on for twice as long as it has.
        self._parsers.expect(2 * self._steps)
        self._steps += 1
        return await self._parsers.run(function, *arguments, isolated=isolated)

    async def page(self, retrieved: Retrieved) -> PageOutcome[Any]:
        if retrieved.finding:
            return self.task.run(retrieved)
        try:
            # PDFium is native code, and a file that crashes it must not end this process.
            bodiless = replace(retrieved, body=b"")
            return await self.run(process_page, self.task, bodiless, retrieved.body, isolated=retrieved.is_pdf)
        except ParserCrashedError as error:
            if retrieved.is_pdf:
                message = "No page: the PDF crashes its parser, or needs too much memory."
                return self.task.run(failed(retrieved.page, message, "Export it again, or split it."))
            return self.task.failure(retrieved, str(error))

    async def pages(self, pages: list[Retrieved]) -> PageOutcomes:
        try:
            return await self.run(process_pages, self.task, pages)
        except ParserCrashedError:
            return [await self.page(page) for page in pages]

    async def files(self, files: list[FileSource]) -> PageOutcomes:
        try:
            outcomes = await self.run(process_files, self.task, files, now())
        except ParserCrashedError as error:
            if len(files) == 1:
                return [self.task.failure(Retrieved(file_page(files[0], now())), str(error))]
            return [outcome for file in files for outcome in await self.files([file])]
        return [await self.page(each) if isinstance(each, Retrieved) else each for each in outcomes]
