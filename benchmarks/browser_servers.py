"""Measures what rendering on Playwright servers costs the coordinator, and so how many browser cores it can feed.

Run it as: scripts/isolated python benchmarks/browser_servers.py [--pages N] [--servers N]
"""

import argparse
import asyncio
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from bench import MANUALS
from servers import serving

from link_harvest.jobs.crawl import harvest
from link_harvest.jobs.loop import loop_factory
from link_harvest.jobs.session import Session
from link_harvest.workers import worker

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser_server import BrowserServer

_WARM_UP_PAGES = 20
_SAMPLE_SECONDS = 0.5


class Meter:
    """Adds up CPU time by part. A renderer's time is not passed on to a parent when it ends, so it is sampled."""

    def __init__(self, servers: list[BrowserServer]) -> None:
        self._servers = servers
        self._seconds: dict[tuple[str, int], float] = {}

    def read(self) -> Counter[str]:
        self._note("servers", (process for server in self._servers for process in server.processes()))
        self._note("children", filter(_is_driver_or_parser, psutil.Process().children()))
        self._note("main", [psutil.Process()])
        totals: Counter[str] = Counter()
        for (part, _), seconds in self._seconds.items():
            totals[part] += seconds
        return totals

    def _note(self, part: str, processes: Iterable[psutil.Process]) -> None:
        for process in processes:
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._seconds[part, process.pid] = times.user + times.system

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_SAMPLE_SECONDS)
            self.read()


def _is_driver_or_parser(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(mark in " ".join(process.cmdline()) for mark in ("run-driver", worker.__name__))
    return False


async def milliseconds_a_page(start: str, pages: int, servers: list[BrowserServer]) -> dict[str, float]:
    meter = Meter(servers)
    session = Session({"browser_url": [server.url for server in servers], "workers": 2, "log_level": "error"})
    watching = asyncio.ensure_future(meter.watch())
    try:
        for count in (_WARM_UP_PAGES, pages):
            before = meter.read()
            with await harvest(session, start=start, max_depth=None, max_pages=count, render="always") as run:
                rendered = run.coverage.pages_rendered
                if rendered < count * 0.9:
                    raise SystemExit(f"Only {rendered} of {count} pages were rendered.")
        return {part: seconds / rendered * 1000 for part, seconds in (meter.read() - before).items()}
    finally:
        watching.cancel()
        await session.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=150)
    parser.add_argument("--servers", type=int, default=2)
    arguments = parser.parse_args()
    print("| Manual | Servers | Main process | Parsers and drivers | Coordinator's share | Browser cores fed |")
    print("| --- " * 6 + "|")
    for name in ("Python", "SQLite"):
        with ExitStack() as parts:
            scratch = Path(parts.enter_context(tempfile.TemporaryDirectory()))
            site = parts.enter_context(serving(MANUALS[name].folder, scratch))
            servers = [parts.enter_context(BrowserServer()) for _ in range(arguments.servers)]
            with asyncio.Runner(loop_factory=loop_factory()) as runner:
                cost = runner.run(milliseconds_a_page(f"{site}/index.html", arguments.pages, servers))
        ours = cost["main"] + cost["children"]
        print(
            f"| {name} | {cost['servers']:.0f} ms | {cost['main']:.0f} ms | {cost['children']:.0f} ms "
            f"| {ours / (ours + cost['servers']):.0%} | {cost['servers'] / cost['main']:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
