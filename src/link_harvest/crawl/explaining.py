"""Works out, on the workers, the contexts of pages that a crawl parsed only for their references."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from link_harvest.store.reader import RunReader, explained_occurrences
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers


async def explain(run: RunReader, document_ids: Collection[int], parsers: Parsers) -> None:
    """Makes `run.occurrences` cheap for these documents. It gives the same without this, but on one core."""
    waiting = iter(document_ids)

    async def work() -> None:
        for document_id in waiting:
            if original := run.unexplained_bytes(document_id):
                with suppress(ParserCrashedError):
                    packed = await parsers.run(explained_occurrences, original.body, original.options)
                    run.store_explanation(document_id, packed)

    async with asyncio.TaskGroup() as tasks:
        for _ in range(parsers.capacity):
            tasks.create_task(work())
