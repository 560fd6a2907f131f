import pytest

from link_harvest.crawl.soft404.pages import PROBE_NAME
from support.checking import check, found
from support.command import write_tree
from support.server import Reply, redirect

OPTIONS = {"external": True, "allow_host": ["127.0.0.*"]}
MOVED = {"/v1/x": redirect("/docs/"), "/docs/": "<h1>Docs</h1>"}


@pytest.fixture
def edits(tmp_path):
    def of(site, *paths, **options):
        write_tree(tmp_path, {"README.md": "\n".join(f"[x]({site.url}{path})" for path in paths)})
        made = check(".", diff=True, **OPTIONS, **options).edits
        return {edit.old.removeprefix(site.url): edit.new.removeprefix(site.url) for edit in made}

    return of


def test_only_a_certain_redirect_is_followed(serve, edits, tmp_path, caplog):
    other = serve({"/new": "New"}, host="127.0.0.2")
    certain = {"/301": redirect("/a"), "/308": redirect("/via", 308), "/query?a=1": redirect("/c")}
    ends = {
        "/e?from=old": "Page",
        "/f;jsessionid=0A1B": "Page",
        "/(S(lit3py55t21z5v55vlm25s55))/g": "Page",
        "/": "Page",
        "/login": "Page",
        "/404.html": "Page",
        "/secret": Reply(status=401),
        "/gate": '<form><input name="user"><input type="password"></form>',
        "/identify": '<title>Acme</title><h1>Sign in</h1><form><input type="email"></form>',
        "/oops": "<title>Acme</title><header><h1>Acme</h1></header><main><h1>Page not found</h1></main>",
        "/gone": Reply(status=404),
        "/302": redirect("/d", 302),
    }
    doubtful = {f"/old{number}": redirect(end) for number, end in enumerate([*ends, f"{other.url}/new"])}
    site = serve(
        {**certain, **doubtful, **ends, "/via": redirect("/b"), **dict.fromkeys(("/a", "/b", "/c", "/d"), "P")}
    )
    paths, cache = [f"{path}#part" for path in (*certain, *doubtful)], tmp_path / "cache.db"
    expected = {"/301#part": "/a#part", "/308#part": "/b#part", "/query?a=1#part": "/c#part"}
    assert edits(site, *paths, cache=cache) == expected
    assert edits(site, *paths, cache=cache) == {}
    assert "Leave out --cache" in caplog.text


def test_different_urls_with_one_end_stay_but_spellings_of_one_do_not(serve, edits):
    site = serve(MOVED | dict.fromkeys(("/v1/x/", "/v1/y", "/docs"), redirect("/docs/")))
    assert edits(site, "/v1/x", "/v1/y", "/docs") == {"/docs": "/docs/"}
    assert edits(site, "/v1/x", "/v1/x/", "/docs") == dict.fromkeys(("/v1/x", "/v1/x/", "/docs"), "/docs/")


@pytest.mark.parametrize(
    ("link", "start", "end"),
    [
        ("/v1/x", "/v1/", ""),
        ("/v1/x/", "/v1/", "/"),
        ("/v1/x.html", "/v1/", ".html"),
        ("/show?id=1", "/show?", ""),
        ("/older", "/v1/", ""),
    ],
)
def test_one_link_to_a_catch_all_stays(serve, edits, caplog, link, start, end):
    def rule(request):
        return (
            redirect("/docs/") if request.path.startswith(start) and request.path.endswith(end) else Reply(status=404)
        )

    assert edits(serve({"/docs/": "Docs", "/older": redirect("/v1/x")}, fallback=rule), link) == {}
    assert "real or made up" in caplog.text


def test_a_rule_that_keeps_the_name_is_certain_where_the_page_exists(serve, edits):
    def rule(request):
        return redirect("/v2" + request.path[3:]) if request.path.startswith("/v1/") else f"<h1>Hm</h1>{request.path}"

    assert edits(serve({"/v2/x": "<h1>X</h1>"}, fallback=rule), "/v1/x", "/v1/y") == {"/v1/x": "/v2/x"}


def test_a_sibling_that_is_forbidden_or_fails_proves_nothing(serve, edits):
    robots = Reply("User-agent: *\nAllow: /v1/x\nDisallow: /v1/", type="text/plain")
    for site, options in ((serve(MOVED | {"/robots.txt": robots}), {}), (serve(MOVED), {"exclude": ["no-such"]})):
        assert edits(site, "/v1/x", **options) == {}
        assert (site.hits["/docs/"], site.hits[f"/v1/{PROBE_NAME}"]) == (1, 0)
    for status in (429, 500):
        assert edits(serve(MOVED | {f"/v1/{PROBE_NAME}": Reply(status=status)}), "/v1/x") == {}


def test_a_sibling_is_requested_only_for_a_fix_and_leaves_no_trace(serve, tmp_path):
    other = serve(host="127.0.0.2")
    site = serve(MOVED | {f"/v1/{PROBE_NAME}": redirect(other.url)})
    write_tree(tmp_path, {"README.md": f"[x]({site.url}/v1/x)"})
    plain = check(".", run="run.db", **OPTIONS)
    assert check("run.db", fix=True).edits == []
    assert site.hits[f"/v1/{PROBE_NAME}"] == 0
    shown = check(".", diff=True, **OPTIONS)
    assert (len(shown.edits), site.hits[f"/v1/{PROBE_NAME}"], other.seen) == (1, 1, [])
    assert (found(shown), shown.summary, shown.coverage) == (found(plain), plain.summary, plain.coverage)
