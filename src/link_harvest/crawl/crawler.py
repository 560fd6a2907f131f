"""Crawls a site breadth first, each level in URL order."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.assessment import assess_response
from link_harvest.crawl.cache import VisitCache
from link_harvest.crawl.files import FileBatches
from link_harvest.crawl.fragments.doubts import find_doubts
from link_harvest.crawl.fragments.probing import FragmentProber
from link_harvest.crawl.health.required_text import RequiredText
from link_harvest.crawl.health.review import SiteHealth
from link_harvest.crawl.health.symptoms import Observation
from link_harvest.crawl.known import KnownResults
from link_harvest.crawl.other_hosts import OtherHostQueues
from link_harvest.crawl.pipeline import Pipeline, task_group
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.previous import PreviousRun
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.recorder import Recorder
from link_harvest.crawl.rendering import FinalPage, Renderer
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME, probe_of
from link_harvest.crawl.soft404.routes import DeadRouteDetector
from link_harvest.crawl.start.site import determine_site, start_error
from link_harvest.crawl.start.sitemap_starts import sitemaps_among
from link_harvest.crawl.start.sitemaps import SitemapSeeder
from link_harvest.crawl.traps.detector import TrapDetector
from link_harvest.crawl.visitor import Visitor
from link_harvest.crawl.visits import Hop, Visit
from link_harvest.errors import BrowserError
from link_harvest.model.outcomes import Progress, ProgressCallback
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.monitor import HostMonitor
from link_harvest.retrieve.response import Response
from link_harvest.retrieve.robots import Robots
from link_harvest.store.database import Database
from link_harvest.store.facts import RenderLog, SeedSource, Target, Unordered
from link_harvest.store.frontier import Frontier
from link_harvest.store.reader import RunReader
from link_harvest.store.saved import SavedResults, needs_healing
from link_harvest.store.unknown import UnknownResults
from link_harvest.store.writer import RunWriter
from link_harvest.workers.parsers import Parsers

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.browser import Browser, Rendering

log = logging.getLogger(__name__)

_ADMISSIONS_PER_YIELD = 2000
_MAX_PASSES = 8
_PROBED_PAGES = 3


class Crawler:
    """Runs one plan. All its state is in the database, so a new Crawler resumes where another stopped.

    If a URL that failed works on its last try, the site is crawled in another pass, in which the good results so far
    stand in for the network.
    """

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
        self._browser = browser
        self._progress = progress
        self._scope = Scope(plan, fetcher.credentials)
        self._robots = Robots(fetcher, obey=not plan.options["ignore_robots"])
        self._reader = DocumentReader(plan, self._scope, parsers, fetcher.credentials)
        self._previous = PreviousRun(plan, self._scope, self._reader, fetcher.credentials)
        self._saved = SavedResults(database)
        self._scope.kept = self._saved.kept
        self._unknown = UnknownResults(database)
        self._monitor = HostMonitor(self._probe_site, is_site=True) if plan.starts.site.is_remote else None
        self._probed: str | None = None
        self._changes: Counter[str] = Counter()
        self._warned: set[str] = set()
        self._done = 0
        self._pipeline: Pipeline | None = None  # of the pass, once that has come to its levels
        self._reported = Progress()

    async def run(self) -> None:
        """Raises StartError if the site cannot be read at all. The run is then as it was at its last checkpoint."""
        try:
            self._parsers.expect(len(self._plan.files))
            if needs_healing(self._database):
                if self._monitor:
                    done = RunReader(self._database).targets("WHERE state = 'done'")
                    self._monitor.remember_failures(t.url for t in done if assess_response(t.outcome).is_server_failure)
                self._saved.start_over(is_resumed=True)
            self._scope.site = self._database.fact(Site)
            for passes_left in reversed(range(_MAX_PASSES)):
                self._begin_pass()
                if self._database.fact(Site):
                    await self._enter_site()
                else:
                    await self._open()
                if passes_left == _MAX_PASSES - 1:
                    await self._require_text(at_end=False)
                await self._crawl()
                if not await self._health.finish(may_crawl_again=passes_left > 0):
                    break
                self._saved.start_over(is_resumed=False)
            if not self._health.stopped_by:
                await self._require_text(at_end=True)
            if self._plan.probes_fragments and not self._health.stopped_by:
                await self._probe_fragments()
            if Needs.MOVES in self._plan.needs:
                from link_harvest.crawl.siblings import probe_siblings

                await probe_siblings(self._database, self._visitor, self._reader)
        finally:
            await self._robots.close()
            if self._monitor:
                await self._monitor.close()

    def keep_fetched(self, time_is_up: Callable[[], bool]) -> None:
        """Commits, after `run` was cancelled, the results that were still waiting for their turn. It requests nothing.

        If the time is too short to put back all that an earlier pass had, the run stays behind its checkpoint.
        """
        database, pipeline = self._database, self._pipeline
        if pipeline and (pipeline.has_results or database.is_behind):
            database.keep(Unordered())
            database.hold_checkpoints = False  # half a step does no harm to a run that will heal
            pipeline.commit_fetched()
            if self._put_back_saved(time_is_up):
                database.is_behind = False
                database.checkpoint()

    def _put_back_saved(self, time_is_up: Callable[[], bool]) -> bool:
        """Commits each saved result to which a way is known, and says whether that came to its end."""
        run, saved, tried = RunReader(self._database), self._saved, set[int]()

        def due() -> list[Target]:
            waiting = run.targets("WHERE state != 'done' AND NOT outside ORDER BY depth, key") if saved.owed else ()
            return [target for target in waiting if target.key in saved.owed and target.id not in tried]

        while True:
            if not (targets := due()):
                self._add_unreached_pages()
                if not (targets := due()):
                    return True
            for target in targets:
                if time_is_up():
                    return False
                tried.add(target.id)
                if visit := self._visitor.known.saved_visit(target.url, target.depth):
                    self._frontier.admit(target.id)
                    self._commit_other(target, visit)

    def _begin_pass(self) -> None:
        self._pipeline = None
        plan, database, scope, reader = self._plan, self._database, self._scope, self._reader
        self._frontier = Frontier(database, scope.place)
        cache = VisitCache(plan.cache, scope, self._fetcher, reader) if plan.cache else None
        known = KnownResults(scope, reader, RunWriter(database), self._saved, cache)
        self._visitor = Visitor(self._fetcher, self._monitor, self._robots, scope, reader, known, self._previous)
        render_log = database.fact(RenderLog) or RenderLog()
        dead_routes = DeadRouteDetector(reader) if Needs.SOFT_404S in plan.needs else None
        self._renderer = Renderer(
            self._browser, self._fetcher, scope, reader, self._visitor.screen, render_log, dead_routes
        )
        self._health = SiteHealth(
            scope, self._monitor, self._unknown, self._observe, self._changes, self._fetcher.credentials.given
        )

    async def _enter_site(self) -> None:
        """Makes sure that robots.txt is not what failed, which for a resumed run no start URL has shown."""
        site = self._scope.site
        assert site
        self._fetcher.treat_as_site(site.root)
        for is_last in (False, True):
            refusal = await self._robots.refusal(site.root)
            if not (refusal and (refusal.temporary or refusal.error)):
                return
            if is_last or not (self._monitor and await self._monitor.wait_until_up()):
                raise start_error(refusal)
            self._robots.forget_failures()

    async def _open(self) -> None:
        plan, scope = self._plan, self._scope
        starts = plan.starts.urls[: plan.options["max_pages"]]
        async with task_group() as tasks:
            started = [tasks.create_task(self._visitor.visit(url, 0)) for url in starts]
        visits = [task.result() for task in started]
        sitemaps = await sitemaps_among(plan, self._visitor, visits)
        if scope.site is None:
            scope.site = determine_site(plan, visits, sitemaps)
            await self._enter_site()
        site, credentials = scope.site, self._fetcher.credentials
        site = replace(site, lost_credentials=credentials.given and not all(map(credentials.reach, site.landings)))
        for url, visit in zip(starts, visits, strict=True):
            # A folder without a home page is still a site, and nothing there links to the start.
            if not (plan.files and visit.chain.response.status == 404):
                has_route = urls.hash_route(url) and plan.options["render"] != "never"
                placement = scope.place(url if has_route else urls.without_fragment(url), wanted=True)
                self._frontier.admit(self._frontier.seed(placement, SeedSource.START))
        for source, seeds in (
            (SeedSource.START, plan.starts.urls[len(starts) :]),
            (SeedSource.FILE, plan.files),
            (SeedSource.ASKED, plan.asked(site) if plan.asked else ()),
        ):
            for url in (*seeds, *self._saved.seeds_from(source)):
                self._frontier.seed(scope.place(url, wanted=True), source)
        earlier = self._saved.site
        if plan.sitemap or sitemaps:
            seeder = SitemapSeeder(
                plan, scope, self._visitor, self._frontier, self._health.note_failure, self._warn, sitemaps.values()
            )
            site = await seeder.seed(site, await self._robots.sitemaps(site.root), self._saved)
        if site.listed_start:
            self._frontier.seed(scope.place(site.listed_start), SeedSource.START)
            visits = [await self._visitor.visit(site.listed_start, 0), *visits]
        if earlier and earlier.robots_txt is not None and self._saved.kept:
            site = replace(site, robots_txt=earlier.robots_txt)  # the one under which the kept pages were indexable
        elif Needs.PROFILES in plan.needs or not plan.options["ignore_robots"]:
            site = replace(site, robots_txt=await self._robots.text(site.root))
        if (
            Needs.SOFT_404S in plan.needs
            and plan.starts.site.may_have_soft_404s
            and not self._database.fact(Soft404Probe)
        ):
            self._database.keep(await self._probe(site.root + PROBE_NAME, [visit.last for visit in visits]))
        self._database.keep(site)
        self._database.checkpoint()

    async def _require_text(self, *, at_end: bool) -> None:
        plan, site = self._plan, self._database.fact(Site)
        if not (plan.required_text and site):
            return

        async def render(url: str, response: Response) -> "Rendering":
            screen, forbidden = self._visitor.screen, self._scope.is_excluded
            return await self._browser().render(self._fetcher, url, response, screen=screen, forbidden=forbidden)

        required = RequiredText(plan, self._visitor, self._parsers, render)
        lacked = await required.lack_at(site.listed_start or plan.starts.urls[0], at_end=at_end)
        self._database.keep(replace(site, lacked_text=lacked))
        if lacked:
            self._health.lacks_text(at_end=at_end)

    async def _probe_fragments(self) -> None:
        run = RunReader(self._database)
        try:
            self._database.keep(await FragmentProber(self._visitor, self._renderer).probe(find_doubts(run)))
        except BrowserError as error:
            self._renderer.do_without_browser(error)
            self._database.keep(replace(run.render_log, browser_missing=True))

    async def _probe(self, url: str, starts: list[Hop]) -> Soft404Probe:
        hop = (await self._visitor.visit(url, 0)).last
        self._health.note_failure(url, hop.response)
        if hop.page and hop.page.facts.obstacle == "shell":
            hop = (await self._rendered(hop)).hop
        start_page = next((each.page for each in starts if each.page), None)
        return await probe_of(url, hop.response, hop.page, start_page, self._reader.read_text)

    async def _rendered(self, hop: Hop, route: str = "") -> FinalPage:
        final = self._renderer.decide(hop, route)
        return final if isinstance(final, FinalPage) else await final

    async def _observe(self, url: str, depth: int, render: bool, retries: int | None) -> Observation:
        self._robots.forget_failures()
        visit = await self._visitor.visit_again(url, depth, retries)
        final = await self._rendered(visit.last, urls.hash_route(url)) if render else None
        return Observation.of(url, visit, final)

    async def _probe_site(self) -> bool:
        """Requests a page that worked earlier: the same one while it works, since one may have died since."""
        assert self._scope.site
        pages = [urls.without_fragment(page.url) for page in self._unknown.latest_good_pages(_PROBED_PAGES)]
        pages = pages or self._scope.site.landings
        self._probed = self._probed or pages[0]
        if await self._visitor.is_served(self._probed):
            return True
        self._probed = pages[(pages.index(self._probed) + 1) % len(pages) if self._probed in pages else 0]
        return False

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)

    async def _crawl(self) -> None:
        frontier = self._frontier
        probe = self._database.fact(Soft404Probe)
        self._reader.rules = replace(self._reader.rules, needs_blocks=bool(probe and probe.blocks))
        self._traps = TrapDetector(self._database, frontier, self._scope) if self._plan.leaves_traps else None
        self._recorder = Recorder(self._database, frontier, self._scope, self._reader, self._saved, self._traps)
        self._done = frontier.admitted - frontier.pending_count()
        assert self._scope.site
        self._parsers.expect(len(self._plan.files))
        # Enough visits to keep every connection and every parser busy at once.
        max_visits = self._fetcher.concurrency(self._scope.site.root) + self._parsers.capacity * 2
        files = None if self._saved.exist else FileBatches.of(self._plan, self._scope, self._reader, self._parsers)
        self._pipeline = Pipeline(
            self._visitor, self._renderer, self._recorder, self._health, max_visits, self._committed, files
        )
        await self._crawl_levels(self._pipeline)
        if self._traps:
            self._traps.describe(at_end=True)

    async def _crawl_levels(self, pipeline: Pipeline) -> None:
        frontier, revisited = self._frontier, self._plan.revisited
        while True:
            async with task_group() as tasks:
                self._others = OtherHostQueues(tasks, self._visitor, self._fetcher.concurrency, self._commit_other)
                await pipeline.run(self._site_targets(frontier.newly_admitted()))
                while (depth := frontier.next_depth()) is not None:
                    await self._admit(depth)
                    await pipeline.run(self._site_targets(frontier.newly_admitted()))
            # What is left are other hosts' URLs that redirect into the site, where they may find more.
            await pipeline.run(frontier.pending())
            self._add_unreached_pages()
            if revisited and self._scope.site and frontier.next_depth() is None:
                for url, depth in revisited(self._scope.site):
                    frontier.add(self._scope.place(url), depth, SeedSource.ASKED)
                revisited = None
            if frontier.next_depth() is None:
                return

    def _add_unreached_pages(self) -> None:
        for url, depth in self._saved.unreached_pages():
            self._frontier.add(self._scope.place(url, wanted=True), depth)

    def _site_targets(self, targets: Iterable[Target]) -> Iterator[Target]:
        """Hands the links to other hosts to their own queues, and yields the rest."""
        for target in targets:
            if target.in_scope or target.sources:
                yield target
            else:
                self._others.add(target)

    def _commit_other(self, target: Target, visit: Visit) -> None:
        if visit.saved:
            self._recorder.commit_saved(target, visit)
        else:
            owned = FinalPage(visit.last) if visit.last.page else None
            self._recorder.commit(target, visit, owned, self._health.review(target, Observation.of(target.url, visit)))
        self._visitor.known.commit(visit)
        self._committed(target)

    def _committed(self, target: Target) -> None:
        self._saved.note_committed(target.key)
        self._database.checkpoint()
        self._done += 1
        total = self._frontier.admitted
        if self._scope.within_depth(target.depth):
            self._parsers.expect(total - self._done - self._others.unfinished)
        if self._progress:
            # A further pass counts from nothing again, but what the earlier ones found is not lost.
            before, done = self._reported, self._done + len(self._saved.owed)
            self._reported = Progress(
                max(before.done, done),
                max(before.total, total, done),
                max(before.pages_read, self._recorder.pages_read),
                target.depth,
                self._current(target).key,
            )
            self._progress(self._reported)

    def _current(self, committed: Target) -> Target:
        """Returns the URL that the crawl now waits for, so that a slow one is named while it is slow."""
        if self._pipeline and self._pipeline.next_due:
            return self._pipeline.next_due
        is_level_done = self._done == self._frontier.admitted and not self._saved.owed
        depth = self._frontier.next_depth() if is_level_done else None
        return committed if depth is None else next(self._frontier.waiting(depth))

    async def _admit(self, depth: int) -> None:
        """Gives a level's URLs their places under the cap, before any of them is requested.

        Of those that may be in a trap it takes only a few. The rest wait for the level's next turn.
        """
        own, self._database.hold_checkpoints = 0, True
        if self._traps:
            self._traps.begin_turn()
        for number, target in enumerate(self._frontier.waiting(depth), 1):
            needs_request = target.in_scope and not self._saved.has(target.key)
            refusal = await self._robots.refusal(target.url) if needs_request else None
            # A robots.txt that could not be read may yet allow the URL, so that one is admitted, and reviewed.
            if refusal and refusal.skipped and not refusal.temporary:
                self._frontier.skip(target.id, refusal.skipped, refusal.detail)
            elif self._traps and not self._traps.may_request(target):
                pass
            elif self._frontier.admitted < self._plan.options["max_pages"] or target.key in self._saved.kept:
                self._frontier.admit(target.id)
                own += target.in_scope
            else:
                self._frontier.skip(target.id, "max-pages")
            if number % _ADMISSIONS_PER_YIELD == 0:
                await asyncio.sleep(0)
        if self._traps:
            self._traps.describe()
        self._database.hold_checkpoints = False
        if self._scope.within_depth(depth):
            self._parsers.expect(own)
        self._database.checkpoint()
