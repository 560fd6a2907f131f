"""Each edit to a site is reported once, with its old and new values, and nothing else is."""

import asyncio
import csv
import io
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import turbohtml

import link_harvest
from link_harvest import FieldChange, UsageError
from link_harvest.audit.changes.noise import without_noise
from link_harvest.jobs.changes import changes
from link_harvest.jobs.session import Session
from support.command import ROOT, cli, write_tree
from support.crawling import crawl, printed
from support.server import Reply, links, redirect
from support.watching import page, pages, with_etags

QUIET = {"render": "never", "retries": 0}
CASINO = '<p>Win at <a href="https://casino.example/">the casino</a> tonight.</p>'


@pytest.fixture
def site(serve, tmp_path):
    routes, sent = pages(), []
    site = serve(fallback=with_etags(routes, sent))
    site.pages, site.sent, site.run = routes, sent, tmp_path / "site.db"
    return site


def tonight(site, **options):
    return link_harvest.changes(site.run, site.url, run=site.run, **QUIET | options)


def after(site, edits, *, stored=False, **options):
    """Takes a snapshot, edits the site, and compares: with the live site, or with a second snapshot."""
    crawl(site, all=True, run=site.run).close()
    site.pages |= edits
    return link_harvest.changes(site.run, crawl(site, all=True)) if stored else tonight(site, **options)


def rows(result, site):
    """Each page's changes, in short."""
    found = {}
    for row in result.pages:
        parts = [*row.fields, *["text"] * row.text_changed]
        parts += [f"+{link.raw_href}" for link in row.links_added] + [f"-{link.raw_href}" for link in row.links_removed]
        found[row.url.removeprefix(site.url)] = " ".join(parts) if row.change == "changed" else row.change
    return found


@pytest.mark.parametrize(
    ("edited", "fields"),
    [
        (page("a", title="Buy cheap pills"), {"title": ("A | Tides", "Buy cheap pills")}),
        (page("a", head='<meta name=description content="Cheap">'), {"description": (None, "Cheap")}),
        (page("a").replace("<h1>A", "<h1>Pills"), {"h1": ("A", "Pills")}),
        (
            page("a", head='<link rel=canonical href="https://x.example/">'),
            {"canonical": (None, "https://x.example/"), "indexability": ("indexable", "canonical")},
        ),
        (Reply(page("a"), headers={"X-Robots-Tag": "noindex"}), {"indexability": ("indexable", "noindex")}),
        (
            page("a", head='<link rel=alternate hreflang=de href="https://x.example/">'),
            {"hreflang": (None, {"de": "https://x.example/"})},
        ),
        (page("a", '<form method=POST action="//x.example/pay"></form>'), {"formHosts": (None, "x.example")}),
        (Reply(status=403), {"status": (200, 403)}),
    ],
)
def test_a_field(site, edited, fields):
    result = after(site, {"/a": edited})
    (row,) = result.pages
    assert (row.url, row.change, row.links_added, result.site_wide) == (site.url + "/a", "changed", [], [])
    assert row.fields == {name: FieldChange(*values) for name, values in fields.items()}
    assert result.new_hosts == ["x.example"] * ("x.example" in str(fields))


@pytest.mark.parametrize("landing", [page("casino"), lambda request: None])
def test_a_redirect_to_another_host_whether_or_not_that_responds(site, serve, landing):
    other = f"http://localhost:{serve({'/': landing}).server_port}/"
    result = after(site, {"/a": redirect(other, 302)})
    assert [row.fields for row in result.pages] == [
        {"status": FieldChange(200, 302), "redirect": FieldChange(None, other)}
    ]
    assert result.new_hosts == ["localhost"]
    assert not tonight(site).changed


def test_an_injected_link_is_said_once_and_only_that_page_is_sent(site):
    tonight(site)
    site.sent.clear()
    site.pages["/b"] = page("b", CASINO)
    result = tonight(site, exit_code=True)
    assert (rows(result, site), result.new_hosts) == ({"/b": "text +https://casino.example/"}, ["casino.example"])
    assert result.pages[0].links_added[0].context == "Win at the casino tonight."
    assert (result.ok, site.sent) == (False, ["/b"])
    assert tonight(site, exit_code=True).ok


def test_a_form_that_posts_to_a_known_host_or_to_the_site(site):
    form = '<form method=post action="{}"></form>'.format
    site.pages["/a"] = page("a", form("https://pay.example/a"))
    result = after(site, {"/b": page("b", form("https://pay.example/b")), "/c": page("c", form("/send"))})
    assert (rows(result, site), result.new_hosts) == ({"/b": "formHosts"}, [])


def test_text(site):
    result = after(site, {"/a": page("a").replace("agree with the tables of the harbour", "are wrong")})
    assert (rows(result, site), result.pages[0].text_kept) == ({"/a": "text"}, 0.63)


