"""Binds the socket, runs Uvicorn and shuts down gracefully."""

import asyncio
import logging
import os
import socket
import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

import uvicorn

from link_harvest.errors import LinkHarvestError, UsageError
from link_harvest.jobs.loop import loop_factory
from link_harvest.service.http.app import build_app
from link_harvest.service.http.guard import is_loopback
from link_harvest.service.runtime import ServiceRuntime

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
# Longer than clients and proxies keep an idle connection, so that we never close one as they send on it.
_KEEP_ALIVE_SECONDS = 75


def listen(options: Mapping[str, Any]) -> None:
    """Serves until SIGINT or SIGTERM."""
    token = os.fsencode(os.environ.get("LINK_HARVEST_TOKEN", "")).strip() or None
    with (
        _bind(options["host"], options["port"], has_token=bool(token)) as listener,
        asyncio.Runner(loop_factory=loop_factory()) as runner,
    ):
        runner.run(_serve(options, token, listener))


def _bind(host: str, port: int, *, has_token: bool) -> socket.socket:
    if port > 65535:
        raise UsageError(f"--port {port}: must be 65535 or less.")
    try:
        # IPv4 first, since clients that are told `localhost` all try it.
        family, _, _, _, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise UsageError(f"--host {host!r} is no address of this machine. Give 127.0.0.1, or 0.0.0.0.") from None
    if not has_token and not is_loopback(str(address[0])):
        raise UsageError(
            f"On {host}, others could make this machine send requests. "
            "Set LINK_HARVEST_TOKEN to a long random text, or leave out --host."
        )
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise LinkHarvestError(f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _serve(options: Mapping[str, Any], token: bytes | None, listener: socket.socket) -> None:
    runtime = ServiceRuntime(options)
    try:
        config = uvicorn.Config(
            build_app(runtime, token, options["host"]),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        await _Server(config, runtime).serve([listener])
    finally:
        await runtime.close()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, runtime: ServiceRuntime) -> None:
        super().__init__(config)
        self._runtime = runtime

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if sockets and log.isEnabledFor(logging.WARNING):
            host, port = sockets[0].getsockname()[:2]
            print(f"Listening on http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr, flush=True)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Being stopped is a service's normal end, so the signal is not raised again. A second does not wait."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The work first: those who wait for it then get a response, and their connections can close.
        await self._runtime.close()
        await super().shutdown(sockets)
