import asyncio
import json
import shutil
import signal
import subprocess
import threading

import pytest

import link_harvest
from link_harvest import UsageError
from link_harvest.audit import deadline
from link_harvest.jobs.check import check as check_job
from link_harvest.jobs.session import Session
from support.checking import check, found, printed
from support.command import COMMAND, cli, write_tree
from support.server import links, redirect

OUTPUTS = ("text", "json", "csv", "junit", "sarif", "markdown", "github", "html")
ROUTES = {"/": links("/a#no", "/gone", "/old", "https://staging.example/"), "/a": "A", "/old": redirect("/a")}


def test_a_stored_run_is_judged_alike_with_no_network(serve, tmp_path):
    site = serve(ROUTES)
    live = check(site.url, run=tmp_path / "run.db")
    site.seen.clear()
    stored = check(tmp_path / "run.db")
    assert [printed(stored, output) for output in OUTPUTS] == [printed(live, output) for output in OUTPUTS]
    assert "forbidden-host /" in found(check(tmp_path / "run.db", forbid_host=["staging.example"]))
    assert "--external has no effect" in cli("check", tmp_path / "run.db", "--external").stderr
    assert site.seen == []


def test_a_folders_run_outlives_the_folder(tmp_path):
    files = {"index.html": links("Logo.png", "a"), "logo.png": "", "a.html": links("#no"), "b.md": "[x](gone)"}
    live = check(write_tree(tmp_path / "site", files), run=tmp_path / "run.db")
    shutil.rmtree(tmp_path / "site")
    assert len(live.findings) == 3
    assert check(tmp_path / "run.db").to_dict() == live.to_dict()


def test_a_crawl_can_be_judged_and_stays_open(serve):
    site = serve(ROUTES)
    with link_harvest.harvest(start=site.url, all=True) as run:
        assert found(check(run)) == found(check(site.url))
        assert run.count == 3
    with link_harvest.harvest(start=site.url, max_depth=0) as run:
        assert "incomplete /" in found(check(run))


def test_output_does_not_depend_on_concurrency_or_workers(serve):
    site = serve(
        {"/": links(*(f"/{n}" for n in range(40))), **{f"/{n}": links(f"/gone{n % 7}", "/#x") for n in range(40)}}
    )
    assert printed(check(site.url, concurrency=1, workers=1), "json") == printed(check(site.url, workers=2), "json")


def test_the_exit_status_does_not_depend_on_the_format(tmp_path):
    write_tree(tmp_path, {"index.html": links("gone")})
    assert {cli("check", tmp_path, "--output", output).status for output in OUTPUTS} == {3}
    assert cli("check", tmp_path, "--fail-on", "never").status == 0
    assert cli("check").status == 2
    assert cli("check", tmp_path / "absent").status == 1


def test_a_gap_is_told_even_when_its_finding_is_ignored(tmp_path):
    write_tree(tmp_path, {"index.html": links("a.html"), "a.html": "A"})
    result = cli("check", tmp_path, "--max-pages", 1, "--ignore", "incomplete")
    assert (result.status, "not read whole" in result.stdout, "--max-pages 1" in result.stderr) == (0, True, True)


def test_an_interrupted_check_prints_what_it_has_and_goes_on(serve, tmp_path):
    reached, released = threading.Event(), threading.Event()

    def slow(request):
        reached.set()
        released.wait(60)
        return links("/also-gone")

    site = serve({"/": links("/a", "/gone"), "/a": links("/slow"), "/slow": slow})
    run, baseline = tmp_path / "run.db", tmp_path / "known.txt"
    arguments = "check", site.url, "--run", run, "--output", "json", "--write-baseline", baseline, "--fail-on", "never"
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    released.set()
    assert (process.returncode, report["ok"], report["coverage"]["stoppedBy"]) == (130, False, "interrupted")
    assert [each["kind"] for each in report["findings"]] == ["incomplete", "broken"]
    assert "--resume" in report["findings"][0]["message"]
    assert not baseline.exists()
    assert cli("check", run).status == 3
    with pytest.raises(UsageError, match="external"):
        link_harvest.check(site.url, run=run, resume=True, external=True)
    resumed = cli("check", "--run", run, "--resume", "--output", "json")
    assert site.hits["/gone"] == 1
    assert resumed.json == check(site.url).to_dict()


def test_judging_ends_soon_after_an_interruption_and_says_what_it_left(serve, tmp_path, monkeypatch):
    check(serve(ROUTES).url, run=tmp_path / "run.db")
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 0)
    session = Session({})
    session.interrupted.set()
    baseline = tmp_path / "known.txt"
    result = asyncio.run(check_job(session, tmp_path / "run.db", fail_on="never", write_baseline=baseline))
    assert (result.ok, result.coverage.stopped_by, baseline.exists()) == (False, "interrupted", False)
    assert [each.kind for each in result.findings] == ["incomplete"]
    assert "the links of 1 page not judged" in result.findings[0].message


def test_a_confined_session_reads_no_file_but_takes_a_baseline_and_a_run(serve, tmp_path):
    site = serve(ROUTES)
    known = check(site.url, run=tmp_path / "run.db").baseline()

    def confined(target, **options):
        return asyncio.run(check_job(Session({}, confined=True), target, **options))

    with link_harvest.open_run(tmp_path / "run.db") as run:
        assert confined(run, baseline_text=known).ok
        for target, options in (
            (tmp_path / "run.db", {}),
            (tmp_path, {}),
            (run, {"baseline": tmp_path / "b"}),
            (run, {"write_baseline": tmp_path / "b"}),
        ):
            with pytest.raises(UsageError, match="local files"):
                confined(target, **options)
