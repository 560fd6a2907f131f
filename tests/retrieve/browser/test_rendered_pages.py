"""What a render gives for a page that behaves."""

import gzip

import pytest

from link_harvest.errors import UsageError
from link_harvest.retrieve.browser.blocked_resources import is_analytics
from link_harvest.retrieve.response import Response
from link_harvest.sites.build import Folder
from link_harvest.sites.names import PLACEHOLDER_SITE
from support.command import write_tree
from support.server import Reply, links, redirect

SCRIPT = "text/javascript"


def test_the_dom_is_read_with_its_open_shadow_roots_in_a_fixed_setting(render, serve, scripted):
    script = """
        link([innerWidth, innerHeight, navigator.language, new Date(0).getTimezoneOffset(), navigator.userAgent]);
        const shadow = (parent, mode, html) => {
            const root = parent.appendChild(document.createElement('div')).attachShadow({mode});
            root.innerHTML = html;
            return root;
        };
        shadow(shadow(document.body, 'open', '<a href=open>1</a>'), 'open', '<a href=nested>2</a>');
        shadow(document.body, 'closed', '<a href=closed>3</a>');
        link(matchMedia('(prefers-reduced-motion)').matches);
        link('half \\ud800');
        Element.prototype.getHTML = Document.prototype.querySelectorAll = () => { throw 1 };
    """
    site = serve({"/": Reply(scripted(script, "<img name=documentElement><img name=querySelector>"), status=203)})
    page = render(site.url + "/", user_agent="tester/1")
    assert page.hrefs == ["1366,768,en-US,0,tester/1", "open", "nested", "false", "half \ufffd"]
    assert (page.response.status, page.response.content_type, page.note) == (203, "text/html; charset=utf-8", None)


def test_text_is_decoded_as_the_extractor_does(render, serve):
    page = "<a href=x>café</a>"
    site = serve(
        {
            "/header": Reply(page.encode("latin-1"), type="TEXT/HTML; charset=latin1"),
            "/meta": Reply(f"<meta charset=latin1>{page}".encode("latin-1"), type="text/html"),
            "/undeclared": Reply(page, type="text/html"),
            "/untyped": Reply(f"Words first. {page}", type=None),
            "/xhtml": Reply(
                '<html xmlns="http://www.w3.org/1999/xhtml"><script/><a href="x">café</a></html>',
                type="application/xhtml+xml",
            ),
        }
    )
    pages = render.together(*(site.url + path for path in site.routes))
    assert [[link.anchor for link in page.links] for page in pages] == [["café"]] * 5


def test_a_fetched_document_is_not_requested_again_and_its_cookies_count(render, serve, scripted):
    site = serve({"/api": lambda request: request.headers["Cookie"]})
    body = scripted("link(await (await fetch('/api')).text())").encode()
    document = Response(site.url + "/", 200, "text/html", set_cookies=("a=1; HttpOnly",), body=body)
    assert render(site.url + "/", document=document).hrefs == ["a=1"]
    assert site.hits == {"/api": 1}


def test_redirects_by_http_script_and_router_are_one_chain(render, serve, scripted):
    site = serve(
        {
            "/a": redirect("/b", 302, Set_Cookie="step=1"),
            "/b": scripted("setTimeout(() => location.replace('/c'), 50)"),
            "/c": redirect("/d"),
            "/d": lambda request: scripted(
                f"history.replaceState(0, '', '/e#/f'); link('{request.headers['Cookie']}')"
            ),
        }
    )
    page = render(site.url + "/a")
    assert page.hops == [
        (site.url + path, status) for path, status in (("/a", 302), ("/b", 200), ("/c", 301), ("/d", 200))
    ]
    assert (page.response.url, page.route, page.hrefs) == (site.url + "/e", "#/f", ["step=1"])


