"""Spares a crawl the download and the parsing of each page that an earlier run has, if the page is unchanged.

The earlier page stands for one response only. Whether to render it, and all else, is then decided as in any crawl.
"""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property, lru_cache
from http import HTTPStatus

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.packing import Unreadable
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.scope import Scope
from link_harvest.model.outcomes import Code
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.redirects import Leg
from link_harvest.retrieve.response import Request, Response, parse_content_type
from link_harvest.retrieve.validators import Validators
from link_harvest.store.database import explained_errors
from link_harvest.store.facts import DocumentKind, PackedPage
from link_harvest.store.previous import StoredPages
from link_harvest.version import VERSION

log = logging.getLogger(__name__)

_Send = Callable[[Request], Awaitable[Response]]


class _Head(msgspec.Struct, frozen=True, array_like=True):
    """As much of a response, besides its body, as shapes the parsed page or the URL's outcome."""

    url: str
    status: int | None
    content_type: str | None
    robots_tag: str | None
    link_header: str | None

    @classmethod
    def of(cls, response: Response) -> "_Head":
        return cls(*(getattr(response, name) for name in cls.__struct_fields__))


class _Version(msgspec.Struct, frozen=True, array_like=True):
    """What a stored page was made from. It is a stored format."""

    parsing: str  # a digest of the options
    has_fingerprint: bool
    requester: str | None  # a digest of what the request said of its sender, if that can be kept
    kind: DocumentKind
    head: _Head
    code: Code | None
    validators: Validators


class EarlierPage(msgspec.Struct, frozen=True):
    """A page of the earlier run that was parsed as this crawl would parse it."""

    id: int
    sha256: str
    version: _Version


_decode_version = msgspec.msgpack.Decoder(_Version).decode


class PreviousRun:
    """Reads the versions of the earlier run's pages, and gives this run's pages theirs."""

    def __init__(self, plan: Plan, scope: Scope, reader: DocumentReader, credentials: Credentials) -> None:
        self._plan = plan
        self._scope = scope
        self._reader = reader
        self._credentials = credentials
        self._pages = StoredPages(plan.previous) if plan.previous else None
        self._requester = lru_cache(maxsize=256)(self._requester_at)
        self._has_warned = False

    def page_at(self, leg: Leg, depth: int) -> EarlierPage | None:
        row = self._pages.version_at(self._scope.key(leg.url)) if self._pages and leg.is_plain else None
        if row is None or not self._scope.part(leg.url).is_remote:
            return None
        assert self._plan.previous
        with explained_errors(self._plan.previous.database.path):
            version = _decode_version(row[2])
        if version.parsing != self._parsing or (self._plan.leaves_traps and not version.has_fingerprint):
            self._warn("other options, or by another version")
            return None
        kind = self._reader.kind_at(depth, leg.url, parse_content_type(version.head.content_type)[0])
        return EarlierPage(row[0], row[1], version) if (version.head.url, version.kind) == (leg.url, kind) else None

    async def fetch(self, request: Request, earlier: EarlierPage, send: _Send) -> tuple[Response, bool]:
        """Returns what a plain request would give, and whether that is the earlier page and so lacks its body."""
        version, requester = earlier.version, self._requester(urls.origin(request.url))
        if requester is None or version.requester != requester:
            self._warn("other headers or credentials" if requester else "credentials that it may not store")
        elif headers := version.validators.request_headers:
            response = await send(replace(request, headers=request.headers + headers))
            if response.status != HTTPStatus.NOT_MODIFIED:
                return response, False
            restored = replace(
                response,
                status=version.head.status,
                content_type=version.head.content_type,
                code=version.code,
                accepted=self._credentials.host_settings.accepts(request.url, version.head.status),
            )
            # A server's settings can change its headers and leave the file alone.
            is_same = _Head.of(restored) == version.head and not (response.location or response.challenge)
            if is_same and not await _is_rolled_back(version.validators, response, request, send):
                return restored, True
        return await send(request), False

    def unchanged(self, earlier: EarlierPage) -> PackedPage:
        return replace(self._load(earlier), version=msgspec.msgpack.encode(earlier.version))

    async def read(
        self, leg: Leg, response: Response, kind: DocumentKind, earlier: EarlierPage | None
    ) -> PackedPage | Unreadable:
        """Parses a response, unless it is the earlier one again, as from a server that never says 304."""
        page: PackedPage | Unreadable
        if earlier and earlier.version.head == _Head.of(response) and earlier.sha256 == self._checksum(response):
            page = self._load(earlier)
        else:
            page = await self._reader.read(response, kind)
        # Only a page that is parsed in full can serve whatever job comes next.
        if isinstance(page, Unreadable) or Needs.RUN_FILE not in self._plan.needs or response.file or not leg.is_plain:
            return page
        requester = self._requester(urls.origin(response.url))
        validators = Validators.of(response) if requester else Validators()
        head = _Head.of(response)
        version = _Version(self._parsing, self._plan.leaves_traps, requester, kind, head, response.code, validators)
        return replace(page, version=msgspec.msgpack.encode(version))

    def _load(self, earlier: EarlierPage) -> PackedPage:
        assert self._pages
        return self._pages.page(earlier.id, with_records=self._reader.rules.with_records)

    def _checksum(self, response: Response) -> str:
        return hashlib.sha256(self._credentials.masked(response.body or b"")).hexdigest()

    @cached_property
    def _parsing(self) -> str:
        options = replace(self._reader.rules.options, main_text=True, profile=True, fingerprint=False)
        return _digest(VERSION, options, self._plan.options["max_page_bytes"])

    def _requester_at(self, origin: str) -> str | None:
        identity = self._credentials.identity(origin + "/")
        return None if identity is None else _digest(self._plan.options["user_agent"], identity)

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            log.warning("Pages are downloaded again, since the earlier run was made with %s.", cause)
        self._has_warned = True


async def _is_rolled_back(stored: Validators, not_modified: Response, request: Request, send: _Send) -> bool:
    """Asked by date, a server also says 304 if an older file has taken the place of ours. Its date tells."""
    if stored.etag:
        return False
    date = not_modified.validators[1]
    if date is None:
        date = (await send(replace(request, method="HEAD", wants_body=lambda _: False))).validators[1]
    return date not in (None, stored.last_modified)


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()[:16]
