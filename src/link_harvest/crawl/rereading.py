"""Explains, on the workers, the pages that a crawl read only as far as it had to."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from link_harvest.crawl.pipeline import task_group
from link_harvest.store.reader import RunReader, reread_occurrences
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers


@asynccontextmanager
async def rereading(
    run: RunReader, parsers: Parsers | None, is_interrupted: Callable[[], bool]
) -> AsyncIterator[Callable[[int], None]]:
    """Gives a function that has a document explained while the block goes on. The block's end waits for them all.

    That makes the run's records cheap to get for those documents. It gives the same without this, but on one core.
    """
    waiting: asyncio.Queue[int | None] = asyncio.Queue()

    async def work() -> None:
        while parsers and (document_id := await waiting.get()) and not is_interrupted():
            if lacking := run.to_reread(document_id, "explanation"):
                with suppress(ParserCrashedError):
                    packed = await parsers.run(reread_occurrences, *lacking, "explanation")
                    run.store_explained(document_id, lacking[0], packed)

    async with task_group() as tasks:
        workers = [tasks.create_task(work()) for _ in range(parsers.capacity if parsers else 0)]
        yield waiting.put_nowait
        for _ in workers:
            waiting.put_nowait(None)
