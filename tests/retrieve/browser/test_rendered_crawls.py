"""Which pages a crawl renders, and what it then finds."""

import time

import pytest

from link_harvest.retrieve.browser import activity
from support import crawling
from support.checking import check, found, printed
from support.command import cli, write_tree
from support.server import Reply, links

SCRIPT = "text/javascript"
PROSE = "<p>" + "Words that make this a page with content of its own. " * 20
NO_BROWSER = {"LINK_HARVEST_BROWSER": "/no/such/browser"}
ROUTER = """
    const pages = {'/': ['/a', '/old'], '/a': ['/a/1'], '/a/1': ['/']};
    const show = async () => {
        if (route() === '/old') return go('/a');
        await fetch('/data');
        app.innerHTML = `<h1>At ${route()}</h1>`
            + pages[route()].map(to => `<a href="${mark + to}">${to}</a>`).join(' ');
    };
    show();"""


def crawl(start, *flags, **keywords):
    return cli("--start", start, "--timeout-ms", 30_000, *flags, **keywords)


def reasons(result, site):
    return {page["url"].removeprefix(site.url): page["renderReason"] for page in result.json["pages"]}


def test_an_app_with_a_history_router_gives_every_route_and_the_same_bytes_each_time(serve):
    router = "const mark = '', route = () => location.pathname, go = to => { history.replaceState(0, '', to); show() };"
    site = serve(
        {"/app.js": Reply(router + ROUTER, type=SCRIPT), "/data": "", "/robots.txt": Reply(status=404)},
        fallback="<div id=app></div><script src=/app.js></script>",
    )
    result = crawl(site.url, "--dedupe", "full")
    found = {
        link["url"].removeprefix(site.url): link["finalUrl"].removeprefix(site.url) for link in result.json["links"]
    }
    assert found == {"/": "/", "/a": "/a", "/a/1": "/a/1", "/old": "/a"}
    assert result.json["coverage"].items() >= {"complete": True, "pagesRead": 3, "pagesRendered": 3}.items()
    assert [site.hits[path] for path in found] == [1] * 4
    assert crawl(site.url, "--dedupe", "full", "--concurrency", 1).raw == result.raw


def test_hash_routes_of_a_folder_are_pages_and_those_of_headings_are_not(tmp_path):
    router = """const mark = '#', route = () => location.hash.slice(1) || '/', go = to => location.replace('#' + to);
        onhashchange = () => show();"""
    heading = '<h1 id=top><a href="#${route()}?id=top">At</a></h1>'
    script = ROUTER.replace("['/a/1']", "['/a/1', '/a/1?id=end']").replace("<h1>At ${route()}</h1>", heading)
    files = {
        "index.html": "<div id=app></div><script src=app.js></script>",
        "app.js": router + script,
        "data": "",
    }
    result = crawl(write_tree(tmp_path, files), "--dedupe", "full", "--max-depth", 1)
    assert [(link["url"].partition("#")[2], link["discoveryCount"]) for link in result.json["links"]] == [
        ("/", 2),
        ("/a", 3),
        ("/old", 2),
        ("/a/1", 2),
    ]
    assert result.json["links"][2]["finalUrl"] == "https://site.invalid/#/a"


def hash_app(otherwise):
    return """<div id=app></div><script>
        const menu = ['/', '/a', '/tab', '/article', '/gone', '/lost/too'].map(to => `<a href="#${to}">${to}</a>`);
        const home = '<h1>Home</h1><p>No image is missing.';
        const pages = {'/': home, '/tab': home, '/a': '<h1>A</h1>',
            '/article': '<h1>Not found</h1><p>' + 'What this answer means, and how to mend it. '.repeat(5)};
        onhashchange = onload = () => {
            const route = location.hash.slice(1) || '/';
            app.innerHTML = `<nav>${menu.join(' ')}</nav>` + (pages[route] || OTHERWISE);
        };
    </script>""".replace("OTHERWISE", otherwise)


