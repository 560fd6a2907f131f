"""A server that misbehaves costs its own URLs and nothing else."""

import gzip
import random
import socket
import ssl
import struct
import threading
import time
from email.utils import formatdate

import brotli
import pytest
import trustme

import link_harvest
from link_harvest.retrieve.http.transport import retry_after
from support.crawling import answers, crawl, destination, paths_read, printed
from support.server import Reply, links, redirect

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HALF_PAGE = links("/never").encode()
LIMIT = 1 << 20


def raw(data):
    return lambda request: request.wfile.write(data) and None


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def stall(request):
    request.server.closing.wait()


def stream(head, piece, pause):
    def respond(request):
        request.wfile.write(head + b"\r\n")
        while not request.server.closing.wait(pause):
            request.wfile.write(piece)

    return respond


FAULTS = {
    "/reset": (reset, "connection"),
    "/silence": (raw(b""), "connection"),
    "/stall": (stall, "timeout"),
    "/trickle": (stream(HEAD, b"x", 0.05), "timeout"),
    "/endless": (stream(HEAD, b"x" * 65536, 0), "too-large"),
    "/download": (
        stream(b"HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Length: 2000000000\r\n", b"x", 1),
        200,
    ),
    "/untyped-download": (stream(b"HTTP/1.1 200 OK\r\n", b"\0" * 65536, 0), 200),
    "/endless-error": (stream(b"HTTP/1.1 404 Not Found\r\n", b"x", 0.05), 404),
    "/not-http": (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), "bad-response"),
    "/bad-chunk": (raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n" + HALF_PAGE), "bad-response"),
    "/cut-chunks": (raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\nfff\r\n" + HALF_PAGE), "bad-response"),
    "/short": (raw(HEAD + b"Content-Length: 9999\r\n\r\n" + HALF_PAGE), "bad-response"),
    "/negative-length": (raw(HEAD + b"Content-Length: -5\r\n\r\n"), "bad-response"),
    "/huge-header": (raw(HEAD + b"X: " + b"x" * 300_000 + b"\r\n\r\n"), "bad-response"),
    "/long-header": (Reply("fine", headers={"Content-Security-Policy": "x" * 30_000}), 200),
    "/not-gzip": (Reply(HALF_PAGE, headers={"Content-Encoding": "gzip"}), "bad-response"),
    "/cut-gzip": (Reply(gzip.compress(HALF_PAGE)[:-9], headers={"Content-Encoding": "gzip"}), "bad-response"),
    "/cut-brotli": (Reply(brotli.compress(HALF_PAGE * 9)[:-2], headers={"Content-Encoding": "br"}), "bad-response"),
    "/gzip-bomb": (Reply(gzip.compress(b" " * 20 * LIMIT), headers={"Content-Encoding": "gzip"}), "too-large"),
    "/brotli-bomb": (
        Reply(brotli.compress(b" " * 20 * LIMIT, quality=1), headers={"Content-Encoding": "br"}),
        "too-large",
    ),
    "/loop": (redirect("/loop"), "redirect-loop"),
    "/error": (Reply(status=500), 500),
    "/come-back-tomorrow": (Reply(status=429, headers={"Retry-After": 86400}), 429),
}


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


def tls_for(authority, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return context


def test_each_fault_gets_its_own_result_and_every_healthy_page_is_read(serve, authority):
    untrusted = serve(fallback="page", tls=tls_for(authority, "127.0.0.1"))
    with socket.create_server(("127.0.0.1", 0)) as unused:
        closed_port = unused.getsockname()[1]
    faults = FAULTS | {
        "/tls": (redirect(untrusted.url), "tls"),
        "/refused": (redirect(f"http://127.0.0.1:{closed_port}"), "connection"),
    }
    healthy = [f"{path}-neighbour" for path in faults]
    site = serve({"/": links(*faults, *healthy)} | {path: fault[0] for path, fault in faults.items()}, fallback="page")
    run = crawl(site, timeout_ms=1500, max_page_bytes=LIMIT, retries=1)
    assert answers(run, site) == {path: fault[1] for path, fault in faults.items()} | dict.fromkeys(
        ["/", *healthy], 200
    )
    assert set(paths_read(run, site)) == {"/", "/long-header", *healthy}
    assert (site.hits["/short"], site.hits["/come-back-tomorrow"], site.hits["/endless"]) == (2, 1, 1)
    assert not run.coverage.complete


def test_certificates(serve, authority, monkeypatch, tmp_path):
    site, misnamed = (serve(fallback="page", tls=tls_for(authority, name)) for name in ("127.0.0.1", "other.example"))
    with pytest.raises(link_harvest.StartError, match=r"tls.*insecure"):
        crawl(site)
    assert crawl(site, insecure=True).coverage.pages_read == 1
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert crawl(site).coverage.pages_read == 1
    with pytest.raises(link_harvest.StartError, match="mismatch"):
        crawl(misnamed)


def test_a_proxys_own_certificate_is_checked(serve, authority, monkeypatch):
    proxy = serve(fallback="page", tls=tls_for(authority, "127.0.0.1"))
    monkeypatch.setenv("http_proxy", proxy.url)
    with pytest.raises(link_harvest.StartError, match="tls"):
        link_harvest.harvest(start="http://127.0.0.2:9/")
    assert proxy.seen == []


def test_failed_first_attempts_leave_no_trace(serve):
    paths = [f"/{number}" for number in range(150)]
    chance = random.Random(7)
    pages = {path: links(*chance.sample(paths, 5)) for path in ["/", *paths]}
    site = serve(pages)
    clean = printed(crawl(site))
    faults = [
        reset,
        Reply(status=502),
        Reply(status=503),
        Reply(status=429),
        FAULTS["/short"][0],
        FAULTS["/cut-gzip"][0],
    ]
    failing = {path: chance.choice(faults) for path in ["/robots.txt", *chance.sample(paths, 15)]}

    def respond(request):
        reply = failing.pop(request.path, None) or pages.get(request.path, Reply(status=404))
        return reply(request) if callable(reply) else reply

    site.routes, site.fallback = {}, respond
    assert printed(crawl(site, retries=2)) == clean
    assert len(failing) < 3


def test_permanent_failures_are_not_retried(serve):
    site = serve({"/": links("/gone", "/shut"), "/shut": Reply(status=403)})
    crawl(site, retries=2)
    assert set(site.hits.values()) == {1}


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_holds_the_whole_host(serve, status):
    times = []

    def respond(request):
        times.append((request.path, time.monotonic()))
        return Reply(status=status, headers={"Retry-After": 1}) if len(times) == 1 else "page"

    site = serve({"/": links("/a", "/b"), "/a": respond, "/b": respond})
    assert set(answers(crawl(site, retries=1, concurrency=1), site).values()) == {200}
    assert sorted(path for path, _ in times) == ["/a", "/a", "/b"]
    assert times[1][1] - times[0][1] >= 1


def test_a_storm_of_429s_is_waited_out_with_fewer_connections(serve):
    active = threading.Semaphore(2)

    def respond(request):
        if not active.acquire(blocking=False):
            return Reply(status=429, headers={"Retry-After": 0})
        time.sleep(0.02)
        active.release()
        return "page"

    site = serve({"/": links(*(f"/{number}" for number in range(60)))}, fallback=respond)
    assert crawl(site, retries=2).coverage.pages_read == 61


def test_a_host_that_never_relents_does_not_hold_the_crawl_for_ever(serve, monkeypatch):
    monkeypatch.setattr("link_harvest.retrieve.throttle.PATIENCE_SECONDS", 0.5)
    site = serve(
        {"/": links(*(f"/{number}" for number in range(200)))}, fallback=Reply(status=429, headers={"Retry-After": 1})
    )
    run = crawl(site, retries=2, ignore_robots=True)
    assert {row.status for row in run.destinations[1:]} == {429}
    assert run.destinations[-1].detail.startswith("not asked")
    assert (len(site.seen) < 50, run.coverage.complete) == (True, False)


@pytest.mark.parametrize(
    ("header", "date", "seconds"),
    [
        ("120", None, 120),
        (formatdate(1030, usegmt=True), formatdate(1000, usegmt=True), 30),
        ("Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:30 1994", 7),
        (formatdate(0, usegmt=True), None, 0),
        ("-1", None, None),
        ("soon", None, None),
        ("²", None, None),
    ],
)
def test_forms_of_retry_after(header, date, seconds):
    assert retry_after(header, date) == seconds


@pytest.mark.parametrize(("concurrency", "least", "most"), [(2, 2, 2), (None, 5, 16)])
def test_connections_grow_from_four_to_the_ceiling(serve, concurrency, least, most):
    active, peaks, reached = [], [], threading.Event()

    def respond(request):
        if request.path[1:].isdigit():
            active.append(1)
            peaks.append(len(active))
            if len(active) >= least:
                reached.set()
            reached.wait(30)
            time.sleep(0.01)  # lets any request beyond the ceiling overlap
            active.pop()
        return request.path

    crawl(serve({"/": links(*(f"/{number}" for number in range(60)))}, fallback=respond), concurrency=concurrency)
    assert least <= max(peaks) <= most


def test_time_in_our_own_queue_is_not_a_timeout(serve):
    site = serve(
        {"/": links(*(f"/{number}" for number in range(12)))}, fallback=lambda request: time.sleep(0.15) or "page"
    )
    assert set(answers(crawl(site, concurrency=1, timeout_ms=1200), site).values()) == {200}


def test_a_busy_event_loop_is_not_a_timeout(serve):
    site = serve({"/": links("/a", "/b"), "/a": "a", "/b": lambda request: time.sleep(0.2) or "b"})
    run = crawl(site, timeout_ms=1000, progress=lambda now: now.done == 2 and time.sleep(1.5))
    assert destination(run, site, "/b").status == 200
