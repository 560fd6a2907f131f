"""Builds responses: JSON values, errors, and results streamed from a file."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from link_harvest.model.base import Value
from link_harvest.report.formats import media_type
from link_harvest.report.rows import json_text
from link_harvest.service.errors import Code, Failure

STATUSES: dict[Code, int] = {
    "bad-request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not-found": 404,
    "method-not-allowed": 405,
    "not-ready": 409,
    "cancelled": 409,
    "too-large": 413,
    "unsupported-media-type": 415,
    # Not 502 or 504: nothing is wrong with the service, and a client that repeats those would crawl again.
    "failed": 422,
    "timeout": 422,
    "busy": 429,
    "fault": 500,
    "shutting-down": 503,
}
_ERROR_HEADERS: dict[Code, dict[str, str]] = {
    "unauthorized": {"WWW-Authenticate": "Bearer"},
    "not-ready": {"Retry-After": "1"},
    "busy": {"Retry-After": "5"},
}
# A result quotes other people's pages. Opened in a browser, it must not act as a page of the service.
_SANDBOX_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox allow-scripts allow-popups",
}
_CHUNK_BYTES = 64 * 1024


class ErrorBody(Value, frozen=True):
    error: Failure


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json_text(value) + b"\n", status, headers, "application/json")


def error_response(failure: Failure, headers: Mapping[str, str] | None = None) -> Response:
    # A message may quote a header or a path, which can hold bytes that are no text.
    failure = Failure(failure.code, failure.message.encode(errors="replace").decode())
    headers = {**_ERROR_HEADERS.get(failure.code, {}), **(headers or {})}
    return json_response(ErrorBody(failure), STATUSES[failure.code], headers)


class ResultFileResponse(StreamingResponse):
    """Sends the file at the client's pace, and removes it, also if the client leaves."""

    def __init__(self, path: Path, output: str) -> None:
        self._path = path
        self._file = path.open("rb")
        headers = _SANDBOX_HEADERS | {"Content-Length": str(path.stat().st_size)}
        super().__init__(self._chunks(), headers=headers, media_type=media_type(output))

    async def _chunks(self) -> AsyncIterator[bytes]:
        # Just written, so it is read from the system's cache, and a thread would cost more than it saves.
        while chunk := self._file.read(_CHUNK_BYTES):
            yield chunk
            await asyncio.sleep(0)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._file.close()
            self._path.unlink(missing_ok=True)
