"""Loads a page's resources through its job's fetcher."""

import asyncio
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from link_harvest.page.scripts import reads_hash
from link_harvest.retrieve.browser.timing import Lease, PageClock
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import Request, Response
from link_harvest.retrieve.throttle import Permit, Throttle

_REQUESTS_AT_ONCE = 24
# A script's request that is open for this long may be a long poll, and stops counting against the host.
_LONG_POLL_SECONDS = 1.0
_CACHE_BYTES = 64 * 1024 * 1024
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_STATIC_KINDS = ("Script", "Stylesheet")
_MARKUP_KINDS = ("Document", *_STATIC_KINDS)
_HARMLESS_VARIATIONS = {"", "accept", "accept-encoding", "accept-language", "origin", "user-agent"}


class ResourceLoader:
    """Lives for one page load."""

    def __init__(self, fetcher: Fetcher, clock: PageClock) -> None:
        self._fetcher = fetcher
        self._clock = clock
        self._cache = _CACHES.setdefault(fetcher, _Cache())
        self._slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._requested: set[str] = set()

    @property
    def hash_readers(self) -> set[str]:
        """The URLs of the job's scripts that read the fragment. A tab may run one that it kept from an earlier page."""
        return {url for url, reads in self._cache.reads_hash.items() if reads}

    async def get(self, request: Request, kind: str) -> Response:
        """`kind` is Chromium's name for the type of resource."""
        is_static = kind in _STATIC_KINDS and request.method == "GET" and not self._fetcher.is_local(request.url)
        if is_static and (known := self._cache.get(request)):
            return known
        bare_url = request.url.partition("?")[0]
        # A page that polls a throttled host always has a request in the queue, and its clock must still run.
        pauses_clock = kind in _MARKUP_KINDS or bare_url not in self._requested
        self._requested.add(bare_url)
        longest = None if kind in _MARKUP_KINDS else _LONG_POLL_SECONDS
        async with self._slots:
            response = await self._fetcher.fetch(
                request,
                retries=None if request.method in _SAFE_METHODS else 0,
                permit=lambda throttle: _PagePermit(throttle, self._clock, pauses_clock, longest),
            )
        if kind == "Script" and response.ok and request.url not in self._cache.reads_hash:
            self._cache.reads_hash[request.url] = reads_hash((response.body or b"").decode("latin-1"))
        if is_static and response.ok and response.body is not None and _is_shareable(response):
            self._cache.keep(request, response)
        elif kind in _STATIC_KINDS and response.headers:
            return _not_to_be_kept(response)
        return response


class _PagePermit(Permit):
    """Stops the page's clock while it waits, and is given back early by what may be a long poll."""

    def __init__(self, throttle: Throttle, clock: PageClock, pauses_clock: bool, longest: float | None) -> None:
        super().__init__(throttle)
        self._clock = clock
        self._pauses_clock = pauses_clock
        self._longest = longest
        self._lease = Lease(throttle.release)

    async def acquire(self) -> None:
        self._clock.queued += self._pauses_clock
        try:
            await super().acquire()
        finally:
            self._clock.queued -= self._pauses_clock
        self._clock.in_flight += 1
        if self._longest:
            self._lease.end_in(self._longest)

    def release(self) -> None:
        self._clock.in_flight -= 1
        self._lease.end()

    def struggled(self) -> None:
        if not self._lease.over:  # a long poll that times out says nothing about the host
            super().struggled()


class _Cache:
    """A job's scripts and styles, so that a site's bundle is not requested for each of its pages."""

    def __init__(self) -> None:
        self.reads_hash: dict[str, bool] = {}  # by the script's URL
        self._responses: dict[tuple[str, ...], Response] = {}
        self._bytes = 0

    def get(self, request: Request) -> Response | None:
        return self._responses.get(_key(request))

    def keep(self, request: Request, response: Response) -> None:
        key = _key(request)
        if key in self._responses:
            return
        self._responses[key] = response
        self._bytes += len(response.body or b"")
        while self._bytes > _CACHE_BYTES:
            self._bytes -= len(self._responses.pop(next(iter(self._responses))).body or b"")


_CACHES: WeakKeyDictionary[Fetcher, _Cache] = WeakKeyDictionary()


def _key(request: Request) -> tuple[str, ...]:
    return request.url, *(value for name, value in request.headers if name.lower() in ("cookie", "origin"))


def _not_to_be_kept(response: Response) -> Response:
    """A tab keeps scripts and styles for its next page, which saves sending them again. It may keep no more than we."""
    others = (pair for pair in response.headers if pair[0].lower() != "cache-control")
    return replace(response, headers=(*others, ("Cache-Control", "no-store")))


def _is_shareable(response: Response) -> bool:
    for name, value in ((name.lower(), value.lower()) for name, value in response.headers):
        varies = name == "vary" and not {part.strip() for part in value.split(",")} <= _HARMLESS_VARIATIONS
        if varies or name == "set-cookie" or (name == "cache-control" and "no-store" in value):
            return False
    return True
