"""What the workers do for the routes. Each answer goes to a file, from which the service streams it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from link_harvest.client import checking, comparing, crawling
from link_harvest.client.pages import extracting, resources
from link_harvest.report.pages import page_report
from link_harvest.report.resources import resources_report
from link_harvest.report.rows import BYTE_ORDER_MARK
from link_harvest.service.http.shelf import shelve, text_put_aside, unshelve
from link_harvest.service.work.bench import Bench

RUN_FILE = "run.db"

Options = dict[str, Any]


class Layout(msgspec.Struct, frozen=True, kw_only=True):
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


async def extract(bench: Bench, options: Options, layout: Layout, answer: Path) -> None:
    if "html" in options:
        result = await extracting.extract(bench, workers=1, **options)
    else:
        result = await extracting.extract_url(bench, workers=1, **options)
    _write(answer, page_report(result, layout.output), layout)


async def list_resources(bench: Bench, options: Options, layout: Layout, answer: Path) -> None:
    if "html" in options:
        found = await resources.extract_all_links(bench, workers=1, **options)
    else:
        found = await resources.extract_all_links_from_url(bench, workers=1, **options)
    _write(answer, resources_report(found, layout.output, group=layout.group), layout)


async def crawl(bench: Bench, options: Options, _: Path) -> None:
    (await crawling.harvest(bench, progress=bench.progress, **options)).close()


async def check(bench: Bench, options: Options, folder: Path) -> None:
    text = text_put_aside(folder)
    shelve(await checking.check(bench, baseline_text=text, progress=bench.progress, **options), folder)


async def compare(bench: Bench, options: Options, folder: Path) -> None:
    text = text_put_aside(folder)
    shelve(await comparing.compare(bench, redirect_map_text=text, progress=bench.progress, **options), folder)


async def print_crawl(bench: Bench, folder: Path, layout: Layout, answer: Path) -> None:
    with await crawling.open_run(bench, str(folder / RUN_FILE), **layout.view) as run:
        _write(answer, run.report(layout.output, offset=layout.offset, limit=layout.limit), layout)


async def print_audit(_: Bench, folder: Path, layout: Layout, answer: Path) -> None:
    result = unshelve(folder)
    if layout.suggest_redirects:
        chunks = [result.redirect_rules(layout.suggest_redirects).encode()]
    elif layout.output == "baseline":
        chunks = [result.baseline().encode()]
    else:
        chunks = result.report(layout.output, offset=layout.offset, limit=layout.limit)
    _write(answer, chunks, layout)


def _write(answer: Path, chunks: Iterable[bytes], layout: Layout) -> None:
    with answer.open("wb") as file:
        file.write(BYTE_ORDER_MARK if layout.excel and layout.format == "csv" else b"")
        file.writelines(chunks)