def test_a_way_that_ends_in_no_page_ends_in_its_answer(render, serve, scripted):
    site = serve(
        {
            "/to-gone": scripted("location = '/gone'"),
            "/gone": Reply(status=410),
            "/to-pdf": scripted("location = '/a.pdf'"),
            "/a.pdf": Reply("%PDF-", type="application/pdf"),
            "/loop": scripted("location.reload()"),
            "/round": redirect("/round"),
            "/mail": redirect("mailto:a@example.com"),
            "/blank": scripted("location = 'about:blank'"),
        }
    )
    pages = render.together(
        *(site.url + path for path in ("/to-gone", "/to-pdf", "/loop", "/round", "/mail", "/blank"))
    )
    assert [(page.response.status, page.response.error, page.response.body) for page in pages] == [
        (410, None, None),
        (200, None, None),
        (None, "redirect-loop", None),
        (None, "redirect-loop", None),
        (301, None, None),
        (None, "bad-response", None),
    ]
    assert pages[0].hops == [(site.url + "/to-gone", 200)]


def test_a_screened_or_forbidden_url_is_not_requested(render, serve, scripted):
    site = serve(
        {
            "/": scripted(
                "await fetch('/private').catch(() => 0); location = '/logout'", "<iframe src=/private>" + "</iframe>"
            )
        }
    )

    async def screen(url):
        return Response(url, skipped="action")

    page = render(site.url + "/", screen=screen, forbidden=lambda url: "private" in url)
    assert (page.response.url, page.response.skipped, page.hops) == (
        site.url + "/logout",
        "action",
        [(site.url + "/", 200)],
    )
    assert site.hits == {"/": 1}


def test_requests_of_every_kind_work_as_in_a_browser(render, serve, scripted):
    cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
    other = serve({"/open": Reply("cors", headers=cors), "/closed": "leak"})
    other.RequestHandlerClass = type(
        "Handler", (other.RequestHandlerClass,), {"do_OPTIONS": other.RequestHandlerClass.do_GET}
    )
    cross_site = other.url.replace("127.0.0.1", "localhost")
    script = f"""
        const text = (...request) => fetch(...request).then(answer => answer.text(), () => 'refused');
        link((await import('/latest.js')).default);
        link(await text('/echo', {{method: 'POST', body: new Uint8Array([0, 255])}}));
        link(await text('/echo', {{method: 'POST', body: new Blob(['hi'])}}));
        link(await text('/packed'));
        link((await fetch('/odd')).status);
        link(await text('{other.url}/open', {{headers: {{'X-Own': '1'}}}}));
        link(await text('{other.url}/closed'));
        link(await new Promise(done => new Worker('/worker.js').onmessage = event => done(event.data)));
        link(await new Promise(done => onmessage = event => done(event.data),
            document.body.append(Object.assign(document.createElement('iframe'), {{src: '{cross_site}/frame'}}))));
        link('end');
    """
    other.routes |= {
        "/frame": "<script src=frame.js></script>",
        "/frame.js": Reply("parent.postMessage('frame', '*')", type=SCRIPT),
    }
    site = serve(
        {
            "/": scripted(script),
            "/latest.js": redirect("/v2/main.js", 302),
            "/v2/main.js": Reply("export {default} from './part.js'", type=SCRIPT),
            "/v2/part.js": Reply("export default 'module'", type=SCRIPT),
            "/echo": lambda request: request.body.hex(),
            "/packed": Reply(gzip.compress(b"gzip"), headers={"Content-Encoding": "gzip"}),
            "/odd": Reply(status=599),
            "/worker.js": Reply("fetch('/packed').then(answer => postMessage('worker' + answer.status))", type=SCRIPT),
        }
    )
    page = render(site.url + "/", wait_for="a[href=end]")
    assert [(seen.method, seen.headers["Origin"]) for seen in other.seen[:2]] == [
        ("OPTIONS", site.url),
        ("GET", site.url),
    ]
    assert all(seen.headers["Accept-Language"].startswith("en-US") for seen in site.seen)
    assert page.hrefs == ["module", "00ff", "6869", "gzip", "599", "cors", "refused", "worker200", "frame", "end"]


