"""Timing whole commands side by side."""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_SAMPLE_SECONDS = 0.05


@dataclass
class Contender:
    name: str
    command: Sequence[object]
    did_the_job: Callable[[Path], bool]  # given the file with what it printed
    statuses: Sequence[int] = (0,)


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def race(title: str, contenders: list[Contender], runs: int, scratch: Path) -> dict[str, Cost]:
    """Runs them in turn, `runs` times over, and prints the medians. Each time is also given over that of the last."""
    costs: dict[str, list[Cost]] = {contender.name: [] for contender in contenders}
    for _ in range(runs):
        for contender in contenders:
            costs[contender.name].append(_measure(contender, scratch / "printed"))
    medians = {
        name: Cost(*(statistics.median(getattr(cost, part) for cost in each) for part in ("wall", "cpu", "megabytes")))
        for name, each in costs.items()
    }
    last = medians[contenders[-1].name].wall
    print(f"\n{title}\n\n| | Wall s | CPU s | Peak MB | Over the last |\n| --- | --- | --- | --- | --- |")
    for name, cost in medians.items():
        print(
            f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} | {cost.wall / last:.2f} |",
            flush=True,
        )
    return medians


def _measure(contender: Contender, printed: Path) -> Cost:
    ended = threading.Event()
    peaks = [0]

    def watch() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            peaks.append(sum(map(_resident_bytes, _tree(process.pid))))

    with printed.open("wb") as output, printed.with_suffix(".log").open("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in contender.command], stdout=output, stderr=log, cwd=printed.parent
        )
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in contender.statuses or not contender.did_the_job(printed):
            log.seek(0)
            raise SystemExit(
                f"{contender.name} did not do the whole job (status {process.returncode}).\n{log.read()[-2000:]}"
            )
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(peaks) / 1e6)


def _tree(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _tree(int(child))


def _resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def run_cases(cases: dict[str, Callable[[int, Path], None]], description: str | None) -> None:
    """Runs the cases that the command line names, each with the number of runs and a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(cases)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="how often each command runs (default: 3)")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.cases) - set(cases)):
        parser.error(f"unknown case {unknown[0]}; choose from {', '.join(cases)}")
    for name in arguments.cases or cases:
        with tempfile.TemporaryDirectory() as scratch:
            cases[name](arguments.runs, Path(scratch))
