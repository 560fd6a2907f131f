"""What is requested, how it is spelled, and how often."""

import gzip
import zlib

import brotli
import pytest

from support.crawling import answers, crawl, destination, paths_read
from support.server import Reply, links, redirect


def test_urls_are_requested_as_written_and_once(serve):
    written = ["/a/", "/a%2Fb", "/%7Eu", "/~u", "/s?b=1&a=2&a=1", "/s?q=a+b", "/s?", "/a//b", "/a%zz", "/x?u=%2f|^"]
    site = serve(fallback=lambda request: links(*written, *(path + "#part" for path in written)))
    crawl(site, ignore_robots=True)
    assert site.hits == dict.fromkeys(["/", *written], 1)


def test_a_link_shows_its_destinations_status(serve):
    site = serve({"/": links("/gone", "/about/"), "/about/": "About"})
    assert [(link.url, link.final_url, link.status) for link in crawl(site).links] == [
        (f"{site.url}/about", f"{site.url}/about/", 200),
        (f"{site.url}/gone", f"{site.url}/gone", 404),
    ]
    assert "/about" not in site.hits


def test_links_resolve_against_where_a_redirect_ended(serve):
    site = serve({"/": links("/old"), "/old": redirect("/new/"), "/new/": links("x"), "/new/x": "x"})
    assert paths_read(crawl(site), site) == ["/", "/new/", "/new/x"]


def test_a_page_that_many_redirects_reach_is_requested_and_read_once(serve):
    routes = {"/": links("/a", "/b", "/c"), "/a": redirect("/z"), "/b": redirect("/a", 302), "/c": links("/z", "/d")}
    site = serve(routes | {"/z": links("/"), "/d": redirect("/b", 308)})
    run = crawl(site)
    assert set(site.hits.values()) == {1}
    assert paths_read(run, site) == ["/", "/z", "/c"]
    hops = destination(run, site, "/d").redirects
    assert [(hop.url.removeprefix(site.url), hop.status) for hop in hops] == [("/d", 308), ("/b", 302), ("/a", 301)]


@pytest.mark.parametrize(
    ("location", "final", "result"),
    [
        ("next", "/dir/next", 200),
        ("/café".encode().decode("latin-1"), "/caf%C3%A9", 200),
        ("/caf\xe9", "/caf%E9", 200),
        ("/next#part", "/next", 200),
        (None, "/dir/from", 302),
        ("mailto:a@example.com", "/dir/from", 302),
        ("file:///etc/hostname", "/dir/from", 302),
        ("http://[bad", None, "bad-response"),
    ],
)
def test_locations(serve, location, final, result):
    site = serve({"/": links("/dir/from"), "/dir/from": redirect(location, 302)}, fallback="here")
    row = destination(crawl(site), site, "/dir/from")
    assert (row.final_url, row.error or row.status) == (final and site.url + final, result)


def test_twenty_redirects_are_followed_and_no_more(serve):
    chain = {f"/{name}{n}": redirect(f"/{name}{n - 1}") for name in "ab" for n in range(1, 22)}
    loop = {"/ping": redirect("/pong"), "/pong": redirect("/ping")}
    site = serve({"/": links("/a20", "/b21", "/ping"), "/a0": "end", "/b0": "end"} | chain | loop)
    assert answers(crawl(site), site) == {"/": 200, "/a20": 200, "/b21": "redirect-loop", "/ping": "redirect-loop"}


def test_a_cookie_lasts_for_one_redirect_chain(serve):
    def gate(request):
        return links("/after") if request.headers["Cookie"] == "seen=1" else redirect("/gate", 302, Set_Cookie="seen=1")

    site = serve({"/": links("/gate"), "/gate": gate, "/after": "after"})
    assert paths_read(crawl(site), site) == ["/", "/gate", "/after"]
    assert site.seen[-1].headers["Cookie"] is None


def test_a_server_that_refuses_head_is_no_problem(serve):
    site = serve(
        {
            "/": links("/a.pdf"),
            "/a.pdf": lambda r: Reply("%PDF-", 200 if r.command == "GET" else 405, "application/pdf"),
        }
    )
    assert answers(crawl(site), site)["/a.pdf"] == 200


PAGE = links("/found").encode()


@pytest.mark.parametrize(
    "reply",
    [
        Reply(PAGE, type="TEXT/HTML"),
        Reply(PAGE, type="application/xhtml+xml"),
        Reply(PAGE, type=None),
        Reply(PAGE, type='text/html; charset="nonsense'),
        Reply(PAGE.decode().encode("utf-16"), type=None),
        Reply(gzip.compress(PAGE), headers={"Content-Encoding": "gzip"}),
        Reply(gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]), headers={"Content-Encoding": "GZIP"}),
        Reply(zlib.compress(PAGE), headers={"Content-Encoding": "deflate"}),
        Reply(zlib.compress(PAGE, wbits=-15), headers={"Content-Encoding": "deflate"}),
        Reply(brotli.compress(PAGE), headers={"Content-Encoding": "br"}),
        Reply(brotli.compress(gzip.compress(PAGE)), headers={"Content-Encoding": "gzip, br"}),
        Reply(PAGE, headers={"Content-Encoding": "utf-8"}),
    ],
    ids=lambda reply: f"{reply.type} {reply.headers}",
)
def test_html_is_read_however_it_is_labelled_and_packed(serve, reply):
    site = serve({"/": links("/a.pdf"), "/a.pdf": reply, "/found": "found"})
    assert paths_read(crawl(site), site) == ["/", "/a.pdf", "/found"]


