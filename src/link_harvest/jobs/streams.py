"""Streams the results of the jobs that read single pages, and turns such a stream into a call."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.errors import TotalTimeoutError
from link_harvest.extraction.batch import Batch
from link_harvest.extraction.inputs.opening import Inputs, followed_by, with_listed
from link_harvest.extraction.reading import PageProcessor, PageReader
from link_harvest.extraction.tasks import ParseScheduler, ParseTask
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LinkType
from link_harvest.options.extracting import ExtractManyOptions, ReadingOptions, encoding_label

if TYPE_CHECKING:
    from link_harvest.retrieve.fetcher import Fetcher

Result = TypeVar("Result")


class Verifier(Protocol):
    """Requests the links of a page's result, for --verify."""

    async def verify(self, result: Any, fetcher: "Fetcher", actions: frozenset[str], /) -> Any: ...

    async def close(self) -> None: ...


def reader_for(options: ReadingOptions, types: frozenset[LinkType], **parsing: Any) -> PageReader:
    """`parsing` holds further fields of `ParseOptions`."""
    base = urls.resolve_web(options["base_url"]) if options["base_url"] else None
    shared = ParseOptions(
        base_url=base and urls.without_credentials(base),
        types=types,
        max_links=options["max_page_links"],
        for_run=False,
    )
    encoding = options.get("encoding")
    return PageReader(
        replace(shared, **parsing), options["input_format"], encoding_label(str(encoding)) if encoding else None
    )


async def page_stream(
    session: Session,
    inputs: Inputs,
    options: ExtractManyOptions,
    processor: PageProcessor[Any],
    pack: Callable[[Any], Any] | None,
    verifier: Verifier | None,
    in_process: bool,
) -> AsyncGenerator[Any, None]:
    """Yields each page's result, or what `pack` makes of it. That runs in the workers unless there is a verifier."""
    if isinstance(inputs, AsyncIterable):
        inputs = followed_by(inputs, with_listed(session, (), options["input_list"]))
    else:
        inputs = with_listed(session, inputs, options["input_list"])
    task = ParseTask(processor, None if verifier else pack, options["max_page_bytes"])
    scheduler = ParseScheduler(None if in_process else await session.parsers(options), task)
    batch = Batch(session, options, scheduler, options["url"], options["via_url"] if options["via"] else None)
    try:
        async with aclosing(batch.results(inputs)) as results:
            async for outcome, url in results:
                if verifier is None:
                    yield outcome.result
                    continue
                fetcher = batch.fetchers.for_url(url) if url else batch.fetchers.for_local_pages()
                verified = await verifier.verify(outcome.result, fetcher, outcome.actions)
                yield pack(verified) if pack else verified
    finally:
        if verifier:
            await verifier.close()


async def only_result(results: AsyncGenerator[Result, None], total_timeout: float | None) -> Result:
    async with within_total_timeout(total_timeout), aclosing(results):
        return await anext(results)


async def until_timeout(results: AsyncGenerator[Result, None], seconds: float | None) -> AsyncGenerator[Result, None]:
    """A timeout cannot span a `yield`, so each step gets what is left of it."""
    clock = asyncio.get_running_loop().time
    started, left = clock(), seconds
    async with aclosing(results):
        while True:
            try:
                async with within_total_timeout(left):
                    result = await anext(results)
            except StopAsyncIteration:
                return
            except TotalTimeoutError:
                raise TotalTimeoutError(f"Not done within total_timeout ({seconds:g} s). Allow more time.") from None
            yield result
            left = None if seconds is None else max(0, seconds - (clock() - started))
