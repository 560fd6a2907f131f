"""When a page is read, and what is said of one that is never done."""

import time

from link_harvest.retrieve.browser.page_load import NEVER_APPEARED, NEVER_QUIET
from support.server import Reply


def stall(request):
    request.server.closing.wait()


def test_slow_requests_timers_and_long_tasks_are_waited_for(render, serve, scripted):
    site = serve(
        {
            "/request": scripted("link(await (await fetch('/slow')).text())"),
            "/slow": lambda _: time.sleep(1.2) or "late",
            "/timer": scripted("document.currentScript.remove(); setTimeout(() => link('late'), 400)"),
            "/frames": scripted(
                """const frames = n => n ? requestAnimationFrame(() => frames(n - 1)) : watch();
                const watch = () => new IntersectionObserver(([seen]) =>
                    seen.isIntersecting && !document.hidden && link('late')).observe(document.body);
                frames(8)""",
                "Text",
            ),
            "/task": scripted("""onload = () => setTimeout(async () => {
                for (const end = Date.now() + 900; Date.now() < end;);
                link(await (await fetch('/slow')).text()) }, 100)"""),
            "/timed-request": scripted("setTimeout(async () => link(await (await fetch('/slow')).text()), 650)"),
            "/abandoned": scripted("fetch('/never', {signal: AbortSignal.timeout(200)}).catch(() => link('late'))"),
            "/never": stall,
        }
    )
    pages = render.together(
        *(site.url + path for path in ("/request", "/timer", "/frames", "/task", "/timed-request", "/abandoned"))
    )
    assert [(page.hrefs, page.note) for page in pages] == [(["late"], None)] * 6


def test_pages_that_never_finish_end_at_the_timeout_and_cost_no_other(render, serve, scripted):
    site = serve(
        {
            "/polls": scripted("link('early'); setInterval(() => fetch('/tick'), 100)"),
            "/long-polls": scripted("link('early'); for (let n = 0; n < 2; n++) fetch('/never?' + n)"),
            "/loops": scripted("link('early'); for (;;);"),
            "/loops-later": scripted("onload = () => setTimeout(() => { for (;;); }, 600)"),
            "/held-up": "<a href=early>a</a><script src=/never></script><a href=late>b</a>",
            "/tick": "",
        },
        fallback=stall,
    )
    pages = render.together(*(site.url + path for path in list(site.routes)[:5]), timeout_ms=2500, settle_ms=1000)
    assert [(page.hrefs, page.note) for page in pages[:2]] == [(["early"], NEVER_QUIET)] * 2
    assert [(page.response.error, page.response.detail) for page in pages[2:]] == [
        ("timeout", "a script was still running after 2500 ms"),
        ("timeout", "a script was still running after 2500 ms"),
        ("timeout", "the page was still loading after 2500 ms"),
    ]


def test_wait_for_replaces_the_quiet_network(render, serve, scripted):
    site = serve(
        {
            "/met": scripted("fetch('/never'); setTimeout(() => link('late'), 1000)"),
            "/unmet": scripted("", "<area href=early>"),
        },
        fallback=stall,
    )
    pages = render.together(site.url + "/met", site.url + "/unmet", wait_for="body > a", timeout_ms=3000)
    assert [(page.hrefs, page.note) for page in pages] == [(["late"], None), (["early"], NEVER_APPEARED)]


def test_a_long_poll_does_not_starve_the_host(render, serve, scripted):
    site = serve(
        {"/": scripted("fetch('/never'); link(await (await fetch('/data')).text())"), "/data": "got"}, fallback=stall
    )
    assert render(site.url + "/", concurrency=1, wait_for="a", timeout_ms=5000).hrefs == ["got"]


def test_time_in_our_own_queue_is_not_the_pages(render, serve, scripted):
    scripts = "<script src=/1.js></script>"
    site = serve({"/": scripted("link('whole')", scripts)}, fallback=Reply(type="text/javascript"))
    site.routes["/1.js"] = lambda _: (
        Reply(status=429, headers={"Retry-After": 3}) if site.hits["/1.js"] == 1 else site.fallback
    )
    page = render(site.url + "/", timeout_ms=2000)
    assert (page.hrefs, page.note, site.hits["/1.js"]) == (["whole"], None, 2)
