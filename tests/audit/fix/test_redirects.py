import re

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


def ruled(serve, pattern, end, pages):
    def rule(request):
        found = re.fullmatch(pattern, request.path)
        return redirect(found.expand(end)) if found else Reply(status=404)

    return serve(pages, fallback=rule)


@pytest.mark.parametrize(
    ("link", "pattern", "end"),
    [
        ("/product/123", r"/product/\d+", "/shop/"),
        ("/product/123/", r"/product/\d{3}/", "/shop/"),
        ("/product-123.html", r"/product-\d+\.html", "/product/"),
        ("/page.php", r".*\.php", "/wiki/"),
        ("/Page.aspx", r"/[A-Z][a-z]+\.aspx", "/wiki/"),
        ("/tag/blue", r"/tag/[a-z]+", "/tags/"),
        ("/old-setup", r"/old-[a-z]+", "/docs/"),
        ("/setup-guide", r"/[a-z]+-guide", "/docs/"),
        ("/k/%D0%B4%D0%B0", r"/k/(%\w\w)+", "/docs/"),
        ("/c/9fceb02d", r"/c/[0-9a-f]{8}", "/log/"),
        ("/d/123e4567-e89b-42d3-a456-426614174000", r"/d/[0-9a-f]{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}", "/files/"),
        ("/product/123/blue-chair", r"/product/\d+/[a-z-]+", "/shop/"),
        ("/product/123/reviews", r"/product/\d+/reviews", "/reviews/"),
        ("/user/alice/profile", r"/user/[a-z]+/profile", "/people/"),
        ("/forum/12/blue-chair", r"/forum/(\d+)/[a-z-]+", r"/forums/\1"),
        ("/2019/12/", r"/(20\d\d)/(0\d|1[0-2])/", r"/archive/\1"),
        ("/2019/05/post", r"/(\d{4})/\d\d/[a-z]+", r"/archive/\1"),
        ("/show?do=view&id=7", r"/show\?do=view&id=\d+", "/kb/"),
        ("/forum/12?topic=7", r"/forum/(\d+)\?.*", r"/forums/\1"),
        ("/old/post?page=2", r"/old/[^?]*(.*)", r"/blog\1"),
        ("/show?name=blue", r"/show\?name=[a-z]+", "/kb/"),
    ],
)
def test_a_catch_all_for_one_shape_stays(serve, edits, caplog, link, pattern, end):
    site = ruled(serve, pattern, end, {re.fullmatch(pattern, link).expand(end): "<h1>All</h1>"})
    assert edits(site, link) == {}
    assert "real or made up" in caplog.text


def test_a_sibling_that_is_real_does_not_hide_a_catch_all(serve, edits):
    pages = {f"/product/{number}": f"<h1>{number}</h1>" for number in range(1, 9) if number != 7}
    assert edits(ruled(serve, r"/product/\d+", "/shop/", pages | {"/shop/": "Shop"}), "/product/7") == {}


@pytest.mark.parametrize(
    ("link", "pattern", "end"),
    [
        ("/product/123", r"/product/123", "/chair"),
        ("/page.php", r"/(\w+)\.php", r"/wiki/\1"),
        ("/product/123", r"/product/(\d+)", r"/p/\1"),
        ("/chair-123.html", r"/[a-z]+-(\d+)\.html", r"/p/\1"),
        ("/product/123/blue-chair", r"/product/(\d+)/.+", r"/p/\1"),
        ("/product/123/blue-chair", r"/product/\d+/(.+)", r"/p/\1"),
        ("/shop/12/item/345", r"/shop/\d+/item/(\d+)", r"/p/\1"),
        ("/2019/05/chair", r"/\d+/\d+/chair", "/chair"),
        ("/docs/3.1/seat", r"/docs/[\d.]+/seat", "/chair"),
        ("/show.php?id=7&lang=en", r"/show\.php\?id=(\d+)&.*", r"/p/\1"),
    ],
)
def test_a_rule_that_names_one_page_is_certain(serve, edits, link, pattern, end):
    new = re.fullmatch(pattern, link).expand(end)
    assert edits(ruled(serve, pattern, end, {new: "<h1>The blue chair</h1>"}), link) == {link: new}


def test_a_page_that_says_its_subject_is_gone_stays(serve, edits, caplog):
    gone = [
        "<h1>This product has been discontinued</h1>",
        "<title>No longer available | Acme</title>",
        "<title>Chair (archived)</title>",
        "<h1>The Chair API has been retired</h1>",
        "<nav>Menu</nav><main><h1>Chair</h1><p>Sorry, this item has been <b>removed</b>.</main>",
    ]
    there = ["<h1>Restoring archived projects</h1>", "<h1>Delete</h1><p>Files are removed after a week."]
    ends = {f"/new/{'x' * number}y": text for number, text in enumerate(gone + there)}
    moves = {end.replace("new", "old"): end for end in ends}
    site = serve(ends | {old: redirect(end) for old, end in moves.items()})
    assert edits(site, *moves) == dict(list(moves.items())[len(gone) :])
    assert "its subject is gone" in caplog.text
