"""The address guard: its decisions as a pure function, its refusals against servers on loopback."""

import asyncio
import socket

import pytest

import link_harvest
from link_harvest.jobs.crawl import harvest
from link_harvest.jobs.session import Session
from link_harvest.retrieve.guard import AddressGuard, is_public
from support.crawling import answers
from support.server import links, redirect

PRIVATE = """
127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.8
198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 [::1] fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254
ff02::1 fec0::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 nonsense
"""
PUBLIC = "93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:93.184.216.34 64:ff9b::5db8:d822"


def test_which_addresses_are_public():
    assert [address for address in (PRIVATE + " " + PUBLIC).split() if is_public(address)] == PUBLIC.split()


@pytest.mark.parametrize(
    ("guard", "url", "applies"),
    [
        (lambda: AddressGuard(["http://127.0.0.1:1/"]), "http://10.0.0.1/", False),
        (lambda: AddressGuard(["http://93.184.216.34/"]), "http://10.0.0.1/", True),
        (lambda: AddressGuard(["http://93.184.216.34/"]), "http://93.184.216.34:8080/", False),
        (lambda: AddressGuard(["http://93.184.216.34/", "http://127.0.0.1/"]), "http://10.0.0.1/", True),
        (AddressGuard, "http://127.0.0.1/", True),
        (lambda: AddressGuard([], ["*.corp"]), "http://wiki.corp/", False),
        (lambda: AddressGuard(["http://127.0.0.1/"], confined=True), "http://127.0.0.1/", True),
        (lambda: AddressGuard([], ["127.0.0.1:81"], confined=True), "http://127.0.0.1:82/", True),
    ],
)
def test_where_the_guard_holds(guard, url, applies):
    """Addresses are only classified here. None is connected to."""
    assert asyncio.run(guard().applies_to(url)) is applies


def confined_crawl(start, **client):
    async def job():
        session = Session(client, confined=True)
        try:
            return await harvest(session, start=start, render="never")
        finally:
            await session.close()

    return asyncio.run(job())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_however_it_is_spelled(serve, host):
    inner = serve({"/": "secret"})
    url = f"http://{host}:{inner.server_port}/"
    with pytest.raises(link_harvest.StartError, match=r"refused-address.*--allow-host"):
        confined_crawl(url)
    allowed = serve({"/": links("/hop"), "/hop": redirect(url)}, host="127.0.0.2")
    assert answers(confined_crawl(allowed.url, allow_host="127.0.0.2"), allowed) == {
        "/": 200,
        "/hop": "refused-address",
    }
    assert inner.seen == []


def test_a_name_that_resolves_to_loopback_is_refused_when_connecting(serve, monkeypatch):
    inner = serve({"/": "secret"})
    lookup = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: lookup("127.0.0.1", *rest, **more))
    with pytest.raises(link_harvest.StartError, match="refused-address"):
        confined_crawl(f"http://looks-public.example:{inner.server_port}/")
    assert inner.seen == []


def test_a_confined_session_reads_no_file(tmp_path):
    (tmp_path / "index.html").write_text("secret")
    for start in (str(tmp_path), (tmp_path / "index.html").as_uri()):
        with pytest.raises(link_harvest.UsageError, match="not an http or https"):
            confined_crawl(start)


def test_the_proxy_variables_are_honoured_and_names_are_checked_first(serve, monkeypatch):
    proxy = serve({"http://127.0.0.2:9/": links("/s?"), "http://127.0.0.2:9/s?": "page"})
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:secret@"))
    assert link_harvest.harvest(start="http://127.0.0.2:9/").coverage.pages_read == 2
    assert proxy.seen[0].headers["Proxy-Authorization"].startswith("Basic ")
    proxy.seen.clear()
    with pytest.raises(link_harvest.StartError, match="refused-address"):
        confined_crawl("http://127.0.0.2:9/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert link_harvest.harvest(start=serve({"/": "direct"}).url).coverage.pages_read == 1
    assert proxy.seen == []
