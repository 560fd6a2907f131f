"""Defines the result of visiting a URL."""

import msgspec

from link_harvest.model.outcomes import StandIn
from link_harvest.retrieve.redirects import Leg, RedirectChain
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import DocumentKind, PackedPage
from link_harvest.store.saved import SavedResult


class Hop(msgspec.Struct, frozen=True):
    """One response of a redirect chain, with its parsed page if it has one."""

    response: Response  # it keeps its body only if a browser, or the test for soft 404s, may need it
    kind: DocumentKind | None = None  # set if the body was parsed, now or for an earlier visit
    page: PackedPage | None = None  # set until a visit that made this hop is committed
    observed_at: str = ""
    sent_at: float = 0  # on the monotonic clock, and no later than the request for the page was sent
    stand_in: StandIn | None = None  # of another host's page that was only looked at

    @property
    def size(self) -> int:
        body = self.response.body or (self.page.original.body if self.page and self.page.original else b"")
        return len(body) + (2 * len(self.page.occurrences) if self.page else 0)


class Visit(msgspec.Struct, frozen=True):
    """The result of following one URL through its redirects."""

    chain: RedirectChain
    last: Hop
    legs: list[Leg]
    saved: SavedResult | None = None  # set if an earlier crawl's result stands in for the requests
