"""Runs a tab's proxy, which carries whatever is not intercepted.

It connects only what the page was seen to open and the fetcher cannot carry, WebSockets and event streams, and only
where the guard agrees. The rest ends here: preconnects, speculative loads, WebRTC relays, Chromium's own requests.
"""

import asyncio
import base64
from contextlib import closing, suppress
from urllib.parse import unquote_to_bytes

import ada_url

from link_harvest import urls
from link_harvest.retrieve.dns import addresses_of
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.guard import require_public
from link_harvest.retrieve.http.proxies import proxy_for

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

# The event for a WebSocket comes by way of Playwright, and so may come after its connection.
ANNOUNCEMENT_SECONDS = 2
CHUNK_BYTES = 64 * 1024
_END_OF_HEAD = b"\r\n\r\n"


class Tunnels:
    """The proxy server of one tab."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._expected: dict[tuple[str, int], str] = {}
        self._announced = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None

    async def open(self) -> str:
        """The proxy's address."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def expect(self, url: str) -> None:
        self._expected[urls.host_and_port(url)] = url
        self._announced.set()

    def expected(self, host: str, port: int) -> str | None:
        """The URL that the page was seen to open there."""
        return self._expected.get((host, port))

    def cut(self) -> None:
        self._expected.clear()
        for task in self._tasks:
            task.cancel()

    def close(self) -> None:
        self.cut()
        if self._server:
            self._server.close()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(self._serve(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            head = await reader.readuntil(_END_OF_HEAD)
            line, _, fields = head.partition(b"\r\n")
            method, target, _ = line.decode("ascii").split(" ")
            requested = urls.resolve_web(f"https://{target}" if method == "CONNECT" else target)
            if requested is None or method not in ("CONNECT", "GET"):
                return
            far_reader, far_writer = await self.connect(await self._announcement(requested))
            with closing(far_writer):
                if method == "CONNECT":
                    writer.write(b"HTTP/1.1 200 OK" + _END_OF_HEAD)
                    await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
                else:
                    # Nothing more is passed on: a second request on this connection could be meant for another host.
                    start = f"GET {urls.split(requested)[2]} HTTP/1.1\r\nConnection: close\r\n"
                    far_writer.write(start.encode() + fields)
                    await _pump(far_reader, writer)

    async def _announcement(self, requested: str) -> str:
        async with asyncio.timeout(ANNOUNCEMENT_SECONDS):
            while urls.host_and_port(requested) not in self._expected:
                self._announced.clear()
                await self._announced.wait()
        return self._expected[urls.host_and_port(requested)]

    async def judged_addresses(self, url: str) -> list[str]:
        """Raises OSError if the guard refuses the URL."""
        host, guard = urls.hostname(url), self._fetcher.guard
        if not await guard.applies_to(url):
            return [host.strip("[]")]
        try:
            addresses = await addresses_of(host)
        except OSError:
            if guard.confined or not proxy_for(url):
                raise
            return []  # only the proxy can look names up
        for address in addresses:
            require_public(address)
        return addresses

    async def connect(self, url: str) -> Streams:
        host, port = urls.host_and_port(url)
        addresses = await self.judged_addresses(url)
        if proxy := proxy_for(url):
            return await _through(proxy, f"{host}:{port}")
        # The addresses that were judged are the ones connected to; the name is not looked up again.
        for address in addresses[:-1]:
            with suppress(OSError):
                return await asyncio.open_connection(address, port)
        return await asyncio.open_connection(addresses[-1], port)


async def _through(proxy: str, authority: str) -> Streams:
    from link_harvest.retrieve.http.tls import tls_context

    parsed = ada_url.URL(proxy)
    host, port = urls.host_and_port(parsed.href)
    lines = [f"CONNECT {authority} HTTP/1.1", f"Host: {authority}"]
    if parsed.username or parsed.password:
        secret = base64.b64encode(unquote_to_bytes(f"{parsed.username}:{parsed.password}")).decode()
        lines.append(f"Proxy-Authorization: Basic {secret}")
    tls = tls_context() if parsed.protocol == "https:" else None
    reader, writer = await asyncio.open_connection(host.strip("[]"), port, ssl=tls)
    try:
        writer.write("\r\n".join(lines).encode() + _END_OF_HEAD)
        if not (await reader.readuntil(_END_OF_HEAD)).partition(b" ")[2].startswith(b"2"):
            raise ConnectionRefusedError
    except BaseException:
        writer.close()
        raise
    return reader, writer


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while (chunk := await reader.read(CHUNK_BYTES)) and not writer.is_closing():
            writer.write(chunk)
            await writer.drain()
