"""The guard, credentials and proxies hold for everything that the browser sends, here or on a server."""

import base64
import hashlib
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from link_harvest.errors import InputError
from support.server import Reply, redirect

pytestmark = pytest.mark.parametrize("render", ["local", "remote"], indirect=True)

SCRIPT = "text/javascript"
SOCKET = """const socket = url => new Promise(done => Object.assign(new WebSocket(url.replace('http', 'ws')),
    {onmessage: event => done(event.data), onerror: () => done('refused')}));
    const stream = url => new Promise(done => Object.assign(new EventSource(url),
    {onmessage: event => done(event.data), onerror: () => done('refused')}));"""


def web_socket(request):
    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
    head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n" % accept
    request.wfile.write(head + b"\x81\x06socket")
    request.server.closing.wait()


def event_stream(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: event\n\n")
    request.server.closing.wait()


def host_of(site):
    return site.url.removeprefix("http://")


def test_sockets_and_event_streams_work_and_leave_the_network_quiet(render, serve, scripted):
    script = SOCKET + "link(await socket(origin + '/socket')); link(await stream('/events'))"
    site = serve({"/": scripted(script), "/socket": web_socket, "/events": event_stream})
    page = render(site.url + "/", confined=True, allow_host=[host_of(site)], header=["X-Key: k"])
    assert (page.hrefs, page.note) == (["socket", "event"], None)
    assert site.seen[-1].headers["X-Key"] == "k"


def test_nothing_reaches_an_address_that_the_guard_refuses(render, serve, scripted):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        inner, inner_udp = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        by_name = inner.replace("127.0.0.1", "localhost")
        attempts = f"""fetch('http://{inner}/').catch(() => 0); new WebSocket('ws://{inner}/');"""
        html = f"""<link rel=preconnect href=http://{inner}><link rel=prefetch href=http://{inner}/>
            <link rel=stylesheet href=http://{by_name}/><script src=/out></script><iframe src=http://{inner}/></iframe>
            <iframe sandbox=allow-scripts src=/frame></iframe><object data=http://{inner}/></object>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{inner}/"]}}],
                "prerender": [{{"urls": ["http://{inner}/"]}}]}}</script>"""
        script = f"""{SOCKET}
            new Worker('/worker.js'); new SharedWorker('/worker.js'); navigator.serviceWorker.register('/worker.js');
            new Worker(URL.createObjectURL(new Blob([`{attempts}`])));
            open('http://{inner}/'); navigator.sendBeacon('http://{inner}/');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{inner_udp}'}},
                {{urls: 'turn:{inner}?transport=tcp', username: 'u', credential: 'c'}}]}});
            peer.createDataChannel('d'); await peer.setLocalDescription();
            new WebTransport('https://{inner_udp}/').ready.catch(() => 0);
            link(await fetch('/out', {{mode: 'no-cors'}}).then(() => 'reached', () => 'refused'));
            link(await socket('http://{by_name}/')); link(await stream('http://{inner}/'));"""
        site = serve(
            {
                "/": scripted(script, html),
                "/frame": scripted(attempts),
                "/worker.js": Reply(attempts, type=SCRIPT),
                "/out": redirect(f"http://{inner}/", 307),
                "/leaves": scripted("location = '/out'"),
            }
        )
        job = render.job(site.url + "/", confined=True, allow_host=[host_of(site)], settle_ms=800)
        page, leaver = render.together(site.url + "/", site.url + "/leaves", job=job)
        assert page.hrefs == ["refused"] * 3
        assert (leaver.response.url, leaver.response.skipped) == (f"http://{inner}/", "refused-address")
        tcp.setblocking(False)
        udp.setblocking(False)
        for receive in (tcp.accept, lambda: udp.recv(1)):
            with pytest.raises(BlockingIOError):
                receive()


def test_credentials_reach_only_the_typed_origin(render, serve, scripted, tmp_path):
    other = serve({"/page": scripted("link('cookies:' + document.cookie + localStorage.length)")}, fallback="")
    script = f"""{SOCKET} link(localStorage.token); link(document.cookie);
        for (const url of ['/api', '/out', '{other.url}/direct'])
            await fetch(url, {{mode: 'no-cors', credentials: 'include'}});
        await stream('/out');
        link(await socket('{other.url}/socket')); link(await socket(origin + '/socket')); link('end')"""
    site = serve(
        {
            "/": scripted(script),
            "/api": "",
            "/socket": web_socket,
            "/out": redirect(other.url + "/redirected"),
            "/leaves": scripted(f"location = '{other.url}/page'"),
        }
    )
    cookie = {"domain": "127.0.0.1", "path": "/", "expires": -1}
    state = {
        "cookies": [
            cookie | {"name": "open", "value": "SECRET1"},
            cookie | {"name": "sid", "value": "SECRET2", "httpOnly": True},
        ],
        "origins": [
            {"origin": each.url, "localStorage": [{"name": "token", "value": "SECRET3"}]} for each in (site, other)
        ],
    }
    (tmp_path / "state.json").write_text(json.dumps(state))
    job = render.job(
        site.url + "/",
        storage_state=tmp_path / "state.json",
        auth="a:b",
        header=["X-Key: SECRET4"],
        wait_for="a[href=end], a[href^=cookies]",
    )
    page, leaver = render.together(site.url + "/", site.url + "/leaves", job=job)
    assert page.hrefs == ["SECRET3", "open=SECRET1", "refused", "socket", "end"]
    assert leaver.hrefs == ["cookies:0"]
    seen = {request.path: request.headers for request in site.seen}
    assert (seen["/api"]["Authorization"], seen["/api"]["X-Key"]) == ("Basic YTpi", "SECRET4")
    assert all("sid=SECRET2" in seen[path]["Cookie"] for path in ("/api", "/socket"))
    assert other.hits.keys() == {"/direct", "/redirected", "/page"}
    assert not [
        request.path for request in other.seen if "SECRET" in str(request.headers) or request.headers["Authorization"]
    ]


def test_an_event_stream_takes_no_credentials_across_a_redirect(render, serve, scripted):
    other = serve({"/events": event_stream})
    site = serve({"/": scripted(SOCKET + "await stream('/out'); link('end')"), "/out": redirect(other.url + "/events")})
    render(site.url + "/", auth="a:b", header=["X-Key: k", "Cookie: c=1"], wait_for="a", settle_ms=0)
    sent = [
        [seen.headers[name] for name in ("Authorization", "X-Key", "Cookie")] for seen in (site.seen[1], *other.seen)
    ]
    assert sent == [["Basic YTpi", "k", "c=1"], [None] * 3]


def test_a_malformed_storage_state_is_named(render, serve, tmp_path):
    site = serve()
    (tmp_path / "state.json").write_text(json.dumps({"origins": [{"origin": site.url, "localStorage": "SECRET"}]}))
    with pytest.raises(InputError, match="storage state") as raised:
        render(site.url + "/", storage_state=tmp_path / "state.json")
    assert "SECRET" not in str(raised.value)


def test_the_proxy_of_the_environment_carries_the_page_and_nothing_else(render, serve, scripted, monkeypatch):
    def tunnel(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        request.handle_one_request()

    html = "<script src=http://www.google-analytics.com/analytics.js></script><form><input name=email>"
    proxy = serve(
        {
            "http://app.test/": scripted(SOCKET + "link(await socket(origin + '/socket'))", html),
            "app.test:80": tunnel,
            "/socket": web_socket,
        }
    )
    proxy.RequestHandlerClass = type(
        "Handler", (proxy.RequestHandlerClass,), {"do_CONNECT": proxy.RequestHandlerClass.do_GET}
    )
    monkeypatch.setenv("all_proxy", proxy.url.replace("//", "//u:p@"))
    assert render("http://app.test/").hrefs == ["socket"]
    # A browser may open a spare connection to the socket's host.
    assert list(dict.fromkeys(request.path for request in proxy.seen)) == ["http://app.test/", "app.test:80", "/socket"]
    assert proxy.seen[1].headers["Proxy-Authorization"] == "Basic dTpw"


def test_a_job_cannot_use_a_socket_that_only_another_jobs_guard_allows(render, serve, scripted):
    inner, opened, tried = serve({"/socket": web_socket}), threading.Event(), threading.Event()
    attempt = f"link(await socket('{inner.url}/socket'))"
    site = serve(
        {
            "/allowed": scripted(f"{SOCKET} {attempt}; await fetch('/opened'); link('end')"),
            "/confined": scripted(f"{SOCKET} {attempt}; link('end')"),
            "/opened": lambda _: opened.set() or str(tried.wait(60)),
        }
    )
    options = {"confined": True, "wait_for": "a[href=end]"}
    with ThreadPoolExecutor() as threads:
        allowed = threads.submit(render, site.url + "/allowed", allow_host=[host_of(site), host_of(inner)], **options)
        assert opened.wait(60)
        confined = render(site.url + "/confined", allow_host=[host_of(site)], **options)
        tried.set()
    assert (allowed.result().hrefs[0], confined.hrefs[0], len(inner.seen)) == ("socket", "refused", 1)
