"""Each host's rules apply to a build as that host's documentation says."""

import json
import re

import pytest

from link_harvest.sites.hosting.path_patterns import compile_source, fill_destination
from support.checking import check, finding, found, path_of, printed
from support.command import write_tree
from support.server import links

WRANGLER = {"wrangler.toml": 'pages_build_output_dir = "./dist"'}


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """Checks a project's `dist`, whose home page has the links."""
    monkeypatch.chdir(tmp_path)

    def run(hrefs, files, **options):
        pages = {"dist/index.html": links(*hrefs), "dist/new.html": "<p id=id>New", "dist/dir/index.html": "Dir"}
        write_tree(tmp_path, {".git/HEAD": "", **pages, **files})
        return check("dist", ignore="orphan-page", **options)

    return run


def vercel(**settings):
    return {"vercel.json": json.dumps(settings)}


def test_netlify_toml_follows_the_redirects_file(checked):
    rules = """redirects = [
        {from = "/both", to = "/gone"},
        {from = "/old/*", to = "/:splat"},
        {from = "/new", to = "/gone"},
        {from = "/dir/", to = "/gone", force = true},
        {from = "/store", to = "/:id", status = 302, query = {id = ":id"}},
        {from = "/german", to = "/new", conditions = {Language = ["de"]}},
        {from = "/removed", to = "/new", status = 410},
    ]
    [build]
    publish = "dist/"
    """
    hrefs = "/both", "/old/new#id", "/new", "/dir/", "/store?id=new", "/store", "/german", "/removed"
    result = checked(hrefs, {"netlify.toml": rules, "dist/_redirects": "/both /new 302"})
    assert found(result, "error") == ["broken /dir/", "broken /german", "broken /removed", "broken /store"]
    assert "Redirect 7 of netlify.toml" in finding(result, "broken", "removed").message
    assert "The rules of netlify.toml apply." in printed(result, "text")


def test_vercel_redirects_beat_files_and_files_beat_rewrites(checked):
    redirects = [
        {"source": "/old/:rest*", "destination": "/:rest*"},
        {"source": "/temporary", "destination": "/new.html", "permanent": False},
        {"source": "/dir/", "destination": "/gone"},
        {"source": "/cookie", "destination": "/new.html", "has": [{"type": "cookie", "key": "a"}]},
        {"source": "/query", "destination": "/new.html", "statusCode": 302, "has": [{"type": "query", "key": "a"}]},
    ]
    rewrites = [{"source": "/(new.html|app/.*)", "destination": "/dir/index.html"}]
    hrefs = "/old/new.html#id", "/temporary", "/temporary/", "/dir/", "/cookie", "/query?a", "/new.html#id", "/app/a"
    result = checked((*hrefs, "/api/time"), vercel(redirects=redirects, rewrites=rewrites) | {"api/time.js": ""})
    broken = ["broken /cookie", "broken /dir/", "broken /temporary/"]
    assert (found(result), result.coverage.unchecked) == ([*broken, "permanent-redirect /old/new.html"], 1)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["broken /new", "broken /new/", "broken /old"]),
        ({"cleanUrls": True}, ["broken /old"]),
        ({"cleanUrls": True, "trailingSlash": True}, ["permanent-redirect /dir", "redirect-chain /old"]),
        ({"cleanUrls": True, "trailingSlash": False}, ["broken /old", "permanent-redirect /new/"]),
    ],
)
def test_vercels_spelling_of_urls(checked, settings, expected):
    files = vercel(redirects=[{"source": "/old/", "destination": "/dir/"}], **settings)
    assert found(checked(("/new#id", "/new/#id", "/dir", "/old"), files)) == expected


def test_vercels_older_routes(checked):
    routes = [
        {"src": "/(.*)", "headers": {"X-A": "b"}, "continue": True},
        {"src": "/old/(?<name>.*)", "status": 302, "headers": {"Location": "/$name.html"}},
        {"handle": "filesystem"},
        {"src": "/(.*)", "status": 404, "dest": "/404.html"},
    ]
    assert found(checked(("/old/new#id", "/new.html", "/gone"), vercel(routes=routes))) == ["broken /gone"]


