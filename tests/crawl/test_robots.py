import time

import pytest

import link_harvest
from support.crawling import answers, crawl
from support.server import Reply, links, redirect


def rules(text):
    return Reply(text, type="text/plain")


def site_with(serve, robots, **routes):
    return serve(
        {"/robots.txt": robots, "/": links("/open", "/shut", "/via"), "/via": redirect("/shut/2")} | routes,
        fallback="page",
    )


def test_rules_hold_for_links_and_for_redirects(serve):
    site = site_with(serve, rules("User-agent: *\nDisallow: /shut"))
    run = crawl(site)
    assert answers(run, site) == {"/": 200, "/open": 200, "/shut": "robots", "/via": "robots"}
    assert run.coverage.blocked_by_robots == 2
    assert site.hits == dict.fromkeys(["/robots.txt", "/", "/open", "/via"], 1)


def test_a_blocked_url_does_not_use_up_the_cap(serve):
    site = site_with(serve, rules("User-agent: *\nDisallow: /open"))
    assert answers(crawl(site, max_pages=2), site)["/shut"] == 200


@pytest.mark.parametrize(
    ("text", "blocked"),
    [
        ("User-agent: *\nDisallow: /\n\nUser-agent: LINK-harvest\nDisallow: /shut", True),
        ("\ufeffUser-agent: *\r\nDisallow: /shut\r\n", True),
        ("User-agent: link\nDisallow: /shut", False),
        ("User-agent: link\nAllow: /\nUser-agent: *\nDisallow: /shut", True),
        ("User-agent: *\nDisallow: /sh*t$\nAllow: /sh", True),
        ("User-agent: *\n" + "# padding\n" * 51_000 + "Disallow: /shut\n", True),
        ("User-agent: *\n" + "# padding\n" * 52_000 + "Disallow: /shut\n", False),
        ("User-agent: *\n" + "#" * (500 * 1024 - 26) + "\nDisallow: /other\n", False),
    ],
    ids=[
        "own group",
        "BOM",
        "another token",
        "falls to *",
        "longest",
        "within 500 KiB",
        "past 500 KiB",
        "cut in a rule",
    ],
)
def test_which_rules_apply(serve, text, blocked):
    site = site_with(serve, rules(text))
    assert (answers(crawl(site), site)["/shut"] == "robots") is blocked


@pytest.mark.parametrize(
    "reply",
    [Reply(status=404), Reply(status=403), "<html><pre>\nUser-agent: *\nDisallow: /\n", redirect("/robots.txt")],
)
def test_no_rules_allow_everything(serve, reply):
    site = site_with(serve, reply)
    assert set(answers(crawl(site), site).values()) == {200}


def test_a_redirected_robots_txt_counts(serve):
    site = site_with(serve, redirect("/rules"), **{"/rules": rules("User-agent: *\nDisallow: /shut")})
    assert answers(crawl(site), site)["/shut"] == "robots"


@pytest.mark.parametrize(
    ("reply", "reason"), [(Reply(status=500), "HTTP 500"), (rules("User-agent: *\nDisallow: /"), "disallows")]
)
def test_a_blocked_start_names_the_reason_and_the_flag(serve, reply, reason):
    site = site_with(serve, reply)
    with pytest.raises(link_harvest.StartError, match=f"{reason}.*ignore_robots"):
        crawl(site)
    assert set(site.hits) == {"/robots.txt"}
    assert crawl(site, ignore_robots=True).coverage.complete


@pytest.mark.parametrize(("text", "options"), [("User-agent: *\nCrawl-delay: 0.1", {}), ("", {"rate": 10})])
def test_requests_are_spaced_as_asked(serve, text, options):
    site = site_with(serve, rules(text))
    started = time.monotonic()
    crawl(site, **options)
    assert time.monotonic() - started >= 0.1 * (len(site.seen) - 1)
