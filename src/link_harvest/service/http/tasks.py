"""Defines the routes' worker tasks. Each writes its response to a file, from which the service streams it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from link_harvest.jobs import changes as changes_job
from link_harvest.jobs import check as check_job
from link_harvest.jobs import citations as citations_job
from link_harvest.jobs import compare as compare_job
from link_harvest.jobs import crawl as crawl_job
from link_harvest.jobs import extract as extract_job
from link_harvest.jobs import resources as resources_job
from link_harvest.options.extracting import verifies
from link_harvest.report.citations import CitationPrinter
from link_harvest.report.pages import PagePrinter
from link_harvest.report.resources import resources_report
from link_harvest.report.rows import BYTE_ORDER_MARK
from link_harvest.service.http.job_files import load_inline_files, load_result, save_result
from link_harvest.service.workers.task import WorkerContext

RUN_FILE = "run.db"

Options = dict[str, Any]


class OutputOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The format and other options with which a result is printed."""

    output: str = "json"
    excel: bool = False
    offset: int = 0
    limit: int | None = None
    group: bool = False
    suggest_redirects: str | None = None
    view: Options = {}  # of ViewOptions

    @property
    def format(self) -> str:
        return self.suggest_redirects or self.output


async def extract(context: WorkerContext, options: Options, printing: OutputOptions, path: Path) -> None:
    if "html" in options:
        result = await extract_job.extract(context, workers=None, **options)
    else:
        result = await extract_job.extract_url(context, workers=None, **options)
    _write(path, PagePrinter(printing.output, verified=verifies(options)).report(result), printing)


async def citations(context: WorkerContext, options: Options, printing: OutputOptions, path: Path) -> None:
    page = (options.pop("html"), options.pop("url", None)) if "html" in options else options.pop("url")
    (result,) = [each async for each in citations_job.citations_many(context, [page], workers=None, **options)]
    _write(path, CitationPrinter(printing.output, verified=verifies(options)).report(result), printing)


async def list_resources(context: WorkerContext, options: Options, printing: OutputOptions, path: Path) -> None:
    if "html" in options:
        found = await resources_job.extract_all_links(context, workers=None, **options)
    else:
        found = await resources_job.extract_all_links_from_url(context, workers=None, **options)
    _write(path, resources_report(found, printing.output, group=printing.group), printing)


async def crawl(context: WorkerContext, options: Options, _: Path) -> None:
    (await crawl_job.harvest(context, progress=context.progress, **options)).close()


async def check(context: WorkerContext, options: Options, folder: Path) -> None:
    options |= load_inline_files(folder)
    save_result(await check_job.check(context, progress=context.progress, **options), folder)


async def compare(context: WorkerContext, options: Options, folder: Path) -> None:
    options |= load_inline_files(folder)
    save_result(await compare_job.compare(context, progress=context.progress, **options), folder)


async def changes(context: WorkerContext, options: Options, folder: Path) -> None:
    save_result(await changes_job.changes(context, progress=context.progress, **options), folder)


async def print_crawl(context: WorkerContext, folder: Path, printing: OutputOptions, path: Path) -> None:
    with await crawl_job.open_run(context, str(folder / RUN_FILE), **printing.view) as run:
        _write(path, run.report(printing.output, offset=printing.offset, limit=printing.limit), printing)


async def print_audit(_: WorkerContext, folder: Path, printing: OutputOptions, path: Path) -> None:
    result = load_result(folder)
    if printing.suggest_redirects:
        chunks = [result.redirect_rules(printing.suggest_redirects).encode()]
    elif printing.output == "baseline":
        chunks = [result.baseline().encode()]
    else:
        chunks = result.report(printing.output, offset=printing.offset, limit=printing.limit)
    _write(path, chunks, printing)


def _write(path: Path, chunks: Iterable[bytes], printing: OutputOptions) -> None:
    with path.open("wb") as file:
        file.write(BYTE_ORDER_MARK if printing.excel and printing.format == "csv" else b"")
        file.writelines(chunks)
