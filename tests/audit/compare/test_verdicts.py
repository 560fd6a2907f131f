"""Each verdict, and the cases next to it that must not get it."""

import pytest

from support.moving import by_path, compare, local, new_page, old_routes, page, snapshot, suggested, verdicts
from support.server import Reply, redirect

NOT_FOUND = page("Nothing here", theme="New")
PDF = Reply(b"%PDF-1.7", type="application/pdf")


def refresh(target):
    return f'<meta http-equiv=refresh content="0;url={target}">Redirecting'


@pytest.mark.parametrize(
    ("response", "verdict"),
    [
        (new_page("/a"), "kept"),
        (new_page("Rewritten from top to bottom"), "kept"),
        (redirect("/b"), "redirected"),
        (redirect("/b", 308), "redirected"),
        (redirect("/b", 302), "temporary-redirect"),
        (redirect("/b", 307), "temporary-redirect"),
        (refresh("/b"), "temporary-redirect"),
        (redirect("/hop"), "redirect-chain"),
        (redirect("/a"), "redirect-loop"),
        (redirect("/"), "redirect-to-home"),
        (redirect("/index.html", 302), "redirect-to-home"),
        (refresh("/"), "redirect-to-home"),
        (Reply(status=404), "lost"),
        (Reply(status=410), "lost"),
        (Reply(status=403), "lost"),
        (Reply(status=500), "lost"),
        (Reply(status=301), "lost"),
        (redirect("/nowhere"), "lost"),
        (refresh("/nowhere"), "lost"),
        (new_page("Page not found"), "soft-404"),
        ("<title>New site</title><h1>404 Not Found</h1>", "soft-404"),
        (new_page("Home", "/b"), "soft-404"),
        (new_page("Sorry, we can’t find that"), "soft-404"),
        (page("Coming soon", theme="New", body=""), "soft-404"),
        (Reply(status=401), "unknown"),
        (Reply(status=429), "unknown"),
        (redirect("/login?next=/a", 302), "unknown"),
        (lambda request: None, "unknown"),
    ],
    ids=lambda value: value if isinstance(value, str) and "<" not in value else "",
)
def test_a_response_gives_its_verdict(serve, response, verdict):
    home = new_page("Home", "/b")
    others = {"/b": new_page("/a"), "/hop": redirect("/b"), "/login?next=/a": new_page("Sign in")}
    result = compare(serve(old_routes("/a")), serve({"/": home, "/index.html": home, "/a": response} | others))
    assert verdicts(result) == {"/": "kept", "/a": verdict}
    assert result.ok == (verdict in ("kept", "redirected", "temporary-redirect", "redirect-chain"))


def test_a_page_has_its_facts(serve):
    old = serve(old_routes("/a") | {"/": page("Home", "/a", "/a#part")})
    new = serve({"/": new_page("Home", "/b"), "/a": redirect("/gone"), "/b": new_page("/a")})
    lost, kept, added = compare(old, new).to_dict()["pages"]
    assert lost == {
        "oldUrl": f"{old.url}/a",
        "newUrl": f"{new.url}/a",
        "verdict": "lost",
        "status": 404,
        "finalUrl": f"{new.url}/gone",
        "redirects": [{"url": f"{new.url}/a", "status": 301}],
        "inboundLinks": 2,
        "suggestion": {"url": f"{new.url}/b", "score": 1.0},
        "expectedUrl": None,
        "title": "/a | Old site",
        "message": "Redirects to /gone, which gives HTTP 404.",
        "role": "page",
        "visits": None,
        "textKept": None,
        "severity": "error",
    }
    assert kept["verdict"] == "kept"
    assert (added["verdict"], added["oldUrl"], added["newUrl"]) == ("added", None, f"{new.url}/b")


@pytest.mark.parametrize(
    ("fallback", "verdict"),
    [(NOT_FOUND, "soft-404"), (redirect("/oops"), "soft-404"), (redirect("/"), "redirect-to-home")],
    ids=["page", "sent-to-page", "sent-home"],
)
def test_a_site_that_serves_every_path(serve, fallback, verdict):
    routes = {"/": new_page("Home", "/c"), "/b": new_page("/b"), "/c": new_page("/a"), "/oops": NOT_FOUND}
    result = compare(serve(old_routes("/a", "/b")), serve(routes, fallback=fallback))
    assert verdicts(result) == {"/": "kept", "/a": verdict, "/b": "kept"}
    assert suggested(result) == {"/a": "/c"}


