"""Turns a stream of page results into a call's result, within its `total_timeout`."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TypeVar

from link_harvest import urls
from link_harvest.client.session import within_total_timeout
from link_harvest.errors import TotalTimeoutError
from link_harvest.extraction.reading import PageReader
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LinkType
from link_harvest.options.extracting import ReadingOptions

Result = TypeVar("Result")


def reader_for(
    options: ReadingOptions, types: frozenset[LinkType], *, within: str | None = None, guess_base: bool = False
) -> PageReader:
    base = urls.resolve_web(options["base_url"]) if options["base_url"] else None
    reading = ParseOptions(
        base_url=base and urls.without_credentials(base),
        guess_base=guess_base,
        types=types,
        within=within,
        for_run=False,
        max_links=options["max_page_links"],
    )
    return PageReader(reading, options["input_format"])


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
