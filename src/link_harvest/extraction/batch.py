"""Turns inputs of every kind into results, in input order and with bounded concurrency."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from link_harvest import urls
from link_harvest.clock import now
from link_harvest.concurrency import cancel_all
from link_harvest.extraction.environment import Environment
from link_harvest.extraction.inputs.files import PipedArchive, is_archive
from link_harvest.extraction.inputs.opening import Input, Inputs, Opened, open_inputs
from link_harvest.extraction.inputs.sources import FileSource, WebSource
from link_harvest.extraction.reading import PageOutcome
from link_harvest.extraction.retrieved import Retrieved, failed
from link_harvest.extraction.tasks import PageOutcomes, ParseScheduler, ParseStep
from link_harvest.model.pages import Page
from link_harvest.options.extracting import ReadingOptions
from link_harvest.options.shared import ClientOptions

if TYPE_CHECKING:
    from link_harvest.extraction.anycrawler import ProviderReader
    from link_harvest.extraction.web import WebReader
    from link_harvest.retrieve.fetcher import Fetcher

log = logging.getLogger(__name__)


_CONCURRENT_URLS = 32
# Small files go to a worker together, since sending a step costs as much as reading one.
_GROUP_FILES = 32
_GROUP_BYTES = 1 << 19

_Results = AsyncGenerator[tuple[PageOutcome[Any], str | None], None]
_Started = tuple[asyncio.Task[PageOutcomes], str | None]


class Batch:
    """Reads the inputs of one call, and yields their results in order."""

    def __init__(
        self,
        session: Environment,
        options: ReadingOptions,
        scheduler: ParseScheduler,
        local_url: str | None,
        via: str | None = None,
    ) -> None:
        """`local_url` is the URL of local inputs; `via` is the URL of AnyCrawler, if URLs go through it."""
        self._session = session
        self._options = options
        self._scheduler = scheduler
        self._local_url = local_url
        self._via = via
        self._warned_of_unrendered = False
        given = (urls.resolve(text) for text in (local_url, options["base_url"]) if text)
        self.fetchers = Fetchers(session, options, [url for url in given if url])

    def results(self, inputs: Inputs) -> _Results:
        """Yields each page's outcome, with the URL that the user typed for it, if any."""
        return self._results_as_given(inputs) if isinstance(inputs, AsyncIterable) else self._results(inputs)

    async def _results_as_given(self, inputs: AsyncIterable[Input]) -> _Results:
        """No result waits for the next input, which a crawler may find only in that result."""
        started: asyncio.Queue[_Started | None] = asyncio.Queue()
        running: set[asyncio.Task[PageOutcomes]] = set()
        has_room = asyncio.Event()

        async def start_steps() -> None:
            async for given in inputs:
                with closing(self._steps([given])) as steps:
                    for step, url in steps:
                        running.add(task := asyncio.create_task(step()))
                        started.put_nowait((task, url))
                        while len(running) >= self._window(url):
                            has_room.clear()
                            await has_room.wait()

        starter = asyncio.create_task(start_steps())
        starter.add_done_callback(lambda _: started.put_nowait(None))
        try:
            while first := await started.get():
                task, url = first
                for outcome in await task:
                    yield outcome, url
                running.remove(task)
                has_room.set()
            await starter
        finally:
            await cancel_all([starter, *running])

    def _window(self, url: str | None) -> int:
        """Says how many steps may be under way after one that reads `url`."""
        return max(self._scheduler.capacity, _CONCURRENT_URLS if url else 1)

    async def _results(self, inputs: Iterable[Input]) -> _Results:
        pending: deque[_Started] = deque()
        steps = self._steps(inputs)
        window = 1
        try:
            while True:
                while len(pending) < window and (planned := next(steps, None)):
                    step, url = planned
                    pending.append((asyncio.create_task(step()), url))
                    window = self._window(url)
                if not pending:
                    return
                task, url = pending[0]
                for outcome in await task:
                    yield outcome, url
                pending.popleft()
        finally:
            await cancel_all(task for task, _ in pending)
            steps.close()

    def _steps(self, inputs: Iterable[Input]) -> Generator[tuple[ParseStep, str | None], None, None]:
        sources = open_inputs(self._session, inputs, self._local_url, self._options["max_page_bytes"])
        for source in _grouped(sources, 1 if self._options["render"] == "always" else _GROUP_FILES):
            if isinstance(source, WebSource):
                yield partial(self._url, source), source.url
            elif isinstance(source, list):
                yield partial(self._files, source), None
            else:
                self._cannot_render()
                yield from ((step, None) for step in self._unrenderable(source))

    def _unrenderable(self, source: Retrieved | FileSource | PipedArchive) -> Iterator[ParseStep]:
        if isinstance(source, Retrieved):
            yield partial(self._page, source)
            return
        from link_harvest.extraction.archive_steps import ArchiveSteps

        steps = ArchiveSteps(self._scheduler, source.name)
        if isinstance(source, FileSource):
            yield from steps.of_file(source)
        else:
            with source.file:
                yield from steps.of_stream(source.file)

    def _cannot_render(self) -> None:
        if self._options["render"] == "always" and not self._warned_of_unrendered:
            self._warned_of_unrendered = True
            log.warning("Only URLs and files can be rendered. Archives, pipes and bare HTML are read as they are.")

    async def _page(self, retrieved: Retrieved) -> PageOutcomes:
        return [await self._scheduler.page(retrieved)]

    async def _url(self, source: WebSource) -> PageOutcomes:
        if source.url is None:
            page = Page(input=source.name, method="fetch", observed_at=now())
            return await self._page(failed(page, "It is not a valid URL.", "Check its host and port."))
        if self._via:
            return [await self._provider.read(source.name, source.url)]
        return [await self._web.read(source.name, source.url, self.fetchers.for_url(source.url))]

    async def _files(self, files: list[FileSource]) -> PageOutcomes:
        mode = self._options["render"]
        if mode == "always":
            return [await self._web.render_file(file) for file in files]
        outcomes = await self._scheduler.files(files)
        for index, (file, outcome) in enumerate(zip(files, outcomes, strict=True)):
            # A lone saved page is read as it is; only in a site's folder are its scripts at hand.
            if mode == "auto" and file.site_root and outcome.render_reason and outcome.scripted:
                outcomes[index] = await self._web.render_file(file, outcome)
        return outcomes

    @cached_property
    def _web(self) -> "WebReader":
        from link_harvest.extraction.web import WebReader

        return WebReader(self._session, self._options, self._scheduler)

    @cached_property
    def _provider(self) -> "ProviderReader":
        from link_harvest.extraction.anycrawler import ProviderReader

        return ProviderReader(self._session, self._options, self._scheduler, self._via or "")


