"""Trouble that passes costs only time, and trouble that lasts is never blamed on the links."""

import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing

import pytest

import link_harvest
from link_harvest.audit.coverage import old_site_gaps
from link_harvest.crawl import pipeline
from link_harvest.jobs.results.run import reader_of
from link_harvest.model.coverage import Gap
from link_harvest.retrieve import health
from support import faults
from support.checking import check, finding, found
from support.command import ROOT
from support.crawling import crawl, printed
from support.faults import reset
from support.fetching import stall
from support.server import Reply, links, redirect

PAGES = [f"/p{number:02}" for number in range(20)]
ROUTES = (
    {"/": links("/a-gone", *PAGES), "/p05": links("/deep"), "/deep": links("/deep-gone", "/p06")}
    | {path: f"<p>Text of {path}" for path in PAGES if path != "/p05"}
)  # fmt: skip
HEALTHY = ["broken /a-gone", "broken /deep-gone"]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    faults.lose_patience(monkeypatch.setattr)


def failing_site(serve, failure, when):
    """`when` takes the number and the path of a request."""

    def respond(request):
        reply = failure if site.when(len(site.seen), request.path) else ROUTES.get(request.path, Reply(status=404))
        return reply(request) if callable(reply) else reply

    site = serve(fallback=respond)
    site.when = when
    return site


def healed(site):
    site.when = lambda number, path: False
    site.seen.clear()
    return site


@pytest.mark.parametrize("failure", [reset, Reply(status=502)])
def test_an_outage_that_ends_changes_no_byte(serve, monkeypatch, failure):
    monkeypatch.setattr(health, "MAX_OUTAGE_SECONDS", 60)
    site = failing_site(serve, failure, lambda number, path: 8 <= number < 15)
    assert printed(crawl(site, concurrency=1)) == printed(crawl(healed(site)))


@pytest.mark.parametrize("failure", [reset, stall, Reply(status=503)])
def test_an_outage_that_lasts_is_incomplete_and_resume_heals_it(serve, tmp_path, failure):
    site = failing_site(serve, failure, lambda number, path: number > 9)
    options = {"run": tmp_path / "run.db", "timeout_ms": 1000, "concurrency": 1}
    result = check(site.url, **options)
    assert found(result) == ["broken /a-gone", "incomplete /"]
    assert result.coverage.gaps == [Gap("outage", 16, f"{site.url}/p04")]
    resumed = check(healed(site).url, resume=True, **options)
    assert not set(site.hits) & {"/", *PAGES[:4]}
    assert resumed.to_dict() == check(site.url).to_dict()


def test_a_server_that_hangs_on_all_but_its_home_page(serve):
    site = failing_site(serve, stall, lambda number, path: path.startswith("/p"))
    result = check(site.url, timeout_ms=500, retries=2)
    assert (found(result), result.coverage.gaps[0].cause) == (["broken /a-gone", "incomplete /"], "outage")


def test_a_page_that_works_on_its_last_try_is_read_at_its_own_depth(serve):
    site = failing_site(serve, Reply(status=500), lambda number, path: path == "/p05" and site.hits[path] == 1)
    run = crawl(site, max_depth=1)
    assert site.hits["/p04"] == 1
    again = crawl(healed(site), max_depth=1)
    assert (printed(run), list(run.pages)) == (printed(again), list(again.pages))
    assert list(run.observations) == list(again.observations)


def test_urls_that_still_fail_while_the_site_works_are_broken(serve):
    site = failing_site(serve, Reply(status=500), lambda number, path: path.startswith("/p1"))
    result = check(site.url)
    assert (found(result), result.coverage.complete) == (HEALTHY + [f"broken {path}" for path in PAGES[10:]], True)
    assert site.hits["/p10"] == 2


def test_a_url_whose_last_try_never_agrees_with_the_crawl_stays_unknown(serve):
    site = serve({"/": links("/a")})
    site.routes["/a"] = lambda request: Reply(status=429 if site.hits["/a"] % 2 else 500, headers={"Retry-After": 0})
    assert check(site.url).coverage.gaps == [Gap("unstable", 1, f"{site.url}/a")]


def test_a_long_retry_after_ends_the_run_at_the_same_url_at_any_concurrency(serve):
    site = failing_site(serve, Reply(status=429, headers={"Retry-After": 120}), lambda number, path: path == "/p00")
    for concurrency in (1, 16):
        site.seen.clear()
        assert check(site.url, concurrency=concurrency).coverage.gaps == [Gap("throttled", 20, f"{site.url}/p00")]
        assert site.hits["/p00"] == 1


