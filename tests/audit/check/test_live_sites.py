import ssl

import pytest
import trustme

from link_harvest import StartError, UsageError
from support.checking import check, finding, found, printed
from support.server import Reply, links, redirect


def test_a_bad_footer_link_is_one_finding_with_its_places(serve):
    pages = {
        f"/p{n:02}": f'<main>Page {n}</main>\n<footer>See <a href="/gone#x">the terms</a>.</footer>' for n in range(30)
    }
    site = serve({"/": links(*pages), **pages})
    result = check(site.url)
    (gone,) = result.findings
    assert (gone.kind, gone.severity, gone.url, gone.status) == ("broken", "error", f"{site.url}/gone", 404)
    assert (gone.occurrence_count, gone.page_count, len(gone.occurrences)) == (30, 30, 20)
    place = gone.occurrences[0]
    assert (place.source_url, place.line, place.anchor, place.region) == (f"{site.url}/p00", 2, "the terms", "footer")
    assert "file" not in place.to_dict()
    assert not result.ok
    assert site.hits["/gone"] == 1
    assert len(check(site.url, max_occurrences=0).findings[0].occurrences) == 30


def test_resources_and_those_of_stylesheets_are_requested(serve):
    site = serve({
        "/": '<link rel=stylesheet href=/css/a.css>'
        '<p>Hi<img src=/i.png srcset="/2x.png 2x"><script src=/s.js></script>',
        "/css/a.css": Reply("@import 'b.css';\nbody { background: url(../bg.png) }", type="text/css"),
        "/css/b.css": Reply("@font-face { src: url(f.woff2) }", type="text/css"),
        "/i.png": Reply(b"png", type="image/png"),
    })  # fmt: skip
    result = check(site.url)
    assert found(result) == ["broken /2x.png", "broken /bg.png", "broken /css/f.woff2", "broken /s.js"]
    place = finding(result, "broken", "/bg.png").occurrences[0]
    assert (place.source_url, place.line) == (f"{site.url}/css/a.css", 2)
    assert "/css/a.css line 2  ../bg.png\n" in printed(result, "text")


def test_only_pages_under_the_start_are_read_but_links_out_of_it_are_checked(serve):
    site = serve({
        "/docs/": links("a", "/blog/post#here", "/blog/post#nowhere", "/blog/gone"),
        "/docs/a": links("/docs/gone"),
        "/blog/post": '<p id=here>' + links("/blog/never-asked"),
        "/shop/": links("/shop/gone"),
    })  # fmt: skip
    site.routes["/sitemap.xml"] = Reply(f"{site.url}/docs/a\n{site.url}/blog/listed\n", type="text/plain")
    expected = ["broken /blog/gone", "broken /docs/gone", "missing-fragment /blog/post#nowhere"]
    assert found(check(f"{site.url}/docs/")) == expected
    assert not {"/blog/never-asked", "/blog/listed"} & set(site.hits)
    assert found(check([f"{site.url}/docs/", f"{site.url}/shop/"])) == sorted([*expected, "broken /shop/gone"])


def test_redirects(serve):
    site = serve({
        "/": links("/moved", "/brief", "/chain", "/loop", "/retired", "/index.html", "/en/", "/dead", "/cookie"),
        "/new": "<p>New",
        "/moved": redirect("/new"),
        "/brief": redirect("/new", 302),
        "/chain": redirect("/moved", 308),
        "/loop": redirect("/pool"),
        "/pool": redirect("/loop"),
        "/retired": redirect("/", 302),
        "/index.html": redirect("/"),
        "/en/": redirect("/", 302),
        "/dead": redirect("/gone"),
        "/cookie": lambda request: "<p>In" if request.headers["Cookie"] else redirect("/cookie", Set_Cookie="a=1"),
    })  # fmt: skip
    result = check(site.url)
    assert found(result) == [
        "broken /dead",
        "permanent-redirect /index.html",
        "permanent-redirect /moved",
        "redirect-chain /chain",
        "redirect-loop /loop",
        "redirect-to-home /retired",
    ]
    assert finding(result, "permanent-redirect", "/moved").suggestion == f"{site.url}/new"
    assert finding(result, "redirect-chain").suggestion == f"{site.url}/new"
    assert [hop.status for hop in finding(result, "redirect-chain").redirects] == [308, 301]
    assert f"{site.url}/gone" in finding(result, "broken").message


