"""Follows redirects by hand, so that each hop is a request like any other."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.limits import MAX_REDIRECTS, MAX_SEGMENT_REPEATS, MAX_URL_CHARS
from link_harvest.model.outcomes import Redirect
from link_harvest.retrieve.cookies import CookieJar
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import REDIRECT_STATUSES, BodyRule, Request, Response


class Leg(NamedTuple):
    """One request of a chain of redirects."""

    url: str
    cookie: str  # the header that the chain has collected so far
    shown: str  # the URL without what may be a signature

    @property
    def is_plain(self) -> bool:
        """Says whether a link to the URL would lead to the very same request and result."""
        return not self.cookie and self.shown == self.url

    def masking(self, response: Response) -> Response:
        return response if self.shown == self.url or response.url == self.shown else replace(response, url=self.shown)


FetchHop = Callable[[Leg], Awaitable[Response]]


class RedirectChain(msgspec.Struct, frozen=True):
    """A final response, with the redirects that led to it."""

    response: Response  # the last one; its `url` is the final URL
    redirects: tuple[Redirect, ...] = ()
    fragment: str | None = None  # set by a Location, and so replacing the link's own


async def fetch_page(
    fetcher: Fetcher,
    url: str,
    wants_body: BodyRule,
    *,
    head_bytes: int | None = None,
    is_excluded: Callable[[str], bool] | None = None,
) -> RedirectChain:
    """Requests a URL as a browser would: it follows redirects and ignores robots.txt."""

    async def hop(leg: Leg) -> Response:
        url = leg.url
        if is_trap(url):
            return Response(url, skipped="trap", detail="the URL is too long, or repeats a path segment")
        if is_excluded and is_excluded(url):
            return Response(url, skipped="excluded")
        return await fetcher.fetch(Request(url, wants_body, leg.cookie, head_bytes))

    return await follow(url, hop, fetcher.credentials)


def is_trap(url: str) -> bool:
    if len(url) > MAX_URL_CHARS:
        return True
    if url.count("/") < MAX_SEGMENT_REPEATS + 2:
        return False
    return max(Counter(urls.path(url).split("/")[1:]).values()) >= MAX_SEGMENT_REPEATS


async def follow(url: str, hop: FetchHop, credentials: Credentials) -> RedirectChain:
    url = urls.without_credentials(urls.without_fragment(url))
    redirects: list[Redirect] = []
    requested: set[tuple[str, str]] = set()
    cookies = CookieJar()
    fragment, shown, chain = None, url, [url]
    while True:
        cookie = cookies.header_for(url)
        if (url, cookie) in requested or len(redirects) > MAX_REDIRECTS:
            detail = (
                "it comes back to the same URL" if (url, cookie) in requested else f"over {MAX_REDIRECTS} redirects"
            )
            return RedirectChain(Response(shown, error="redirect-loop", detail=detail), tuple(redirects))
        requested.add((url, cookie))
        leg = Leg(url, cookie, shown)
        response = leg.masking(await hop(leg))
        if not response.location or response.status is None:
            return RedirectChain(response, tuple(redirects), fragment)
        target = urls.resolve(response.location, url)
        if target is None:
            return RedirectChain(
                Response(shown, error="bad-response", detail="the Location is not a URL"), tuple(redirects)
            )
        if not target.startswith(urls.WEB_SCHEMES):
            return RedirectChain(response, tuple(redirects), fragment)
        redirects.append(Redirect(shown, response.status))
        cookies.store(url, response.set_cookies)
        url, mark, new_fragment = urls.without_credentials(target).partition("#")
        chain.append(url)
        is_private = credentials.may_be_signed(chain)
        shown = urls.with_query_hidden(url, chain[0]) if is_private else url
        fragment = fragment if not mark else "" if is_private and "=" in new_fragment else new_fragment


def with_signatures_hidden(chain: RedirectChain, credentials: Credentials) -> RedirectChain:
    """Does for the chain that a browser followed what `follow` does on its way."""
    requested = [*(hop.url for hop in chain.redirects), chain.response.url]
    shown, was_redirected = requested[:1], False
    for count, hop in enumerate(chain.redirects, 2):
        was_redirected |= hop.status in REDIRECT_STATUSES
        is_private = was_redirected and credentials.may_be_signed(requested[:count])
        shown.append(urls.with_query_hidden(requested[count - 1], requested[0]) if is_private else requested[count - 1])
    if shown == requested:
        return chain
    redirects = tuple(Redirect(url, hop.status) for url, hop in zip(shown, chain.redirects, strict=False))
    return RedirectChain(replace(chain.response, url=shown[-1]), redirects)
