"""Roles, lists of URLs and visits, and how the reports put first what matters."""

import csv
import io
import zipfile

import pytest

from link_harvest import InputError
from link_harvest.audit.compare.url_lists import parse_url_file
from support.moving import (
    by_path,
    compare,
    compare_builds,
    listing,
    local,
    post,
    snapshot,
    suggested,
    verdicts,
)
from support.server import Reply, redirect

A, B = "https://site.example/a/", "https://site.example/b,c/"


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return data.getvalue()


SEARCH_CONSOLE = f'Top pages,Clicks,Impressions,CTR,Position\n{A},1200,9000,13.3%,2.1\n"{B}",0,5,0%,40\n'


@pytest.mark.parametrize(
    "data",
    [
        SEARCH_CONSOLE.encode(),
        zipped(Queries_csv="Top queries,Clicks\ntides,5\n", Pages_csv=SEARCH_CONSOLE, Dates_csv="Date,Clicks\n"),
        f"Die häufigsten Seiten;Impressionen;Klicks\r\n{A};9.000;1.200\r\n{B};5;0\r\n".encode("cp1252"),
        f'# ---\n# Pages, by views\n\nPage title,Page path,Views per user,Views\nA,{A},1.5,"1,200"\nB,"{B}",0,\n'
        ",(not set),1,7\n,,1,1207,Grand total\n".encode(),
        f"Label\tVisits\tMetadata: url\na\t1 000\t{A}\nb\t0.0\t{B}\na\t200\t{A}\n".encode("utf-16"),
        b"Hostname + page path|Sessions\nsite.example/a/|1200\nsite.example/b,c/|-\n",
        f'인기 페이지,클릭수,노출,CTR,게재 순위\n{A},1200,9000,13.3%,2.1\n"{B}",0,5,0%,40\n'.encode(),
        f"Sayfalar;T1;T2;G1;G2;TO1;TO2;K1;K2\n{A};1.200;7;9.000;9;%13,3;%5;2,1;3\n{B};0;1;5;5;%0;%20;40;9\n".encode(),
        f"# 시작일: 20260201\n# 종료일: 20260228\n페이지 경로,조회수\n{A},1200\n\n"
        f'# 시작일: 20260101\n# 종료일: 20260131\n페이지 경로,조회수\n{A},900\n"{B}",4\n'.encode(),
        f'Page path,Date Comparison,Views\n{A},% change,33.3%\n{A},"Feb 1 - Feb 28, 2026",1200\n'
        f'{A},"Jan 1 - Jan 31, 2026",900\n"{B}","Jan 1 - Jan 31, 2026",4\n'.encode(),
        f'Page path,Date,Views\n{A},2026-01-01,1000\n{A},2026-01-02,200\n"{B}",2026-01-02,0\n'.encode(),
    ],
    ids=[
        "search-console",
        "zip",
        "german",
        "analytics",
        "matomo",
        "host-and-path",
        "korean",
        "two-of-each",
        "two-tables",
        "two-rows",
        "days",
    ],
)
def test_an_export_reads_as_it_is_saved(data):
    read = parse_url_file(data, "export")
    assert (read.visits, read.skipped) == ({A: 1200, B: 0}, [])