def test_another_host_is_not_waited_for_but_resume_requests_it_again(serve, tmp_path):
    other = serve({"/x": Reply(status=503), "/y": "Fine"}, host="127.0.0.2")
    site = serve({"/": links(f"{other.url}/x", f"{other.url}/y")})
    options = {"external": True, "run": tmp_path / "run.db", "resume": True}
    result = check(site.url, **options)
    assert (found(result), result.coverage.complete, other.hits["/x"]) == (["broken /x"], True, 1)
    other.routes["/x"] = "Back"
    assert (check(site.url, **options).ok, other.hits["/y"]) == (True, 1)


def test_a_slow_host_delays_only_its_own_urls(serve, monkeypatch):
    monkeypatch.setattr("link_harvest.crawl.pipeline._WINDOW_URLS", 2)
    last_page = threading.Event()
    slow = serve({"/a": lambda request: "Fine" if last_page.wait(30) else Reply(status=404)})
    routes = {"/": links(f"{slow.url}/a", *PAGES), "/deep": lambda request: last_page.set() or "<p>Last"}
    assert check(serve(ROUTES | routes).url, external=True).ok


def test_another_host_that_redirects_into_the_site_leads_to_pages(serve):
    site = serve({"/hidden": links("/gone")})
    short = serve({"/s": redirect(f"{site.url}/hidden", 302)}, host="127.0.0.2")
    site.routes["/"] = links(f"{short.url}/s")
    assert (found(check(site.url, external=True)), short.hits["/s"]) == (["broken /gone"], 1)


def test_a_sitemap_that_fails_is_a_gap_until_it_is_read(serve, tmp_path):
    index = "<sitemapindex><sitemap><loc>/posts.xml</loc></sitemap></sitemapindex>"
    routes = {"/sitemap.xml": Reply(index, type="text/xml"), "/posts.xml": Reply(status=503)}
    site = serve({"/": "<p>Home", "/post": links("/gone"), **routes})
    result = check(site.url, run=tmp_path / "run.db")
    assert result.coverage.gaps == [Gap("sitemap", 1, f"{site.url}/posts.xml")]
    assert "posts.xml: HTTP 503" in finding(result, "incomplete").message
    site.routes["/posts.xml"] = Reply(f"{site.url}/post", type="text/plain")
    assert found(check(site.url, run=tmp_path / "run.db", resume=True), "error") == ["broken /gone"]


def test_resuming_a_finished_run_gives_its_date(serve, tmp_path, caplog):
    site = serve(ROUTES)
    first = check(site.url, run=tmp_path / "run.db")
    site.seen.clear()
    assert (check(site.url, run=tmp_path / "run.db", resume=True).to_dict(), site.seen) == (first.to_dict(), [])
    assert "finished on 2026-01-01" in caplog.text


def test_resuming_while_the_site_is_still_down_loses_nothing(serve, tmp_path, caplog):
    site = failing_site(serve, Reply(status=503), lambda number, path: number > 9)
    first = check(site.url, run=tmp_path / "run.db")
    assert check(site.url, run=tmp_path / "run.db", resume=True).to_dict() == first.to_dict()
    assert "stays as it was" in caplog.text


@pytest.mark.parametrize(
    ("status", "listed", "causes"), [(502, False, ["server-error"]), (401, True, ["sign-in"]), (401, False, [])]
)
def test_a_page_of_the_old_site_that_failed_is_a_hole(serve, status, listed, causes):
    old = serve(ROUTES | {"/p05": Reply(status=status), "/p06": links("/a.png"), "/a.png": Reply(status=500)})
    if listed:
        old.routes["/sitemap.xml"] = Reply(f"{old.url}/p05", type="text/plain")
    with crawl(old, all=True) as run:
        assert [each.gap for each in old_site_gaps(reader_of(run), ())] == [Gap(c, 1, f"{old.url}/p05") for c in causes]
        assert old_site_gaps(reader_of(run), ["p05"]) == []


def test_a_format_1_file_changes_only_when_it_is_resumed(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "stored"))

    def version():
        with closing(sqlite3.connect("interrupted.db")) as sql:
            return sql.execute("PRAGMA user_version").fetchone()[0]

    assert not check("interrupted.db").ok
    with pytest.raises(link_harvest.UsageError, match="max_pages"):
        link_harvest.harvest(run="interrupted.db", resume=True, max_pages=3)
    assert version() == 1
    with link_harvest.harvest(run="interrupted.db", resume=True) as run:
        assert run.coverage.complete
    assert version() == 3