def test_pages_that_became_one_text_are_soft_404s_but_a_merger_is_not(serve):
    new = {"/": new_page("Home"), "/a": NOT_FOUND, "/b": NOT_FOUND, "/both": new_page("Both")}
    new |= {"/c": redirect("/both"), "/d": redirect("/both")}
    found = verdicts(compare(serve(old_routes("/a", "/b", "/c", "/d")), serve(new)))
    assert found == {"/": "kept", "/a": "soft-404", "/b": "soft-404", "/c": "redirected", "/d": "redirected"}


def test_a_page_that_a_script_may_fill_is_not_called_empty(serve):
    script = "<script src=/app.js></script>"
    new = {"/a": page("A", theme="New", body=script), "/b": new_page("Page not found") + script}
    result = compare(serve(old_routes("/a", "/b")), serve(new | {"/": new_page("Home")}))
    assert verdicts(result) == {"/": "kept", "/a": "unknown", "/b": "soft-404"}


def test_an_article_about_404_is_kept(serve):
    old = serve(old_routes("/a", "/b") | {"/a": page("404 Not Found")})
    with_table = page("/b", theme="New") + "<table><tr><td>404<td>Not Found</table>"
    assert compare(old, serve({"/": new_page("Home"), "/a": new_page("404 Not Found"), "/b": with_table})).ok


def test_a_copy_of_a_site_has_nothing_new_whatever_its_quirks(serve):
    routes = old_routes(
        "/a", "/temporary", "/chain", "/start", "/missing", "/stub", "/dead-stub", "/a#nowhere", "/account"
    ) | {
        "/temporary": redirect("/a", 302),
        "/chain": redirect("/temporary"),
        "/start": redirect("/"),
        "/stub": refresh("/a"),
        "/dead-stub": refresh("/missing"),
        "/missing": Reply(status=404),
        "/account": redirect("/login", 302),
        "/login": page("Sign in"),
    }
    result = compare(serve(routes), serve(routes), fail_on="warning")
    assert result.ok
    assert set(verdicts(result).values()) == {"kept", "redirected"}
    assert "/missing" not in verdicts(result)
    assert {(each.kind, each.known) for each in result.findings} >= {("broken", True), ("missing-fragment", True)}


def test_an_old_redirect_and_its_unlinked_end_are_both_urls(serve):
    old = serve(old_routes("/legacy") | {"/legacy": redirect("/a"), "/a": page("/a")})
    result = compare(old, serve({"/": new_page("Home", "/b"), "/b": new_page("/a")}))
    assert suggested(result) == {"/legacy": "/b", "/a": "/b"}


def test_a_link_that_was_dead_on_a_site_that_serves_every_path_is_no_url(serve):
    for fallback in (page("Nothing here"), redirect("/")):
        old = serve({"/": page("Home", "/dead")}, fallback=fallback)
        assert verdicts(compare(old, serve({"/": new_page("Home")}))) == {"/": "kept"}


def test_files_are_compared_and_matched_by_name(serve):
    old = {"/": page("Home", "/a.pdf", "/b.pdf") + "<img src=/i.png>", "/a.pdf": PDF, "/b.pdf": PDF}
    old = serve(old | {"/i.png": Reply(type="image/png")})
    new = serve({"/": new_page("Home", "/files/a.pdf"), "/files/a.pdf": PDF, "/b.pdf": new_page("Downloads")})
    result = compare(old, new)
    assert verdicts(result) == {"/": "kept", "/a.pdf": "lost", "/b.pdf": "soft-404", "/i.png": "lost"}
    assert suggested(result) == {"/a.pdf": "/files/a.pdf"}
    assert set(verdicts(compare(old, new, assets=False))) == {"/", "/a.pdf", "/b.pdf"}


