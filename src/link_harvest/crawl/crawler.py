"""Crawls a site breadth first, each level in URL order."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.pipeline import Pipeline, task_group
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.recorder import Recorder
from link_harvest.crawl.rendering import FinalPage, Renderer
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME, blocks_of, echoes_of
from link_harvest.crawl.soft404.routes import DeadRouteDetector
from link_harvest.crawl.start.site import determine_site
from link_harvest.crawl.start.sitemaps import seed_from_sitemaps
from link_harvest.crawl.visitor import Hop, Visitor
from link_harvest.model.outcomes import Progress, ProgressCallback
from link_harvest.retrieve.fetcher import SITE_CONNECTIONS, Fetcher
from link_harvest.retrieve.robots import Robots
from link_harvest.store.database import Database
from link_harvest.store.facts import RenderLog, SeedSource, Site, Soft404Probe, Target
from link_harvest.store.frontier import Frontier
from link_harvest.store.writer import RunWriter
from link_harvest.workers.parsers import Parsers

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.browser import Browser

_ADMISSIONS_PER_YIELD = 2000


class Crawler:
    """Runs one plan. All its state is in the database, so a new Crawler resumes where another stopped."""

    def __init__(
        self,
        plan: Plan,
        database: Database,
        fetcher: Fetcher,
        parsers: Parsers,
        browser: Callable[[], "Browser"],
        progress: ProgressCallback | None = None,
    ) -> None:
        self._plan = plan
        self._database = database
        self._fetcher = fetcher
        self._parsers = parsers
        self._progress = progress
        self._scope = Scope(plan)
        self._robots = Robots(fetcher, obey=not plan.options["ignore_robots"])
        self._reader = DocumentReader(plan, self._scope, parsers)
        self._frontier = Frontier(database, self._scope.place)
        self._visitor = Visitor(fetcher, self._robots, self._scope, self._reader, RunWriter(database))
        render_log = database.fact(RenderLog) or RenderLog()
        dead_routes = DeadRouteDetector(self._reader) if plan.probe else None
        self._renderer = Renderer(
            browser, fetcher, self._scope, self._reader, self._visitor.screen, render_log, dead_routes
        )
        self._pending = 0

    async def run(self) -> None:
        try:
            self._scope.site = self._database.fact(Site) or await self._open()
            self._fetcher.treat_as_site(self._scope.site.root)
            await self._crawl_levels()
        finally:
            await self._robots.close()

    async def _open(self) -> Site:
        plan, scope = self._plan, self._scope
        starts = plan.starts.urls[: plan.options["max_pages"]]
        async with task_group() as tasks:
            visits = [tasks.create_task(self._visitor.visit(url, 0)) for url in starts]
        site = scope.site = determine_site(plan, [visit.result() for visit in visits])
        for url, visit in zip(starts, visits, strict=True):
            # A folder without a home page is still a site, and nothing there links to the start.
            if not (plan.files and visit.result().chain.response.status == 404):
                typed = (
                    url if urls.hash_route(url) and plan.options["render"] != "never" else urls.without_fragment(url)
                )
                self._frontier.admit(self._frontier.seed(scope.place(typed, wanted=True), SeedSource.START))
        for source, seeds in (
            (SeedSource.START, plan.starts.urls[len(starts) :]),
            (SeedSource.FILE, plan.files),
            (SeedSource.ASKED, plan.asked(site) if plan.asked else ()),
        ):
            for url in seeds:
                self._frontier.seed(scope.place(url, wanted=True), source)
        if plan.sitemap:
            problems = await seed_from_sitemaps(
                plan, site.root, scope, self._fetcher, self._robots, self._frontier, self._visitor.remember
            )
            site = replace(site, sitemap_problems=problems)
        if plan.probe and not plan.starts.folder:
            self._database.keep(await self._probe(site.root + PROBE_NAME, [visit.result().last for visit in visits]))
        self._database.keep(site)
        self._database.checkpoint()
        return site

    async def _probe(self, url: str, starts: list[Hop]) -> Soft404Probe:
        hop = (await self._visitor.visit(url, 0)).last
        if hop.page and hop.page.facts.obstacle == "shell":
            final = self._renderer.decide(hop)
            hop = (final if isinstance(final, FinalPage) else await final).hop
        response, page = hop.response, hop.page
        start = next((each.page for each in starts if each.page), None)
        return Soft404Probe(
            url=url,
            status=response.status,
            final_url=response.url if response.status else None,
            title=page.facts.title if page else None,
            blocks=blocks_of(page),
            echoes=await echoes_of(response, page, self._reader),
            start_title=start.facts.title if start else None,
            start_blocks=blocks_of(start),
        )

    async def _crawl_levels(self) -> None:
        recorder = Recorder(self._database, self._frontier, self._scope, self._reader)

        def committed(target: Target) -> None:
            self._database.checkpoint()
            self._pending -= 1
            if self._scope.within_depth(target.depth):
                self._parsers.expect(self._pending)
            if self._progress:
                total = self._frontier.admitted
                self._progress(Progress(total - self._pending, total, recorder.pages_read, target.depth))

        # Enough visits to keep every connection and every parser busy at once.
        site_visits = (self._plan.options["concurrency"] or SITE_CONNECTIONS) + self._parsers.capacity * 2
        pipeline = Pipeline(self._visitor, self._renderer, recorder, site_visits=site_visits, committed=committed)
        while True:
            self._pending = self._frontier.pending_count()
            await pipeline.run(self._frontier.pending())
            depth = self._frontier.next_depth()
            if depth is None:
                return
            before = self._frontier.admitted
            await self._admit(depth)
            if self._scope.within_depth(depth):
                self._parsers.expect(self._frontier.admitted - before)
            self._database.checkpoint()

    async def _admit(self, depth: int) -> None:
        """Gives a level's URLs their places under the cap, before any of them is requested."""
        for number, target in enumerate(self._frontier.waiting(depth), 1):
            refusal = await self._robots.refusal(target.url) if target.in_scope else None
            if refusal and refusal.skipped:
                self._frontier.skip(target.id, refusal.skipped, refusal.detail)
            elif self._frontier.admitted < self._plan.options["max_pages"]:
                self._frontier.admit(target.id)
            else:
                self._frontier.skip(target.id, "max-pages")
            if number % _ADMISSIONS_PER_YIELD == 0:
                await asyncio.sleep(0)
