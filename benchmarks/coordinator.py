"""What the coordinator can do when parsing costs it nothing: the bound on what any cluster can give a crawl."""

import asyncio
import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from link_harvest.jobs.crawl import harvest
from link_harvest.jobs.loop import loop_factory
from link_harvest.jobs.session import Session
from link_harvest.options.shared import ClientOptions


class Replay:
    """Parses each page once, and from then on returns the result from memory."""

    capacity = 16

    def __init__(self) -> None:
        self.results: dict[str, Any] = {}
        self.seconds = 0.0

    def expect(self, jobs: int) -> None:
        pass

    async def run(self, function: Callable[..., Any], *arguments: Any, isolated: bool = False) -> Any:
        url = arguments[1].url
        if url not in self.results:
            started = time.perf_counter()
            self.results[url] = function(*arguments)
            self.seconds += time.perf_counter() - started
        return self.results[url]


class ReplaySession(Session):
    replay = Replay()

    async def parsers(self, options: ClientOptions) -> Any:
        return self.replay


async def _crawl(start: str, file: Path) -> float:
    session, started = ReplaySession({}), time.perf_counter()
    with await harvest(session, start=start, max_depth=None, max_pages=1_000_000, render="never", run=file) as run:
        rate = run.coverage.pages_read / (time.perf_counter() - started)
    await session.close()
    file.unlink()
    return rate


def pages_per_second(start: str, scratch: Path, runs: int) -> tuple[float, float]:
    """Of the coordinator, which fetches from nginx and commits to a run file, and of one parser."""
    gc.set_threshold(100_000)  # as the command does
    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        _, *rates = (runner.run(_crawl(start, scratch / "run.db")) for _ in range(runs + 1))
    replay = ReplaySession.replay
    return statistics.median(rates), len(replay.results) / replay.seconds