@pytest.mark.parametrize("stored", [False, True])
def test_pages_come_and_go(site, stored):
    result = after(site, pages("abce") | {"/d": Reply(status=404), "/c": Reply(status=410)}, stored=stored)
    assert rows(result, site) == {"/": "text +/e -/d", "/e": "added", "/c": "removed", "/d": "removed"}


def test_a_page_that_moved_takes_its_links_along(site):
    edits = {"/": site.pages["/"].replace('"/a"', '"/new"'), "/a": redirect("/new"), "/new": page("a")}
    assert rows(after(site, edits), site) == {"/a": "status redirect", "/new": "added"}


def test_a_link_that_moved_on_its_page_is_no_change(site):
    site.pages["/a"] = page("a", links("/b"))
    assert not after(site, {"/a": page("a", footer=links("/b"))}).changed


def test_a_page_that_lost_its_last_link_is_still_watched(site):
    assert rows(after(site, pages("abc")), site) == {"/": "text -/d"}
    site.pages["/d"] = page("d", title="Spam")
    assert rows(tonight(site), site) == {"/d": "title"}


@pytest.mark.parametrize("failure", [lambda request: None, Reply(status=500), Reply(status=401), Reply(status=429)])
def test_a_page_that_could_not_be_read_is_neither_removed_nor_added(site, failure):
    site.pages |= {"/a": page("a", links("/behind")), "/behind": page("behind")}
    with crawl(site, all=True) as whole:
        site.pages["/a"] = failure
        with crawl(site, all=True) as holed:
            for result in (link_harvest.changes(whole, holed), link_harvest.changes(holed, whole)):
                assert set(rows(result, site).items()) <= {("/a", "status")}
                assert site.url + "/behind" in result.not_compared


def test_a_page_that_stayed_empty_hides_only_what_is_behind_it(site):
    site.pages["/a"] = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    result = after(site, pages("abcde") | {"/a": page("a", links("/behind")), "/behind": page("behind")})
    assert rows(result, site) == {"/": "text +/e", "/e": "added"}
    assert result.not_compared == [site.url + "/a", site.url + "/behind"]


def test_no_page_hides_another_in_a_folder(tmp_path):
    shell = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    old = write_tree(tmp_path / "old", {"index.html": page("home"), "app.html": shell})
    files = {"index.html": page("home"), "app.html": page("app", links("e.html")), "e.html": page("e")}
    result = link_harvest.changes(old, write_tree(tmp_path / "new", files), **QUIET)
    assert [(row.url.rpartition("/")[2], row.change) for row in result.pages] == [("e.html", "added")]


def test_a_run_that_missed_a_page_is_not_kept_but_a_link_that_always_fails_does_no_harm(site):
    site.pages |= {"/b": page("b", links("/always")), "/always": Reply(status=500)}
    assert after(site, {}).coverage.new.complete
    before, site.pages["/a"] = site.run.read_bytes(), lambda request: None
    result = tonight(site, exit_code=True)
    assert (result.changed, result.ok, site.run.read_bytes()) == (False, False, before)


def test_pages_past_a_limit_or_behind_robots_txt(site):
    crawl(site, max_pages=2, run=site.run).close()
    assert not tonight(site).changed
    assert not tonight(site, max_pages=2).changed
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /a", type="text/plain")
    (row,) = tonight(site).pages
    assert (row.change, row.fields) == ("changed", {"indexability": FieldChange("indexable", "robots-txt")})


def test_a_template_is_said_once(site):
    edits = pages(footer='<script src="https://ads.example/a.js"></script>')
    edits = {path: html.replace("| Tides", "| Waves") for path, html in edits.items()}
    result = after(site, edits | {"/a": edits["/a"].replace("</main>", CASINO + "</main>")})
    (change,) = result.site_wide
    assert (change.page_count, [link.resolved_url for link in change.links_added]) == (5, ["https://ads.example/a.js"])
    assert change.fields == {"title": FieldChange("Home | Tides", "Home | Waves")}
    assert rows(result, site) == {"/a": "text +https://casino.example/"}
    assert result.new_hosts == ["ads.example", "casino.example"]


def test_the_copies_of_a_page_and_the_listings_that_quote_it_do_not_repeat_its_change(site):
    def blog(names, extra=""):
        def listing(some, more):
            entries = (
                f'<h2><a href="/{name}">Post {name}</a></h2><p>The start of the post {name}{extra}</p>' for name in some
            )
            return f"<title>Blog</title><main>{''.join(entries)}</main><nav>{links(more, '/a?print')}</nav>"

        post = page("a", extra and CASINO, head='<link rel=canonical href="/a">')
        return pages(names) | {"/": listing(names[:2], "/older"), "/older": listing(names[2:], "/"), "/a": post}

    site.pages |= blog("badc")
    assert rows(after(site, blog("ebadc")), site) == {"/": "+/e", "/e": "added"}
    site.pages |= blog("eabdc", " is new")
    assert rows(tonight(site), site) == {"/a": "text +https://casino.example/"}