def test_dialogs_pop_ups_downloads_and_media_cost_nothing(render, serve, scripted):
    html = """<style>@font-face {font-family: f; src: url(/f.woff2)}
        body {font-family: f; background: url(/b.png)}</style>
        Text <img src=/i.png onerror="link('fallback')"><video src=/v.mp4 autoplay></video>"""
    script = """alert(1); link(confirm('?')); link(prompt('?')); open('/popup'); navigator.sendBeacon('/beacon');
        onbeforeunload = () => 'Stay'; onload = () => setTimeout(() => { location = '/file' }, 20)"""
    site = serve(
        {
            "/": scripted(script, html),
            "/file": Reply("data", type="text/csv", headers={"Content-Disposition": "attachment"}),
        }
    )
    page = render(site.url + "/")
    assert (page.hrefs, page.hops, page.note) == (["false", "null"], [], None)
    assert site.hits == {"/": 1, "/file": 1}


def test_no_state_passes_from_page_to_page(render, serve, scripted):
    script = """
        const found = [document.cookie, localStorage.length, sessionStorage.length, name, history.length,
            document.referrer, (await indexedDB.databases()).length, (await caches.keys()).length,
            await (await fetch('/cookies')).text()];
        const leave = () => { document.cookie = 'a=1'; localStorage.a = sessionStorage.a = window.name = 'x' };
        leave(); onpagehide = leave;
        history.pushState(0, '', '#one');
        await caches.open('c');
        await new Promise(done => indexedDB.open('d').onsuccess = done);
        link(JSON.stringify(found));
    """
    cookies = lambda request: Reply(request.headers.get("Cookie", ""), headers={"Set-Cookie": "b=2; HttpOnly"})  # noqa: E731
    site = serve(
        {"/": scripted(script, "<script src=/app.js></script>"), "/cookies": cookies, "/app.js": Reply(type=SCRIPT)}
    )
    job = render.job(site.url + "/", wait_for="a", settle_ms=0)
    assert [render(site.url + "/", job).hrefs for _ in range(3)] == [['["",0,0,"",2,"",0,0,""]']] * 3
    assert (site.hits["/app.js"], site.hits["/cookies"]) == (1, 3)


def test_a_folder_renders_with_no_server_and_no_file_is_within_reach(render, tmp_path, scripted):
    secret = write_tree(tmp_path, {"secret.js": "link('leak')"}) / "secret.js"
    script = f"""link((await import('./app.js')).default);
        for (const url of ['{secret.as_uri()}', '/%2e%2e/secret.js'])
            link(await fetch(url).then(a => a.status, () => 'refused'));
        document.body.append(Object.assign(document.createElement('script'), {{src: '{secret.as_uri()}'}}));
        location = '{secret.as_uri()}'"""
    root = write_tree(tmp_path / "site", {"docs/index.html": scripted(script), "docs/app.js": "export default 'built'"})
    page = render(PLACEHOLDER_SITE + "docs", folder=Folder(root, PLACEHOLDER_SITE, 10_000))
    assert (page.hrefs, page.hops) == (["built", "refused", "404"], [(PLACEHOLDER_SITE + "docs", 301)])


def test_an_empty_page_and_an_error_page_with_a_script_are_rendered(render, serve, scripted):
    site = serve({"/empty": "", "/404": Reply(scripted("link('home')"), 404)})
    pages = render.together(site.url + "/empty", site.url + "/404")
    assert [(page.response.status, page.hrefs) for page in pages] == [(200, []), (404, ["home"])]


def test_a_dom_over_the_limit_is_too_large(render, serve, scripted):
    site = serve({"/": scripted("document.body.append('é'.repeat(3000))")})
    response = render(site.url + "/", max_page_bytes=5000, wait_for="body", settle_ms=0).response
    assert (response.error, response.body) == ("too-large", None)


def test_a_wrong_selector_is_wrong_usage(render, serve):
    with pytest.raises(UsageError, match=r"--wait-for 'a\[' is not a CSS selector"):
        render(serve({"/": links("/a")}).url + "/", wait_for="a[")


def test_analytics_are_known_by_whole_host_names():
    hosts = ("www.googletagmanager.com", "clarity.ms", "notclarity.ms", "clarity.ms.example.com")
    assert [is_analytics(f"https://{host}/a.js") for host in hosts] == [True, True, False, False]
