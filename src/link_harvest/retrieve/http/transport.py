"""Makes one attempt at one URL over HTTP, with no retry and no redirect."""

import asyncio
import math
import time
from contextlib import suppress
from copy import copy
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import quote

import aiohttp
import yarl
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.errors import PageTooLargeError
from link_harvest.options.shared import ClientOptions
from link_harvest.page.html.microsyntax import parse_refresh
from link_harvest.page.sniff import HEAD_BYTES
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.deadline import deadline
from link_harvest.retrieve.decompression import ACCEPTED_CODINGS, decompress, too_large
from link_harvest.retrieve.dns import addresses_of
from link_harvest.retrieve.guard import AddressGuard, require_public
from link_harvest.retrieve.headers import content_type, retry_after
from link_harvest.retrieve.http.connections import Connections
from link_harvest.retrieve.http.errors import FAILURES, failure, local_error, shortage
from link_harvest.retrieve.http.proxies import proxy_for
from link_harvest.retrieve.http.tls import tls_context
from link_harvest.retrieve.response import REDIRECT_STATUSES, TEMPORARY_STATUSES, Request, Response, timed_out
from link_harvest.text.search_headers import link_header_of

# A short body that nobody needs is read all the same: that keeps the connection, and shows a bot challenge.
_SHORT_BODY_BYTES = 128 * 1024
_SHORT_BODY_SECONDS = 0.5
_SHORTAGE_SECONDS = 15  # how long to wait for descriptors, ports or memory while no request gets through
_SHORTAGE_PAUSE_SECONDS = 0.1
_CHALLENGE_HEADERS = ("cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action")
_ASCII = "".join(map(chr, range(0x80)))


class HttpTransport:
    """Sends single requests with aiohttp."""

    def __init__(
        self, connections: Connections, options: ClientOptions, credentials: Credentials, guard: AddressGuard
    ) -> None:
        self._connections = connections
        self._options = options
        self._credentials = credentials
        self._guard = guard
        self._proxy_for = lru_cache(maxsize=1024)(proxy_for)
        self._short_since = math.inf
        self._headers = {
            "User-Agent": options["user_agent"],
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": ACCEPTED_CODINGS,
        }

    async def send(self, request: Request) -> Response:
        """Returns the response or the failure. A shortage on this machine is waited out, and counts as no attempt."""
        proxy = self._proxy_for(urls.origin(request.url))  # a wrong setting fails the job, not the request
        while True:
            try:
                response = await self._send(request, proxy)
            except FAILURES as error:
                if lacking := shortage(error):
                    self._short_since = min(self._short_since, time.monotonic())
                    if time.monotonic() > self._short_since + _SHORTAGE_SECONDS:
                        return local_error(request.url, lacking)
                    self._connections.close_idle()
                    await asyncio.sleep(_SHORTAGE_PAUSE_SECONDS)
                    continue
                response = failure(request.url, error)
            self._short_since = math.inf
            return response

    async def _send(self, request: Request, proxy: str | None) -> Response:
        head = None
        needs_body = True
        try:
            async with deadline(self._options["timeout_ms"] / 1000):
                raw = await self._open(request, proxy)
                try:
                    head = _head(request, raw)
                    needs_body = (head.ok or request.keep_headers) and request.wants_body(head.media_type)
                    if needs_body:
                        body = await self._whole_body(request, head, raw)
                        return replace(head.sniffed(body), body=body)
                    if head.ok:
                        head = head.sniffed(await _opening(raw))
                    return replace(head, body=await _short_body(raw))
                finally:
                    raw.release()  # also closes the connection if the body was not read to its end
        except (PageTooLargeError, TimeoutError, *FAILURES) as error:
            if head and (request.body_is_optional or not needs_body):
                return head
            if isinstance(error, PageTooLargeError):
                problem = copy(error)  # without the traceback, which holds the body
                return replace(head or Response(request.url), error="too-large", detail=str(error), problem=problem)
            if not isinstance(error, TimeoutError):
                raise
            return timed_out(request.url, self._options["timeout_ms"])

    async def _open(self, request: Request, proxy: str | None) -> aiohttp.ClientResponse:
        url = request.url
        guarded = await self._guard.applies_to(url)
        if guarded and proxy:
            await self._require_public_name(url)
        uses_tls = url.startswith("https:") or (proxy or "").startswith("https:")
        own = {name.title(): value for name, value in request.headers}
        cookie = request.cookie or own.get("Cookie", "")
        return await self._connections.session(guarded=guarded and not proxy).request(
            request.method,
            _as_written(url),
            headers=self._headers | own | self._credentials.headers_for(url, cookie, request.method),
            data=request.data,
            allow_redirects=False,
            proxy=proxy,
            ssl=tls_context(insecure=self._options["insecure"]) if uses_tls else False,
        )

    async def _require_public_name(self, url: str) -> None:
        """Checks the host's addresses by a lookup of our own, since it is the proxy that connects."""
        try:
            addresses = await addresses_of(urls.hostname(url))
        except OSError:
            if self._guard.confined:
                raise
            return  # on many company networks only the proxy can look names up
        for address in addresses:
            require_public(address)

    async def _whole_body(self, request: Request, head: Response, raw: aiohttp.ClientResponse) -> bytes | None:
        limit = request.head_bytes or self._options["max_page_bytes"]
        coding = ",".join(raw.headers.getall("Content-Encoding", ()))
        start = b""
        if not head.media_type and not coding and not request.wants_body("application/octet-stream"):
            start = await _read(raw, HEAD_BYTES)
            if b"\0" in start[:HEAD_BYTES] and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
                return None  # a download with no type
        if not request.head_bytes and (raw.content_length or 0) > limit:
            raise too_large(limit)
        data = start + await _read(raw, limit - len(start))
        if len(data) > limit and not request.head_bytes:
            raise too_large(limit)
        return decompress(data, coding, limit, head_only=bool(request.head_bytes))


