"""Works out, on the workers, the contexts of pages that a crawl parsed only for their references."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from link_harvest.crawl.pipeline import task_group
from link_harvest.store.reader import RunReader, explained_occurrences
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers


@asynccontextmanager
async def explaining(
    run: RunReader, parsers: Parsers | None, is_interrupted: Callable[[], bool]
) -> AsyncIterator[Callable[[int], None]]:
    """Gives a function that has a document explained while the block goes on. The block's end waits for them all.

    That makes `run.occurrences` cheap for those documents. It gives the same without this, but on one core.
    """
    waiting: asyncio.Queue[int | None] = asyncio.Queue()

    async def work() -> None:
        while parsers and (document_id := await waiting.get()) is not None and not is_interrupted():
            if original := run.unexplained_bytes(document_id):
                with suppress(ParserCrashedError):
                    packed = await parsers.run(explained_occurrences, original.body, original.options)
                    run.store_explanation(document_id, packed)

    async with task_group() as tasks:
        workers = [tasks.create_task(work()) for _ in range(parsers.capacity if parsers else 0)]
        yield waiting.put_nowait
        for _ in workers:
            waiting.put_nowait(None)
