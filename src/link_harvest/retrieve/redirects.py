"""Follows redirects by hand, so that each hop is a request like any other."""

from collections import Counter
from collections.abc import Awaitable, Callable

import msgspec

from link_harvest import urls
from link_harvest.limits import MAX_REDIRECTS, MAX_SEGMENT_REPEATS, MAX_URL_CHARS
from link_harvest.model.outcomes import Redirect
from link_harvest.retrieve.cookies import CookieJar
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import BodyRule, Request, Response

# Requests one URL, with the Cookie header that the chain has collected so far.
FetchHop = Callable[[str, str], Awaitable[Response]]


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

    async def hop(url: str, cookie: str) -> Response:
        if is_trap(url):
            return Response(url, skipped="trap", detail="the URL is too long, or repeats a path segment")
        if is_excluded and is_excluded(url):
            return Response(url, skipped="excluded")
        return await fetcher.fetch(Request(url, wants_body, cookie, head_bytes))

    return await follow(url, hop)


def is_trap(url: str) -> bool:
    if len(url) > MAX_URL_CHARS:
        return True
    if url.count("/") < MAX_SEGMENT_REPEATS + 2:
        return False
    return max(Counter(urls.path(url).split("/")[1:]).values()) >= MAX_SEGMENT_REPEATS


async def follow(url: str, hop: FetchHop) -> RedirectChain:
    url = urls.without_credentials(urls.without_fragment(url))
    redirects: list[Redirect] = []
    requested: set[tuple[str, str]] = set()
    cookies = CookieJar()
    fragment = None
    while True:
        cookie = cookies.header_for(url)
        if (url, cookie) in requested or len(redirects) > MAX_REDIRECTS:
            detail = (
                "it comes back to the same URL" if (url, cookie) in requested else f"over {MAX_REDIRECTS} redirects"
            )
            return RedirectChain(Response(url, error="redirect-loop", detail=detail), tuple(redirects))
        requested.add((url, cookie))
        response = await hop(url, cookie)
        if not response.location or response.status is None:
            return RedirectChain(response, tuple(redirects), fragment)
        target = urls.resolve(response.location, url)
        if target is None:
            return RedirectChain(
                Response(url, error="bad-response", detail="the Location is not a URL"), tuple(redirects)
            )
        if not target.startswith(urls.WEB_SCHEMES):
            return RedirectChain(response, tuple(redirects), fragment)
        redirects.append(Redirect(url, response.status))
        cookies.store(url, response.set_cookies)
        url, mark, new_fragment = urls.without_credentials(target).partition("#")
        fragment = new_fragment if mark else fragment
