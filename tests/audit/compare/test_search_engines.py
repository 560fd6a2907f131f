"""What search engines could index and read on the old site, and cannot on the new one."""

import pytest

from support.moving import compare, compare_builds, essay, local, places, post, snapshot, verdicts
from support.server import Reply, redirect

NOINDEX = '<meta name="ROBOTS" content="follow, NoIndex">'
DESCRIPTION = '<meta name=description content="About it">'
PRODUCT = '<script type="application/ld+json">{"@graph": [{"@type": "Product"}, {"@type": ["WebSite"]}]}</script>'
GERMAN = '<link rel=alternate hreflang=de href="/about/">'


def canonical(url):
    return f'<link rel=canonical href="{url}">'


def robots(text):
    return Reply(text, type="text/plain")


def with_heads(theme, heads):
    return {f"/{name}/": post(name, theme=theme, head=head) for name, head in heads.items()}


def test_each_way_to_leave_the_index_and_its_harmless_neighbour(tmp_path):
    faulty = {
        "meta": NOINDEX,
        "google": "<meta name=googlebot content=none>",
        "staging": canonical("https://staging.example/staging/"),
        "top": canonical("/"),
        "old-home": canonical("https://old.example/"),
        "dead": canonical("/nowhere/"),
        "disallowed": "",
    }
    fine = {
        "other-bot": "<meta name=otherbot content=noindex><meta name=robots content='max-image-preview: none'>",
        "old-host": canonical("https://old.example/old-host/"),
        "alias": canonical("https://www.future.example/alias/index.html"),
        "always": NOINDEX,
        "syndicated": canonical("https://journal.example/1"),
    }
    old = dict.fromkeys(faulty | fine, "") | {name: fine[name] for name in ("always", "syndicated")}
    new = with_heads("New", faulty | fine) | {"/robots.txt": "User-agent: Googlebot\nDisallow: /disallowed/"}
    options = {"old_site_url": "https://old.example/", "alias": ["www.future.example"]}
    result = compare_builds(tmp_path, with_heads("Old", old), new, **options)
    assert sorted(places(result, "deindexed")) == [
        ["/dead/"], ["/disallowed/"], ["/google/", "/meta/"], ["/old-home/", "/top/"], ["/staging/"],
    ]  # fmt: skip
    assert {each.severity for each in result.findings if each.kind == "deindexed"} == {"error"}


def test_a_canonical_may_name_another_page_only_if_that_has_the_text(tmp_path):
    old = with_heads("Old", dict.fromkeys(("head", "header", "other", "copied", "merged"), ""))
    heads = {"head": canonical("/other/"), "header": "", "other": ""}
    new = with_heads("New", heads | {"copied": canonical("/copy/"), "merged": canonical("/guide/")})
    new["/copy/"] = post("copied", theme="New")
    new["/guide/"] = post("guide", [*essay("a"), *essay("b"), *essay("merged"), *essay("c"), *essay("d")], theme="New")
    new["/_headers"] = "/header/\n Link: </other/>; rel=canonical"
    assert list(map(sorted, places(compare_builds(tmp_path, old, new), "deindexed"))) == [["/head/", "/header/"]]


def site(theme, **headers):
    pages = {"/": post("Home", theme=theme, links=["/a/", "/b/"])} | with_heads(theme, {"a": "", "b": ""})
    return {path: Reply(text, headers=headers) for path, text in pages.items()}


def deindexed(result):
    found = [each for each in result.findings if each.kind == "deindexed"]
    return [(each.severity, sorted(local(place.source_url) for place in each.occurrences)) for each in found]


def test_a_header_counts_unless_it_is_for_another_crawler(serve):
    new = site("New") | {"/a/": redirect("/moved/")}
    new["/moved/"] = Reply(post("a", theme="New"), headers={"X-Robots-Tag": "googlebot: noindex"})
    new["/b/"] = Reply(post("b", theme="New"), headers={"X-Robots-Tag": "otherbot: nofollow, noindex"})
    assert deindexed(compare(serve(site("Old")), serve(new))) == [("error", ["/moved/"])]


def test_robots_txt_is_read_also_when_it_is_not_obeyed(serve):
    old, new = serve(site("Old")), serve(site("New") | {"/robots.txt": robots("User-agent: *\nDisallow: /a/")})
    for ignore_robots, verdict in ((True, "kept"), (False, "unknown")):
        result = compare(old, new, ignore_robots=ignore_robots)
        assert (deindexed(result), verdicts(result)["/a/"]) == ([("error", ["/a/"])], verdict)


@pytest.mark.parametrize("by_header", [True, False], ids=["header", "robots.txt"])
def test_a_closed_host_is_a_warning_only_while_it_is_staging(serve, tmp_path, by_header):
    closed = site("New", **{"X-Robots-Tag": "noindex, nofollow"}) if by_header else site("New")
    closed |= {} if by_header else {"/robots.txt": robots("User-agent: *\nDisallow: /")}
    old, staging, everything = serve(site("Old")), serve(closed), ["/", "/a/", "/b/"]
    before = snapshot(old, tmp_path / "old.db")
    result = compare(before, staging, ignore_robots=True)
    assert (deindexed(result), len(result.findings), result.ok) == ([("warning", everything)], 1, True)
    old.routes = closed
    assert deindexed(compare(before, old, ignore_robots=True)) == [("error", everything)]
    old.routes = {path: redirect(staging.url + path) for path in everything}
    assert deindexed(compare(before, staging, ignore_robots=True, via_old=True)) == [("error", everything)]