def _grouped(sources: Iterable[Opened], most: int) -> Iterator[Opened | list[FileSource]]:
    """Files that are pages come in lists, which start short so that the first result is soon there."""
    group: list[FileSource] = []
    size, length = 0, 1
    for source in sources:
        is_page_file = isinstance(source, FileSource) and not is_archive(source)
        if isinstance(source, FileSource) and is_page_file:
            group.append(source)
            size += source.size
        if group and (not is_page_file or len(group) >= length or size >= _GROUP_BYTES):
            yield group
            group, size, length = [], 0, min(most, length * 2)
        if not is_page_file:
            yield source
    if group:
        yield group


class Fetchers:
    """Keeps a fetcher for each origin that the user named, and one for local pages."""

    def __init__(self, session: Environment, options: ClientOptions, local_urls: list[str]) -> None:
        """`local_urls` are those that the user gave for local pages, resolved."""
        self._session = session
        self._options = options
        self._local_urls = tuple(local_urls)
        self._for = lru_cache(maxsize=256)(self._make)

    def for_url(self, typed_url: str) -> "Fetcher":
        return self._for((typed_url.removesuffix(urls.split(typed_url)[2]) + "/",))

    def for_local_pages(self) -> "Fetcher":
        return self._for(self._local_urls)

    def _make(self, typed_urls: tuple[str, ...]) -> "Fetcher":
        return self._session.fetcher(self._options, typed_urls)
