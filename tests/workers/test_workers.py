"""Parsing in worker processes: the same bytes, also when workers die."""

import asyncio
import os
import random
import subprocess
import sys
import threading

import psutil
import pytest

from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import LocalParsers
from support import jobs
from support.command import COMMAND
from support.crawling import crawl, printed
from support.server import links


@pytest.fixture
def site(serve):
    chance = random.Random(3)
    paths = [f"/{number}" for number in range(120)]
    return serve({path: f"<h1>Page {path}</h1>" + links(*chance.sample(paths, 9)) for path in ["/", *paths]})


def workers_of(process):
    commands = {child: child.as_dict(["cmdline"])["cmdline"] or [] for child in process.children()}  # a zombie has none
    return [child for child, command in commands.items() if "workers.worker" in " ".join(command)]


def test_workers_give_the_same_bytes_also_when_one_is_killed(site):
    killed = []

    def kill_one(now):
        if now.done == 40:
            killed.append(workers_of(psutil.Process())[0])
            killed[0].kill()

    inline = printed(crawl(site, view="observations", workers=1))
    assert printed(crawl(site, view="observations", workers=2, progress=kill_one)) == inline
    assert killed
    assert workers_of(psutil.Process()) == []


def test_a_small_job_starts_no_worker(serve):
    seen = []
    crawl(serve({"/": links("/a"), "/a": "a"}), progress=lambda now: seen.append(workers_of(psutil.Process())))
    assert seen == [[], []]


def test_a_death_is_charged_to_the_job_that_caused_it(tmp_path):
    async def main():
        parsers = LocalParsers(2)
        try:
            calls = [(abs, -1), (jobs.die,), (abs, -2), (jobs.die_once, str(tmp_path / "died")), (int, "x"), (abs, -3)]
            return await asyncio.gather(*(parsers.run(*call) for call in calls), return_exceptions=True)
        finally:
            await parsers.close()

    results = [type(result) if isinstance(result, Exception) else result for result in asyncio.run(main())]
    assert results == [1, ParserCrashedError, 2, "second try", ValueError, 3]


def test_a_script_needs_no_main_guard(site, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import link_harvest\nprint(link_harvest.harvest(start={site.url!r}, max_depth=0, workers=2).count)"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, check=True).stdout == b"9\n"


def test_workers_end_with_a_killed_coordinator(serve):
    reached = threading.Event()
    site = serve(
        {"/": links("/stall"), "/stall": lambda request: reached.set() or (request.server.closing.wait() and None)}
    )
    with subprocess.Popen([*COMMAND, "--start", site.url, "--workers", "2"], stdout=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        workers = psutil.Process(process.pid).children()  # copies of it, where it can fork
        process.kill()
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert (len(workers), [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]) == (2, [])


def test_idle_workers_stop_and_start_again_and_busy_ones_go_on():
    async def pids():
        parsers = LocalParsers(2)
        waiting = asyncio.create_task(parsers.run(os.getpid))
        await asyncio.sleep(0)
        await parsers.stop_if_idle()
        first = await waiting
        await parsers.stop_if_idle()
        with pytest.raises(ProcessLookupError):
            os.kill(first, 0)
        second = await parsers.run(os.getpid)
        await parsers.close()
        return {os.getpid(), first, second}

    assert len(asyncio.run(pids())) == 3
