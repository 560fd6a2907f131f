"""Connection pools, which last as long as a client."""

import os
import socket
import ssl
from functools import cache
from typing import Any

import aiohttp

from link_harvest.errors import UsageError
from link_harvest.retrieve.guard import require_public

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_LONGEST_HEADER = 64 * 1024


class Connections:
    """Has two pools, so that a connection made without the address guard is never reused under it."""

    def __init__(self) -> None:
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    def session(self, *, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    ttl_dns_cache=300,
                    resolver=aiohttp.ThreadedResolver(),
                    socket_factory=_guarded_socket if guarded else None,
                ),
                # A shared jar would make a page depend on which other pages happened to come first.
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),
                auto_decompress=False,
                max_line_size=_LONGEST_HEADER,
                max_field_size=_LONGEST_HEADER,
                read_bufsize=1 << 20,
            )
        return self._sessions[guarded]

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


def _guarded_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Checks the very address that is about to be connected to, so no spelling or change of a name gets past."""
    family, kind, protocol, _, address = address_info
    require_public(address[0])
    return socket.socket(family, kind, protocol)


def tls_context() -> ssl.SSLContext:
    """Returns a context that trusts the system's certificates and those that the usual environment variables name."""
    return _context(tuple((name, os.environ[name]) for name in _CA_VARIABLES if os.environ.get(name)))


@cache
def _context(bundles: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    for path, name in {path: name for name, path in bundles}.items():
        try:
            context.load_verify_locations(path)
        except OSError:
            raise UsageError(f"{name} names {path}, which is no file of PEM certificates. Fix or unset it.") from None
    return context
