"""From a request's options to orders for the workers, and from their work to a response."""

import itertools
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from link_harvest.errors import UsageError
from link_harvest.options.crawling import ViewOptions
from link_harvest.options.resolving import only
from link_harvest.service.failures import ServiceError
from link_harvest.service.http import orders
from link_harvest.service.http.answers import FileAnswer
from link_harvest.service.http.bodies import OUTPUTS
from link_harvest.service.http.orders import RUN_FILE, Layout, Options
from link_harvest.service.http.shelf import put_aside
from link_harvest.service.jobs import JOB_ID, Job
from link_harvest.service.office import Office
from link_harvest.service.targets import capped, require_addresses
from link_harvest.service.work.lane import Lane
from link_harvest.service.work.messages import Order

_PAGE_WORK = {"extract": orders.extract, "resources": orders.list_resources}
_SITE_WORK = {"crawl": orders.crawl, "check": orders.check, "compare": orders.compare}
# The keys that name a site, and the file in a job's folder that stands for it if it is another job's id.
_SITES = {"start": None, "target": RUN_FILE, "old": "old.db", "new": "new.db"}


class Desk:
    def __init__(self, office: Office) -> None:
        self._office = office
        self._numbers = itertools.count()

    async def read_page(self, command: str, options: Options) -> FileAnswer:
        if options.get("url") is None and "html" not in options:
            raise UsageError('Say which page to read: {"url": "https://example.com/"}, or {"html": "..."}.')
        layout = _take_layout(options)
        return await self._answer(self._office.pages, _PAGE_WORK[command], options, layout)

    def submit(self, command: str, options: Options, respell: Callable[[str], str]) -> Job:
        layout = replace(_take_layout(options), view=only(ViewOptions, options))
        earlier = self._earlier_runs(options)

        def order_for(folder: Path) -> Order:
            files = {key: str(folder / name) for key in earlier if (name := _SITES[key])}
            for key, path in files.items():
                _keep_copy(earlier[key], path)
            for key in (key for key in ("baseline", "redirect_map") if key in options):
                put_aside(folder, options.pop(key))
            if "target" not in files and "new" not in files:
                files["run"] = str(folder / RUN_FILE)
            given = capped(command, options, self._office.max_pages) | files
            return Order(_SITE_WORK[command], (given, folder), tuple(files.values()))

        job = self._office.jobs.submit(command, self._office.sites, order_for, respell)
        job.layout = layout
        return job

    async def result(self, job: Job, changes: Options) -> FileAnswer:
        """As the job's body asked for it, but for `changes`."""
        job.require_result()
        layout = _changed(job.kind, job.layout, changes)
        work = orders.print_crawl if job.kind == "crawl" else orders.print_audit
        try:
            return await self._answer(self._office.prints, work, job.folder, layout, str(job.folder / RUN_FILE))
        except ServiceError:
            self._office.jobs.find(job.id)  # if it was removed meanwhile, that is the cause
            raise

    async def _answer(self, lane: Lane, work: Any, subject: object, layout: Layout, *files: str) -> FileAnswer:
        path = self._office.folder / f"answer-{next(self._numbers)}"
        try:
            await lane.run(Order(work, (subject, layout, path), files))
            return FileAnswer(path, layout.format)
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def _earlier_runs(self, options: Options) -> dict[str, Path]:
        """For each key that names a job, that job's run. The others must be addresses."""
        runs = {}
        for key in (key for key in _SITES if key in options):
            texts = [options[key]] if isinstance(options[key], str) else options[key]
            if _SITES[key] is None or len(texts) != 1 or not JOB_ID.fullmatch(texts[0]):
                require_addresses(key, texts)
                continue
            job = self._office.jobs.find(texts[0])
            job.require_result()
            if job.kind == "compare":
                raise UsageError(f"{key} is the id of a comparison. Give that of a crawl or a check.")
            runs[key] = job.folder / RUN_FILE
        return runs


def _take_layout(options: Options) -> Layout:
    return Layout(
        **{name: options.pop(name) for name in Layout.__struct_fields__ if name in options and name != "view"}
    )


def _changed(kind: str, layout: Layout, changes: Options) -> Layout:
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
    return replace(layout, view=layout.view | view, **rest)


def _keep_copy(run: Path, copy: str) -> None:
    """The earlier job may expire before this one's turn."""
    try:
        os.link(run, copy)
    except OSError:
        shutil.copyfile(run, copy)
