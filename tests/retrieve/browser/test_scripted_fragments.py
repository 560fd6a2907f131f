"""Fragments that only a browser can judge."""

import pytest

from link_harvest.crawl.fragments import probing
from support.checking import check, finding, found, printed
from support.command import cli, write_tree
from support.server import Reply, links

PROSE = "<p>" + "Words that make this a page with content of its own. " * 20
GIVES_IDS = "for (const each of document.querySelectorAll('h2')) each.id = each.textContent.toLowerCase()"
BARE = f"<h1>Guide</h1>{PROSE}<h2>Usage</h2><script>{GIVES_IDS}</script>"
ANCHORED = f"<h1 id=guide>Guide</h1>{PROSE}<h2 id=new>New</h2>"


def in_browser(target, **options):
    return check(target, **{"render": "auto", "settle_ms": 0, "timeout_ms": 30_000} | options)


def script(text):
    return Reply(text, type="text/javascript")


def test_ids_that_a_script_gives_headings_count_and_a_stored_run_is_judged_alike(serve, tmp_path):
    pages = {f"/{number}": f"<title>{number}</title>{BARE}" for number in range(4)}
    site = serve({"/": links(*(f"{path}#usage" for path in pages), "/3#gone"), **pages})
    assert found(in_browser(site.url, run=tmp_path / "run.db")) == ["missing-fragment /3#gone"]
    site.seen.clear()
    assert (found(check(tmp_path / "run.db")), site.seen) == (["missing-fragment /3#gone"], [])


def test_a_sample_that_gained_ids_is_evidence_for_its_group(serve):
    page = f"{ANCHORED}<p>Note</p><script src=/app.js></script>"
    routes = {"/": links("/1", "/2#note", "/2#gone"), "/1": page, "/2": page}
    site = serve(routes | {"/app.js": script("document.querySelector('h2 + p').id = 'note'")})
    assert found(in_browser(site.url)) == ["missing-fragment /2#gone"]


@pytest.mark.parametrize("tag", ["<script>{}</script>", "<script src=app.js></script>"], ids=["inline", "file"])
def test_a_script_may_move_a_fragment_or_open_a_tab(tmp_path, tag):
    moves = """const to = {'#old': '#new', '#stale': '#lost', '#away': 'other.html#new'}[location.hash];
        if (to) location.replace(to);
        else if (location.hash === '#billing') pane.hidden = false;
        else if (location.hash !== '#new' && location.hash !== '#lost') guide.scrollIntoView()"""
    files = {
        "index.html": links(
            *(f"page.html#{name}" for name in ("old", "stale", "away", "billing", "gone")), "other.html"
        ),
        "page.html": f"{ANCHORED}<p id=pane hidden>Pay</p>{tag.format(moves)}",
        "other.html": ANCHORED,
        "app.js": moves,
    }
    result = in_browser(write_tree(tmp_path, files))
    assert found(result, "error") == ["missing-fragment /page.html#gone", "missing-fragment /page.html#stale"]


def test_a_script_that_the_sample_loaded_later_is_evidence_too(serve):
    page = f"{ANCHORED}<script src=/app.js></script>"
    scripts = {
        "/app.js": script("document.head.append(Object.assign(document.createElement('script'), {src: '/part'}))"),
        "/part": script("if (location.hash === '#old') location.replace('#new')"),
    }
    site = serve({"/": links("/1#old", "/2#old", "/2#gone"), "/1": page, "/2": page} | scripts)
    assert found(in_browser(site.url)) == ["missing-fragment /2#gone"]


def test_what_a_script_did_on_some_pages_holds_for_their_copies(serve):
    page = f"{PROSE}<h2 id=doc-usage>Usage</h2>{links('#usage')}<script src=/app.js></script>"
    pages = {f"/{number:02}": f"<title>{number}</title>{page}" for number in range(12)}
    scrolls = "document.getElementById('doc-' + location.hash.slice(1))?.scrollIntoView()"
    routes = {"/": links(*pages, "/other"), "/other": page.replace("doc-usage", "doc-use"), "/app.js": script(scrolls)}
    site = serve(routes | pages)
    assert found(in_browser(site.url)) == ["missing-fragment /other#usage"]
    assert [site.hits[path] for path in pages] == [2] * 4 + [1] * 8


