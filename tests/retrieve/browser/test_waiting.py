"""When a page is read, and what is said of one that is never done."""

import time

import pytest

from link_harvest.retrieve.browser import activity, page_load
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


def test_slow_requests_are_waited_for_but_not_push_protocols(render, serve, scripted, monkeypatch):
    monkeypatch.setattr(activity, "LONG_POLL_SECONDS", 0.2)
    site = serve(
        {
            "/reload": scripted("link('early'); fetch('/livereload/1/2')"),
            "/events": scripted("link('early'); new EventSource('/stream')"),
            "/slow": scripted("link('early'); link(await (await fetch('/content')).text())"),
            "/content": lambda _: time.sleep(2.5) or "late",
        },
        fallback=stall,
    )
    # Waiting for a push protocol would end at the timeout, with a note.
    pages = render.together(*(site.url + path for path in list(site.routes)[:3]))
    assert [(page.hrefs, page.note) for page in pages] == [(["early"], None)] * 2 + [(["early", "late"], None)]


@pytest.mark.parametrize("poll", [stall, lambda _: time.sleep(1) or ""], ids=["held", "renewed"])
def test_a_long_poll_costs_a_job_one_timeout(render, serve, scripted, monkeypatch, poll):
    monkeypatch.setattr(activity, "LONG_POLL_SECONDS", 0.2)
    polling = "link('early'); for (;;) await fetch(`/updates/${Date.now()}?since=${Math.random()}`)"
    site = serve({"/1": scripted(polling), "/2": scripted(polling)}, fallback=poll)
    job = render.job(site.url + "/", timeout_ms=2000)
    first = render(site.url + "/1", job)
    job.options["timeout_ms"] = 3_600_000  # so the second page ends only if it does not wait
    second = render(site.url + "/2", job)
    assert [(page.hrefs, page.note) for page in (first, second)] == [(["early"], OPEN_REQUEST)] * 2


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


def test_only_a_page_with_nothing_scheduled_is_spared_the_quiet_wait(render, serve, scripted, monkeypatch):
    # With this wait, a page that is not spared ends at the timeout, and says so.
    monkeypatch.setattr(page_load, "QUIET_SECONDS", 600)
    still = {
        "/nothing": "",
        "/cancelled": "clearTimeout(setTimeout(() => 0, 9e4)); clearTimeout(setInterval(() => 0, 9e4))",
        "/distant": "setTimeout(() => 0, 1e6); setInterval(() => 0, 1e6)",
    }
    restless = {
        "/timer": "setTimeout(() => 0, 9e4)",
        "/interval": "setInterval(() => 0, 10)",
        "/text": "setTimeout('0', 9e4)",
        "/frames": "(function next() { requestAnimationFrame(next) })()",
        "/worker": "new Worker('data:text/javascript,')",
        "/database": "indexedDB.open('pages')",
        "/animation": "document.body.animate({opacity: 0}, 9e4)",
        "/frame": "document.body.append(document.createElement('iframe'))",
        "/fetch": "fetch('/nothing')",
        "/request": "const request = new XMLHttpRequest(); request.open('GET', '/nothing'); request.send()",
        "/import": "import('/module.js')",
        "/late": "onload = () => document.body.append(Object.assign(document.createElement('script'), {src: '/a.js'}))",
    }
    site = serve({path: scripted(script) for path, script in (still | restless).items()})
    site.fallback = Reply(type="text/javascript")
    spared = render.together(*(site.url + path for path in still))
    waited = render.together(*(site.url + path for path in restless), timeout_ms=1500)
    assert [page.note for page in spared + waited] == [None] * len(still) + [NEVER_QUIET] * len(restless)


def test_a_page_that_wakes_in_the_last_pause_gets_the_whole_wait(render, serve, scripted, monkeypatch):
    monkeypatch.setattr(page_load, "QUIET_SECONDS", 2)
    # The last thing that is asked of a still page is its animations, so this one wakes just after it has seemed still.
    script = """await new Promise(looked => document.getAnimations = () => (looked(), []));
        setTimeout(() => link('late'), 1000)"""
    assert render(serve({"/": scripted(script)}).url + "/").hrefs == ["late"]


def test_watched_functions_work_as_before(render, serve, scripted):
    script = """link(await new Promise(done => setTimeout((a, b) => done(a + b), 0, 'ti', 'mer')));
        class Mine extends FileReader {}
        link(new Mine() instanceof FileReader && WebSocket.OPEN === 1 && setTimeout.name);
        link(/native code/.test(setInterval))"""
    assert render(serve({"/": scripted(script)}).url + "/").hrefs == ["timer", "setTimeout", "true"]


def test_a_tab_keeps_no_script_that_sets_a_cookie_or_varies_by_one(render, serve, scripted):
    def script(**headers):
        return Reply(type="text/javascript", headers={"Cache-Control": "max-age=600"} | headers)

    tags = "<script src=/sets.js></script><script src=/varies.js></script><script src=/plain.js></script>"
    routes = {"/sets.js": script(Set_Cookie="a=1"), "/varies.js": script(Vary="Cookie"), "/plain.js": script()}
    site = serve(routes, fallback=scripted("link(document.cookie)", tags))
    job = render.job(site.url + "/")
    assert [render(site.url + path, job).hrefs for path in ("/1", "/2")] == [["a=1"]] * 2
    assert [site.hits[path] for path in ("/sets.js", "/varies.js")] == [2, 2]
