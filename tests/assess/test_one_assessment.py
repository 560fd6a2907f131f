"""Every command comes to the same assessment of the same response, and says it in its own words."""

import pytest

import link_harvest
from support.checking import check, found
from support.command import write_tree
from support.server import Reply, Site, links, redirect

FORM = "<title>Welcome</title><form><input name=user><input type=password></form>"
MENU = "<nav>" + links(*["/"] * 150) + "</nav>"
ARTICLE = "<p>A server sends this status when it has nothing at the requested path, and a cache may keep it. " * 9
NO_BOT = "Making sure you're not a bot!"
ANUBIS = "<script id=anubis_challenge type=application/json>{}</script><script src=data:,></script>"
# The words of `check`, of both kinds of --verify, and of `compare`.
GOOD = None, "ok", "kept"
UNKNOWN = "blocked", "blocked", "unknown"
BROKEN = "broken", "broken", "lost"
SOFT_404 = "soft-404", "soft-404", "soft-404"
TO_HOME = "redirect-to-home", "soft-404", "redirect-to-home"
RESPONSES = {
    "/a/fine": ("<title>Fine</title>" + ARTICLE, GOOD),
    "/a/gone": (Reply(status=410), BROKEN),
    "/a/error": (Reply(status=500), BROKEN),
    "/a/private": (Reply(status=401), UNKNOWN),
    "/a/misdirected": (Reply(status=421), UNKNOWN),
    "/a/upgrade": (Reply(status=426), UNKNOWN),
    "/a/version": (Reply(status=505), UNKNOWN),
    "/a/challenge": ("<title>Just a moment...</title><p>Checking your browser", UNKNOWN),
    "/a/proof-of-work": (f"<title>Dein Browser wird geprüft!</title>{ANUBIS}{ARTICLE * 2}{links(*['/'] * 7)}", UNKNOWN),
    "/a/at-work": (f"<title>{NO_BOT}</title><p>Calculating...{ARTICLE * 2}<script>work()</script>", UNKNOWN),
    "/a/checkpoint": ("<title>Client Challenge</title><p>A required part of this site could not load.", UNKNOWN),
    "/a/about-bots": (f"<title>{NO_BOT}</title>{ARTICLE * 2}<script>count()</script>", GOOD),
    "/a/to-form": (redirect("/gate", 302), UNKNOWN),
    "/a/to-login": (redirect("/users/sign_in?next=1", 301), UNKNOWN),
    "/a/titled": ("<title>Page not found | Acme</title><p>Try the search.", SOFT_404),
    "/a/headed": (f"<title>Acme</title>{MENU}<main><h1>Oops! That page can’t be found.</h1></main>", SOFT_404),
    "/a/german": ("<title>404 – Seite nicht gefunden</title><p>Leider nicht da.", SOFT_404),
    "/a/to-error-page": (redirect("/404.html", 302), SOFT_404),
    "/a/forwards": ("<meta http-equiv=refresh content='0; url=/'>", TO_HOME),
    "/a/to-home": (redirect("/"), TO_HOME),
    "/a/wordpress": ("<title>Page not found – B</title><h1>Nothing here</h1><p>It seems nothing was found.", SOFT_404),
    "/a/number": ("<title>My blog</title><h1>404</h1><p>Page not found :(", SOFT_404),
    "/a/object": ("<title>Object not found!</title><h1>Object not found!</h1>", SOFT_404),
    "/a/korean": ("<title>페이지를 찾을 수 없습니다 | Acme</title>", SOFT_404),
    "/posts/405/": ("<title>Page not found</title><p>Try the search again.", SOFT_404),
    "/a/room": ("<title>Rooms</title><h1>404</h1><p>Twelve seats and a projector.", GOOD),
    "/a/glossary": ("<h1>404 Not Found</h1><p>This status code means that a page was not found.", GOOD),
    "/a/about-404": ("<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>" + ARTICLE, GOOD),
    "/a/how-to": ("<title>Fix a page not found error</title><p>Check the path first.", GOOD),
    "/a/times-out": ("<title>Form</title><meta http-equiv=refresh content='1800; url=/'><p>Fill it in.", GOOD),
    "/a/form": (FORM, GOOD),
    "/404.html": ("<title>Page not found</title><a href=#main>Skip</a><main id=main>Nothing here.</main>", GOOD),
}
OTHER_PAGES = {"/gate": FORM, "/users/sign_in?next=1": "<title>Your e-mail address</title><input type=email>"}
HOME = {"/": "<title>Home</title>" + links(*RESPONSES)}
OPTIONS = {"render": "never", "retries": 0}


@pytest.fixture(scope="module")
def words():
    """For each path: what `check` says on the site and from another, both verifiers, and `compare`."""
    host = Site(HOME | OTHER_PAGES | {path: reply for path, (reply, _) in RESPONSES.items()})
    linking = Site({"/": f"<main><p>As {links(*(host.url + path for path in RESPONSES))} say."})
    before = {
        path: reply if expected is GOOD else f"<h1>{path}</h1>{ARTICLE}"
        for path, (reply, expected) in RESPONSES.items()
    }
    old = Site(HOME | before)
    try:
        external = dict(line.split()[::-1] for line in found(check(linking.url, external=True)))
        assert not any("no-such-page" in path for path in host.hits)
        own = dict(line.split()[::-1] for line in found(check(host.url)))
        extracted = link_harvest.extract_url(linking.url, verify=True, **OPTIONS).destinations
        cited = link_harvest.citations(linking.url, verify=True, policy="public-research", **OPTIONS).citations
        verdicts = {page.old_url: page.verdict for page in link_harvest.compare(old.url, host.url, **OPTIONS).pages}
    finally:
        for site in (host, linking, old):
            site.close()
    return {
        path: (own.get(path), external.get(path), destination.verdict, citation.verdict, verdicts[old.url + path])
        for path, destination, citation in zip(RESPONSES, extracted, cited, strict=True)
    }


