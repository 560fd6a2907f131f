"""A server that misbehaves costs its own URLs and nothing else."""

import gzip
import random
import socket
import sys
import time

import brotli
import pytest
import trustme

from support.crawling import answers, crawl, destination, paths_read, printed
from support.faults import reset
from support.fetching import raw, stall, tls_for
from support.server import Reply, links, redirect

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
HALF_PAGE = links("/never").encode()
LIMIT = 1 << 20


def stream(head, piece, pause):
    def respond(request):
        request.wfile.write(head + b"\r\n")
        while not request.server.closing.wait(pause):
            request.wfile.write(piece)

    return respond


FAULTS = {
    "/reset": (reset, "connection"),
    "/silence": (lambda request: None, "connection"),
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
    "/not-zstd": (Reply(HALF_PAGE, headers={"Content-Encoding": "zstd"}), "bad-response"),
    "/cut-zstd": (Reply(zstd.compress(HALF_PAGE * 9)[:-2], headers={"Content-Encoding": "zstd"}), "bad-response"),
    "/zstd-bomb": (Reply(zstd.compress(b" " * 20 * LIMIT), headers={"Content-Encoding": "zstd"}), "too-large"),
    "/loop": (redirect("/loop"), "redirect-loop"),
    "/error": (Reply(status=500), 500),
}


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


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
    assert (site.hits["/short"], site.hits["/endless"]) == (3, 1)  # a retry and a last try
    assert run.coverage.complete


def test_zstd_is_read_although_it_was_not_requested(serve):
    noise = random.Random(1).randbytes(100_000).hex()
    frames = b"".join(zstd.compress(f"{links(path)}<!-- {noise} -->".encode()) for path in ("/a", "/b"))
    site = serve({"/": Reply(frames, headers={"Content-Encoding": "zstd"})}, fallback="page")
    assert paths_read(crawl(site), site) == ["/", "/a", "/b"]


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


def test_time_in_our_own_queue_is_not_a_timeout(serve):
    site = serve(
        {"/": links(*(f"/{number}" for number in range(12)))}, fallback=lambda request: time.sleep(0.15) or "page"
    )
    assert set(answers(crawl(site, concurrency=1, timeout_ms=1200), site).values()) == {200}


def test_a_busy_event_loop_is_not_a_timeout(serve):
    site = serve({"/": links("/a", "/b"), "/a": "a", "/b": lambda request: time.sleep(0.2) or "b"})
    run = crawl(site, timeout_ms=1000, progress=lambda now: now.done == 2 and time.sleep(1.5))
    assert destination(run, site, "/b").status == 200
