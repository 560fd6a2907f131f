"""Converts between the DevTools protocol's requests and responses and ours."""

import base64
from contextlib import suppress
from typing import Any

from link_harvest.retrieve.response import BodyRule, Request, Response

Message = dict[str, Any]

# A message may have 100 MiB, and base64 adds a third. Past that Chromium hangs up.
LARGEST_BODY = 70 * 1024 * 1024

# These describe a connection or a coding, which the fetcher has of its own.
_TRANSPORT_HEADERS = frozenset(
    {"accept-encoding", "connection", "content-encoding", "content-length", "host", "keep-alive", "transfer-encoding"}
)
_CHARSET_PRESCAN_BYTES = 1024


def request_of(url: str, requested: Message, headers: dict[str, str], wants_body: BodyRule) -> Request:
    parts = [base64.b64decode(entry.get("bytes", "")) for entry in requested.get("postDataEntries", ())]
    return Request(
        url,
        wants_body,
        method=requested["method"],
        data=b"".join(parts) if parts else None,
        headers=tuple(pair for pair in headers.items() if pair[0].lower() not in _TRANSPORT_HEADERS),
        keep_headers=True,
    )


def fulfilment(response: Response, content_type: str | None = None) -> Message:
    """The arguments of Fetch.fulfillRequest. A folder's response, or one fetched earlier, has few headers."""
    own = {"content-type": content_type or response.content_type, "location": response.location}
    headers = [
        (name, value)
        for name, value in response.headers or [("Set-Cookie", cookie) for cookie in response.set_cookies]
        if name.lower() not in _TRANSPORT_HEADERS and not own.get(name.lower())
    ]
    headers += [(name, value) for name, value in own.items() if value]
    lines = "\0".join(f"{name}: {value}" for name, value in headers or [("Server", "")])
    return {
        "responseCode": response.status,
        "responsePhrase": "OK",  # Chromium wants one for a status that it does not know
        "binaryResponseHeaders": base64.b64encode(lines.encode("utf-8", "surrogateescape")).decode(),
        "body": base64.b64encode(response.body or b"").decode(),
    }


def page_type(response: Response) -> str:
    """A type under which Chromium reads a page as the extractor does: untyped as HTML, undeclared UTF-8 as such."""
    media_type, body = response.media_type or "text/html", response.body or b""
    if response.charset:
        return f"{media_type}; charset={response.charset}"
    if not body.isascii() and b"charset" not in body[:_CHARSET_PRESCAN_BYTES].lower():
        with suppress(UnicodeDecodeError):
            body.decode()
            return f"{media_type}; charset=utf-8"
    return media_type
