"""The rows that a run gives, in each view and format."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

import link_harvest
from support.command import cli
from support.crawling import crawl, printed
from support.server import links

ROUTES = {
    "/": '<title>Home</title><a href="/b">B</a> <a href="/a/">One</a> <a href="/a/#x"></a> <a href="/a/">One</a>'
    '<a href="https://other.invalid/">out</a> <a href="mailto:a@example.com">mail</a>',
    "/a/": '<a href="/b">Bee</a>',
    "/b": '<a href="/a/">Also</a> <a href="/a/">One</a>',
}


@pytest.fixture
def site(serve):
    return serve(ROUTES)


def rows(run, site, output="csv"):
    return printed(run, output).decode().replace(site.url, "").replace("text/html; charset=utf-8", "html").splitlines()


def test_a_row_for_each_occurrence(site):
    assert rows(crawl(site), site) == [
        "url,discoveredOn,depth,anchorText,finalUrl,status,contentType",
        "/a,/,1,One,/a/,200,html",
        "/a,/,1,,/a/,200,html",
        "/a,/,1,One,/a/,200,html",
        "/b,/,1,B,/b,200,html",
        "/a,/b,2,Also,/a/,200,html",
        "/a,/b,2,One,/a/,200,html",
        "/b,/a,2,Bee,/b,200,html",
    ]


def test_a_row_for_each_url_and_anchor(site):
    assert rows(crawl(site, dedupe="url"), site) == [
        "url,discoveryCount,depth,anchorText,finalUrl,status,contentType",
        "/a,3,1,One,/a/,200,html",
        "/a,1,1,,/a/,200,html",
        "/b,1,1,B,/b,200,html",
        "/a,1,2,Also,/a/,200,html",
        "/b,1,2,Bee,/b,200,html",
    ]


def test_a_row_for_each_url(site):
    run = crawl(site, dedupe="full")
    assert rows(run, site) == [
        "url,discoveryCount,depth,finalUrl,status,contentType",
        "/a,5,1,/a/,200,html",
        "/b,2,1,/b,200,html",
    ]
    assert json.loads(rows(run, site, "jsonl")[0]) == {
        "url": "/a",
        "discoveredOn": ["/", "/b"],
        "discoveryCount": 5,
        "depth": 1,
        "anchorText": "One",
        "anchorTexts": [
            {"text": "One", "count": 3, "discoveredOn": ["/", "/b"]},
            {"text": None, "count": 1, "discoveredOn": ["/"]},
            {"text": "Also", "count": 1, "discoveredOn": ["/b"]},
        ],
        "finalUrl": "/a/",
        "status": 200,
        "contentType": "html",
    }


def test_an_unmerged_empty_anchor_has_no_texts(site):
    link = crawl(site).links[1].to_dict()
    assert (link["anchorText"], link["anchorTexts"]) == (None, [])


def test_the_envelope(site):
    document = link_harvest.harvest(start=site.url, user_agent="tester").to_dict()
    assert len(document.pop("links")) == 7
    assert document == {
        "start": [site.url],
        "domain": "127.0.0.1",
        "options": {
            "maxDepth": 2, "maxPages": 1000, "timeoutMs": 5000, "settleMs": 250, "userAgent": "tester",
            "logLevel": "warn", "dedupe": "none", "start": [site.url],
        },
        "count": 7,
        "crawlStarted": "2026-01-01T00:00:00.000Z",
        "crawlCompleted": "2026-01-01T00:00:00.000Z",
        "coverage": {
            "complete": True, "stoppedBy": None, "pagesRead": 3, "pagesRendered": 0, "requested": 3,
            "scriptedNotRendered": 0, "notRequested": 0, "blockedByRobots": 0, "failed": 0, "browserMissing": False,
            "gaps": [],
        },
    }  # fmt: skip


def test_of_merged_spellings_the_failing_one_is_shown(serve):
    site = serve({"/": links("/a/", "/a"), "/a/": "a"})
    assert [(link.discovery_count, link.status) for link in crawl(site, dedupe="full").links] == [(2, 404)]
    assert [link.status for link in crawl(site, dedupe="full", keep_trailing_slash=True).links] == [404, 200]


def test_observations_keep_external_and_rejected_links_and_policies_only_mark(site):
    plain, queue = crawl(site, view="observations"), crawl(site, view="observations", policy="crawl-queue")
    assert plain.count == queue.count == 9
    assert [link.rejection and link.rejection.reason for link in plain.observations[:6]] == [
        None, None, "empty-anchor", None, None, "unsupported-scheme",
    ]  # fmt: skip
    assert queue.observations[4].rejection == link_harvest.Rejection("crawl-queue", "external")
    assert list(plain.destinations) == list(queue.destinations)


def test_within_marks_observations_also_on_export(serve, tmp_path):
    site = serve({"/": '<a href="/">out</a><p id=in><a href="/">in</a>'})
    crawl(site, within="#in", run=tmp_path / "run").close()
    marks = [link.rejection for link in link_harvest.open_run(tmp_path / "run").observations]
    assert marks == [link_harvest.Rejection("within", "outside-selector"), None]


@pytest.mark.parametrize("view", ["links", "observations", "destinations", "pages"])
def test_the_formats_agree(site, view):
    run = crawl(site, view=view)
    document = run.to_dict()
    assert [json.loads(line) for line in printed(run, "jsonl").splitlines()] == document[view]
    assert (
        len(list(csv.DictReader(io.StringIO(printed(run, "csv").decode()))))
        == document["count"]
        == len(document[view])
        > 0
    )
    assert printed(run).decode() == json.dumps(document, indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize(
    "flags", ["", "--dedupe url --output csv", "--view observations --policy citations --output jsonl"]
)
def test_export_prints_what_the_crawl_did_with_no_network(site, tmp_path, flags):
    crawled = cli("--start", site.url, "--run", tmp_path / "run.db", *flags.split())
    requests, stored = len(site.seen), (tmp_path / "run.db").read_bytes()
    assert cli("export", tmp_path / "run.db", *flags.split()).raw == crawled.raw != b""
    assert (len(site.seen), (tmp_path / "run.db").read_bytes()) == (requests, stored)
    assert [path.name for path in tmp_path.iterdir()] == ["run.db"]


def test_the_sql_views_say_what_the_python_views_say(site, tmp_path):
    with (
        crawl(site, run=tmp_path / "run.db", policy="all") as run,
        closing(sqlite3.connect(tmp_path / "run.db")) as sql,
    ):
        sql.row_factory = sqlite3.Row
        for view in ("pages", "observations", "destinations"):
            stored = {repr(sorted(_comparable(dict(row)).items())) for row in sql.execute(f"SELECT * FROM {view}")}
            shown = {
                repr(sorted(_comparable({name: getattr(row, name) for name in row.__struct_fields__}).items()))
                for row in getattr(run, view)
            }
            assert stored == shown
        joined = "SELECT count(*) FROM observations JOIN destinations USING (fetch_key) WHERE status = 200"
        assert sql.execute(joined).fetchone()[0] == 7


def _comparable(row):
    skipped = {"rejection", "syntax_rejection"} | ({"fetch_key"} if "raw_href" in row else set())
    plain = {name: json.dumps(value) if isinstance(value, list) else value for name, value in row.items()}
    return {
        name: int(value) if isinstance(value, bool) else value for name, value in plain.items() if name not in skipped
    }


@pytest.mark.parametrize("dedupe", ["none", "url"])
def test_links_is_a_sequence(site, dedupe):
    lazy = crawl(site, dedupe=dedupe).links
    held = list(lazy)
    assert [lazy[n] for n in (2, 2, 3, 0, -1)] == [held[n] for n in (2, 2, 3, 0, -1)]
    assert (lazy[1:4], lazy[::-2], list(reversed(lazy)), len(lazy)) == (held[1:4], held[::-2], held[::-1], len(held))
    with pytest.raises(IndexError):
        lazy[len(held)]


def test_hostile_anchors_stay_text(serve):
    anchors = ["=1+1", "+x", "-x", "@x", 'a,"b"', "x\x1b[2Jy\u009bz"]
    site = serve({"/": "".join(f'<a href="/">{anchor}</a>' for anchor in anchors)})
    run = crawl(site)
    cells = [row["anchorText"] for row in csv.DictReader(io.StringIO(printed(run, "csv").decode()))]
    assert cells[:5] == ["'=1+1", "'+x", "'-x", "'@x", 'a,"b"']
    assert not {"\x1b", "\u009b"} & set(printed(run).decode() + printed(run, "jsonl").decode())