def test_the_headers_charset_decides_how_a_query_is_sent(serve):
    site = serve({"/": Reply('<a href="/é?q=é">é</a>'.encode("cp1252"), type="text/html; charset=latin1")})
    assert crawl(site).links[0].anchor_text == "é"
    assert "/%C3%A9?q=%E9" in site.hits


def test_links_of_an_error_page_are_not_followed(serve):
    site = serve({"/": links("/gone/")}, fallback=Reply(links("deeper/"), 404))
    assert answers(crawl(site), site) == {"/": 200, "/gone/": 404}


def test_frames_and_refreshes_are_followed_but_are_not_links(serve):
    site = serve(
        {
            "/": '<iframe src="/frame"></iframe>',
            "/frame": "<meta http-equiv=refresh content='0;url=/end'>",
            "/end": "end",
        }
    )
    run = crawl(site)
    assert paths_read(run, site) == ["/", "/frame", "/end"]
    assert run.count == 0


def test_links_that_act_are_listed_but_not_requested(serve):
    acts = [
        "/logout",
        "/account/Sign-Out/",
        "/?add-to-cart=7",
        "/x?_wpnonce=ab",
        "/login.php?action=logout",
        "/cart/add/7",
    ]
    reads = ["/blog/how-to-log-out", "/docs/logout.html", "/search?q=logout", "/catalog", "/x?announce=1", "/cart"]
    site = serve({"/": links(*acts, *reads, "/bye"), "/bye": redirect("/signout")}, fallback="page")
    assert answers(crawl(site), site) == dict.fromkeys([*acts, "/bye"], "action") | dict.fromkeys(["/", *reads], 200)
    assert not site.hits.keys() & {*acts, "/signout"}
    assert set(answers(crawl(site, follow_actions=True), site).values()) == {200}


@pytest.mark.parametrize("form", ["{}?PHPSESSID={}", "{};jsessionid={}", "{}?a=1&phpsessid={}"])
def test_session_ids_do_not_multiply_pages(serve, form):
    site = serve(fallback=lambda request: links(*(form.format(path, len(site.seen)) for path in ("/a", "/b"))))
    assert crawl(site, ignore_robots=True).coverage.pages_read == len(site.seen) == 3


def test_drop_param_merges_but_the_first_spelling_is_requested(serve):
    site = serve({"/": links("/a?utm_x=2", "/a?utm_y=1", "/a?id=1")}, fallback="page")
    run = crawl(site, drop_param="utm_*", ignore_robots=True)
    assert set(site.hits) == {"/", "/a?utm_x=2", "/a?id=1"}
    assert [link.status for link in run.links] == [200] * 3


def test_traps_are_listed_but_not_requested(serve):
    long = "/" + "x" * 8192
    site = serve({"/": links("/a/", long)}, fallback=links("a/"))
    found = answers(crawl(site), site)
    assert (found["/a" * 7 + "/"], found["/a" * 8 + "/"], found[long]) == (200, "trap", "trap")


def test_include_limits_reading_and_exclude_limits_requests(serve):
    routes = {"/": links("/docs/a", "/shop/", "/private", "/via"), "/via": redirect("/private/2")}
    site = serve(routes | {"/docs/a": "a", "/shop/": links("/shop/item")})
    run = crawl(site, include="/docs/", exclude="private")
    assert answers(run, site) == {"/": 200, "/docs/a": 200, "/shop/": 200, "/private": "excluded", "/via": "excluded"}
    assert paths_read(run, site) == ["/", "/docs/a"]
    assert run.coverage.complete


def test_a_refresh_header_with_no_delay_is_a_redirect(serve):
    site = serve({
        "/": links("/now", "/later"),
        "/now": Reply(headers={"Refresh": "0; url=new/"}),
        "/later": Reply("Your download will start.", headers={"Refresh": "5; url=/file"}),
        "/new/": links("x"),
    })  # fmt: skip
    run = crawl(site)
    moved = destination(run, site, "/now")
    assert (moved.final_url, [hop.status for hop in moved.redirects]) == (site.url + "/new/", [200])
    assert (site.hits["/new/x"], site.hits["/file"]) == (1, 0)


def test_a_disguised_mail_link_is_not_requested(serve):
    site = serve({"/": links("/cdn-cgi/l/email-protection#5a3b1a")})
    assert destination(crawl(site), site, "/cdn-cgi/l/email-protection").skipped == "action"
