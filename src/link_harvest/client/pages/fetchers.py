"""The fetchers of a batch whose URLs are not all known at its start: one for each origin that the user typed."""

from functools import lru_cache
from typing import TYPE_CHECKING

from link_harvest import urls
from link_harvest.client.session import Session
from link_harvest.options.shared import ClientOptions

if TYPE_CHECKING:
    from link_harvest.retrieve.fetcher import Fetcher
    from link_harvest.retrieve.throttle import Throttle


class Fetchers:
    def __init__(self, session: Session, options: ClientOptions, addresses: list[str]) -> None:
        """`addresses` are those that the user gave for local pages, resolved."""
        self._session = session
        self._options = options
        self._addresses = tuple(addresses)
        self._throttles: dict[str, Throttle] = {}
        self._for = lru_cache(maxsize=256)(self._make)

    def for_url(self, typed_url: str) -> "Fetcher":
        return self._for((typed_url.removesuffix(urls.split(typed_url)[2]) + "/",))

    def for_local_pages(self) -> "Fetcher":
        return self._for(self._addresses)

    def _make(self, typed_urls: tuple[str, ...]) -> "Fetcher":
        return self._session.fetcher(self._options, typed_urls, throttles=self._throttles)