@pytest.mark.parametrize("stored", [False, True])
def test_tokens_are_no_change(site, stored):
    chance = random.Random(1)

    def noisy(request):
        token = f"{chance.getrandbits(128):x}"
        head = f'<link rel=stylesheet href="/s.css?v={token[:3]}"><script src="/app.{token[:8]}.js"></script>'
        return page("a", f'<p>Request {token} took {chance.random()} s. <a href="/b?x={token}">Next</a></p>', head=head)

    site.pages["/a"] = noisy
    assert not after(site, {}, stored=stored).changed


def test_what_differs_on_each_request_hides_no_real_change(site):
    words, extra = itertools.cycle(["red", "green", "blue", "white", "black"]), []

    def noisy(request):
        word = next(words)
        box = f'<aside><h2>Offers</h2><a href="https://shop.example/{word}">{word}</a>{"".join(extra)}</aside>'
        return page("a", f"<p>The colour of the day is {word}.</p>", title=word, footer=box)

    site.pages["/a"] = noisy
    assert not after(site, {}).changed
    extra.append('<a href="https://casino.example/">casino</a>')
    assert rows(tonight(site), site) == {"/a": "+https://casino.example/"}


@pytest.mark.parametrize(
    ("old", "new", "is_file", "is_same"),
    [
        ("/a?_wpnonce=ab&p=1", "/a?_wpnonce=cd&p=1", False, True),
        ("/a?_=1700000000123", "/a?_=1700000099123", False, True),
        ("/a?k=aZ3kQ9xLm2Pq7RtY", "/a?k=Bn4Vc8Xs1Wd6HjKu", False, True),
        (
            "/cdn-cgi/l/email-protection#a1c0c5c0e1c4d9c0cc",
            "/cdn-cgi/l/email-protection#5b3a3f3a1b3e233a36",
            False,
            True,
        ),
        ("/a.css?ver=6.1", "/a.css?ver=6.2", True, True),
        ("/index-B7xk_Qa2.js", "/index-C9mm-Zt4.js", True, True),
        ("/watch?v=dQw4w9WgXcQ", "/watch?v=oHg5SJYRHA0", False, False),
        ("/a?page=2", "/a?page=3", False, False),
        ("/a?id=12345678", "/a?id=12345679", False, False),
        ("/a?title=Release_notes_2024", "/a?title=Release_notes_2025", False, False),
        ("/go?url=https%3A%2F%2Fa.example", "/go?url=https%3A%2F%2Fb.example", False, False),
        ("/gtm.js?id=GTM-AAAA111", "/gtm.js?id=GTM-BBBB222", True, False),
        ("/site-carousel.js", "/site-skimmers.js", True, False),
    ],
)
def test_noise_in_a_url(old, new, is_file, is_same):
    assert (len({without_noise(f"https://a.example{each}", is_file=is_file) for each in (old, new)}) == 1) == is_same


def test_another_page_is_rendered_as_the_sample(site):
    script = """<script>document.querySelector("main").insertAdjacentHTML("beforeend",
        "<p>Scripts say hello.</p><a href=https://widget.example/>widget</a>")</script>"""
    site.pages |= {"/": pages("bc")["/"]} | {f"/{name}": page(name, footer=script) for name in "abc"}
    site.pages["/b"] = page("b", footer=script + links("/c"))
    with crawl(site, all=True, render="auto") as old:
        site.pages |= {"/": pages("abc")["/"], "/b": page("b", footer=script).replace("winter", "summer")}
        result = link_harvest.changes(old, site.url)
    assert rows(result, site) == {"/": "text +/a", "/b": "text -/c", "/a": "added"}


def test_a_start_that_now_leads_to_another_site(site, serve):
    other = serve({"/": page("casino")})
    result = after(site, {"/": redirect(other.url + "/", 302)})
    assert rows(result, site) == {"/": "status redirect"}


def test_two_hosts_and_two_folders(site, serve, tmp_path):
    staging = serve(pages() | {"/a": page("a", title="Draft")})
    assert rows(link_harvest.changes(site.url, staging.url, **QUIET), staging) == {"/a": "title"}
    old, new = (
        write_tree(tmp_path / name, {"index.html": links("a/", "a/index.html"), "a/index.html": page("a", title=name)})
        for name in ("old", "new")
    )
    assert [row.fields for row in link_harvest.changes(old, new).pages] == [{"title": FieldChange("old", "new")}]


