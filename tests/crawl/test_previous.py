"""With --previous, only what changed is downloaded, and the result is a fresh crawl's."""

import os
import random
import sqlite3
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import link_harvest
from link_harvest import RunFileError, UsageError
from support.command import cli
from support.crawling import crawl, printed
from support.server import Reply, links, redirect
from support.watching import page, pages, with_etags

VIEWS = ("links", "observations", "destinations", "pages")


@pytest.fixture
def site(serve):
    routes, sent = pages(), []
    site = serve(fallback=with_etags(routes, sent))
    site.pages, site.sent = routes, sent
    return site


@pytest.fixture
def stored(tmp_path):
    return tmp_path / "site.db"


def everything(run):
    with run:
        return [run.coverage, *(list(getattr(run, view)) for view in VIEWS)]


def conditional(site):
    return [each.path for each in site.seen if each.headers["If-None-Match"] or each.headers["If-Modified-Since"]]


@pytest.mark.parametrize("seed", range(3))
def test_the_result_is_that_of_a_fresh_crawl(site, stored, seed):
    chance, names = random.Random(seed), [f"/{number}" for number in range(8)]

    def anything():
        html = page("x", links(*chance.sample(names, 2), "/0#gone") + '<link rel=stylesheet href="/s.css">')
        headers = chance.choice([{"X-Robots-Tag": "noindex"}, {"Link": "</1>; rel=canonical"}, {"ETag": None}])
        return chance.choice(
            [html, html, Reply(html, headers=headers), redirect(chance.choice(names)), Reply(status=404)]
        )

    site.pages |= {"/": links(*names[:3]), "/s.css": Reply("a { background: url(/b.png) }", type="text/css")}
    site.pages |= {name: anything() for name in names}
    crawl(site, all=True, run=stored).close()
    for _ in range(2):
        site.pages |= {name: anything() for name in chance.sample(names, 3)}
        options = {"render": "never", "retries": 0}
        assert printed(link_harvest.check(site.url, previous=stored, **options)) == printed(
            link_harvest.check(site.url, **options)
        )
        assert everything(crawl(site, all=True, previous=stored, run=stored)) == everything(crawl(site, all=True))


def test_only_a_changed_page_is_sent_again_night_after_night(site, stored):
    crawl(site, run=stored).close()
    for name in "ab":
        site.sent.clear()
        site.pages[f"/{name}"] = page(name, links("/c"))
        with crawl(site, previous=stored, run=stored) as run:
            assert (site.sent, run.path) == ([f"/{name}"], stored)
    assert [file.name for file in stored.parent.iterdir()] == ["site.db"]


def test_the_command_prints_the_same_bytes(site, stored):
    command = ("crawl", site.url, "--render", "never", "--dedupe", "full")
    first = cli(*command, "--previous", stored, "--run", stored)
    site.sent.clear()
    assert (cli(*command, "--previous", stored).raw, site.sent) == (first.raw, [])
    assert "There is no" in first.stderr


@pytest.mark.parametrize(
    "header", [{"X-Robots-Tag": "noindex"}, {"Link": "</b>; rel=canonical"}, {"Refresh": "0; url=/b"}]
)
def test_a_header_may_change_while_the_etag_stays(site, stored, header):
    for headers in ({}, header, {}):
        site.pages["/a"] = Reply(page("a"), headers=headers)
        assert everything(crawl(site, previous=stored, run=stored)) == everything(crawl(site))


@pytest.mark.parametrize(
    ("modified", "then", "is_asked", "is_sent"),
    [
        ("Thu, 01 Jan 2015 10:00:00 GMT", "Thu, 01 Jan 2015 10:00:00 GMT", True, False),
        ("Thu, 01 Jan 2015 10:00:00 GMT", "Wed, 01 Jan 2014 10:00:00 GMT", True, True),  # a rollback
        ("Thu, 01 Jan 1970 00:00:01 GMT", "Thu, 01 Jan 1970 00:00:01 GMT", False, True),
        ("Fri, 01 Jan 2100 10:00:00 GMT", "Fri, 01 Jan 2100 10:00:00 GMT", False, True),  # not before the response
    ],
)
def test_a_date_is_trusted_only_if_it_would_show_a_change(serve, stored, modified, then, is_asked, is_sent):
    site = serve({"/": Reply(page("old"), headers={"Last-Modified": modified})})
    crawl(site, run=stored).close()
    site.routes["/"] = lambda request: Reply(
        "" if request.headers["If-Modified-Since"] else page("new"),
        304 if request.headers["If-Modified-Since"] else 200,
        headers={"Last-Modified": then},
    )
    assert crawl(site, previous=stored).pages[0].title == ("New | Tides" if is_sent else "Old | Tides")
    assert bool(conditional(site)) == is_asked


