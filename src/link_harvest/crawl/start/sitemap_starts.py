"""Recognises a start URL that is a sitemap, and finds the directory that it is the map of."""

from os.path import commonprefix

import msgspec

from link_harvest import urls
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Visit
from link_harvest.errors import StartError
from link_harvest.retrieve import sitemaps
from link_harvest.retrieve.response import Response

_TYPE_WORDS = ("xml", "text/plain", "gzip")
_EXTENSIONS = (".xml", ".xml.gz")  # whatever type the server gives them


class StartSitemap(msgspec.Struct, frozen=True):
    """A sitemap that was given as a start."""

    url: str  # after its redirects
    root: str  # the deepest directory that holds both the sitemap and its first pages
    responses: dict[str, Response]  # what was requested to learn that, by URL


async def sitemaps_among(plan: Plan, visitor: Visitor, visits: list[Visit]) -> dict[str, StartSitemap]:
    """Returns the sitemaps by their start URLs, given the visits of those in order."""
    found = {}
    for start, visit in zip(plan.starts.urls if plan.starts.site.is_remote else (), visits, strict=False):
        if _may_be_sitemap(visit) and (sitemap := await _read(visit, visitor, plan.options["max_page_bytes"])):
            found[start] = sitemap
    return found


def _may_be_sitemap(visit: Visit) -> bool:
    response = visit.chain.response
    has_type = visit.last.kind != "page" and any(word in response.media_type for word in _TYPE_WORDS)
    return response.ok and (has_type or urls.path(response.url).endswith(_EXTENSIONS))


async def _read(visit: Visit, visitor: Visitor, limit: int) -> StartSitemap | None:
    url, responses = visit.chain.response.url, {}
    origin = urls.origin(url)

    async def get(listed: str) -> Response:
        own = origin + urls.split(listed)[2]  # a staging copy names the production site's sitemaps
        responses[own] = (await visitor.download(own)).response
        return responses[own]

    pages: list[str] = []
    async for requested, _, sitemap in sitemaps.walk([url], get, limit):
        if requested == url and sitemap.problem and not (sitemap.pages or sitemap.sitemaps):
            if visit.last.kind == "page":
                return None
            raise StartError(
                f"{url} is {visit.chain.response.media_type}, not a page, and cannot be read as a sitemap: "
                f"{sitemap.problem}. Start from an HTML page or a sitemap."
            )
        if pages := sitemap.pages:
            break
    # A list of pages may name the directory itself without its slash.
    shared = commonprefix([urls.path(url), *(urls.path(page) + "/" for page in pages)])  # noqa: RUF071
    return StartSitemap(url, origin + shared.rpartition("/")[0] + "/", responses)
