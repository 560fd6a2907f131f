"""Ctrl-C keeps what was fetched, and the resumed run is still that of an unbroken one."""

import asyncio
import random
import threading

import pytest

from link_harvest import open_run
from link_harvest.audit import deadline
from link_harvest.jobs.check import check as check_job
from link_harvest.jobs.crawl import harvest
from link_harvest.jobs.session import Session
from support.checking import check, found
from support.crawling import crawl
from support.server import Reply, links, redirect

# /a holds one connection, so when /z is requested on the other, all between them have responded.
OPTIONS = {"render": "never", "retries": 0, "workers": 1, "concurrency": 2}


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 60)


def interrupted(job, is_due):
    """Runs a job as the command does, with Ctrl-C once it `is_due`."""

    async def main():
        session = Session({})
        running = asyncio.create_task(job(session))
        while not (is_due() or running.done()):
            await asyncio.wait([running], timeout=0.01)
        for _ in range(100):  # turns of the loop, in which the last response is parsed
            await asyncio.sleep(0.001)
        session.interrupted.set()
        try:
            return await running
        finally:
            await session.close()

    return asyncio.run(main())


def stalling(released, page):
    return lambda _: released.wait(60) and page


@pytest.fixture
def released():
    event = threading.Event()
    yield event
    event.set()


@pytest.mark.parametrize("keeps_a_run", [False, True])
def test_what_waited_behind_a_slow_url_counts(serve, released, tmp_path, keeps_a_run):
    pages = {f"/p{n}": f"<title>Page {n}</title>" + links("/") for n in range(40)}
    slow = {"/a": stalling(released, links("/deep")), "/z": stalling(released, "Z")}
    site = serve({"/": links("/gone", *slow, *pages), **slow, **pages})
    options = OPTIONS | {"run": tmp_path / "run.db" if keeps_a_run else None}
    result = interrupted(lambda session: check_job(session, site.url, **options), lambda: site.hits["/z"])
    assert (result.coverage.requested, result.coverage.pages_read, result.coverage.unchecked) == (42, 41, 2)
    assert found(result) == ["broken /gone", "incomplete /"]
    released.set()
    if keeps_a_run:
        resumed = check(site.url, resume=True, **options)
        assert {site.hits[path] for path in (*pages, "/gone")} == {1}
        assert resumed.to_dict() == check(site.url).to_dict()


@pytest.mark.parametrize("seed", range(4))
def test_a_resumed_run_has_the_order_owners_and_cap_of_an_unbroken_one(serve, released, tmp_path, seed):
    chance = random.Random(seed)
    paths = [f"/{n}" for n in range(90)]
    pages = {path: f"<title>Page {path[1:]}</title>" + links(*chance.sample(paths, 6)) for path in ["/", *paths]}
    pages |= {path: redirect(chance.choice(paths)) for path in chance.sample(paths, 20)}
    site = serve(pages)
    options = OPTIONS | {"max_depth": 99, "max_pages": 70}
    crawl(site, run=tmp_path / "whole.db", **options).close()
    slow = site.seen[chance.randrange(10, 40)].path
    site.routes[slow] = stalling(released, pages[slow])
    site.seen.clear()
    options["run"] = tmp_path / "run.db"
    interrupted(lambda session: harvest(session, start=site.url + "/", **options), lambda: site.hits[slow]).close()
    released.set()
    crawl(site, resume=True, **options).close()
    for view in ("links", "observations", "destinations", "pages"):
        with open_run(tmp_path / "run.db", view=view) as resumed, open_run(tmp_path / "whole.db", view=view) as other:
            assert b"".join(resumed.report("json")) == b"".join(other.report("json"))


def test_a_page_that_waited_for_the_browser_counts_and_is_rendered_on_resuming(serve, released, tmp_path):
    script = "<script>document.body.insertAdjacentHTML('beforeend', '<a href=/added>added</a>')</script>"
    page = "<title>B</title>" + "<p>Enough words to be a page of its own." * 20 + links("/") + script
    routes = {"/": links("/a", "/b", "/c", "/z"), "/b": page, "/c": redirect("/b")}
    routes |= {"/a": stalling(released, "A"), "/z": stalling(released, "Z")}
    site, options = serve(routes), OPTIONS | {"render": "auto", "run": tmp_path / "run.db"}
    result = interrupted(lambda session: check_job(session, site.url, **options), lambda: site.hits["/z"])
    assert (result.coverage.requested, result.coverage.pages_read, result.coverage.pages_rendered) == (3, 2, 0)
    released.set()
    resumed = check(site.url, resume=True, **options)
    assert found(resumed, "error") == ["broken /added"]
    assert resumed.to_dict() == check(site.url, render="auto").to_dict()


@pytest.fixture
def healing_site(serve, released):
    """/hub works on its last try, so there is a second pass, which stalls above what the first pass had read."""
    old = {f"/old{n}": f"<title>Old {n}</title>" + links("/") for n in range(20)}
    new = {f"/new{n}": f"<title>New {n}</title>" + links("/") for n in range(10)}
    routes = {"/": links("/hub", "/one"), "/one": links("/two"), "/two": links(*old, "/gone"), **old, **new}
    site = serve(routes | {"/a": stalling(released, "A"), "/z": stalling(released, "Z")})
    site.routes["/hub"] = lambda _: links("/a", "/z", *new) if site.hits["/gone"] else Reply(status=500)
    site.is_stalled = lambda: site.hits["/z"]
    return site


@pytest.mark.parametrize("keeps_a_run", [False, True])
def test_a_second_pass_keeps_the_results_of_both(healing_site, released, tmp_path, keeps_a_run):
    site, seen = healing_site, []
    options = OPTIONS | {"run": tmp_path / "run.db" if keeps_a_run else None}
    result = interrupted(lambda session: check_job(session, site.url, progress=seen.append, **options), site.is_stalled)
    assert (result.coverage.requested, result.coverage.unchecked) == (35, 2)
    assert found(result) == ["broken /gone", "incomplete /"]
    for name in ("done", "total", "pages_read"):
        counts = [getattr(now, name) for now in seen]
        assert counts == sorted(counts)
    released.set()
    if keeps_a_run:
        resumed = check(site.url, resume=True, **options)
        assert (site.hits["/new5"], site.hits["/old5"]) == (1, 1)
        assert resumed.to_dict() == check(site.url).to_dict()


@pytest.mark.parametrize("keeps_a_run", [False, True])
def test_with_no_time_for_that_the_first_pass_stands(healing_site, tmp_path, monkeypatch, keeps_a_run):
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 0)
    site, options = healing_site, OPTIONS | {"run": tmp_path / "run.db" if keeps_a_run else None}
    result = interrupted(lambda session: check_job(session, site.url, **options), site.is_stalled)
    assert (result.coverage.requested, result.coverage.stopped_by) == (25, "interrupted")
