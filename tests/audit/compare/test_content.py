"""Whether a URL that works still shows its own content."""

import pytest

from support.command import ROOT, write_tree
from support.moving import by_path, compare, compare_builds, essay, listing, places, post, suggested, verdicts

OLD = {f"/{name}/": post(name) for name in "abc"}
NEW = {f"/{name}/": post(name, theme="New") for name in "abc"}
MOVED = {f"/new{path}": text for path, text in NEW.items()}
LOREM = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore."


def faults(result):
    return {path: verdict for path, verdict in verdicts(result).items() if verdict not in ("kept", "redirected")}


@pytest.mark.parametrize(
    ("paragraphs", "verdict", "least", "most", "is_changed"),
    [
        (essay("a"), "kept", 0.95, 1, False),
        (essay("a")[::-1] + essay("more", 400), "kept", 0.6, 1, False),
        ([each.replace(each.split()[7], "new") for each in essay("a")], "kept", 0.7, 0.9, False),
        (essay("a")[:1], "kept", 0.1, 0.3, True),
        (essay("rewritten"), "kept", 0, 0, True),
        (essay("b"), "wrong-page", 0, 0, False),
        ([], "soft-404", 0, 0, False),
        (["Coming soon. Please come back later."], "soft-404", 0, 0, False),
        ([LOREM] * 6, "soft-404", 0, 0, False),
    ],
    ids=["same", "grown", "edited", "cut", "rewritten", "another", "empty", "stub", "filler"],
)
def test_what_became_of_the_text(tmp_path, paragraphs, verdict, least, most, is_changed):
    result = compare_builds(tmp_path, OLD, NEW | {"/a/": post("a", paragraphs, theme="New")})
    page = by_path(result)["/a/"]
    assert page.verdict == verdict
    assert least <= page.text_kept <= most
    assert faults(result).keys() <= {"/a/"}
    assert places(result, "content-changed") == [["/a/"]] * is_changed


def test_swapped_redirects_are_wrong_unless_the_map_asks_for_them(tmp_path):
    rules = "/a/ /new/b/\n/b/ /new/a/\n/c/ /new/c/"
    result = compare_builds(tmp_path, OLD, MOVED | {"/_redirects": rules})
    assert faults(result) == {"/a/": "wrong-page", "/b/": "wrong-page"}
    assert suggested(result) == {"/a/": "/new/a/", "/b/": "/new/b/"}
    assert (
        by_path(result)["/a/"].message == "Redirects to /new/b/, which gives the text of the old /b/, and not its own."
    )
    asked = compare_builds(tmp_path, OLD, MOVED | {"/_redirects": rules}, redirect_map_text=rules)
    assert (asked.ok, list(asked.findings)) == (True, [])


def test_a_redirect_to_a_new_article_or_a_listing_is_wrong_but_a_merger_is_not(tmp_path):
    new = {
        "/new/a/": NEW["/a/"],
        "/launch/": post("Launch", theme="New"),
        "/blog/": listing("Blog", {"/new/a/": "a", "/launch/": "Launch"}, theme="New"),
        "/about/": post("about", essay("about") + essay("c"), theme="New"),
        "/_redirects": "/a/ /launch/\n/b/ /blog/\n/c/ /about/",
    }
    assert faults(compare_builds(tmp_path, OLD, new)) == {"/a/": "wrong-page", "/b/": "wrong-page"}


def test_many_pages_sent_to_one_new_article_are_no_merger(tmp_path):
    old = {f"/{name}/": post(name) for name in "vwxyz"}
    new = {"/launch/": post("Launch", theme="New"), "/_redirects": "".join(f"{path} /launch/\n" for path in old)}
    assert faults(compare_builds(tmp_path, old, new)) == dict.fromkeys(old, "wrong-page")


def test_a_listing_and_a_page_in_each_other_s_place_are_both_wrong(tmp_path):
    posts = {"/b/": "b", "/c/": "c"}
    new = NEW | {"/a/": listing("Blog", posts, theme="New"), "/blog/": NEW["/a/"]}
    result = compare_builds(tmp_path, OLD | {"/blog/": listing("Blog", posts)}, new)
    assert faults(result) == {"/a/": "wrong-page", "/blog/": "wrong-page"}


def test_look_alikes_are_told_apart_but_a_later_version_is_the_same_page(tmp_path):
    def pages(theme):
        products = {
            f"/{name}/": post(name, essay("terms") + essay(name, 1, 8), theme=theme) for name in ("amp", "bass")
        }
        return products | {f"/{v}/": post("Guide", essay("guide") + essay(v, 1, 8), theme=theme) for v in ("v1", "v2")}

    result = compare_builds(tmp_path, pages("Old"), pages("New") | {"/_redirects": "/amp/ /bass/ 301!\n/v1/ /v2/ 301!"})
    assert faults(result) == {"/amp/": "wrong-page"}