@pytest.mark.parametrize(
    ("otherwise", "dead"),
    [
        ("'<h1>Not found</h1>'", ["/#/gone", "/#/lost/too"]),
        ("`<p>No such page as ${route} here`", ["/#/gone", "/#/lost/too"]),
        ("(location.replace('#/404'), '<h1>Not found</h1>')", ["/#/gone", "/#/lost/too"]),
        ("home", []),
        ("'<h1>Please sign in</h1>'", []),
    ],
    ids=["message", "quoting", "redirecting", "home", "wall"],
)
def test_check_finds_the_routes_that_an_app_calls_not_found(tmp_path, otherwise, dead):
    result = check(write_tree(tmp_path, {"index.html": hash_app(otherwise)}), render="auto", timeout_ms=30_000)
    assert found(result) == [f"soft-404 {route}" for route in dead]
    assert not any(finding.suggestion for finding in result.findings)
    assert ("index.html#/a" in printed(result, "text")) == bool(dead)


def test_a_group_is_rendered_only_if_its_sample_revealed_something(serve):
    menu, idle = (f"{PROSE}<script src=/{name}.js></script>" for name in ("menu", "idle"))
    site = serve(
        {
            "/": links("/docs/1", "/docs/2", "/blog/1", "/blog/2", "/plain/1"),
            "/docs/1": menu,
            "/docs/2": menu,
            "/blog/1": idle,
            "/blog/2": idle,
            "/plain/1": f"{idle}<noscript>{links('/fallback')}</noscript>",
            "/menu.js": Reply(
                "fetch('/private'); document.write(`<a href=/menu${location.pathname}>m</a>`)", type=SCRIPT
            ),
            "/idle.js": Reply("document.write('<a href=#top>up</a><a href=https://example.com>out</a>')", type=SCRIPT),
        },
        fallback=PROSE,
    )
    result = crawl(site.url, "--view", "pages", "--exclude", "private")
    assert reasons(result, site) == {
        **dict.fromkeys(("/docs/1", "/docs/2", "/blog/1"), "sample"),
        **dict.fromkeys(("/", "/blog/2", "/plain/1", "/fallback", "/menu/docs/1", "/menu/docs/2")),
    }
    assert result.json["coverage"]["scriptedNotRendered"] == 1
    assert "/private" not in site.hits


def test_sampling_stops_at_ten_groups_and_later_ones_follow_their_kin(serve):
    paths = [f"/{number:02}/" for number in range(11)]
    page = PROSE + "<script>if (location.pathname == '/03/') document.write('<a href=/>home</a>')</script>"
    site = serve({"/": links(*paths, "/zz/"), "/zz/": f"{PROSE}<script src=/other.js></script>"}, fallback=page)
    site.routes["/robots.txt"] = Reply(status=404)
    found = reasons(crawl(site.url, "--view", "pages", "--settle-ms", 0, "--wait-for", "p"), site)
    assert found == {"/": None, "/zz/": None} | dict.fromkeys(paths, "sample")


def test_ten_fruitless_samples_end_the_browser_and_a_later_shell_starts_it_again(serve):
    paths = [f"/{number}/" for number in range(10)]
    shell = "<div id=app></div><script>app.innerHTML = '<p>Built. <a href=/>Home</a>'</script>"
    site = serve({"/": links(*paths), "/app": shell}, fallback=f"{PROSE}{links('/app')}<script>0</script>")
    site.routes["/robots.txt"] = Reply(status=404)
    result = crawl(site.url, "--view", "pages", "--settle-ms", 0, "--wait-for", "p", "--log-level", "info")
    assert reasons(result, site) == {"/": None, "/app": "shell"} | dict.fromkeys(paths, "sample")
    assert result.stderr.count("Started Chromium") == 2