def _as_written(url: str) -> yarl.URL:
    scheme, host, rest = urls.split(url)
    if rest.endswith("?"):
        # yarl has no notion of an empty query, but sends a path as it is.
        return yarl.URL.build(scheme=scheme, authority=host, path=rest, encoded=True)
    return yarl.URL(f"{scheme}://{host}{rest}", encoded=True)


async def _read(raw: aiohttp.ClientResponse, limit: int) -> bytes:
    """Reads the body to its end, or until it is longer than `limit`."""
    chunks, size = [], 0
    while size <= limit and not raw.content.at_eof() and (chunk := await raw.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


async def _opening(raw: aiohttp.ClientResponse) -> bytes | None:
    """Returns the start of a body that is not needed, unless it is slow to come or cannot be decoded."""
    with suppress(*FAILURES):
        async with deadline(_SHORT_BODY_SECONDS):
            data = await _read(raw, HEAD_BYTES)
        return decompress(data, raw.headers.get("Content-Encoding", ""), HEAD_BYTES, head_only=True)
    return None


async def _short_body(raw: aiohttp.ClientResponse) -> bytes | None:
    if raw.status < 400 and raw.content.is_eof():
        return None  # it has all arrived, so the connection is kept anyway
    if (raw.content_length or 0) <= _SHORT_BODY_BYTES:
        with suppress(PageTooLargeError, *FAILURES):
            async with asyncio.timeout(_SHORT_BODY_SECONDS):
                data = await _read(raw, _SHORT_BODY_BYTES)
            if raw.status >= 400 and len(data) <= _SHORT_BODY_BYTES:
                return decompress(data, raw.headers.get("Content-Encoding", ""), _SHORT_BODY_BYTES * 8)
    return None


def _head(request: Request, raw: aiohttp.ClientResponse) -> Response:
    headers = raw.headers
    head = Response(
        request.url,
        raw.status,
        content_type=_escaped(content_type(headers.getall("Content-Type", ()))),
        location=_escaped(headers.get("Location")) if raw.status in REDIRECT_STATUSES else None,
        temporary=raw.status in TEMPORARY_STATUSES,
        challenge=any(map(headers.__contains__, _CHALLENGE_HEADERS)),
        retry_after=retry_after(headers.get("Retry-After"), headers.get("Date")),
        set_cookies=tuple(headers.getall("Set-Cookie", ())),
        headers=tuple(headers.items()) if request.keep_headers else (),
        robots_tag=_escaped("\n".join(headers.getall("X-Robots-Tag", ()))) or None,
        link_header=_escaped(link_header_of(headers.getall("Link", ()))),
        validators=(headers.get("ETag"), headers.get("Last-Modified")),
        date=headers.get("Date"),
    )
    # The browser is given the headers, and follows a Refresh itself.
    is_page = raw.status == HTTPStatus.NOT_MODIFIED or (raw.status == HTTPStatus.OK and "html" in head.media_type)
    if "Refresh" in headers and is_page and not request.keep_headers:
        return replace(head, location=_refresh_target(head, _escaped(headers["Refresh"]) or ""))
    return head


def _refresh_target(head: Response, header: str) -> str | None:
    """Returns where a Refresh header redirects to. One that waits, scrolls or only reloads the page is no redirect."""
    refresh = parse_refresh(header)
    target = urls.resolve_web(refresh.url, head.url) if refresh and not refresh.seconds else None
    if target and urls.without_fragment(target) == head.url and ("#" in target or not head.set_cookies):
        return None
    return target


def _escaped(value: str | None) -> str | None:
    """Percent-encodes a header's bytes outside ASCII, which is how a browser reads a Location."""
    return value if value is None or value.isascii() else quote(value, _ASCII, errors="surrogateescape")
