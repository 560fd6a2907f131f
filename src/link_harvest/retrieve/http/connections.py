"""Connection pools, which last as long as a client."""

import asyncio
import socket
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler

from link_harvest.errors import UsageError
from link_harvest.limits import MAX_HEAD_BYTES
from link_harvest.retrieve.dns import addresses_of
from link_harvest.retrieve.guard import require_public
from link_harvest.retrieve.http.protocol import LenientProtocol

_CONCURRENT_LOOKUPS = 64
# Only the address families that this machine has. With this flag, Windows cannot find localhost while offline.
_LOOKUP_FLAGS = 0 if sys.platform == "win32" else socket.AI_ADDRCONFIG


class Connections:
    """Has two pools, so that a connection made without the address guard is never reused under it."""

    def __init__(self, max_sockets: int) -> None:
        self._max_sockets = max_sockets
        self._loop = asyncio.get_running_loop()
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._connectors: list[_Connector] = []

    def require_same_loop(self) -> None:
        if asyncio.get_running_loop() is not self._loop:
            raise UsageError(
                "The client has connections on another event loop. Make a client for each loop and process."
            )

    def session(self, *, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._connectors.append(_Connector(guarded, lambda: self.close_idle(keep=self._max_sockets)))
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=self._connectors[-1],
                # A shared jar would make a page depend on which other pages happened to come first.
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),
                auto_decompress=False,
                max_line_size=MAX_HEAD_BYTES,
                max_field_size=MAX_HEAD_BYTES,
                max_headers=MAX_HEAD_BYTES,
                read_bufsize=1 << 20,
            )
        return self._sessions[guarded]

    def close_idle(self, keep: int = 0) -> None:
        """Closes idle connections until `keep` connections are open, or none is idle."""
        excess = sum(connector.size for connector in self._connectors) - keep
        for connector in self._connectors:
            while excess > 0 and connector.close_one_idle():
                excess -= 1

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


class _Connector(aiohttp.TCPConnector):
    """Adds what aiohttp has no public setting for: another protocol class, and a limit on idle connections."""

    def __init__(self, guarded: bool, make_room: Callable[[], None]) -> None:
        super().__init__(
            limit=0, ttl_dns_cache=300, resolver=_Resolver(), socket_factory=_guarded_socket if guarded else None
        )
        self._factory = partial(cast(type[ResponseHandler], LenientProtocol), loop=self._loop)
        self._make_room = make_room

    @property
    def size(self) -> int:
        return len(self._acquired) + sum(map(len, self._conns.values()))

    def close_one_idle(self) -> bool:
        """Closes a connection to the host that has had idle ones for longest. Returns whether there was one."""
        for key, idle in self._conns.items():
            idle.popleft()[0].close()
            if not idle:
                del self._conns[key]
            return True
        return False

    async def _create_connection(self, *arguments: Any, **keywords: Any) -> ResponseHandler:
        self._make_room()
        return await super()._create_connection(*arguments, **keywords)


class _Resolver(AbstractResolver):
    def __init__(self) -> None:
        self._lookups = asyncio.Semaphore(_CONCURRENT_LOOKUPS)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        async with self._lookups:
            addresses = await addresses_of(host, _LOOKUP_FLAGS)
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=socket.IPPROTO_TCP,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        """There is nothing to release."""


def _guarded_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Checks the very address that is about to be connected to, so no spelling or change of a name gets past."""
    family, kind, protocol, _, address = address_info
    require_public(address[0])
    return socket.socket(family, kind, protocol)