def test_other_hosts_are_counted_unless_asked_for(serve):
    other = serve({f"/{status}": Reply(status=status) for status in (200, 401, 403, 404, 429, 500, 999)})
    site = serve({"/": links("/403", *(other.url + path for path in other.routes)), "/403": Reply(status=403)})
    unasked = check(site.url)
    assert (found(unasked), other.seen) == (["broken /403"], [])
    assert (unasked.coverage.unchecked, unasked.coverage.unchecked_external) == (7, 7)
    assert "7 URLs unchecked" in printed(unasked, "text")
    expected = [
        "blocked /401",
        "blocked /403",
        "blocked /429",
        "blocked /999",
        "broken /403",
        "broken /404",
        "broken /500",
    ]
    assert found(check(site.url, external=True)) == expected
    assert found(check(site.url, also_host=[other.url.removeprefix("http://")])) == expected


def test_a_refused_request_is_a_warning(serve):
    site = serve({
        "/": links("/members", "/private/x", "/guarded", "/logout"),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
        "/members": Reply(status=401),
        "/guarded": Reply("<title>Just a moment...</title><p>Checking your browser", 403),
    })  # fmt: skip
    result = check(site.url)
    assert found(result) == ["blocked /guarded", "blocked /members", "blocked /private/x"]
    assert (result.ok, result.coverage.unchecked) == (True, 2)
    assert not check(site.url, fail_on="warning").ok
    assert check(site.url, fail_on="warning", ignore=["blocked"]).ok


def test_a_failed_connection_is_broken(serve):
    site = serve({"/": links("/reset"), "/reset": lambda request: None})
    broken = finding(check(site.url), "broken")
    assert (broken.status, broken.error) == (None, "connection")


def test_forbidden_hosts_are_found_by_name(serve):
    site = serve({"/ok": "<p>Fine"})
    site.routes["/"] = (
        '<link rel=canonical href="https://staging.example.com/"><img src="//staging.example.com/a.png">'
        + links("https://STAGING.example.com/b#c", "https://example.com/", "/ok", f"{site.url}/ok?full")
    )
    site.routes["/ok?full"] = "<p>Fine"
    result = check(site.url, forbid_host=["staging.*"])
    assert found(result) == ["forbidden-host /", "forbidden-host /a.png", "forbidden-host /b"]
    assert found(check(site.url, forbid_host=["127.0.0.1"])) == ["forbidden-host /ok?full"]


def test_a_redirect_to_a_forbidden_host(serve):
    staging = serve({"/x": "<p>Draft"})
    site = serve({"/": links("/x"), "/x": redirect(f"{staging.url}/x", 302)})
    assert found(check(site.url, forbid_host=[staging.url.removeprefix("http://")])) == ["forbidden-host /x"]


def test_an_alias_is_checked_on_this_site(serve):
    site = serve({"/": links("https://example.com/a#no", "https://example.com/gone", "/gone"), "/a": "<p>A"})
    result = check(site.url, alias=["example.com"])
    assert found(result) == ["broken /gone", "missing-fragment /a#no"]
    assert finding(result, "broken").occurrence_count == 2


def test_how_a_link_is_written(serve):
    site = serve({"/": '<p>Hi <a href="http://[bad">x</a> <a href="/a"></a> <a href="mailto:a@b.c">m</a>', "/a": "A"})
    result = check(site.url)
    assert [(each.kind, each.url) for each in result.findings] == [
        ("malformed-link", "http://[bad"),
        ("empty-anchor", f"{site.url}/a"),
    ]


