"""A sitemap's URL may be given in place of a page."""

import gzip

import pytest

from link_harvest import StartError
from support.checking import check, finding, found
from support.crawling import crawl, paths_read
from support.server import Reply, links, redirect

PAGES = {"/": "<p>Home", "/docs/": links("/docs/a", "/"), "/docs/a": links("/docs/b"), "/docs/b": links("/docs/no")}


def urlset(origin, *paths):
    return "<urlset>" + "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths) + "</urlset>"


def xml(text):
    return Reply(text, type="application/xml")


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("/map.xml", xml),
        ("/maps/pages", xml),
        ("/map.xml", Reply),
        ("/map.xml.gz", lambda text: Reply(gzip.compress(text.encode()), type="application/octet-stream")),
    ],
)
def test_its_pages_are_where_a_check_starts(serve, path, reply):
    site = serve(PAGES)
    site.routes[path] = reply(urlset(site.url, "/docs/a", "/docs/", "/gone"))
    result = check(site.url + path)
    assert found(result, "error") == ["broken /docs/no", "broken /gone"]
    assert finding(result, "broken", "/gone").message == "HTTP 404. The sitemap lists it."
    assert (site.hits["/docs/"], site.hits["/sitemap.xml"], result.coverage.complete) == (1, 0, True)


def test_an_index_in_a_directory_for_crawl_and_check(serve):
    site = serve(PAGES | {"/": links("/elsewhere"), "/docs/map": redirect("/docs/index.xml")})
    site.routes["/docs/index.xml"] = xml(
        f"<sitemapindex><sitemap><loc>{site.url}/docs/1.txt</loc></sitemap></sitemapindex>"
    )
    site.routes["/docs/1.txt"] = Reply(f"{site.url}/docs/\n{site.url}/docs/b", type="text/plain")
    assert paths_read(crawl(site, "/docs/map", max_depth=0), site) == ["/docs/", "/docs/b"]
    assert (found(check(site.url + "/docs/map")), site.hits["/docs/1.txt"]) == (["broken /docs/no"], 2)


def test_a_staging_copy_needs_an_alias(serve):
    site = serve(PAGES | {"/map.xml": xml(urlset("https://www.example.invalid", "/docs/"))})
    with pytest.raises(StartError, match=r"lists no page.*alias"):
        check(site.url + "/map.xml")
    assert found(check(site.url + "/map.xml", alias=["www.example.invalid"]), "error") == ["broken /docs/no"]


def test_its_shortest_url_is_the_start_page(serve, tmp_path):
    site = serve(PAGES | {"/": redirect("/login", 302), "/login": "<input type=email>"})
    site.routes["/map.xml"] = xml(urlset(site.url, "/docs/", "/"))
    options = {"run": tmp_path / "run.db", "resume": True}
    assert [gap.cause for gap in check(site.url + "/map.xml", **options).coverage.gaps] == ["sign-in"]
    site.routes["/"] = "<p>Hello, Ada"
    assert found(check(site.url + "/map.xml", **options), "error") == ["broken /docs/no"]
    assert check(site.url + "/map.xml", require_text="Ada").coverage.complete


@pytest.mark.parametrize(
    ("text", "cause"), [("<urlset></urlset>", "lists no page"), ("<data/>", "XML, but no sitemap")]
)
def test_one_that_gives_no_page_is_an_error(serve, text, cause):
    with pytest.raises(StartError, match=cause):
        check(serve({"/map.xml": xml(text)}).url + "/map.xml")