def test_a_listing_may_show_other_teasers_or_none(tmp_path):
    old = OLD | {"/tag/x/": listing("x", {"/a/": "a", "/b/": "b"}), "/blog/": listing("Blog", {"/a/": "a", "/b/": "b"})}
    new = {"/tag/x/": listing("x", {"/c/": "c"}, theme="New"), "/blog/": post("Blog", [], theme="New", links=OLD)}
    result = compare_builds(tmp_path, old, NEW | new)
    assert (result.ok, list(result.findings)) == (True, [])


def test_a_listing_that_lost_every_entry_is_a_soft_404(tmp_path):
    def with_menu(pages):
        return {path: f'{text}<nav><a href="/a/">Start here</a></nav>' for path, text in pages.items()}

    common = ("about", "contact", "legal", "press")
    old = OLD | {f"/tag/{name}/": listing(name, {"/a/": "a", "/b/": "b"}) for name in ("none", "one", "essay")}
    old["/tag/unused/"] = post("unused", [])
    new = NEW | {"/": post("Home", theme="New")} | {f"/{name}/": post(name, theme="New") for name in common}
    new |= {
        "/tag/none/": post("none", ["No posts found."], theme="New"),
        "/tag/one/": post("one", [], theme="New", links=["/a/"]),
        "/tag/essay/": post("essay", theme="New"),
        "/tag/unused/": post("unused", [], theme="New"),
    }
    assert faults(compare_builds(tmp_path, old, with_menu(new))) == {"/tag/none/": "soft-404"}


def test_the_home_page_s_text_under_a_page_s_own_heading_is_a_soft_404(tmp_path):
    new = {"/": post("Home", essay("Welcome"), theme="New")}
    new |= {"/a/": post("a", essay("Home"), theme="New"), "/b/": post("b", essay("Welcome"), theme="New")}
    assert faults(compare_builds(tmp_path, OLD, NEW | new)) == {"/a/": "soft-404", "/b/": "soft-404"}


def test_a_query_that_the_new_site_ignores_gives_the_home_page(serve):
    home = post("Home", links=["/?p=12", "/?from=menu", "/a/"])
    old = serve({"/": home, "/?from=menu": home, "/?p=12": post("Twelve"), "/a/": OLD["/a/"]})
    home = post("Home", theme="New", links=["/twelve/"]) + "<script src=/a.js></script>"
    new = dict.fromkeys(["/", "/?p=12", "/?from=menu"], home) | NEW | {"/twelve/": post("Twelve", theme="New")}
    result = compare(old, serve(new))
    assert (faults(result), suggested(result)) == ({"/?p=12": "soft-404"}, {"/?p=12": "/twelve/"})


def test_a_page_and_its_duplicate_that_were_both_cut_have_not_become_alike(serve):
    home, cut = post("Home", links=["/a/", "/a/?reply=1", "/b/"]), post("a", essay("a", 12)[:1])
    whole = post("a", essay("a", 12))
    old = serve({"/": home, "/a/": whole, "/a/?reply=1": whole + "<p>Your reply", "/b/": OLD["/b/"]})
    result = compare(old, serve({"/": home, "/a/": cut, "/a/?reply=1": cut, "/b/": OLD["/b/"]}))
    assert (faults(result), places(result, "content-changed")) == ({}, [["/a/"]])


def test_two_identical_markdown_trees_are_kept(tmp_path):
    files = {"README.md": "# Top\n\n[Guide](docs/guide.md)", "docs/guide.md": "# Guide\n\n" + essay("guide")[0]}
    result = compare(write_tree(tmp_path / "old", files), write_tree(tmp_path / "new", files))
    assert (set(verdicts(result).values()), result.ok) == ({"kept"}, True)


def test_a_format_1_snapshot_compares_by_its_blocks_and_says_what_it_cannot(tmp_path):
    fixtures = ROOT / "tests/fixtures/format-1"
    files = {str(file.relative_to(fixtures / "site")): file.read_text() for file in fixtures.glob("site/**/*.*")}
    files["story.html"] = files.pop("news.html")
    files["index.html"] += "<meta name=robots content=noindex>"
    result = compare(fixtures / "run.db", write_tree(tmp_path, files))
    assert suggested(result) == {"/news.html": "/story.html"}
    assert {page.text_kept for page in result.pages} == {None}
    assert places(result, "deindexed") == []
    assert "not checked: wrong-page, content-changed, deindexed" in b"".join(result.report("text")).decode()
