"""The crawl waits for the browser as little as it can, and no result changes by that."""

import threading

from support.crawling import crawl, paths_read
from support.server import Reply, links

SCRIPT = "<p>A home page with enough words of its own to be no app shell.<script src=/app.js></script>"


def test_the_next_levels_are_requested_during_a_render_and_committed_in_order(serve):
    reached = threading.Event()

    def script(request):
        added = "<a href=/added>Added</a> <a href=/c>Shortcut</a>" if reached.wait(15) else ""
        return Reply(f"document.body.insertAdjacentHTML('beforeend', '{added}')", type="text/javascript")

    routes = {"/": SCRIPT + links("/a", "/logout"), "/a": links("/c"), "/d": links("/e"), "/app.js": script}
    site = serve(routes | {"/c": lambda request: reached.set() or links("/d")}, fallback=lambda request: request.path)
    run = crawl(site, render="auto", settle_ms=0, max_depth=2, timeout_ms=30_000)
    assert paths_read(run, site) == ["/", "/a", "/added", "/c", "/d"]
    assert (site.hits["/a"], site.hits["/c"], site.hits["/d"], site.hits["/logout"]) == (1, 1, 1, 0)


def test_later_samples_render_during_the_first_and_a_wrong_guess_leaves_no_trace(serve):
    later_sample_ran = threading.Event()

    def first(request):
        added = "<a href=/docs/a>Sorts first</a>" if later_sample_ran.wait(15) else ""
        return Reply(f"document.body.insertAdjacentHTML('beforeend', '{added}')", type="text/javascript")

    def later(request):
        later_sample_ran.set()
        return Reply(type="text/javascript")

    inner = SCRIPT.replace("app.js", "later.js")
    routes = {"/": SCRIPT + links("/docs/b", "/guide/c"), "/app.js": first, "/later.js": later}
    site = serve(routes, fallback=lambda request: f"<h1>{request.path}</h1>{inner}")
    run = crawl(site, render="auto", settle_ms=0, timeout_ms=30_000)
    methods = {page.url.removeprefix(site.url): page.method for page in run.pages}
    assert methods == {"/": "render", "/docs/a": "render", "/docs/b": "fetch", "/guide/c": "render"}


def test_resuming_renders_only_the_page_that_had_failed(serve, tmp_path):
    def app(*paths):
        return f"<div id=root></div><script>root.innerHTML = `<h1>${{location.pathname}}</h1>{links(*paths)}`</script>"

    site = serve({"/": app("/a", "/b"), "/a": Reply(status=503), "/b": app("/c"), "/c": "<p>Leaf"})
    options = {"render": "auto", "settle_ms": 0, "timeout_ms": 30_000, "run": tmp_path / "run.db", "resume": True}
    crawl(site, **options).close()
    site.routes["/a"] = app("/c")
    site.seen.clear()
    with crawl(site, **options) as run:
        assert (paths_read(run, site), run.coverage.pages_rendered) == (["/", "/a", "/b", "/c"], 3)
        assert not {"/", "/b", "/c"} & set(site.hits)


def test_looking_ahead_keeps_to_the_cap(serve):
    paths = [f"/p{number}" for number in range(20)]
    site = serve({"/": SCRIPT + links(*paths), "/app.js": Reply(type="text/javascript")}, fallback="<p>Leaf")
    crawl(site, render="auto", settle_ms=0, max_pages=3, timeout_ms=30_000)
    assert set(site.hits) & set(paths) == {"/p0", "/p1"}
