import gzip

import pytest

import link_harvest
from link_harvest.model.coverage import Gap
from link_harvest.retrieve.sitemaps import parse_sitemap
from support.crawling import crawl, paths_read
from support.server import Reply, redirect

A, B = "https://example.com/a?x=1&y=2", "https://example.com/b"
A_XML = A.replace("&", "&amp;")
URLSET = f"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:images">
  <url><loc>
    {A_XML}
  </loc><image:image><image:loc>https://example.com/i.png</image:loc></image:image></url>
  <url><loc><![CDATA[{B}]]></loc></url>
</urlset>"""


def urlset(*urls):
    return Reply("<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>", type="text/xml")


@pytest.mark.parametrize(
    "body",
    [
        URLSET.encode(),
        b"\n\n" + URLSET.encode(),
        URLSET.encode("utf-16"),
        gzip.compress(URLSET.encode("utf-8-sig")),
        f"\ufeff{A}\r\n\r\n{B}".encode(),
        f"<rss><channel><link>https://example.com/</link><item><link>{A_XML}</link></item><item><link>{B}</link></item></channel></rss>".encode(),
        f'<feed><link href="/"/><entry><link href="{A_XML}"/><link rel="edit" href="/e"/></entry>'.encode()
        + b'<entry><link href="/b"/></entry></feed>',
    ],
    ids=["xml", "blank lines first", "utf-16", "gzip", "text", "rss", "atom"],
)
def test_every_form_lists_the_same_pages(body):
    sitemap = parse_sitemap(body, "https://example.com/sitemap", 1 << 20)
    assert (sitemap.pages, sitemap.problem) == ([A, B], None)


@pytest.mark.parametrize(
    ("body", "pages", "problem"),
    [
        (URLSET.encode()[:-5], [A, B], "not well-formed"),
        (b"<!doctype html><html>", [], "not well-formed"),
        (b'<!DOCTYPE x [<!ENTITY a "aaaa">]><urlset>&a;</urlset>', [], "entities"),
        (gzip.compress(b" " * 5000), [], "over 1,000 bytes"),
        (b"\x00\x01", [], "not text"),
    ],
)
def test_a_bad_sitemap_says_why_and_keeps_what_came_before(body, pages, problem):
    sitemap = parse_sitemap(body, "https://example.com/sitemap", 1000)
    assert problem in sitemap.problem
    assert sitemap.pages == pages


def test_sitemaps_are_found_through_robots_txt_and_indexes(serve, caplog):
    site, other = serve({"/": "home", "/a": "a", "/b": "b"}), serve(host="127.0.0.2")
    index = "".join(f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("one.xml", "index.xml", "lost.xml"))
    site.routes |= {
        "/robots.txt": Reply(f"Sitemap: {other.url}/s.xml\nSitemap: {site.url}/index.xml", type="text/plain"),
        "/index.xml": Reply(f"<sitemapindex>{index}</sitemapindex>", type="text/xml"),
        "/one.xml": urlset(site.url + "/b", site.url + "/a", other.url + "/c"),
    }
    run = crawl(site, sitemap=True, max_depth=0)
    assert paths_read(run, site) == ["/", "/a", "/b"]
    assert (set(site.hits.values()), other.hits) == ({1}, {"/s.xml": 1})
    assert "s.xml was not read whole" in caplog.text
    assert run.coverage.gaps == [Gap("sitemap", 1, f"{site.url}/lost.xml")]
    assert "1 of the sitemap's 3 URLs" in caplog.text


def test_an_excluded_sitemap_is_not_requested_unless_it_is_named(serve, caplog):
    site = serve({"/": "home", "/a": "a", "/b": "b", "/moved.xml": redirect("/shop/two.xml")})
    index = "".join(f"<sitemap><loc>{name}</loc></sitemap>" for name in ("one.xml", "shop/two.xml", "moved.xml"))
    site.routes |= {
        "/sitemap.xml": Reply(f"<sitemapindex>{index}</sitemapindex>", type="text/xml"),
        "/one.xml": urlset(site.url + "/a"),
        "/shop/two.xml": urlset(site.url + "/b"),
    }
    assert paths_read(crawl(site, sitemap=True, exclude=["/shop/"]), site) == ["/", "/a"]
    assert (site.hits["/shop/two.xml"], caplog.messages) == (0, [])
    assert paths_read(crawl(site, sitemap="/shop/two.xml", exclude=["/shop/"]), site) == ["/", "/b"]


def test_a_named_sitemap_must_exist(serve, caplog):
    site = serve({"/": "home", "/a": "a", "/map": urlset("/a")})
    assert paths_read(crawl(site, sitemap="/map"), site) == ["/", "/a"]
    with pytest.raises(link_harvest.StartError, match="HTTP 404"):
        crawl(site, sitemap=site.url + "/none.xml")
    crawl(site, sitemap=True)
    assert "Found no sitemap" in caplog.text


def test_a_staging_copy_of_an_announced_sitemap_counts_once(serve, caplog):
    robots = Reply(b"Sitemap: https://production.invalid/sitemap.xml", type="text/plain")
    sitemap = Reply(URLSET.encode(), type="application/xml")
    crawl(serve({"/": "<p>Home", "/robots.txt": robots, "/sitemap.xml": sitemap}), sitemap=True)
    assert "Left out 2 of the sitemap's 2 URLs" in caplog.text


def test_a_sitemap_of_another_host_names_it_and_the_fix(serve, caplog):
    site = serve({"/": "<p>Home", "/sitemap.xml": Reply(URLSET.encode(), type="application/xml")})
    crawl(site, sitemap=True)
    assert caplog.messages == ["Left out 2 of the sitemap's 2 URLs, which are elsewhere, as on example.com."]
    link_harvest.check(site.url, render="never")
    assert caplog.messages[1].endswith("If that is this site, add --alias example.com.")
