"""A folder is read as a static host serves it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import link_harvest
from link_harvest.sites.build import Folder
from link_harvest.urls import resolve_web
from support.command import write_tree
from support.server import links


def statuses(folder, **options):
    run = link_harvest.harvest(start=folder, max_depth=None, render="never", **options)
    return {
        row.url.removeprefix("https://site.invalid"): row.error or row.skipped or row.status for row in run.destinations
    }


def test_files_are_found_as_a_host_finds_them(tmp_path):
    found = [
        "/a%20b.html",
        "/caf%C3%A9.html",
        "/dir",
        "/dir/",
        "/page",
        "/page.html?x=1",
        "/PAGE.HTM",
        "/link.png",
        "/both",
    ]
    missing = ["/Page.html", "/DIR/", "/page.html/", "/empty/", "/dir%2Findex.html"]
    names = [
        "a b.html",
        "café.html",
        "dir/index.html",
        "page.html",
        "PAGE.HTM",
        "empty/x",
        "both.html",
        "both/child.html",
    ]
    site = write_tree(tmp_path / "site", dict.fromkeys(names, "text") | {"index.html": links(*found, *missing)})
    write_tree(tmp_path, {"shared.png": "image"})
    (site / "link.png").symlink_to(tmp_path / "shared.png")
    assert statuses(site) == dict.fromkeys(["/", *found], 200) | dict.fromkeys(missing, 404)


@pytest.mark.parametrize("start", ["dist/docs/page.html", "dist/index.html"])
def test_a_page_as_the_start_brings_its_whole_site_and_not_the_source_above(tmp_path, start):
    pages = {"index.html": links("/docs/"), "docs/index.html": links("page.html"), "docs/page.html": links("/")}
    write_tree(tmp_path, {f"dist/{name}": page for name, page in pages.items()} | {"index.html": links("/src/gone")})
    assert set(statuses(tmp_path / start).values()) == {200}
    assert link_harvest.check(tmp_path / start, render="never").ok


def test_no_url_climbs_out(tmp_path):
    ways = ["/../x", "/%2e%2e/x", "/..%2fx", "/..%5cx", "/a/..%2f..%2fx", f"/./{tmp_path}/x", "/x%00"]
    write_tree(tmp_path, {"x": "secret", "site/a/b": "", "site/index.html": links(*ways)})
    assert sorted(set(statuses(tmp_path / "site").items()) - {("/", 200)}) == sorted(
        {(resolve_web(way, "https://site.invalid/").removeprefix("https://site.invalid"), 404) for way in ways}
    )


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["..", ".", "%2e", "%2E%2e", "/", "\\", "%2f", "%5c", "a", "x", "%00", "%ff", "?", "site"])
    )
)
def test_any_path_stays_inside(tmp_path_factory, pieces):
    outer = write_tree(tmp_path_factory.getbasetemp() / "outer", {"x": "", "site/a/x": ""})
    url = resolve_web("https://site.invalid/" + "".join(pieces))
    found = Folder(outer / "site", "https://site.invalid/", 100).locate(url)
    assert found is None or found.resolve().is_relative_to(outer / "site")


def test_a_folders_robots_txt_does_not_apply(tmp_path):
    write_tree(tmp_path, {"robots.txt": "User-agent: *\nDisallow: /", "index.html": links("a.html"), "a.html": "a"})
    assert statuses(tmp_path) == {"/": 200, "/a.html": 200}


@pytest.mark.parametrize(
    ("files", "url"),
    [
        ({}, "https://site.invalid/"),
        ({"index.html": '<link rel=canonical href="https://org.example/project/">'}, "https://org.example/project/"),
        ({"index.html": '<link rel=canonical href="https://org.example/project">'}, "https://org.example/project/"),
        (
            {"index.html": '<link rel=canonical href="https://org.example/en/">', "en/index.html": ""},
            "https://org.example/",
        ),
        (
            {"sitemap.xml": "<urlset><url><loc>https://org.example/p/blog/a</loc></url></urlset>", "blog/a.html": ""},
            "https://org.example/p/",
        ),
    ],
)
def test_the_url_comes_from_the_site_itself(tmp_path, files, url):
    write_tree(tmp_path, {"index.html": "home"} | files)
    assert link_harvest.harvest(start=tmp_path).pages[0].url == url


def test_under_a_path_an_absolute_link_outside_is_external_and_a_bare_path_is_broken(tmp_path):
    write_tree(
        tmp_path,
        {"index.html": links("https://org.example/about/", "/about/", "/project/a.html", "/project"), "a.html": "a"},
    )
    run = link_harvest.harvest(start=tmp_path, site_url="https://org.example/project")
    assert [(link.url, link.status) for link in run.links] == [
        ("https://org.example/about", 404),
        ("https://org.example/project", 200),
        ("https://org.example/project/a.html", 200),
    ]
    assert [row.skipped for row in run.destinations if not row.in_scope] == ["external"]


def test_a_file_past_a_limit_is_too_large(tmp_path):
    write_tree(
        tmp_path, {"index.html": links("big.html", "many.html"), "big.html": "x" * 999, "many.html": links(*"abc")}
    )
    assert statuses(tmp_path, max_page_bytes=500, max_page_links=2) == {
        "/": 200,
        "/big.html": "too-large",
        "/many.html": "too-large",
    }


def test_a_folder_with_no_home_page_says_so(tmp_path):
    write_tree(tmp_path, {"a.html": "a"})
    with pytest.raises(link_harvest.StartError, match=r"no index\.html"):
        link_harvest.harvest(start=tmp_path)
    assert link_harvest.harvest(start=tmp_path / "a.html").coverage.pages_read == 1