@pytest.mark.parametrize("seed", range(6))
def test_random_faults_give_the_healthy_errors_or_an_incomplete_run(tmp_path, seed):
    """benchmarks/fault_simulation.py runs hundreds of seeds."""
    faults.trial(seed, tmp_path)


def test_a_trial_can_be_replayed_from_its_record(tmp_path):
    """The record of a trial is changed so that one page always fails, which no seed makes it do."""
    (first := tmp_path / "first").mkdir()
    faults.trial(7, first)
    record = {path: [0] for path in json.loads((first / "7.json").read_text())}
    page = next(path for path in record if path[:3] in ("/a/", "/b/", "/c/"))
    with pytest.raises(AssertionError, match=f"broken.*{page}"):
        faults.trial(7, tmp_path, replay=record | {page: [502]})
    assert set(json.loads((tmp_path / "7.json").read_text())[page]) == {502}


@pytest.mark.parametrize(("failures", "expected"), [(8, []), (9, ["broken /b"])])
def test_a_url_gets_six_last_tries_on_a_site_where_another_failure_has_passed(serve, failures, expected):
    """/a fails once, so the site is crawled again: /b is requested three times before its last tries."""

    def failing(times):
        return lambda request: Reply(status=502) if site.hits[request.path] <= times else "Text"

    site = serve({"/": links("/a", "/b"), "/a": failing(1), "/b": failing(failures)})
    assert found(check(site.url, concurrency=1)) == expected


def test_a_failure_that_passed_before_a_run_was_resumed_counts_too(serve, tmp_path):
    site = serve({"/": links("/a", "/b"), "/a": Reply(status=502), "/b": Reply(status=502)})
    options = {"run": tmp_path / "run.db", "resume": True, "concurrency": 1}
    assert found(check(site.url, **options)) == ["broken /a", "broken /b"]
    before = site.hits["/b"]
    site.routes |= {"/a": "Text", "/b": lambda request: Reply(status=502) if site.hits["/b"] <= before + 4 else "Text"}
    assert found(check(site.url, **options)) == []


def test_resuming_heals_a_link_whose_hosts_robots_txt_could_not_be_read(serve, tmp_path):
    other = serve({"/robots.txt": Reply(status=503)})
    site = serve({"/": links(f"{other.url}/gone")})
    options = {"external": True, "run": tmp_path / "run.db", "resume": True}
    assert found(check(site.url, **options)) == ["blocked /gone"]
    del other.routes["/robots.txt"]
    assert found(check(site.url, **options)) == ["broken /gone"]


def test_resuming_asks_again_for_a_robots_txt_that_failed_once(serve, tmp_path):
    site = failing_site(serve, Reply(status=503), lambda number, path: number > 9)
    options = {"run": tmp_path / "run.db", "resume": True}
    assert not check(site.url, **options).coverage.complete
    healed(site).when = lambda number, path: path == "/robots.txt" and site.hits[path] == 1
    assert (found(check(site.url, **options)), site.hits["/robots.txt"]) == (HEALTHY, 2)


def test_a_last_try_asks_again_for_a_robots_txt_that_failed_once(serve):
    """The site has two ports. The second's start URL is a trap, so its robots.txt is first needed for a link."""
    second = failing_site(serve, Reply(status=503), lambda _, path: path == "/robots.txt" and second.hits[path] == 1)
    starts = [serve({"/": links(f"{second.url}/p05")}).url, second.url + "/a" * 9]
    link_harvest.harvest(start=starts, render="never", retries=0, max_depth=2)
    assert (second.hits["/robots.txt"], second.hits["/deep"]) == (2, 1)


def test_results_that_wait_for_a_slow_url_take_bounded_memory(serve, monkeypatch):
    def slow(request):
        before = 0
        while before != (before := len(site.seen)):  # until the crawl has stopped sending
            time.sleep(0.5)
        requested.append(len(site.seen))
        return "Slow"

    assert pipeline._WINDOW_BYTES == 96 << 20
    monkeypatch.setattr(pipeline, "_WINDOW_BYTES", 100_000)
    requested, paths = [], [f"/p{number}" for number in range(100)]
    site = serve({"/": links("/a", *paths), "/a": slow}, fallback=lambda request: f"{request.path} {'word ' * 20_000}")
    assert len(crawl(site, workers=1, timeout_ms=60_000).pages) == 102
    assert requested[0] < 60