def test_what_a_template_lost_is_one_finding(tmp_path):
    everything = DESCRIPTION + PRODUCT + GERMAN
    old = with_heads("Old", dict.fromkeys("abcdefgh", everything))
    new = with_heads("New", dict.fromkeys("abc", PRODUCT) | dict.fromkeys("defg", everything))
    new["/h/"] = post("h", theme="New", head=everything.replace("Product", "Offer"))
    new["/d/"] = new["/d/"].replace("<h1>d</h1>", "").replace('{"@type": "Product"}, ', "")
    new["/e/"] = new["/e/"].replace("e | New site", "New site")
    new["/f/"] = new["/f/"].replace("f | New site", "")
    new["/g/"] += "<meta name=robots content=nofollow>"
    result = compare_builds(tmp_path, old, new)
    assert result.ok
    assert {local(each.url): each.message for each in result.findings} == {
        "/a/": "3 pages: the description is gone; hreflang is gone (de).",
        "/d/": "1 page: the h1 is gone; structured data is gone (Product).",
        "/e/": "1 page: the title has only the site's name.",
        "/f/": "1 page: the title is gone.",
        "/g/": "1 page: `nofollow` was added.",
    }
    assert places(result, "metadata-lost")[0] == ["/a/", "/b/", "/c/"]
    assert list(compare_builds(tmp_path, old, new, ignore=["metadata-lost", "orphan-page"]).findings) == []


def test_an_anchor_is_lost_only_if_the_old_site_linked_to_it_and_it_was_there(tmp_path):
    parts = "".join(f'<h2 id="{name}">Part</h2>' for name in ("setup", "kept", "unlinked", "fn", "comment-4"))
    old = {"/a/": post("a", [*essay("a"), parts, '<a href="#fn">[1]</a> <a href="#comment-4">4 May</a>'])}
    old["/b/"] = post("b", links=["/a/#setup", "/a/#kept", "/a/#never"])
    new = {"/moved/": post("a", [*essay("a"), '<a name="kept"></a>'], theme="New"), "/b/": post("b", theme="New")}
    result = compare_builds(tmp_path, old, new | {"/_redirects": "/a/ /moved/"})
    assert [(each.kind, local(each.url)) for each in result.findings] == [("anchor-lost", "/moved/#setup")]
    assert places(result, "anchor-lost") == [["/moved/"]]


def test_a_table_of_contents_counts_as_linking_but_a_skip_link_does_not(tmp_path):
    skip = '<a href="#content">Skip to content</a><div id="content"></div>'
    old = {f"/{name}/": post(name, head=skip) for name in "abcdefgh"}
    old["/a/"] = post("a", ['<a href="#wiring">Wiring</a><h2 id="wiring">Wiring</h2>', *essay("a")], head=skip)
    result = compare_builds(tmp_path, old, with_heads("New", dict.fromkeys("abcdefgh", "")))
    assert [(each.kind, local(each.url)) for each in result.findings] == [("anchor-lost", "/a/#wiring")]


def test_a_theme_s_own_structured_data_does_not_replace_a_page_s(tmp_path):
    def typed(**types):
        return {
            name: f'<script type="application/ld+json">{{"@type": "{each}"}}</script>' for name, each in types.items()
        }

    old = with_heads("Old", typed(a="Recipe", b="Article", c="WebPage"))
    new = with_heads("New", typed(a="WebSite", b="BlogPosting", c="WebSite"))
    assert places(compare_builds(tmp_path, old, new), "metadata-lost") == [["/a/"]]


def test_headers_and_dates_close_a_page_or_a_pdf_too(tmp_path):
    def side(theme, heads, files):
        pages = with_heads(theme, dict.fromkeys(("file", "link", "both", "past", "future", "own", "de"), "") | heads)
        body = canonical("/") if theme == "New" else ""
        return pages | {"/body/": post("body", theme=theme, links=["/a.pdf", "/b.pdf"]) + body} | files

    def until(year):
        return f'<meta name=robots content="unavailable_after: {year}-01-01">'

    headers = (
        "/file/\n X-Robots-Tag: noindex\n/*.pdf\n X-Robots-Tag: noindex\n/link/\n Link: </>; rel=canonical\n"
        "/both/\n Link: </>; rel=canonical\n/de/\n Link: </about/>; rel=alternate; hreflang=de"
    )
    pdfs = {"/a.pdf": "%PDF-1.4", "/b.pdf": "%PDF-1.4"}
    old = side("Old", {"de": GERMAN}, pdfs | {"/_headers": "/b.pdf\n X-Robots-Tag: noindex"})
    rules = "User-agent: *\nDisallow: /own/\n\nUser-agent: Googlebot\nAllow: /"
    heads = {"past": until(2001), "future": until(2999), "both": canonical("/both/")}
    result = compare_builds(tmp_path, old, side("New", heads, pdfs | {"/_headers": headers, "/robots.txt": rules}))
    assert sorted(map(sorted, places(result, "deindexed"))) == [["/a.pdf", "/file/"], ["/both/", "/link/"], ["/past/"]]
    assert places(result, "metadata-lost") == []