def test_the_same_path_is_requested_below_the_new_root(serve, caplog):
    old = {"/v1/": page("Home", "a?x=1", "/shop", "gone"), "/v1/a?x=1": page("A"), "/shop": page("Shop")}
    new = serve({"/v2": redirect("/v2/"), "/v2/": new_page("Home", "gone"), "/v2/a?x=1": new_page("A")})
    result = compare(serve(old).url + "/v1/", new.url + "/v2", log_level="warn")
    assert {path: local(each.new_url) for path, each in by_path(result).items()} == {
        "/v1/": "/v2/",
        "/v1/a?x=1": "/v2/a?x=1",
    }
    assert result.ok
    assert result.summary.known == 1
    assert "Not compared: 1 URL of OLD outside" in caplog.text


def test_a_root_that_redirects_to_another_directory_does_not_hide_the_loss(serve):
    old = serve({"/docs/": page("Home", "a"), "/docs/a": page("A")})
    new = serve({"/docs/": redirect("/manual/"), "/manual/": new_page("Home", "a"), "/manual/a": new_page("A")})
    result = compare(old.url + "/docs/", new.url + "/docs/")
    assert verdicts(result) == {"/docs/": "redirected", "/docs/a": "lost"}
    assert suggested(result) == {"/docs/a": "/manual/a"}


def test_urls_are_requested_where_the_new_start_lands(serve):
    new = serve({"/": new_page("Home"), "/a": new_page("/a")})
    door = serve({"/": redirect(new.url + "/")})
    assert verdicts(compare(serve(old_routes("/a")), door)) == {"/": "kept", "/a": "kept"}


def test_links_to_the_old_host_are_one_warning(serve):
    old = serve(old_routes("/a", "/b"))
    new = serve({"/": new_page("Home", f"{old.url}/a", f"{old.url}/b"), "/a": new_page("/a"), "/b": new_page("/b")})
    (finding,) = compare(old, new).findings
    assert (finding.kind, finding.severity, finding.occurrence_count) == ("old-host", "warning", 2)
    assert not compare(old, new, fail_on="warning").ok
    assert list(compare(old, new, alias=[old.url.removeprefix("http://")]).findings) == []


def test_an_old_problem_stays_known_on_a_renamed_page(serve):
    old = serve(old_routes("/a") | {"/": page("Home", "/a#lacking")})
    new = serve({"/": new_page("Home", "/b#lacking", "/b#other"), "/a": redirect("/b"), "/b": new_page("/a")})
    found = {local(each.url): each.known for each in compare(old, new).findings}
    assert found == {"/b#lacking": True, "/b#other": False}


def test_what_may_not_be_asked_is_unknown_and_what_is_excluded_is_left_out(serve, tmp_path):
    old = snapshot(serve(old_routes("/a", "/b", "/c")), tmp_path / "old.db")
    robots = Reply("User-agent: *\nDisallow: /a", type="text/plain")
    new = serve({"/": new_page("Home"), "/robots.txt": robots, "/a": new_page("/a"), "/b": new_page("/b")})
    result = compare(old, new, exclude=["/c$"])
    assert verdicts(result) == {"/": "kept", "/a": "unknown", "/b": "kept"}
    assert "--ignore-robots" in by_path(result)["/a"].message
    assert not {"/a", "/c"} & set(new.hits)
    capped = compare(old, new, max_pages=2, ignore_robots=True)
    assert verdicts(capped) == {"/": "kept", "/a": "kept", "/b": "unknown", "/c": "unknown"}


def test_via_old_asks_the_old_host(serve, tmp_path):
    old = serve(old_routes("/a", "/b", "/c", "/d"))
    before = snapshot(old, tmp_path / "old.db")
    new = serve({"/": new_page("Home", "/a", "/b"), "/a": new_page("/a"), "/b": new_page("/b")})
    old.routes = {
        "/": redirect(new.url + "/"),
        "/a": redirect(new.url + "/a"),
        "/b": redirect(new.url + "/"),
        "/c": page("/c"),
    }
    result = compare(before, new, via_old=True)
    expected = {"/": "redirected", "/a": "redirected", "/b": "redirect-to-home", "/c": "wrong-target", "/d": "lost"}
    assert verdicts(result) == expected
    assert all(each.new_url == each.old_url for each in result.pages)
    assert f'"^/b(\\?|$)") {{ return 301 "{new.url}/b$is_args$args"; }}' in result.redirect_rules("nginx")
