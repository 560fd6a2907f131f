"""Pages from the web: failures, secrets, verification and the escalation to a browser."""

import asyncio

import pytest

from link_harvest import BrowserError, Client, Contract, UsageError, extract, extract_many, extract_url
from link_harvest.jobs import extract as extract_job
from link_harvest.jobs.session import Session
from support.command import cli, write_tree
from support.pages import hrefs, kinds
from support.reading import PROSE
from support.server import Reply, links, redirect

ADD_LINK = "document.body.append(Object.assign(document.createElement('a'), {href: '/api', text: 'API reference'}))"
SHELL = '<div id="root"></div><script src="/app.js"></script>'
SCRIPTED = f'<p>{PROSE * 3}<a href="/guide">Guide</a></p><script src="/app.js"></script>'
APP = {"/shell": SHELL, "/page": SCRIPTED, "/plain": links("/a"), "/app.js": Reply(ADD_LINK, type="text/javascript")}


def test_a_page_is_known_by_where_it_was_requested_and_where_it_was_found(serve):
    body = '<link rel="canonical" href="/c"><a href="x">é</a>'.encode("cp1252")
    site = serve({"/old": redirect("/new/"), "/new/": Reply(body, type="text/html; charset=latin1")})
    result = extract_url(f"{site.url}/old")
    page, link = result.page, result.links[0]
    assert (page.requested_url, page.final_url, page.canonical_url) == tuple(
        site.url + p for p in ("/old", "/new/", "/c")
    )
    assert (page.status, page.method, page.encoding) == (200, "fetch", "windows-1252")
    assert (link.source_url, link.resolved_url, link.anchor) == (f"{site.url}/new/", f"{site.url}/new/x", "é")
    assert list(site.hits) == ["/old", "/new/"]


@pytest.mark.parametrize(
    ("reply", "kind", "retryable", "words"),
    [
        (Reply(links("/a"), 404), "retrieval-failure", False, "HTTP 404"),
        (Reply("", 503), "retrieval-failure", True, "HTTP 503"),
        (Reply("", 401), "retrieval-failure", False, "--auth"),
        (redirect("/"), "retrieval-failure", False, "redirect-loop"),
        (lambda request: None, "retrieval-failure", True, "connection"),
        (Reply("PK", type="application/zip"), "content-invalid", None, "application/zip"),
        (Reply("%PDF-1.4"), "content-invalid", None, "PDF is damaged"),
        (Reply("[a](b)", type="text/plain"), "content-invalid", None, "--input-format"),
    ],
)
def test_a_url_that_gives_no_page(serve, reply, kind, retryable, words):
    result = extract_url(serve({"/": reply}).url, retries=0)
    (finding,) = result.findings
    assert (result.ok, result.links, finding.kind, finding.retryable) == (False, [], kind, retryable)
    assert words in f"{finding.message} {finding.next_action}"


def test_markdown_over_http(serve):
    plain = Reply("[a](b)", type="text/plain")
    site = serve({"/a": Reply("[a](b)", type="text/markdown"), "/README.md": plain, "/c": plain})
    assert [hrefs(each) for each in extract_many([f"{site.url}/a", f"{site.url}/README.md"])] == [["b"], ["b"]]
    assert hrefs(extract_url(f"{site.url}/c", input_format="markdown")) == ["b"]


def test_credentials_reach_the_typed_origin_alone_and_are_never_printed(serve):
    other = serve({"/b": "b"})
    site = serve({"/": links("/a", f"{other.url}/b"), "/a": "a"})
    done = cli("extract", site.url.replace("//", "//me:hunter2@"), "http://me:hunter2@[bad", "--verify")
    assert "hunter2" not in done.stdout + done.stderr
    assert [bool(request.headers["Authorization"]) for request in site.seen + other.seen] == [True, True, False]


def test_verify_adds_responses_to_destinations_and_changes_no_record(serve):
    routes = {
        "/ok?utm_id=1": '<link rel="canonical" href="/c">',
        "/moved": redirect("/file"),
        "/private": Reply("", 401),
    }
    page = links("/ok?utm_id=1#a", "/ok", "/moved", "/private", "/gone", "/logout")
    site = serve(routes | {"/": page, "/again": page, "/file": Reply("x", type="application/pdf")})
    result, again = extract_many([site.url, f"{site.url}/again"], policy="crawl-queue", verify=True)
    assert [(each.status, each.skipped) for each in result.destinations] == [
        (200, None), (200, None), (401, None), (404, None), (None, "action"),
    ]  # fmt: skip
    assert result.destinations[0].canonical_url == f"{site.url}/c"
    assert result.to_dict()["destinations"][1] == {
        "fetchKey": f"{site.url}/moved", "transformations": [], "internal": True, "links": [2], "status": 200,
        "finalUrl": f"{site.url}/file", "contentType": "application/pdf", "canonicalUrl": None,
        "redirects": [{"url": f"{site.url}/moved", "status": 301}], "error": None, "skipped": None,
        "verdict": "moved",
    }  # fmt: skip
    assert (result.ok, result.findings[-1].kind, result.findings[-1].count) == (True, "follow-up-failure", 4)
    assert again.destinations == result.destinations
    assert site.hits == dict.fromkeys([*routes, "/", "/again", "/file", "/gone"], 1)
    assert result.links == extract_url(site.url, policy="crawl-queue").links