def test_ignore_url(site):
    assert not after(
        site,
        {"/a": page("a", title="x"), "/b": page("b", footer=links("https://casino.example/"))},
        ignore_url=["^/a$", "casino"],
    ).changed


@pytest.mark.parametrize("name", ["format-1/run.db", "format-2/folder.db"])
def test_a_run_of_an_earlier_release(name, tmp_path):
    old, new = (shutil.copy(ROOT / "tests/fixtures" / name, tmp_path / each) for each in ("old.db", "new.db"))
    result = link_harvest.changes(old, new)
    assert (result.changed, result.summary.compared > 0) == (False, True)


def test_formats_keep_a_page_s_text_as_text(site):
    title = "=1+1 </del><script>alert(1)</script> \x1b[31m @team [x](https://x.example)"
    result = after(site, {"/a": page("a", CASINO, title=title.replace("<", "&lt;")), "/b": Reply(status=404)})
    jsonschema.validate(result.to_dict(), json.loads((ROOT / "docs/schemas/changes.json").read_bytes()))
    cells = [
        (row["change"], row["field"], row["new"][:5])
        for row in csv.DictReader(io.StringIO(printed(result, "csv").decode()))
    ]
    assert cells[:2] == [("new-host", "host", "casin"), ("changed", "title", "'=1+1")]
    tree = turbohtml.parse(printed(result, "html"))
    assert (tree.select("script, a"), tree.select_one("ins").text) == ([], title.replace("\x1b", ""))
    markdown, text = printed(result, "markdown"), printed(result, "text")
    assert b"<script>" not in markdown and b"[x](" not in markdown and b"\x1b" not in text
    assert text.endswith(b"Done: 1 page changed, 1 page removed, 1 new host.\n")


def test_the_command(site, tmp_path):
    command = ("changes", site.run, site.url, "--render", "never", "--exit-code")
    first = cli(*command, "--run", site.run)
    assert (first.status, "this is the first run" in first.stdout) == (0, True)
    site.pages["/a"] = page("a", title="Spam")
    assert cli(*command, "--run", tmp_path / "next.db").status == 3
    refused = cli(*command, "--out-file", site.run)
    assert (refused.status, rows(link_harvest.changes(site.run, tmp_path / "next.db"), site)) == (2, {"/a": "title"})


def test_old_stays_unless_the_report_is_delivered(site):
    tonight(site)
    before, site.pages["/a"] = site.run.read_bytes(), page("a", title="Spam")
    command = [sys.executable, "-m", "link_harvest", "changes", site.run, site.url, "--run", site.run]
    reading, unread = os.pipe()
    os.close(reading)
    with Path("/dev/full").open("wb") as full, os.fdopen(unread, "wb") as closed:
        statuses = [
            subprocess.run([*command, "--render", "never"], stdout=each, check=False).returncode
            for each in (full, closed)
        ]
    assert (statuses, site.run.read_bytes()) == ([1, 0], before)


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_a_report_that_cannot_be_made_again_leaves_nothing_out(site, output):
    tonight(site)
    site.pages["/a"] = page("a", links(*(f"https://x.example/{number}" for number in range(20))))
    assert b"x.example/19" not in printed(link_harvest.changes(site.run, site.url, **QUIET), output)
    assert b"x.example/19" in printed(tonight(site), output)


def test_a_link_in_two_menus_is_listed_once(site):
    assert printed(after(site, {"/a": page("a", footer=f"<nav>{links('/b')}</nav>" * 2)}), "text").count(b"added") == 1


@pytest.mark.parametrize("path", ["/", "/c"])
def test_an_interrupted_run_replaces_nothing(site, path):
    async def interrupted():
        session, loop = Session({}), asyncio.get_running_loop()

        def stall(request):
            loop.call_soon_threadsafe(session.interrupted.set)
            request.rfile.read(1)

        site.pages[path] = stall
        try:
            return await changes(session, site.run, site.url, run=site.run, **QUIET)
        finally:
            await session.close()

    tonight(site)
    before = site.run.read_bytes()
    result = asyncio.run(interrupted())
    assert (result.interrupted, result.ok, result.changed, site.run.read_bytes()) == (True, False, False, before)
    assert printed(result, "text").endswith(b"(incomplete).\n")


def test_wrong_usage(site):
    tonight(site)
    with pytest.raises(UsageError, match="one run"):
        link_harvest.changes(site.run, site.run)
    with pytest.raises(UsageError, match="stored run"):
        link_harvest.changes(site.url, site.run, run=site.run.with_name("other.db"))
    with link_harvest.open_run(site.run) as run, pytest.raises(UsageError, match="Give OLD as its path"):
        link_harvest.changes(run, site.url, run=site.run)