def test_mixed_content_is_what_an_https_page_loads(serve):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    page = '<meta property=og:image content="http://cdn.example/og.png"><img src="http://cdn.example/a.png">'
    routes = {"/": page + links("http://cdn.example/page")}
    result = check(serve(routes, tls=context).url, insecure=True)
    assert found(result) == ["mixed-content /a.png"]
    assert result.findings[0].suggestion == "https://cdn.example/a.png"
    assert found(check(serve(routes).url)) == []


def test_the_sitemap_shows_orphans_and_its_own_dead_entries(serve):
    site = serve({"/": links("/a/index.html"), "/a/": "A", "/a/index.html": "A", "/alone": links("/alone#top")})
    entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in ("/", "/a/", "/alone", "/gone"))
    site.routes["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", type="application/xml")
    result = check(site.url)
    assert found(result) == ["broken /gone", "orphan-page /alone"]
    assert "sitemap" in finding(result, "broken").message


@pytest.mark.parametrize(
    ("routes", "options", "words"),
    [
        ({"/": links("/a", "/b"), "/a": "A", "/b": "B"}, {"max_pages": 2}, "--max-pages"),
        ({"/": links("/a"), "/a": Reply(status=429, headers={"Retry-After": 3600})}, {}, "slow down"),
        (
            {"/": "<div id=root></div><script src=/app.js></script>", "/app.js": Reply(type="text/javascript")},
            {},
            "--render never",
        ),
        ({"/": "<title>Just a moment...</title><p>Checking your browser"}, {}, "bot challenge"),
        ({"/": "<html><body></body></html>"}, {}, "No page had"),
    ],
)
def test_a_site_that_was_not_read_never_passes(serve, routes, options, words):
    site = serve(routes)
    again = check(site.url, baseline_text="incomplete /\nblocked *\n", **options)
    assert words in finding(again, "incomplete").message
    assert (again.ok, again.coverage.complete, again.summary.errors, again.summary.fixed) == (False, False, 1, 0)


def test_a_shell_with_no_browser_never_passes(serve, tmp_path):
    site = serve({"/": "<div id=root></div><script>root.innerHTML = 'Hello'</script>"})
    result = check(site.url, render="auto", browser_path=tmp_path / "no-browser")
    assert (found(result), result.coverage.browser_missing) == (["incomplete /"], True)


def test_a_rendered_app_is_checked_route_by_route(serve):
    app = """<div id=root></div><script>
      const views = {'': '<h1>Home</h1><a href="#/about">About</a>',
                     '#/about': '<h1>About</h1><a href="/gone">Gone</a>'};
      root.innerHTML = views[location.hash];
    </script>"""
    result = check(serve({"/": app}).url, render="auto", settle_ms=0)
    assert found(result) == ["broken /gone"]
    assert result.findings[0].occurrences[0].source_url.endswith("/#/about")


def test_bad_targets_name_the_fix(serve):
    with pytest.raises(StartError, match="404"):
        check(serve().url)
    with pytest.raises(UsageError, match="Say what to check"):
        check([])
    with pytest.raises(UsageError, match="missing-fragment"):
        check("https://example.com", ignore=["fragments"])
    with pytest.raises(UsageError, match="no scheme"):
        check("https://example.com", forbid_host=["https://staging.example.com/"])


def test_the_report_counts_the_scripted_pages_that_were_not_rendered(serve):
    page = "<p>Enough words to be a page of its own." * 20 + "<script src=/app.js></script>"
    site = serve({"/": links("/a", "/b"), "/a": page, "/b": page + "B", "/app.js": Reply(type="text/javascript")})
    note = "2 scripted pages not rendered: to check the links that scripts add, use --render always.\n"
    assert note in printed(check(site.url), "text")
    assert "scripted" not in printed(check(serve({"/": "Plain"}).url), "text")
