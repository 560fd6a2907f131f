"""A run that is stopped in any way resumes to the same bytes."""

import random
import resource
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

import link_harvest
from support.command import COMMAND, cli, write_tree
from support.crawling import crawl
from support.server import links, redirect

PAGES = 300


@pytest.fixture
def site(serve):
    """Its `reached` is set when request number `alarm` arrives; from `stall` on, requests wait."""
    chance = random.Random(1)
    paths = [f"/{number}" for number in range(PAGES)]
    pages = {path: links(*chance.sample(paths, 8)) for path in ["/", *paths]}
    pages |= {path: redirect(chance.choice(paths)) for path in chance.sample(paths, 30)}

    def respond(request):
        if len(site.seen) >= site.alarm:
            site.reached.set()
            site.go_on.wait()
        return pages.get(request.path, "")

    site = serve(fallback=respond)
    site.alarm, site.reached, site.go_on = 10**9, threading.Event(), threading.Event()
    site.go_on.set()
    yield site
    site.go_on.set()


def arguments(site):
    return ["--start", site.url, "--max-depth", "99", "--max-pages", "280"]


@contextmanager
def crawling_until(site, requests, *flags):
    """A crawl in a process of its own, at the moment when it has made so many more requests."""
    site.alarm = len(site.seen) + requests
    site.reached.clear()
    with subprocess.Popen(
        [*COMMAND, *arguments(site), *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert site.reached.wait(60)
            yield process
        finally:
            process.kill()
            site.alarm = 10**9
            site.go_on.set()


def test_killed_again_and_again_it_gives_the_same_bytes(site, tmp_path):
    whole = cli(*arguments(site)).raw
    needed = len(site.seen)
    site.seen.clear()
    resume = ["--run", tmp_path / "run.db", "--resume"]
    kills = [1, 2, *random.Random(2).sample(range(10, 50), 5)]
    for requests in kills:
        with crawling_until(site, requests, *resume, "--concurrency", "2"):
            pass
    assert cli(*arguments(site), *resume).raw == whole
    assert len(site.seen) <= needed + len(kills) * 25
    site.seen.clear()
    assert (cli(*resume).raw, site.seen) == (whole, [])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_what_there_is_and_says_how_to_go_on(site, tmp_path, stop):
    whole = cli(*arguments(site)).raw
    site.go_on.clear()
    with crawling_until(site, 100, "--run", tmp_path / "run.db", "--timeout-ms", "5000") as process:
        process.send_signal(stop)
        printed, said = process.communicate(timeout=30)
    assert process.returncode == 130
    assert '"stoppedBy": "interrupted"' in printed
    assert '"skipped": "interrupted"' in printed
    assert "--resume" in said
    assert cli("export", tmp_path / "run.db").stdout == printed
    assert cli("--run", tmp_path / "run.db", "--resume").raw == whole


def test_a_killed_run_can_be_read_and_is_not_called_complete(site, tmp_path):
    with crawling_until(site, 100, "--run", tmp_path / "run.db"):
        pass
    coverage = cli("export", tmp_path / "run.db").json["coverage"]
    assert (coverage["complete"], coverage["stoppedBy"]) == (False, "interrupted")
    assert coverage["pagesRead"] > 0


def test_a_second_writer_is_refused(site, tmp_path):
    site.go_on.clear()
    with crawling_until(site, 50, "--run", tmp_path / "run.db"):
        second = cli(*arguments(site), "--run", tmp_path / "run.db", "--resume")
    assert (second.status, "in use by another process" in second.stderr) == (1, True)
    assert cli("--run", tmp_path / "run.db", "--resume").raw == cli(*arguments(site)).raw


def test_a_full_disk_stops_the_run_and_spoils_nothing(site, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    command = [*COMMAND, *arguments(site), "--run", tmp_path / "run.db"]
    full = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True, check=False)
    assert (full.returncode, full.stdout) == (1, "")
    assert "the disk is full" in full.stderr
    assert cli("--run", tmp_path / "run.db", "--resume").raw == cli(*arguments(site)).raw


def test_options_that_change_the_result_are_refused_by_name(serve, tmp_path):
    site, run = serve({"/": "home"}), tmp_path / "run.db"
    crawl(site, run=run, exclude="a").close()
    with pytest.raises(link_harvest.UsageError, match="another auth, max_pages, exclude"):
        crawl(site, run=run, resume=True, max_pages=5, auth="a:b")
    with pytest.raises(link_harvest.UsageError, match="another start"):
        crawl(site, "/other", run=run, resume=True, exclude="a")
    assert crawl(site, run=run, resume=True, exclude="a", concurrency=1, dedupe="full", retries=5).coverage.complete


def test_a_file_that_is_not_ours_is_never_touched(serve, tmp_path):
    site = serve({"/": "home"})
    crawl(site, run=tmp_path / "newer").close()
    crawl(site, run=tmp_path / "done").close()
    write_tree(tmp_path, {"text": "notes\n" * 50, "cut": (tmp_path / "done").read_bytes()[:5000]})
    for name, statement in [("newer", "PRAGMA user_version = 99"), ("other", "CREATE TABLE t (x)")]:
        with closing(sqlite3.connect(tmp_path / name)) as sql:
            sql.execute(statement)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    for name, words in [
        ("text", "not a link-harvest run"),
        ("other", "not a link-harvest run"),
        ("newer", "Upgrade"),
        ("cut", "damaged"),
    ]:
        with pytest.raises(link_harvest.RunFileError, match=words):
            crawl(site, run=tmp_path / name, resume=True)
        with pytest.raises(link_harvest.RunFileError, match=words):
            link_harvest.open_run(tmp_path / name)
    with pytest.raises(link_harvest.RunFileError, match=r"exists.*resume"):
        crawl(site, run=tmp_path / "done")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
