"""Turns a request's options into worker tasks, and their output into a response."""

import itertools
import os
import shutil
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from link_harvest.errors import UsageError
from link_harvest.options.checking import defaults_for
from link_harvest.options.crawling import ViewOptions
from link_harvest.options.resolving import only
from link_harvest.phrases import Spelling
from link_harvest.service.errors import ServiceError
from link_harvest.service.forms import capped, require_urls
from link_harvest.service.http import tasks
from link_harvest.service.http.bodies import OUTPUTS
from link_harvest.service.http.job_files import save_inline_files
from link_harvest.service.http.responses import ResultFileResponse
from link_harvest.service.http.tasks import RUN_FILE, Options, OutputOptions
from link_harvest.service.jobs import JOB_ID, Submission
from link_harvest.service.runtime import ServiceRuntime
from link_harvest.service.workers.queue import TaskQueue
from link_harvest.service.workers.task import WorkerTask

_PAGE_WORK = {"extract": tasks.extract, "citations": tasks.citations, "resources": tasks.list_resources}
_SITE_WORK = {"crawl": tasks.crawl, "check": tasks.check, "compare": tasks.compare, "changes": tasks.changes}
# The keys that name a site, and the file in a job's folder that stands for it if it is another job's id.
_SITES = {"start": None, "target": RUN_FILE, "old": "old.db", "new": "new.db"}


class JobDispatcher:
    """Turns the body of an HTTP request into a worker's task."""

    def __init__(self, runtime: ServiceRuntime) -> None:
        self._runtime = runtime
        self._numbers = itertools.count()

    async def read_page(self, command: str, options: Options) -> ResultFileResponse:
        if options.get("url") is None and "html" not in options:
            raise UsageError('Say which page to read: {"url": "https://example.com/"}, or {"html": "..."}.')
        printing = _take_output_options(options)
        return await self._respond(self._runtime.pages, _PAGE_WORK[command], options, printing)

    def submit(self, command: str, options: Options, spelling: Spelling) -> Submission:
        printing = replace(_take_output_options(options), view=only(ViewOptions, options))
        if command in ("check", "compare"):
            options = defaults_for(printing.output) | options
        earlier = self._earlier_runs(options)

        def task_for(folder: Path) -> WorkerTask:
            files = {key: str(folder / name) for key in earlier if (name := _SITES[key])}
            for key, path in files.items():
                _keep_copy(earlier[key], path)
            save_inline_files(folder, options)
            if "target" not in files and "new" not in files:
                files["run"] = str(folder / RUN_FILE)
            given = capped(command, options, self._runtime.max_pages) | files
            return WorkerTask(_SITE_WORK[command], (given, folder), tuple(files.values()))

        job = self._runtime.jobs.submit(command, self._runtime.sites, task_for, spelling)
        job.printing = printing
        return job

    async def result(self, job: Submission, changes: Options) -> ResultFileResponse:
        """Prints the result as the job's body requested it, but for `changes`."""
        job.require_result()
        printing = _changed(job.kind, job.printing, changes)
        work = tasks.print_crawl if job.kind == "crawl" else tasks.print_audit
        try:
            return await self._respond(self._runtime.prints, work, job.folder, printing, str(job.folder / RUN_FILE))
        except ServiceError:
            self._runtime.jobs.find(job.id)  # if it was removed meanwhile, that is the cause
            raise

    async def _respond(
        self, queue: TaskQueue, work: Any, subject: object, printing: OutputOptions, *files: str
    ) -> ResultFileResponse:
        path = self._runtime.folder / f"response-{next(self._numbers)}"
        try:
            await queue.run(WorkerTask(work, (subject, printing, path), files))
            return ResultFileResponse(path, printing.format)
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def _earlier_runs(self, options: Options) -> dict[str, Path]:
        """Returns the run of each key that names a job. The others must be URLs."""
        runs = {}
        for key in (key for key in _SITES if key in options):
            texts = [options[key]] if isinstance(options[key], str) else options[key]
            if _SITES[key] is None or len(texts) != 1 or not JOB_ID.fullmatch(texts[0]):
                require_urls(key, texts)
                continue
            job = self._runtime.jobs.find(texts[0])
            job.require_result()
            if job.kind == "compare":
                raise UsageError(f"{key} is the id of a comparison. Give that of a crawl or a check.")
            runs[key] = job.folder / RUN_FILE
            if not runs[key].exists():
                raise UsageError(f"{key} is the id of a job that crawled nothing. Give that of a crawl or a check.")
        return runs


def _take_output_options(options: Options) -> OutputOptions:
    return OutputOptions(
        **{name: options.pop(name) for name in OutputOptions.__struct_fields__ if name in options and name != "view"}
    )


def _changed(kind: str, printing: OutputOptions, changes: Options) -> OutputOptions:
    if changes.get("output", "json") not in OUTPUTS[kind]:
        raise UsageError(f"A {kind} has no output {changes['output']!r}. Choose from {', '.join(OUTPUTS[kind])}.")
    view = only(ViewOptions, changes)
    if view and kind != "crawl":
        raise UsageError("view and dedupe are for a crawl. Leave them out.")
    if "suggest_redirects" in changes and kind != "compare":
        raise UsageError("suggestRedirects is for a comparison. Leave it out.")
    rest = {name: value for name, value in changes.items() if name not in view}
    if "output" in rest:
        rest.setdefault("suggest_redirects", None)
    return replace(printing, view=printing.view | view, **rest)


def _keep_copy(run: Path, copy: str) -> None:
    """The earlier job may expire before this one's turn."""
    try:
        os.link(run, copy)
    except OSError:
        shutil.copyfile(run, copy)
