"""Holds what HTTP and MCP share: a temporary folder, the workers, their queues and the jobs."""

import asyncio
from collections.abc import Mapping
from typing import Any

from link_harvest.options.serving import SESSION_OPTIONS
from link_harvest.service.jobs import Submissions
from link_harvest.service.scratch import ScratchFolder
from link_harvest.service.workers.pool import WorkerPool
from link_harvest.service.workers.queue import TaskQueue

_PAGES_AT_ONCE = 8
_PRINTS_AT_ONCE = 4
_MOST_WAITING_REQUESTS = 1000  # n8n sends a request for each of its items, all at once


class ServiceRuntime:
    """The workers, queues and jobs behind the HTTP service or the MCP server."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._scratch = ScratchFolder()
        self.folder = self._scratch.path
        self.is_closing = False
        self.max_pages: int = options["max_pages"]
        self.jobs = Submissions(self.folder, options["keep_results"])
        self._pool = pool = WorkerPool(self.folder, {name: options[name] for name in SESSION_OPTIONS})
        long: dict[str, Any] = {"seconds": options["job_timeout"], "flag": "--job-timeout"}
        short: dict[str, Any] = {"seconds": options["page_timeout"], "flag": "--page-timeout"}
        # Apart, so that neither a page nor a finished result ever waits behind crawls.
        self.sites = TaskQueue(pool, running=options["max_jobs"], waiting=options["max_waiting"], **long)
        self.pages = TaskQueue(pool, running=_PAGES_AT_ONCE, waiting=_MOST_WAITING_REQUESTS, **short)
        self.prints = TaskQueue(pool, running=_PRINTS_AT_ONCE, waiting=_MOST_WAITING_REQUESTS, **long)

    async def close(self) -> None:
        """Cancels all work, and leaves no process and no file. May be called twice."""
        self.is_closing = True
        await asyncio.gather(self.sites.close(), self.pages.close(), self.prints.close())
        await self._pool.close()
        await asyncio.to_thread(self._scratch.remove)
