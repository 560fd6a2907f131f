"""--cache and --grace, over runs whose days SOURCE_DATE_EPOCH sets."""

import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

import link_harvest
from link_harvest.options.caching import parse_duration
from support.checking import check, found
from support.server import Reply, links, redirect

JANUARY_1 = 1_767_225_600


@pytest.fixture
def other(serve):
    return serve(host="127.0.0.2")


@pytest.fixture
def site(serve, other):
    return serve({"/": links(f"{other.url}/a", "/own"), "/own": "A page"})


@pytest.fixture
def night(site, other, tmp_path, monkeypatch):
    """Checks the site on a day of January, with these replies on the other host."""

    def run(day, a=None, **options):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(JANUARY_1 + (day - 1) * 86_400)))
        if a is not None:
            other.routes["/a"] = Reply("A page", a) if isinstance(a, int) else a
        other.seen.clear()
        return check(site.url, **{"external": True, "cache": tmp_path / "cache" / "links.db"} | options)

    return run


def test_a_good_result_is_reused_until_it_is_too_old(night, other, site):
    assert (night(1, 200).coverage.cached, other.hits["/a"]) == (0, 1)
    for day in (2, 7.9):
        result = night(day, 404)
        assert (found(result), result.coverage.cached, other.seen) == ([], 1, [])
    assert site.hits["/own"] == 3
    assert found(night(8)) == ["broken /a"]


def test_a_failure_is_requested_again_and_ends_the_good_result(night):
    night(1, 200)
    assert found(night(1.5, 500, cache_max_age="12h")) == found(night(1.6)) == ["broken /a"]
    assert found(night(1.7, 200)) == []


@pytest.mark.parametrize("reply", [403, 429, Reply("Wait", headers={"cf-mitigated": "challenge"})])
def test_an_unknown_result_is_not_reused(night, reply):
    night(1, reply)
    assert found(night(2, 404)) == ["broken /a"]


def test_a_result_from_the_future_is_not_reused(night):
    night(9, 200)
    assert found(night(2, 404)) == ["broken /a"]


def test_a_redirect_is_reused_only_with_its_good_end(night, other):
    other.routes["/c"] = "A page"
    assert found(night(1, redirect("/b"))) == ["broken /a"]
    fresh, cached = night(2, redirect("/c#part")), night(3, 404)
    assert [(each.coverage.cached, each.findings[0].suggestion) for each in (fresh, cached)] == [
        (0, f"{other.url}/c#part"),
        (1, f"{other.url}/c#part"),
    ]
    assert found(cached) == ["permanent-redirect /a"]


def test_the_sites_own_urls_are_not_reused_behind_a_redirect(night, site):
    site.routes["/hidden"] = "A page"
    assert found(night(1, redirect(f"{site.url}/hidden", 302))) == []
    del site.routes["/hidden"]
    assert found(night(2)) == ["broken /a"]


@pytest.mark.parametrize(
    "options",
    [
        {"hosts": {"127.0.0.2": {"header": "Authorization: secret"}}},
        {"hosts": {"127.0.0.3": {"header": "Authorization: secret"}}},
        {"hosts": {"127.0.0.3": {"accept": [200]}}},
        {"user_agent": "a browser"},
        {"insecure": True},
    ],
)
def test_a_result_is_reused_only_under_the_same_settings(night, serve, options):
    reply = redirect(serve(fallback="A page", host="127.0.0.3").url, 302)
    assert [night(1, reply, **options).coverage.cached, night(2, **options).coverage.cached] == [0, 1]
    assert night(3).coverage.cached == 0


def test_an_accepted_status_is_cached(night):
    hosts = {"127.0.0.2": {"accept": [403]}}
    assert [(found(each), each.coverage.cached) for each in (night(1, 403, hosts=hosts), night(2, hosts=hosts))] == [
        ([], 0),
        ([], 1),
    ]
    assert found(night(3)) == ["blocked /a"]


def test_fragment_ids_are_cached_but_a_missing_one_is_requested_again(night, site, other):
    site.routes["/"] = links(f"{other.url}/a#new")
    night(1, Reply("<h1 id=old>A page</h1>"))
    assert found(night(2, external_fragments=True)) == ["missing-fragment /a#new"]
    assert found(night(3, Reply("<h1 id=new>A page</h1>"), external_fragments=True)) == []
    site.routes["/"] = links(f"{other.url}/a#new", f"{other.url}/a#typo")
    assert (found(night(4, external_fragments=True)), other.seen) == (["missing-fragment /a#typo"], [])


def test_redirects_to_one_page_are_all_cached_with_its_ids(night, site, other):
    site.routes["/"] = links(*(f"{other.url}/{name}#part" for name in "abc"))
    other.routes |= {"/b": redirect("/a", 302), "/c": redirect("/b", 302)}
    night(1, Reply("<h1 id=part>A page</h1>"), external_fragments=True, concurrency=1)
    assert (night(2, external_fragments=True).coverage.cached, other.seen) == (3, [])