def test_a_button_is_no_error_and_its_click_reaches_no_server(serve):
    handlers = """remove.onclick = event => { event.preventDefault(); fetch('/removed', {method: 'POST'}) };
        smooth.onclick = event => { event.preventDefault(); document.querySelector(smooth.hash)?.scrollIntoView() }"""
    controls = """<a href=#edit role=button>Edit</a> <a href=#show onclick="return false">Show</a>
        <a href=#remove-it id=remove>Remove</a> <a href=#gone id=smooth>Down</a> <a href=#plain>Plain</a>"""
    site = serve({"/": f"{ANCHORED}{controls}<script src=/app.js></script>", "/app.js": script(handlers)})
    errors = ["missing-fragment /#gone", "missing-fragment /#plain"]
    assert found(in_browser(site.url)) == errors
    assert "/removed" not in site.hits
    assert found(check(site.url)) == [*errors, "missing-fragment /#remove-it"]


def test_with_no_browser_the_finding_stays(tmp_path):
    folder = write_tree(tmp_path, {"index.html": links("#usage") + BARE})
    assert found(check(folder)) == ["missing-fragment /#usage"]
    result = in_browser(folder, browser_path="/no/such/browser")
    assert (found(result), result.coverage.browser_missing) == (["missing-fragment /#usage"], True)


def test_a_static_manual_starts_no_browser(tmp_path):
    library = """// An id wins over a tag, for the sake of location.hash
        target = function (e) { var t = window.location && window.location.hash; return t && t.slice(1) === e.id }"""
    files = {
        "index.html": links("sections.html#gone", "bare.html#gone", "named.html#gone"),
        "sections.html": f"<nav><h3>Menu</h3></nav><section id=a><h1>A</h1>{PROSE}<script src=lib.js></script>",
        "named.html": f"<a name=a></a><h2>A</h2>{PROSE}<script src=lib.js></script>",
        "bare.html": f"<h1>B</h1>{PROSE}<script>document.getElementById('menu').hidden = true</script>",
        "lib.js": "\n" + library,
    }
    result = cli("check", write_tree(tmp_path, files), "--output", "json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert [each["kind"] for each in result.json["findings"]] == ["missing-fragment"] * 3
    assert "playwright" not in result.stderr


def test_past_the_limit_a_fragment_is_not_judged(tmp_path, monkeypatch):
    monkeypatch.setattr(probing, "MAX_FRAGMENT_LOADS", 1)
    files = {"index.html": links("a.html#usage", "b.html#usage"), "a.html": BARE, "b.html": BARE}
    result = in_browser(write_tree(tmp_path, files))
    assert (found(result), result.coverage.unjudged) == ([], 1)
    assert "1 link not judged: 1 to an id that scripts may make" in printed(result, "text")


def test_a_render_that_fails_is_unknown(serve):
    spin = "<script>while (location.pathname !== '/'); location.hash</script>"
    site = serve({"/": links("/shell", "/text#part"), "/shell": f"<div id=app></div>{spin}", "/text": PROSE + spin})
    result = in_browser(site.url, timeout_ms=1000)
    assert (found(result), result.coverage.unjudged) == (["incomplete /"], 1)


@pytest.mark.parametrize("joint", ["?id=", "?section=", "#"])
def test_a_route_to_a_heading_that_is_gone(tmp_path, joint):
    app = """<div id=app></div><script>
        const route = location.hash.slice(1).split(/[?#]/)[0] || '/';
        const heading = id => `<h2 id=${id}><a href="#${route}JOINT${id}">${id}</a></h2>`;
        app.innerHTML = {
            '/': heading('home') + '<a href="#/guideJOINTusage">a</a> <a href="#/guideJOINTusag">b</a>'
                + '<a href="#/plain">c</a>',
            '/guide': heading('usage') + heading('more'),
            '/plain': '<p>This page has no heading. <a href="#/guideJOINTlost">d</a>',
        }[route];
    </script>""".replace("JOINT", joint)
    result = in_browser(write_tree(tmp_path, {"index.html": app}))
    assert found(result) == [f"missing-fragment /#/guide{joint}{name}" for name in ("lost", "usag")]
    assert finding(result, "missing-fragment", "usag").suggestion.endswith(f"/#/guide{joint}usage")
    assert result.coverage.pages_rendered <= 6
