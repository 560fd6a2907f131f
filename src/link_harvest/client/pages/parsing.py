"""Handing pages to the parsers, so that one which kills its worker fails alone."""

from collections.abc import Callable, Coroutine
from typing import Any

from msgspec.structs import replace

from link_harvest.audit.evidence.reading import Verdict
from link_harvest.client.pages import work
from link_harvest.clock import now
from link_harvest.crawl.parsers.base import Arguments, ParserCrashedError, Parsers, Result
from link_harvest.retrieve.pages.files import file_page
from link_harvest.retrieve.pages.retrieved import Retrieved
from link_harvest.retrieve.pages.sources import FileSource

Verdicts = list[Verdict[Any]]
Job = Callable[[], Coroutine[Any, Any, Verdicts]]


class Parsing:
    def __init__(self, parsers: Parsers, task: work.Task) -> None:
        self.task = task
        self._parsers = parsers
        self._jobs = 0

    @property
    def capacity(self) -> int:
        return self._parsers.capacity

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        # Inputs come lazily, so their number is unknown. A batch is taken to go on for twice as long as it has.
        self._parsers.expect(2 * self._jobs)
        self._jobs += 1
        return await self._parsers.run(function, *arguments)

    async def page(self, retrieved: Retrieved) -> Verdict[Any]:
        if retrieved.finding:
            return self.task.run(retrieved)
        try:
            return await self.run(work.judge_page, self.task, replace(retrieved, body=b""), retrieved.body)
        except ParserCrashedError as error:
            return self.task.give_up(retrieved, str(error))

    async def pages(self, pages: list[Retrieved]) -> Verdicts:
        try:
            return await self.run(work.judge_pages, self.task, pages)
        except ParserCrashedError:
            return [await self.page(page) for page in pages]

    async def files(self, files: list[FileSource]) -> Verdicts:
        try:
            return await self.run(work.judge_files, self.task, files, now())
        except ParserCrashedError as error:
            if len(files) == 1:
                return [self.task.give_up(Retrieved(file_page(files[0], now())), str(error))]
            return [verdict for file in files for verdict in await self.files([file])]
