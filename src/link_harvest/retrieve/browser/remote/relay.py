"""Carries the messages between Playwright's driver and a server, and takes out those of the browser's proxy.

The driver could connect to the server itself. But it would then open the browser's connections with no guard, it
would not notice a server whose machine has gone, and its errors would quote the URL, whose path is a secret.
"""

import asyncio
import secrets
from collections.abc import Iterable, Mapping
from contextlib import AsyncExitStack, suppress
from importlib.metadata import version

import aiohttp
import msgspec
from aiohttp import web

from link_harvest import urls
from link_harvest.errors import BrowserError
from link_harvest.retrieve.browser.remote.sockets import RemoteSockets
from link_harvest.retrieve.browser.tab import Tab
from link_harvest.retrieve.deadline import deadline
from link_harvest.retrieve.http.tls import tls_context

_CONNECT_SECONDS = 10
_HEARTBEAT_SECONDS = 16  # of silence before a ping, which the server has half as long to answer
_CLOSE_SECONDS = 1
_OTHER_VERSION = 428


def name_of(url: str) -> str:
    """The server's URL without the parts that may hold a token."""
    scheme, host, _ = urls.split(urls.without_credentials(_as_http(url)))
    return f"ws{scheme.removeprefix('http')}://{host}"


def _as_http(url: str) -> str:
    return urls.resolve_web("http" + url.removeprefix("ws")) or ""


class Relay:
    """One connection to a server."""

    _server: aiohttp.ClientWebSocketResponse

    def __init__(self, tabs: Iterable[Tab]) -> None:
        self._sockets = RemoteSockets(tabs, self._send)
        self._path = "/" + secrets.token_urlsafe()  # other users of this machine can reach the port
        self._parts = AsyncExitStack()

    async def open(self, url: str, launch_options: Mapping[str, object]) -> str:
        """Returns the URL for the driver to connect to. Raises BrowserError if the server cannot be had."""
        session = await self._parts.enter_async_context(aiohttp.ClientSession())
        self._server = await _connect(session, url, launch_options)
        self._parts.push_async_callback(self._server.close)
        self._parts.callback(self._sockets.close)
        listener = await asyncio.get_running_loop().create_server(
            web.Server(self._serve, access_log=None), "127.0.0.1", 0
        )
        self._parts.callback(listener.close)
        return f"ws://127.0.0.1:{listener.sockets[0].getsockname()[1]}{self._path}"

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        if not secrets.compare_digest(request.raw_path.encode(errors="replace"), self._path.encode()):
            return web.Response(status=404)
        driver = web.WebSocketResponse(max_msg_size=0, compress=False, timeout=_CLOSE_SECONDS)
        await driver.prepare(request)
        pumps = [asyncio.ensure_future(pump) for pump in (self._to_server(driver), self._to_driver(driver))]
        try:
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for pump in pumps:
                pump.cancel()
        return driver

    async def _to_server(self, driver: web.WebSocketResponse) -> None:
        while (message := await driver.receive()).type is aiohttp.WSMsgType.TEXT:
            await self._send(message.data)

    async def _to_driver(self, driver: web.WebSocketResponse) -> None:
        with suppress(OSError):
            while (message := await self._server.receive()).type is aiohttp.WSMsgType.TEXT:
                if not self._sockets.takes(message.data):
                    await driver.send_str(message.data)

    async def _send(self, message: str) -> None:
        with suppress(OSError):  # the reader learns of it too
            await self._server.send_str(message)

    async def close(self) -> None:
        with suppress(TimeoutError):
            async with deadline(_CLOSE_SECONDS):
                await self._parts.aclose()


async def _connect(
    session: aiohttp.ClientSession, url: str, launch_options: Mapping[str, object]
) -> aiohttp.ClientWebSocketResponse:
    """No error of aiohttp's is passed on, since they quote the URL."""
    name, ours = name_of(url), version("playwright")
    headers = {
        "User-Agent": f"Playwright/{ours}",
        "x-playwright-browser": "chromium",
        "x-playwright-launch-options": msgspec.json.encode(launch_options).decode(),
        "x-playwright-proxy": "*",  # the server hands every connection of the browser's to us
    }
    tls = tls_context() if url.startswith("wss:") else True
    try:
        async with deadline(_CONNECT_SECONDS):
            return await session.ws_connect(
                _as_http(url), headers=headers, ssl=tls, max_msg_size=0, heartbeat=_HEARTBEAT_SECONDS
            )
    except aiohttp.WSServerHandshakeError as error:
        if error.status == _OTHER_VERSION:
            problem = f"runs another version of Playwright. There, run: pip install playwright=={ours}"
        else:
            problem = f"refused the connection ({error.status}). Give the whole URL that playwright run-server printed."
    except aiohttp.ClientSSLError:
        problem = "failed the TLS handshake. Check its certificate, or name its authority in SSL_CERT_FILE."
    except (aiohttp.ClientError, OSError, ValueError):
        problem = "cannot be reached. Start playwright run-server there, and check its --host and --port."
    raise BrowserError(f"{name} {problem}")