@pytest.mark.parametrize("path", RESPONSES)
def test_all_four_commands_agree(words, path):
    finding, verdict, compared = RESPONSES[path][1]
    assert words[path] == (finding, finding, verdict, verdict, compared)


def test_a_host_that_says_to_wait_is_unknown_to_all_four(serve):
    host = serve({"/": links("/a"), "/a": Reply(status=503, headers={"Retry-After": 0})})
    linking, old = serve({"/": links(f"{host.url}/a")}), serve({"/": links("/a"), "/a": "Text"})
    assert found(check(linking.url, external=True)) == ["blocked /a"]
    assert link_harvest.extract_url(linking.url, verify=True, **OPTIONS).destinations[0].verdict == "blocked"
    cited = link_harvest.citations(linking.url, verify=True, policy="public-research", **OPTIONS)
    assert cited.citations[0].verdict == "blocked"
    assert link_harvest.compare(old.url, host.url, **OPTIONS).pages[0].verdict == "unknown"


@pytest.mark.parametrize(
    ("page", "is_parked"),
    [
        ("<title>Welcome</title><h1>This domain is for sale</h1><p>Make an offer.", True),
        ("<p>This domain may be for sale. Related searches: boats", True),
        ("<h2>Sorry</h2><p>The domain 127.0.0.2 has expired.", True),
        ("<title>Diese Domain steht zum Verkauf</title>", True),
        (f"<title>127.0.0.2 is for sale | Broker</title>{ARTICLE * 3}", True),
        ("<html data-adblockkey=key><script>park()</script>", True),
        (f"<title>This domain is for sale</title><h1>This domain is for sale</h1>{ARTICLE * 3}", False),
        ("<title>Domain sales</title><p>A page that says “This domain is for sale” is parked.", False),
        ("<title>Boats.example is for sale</title><p>Its owner wants a million.", False),
        ("<title>This house is for sale</title><p>It has its own domain.", False),
    ],
)
def test_a_parked_domain_is_a_soft_404_and_an_article_about_one_is_good(serve, page, is_parked):
    host = serve(fallback=page, host="127.0.0.2")
    linking = serve({"/": f"<main><p>As {links(host.url + '/a')} says."})
    assert found(check(linking.url, external=True)) == ["soft-404 /a"] * is_parked
    (destination,) = link_harvest.extract_url(linking.url, verify=True, **OPTIONS).destinations
    assert destination.verdict == ("soft-404" if is_parked else "ok")


def alias(path):
    return f"<title>Moved</title><meta http-equiv=refresh content='0; url={path}'>"


def test_an_alias_on_another_host_is_judged_by_where_it_leads(serve):
    ends = {"/dead": Reply(status=404), "/soft": RESPONSES["/a/titled"][0], "/gate": FORM, "/fine": ARTICLE}
    host = serve(ends | {f"/old{path}": alias(path) for path in ends} | {"/page/1/": alias("/"), "/": "Home"})
    paths = [*(f"/old{path}" for path in ends), "/page/1/"]
    linking = serve({"/": f"<main><p>As {links(*(host.url + path for path in paths))} say."})
    assert sorted(found(check(linking.url, external=True))) == [
        "blocked /old/gate", "broken /old/dead", "soft-404 /old/soft",
    ]  # fmt: skip
    extracted = link_harvest.extract_url(linking.url, verify=True, **OPTIONS).destinations
    cited = link_harvest.citations(linking.url, verify=True, policy="public-research", **OPTIONS).citations
    for each in (extracted, cited):
        assert [row.verdict for row in each] == ["broken", "soft-404", "blocked", "ok", "ok"]


def test_the_manual_of_a_login_command_is_no_sign_in_page(serve):
    manual = "<title>login</title><h1>login</h1><p>Signs you in.<pre>tool login</pre>"
    site = serve({"/": links("/old"), "/old": redirect("/cli/login/"), "/cli/login/": manual})
    assert found(check(site.url)) == ["permanent-redirect /old"]


def test_a_link_within_a_page_that_says_not_found_is_verified_as_good(serve):
    site = serve({"/a": RESPONSES["/404.html"][0]})
    assert link_harvest.extract_url(site.url + "/a", verify=True, **OPTIONS).destinations[0].verdict == "ok"


def test_a_file_that_a_folder_has_is_good_whatever_it_says(tmp_path):
    notice = "<title>Page not found</title><p>Try the search."
    files = {"index.html": links("lost.html", "old/", "moved"), "lost.html": notice, "_redirects": "/moved /lost.html"}
    write_tree(tmp_path, files | {"old/index.html": "<meta http-equiv=refresh content='0; url=/'>"})
    assert found(check(tmp_path)) == ["soft-404 /moved"]


def test_a_link_within_a_page_that_says_not_found_is_no_place_of_the_finding(serve):
    site = serve({"/": links("/a"), "/a": RESPONSES["/404.html"][0]})
    (finding,) = check(site.url).findings
    assert (finding.kind, [place.source_url for place in finding.occurrences]) == ("soft-404", [site.url + "/"])


def test_a_bad_page_of_another_host_is_not_cached_as_good(serve, tmp_path):
    host = serve({"/a": RESPONSES["/a/titled"][0], "/b": redirect("/gate", 302), "/gate": FORM, "/c": "Text"})
    site = serve({"/": links(*(host.url + path for path in ("/a", "/b", "/c")))})
    for cached in (0, 1):
        result = check(site.url, external=True, cache=tmp_path / "cache.db")
        assert (found(result), result.coverage.cached) == (["blocked /b", "soft-404 /a"], cached)