def test_a_plain_list_has_no_visits_and_names_the_lines_that_it_skips():
    read = parse_url_file(f"Old URLs\n{A}\n{B}\nabout us\n/d\n".encode(), "list")
    assert (read.visits, read.skipped) == ({A: None, B: None, "/d": None}, [4])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"Top queries,Clicks\ntides,5\n", "names no URL"),
        (b"Page,Views\n/a,1.2K\n", "line 2: '1.2K' is not a number"),
        (b"Page,Views\n/a,-3\n", "line 2: '-3' is not a number"),
        (b"Page,Views\n/a,1,200\n", "line 2: it has more cells"),
        (b"https://site.example/a,12\nhttps://site.example/b,3\n", "no known header"),
        (zipped(workbook_xml=""), "Save its pages as CSV"),
        (b"PK\3\4 cut", "Cannot unpack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_list_that_cannot_be_read_says_why(data, words):
    with pytest.raises(InputError, match=words):
        parse_url_file(data, "export")


def printed(result, output):
    return b"".join(result.report(output)).decode()


def test_visits_order_the_report_and_give_its_headline(serve, tmp_path, caplog):
    old = {"/": post("Home", links=["/a", "/b", "/b#x"])} | {path: post(path) for path in ("/a", "/b", "/unlinked")}
    old, new = serve(old), serve({"/": post("Home", theme="New", links=["/u"]), "/u": post("/unlinked", theme="New")})
    (tmp_path / "1.csv").write_text(f"Page,Clicks\n{old.url}/,900\n/a#top,15\n/a,5\nhttps://shop.example/,99")
    (tmp_path / "2.csv").write_text("Page,Views\n/,70\n/unlinked,7\n/forgotten,3\n")
    result = compare(old, new, urls=[tmp_path / "1.csv", tmp_path / "2.csv"], log_level="warn")
    assert [(path, each.visits) for path, each in by_path(result).items()] == [
        ("/a", 20), ("/unlinked", 7), ("/forgotten", 3), ("/b", None), ("/", 970),
    ]  # fmt: skip
    assert suggested(result) == {"/unlinked": "/u"}
    assert (result.summary.visits, result.summary.visits_reached) == (1000, 970)
    assert "97% of visits reach their content" in printed(result, "text")
    assert "Not compared: 1 URL of" in caplog.text
    with pytest.raises(InputError, match=r"alias=shop\.example"):
        compare(old, new, urls_text="https://shop.example/a")


@pytest.fixture
def blog(serve):
    feed, names = Reply("<rss/>", type="application/rss+xml"), ("one", "two", "three")
    routes = {f"/{name}/": post(name) for name in names} | {f"/{name}/feed/": feed for name in ("tag/x", *names)}
    routes |= {"/tag/x/": listing("x", {"/one/": "one"}), "/all/": listing("All", {"/one/": "one", "/two/": "two"})}
    routes |= {
        "/one/?replytocom=1": post("one"),
        "/?p=2": redirect("/two/"),
        "/wp-json/": Reply(type="application/json"),
    }
    routes["/print/3"] = post("three", head='<link rel=canonical href="/three/">') + "<p>Printed today"
    routes["/data.json"] = Reply(type="application/json")
    new = {"/": post("Home", theme="New", links=["/tags/x/"]), "/tags/x/index.xml": feed}
    new["/tags/x/"] = post("x", [], theme="New", links=["index.xml"])
    return serve(routes | {"/": post("Home", links=routes)}), serve(new)


def test_each_url_has_a_role_and_people_read_of_pages_first(blog):
    result = compare(*blog)
    roles = {role: sorted(path for path, each in by_path(result).items() if each.role == role) for role in ROLES}
    assert roles == {
        "page": ["/", "/one/", "/three/", "/two/"],
        "listing": ["/all/", "/tag/x/"],
        "duplicate": ["/?p=2", "/one/?replytocom=1", "/print/3"],
        "feed": ["/one/feed/", "/tag/x/feed/", "/three/feed/", "/two/feed/", "/wp-json/"],
        "file": ["/data.json"],
    }
    assert suggested(result) == {"/tag/x/": "/tags/x/", "/tag/x/feed/": "/tags/x/index.xml"}
    for output in ("text", "markdown"):
        text = printed(result, output)
        assert text.index("/three/") < text.index("The first of 5 feeds, 1 with a suggestion")
        assert "4 old pages: 3 lost, 1 kept. Also 2 listings (2 faulty), 3 duplicates (3 faulty), 5 feeds" in text
        assert "wp-json" not in text
    assert "wp-json" in printed(result, "junit")
    rows = {local(row["oldUrl"]): row for row in csv.DictReader(io.StringIO(printed(result, "csv"))) if row["oldUrl"]}
    assert [rows["/"][name] for name in ("role", "visits", "textKept")] == ["page", "", "0.98"]


ROLES = ("page", "listing", "duplicate", "feed", "file")


def test_an_ignored_role_is_neither_requested_nor_reported(blog):
    result = compare(*blog, ignore_role=list(ROLES[1:]))
    assert set(verdicts(result)) == {"/", "/one/", "/two/", "/three/"}
    assert "/wp-json/" not in blog[1].hits


def test_a_verdict_obeys_severity_and_ignore_url(tmp_path):
    old = {"/a/": post("a"), "/b/": post("b")}
    result = compare_builds(tmp_path, old, {}, severity={"lost": "warning"}, ignore_url=["^/b/"])
    assert (result.ok, result.summary.warnings, result.pages[0].severity) == (True, 1, "warning")
    assert "/b/" not in verdicts(result)


def test_drop_param_applies_to_a_snapshot_made_without_it(serve, tmp_path):
    paths = ["/a?utm_source=x", "/a", "/a?utm_source=y"]
    old = snapshot(serve({"/": post("Home", links=paths)} | dict.fromkeys(paths, post("a"))), tmp_path / "old.db")
    result = compare(old, serve({"/": post("Home"), "/a": post("a")}), drop_param=["utm_*"])
    assert (verdicts(result), by_path(result)["/a"].inbound_links) == ({"/": "kept", "/a": "kept"}, 3)


def test_an_inherited_bad_fragment_behind_a_redirect_is_known_and_not_fixed(tmp_path):
    old = {"/a/": post("a"), "/b/": post("b", links=["/a/#lacking"])}
    new = {"/moved/": post("a"), "/b/": old["/b/"], "/_redirects": "/a/ /moved/"}
    summary = compare_builds(tmp_path, old, new).summary
    assert (summary.errors, summary.known, summary.fixed) == (0, 1, 0)


@pytest.mark.parametrize(("status", "is_complete"), [(502, False), (401, True), (404, True)])
def test_a_page_of_old_that_failed_may_hide_others(serve, status, is_complete):
    routes = {"/": post("Home", links=["/index/"]), "/index/": Reply(status=status)}
    result = compare(serve(routes), serve({"/": post("Home")}))
    assert (result.ok, result.coverage.old.complete, not result.coverage.old.gaps) == (is_complete,) * 3


def test_a_dead_link_that_now_names_the_old_host_is_not_fixed(tmp_path):
    old = {"/a/": post("A", links=["/gone", "/mended"])}
    new = {"/a/": post("A", theme="New", links=["https://old.example/gone"])}
    assert compare_builds(tmp_path, old, new, old_site_url="https://old.example/").summary.fixed == 1
