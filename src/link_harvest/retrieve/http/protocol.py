"""Lets aiohttp read the malformed responses that Chromium reads.

aiohttp's parser has no setting for them, so each response's head is rewritten in standard form before it is parsed.
"""

import re
from typing import Any

from aiohttp import ClientPayloadError
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError

from link_harvest.limits import MAX_HEAD_BYTES
from link_harvest.patterns import lazy_pattern

_END_OF_HEAD = lazy_pattern(rb"\n\r?\n")
# Up to four stray bytes may come first: the end of an earlier body that was longer than its Content-Length.
_STATUS_LINE = lazy_pattern(rb"[\r\n]*.{0,4}?HTTP(?:/(\d\.\d))?[^ \r\n]* *(\d*)[^\r\n]*", re.IGNORECASE | re.DOTALL)
_SHORTEST_RESPONSE = len(b"....HTTP")
_FOLD = lazy_pattern(rb"[\r\n]+[ \t]+")
_FIELD = lazy_pattern(rb"[\r\n]([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:([^\r\n]*)")
# Nearly every head needs no rewriting, which takes several times as long as this test.
_OTHER_FIELDS = rb"(?:\n(?!(?i:content-length|transfer-encoding):)[0-9A-Za-z-]++:[ -~]*+\r)*+"
_STANDARD_HEAD = lazy_pattern(
    rb"HTTP/1\.1 ([0-9]{3}) [ -~]*+\r%b(?:\n(?i:content-length: [0-9]++|transfer-encoding: chunked)\r%b)?"
    % (_OTHER_FIELDS, _OTHER_FIELDS)
)


class LenientProtocol(ResponseHandler):
    """One connection."""

    _head: bytes | None = None  # what has arrived of the head, while one is expected

    def set_response_params(self, **parameters: Any) -> None:
        self._head = b""
        super().set_response_params(**parameters)

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            searched = max(0, len(self._head) - 2)
            self._head = received = self._head + data
            end = _END_OF_HEAD.search(received, searched, MAX_HEAD_BYTES)
            try:
                if end is None:
                    _require_start_of_head(received)
                    return
                status, head = standard_head(received[: end.start()])
            except HttpProcessingError as error:
                self.abort()
                self.set_exception(error)
                return
            self._head = b"" if 100 <= status < 200 else None
            # Parsed apart from the body, so that stray bytes after the body cost the connection and not the response.
            super().data_received(head)
            data = received[end.end() :]
        super().data_received(data)
        if self._payload and not self._payload.is_eof() and self.exception():
            # After a bad chunk, aiohttp would leave the reader of the body waiting.
            self._payload.set_exception(ClientPayloadError())

    def close(self) -> None:
        """Frees the file descriptor now. A TLS connection would keep it until the server confirms the shutdown."""
        transport = self.transport
        super().close()
        if transport:
            transport.abort()


def _require_start_of_head(received: bytes) -> None:
    is_other_protocol = len(received.lstrip(b"\r\n")) >= _SHORTEST_RESPONSE and not _STATUS_LINE.match(received)
    if is_other_protocol or len(received) >= MAX_HEAD_BYTES:
        raise HttpProcessingError


def standard_head(head: bytes) -> tuple[int, bytes]:
    """Returns a head's status, and the head without its invalid lines and with at most one header that frames the body.

    Raises HttpProcessingError where Chromium fails too.
    """
    if standard := _STANDARD_HEAD.fullmatch(head):
        return int(standard[1]), head + b"\n\r\n"
    line = _STATUS_LINE.match(head)
    if line is None or b"\0" in head or len(line[2]) > 3:
        raise HttpProcessingError
    status, is_http_11 = int(line[2] or 200), (line[1] or b"") >= b"1.1"
    lines = [b"HTTP/1.%d %03d " % (is_http_11, status)]
    framing: dict[bytes, set[bytes]] = {b"content-length": set(), b"transfer-encoding": set()}
    for name, value in _FIELD.findall(_FOLD.sub(b" ", head[line.end() :])):
        if (values := framing.get(name.lower())) is None:
            lines.append(name + b":" + value)
        else:
            values.update(filter(None, map(bytes.strip, value.lower().split(b","))))
    lengths, codings = framing.values()
    if is_http_11 and b"chunked" in codings:
        lines.append(b"Transfer-Encoding: chunked")
    elif len(lengths) > 1:
        raise HttpProcessingError
    else:
        # With no valid length, the body ends with the connection.
        lines += [b"Content-Length: " + length for length in lengths if length.isdigit()]
    return status, b"\r\n".join(lines) + b"\r\n\r\n"
