"""Seeds a crawl from a site's sitemaps."""

import logging
from collections.abc import Callable

from link_harvest import urls
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.scope import Scope
from link_harvest.errors import StartError
from link_harvest.retrieve import sitemaps
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import fetch_page
from link_harvest.retrieve.response import Response, any_body, may_be_html
from link_harvest.retrieve.robots import Robots
from link_harvest.store.facts import SeedSource
from link_harvest.store.frontier import Frontier

log = logging.getLogger(__name__)


async def seed_from_sitemaps(
    plan: Plan,
    root: str,
    scope: Scope,
    fetcher: Fetcher,
    robots: Robots,
    frontier: Frontier,
    remember: Callable[[Response], None],
) -> list[str]:
    """Adds the in-scope URLs that they list. Returns what was wrong with sitemaps that the site says it has."""
    named = urls.resolve_web(plan.sitemap, root) if isinstance(plan.sitemap, str) else None
    named = named and urls.without_credentials(named)
    listed = [named] if named else await _announced(root, scope, robots)
    guesses = (
        [root + "sitemap.xml"] if plan.starts.folder else [urls.origin(root) + "/sitemap.xml", root + "sitemap.xml"]
    )

    async def get(written: str) -> Response:
        url = scope.unaliased(written)
        if not scope.contains(url) and not (named and urls.origin(url) == urls.origin(named)):
            return Response(url, skipped="external", detail="it is on another host")
        is_excluded = None if written == named else scope.is_excluded
        response = (await fetch_page(fetcher, url, any_body, is_excluded=is_excluded)).response
        if response.ok and not may_be_html(response.media_type):
            remember(response)
        return response

    problems, found, foreign, other_host = [], 0, 0, ""
    async for requested, response, sitemap in sitemaps.walk(listed or guesses, get, plan.options["max_page_bytes"]):
        if sitemap.problem and requested == named and not (sitemap.pages or sitemap.sitemaps):
            raise StartError(f"Cannot read the sitemap {named}: {sitemap.problem}. Check --sitemap.")
        is_absent = not listed and requested in guesses and _is_absent(response, sitemap)
        if sitemap.problem and not is_absent and response.skipped != "excluded":
            problems.append(f"The sitemap {response.url} was not read whole: {sitemap.problem}.")
            log.warning("%s", problems[-1])
        for url in sitemap.pages:
            placement = scope.place(urls.without_fragment(url))
            found += 1
            if not placement.in_scope:
                foreign, other_host = foreign + 1, other_host or urls.split(placement.url)[1]
            elif scope.under_start(placement.url):
                frontier.seed(placement, SeedSource.SITEMAP)
    if foreign:
        left_out = f"Left out {foreign:,} of the sitemap's {found:,} URLs, which are elsewhere, as on {other_host}."
        fix = f" If that is this site, add --alias {other_host}." if "alias" in plan.options else ""
        log.warning("%s%s", left_out, fix)
    elif not found and plan.sitemap_expected:
        log.warning("Found no sitemap in robots.txt or at %s. Name one with --sitemap URL.", guesses[0])
    return problems


async def _announced(root: str, scope: Scope, robots: Robots) -> list[str]:
    """Returns the site's own sitemaps in robots.txt. A staging copy often names the production one."""
    resolved = (urls.resolve_web(text, root) for text in await robots.sitemaps(root))
    return [url for url in resolved if url and scope.contains(scope.unaliased(url))]


def _is_absent(response: Response, sitemap: sitemaps.Sitemap) -> bool:
    """Whether a response just says that there is no sitemap here: a 404, or the page that every path gets."""
    if response.error or response.temporary or sitemap.pages:
        return False
    return not response.ok or may_be_html(response.media_type)
