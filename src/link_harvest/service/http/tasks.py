"""What the workers do for the routes. Each answer goes to a file, from which the service streams it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from link_harvest.client.jobs import check as check_job
from link_harvest.client.jobs import compare as compare_job
from link_harvest.client.jobs import crawl as crawl_job
from link_harvest.client.jobs import extract as extract_job
from link_harvest.client.jobs import resources as resources_job
from link_harvest.report.pages import page_report
from link_harvest.report.resources import resources_report
from link_harvest.report.rows import BYTE_ORDER_MARK
from link_harvest.service.http.job_files import load_inline_text, load_result, save_result
from link_harvest.service.workers.task import WorkerContext

RUN_FILE = "run.db"

Options = dict[str, Any]


class OutputOptions(msgspec.Struct, frozen=True, kw_only=True):
    """How to print a result."""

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


async def extract(context: WorkerContext, options: Options, layout: OutputOptions, answer: Path) -> None:
    if "html" in options:
        result = await extract_job.extract(context, workers=1, **options)
    else:
        result = await extract_job.extract_url(context, workers=1, **options)
    _write(answer, page_report(result, layout.output), layout)


async def list_resources(context: WorkerContext, options: Options, layout: OutputOptions, answer: Path) -> None:
    if "html" in options:
        found = await resources_job.extract_all_links(context, workers=1, **options)
    else:
        found = await resources_job.extract_all_links_from_url(context, workers=1, **options)
    _write(answer, resources_report(found, layout.output, group=layout.group), layout)


async def crawl(context: WorkerContext, options: Options, _: Path) -> None:
    (await crawl_job.harvest(context, progress=context.progress, **options)).close()


async def check(context: WorkerContext, options: Options, folder: Path) -> None:
    text = load_inline_text(folder)
    save_result(await check_job.check(context, baseline_text=text, progress=context.progress, **options), folder)


async def compare(context: WorkerContext, options: Options, folder: Path) -> None:
    text = load_inline_text(folder)
    save_result(
        await compare_job.compare(context, redirect_map_text=text, progress=context.progress, **options), folder
    )


async def print_crawl(context: WorkerContext, folder: Path, layout: OutputOptions, answer: Path) -> None:
    with await crawl_job.open_run(context, str(folder / RUN_FILE), **layout.view) as run:
        _write(answer, run.report(layout.output, offset=layout.offset, limit=layout.limit), layout)


async def print_audit(_: WorkerContext, folder: Path, layout: OutputOptions, answer: Path) -> None:
    result = load_result(folder)
    if layout.suggest_redirects:
        chunks = [result.redirect_rules(layout.suggest_redirects).encode()]
    elif layout.output == "baseline":
        chunks = [result.baseline().encode()]
    else:
        chunks = result.report(layout.output, offset=layout.offset, limit=layout.limit)
    _write(answer, chunks, layout)


def _write(answer: Path, chunks: Iterable[bytes], layout: OutputOptions) -> None:
    with answer.open("wb") as file:
        file.write(BYTE_ORDER_MARK if layout.excel and layout.format == "csv" else b"")
        file.writelines(chunks)
