"""When a page is read, and what is said of one that is never done."""

import time

from link_harvest.retrieve.browser.activity import LONG_POLL_SECONDS
from link_harvest.retrieve.browser.page_load import NEVER_APPEARED, NEVER_QUIET, OPEN_REQUEST
from support.server import Reply


def stall(request):
    request.server.closing.wait()


def test_requests_frames_and_long_tasks_are_waited_for(render, serve, scripted):
    site = serve(
        {
            "/request": scripted("link(await (await fetch('/slow')).text())"),
            "/slow": lambda _: time.sleep(1.2) or "late",
            "/timer": scripted("document.currentScript.remove(); onload = () => setTimeout(() => link('late'))"),
            "/frames": scripted(
                """const frames = n => n ? requestAnimationFrame(() => frames(n - 1)) : watch();
                const watch = () => new IntersectionObserver(([seen]) =>
                    seen.isIntersecting && !document.hidden && link('late')).observe(document.body);
                frames(8)""",
                "Text",
            ),
            "/task": scripted("""onload = () => setTimeout(async () => {
                for (const end = Date.now() + 900; Date.now() < end;);
                link(await (await fetch('/slow')).text()) })"""),
            "/timed-request": scripted("setTimeout(async () => link(await (await fetch('/slow')).text()), 650)"),
            "/abandoned": scripted("fetch('/never', {signal: AbortSignal.timeout(200)}).catch(() => link('late'))"),
            "/never": stall,
        }
    )
    paths = ("/request", "/timer", "/frames", "/task", "/timed-request", "/abandoned")
    # The last pause is so long that the pages' timers end in it or before it, however slow the machine is.
    pages = render.together(*(site.url + path for path in paths), settle_ms=3000)
    assert [(page.hrefs, page.note) for page in pages] == [(["late"], None)] * 6


def test_pages_that_never_finish_end_at_the_timeout_and_cost_no_other(render, serve, scripted):
    site = serve(
        {
            # Two requests overlap at all times, so no pause between them can pass for a quiet network.
            "/polls": scripted(
                "link('early'); for (const n of [1, 2]) (async () => { for (;;) await fetch('/tick' + n) })()"
            ),
            "/loops": scripted("link('early'); for (;;);"),
            "/loops-later": scripted("await new Promise(done => onload = done); await fetch('/tick1'); for (;;);"),
            "/held-up": "<a href=early>a</a><script src=/never></script><a href=late>b</a>",
            "/tick1": lambda _: time.sleep(0.2) or "",
            "/tick2": lambda _: time.sleep(0.3) or "",
        },
        fallback=stall,
    )
    polling, *others = render.together(*(site.url + path for path in list(site.routes)[:4]), timeout_ms=2500)
    assert (polling.hrefs, polling.note) == (["early"], NEVER_QUIET)
    assert [(page.response.error, page.response.detail) for page in others] == [
        ("timeout", "a script was still running after 2500 ms"),
        ("timeout", "a script was still running after 2500 ms"),
        ("timeout", "the page was still loading after 2500 ms"),
    ]


def test_long_polls_and_event_streams_are_not_waited_for(render, serve, scripted):
    site = serve(
        {
            "/reload": scripted("link('early'); fetch('/livereload/1/2')"),
            "/events": scripted("link('early'); new EventSource('/stream')"),
            "/unknown": scripted("link('early'); fetch('/updates')"),
            "/blank": scripted("link(await (await fetch('/content')).text())"),
            "/content": lambda _: time.sleep(LONG_POLL_SECONDS + 1) or "late",
        },
        fallback=stall,
    )
    # Waiting for any of them would end at the timeout, with another note.
    pages = render.together(*(site.url + path for path in list(site.routes)[:4]))
    assert [(page.hrefs, page.note) for page in pages] == [
        (["early"], None),
        (["early"], None),
        (["early"], OPEN_REQUEST),
        (["late"], None),
    ]


def test_wait_for_replaces_the_quiet_network(render, serve, scripted):
    site = serve(
        {
            "/met": scripted("fetch('/never'); setTimeout(() => link('late'), 1000)"),
            "/unmet": scripted("", "<area href=early>"),
        },
        fallback=stall,
    )
    pages = render(site.url + "/met", wait_for="body > a"), render(site.url + "/unmet", wait_for="a", timeout_ms=1500)
    assert [(page.hrefs, page.note) for page in pages] == [(["late"], None), (["early"], NEVER_APPEARED)]


def test_a_long_poll_does_not_starve_the_host(render, serve, scripted):
    site = serve(
        {"/": scripted("fetch('/never'); link(await (await fetch('/data')).text())"), "/data": "got"}, fallback=stall
    )
    assert render(site.url + "/", concurrency=1, wait_for="a").hrefs == ["got"]


def test_time_in_our_own_queue_is_not_the_pages(render, serve, scripted):
    scripts = "<script src=/1.js></script>"
    site = serve({"/": scripted("link('whole')", scripts)}, fallback=Reply(type="text/javascript"))
    site.routes["/1.js"] = lambda _: (
        Reply(status=429, headers={"Retry-After": 3}) if site.hits["/1.js"] == 1 else site.fallback
    )
    page = render(site.url + "/", timeout_ms=2000)
    assert (page.hrefs, page.note, site.hits["/1.js"]) == (["whole"], None, 2)