@pytest.mark.parametrize(
    ("replies", "severities"),
    [
        ([200, 404, 404, 404, 404, 404], "- warning warning warning error error"),
        ([200, 500, 500, 200, 500, 500], "- warning warning - warning warning"),
        ([200, 404, 404, 403, 404, 404], "- warning warning warning warning warning"),
        ([200, 404, "robots", "robots", 404], "- warning warning warning error"),
        ([429] * 5, "warning " * 5),
        ([500] * 4, "warning warning warning error"),
        ([404, 410, 200, 410], "error error - warning"),
    ],
    ids=["dies", "recovers", "blocked between", "not requested between", "blocked", "never worked", "a typo"],
)
def test_grace(night, other, replies, severities):
    seen = []
    for day, reply in enumerate(replies, 1):
        other.routes["/robots.txt"] = Reply(status=503 if reply == "robots" else 404)
        findings = night(day, None if reply == "robots" else reply, grace="3d", cache_max_age="0").findings
        seen.append(findings[0].severity if findings else "-")
    assert seen == severities.split()


@pytest.mark.parametrize("page", ["<title>Page not found</title>", "<h1>This domain is for sale</h1>"])
@pytest.mark.parametrize("options", [{}, {"external_fragments": True}])
def test_a_soft_404_has_the_grace_period_too(night, page, options):
    results = [night(day, page, grace="3d", **options) for day in (1, 3, 5)]
    assert [(each.kind, each.severity) for result in results for each in result.findings] == [
        ("soft-404", "warning"), ("soft-404", "warning"), ("soft-404", "error"),
    ]  # fmt: skip


def test_a_finding_says_since_when_it_fails_and_when_it_last_worked(night):
    for day, reply in ((1, 200), (3, 200), (9, 404)):
        night(day, reply)
    result = night(10, grace="3d")
    (finding,) = result.findings
    assert (finding.failing_since, finding.last_ok) == ("2026-01-09T00:00:00.000Z", "2026-01-01T00:00:00.000Z")
    assert (result.ok, finding.message) == (True, "HTTP 404. Failing since 2026-01-09, within the grace period of 3d.")


def test_the_sites_own_urls_and_unknown_hosts_get_no_grace(night, site, monkeypatch):
    def getaddrinfo(host, *rest, lookup=socket.getaddrinfo, **keywords):
        if host == "typo.invalid":
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return lookup(host, *rest, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    night(1, 200)
    site.routes |= {"/": links("/own", "http://typo.invalid/x"), "/own": Reply(status=404)}
    assert found(night(2, grace="3d"), "error") == ["broken /own", "broken /x"]


def test_judging_a_run_file_again_changes_no_history(night, tmp_path):
    night(1, 200)
    first = night(9, 404, grace="3d", run=tmp_path / "run.db")
    options = {"cache": tmp_path / "cache" / "links.db", "grace": "3d"}
    assert list(check(tmp_path / "run.db", **options).findings) == list(first.findings)
    night(10, 200)
    check(tmp_path / "run.db", **options)
    assert night(11).coverage.cached == 1


def test_parallel_jobs_share_a_new_file(serve, other, tmp_path):
    other.fallback = "A page"
    sites = [serve({"/": links(f"{other.url}/{number}", f"{other.url}/shared")}) for number in range(4)]
    with ThreadPoolExecutor(4) as threads:
        for _ in range(2):
            results = list(threads.map(lambda site: check(site.url, external=True, cache=tmp_path / "a.db"), sites))
    assert [result.coverage.cached for result in results] == [2] * 4


def database(path, script):
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(script)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_text("https://example.com/,200,1767225600\n" * 9), "not a link-harvest cache"),
        (lambda path: path.write_text("\n"), "not a link-harvest cache"),
        (lambda path: database(path, "CREATE TABLE urls (url)"), "not a link-harvest cache"),
        (lambda path: database(path, "PRAGMA journal_mode = WAL; CREATE TABLE a (b)"), "not a link-harvest cache"),
        (lambda path: database(path, f"PRAGMA application_id = {0x4C484341}; PRAGMA user_version = 2"), "newer"),
    ],
    ids=["text", "one byte", "another database", "one with a log", "a later format"],
)
def test_another_file_is_refused_and_left_untouched(site, tmp_path, make, words):
    path = tmp_path / "file"
    make(path)
    before = path.read_bytes()
    with pytest.raises(link_harvest.InputError, match=words):
        check(site.url, external=True, cache=path)
    assert (path.read_bytes(), list(tmp_path.iterdir()), site.seen) == (before, [path], [])


def test_grace_needs_a_cache_and_a_fixed_clock_gets_a_warning(site, night, caplog):
    with pytest.raises(link_harvest.UsageError, match="cache"):
        check(site.url, grace="3d")
    night(1, log_level="warn")
    assert "SOURCE_DATE_EPOCH" in caplog.text


def test_durations():
    texts = ["0", "90m", "1.5h", "12H", " 1d 12h ", "2 weeks"]
    assert [parse_duration(text) / timedelta(hours=1) for text in texts] == [0, 1.5, 1.5, 12, 36, 336]
    for text in ("", "7", "d", "-1d", "1M", "1y", "1,5d", "1d2", "9" * 30 + "w", "999999w " * 200):
        with pytest.raises(ValueError, match="as in 12h"):
            parse_duration(text)
