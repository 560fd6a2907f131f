"""A shortage on this machine is never the fault of a URL."""

import errno
import os
import socket
import subprocess
import sys
import threading

import pytest

import link_harvest
from link_harvest.retrieve.http import connections, transport
from support.command import COMMAND, write_tree
from support.fetching import fetch
from support.server import links


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_many_hosts_fit_under_a_low_limit_on_open_files(serve, tmp_path, monkeypatch):
    """One proxy stands for all the hosts, each of which gets connections of its own."""
    proxy = serve(fallback="page")
    monkeypatch.setenv("http_proxy", proxy.url)
    write_tree(tmp_path, {"index.html": links(*(f"http://127.0.1.{number}:9/" for number in range(1, 151)))})
    check = [
        *COMMAND,
        "check",
        tmp_path,
        "--external",
        "--allow-host",
        "127.*",
        "--retries",
        "0",
        "--fail-on",
        "warning",
    ]
    done = subprocess.run(["sh", "-c", 'ulimit -n 64 && exec "$@"', "sh", *check], capture_output=True, check=False)
    assert (done.returncode, done.stderr, len(proxy.seen)) == (0, b"", 300), done.stdout


def failing_sockets(monkeypatch, number, times):
    """Makes the first connections fail as they do in a shortage."""
    left = iter(range(times))

    def factory(address):
        if next(left, None) is not None:
            raise OSError(number, os.strerror(number))
        return socket.socket(*address[:3])

    monkeypatch.setattr(connections, "_guarded_socket", factory)
    monkeypatch.setattr(transport, "_SHORTAGE_PAUSE_SECONDS", 0.01)

    async def always(guard, url):
        return True

    monkeypatch.setattr("link_harvest.retrieve.guard.AddressGuard.applies_to", always)


@pytest.mark.parametrize("number", [errno.EMFILE, errno.ENFILE, errno.EADDRNOTAVAIL, errno.ENOBUFS, errno.ENOMEM])
def test_a_shortage_is_waited_out_and_costs_no_retry(serve, monkeypatch, number):
    failing_sockets(monkeypatch, number, times=5)
    assert fetch(serve(fallback="page").url, retries=0)[0].status == 200


def test_a_lasting_shortage_leaves_the_url_unknown(serve, monkeypatch, tmp_path):
    failing_sockets(monkeypatch, errno.EMFILE, times=10_000)
    monkeypatch.setattr(transport, "_SHORTAGE_SECONDS", 0.05)
    other = serve(fallback="page")
    (response,) = fetch(other.url)
    assert (response.skipped, response.error, "ulimit" in response.detail) == ("local-error", None, True)
    result = link_harvest.check(write_tree(tmp_path, {"index.html": links(other.url)}), external=True, retries=0)
    assert "broken" not in {finding.kind for finding in result.findings}


def test_a_proxy_that_is_down_says_nothing_about_the_url(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        monkeypatch.setenv("http_proxy", f"http://me:pass-w0rd@127.0.0.1:{unused.getsockname()[1]}")
    (response,) = fetch("http://127.0.0.2:9/")
    assert (response.skipped, response.error, "pass-w0rd" in response.detail) == ("local-error", None, False)


def test_a_slow_lookup_delays_neither_other_hosts_nor_the_end_of_the_call(serve, monkeypatch):
    site, released, lookup = serve(fallback="page"), threading.Event(), socket.getaddrinfo

    def getaddrinfo(host, *rest, **keywords):
        if host.startswith("slow"):
            released.wait()
        return lookup("127.0.0.1", *rest, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    urls = [f"http://{name}.example:{site.server_port}/" for name in [*(f"slow{n}" for n in range(40)), "quick"]]
    try:
        responses = fetch(*urls, typed=urls, timeout_ms=1000)
    finally:
        released.set()
    assert [response.error or response.status for response in responses] == ["timeout"] * 40 + [200]
