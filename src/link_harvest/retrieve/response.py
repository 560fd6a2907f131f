"""A request and its response, before any redirect is followed."""

import re
from collections.abc import Callable
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from link_harvest.formats import INPUT_FORMATS
from link_harvest.model.outcomes import Code, ErrorKind, Outcome, Redirect, SkipReason
from link_harvest.page.sniff import is_web_page
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
TEMPORARY_STATUSES = frozenset({408, 429, 500, 502, 503, 504})

_HTML_TYPES = INPUT_FORMATS["html"].media_types
_UNKNOWN_TYPES = frozenset({"", "unknown/unknown", "application/unknown", "*/*"})
_LIST_ITEM = lazy_pattern(r'(?:[^,"]|"(?:[^"\\]|\\.)*"?)+')

# Given a successful response's media type, whether its body is needed.
BodyRule = Callable[[str], bool]


class Response(msgspec.Struct, frozen=True):
    """The response to one request, or the reason why there is none."""

    url: str
    status: int | None = None
    content_type: str | None = None
    location: str | None = None  # a redirect's Location, unresolved
    error: ErrorKind | None = None
    skipped: SkipReason | None = None
    detail: str | None = None  # for people: more about `error` or `skipped`
    temporary: bool = False  # another attempt may end otherwise
    unreachable: bool = False  # no connection was made, so the fault is the host's and not this URL's
    challenge: bool = False  # the response is a bot challenge
    retry_after: float | None = None
    set_cookies: tuple[str, ...] = ()
    headers: tuple[tuple[str, str], ...] = ()  # only with the request's `keep_headers`
    body: bytes | None = None  # whole and decompressed, or None: never a part
    robots_tag: str | None = None  # the X-Robots-Tag headers, one a line, since an agent's name holds for one only
    link_header: str | None = None  # the `Link` headers that name a canonical URL or a language
    validators: tuple[str | None, str | None] = (None, None)  # the ETag and Last-Modified headers
    date: str | None = None  # the Date header
    accepted: bool = False  # the host's `accept` setting lists the status, which makes it good
    cached: bool = False  # taken from the --cache file
    file: str | None = None  # the path to show, if the body is a folder's file
    code: Code | None = None
    near_miss: str | None = None  # the URL of a folder's file that a 404 probably meant
    problem: Exception | None = None  # the error that `detail` is the text of, if that names an option

    @property
    def ok(self) -> bool:
        return self.error is None and self.status is not None and 200 <= self.status < 300

    @property
    def throttled(self) -> bool:
        return self.status == 429 or (self.status == 503 and self.retry_after is not None)

    @property
    def media_type(self) -> str:
        return parse_content_type(self.content_type)[0]

    @property
    def charset(self) -> str | None:
        return parse_content_type(self.content_type)[1]

    def sniffed(self, opening: bytes | None) -> "Response":
        """Returns the response with what the start of its body shows, since a Content-Type may be wrong."""
        is_page = opening and self.ok and is_web_page(opening, is_labelled=may_be_html(self.media_type))
        return replace(self, code="web-page") if is_page else self

    def outcome(self, route: str = "", redirects: tuple[Redirect, ...] = (), fragment: str | None = None) -> Outcome:
        """Returns what is kept of the response. `route` is an app's `#/path`."""
        return Outcome(
            skipped=self.skipped,
            error=self.error,
            detail=self.detail,
            status=self.status,
            final_url=self.url + route if self.status or self.skipped == "external" else None,
            content_type=self.content_type,
            redirects=redirects,
            fragment=fragment,
            challenge=self.challenge,
            throttled=self.throttled,
            accepted=self.accepted,
            cached=self.cached,
            code=self.code,
            near_miss=self.near_miss,
            robots_tag=self.robots_tag,
            link_header=self.link_header,
        )

    def describe(self) -> str:
        """Says in a few words why there is no page."""
        cause = self.error or self.skipped
        if cause is None:
            return f"HTTP {self.status}"
        return f"{cause} ({self.detail})" if self.detail else cause

    def phrase(self) -> str:
        """As `describe`, with the references to options that an error needs."""
        cause = self.error or self.skipped
        return Phrase("{} ({})", cause, self.problem) if cause and self.problem else self.describe()


class Request(msgspec.Struct, frozen=True):
    """One request to one URL."""

    url: str  # resolved, with no fragment
    wants_body: BodyRule
    cookie: str = ""  # what the site set earlier in this redirect chain
    head_bytes: int | None = None  # read just this much, and take it as the body
    method: str = "GET"
    data: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()
    keep_headers: bool = False  # also keeps the whole body of a response that is no success
    body_is_optional: bool = False  # if it cannot be read, the response is its head alone


@lru_cache(maxsize=256)
def parse_content_type(header: str | None) -> tuple[str, str | None]:
    """Returns the lower-case media type ("" if unknown) and the charset label.

    Of several values, the last valid one counts, and it inherits the charset of an earlier one of the same type.
    """
    media_type, charset = "", None
    for value in _LIST_ITEM.findall(header or ""):
        name = re.split(r"[\s;(]", value.strip(), maxsplit=1)[0].lower()
        if "/" in name and name != "*/*":
            label = _charset_in(value) if ";" in value else None
            inherited = charset if name == media_type else None
            media_type, charset = name, label or inherited
    return "" if media_type in _UNKNOWN_TYPES else media_type, charset


def _charset_in(content_type: str) -> str | None:
    from email.message import Message

    message = Message()
    message["content-type"] = content_type
    label = message.get_param("charset")
    return label if isinstance(label, str) else None


def timed_out(url: str, timeout_ms: int) -> Response:
    return Response(url, error="timeout", detail=f"no whole response in {timeout_ms} ms", temporary=True)


def may_be_html(media_type: str) -> bool:
    return not media_type or media_type in _HTML_TYPES


def any_body(media_type: str) -> bool:
    return True