def test_a_304_with_no_date_spares_the_download_and_hides_no_rollback(tmp_path, stored):
    sent = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, code):
            if (self.command, self.path, code) == ("GET", "/", 200):
                sent.append(self.path)

    def title_with(name, modified):
        (tmp_path / "index.html").write_text(page(name))
        os.utime(tmp_path / "index.html", (modified, modified))
        url = f"http://127.0.0.1:{server.server_port}/"
        with link_harvest.harvest(url, render="never", previous=stored, run=stored) as run:
            return run.pages[0].title, len(sent)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        found = [title_with("new", 1.6e9), title_with("new", 1.6e9), title_with("old", 1.5e9)]
        server.shutdown()
    assert found == [("New | Tides", 1), ("New | Tides", 1), ("Old | Tides", 2)]


@pytest.mark.parametrize(
    ("first", "second", "is_used"),
    [
        ({"auth": "ada:first-secret"}, {"auth": "ada:first-secret"}, True),
        ({"auth": "ada:first-secret"}, {"auth": "bob:first-secret"}, False),
        ({"auth": "ada:first-secret"}, {}, False),
        ({}, {"header": ["Cookie: id=1"]}, False),
        ({"header": ["Cookie: id=1"]}, {"header": ["Cookie: id=2"]}, False),
        ({"header": ["Authorization: Bearer a"]}, {"header": ["Authorization: Bearer b"]}, False),
        ({"header": ["Accept-Language: de"]}, {"header": ["Accept-Language: fr"]}, False),
        ({}, {"user_agent": "other"}, False),
        ({}, {"within": "main"}, False),
        ({}, {"all": True}, False),
        ({}, {"concurrency": 1, "max_pages": 50}, True),
    ],
)
def test_a_run_with_other_credentials_or_options_is_not_used(site, stored, first, second, is_used):
    crawl(site, run=stored, **first).close()
    crawl(site, previous=stored, **second).close()
    assert bool(conditional(site)) == is_used


def test_nothing_stored_depends_on_a_secret(site, tmp_path):
    def dump(name, **options):
        crawl(site, run=tmp_path / name, **options).close()
        with closing(sqlite3.connect(tmp_path / name)) as sql:
            return list(sql.iterdump())

    assert dump("1", auth="ada:one") == dump("2", auth="ada:two")
    assert dump("3", header=["X-Key: one"]) == dump("4", header=["X-Key: two"])


def test_a_rendered_page_is_rendered_again(site, stored):
    site.pages["/"] = '<div id="root"></div><script src="/app.js"></script>'
    for name in "ab":
        site.pages["/app.js"] = Reply(f"root.innerHTML = '<a href=/{name}>to it</a>'", type="text/javascript")
        with crawl(site, render="auto", previous=stored, run=stored) as run:
            assert [each.url for each in run.pages] == [site.url + "/", f"{site.url}/{name}"]


def test_an_incomplete_run_replaces_nothing(site, stored, caplog):
    crawl(site, previous=stored, run=stored, max_pages=3).close()  # the first has nothing to replace, and is kept
    before = stored.read_bytes()
    with crawl(site, previous=stored, run=stored, max_pages=2) as run:
        assert (run.coverage.complete, run.path, stored.read_bytes()) == (False, None, before)
    assert "stays as it was" in caplog.text


def test_what_a_killed_run_left_is_no_part_of_the_next(site, stored):
    crawl(site, run=stored).close()
    stored.with_name("site.db-shm").write_bytes(b"left over")
    stored.chmod(0o640)
    crawl(site, previous=stored, run=stored).close()
    assert ([file.name for file in stored.parent.iterdir()], stored.stat().st_mode & 0o777) == (["site.db"], 0o640)


def test_bad_input_loses_nothing(site, stored):
    stored.write_text("my notes")
    with pytest.raises(RunFileError, match="not a link-harvest run"):
        crawl(site, previous=stored, run=stored)
    assert stored.read_text() == "my notes"
    with pytest.raises(UsageError, match="Leave out resume"):
        crawl(site, previous=stored.with_name("b.db"), run=stored.with_name("b.db"), resume=True)
    assert site.seen == []


def test_a_whole_site_gets_the_timeout_of_check_and_is_incomplete_without_a_page(site):
    assert crawl(site, all=True).options["timeoutMs"] == 20_000
    site.pages["/a"] = lambda request: None
    assert [(gap.cause, gap.example) for gap in crawl(site, all=True).coverage.gaps] == [
        ("no-response", site.url + "/a")
    ]


def test_a_page_that_is_kept_keeps_its_text_and_its_row_in_sql(site, stored):
    site.pages["/"] = links("/a#:~:text=levels%20rose", "/a#:~:text=fell")
    site.pages["/a"] = "<p>Sea levels rose." + "<p>More of the same." * 100
    for _ in range(2):
        result = link_harvest.check(site.url, previous=stored, run=stored, render="never")
        assert [each.url for each in result.findings] == [f"{site.url}/a#:~:text=fell"]
        with closing(sqlite3.connect(stored)) as sql:
            assert sql.execute("SELECT count(*) FROM page_columns").fetchone() == (2,)
