"""The link graph in the `pages` view."""

import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

from msgspec.structs import astuple

import link_harvest
from support.command import write_tree
from support.crawling import crawl
from support.server import Reply, links, redirect


def test_click_depth_inlinks_and_indexable(serve):
    site = serve(
        {
            "/": links("/", "/a", "/a#top", "/moved") + '<iframe src="/framed"></iframe>',
            "/a": links("/b", "/deep") + '<link rel=alternate href="/other">',
            "/moved": redirect("/b"),
            "/b": '<meta name="robots" content="noindex">' + links("/"),
            "/deep": "Deep",
            "/framed": "Framed",
            "/other": "Other",
            "/listed": links("/from-listed", "/a"),
            "/from-listed": "Only an unlinked page links here.",
        }
    )
    site.routes["/sitemap.xml"] = Reply(f"{site.url}/listed\n{site.url}/deep", type="text/plain")
    pages = crawl(site, all=True).pages
    assert {page.url.removeprefix(site.url): (page.click_depth, page.inlinks, page.indexable) for page in pages} == {
        "/": (0, 1, True),
        "/framed": (0, 0, True),
        "/a": (1, 2, True),
        "/b": (1, 2, False),
        "/deep": (2, 1, True),
        "/other": (None, 0, True),
        "/listed": (None, 0, True),
        "/from-listed": (None, 1, True),
    }


def test_a_files_other_url_counts_for_the_file(tmp_path):
    site = write_tree(tmp_path / "site", {"index.html": links("a/index.html"), "a/index.html": links("../index.html")})
    link_harvest.check(site, run=tmp_path / "run.db")
    pages = link_harvest.open_run(tmp_path / "run.db").pages
    assert [(page.click_depth, page.inlinks) for page in pages] == [(0, 1), (1, 1)]


def test_a_canonical_that_leads_back_to_the_page_leaves_it_indexable(tmp_path):
    canonicals = {"index.html": "/index.html", "a.html": "/a", "b/index.html": "/b", "copy.html": "/a"}
    site = write_tree(tmp_path / "site", {name: f'<link rel=canonical href="{to}">' for name, to in canonicals.items()})
    link_harvest.check(site, run=tmp_path / "run.db")
    pages = link_harvest.open_run(tmp_path / "run.db").pages
    assert {urlsplit(page.url).path: page.indexable for page in pages} == {
        "/": True,
        "/a.html": True,
        "/b/": True,
        "/copy.html": False,
    }


def test_the_sheet_of_pages_is_the_same_in_python_and_in_sql(serve, tmp_path):
    about = "<meta name=description content='Who we are'><meta name=robots content=noindex><h1>About</h1>"
    site = serve({"/": links("/a", "/far"), "/a": links("/far", "/about"), "/far": "Far", "/about": about})
    site.routes["/sitemap.xml"] = Reply(f"{site.url}/far", type="text/plain")
    with crawl(site, all=True, run=tmp_path / "run.db") as run:
        stored = list(run.pages)
    rows = {page.url.removeprefix(site.url): astuple(page)[-6:] for page in crawl(site, all=True).pages}
    assert rows["/about"] == ("Who we are", "About", len(about), False, "noindex", f"{site.url}/a")
    assert rows["/far"] == (None, None, 3, True, None, f"{site.url}/")
    with closing(sqlite3.connect(tmp_path / "run.db")) as sql:
        selected = sql.execute("SELECT * FROM pages")
        assert tuple(column[0] for column in selected.description) == stored[0].__struct_fields__
        assert sorted(selected) == sorted(map(astuple, stored))
