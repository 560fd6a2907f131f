"""Which site is crawled, how deep and how far."""

import pytest

import link_harvest
from support.crawling import answers, crawl, destination, paths_read
from support.server import Reply, links, redirect

CHAIN = {"/": links("/1"), "/1": links("/2"), "/2": links("/3"), "/3": "end"}


@pytest.mark.parametrize(
    ("depth", "read", "stopped_by"), [(0, 1, "max-depth"), (2, 3, "max-depth"), (3, 4, None), (None, 4, None)]
)
def test_pages_are_read_to_the_depth_and_the_next_level_gets_a_status(serve, depth, read, stopped_by):
    run = crawl(serve(CHAIN), max_depth=depth)
    assert (run.coverage.pages_read, run.coverage.stopped_by, run.coverage.complete) == (
        read,
        stopped_by,
        not stopped_by,
    )
    assert [(link.depth, link.status) for link in run.links] == [(n + 1, 200) for n in range(min(read, 3))]


def test_a_last_level_with_no_new_page_leaves_the_crawl_complete(serve):
    routes = {"/": links("/a.pdf", "/gone", "/home"), "/a.pdf": Reply(type="application/pdf"), "/home": redirect("/")}
    assert crawl(serve(routes), max_depth=0).coverage.complete


def test_the_cap_is_given_out_in_url_order_and_hops_are_free(serve):
    site = serve({"/": links("/d", "/c", "/b", "/a"), "/a": redirect("/z")}, fallback="page")
    run = crawl(site, max_pages=3)
    assert answers(run, site) == {"/": 200, "/a": 200, "/b": 200, "/c": "max-pages", "/d": "max-pages"}
    assert (run.coverage.stopped_by, run.coverage.requested, run.coverage.not_requested) == ("max-pages", 3, 2)
    assert run.links[-1].to_dict().keys().isdisjoint({"status", "finalUrl", "contentType"})


def test_the_warning_names_the_parameter_that_ate_the_cap(serve, caplog):
    site = serve(fallback=lambda request: links(f"/calendar?lang=en&month={len(site.seen)}"))
    assert crawl(site, max_pages=20).coverage.stopped_by == "max-pages"
    assert "--drop-param month" in caplog.text


def test_the_scope_is_where_the_start_lands(serve):
    real = serve({"/": links("/a"), "/a": "a"}, host="127.0.0.2")
    door = serve({"/": redirect(real.url)})
    run = crawl(door)
    assert (run.domain, paths_read(run, real)) == ("127.0.0.2", ["/", "/a"])
    with pytest.raises(link_harvest.StartError, match=r"outside 127\.0\.0\.1.*domain=127\.0\.0\.2"):
        crawl(door, domain="127.0.0.1")


def test_another_port_is_another_site_unless_a_start_has_it(serve):
    other = serve({"/": "other", "/more": "more"})
    site = serve({"/": links(other.url + "/more")})
    assert crawl(site).count == len(other.seen) == 0
    assert link_harvest.harvest(start=[site.url, other.url]).links[0].status == 200
    with pytest.raises(link_harvest.StartError, match="is outside"):
        link_harvest.harvest(start=[site.url, other.url], domain=site.url.removeprefix("http://"))


def test_a_redirect_to_another_host_is_recorded_but_that_host_is_not_crawled(serve):
    other = serve({"/there": links("/deeper")}, host="127.0.0.2")
    site = serve({"/": links("/away"), "/away": redirect(other.url + "/there")})
    run = crawl(site)
    row = destination(run, site, "/away")
    assert (row.status, row.final_url, paths_read(run, site)) == (200, other.url + "/there", ["/"])
    assert set(other.hits) == {"/robots.txt", "/there"}


def test_one_dead_start_among_others_is_only_a_warning(serve, caplog):
    site = serve({"/": "home"})
    assert answers(link_harvest.harvest(start=[site.url + "/gone", site.url]), site) == {"/": 200, "/gone": 404}
    assert "HTTP 404" in caplog.text


def test_a_start_that_is_no_page_says_what_it_is(serve):
    with pytest.raises(link_harvest.StartError, match="application/pdf, not a page"):
        crawl(serve({"/": Reply("%PDF-", type="application/pdf")}))


def test_all_takes_the_sitemap_resources_and_stylesheets(serve):
    site = serve(CHAIN)
    site.routes |= {
        "/sitemap.xml": Reply(f"<urlset><url><loc>{site.url}/lonely</loc></url></urlset>", type="text/xml"),
        "/lonely": '<link rel=stylesheet href="/css/a.css"><img src="/gone.png">',
        "/css/a.css": Reply("a { background: url(../i.png) }", type="text/css"),
        "/i.png": Reply(type="image/png"),
    }
    run = link_harvest.harvest(start=site.url, all=True)
    assert answers(run, site) == dict.fromkeys([*CHAIN, "/lonely", "/css/a.css", "/i.png"], 200) | {"/gone.png": 404}
    assert (run.options["maxDepth"], run.options["maxPages"], run.coverage.pages_read) == (None, 100_000, 5)
    assert link_harvest.harvest(start=site.url, all=True, max_pages=2).coverage.requested == 2