def test_a_page_that_spins_costs_one_page_and_is_recorded(serve):
    spin = "<script>for (;;) document.body.append</script>"
    site = serve(
        {
            "/": links("/shell", "/text"),
            "/shell": f"<div id=app></div>{spin}",
            "/text": PROSE + links("/z") + spin,
            "/z": PROSE,
        }
    )
    result = crawl(site.url, "--timeout-ms", 1000, "--dedupe", "full")
    assert [(link.get("status"), link.get("error")) for link in result.json["links"]] == [
        (None, "timeout"),
        (200, None),
        (200, None),
    ]
    assert result.json["coverage"].items() >= {"complete": False, "failed": 1, "scriptedNotRendered": 1}.items()
    assert "a script was still running after 1000 ms" in result.stderr


def test_a_dead_link_that_a_slow_request_adds_is_found(serve, scripted, monkeypatch):
    monkeypatch.setattr(activity, "LONG_POLL_SECONDS", 0.2)
    page = scripted("link(await (await fetch('/api')).text())", PROSE)
    site = serve({"/": page, "/api": lambda _: time.sleep(2) or "/dead"})
    assert found(check(site.url, render="auto", timeout_ms=30_000)) == ["broken /dead"]


def test_an_app_whose_script_is_missing_is_not_called_complete(serve):
    site = serve({"/": "<div id=app></div><script src=/gone.js></script>"})
    result = crawl(site.url)
    assert not result.json["coverage"]["complete"]
    assert f"still empty after rendering: it could not load {site.url}/gone.js" in result.stderr


def test_without_a_browser_auto_warns_once_and_always_fails(serve):
    site = serve({"/": links("/a", "/b")}, fallback="<div id=app></div><script src=/app.js></script>")
    auto, always = (crawl(site.url, "--render", mode, env=NO_BROWSER) for mode in ("auto", "always"))
    assert (
        auto.json["coverage"].items() >= {"complete": False, "browserMissing": True, "scriptedNotRendered": 2}.items()
    )
    assert (auto.status, always.status, always.raw) == (0, 1, b"")
    assert [result.stderr.count("playwright install") for result in (auto, always)] == [1, 1]


def test_a_site_with_no_scripts_loads_no_playwright(serve):
    site = serve({"/": links("/a"), "/a": PROSE + '<script type="application/ld+json">{}</script>'})
    result = crawl(site.url, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.json["coverage"]["pagesRead"] == 2
    assert "link_harvest.crawl.rendering" in result.stderr
    assert "playwright" not in result.stderr


def test_a_lone_start_that_fails_in_the_browser_is_no_result(serve):
    site = serve({"/": "<div id=app></div><script>for (;;) {}</script>"})
    result = cli("--start", site.url, "--timeout-ms", 1000)
    assert (result.status, result.stdout) == (1, "")
    assert "--render never" in result.stderr


def test_resuming_renders_only_the_page_that_had_failed(serve, tmp_path):
    def app(*paths):
        return f"<div id=root></div><script>root.innerHTML = `<h1>${{location.pathname}}</h1>{links(*paths)}`</script>"

    site = serve({"/": app("/a", "/b"), "/a": Reply(status=503), "/b": app("/c"), "/c": "<p>Leaf"})
    options = {"render": "auto", "settle_ms": 0, "timeout_ms": 30_000, "run": tmp_path / "run.db", "resume": True}
    crawling.crawl(site, **options).close()
    site.routes["/a"] = app("/c")
    site.seen.clear()
    with crawling.crawl(site, **options) as run:
        assert (crawling.paths_read(run, site), run.coverage.pages_rendered) == (["/", "/a", "/b", "/c"], 3)
        assert not {"/", "/b", "/c"} & set(site.hits)


def test_a_search_page_is_a_sample_only_with_a_query(serve):
    page = f"{PROSE}<script src=/search.js></script>"
    routes = {"/": links("/search", "/search?q=a"), "/search": page, "/search?q=a": page}
    site = serve(routes | {"/search.js": Reply(type=SCRIPT)})
    assert reasons(crawl(site.url, "--view", "pages"), site) == {"/": None, "/search": None, "/search?q=a": "sample"}