@pytest.mark.parametrize(
    ("source", "destination", "path", "expected"),
    [
        ("/a/:b", "/c/:b", "/a/1", "/c/1"),
        ("/a/:b", "/c/:b", "/a/1/2", None),
        ("/a/:b*", "/c/:b*", "/a/1/2", "/c/1/2"),
        ("/a/:b*", "/c/:b*", "/a/1/", None),
        ("/a/:b+", "/c", "/a", None),
        ("/:lang(en|de)?/a", "/b", "/a", "/b"),
        ("/:lang(en|de)?/a", "/:lang/b", "/de/a", "/de/b"),
        ("/a/(.*)", "https://example.com:8443/$1", "/a/1/2", "https://example.com:8443/1/2"),
        ("/a/:b((?!no).*)", "/c?d=:b", "/a/no", None),
        ("/a{/}?", "/b", "/a/", "/b"),
        ("/a/:b(.*)*/end", "/b", "/a" + "/1" * 60, None),
        (r"/a\:b.:type", "/:type", "/a:b.pdf", "/pdf"),
    ],
)
def test_vercels_patterns(source, destination, path, expected):
    start, pattern, names = compile_source(source)
    match = path.startswith(start) and pattern.fullmatch(path)
    assert (fill_destination(destination, names, match) if match else None) == expected


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (WRANGLER, {}),
        ({"wrangler.jsonc": '{\n// Ours\n"assets": {"directory": "dist"},\n}'}, {}),
        ({"dist/_routes.json": "{}"}, {}),
        ({}, {"site_url": "https://docs.pages.dev/"}),
        ({"netlify.toml": ""}, {"hosting": "cloudflare"}),
    ],
)
def test_cloudflare_reads_the_redirects_file_in_its_own_way(checked, files, options):
    rules = "/dir/ /gone\n/default /new\n/forced /new 301!\n/removed /new 410\n/a/:b/* /:splat 301 # Moved\n"
    hrefs = "/dir/", "/default#id", "/default/", "/forced", "/a/1/new"
    result = checked(hrefs, {"dist/_redirects": rules, **files}, **options)
    assert found(result) == ["broken /default/", "broken /dir/", "broken /forced", "permanent-redirect /a/1/new"]
    assert path_of(finding(result, "permanent-redirect").suggestion) == "/new"
    assert "Cloudflare does, which ignores 2 lines, such as line 3." in printed(result, "text")


def test_cloudflare_drops_the_rules_past_its_limit_and_serves_an_app(checked):
    rules = "/any/* /new\n" + "".join(f"/{number} /new\n" for number in range(100))
    assert found(checked(("/98", "/99"), {"dist/_redirects": rules, **WRANGLER})) == ["broken /99"]
    assert found(checked(("/route", "/new#id"), {"dist/_redirects": "/* /index.html 200"})) == []
    assert found(checked(("/route",), {"dist/404.html": "Gone"})) == ["broken /route"]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"dist/.htaccess": "Redirect /old /new"}, r"dist/\.htaccess were not read"),
        ({"firebase.json": "{}"}, r"firebase\.json were not read"),
        ({"vercel.json": "{"}, r"vercel\.json were not read: .*truncated"),
        (vercel(redirects=[{"source": "/(", "destination": "/"}]), r"not read: '/\(' lacks a \)"),
        (vercel(outputDirectory="www", rewrites=[{"source": "/old", "destination": "/"}]), "for the folder www"),
    ],
)
def test_a_file_that_does_not_apply_is_named(checked, tmp_path, files, note):
    result = checked(["/old"], files, run="run.db")
    assert found(result) == ["broken /old"]
    assert re.search(note, printed(result, "text"))
    assert re.search(note, printed(check("run.db"), "text"))


@pytest.mark.parametrize("slash", [None, True, False])
def test_vercel_serves_a_directory_beside_a_page_and_none_without_an_index(checked, slash):
    files = vercel(trailingSlash=slash) | {"dist/dir.html": "Twin", "dist/empty/below/index.html": "Below"}
    assert found(checked(("/dir", "/empty"), files), "error") == ["broken /empty"]
