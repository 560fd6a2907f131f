"""Checks each request's origin, token and size before a route sees it."""

import hmac
import logging
from hashlib import sha256
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from link_harvest import urls
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.service.errors import ServiceError, failure_of
from link_harvest.service.http.responses import error_response

log = logging.getLogger(__name__)

OPEN_PATHS = ("/healthz", "/openapi.json")

_MAX_BODY_BYTES = MAX_PAGE_BYTES
_MAX_BYTES_OF_ALL_BODIES = 5 * _MAX_BODY_BYTES


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class RequestGuardMiddleware:
    """Refuses the requests that may not reach the service."""

    def __init__(self, app: ASGIApp, token: bytes | None, own_name: str) -> None:
        self._app = app
        self._token = token and sha256(token).digest()  # digests, so that not even the length shows in the timing
        self._own_name = own_name.lower()
        self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, has_begun = 0, False

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            more = len(message.get("body", b""))
            size += more
            self._bytes_held += more
            _require_small(size)
            if more and self._bytes_held > _MAX_BYTES_OF_ALL_BODIES:
                raise ServiceError("busy", "Too many large bodies are being worked on. Try again shortly.")
            return message

        async def send_noted(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            self._admit(scope, Headers(scope=scope))
            await self._app(scope, receive_counted, send_noted)
        except ClientDisconnect:
            log.debug("A client left before its response.")
        except Exception as error:
            failure = failure_of(error)
            if failure.code == "fault":
                log.exception("A fault in link-harvest. Please report it.")
            if not has_begun:
                await error_response(failure)(scope, receive, send)
        finally:
            self._bytes_held -= size

    def _admit(self, scope: Scope, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if origin is not None and origin.partition("://")[2] != host:
            raise ServiceError("forbidden", "Web pages may not call this service. Call it from a program.")
        # A page can point a name of its own at 127.0.0.1. What it cannot do is know the token, so with one, any
        # name will do: a container's, or a reverse proxy's.
        if not self._token and not self._is_ours(host):
            raise ServiceError(
                "forbidden",
                "Without a token the service responds only as localhost. To call it by another name, "
                "start it with LINK_HARVEST_TOKEN.",
            )
        if self._token and scope["path"] not in OPEN_PATHS:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            matches = hmac.compare_digest(sha256(given.strip().encode("latin-1")).digest(), self._token)
            if not matches or scheme.lower() != "bearer":
                raise ServiceError("unauthorized", "The token is missing or wrong. Send `Authorization: Bearer TOKEN`.")
        _require_small(int(headers.get("content-length", 0)))

    def _is_ours(self, host: str) -> bool:
        url = None if any(mark in host for mark in "@/?#\\") else urls.resolve_web(f"http://{host}/")
        return url is not None and (is_loopback(urls.hostname(url)) or urls.hostname(url) == self._own_name)


def _require_small(size: int) -> None:
    if size > _MAX_BODY_BYTES:
        raise ServiceError("too-large", f"The body is over {_MAX_BODY_BYTES >> 20} MiB. Send less.")