def test_verify_host_limits_what_is_requested(serve):
    site, other = serve({"/a": "a"}), serve()
    result = extract(links("/a", other.url), url=site.url, verify_host=site.url.removeprefix("http://"))
    assert [each.get("status") for each in result.to_dict()["destinations"]] == [200, None]
    assert other.seen == []


def test_a_saved_page_cannot_steer_verification_to_a_private_address(serve):
    site = serve()
    assert (extract(links(site.url), verify=True).destinations[0].skipped, site.seen) == ("refused-address", [])


def test_a_confined_session_reads_no_file_and_no_private_address(serve, tmp_path):
    site = serve()

    async def main():
        session = Session({}, confined=True)
        with pytest.raises(UsageError, match="local files"):
            await extract_job.extract_file(session, tmp_path)
        for inputs, options in (([tmp_path], {}), (["-"], {}), ([], {"input_list": "a"}), ([], {"policy": "a.toml"})):
            with pytest.raises(UsageError, match="local files"):
                await anext(extract_job.extract_many(session, inputs, **options))
        result = await extract_job.extract_url(session, site.url)
        await session.close()
        return result

    assert "refused-address" in asyncio.run(main()).findings[0].message
    assert site.seen == []


@pytest.fixture(scope="module")
def client():
    with Client(timeout_ms=30_000, settle_ms=0) as shared:
        yield shared


@pytest.mark.parametrize(
    ("path", "options", "reason", "ok"),
    [
        ("/page", {}, None, True),
        ("/page", {"contract": Contract(expect_anchor=["guide"])}, None, True),
        ("/page", {"contract": Contract(expect_anchor=["API reference"])}, "contract", True),
        ("/page", {"contract": Contract(expect_anchor=["Pricing"])}, "contract", False),
        ("/page", {"render": "always"}, "requested", True),
        ("/plain", {"min_links": 2}, None, False),
        ("/shell", {}, "shell", True),
        ("/shell", {"render": "never"}, None, False),
    ],
)
def test_a_page_is_rendered_once_and_only_for_a_reason(serve, client, path, options, reason, ok):
    site = serve(APP)
    result = client.extract_url(site.url + path, **options)
    assert (result.page.render_reason, result.page.method, result.ok) == (reason, "render" if reason else "fetch", ok)
    assert (site.hits[path], site.hits["/app.js"]) == (1, int(bool(reason)))
    assert [link.line for link in result.links if link.raw_href == "/api"] == ([None] if reason else [])


def test_a_site_folder_is_rendered_on_evidence_and_a_lone_file_on_request(client, tmp_path):
    site = write_tree(tmp_path, {"index.html": links("/a"), "docs/app.html": SHELL, "app.js": ADD_LINK})
    app, home = client.extract_many([site], url="https://example.com/")
    assert (app.page.render_reason, app.links[0].resolved_url, home.page.method) == (
        "shell",
        "https://example.com/api",
        "file",
    )
    lone = write_tree(tmp_path, {"lone.html": SHELL}) / "lone.html"
    assert kinds(client.extract_file(lone)) == ["content-invalid"]
    (link,) = client.extract_file(lone, render="always").links
    assert (link.source_url, link.raw_href, link.resolved_url) == (lone.as_uri(), "/api", None)


def test_resources_are_taken_from_the_rendered_page(serve, client):
    assert [each.title for each in client.extract_all_links_from_url(serve(APP).url + "/shell", js=False)] == [
        "API reference"
    ]


def test_with_no_browser_always_fails_and_auto_warns_once(serve, tmp_path):
    url = serve(APP).url + "/shell"
    with pytest.raises(BrowserError):
        extract_url(url, render="always", browser_path=tmp_path / "none")
    done = cli("extract", url, url, "--browser-path", tmp_path / "none")
    assert (done.status, done.stderr.count("without their scripts")) == (3, 1)
    assert [page["findings"][0]["kind"] for page in done.json] == ["content-invalid"] * 2


@pytest.mark.parametrize(
    ("name", "media_type", "body"),
    [
        ("a.css", "text/css", "p { background: url(x.png) }"),
        (
            "a.svg",
            "image/svg+xml",
            '<svg xmlns="http://www.w3.org/2000/svg"><style>g { fill: url(x.png) }</style></svg>',
        ),
        ("a.webmanifest", "application/manifest+json", '{"icons": [{"src": "x.png"}]}'),
    ],
)
def test_a_named_resource_is_read_for_its_references(serve, tmp_path, name, media_type, body):
    inputs = [serve({"/": Reply(body, type=media_type)}).url, write_tree(tmp_path, {name: body}) / name]
    assert [hrefs(each) for each in extract_many(inputs, types="all")] == [["x.png"]] * 2
    assert ["--types all" in each.findings[0].next_action for each in extract_many(inputs)] == [True] * 2
