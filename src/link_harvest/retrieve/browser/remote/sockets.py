"""Answers a remote browser's proxy, and so does for it what each tab's own proxy does for a local one.

The server gives its browser a SOCKS proxy, and passes each connection to that on as messages of Playwright's
protocol. One that we failed to recognise would go to the driver, which has been told of no network and refuses it.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing, suppress
from typing import Any

import msgspec

from link_harvest.retrieve.browser.tab import Tab
from link_harvest.retrieve.browser.tunnels import ANNOUNCEMENT_SECONDS, CHUNK_BYTES, Streams

_EVENT = '{"guid":"socksSupport@'
_REPLY = '{"id":-'  # the driver has no negative ids
_POLL_SECONDS = 0.01
_MOST_UNSENT_BYTES = 16 << 20  # the protocol cannot tell a page to slow down


class RemoteSockets:
    """The WebSockets and event streams of one remote browser."""

    def __init__(self, tabs: Iterable[Tab], send: Callable[[str], Awaitable[None]]) -> None:
        self._tabs = tabs
        self._send = send
        self._last_id = 0
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._writers: dict[str, asyncio.StreamWriter] = {}

    def takes(self, text: str) -> bool:
        """Handles a message from the server if it is the proxy's. The others, some of them large, are not parsed."""
        if not text.startswith(_EVENT):
            return text.startswith(_REPLY)
        event = msgspec.json.decode(text)
        method, given = event["method"], event.get("params", {})
        uid = given.get("uid")
        if method == "socksRequested":
            self._tasks[uid] = asyncio.ensure_future(self._carry(event["guid"], uid, given["host"], given["port"]))
            self._tasks[uid].add_done_callback(lambda _: self._tasks.pop(uid))
        elif method == "socksData" and (writer := self._writers.get(uid)) and not writer.is_closing():
            writer.write(base64.b64decode(given["data"]))
            if writer.transport.get_write_buffer_size() > _MOST_UNSENT_BYTES:
                writer.transport.abort()
        elif method == "socksClosed" and uid in self._tasks:
            self._tasks[uid].cancel()
        return True

    async def _carry(self, proxy: str, uid: str, host: str, port: int) -> None:
        async def tell(method: str, **details: Any) -> None:
            self._last_id -= 1
            call = {"id": self._last_id, "guid": proxy, "method": method, "params": {"uid": uid} | details}
            await self._send(msgspec.json.encode(call | {"metadata": {"internal": True, "timeout": 0}}).decode())

        try:
            reader, writer = await self._connect(host, port)
        except (OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            await tell("socksFailed", errorCode="ERULESET")
            return
        self._writers[uid] = writer
        try:
            with closing(writer), suppress(OSError):
                await tell("socksConnected", host="127.0.0.1", port=0)
                while chunk := await reader.read(CHUNK_BYTES):
                    await tell("socksData", data=chunk)
        finally:
            del self._writers[uid]
        await tell("socksEnd")

    async def _connect(self, host: str, port: int) -> Streams:
        async with asyncio.timeout(ANNOUNCEMENT_SECONDS):
            while not (announced := self._announcement(_spelled(host), port)):
                await asyncio.sleep(_POLL_SECONDS)
        tab, url = announced
        # Nothing says which tab is asking, so the guard of every job that has a page open must agree.
        for other in {each.fetcher: each for each in self._tabs if each.listener}.values():
            if other.fetcher is not tab.fetcher:
                await other.tunnels.judged_addresses(url)
        return await tab.tunnels.connect(url)

    def _announcement(self, host: str, port: int) -> tuple[Tab, str] | None:
        return next(((tab, url) for tab in self._tabs if (url := tab.tunnels.expected(host, port))), None)

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()


def _spelled(host: str) -> str:
    """As in a URL."""
    return f"[{host}]" if ":" in host and not host.startswith("[") else host
