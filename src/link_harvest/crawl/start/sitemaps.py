"""Seeds a crawl from a site's sitemaps."""

from collections import Counter
from collections.abc import Callable, Collection

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.start.sitemap_starts import StartSitemap
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Hop
from link_harvest.errors import StartError
from link_harvest.model.outcomes import GONE_STATUSES
from link_harvest.model.sites import Site
from link_harvest.phrases import Phrase
from link_harvest.retrieve import sitemaps
from link_harvest.retrieve.redirects import Leg, follow, is_trap
from link_harvest.retrieve.response import Request, Response, any_body, may_be_html
from link_harvest.store.facts import SeedSource
from link_harvest.store.frontier import Frontier
from link_harvest.store.saved import SavedResults

_MAX_NOTED_HOSTS = 1000


class SitemapSeeder:
    """Adds the in-scope URLs that the sitemaps list, and notes which sitemaps could not be read."""

    def __init__(
        self,
        plan: Plan,
        scope: Scope,
        visitor: Visitor,
        frontier: Frontier,
        note_failure: Callable[[str, Response], None],
        warn: Callable[[str], None],
        starts: Collection[StartSitemap],
    ) -> None:
        self._plan = plan
        self._scope = scope
        self._visitor = visitor
        self._frontier = frontier
        self._note_failure = note_failure
        self._warn = warn
        self._starts = [start.url for start in starts]
        self._fetched = {url: response for start in starts for url, response in start.responses.items()}
        self._listed_start: str | None = None
        self._named: list[str] = []
        self._problems: list[str] = []
        self._unread: list[tuple[str, str]] = []
        self._first_urls: dict[str, str] = {}  # by host
        self._host_counts: Counter[str] = Counter()
        self._listed = 0
        self._translations: set[tuple[str, ...]] = set()
        self._settled: set[str] = set()  # the sitemaps that were read whole, or only guessed
        self._elsewhere: Counter[str] = Counter()  # by host, the listed URLs that are out of scope
        self._copies: set[str] = set()  # the site's URLs that were read in place of another host's sitemap

    async def seed(self, site: Site, in_robots_txt: list[str], saved: SavedResults) -> Site:
        """Returns the site with what was learnt of its sitemaps. What they listed in an earlier crawl stays listed."""
        earlier = saved.site
        learnt = earlier if earlier and saved.has_whole_sitemaps else await self._read(site, in_robots_txt)
        for url in saved.seeds_from(SeedSource.SITEMAP):
            self._frontier.seed(self._scope.place(url, wanted=True), SeedSource.SITEMAP)
        # A sitemap that a stored run could not read, and that is gone now, still hides its pages.
        gone = (
            [each for each in earlier.unread_sitemaps if each[0] not in self._settled] if earlier and saved.kept else []
        )
        return replace(
            site,
            sitemap_problems=learnt.sitemap_problems,
            unread_sitemaps=list(dict([*gone, *learnt.unread_sitemaps]).items()),
            sitemap_hosts=learnt.sitemap_hosts,
            sitemap_translations=learnt.sitemap_translations,
            listed_start=(earlier and earlier.listed_start) or learnt.listed_start,
        )

    async def _read(self, site: Site, in_robots_txt: list[str]) -> Site:
        plan, root = self._plan, site.root
        named = urls.resolve_web(plan.sitemap, root) if isinstance(plan.sitemap, str) else None
        self._named = [*self._starts, urls.without_credentials(named)] if named else self._starts
        resolved = (urls.resolve_web(text, root) for text in in_robots_txt)
        announced = self._named or [urls.without_credentials(url) for url in resolved if url]
        for url in announced:
            self._note_host(url)
        is_any_own = self._named or any(self._scope.contains(self._scope.unaliased(url)) for url in announced)
        guesses = (
            []
            if is_any_own
            else [urls.origin(root) + "/sitemap.xml"] * plan.starts.site.is_remote + [root + "sitemap.xml"]
        )
        async for url, response, sitemap in sitemaps.walk(
            [*announced, *guesses], self._get, plan.options["max_page_bytes"]
        ):
            if not sitemap.problem or (url in guesses and url not in announced):
                self._settled.add(url)
            if url in guesses and url in self._copies and url not in announced:
                continue
            if sitemap.problem and url in self._named and not (sitemap.pages or sitemap.sitemaps):
                raise StartError(Phrase("Cannot read the sitemap {}: {}. Check {--sitemap}.", url, sitemap.problem))
            if sitemap.problem and not (url in guesses and url not in announced and _is_absent(response, sitemap)):
                self._note_problem(url, response, sitemap, is_top=url in announced)
            for page in sitemap.pages:
                self._add(page)
            for group in sitemap.translations:
                own = {self._scope.unaliased(urls.without_credentials(each)) for each in group}
                self._translations.add(tuple(sorted(own)))
        if len(self._starts) == len(plan.starts.urls) and not self._listed_start:
            raise StartError(self._lists_no_page())
        self._warn_of_omissions(guesses[0] if guesses else urls.origin(root) + "/sitemap.xml")
        hosts = [(url, self._host_counts[host]) for host, url in self._first_urls.items()]
        return replace(
            site,
            sitemap_problems=self._problems,
            unread_sitemaps=self._unread,
            sitemap_hosts=hosts,
            sitemap_translations=sorted(self._translations),
            listed_start=self._listed_start,
        )

    async def _get(self, written: str) -> Response:
        url = self._scope.unaliased(written)
        if self._scope.contains(url) or urls.origin(url) in map(urls.origin, self._named):
            return await self._fetch(url)
        # A staging copy names the production site's sitemaps, and has its own at the same paths.
        assert self._scope.site
        copy_url = urls.origin(self._scope.site.root) + urls.split(url)[2]
        copy = await self._fetch(copy_url)
        if copy.ok and not may_be_html(copy.media_type):
            self._copies.add(copy_url)
            return copy
        if not self._plan.starts.site.is_remote:
            return Response(url, skipped="external", detail="it is on another host")
        return await self._fetch(url)

    async def _fetch(self, first: str) -> Response:
        async def fetch_hop(leg: Leg) -> Response:
            url = leg.url
            if is_trap(url):
                return Response(url, skipped="trap")
            if first not in self._named and self._scope.is_excluded(url):
                return Response(url, skipped="excluded")
            return await self._visitor.fetch(Request(url, any_body, leg.cookie))

        response = (
            self._fetched.pop(first, None) or (await follow(first, fetch_hop, self._visitor.credentials)).response
        )
        self._note_failure(first, response)
        if response.ok and not may_be_html(response.media_type):
            self._visitor.known.remember(Hop(response))
        return response

    def _note_problem(self, url: str, response: Response, sitemap: sitemaps.Sitemap, *, is_top: bool) -> None:
        if response.skipped == "excluded" or sitemap.problem is None:
            return
        # A stale line in robots.txt hides nothing, and a folder's pages are read whether or not they are listed.
        is_stale = is_top and (response.status in GONE_STATUSES or (response.ok and _is_absent(response, sitemap)))
        if is_stale or not self._plan.starts.site.is_remote:
            self._problems.append(f"The sitemap {response.url} was not read whole: {sitemap.problem}.")
            self._warn(self._problems[-1])
        else:
            self._unread.append((url, sitemap.problem))

    def _add(self, url: str) -> None:
        self._listed += 1
        self._note_host(url)
        placement = self._scope.place(urls.without_fragment(url))
        if not placement.in_scope:
            self._elsewhere[urls.split(placement.url)[1]] += 1
        elif self._starts or self._scope.under_start(placement.url):
            self._frontier.seed(placement, SeedSource.SITEMAP)
            # The shortest is the likeliest to be a home page.
            if self._starts and not placement.skipped:
                self._listed_start = min(self._listed_start or placement.url, placement.url, key=len)

    def _note_host(self, url: str) -> None:
        host = urls.split(url)[1]
        self._host_counts[host] += 1
        if host not in self._first_urls and len(self._first_urls) < _MAX_NOTED_HOSTS:
            self._first_urls[host] = urls.without_credentials(url)

    def _lists_no_page(self) -> str:
        subject = f"The sitemap {self._starts[0]} lists no page to read"
        if self._elsewhere:
            return Phrase("{}: its URLs are {} Or start from a page.", subject, self._where_else())
        cause = " ({}: {})".format(*self._unread[0]) if self._unread else ""
        return f"{subject}{cause}. Start from a page."

    def _where_else(self) -> str:
        host = next(iter(self._elsewhere))
        fix = Phrase(" If that is this site, add {--alias =}.", host) if "alias" in self._plan.options else ""
        return Phrase("elsewhere, as on {}.{}", host, fix)

    def _warn_of_omissions(self, usual_url: str) -> None:
        if self._elsewhere:
            left_out = f"Left out {self._elsewhere.total():,} of the sitemap's {self._listed:,} URLs"
            self._warn(Phrase("{}, which are {}", left_out, self._where_else()))
        elif not self._listed and self._plan.option("all") is False:  # the user wrote --sitemap
            self._warn(Phrase("Found no sitemap in robots.txt or at {}. Name one with {--sitemap URL}.", usual_url))


def _is_absent(response: Response, sitemap: sitemaps.Sitemap) -> bool:
    """Says whether a response just means that there is no sitemap here: a 404, or the page that every path gets."""
    if response.error or response.temporary or sitemap.pages:
        return False
    return not response.ok or may_be_html(response.media_type)
