"""Handles one call of a tool: starts its job or finds it again, waits, and returns a part of the result."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from link_harvest.errors import UsageError
from link_harvest.model.outcomes import Progress
from link_harvest.service.forms import Form, capped
from link_harvest.service.jobs import Submission
from link_harvest.service.mcp.paging import StoredResult, cursor_for, read_cursor, rows_from
from link_harvest.service.mcp.tools import MOST_URLS, Tool
from link_harvest.service.runtime import ServiceRuntime
from link_harvest.service.workers.task import WorkerTask

_PROGRESS_SECONDS = 1


class ToolHandler:
    """Handles the calls of one tool."""

    def __init__(self, runtime: ServiceRuntime, tool: Tool, patience: float) -> None:
        self.tool = tool
        self.form = Form(tool.name, tool.fields(), max_pages=runtime.max_pages)
        self._runtime = runtime
        self._patience = patience

    async def call(
        self, arguments: Mapping[str, Any], report_progress: Callable[[Progress], Awaitable[None]]
    ) -> dict[str, Any]:
        # Models often fill an argument that they do not need with null or with nothing.
        given = {key: value for key, value in arguments.items() if value not in (None, "", [])}
        options = await asyncio.to_thread(self.form.read, given)
        cursor, limit = options.pop("cursor", None), options.pop("limit", None)
        job, offset = self._find(cursor) if cursor else (self._submit(options), 0)
        try:
            await self._wait(job, report_progress)
        except asyncio.CancelledError:
            job.cancel()
            raise
        if job.ended.is_set():
            job.require_result()
            return await self._part(job, offset, limit)
        waiting = {"state": "running", "total": 0, "offset": offset, "nextCursor": cursor_for(job.id, offset)}
        return waiting | {"progress": job.progress.to_dict(), self.tool.rows: []}

    def _submit(self, options: dict[str, Any]) -> Submission:
        tool, runtime, spelling = self.tool, self._runtime, self.form.spelling
        if "urls" in options and "html" in options:
            raise UsageError("html is one page. Give its URL as url, not urls.")
        if "urls" in options and "url" in options:
            options["urls"] = list(dict.fromkeys([options.pop("url"), *options["urls"]]))
        if not options.keys() & {"url", "urls", "html"}:
            raise UsageError("url is missing. Give a URL, as in https://example.com/")
        if len(options.get("urls", ())) > MOST_URLS:
            raise UsageError(f"urls has more than {MOST_URLS} URLs. Give them in several calls.")
        if tool.reads_a_site:
            options = capped(tool.command.name, options, runtime.max_pages)
        queue = runtime.sites if tool.reads_a_site else runtime.pages
        return runtime.jobs.submit(
            tool.name, queue, lambda folder: WorkerTask(tool.work, (options, folder), spelling=spelling), spelling
        )

    def _find(self, cursor: str) -> tuple[Submission, int]:
        job_id, offset = read_cursor(cursor)
        job = self._runtime.jobs.find(job_id)
        if job.kind != self.tool.name:
            raise UsageError(f"This cursor is from {job.kind}. Call that tool with it.")
        return job, offset

    async def _wait(self, job: Submission, report_progress: Callable[[Progress], Awaitable[None]]) -> None:
        reported = 0
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                while not job.ended.is_set():
                    if job.progress.done > reported:  # the protocol wants each report higher than the last
                        reported = job.progress.done
                        await report_progress(job.progress)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(job.ended.wait(), _PROGRESS_SECONDS)

    async def _part(self, job: Submission, offset: int, limit: int | None) -> dict[str, Any]:
        stored: StoredResult = job.value
        head = dict(stored.head) if offset == 0 else {}
        room = stored.part_bytes - len(msgspec.json.encode(head))
        rows = await asyncio.to_thread(rows_from, job.folder, offset, limit, room)
        end = offset + len(rows)
        following = cursor_for(job.id, end) if end < stored.total else None
        place = {"state": "done", "total": stored.total, "offset": offset, "nextCursor": following}
        return place | head | {self.tool.rows: rows}
