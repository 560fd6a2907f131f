"""Reviews a crawl's results in commit order, and gives those in doubt a last try."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from link_harvest.assess.assessment import Reason, assess_response
from link_harvest.crawl.health.symptoms import Observation
from link_harvest.crawl.health.walls import Observe, WallDetector
from link_harvest.crawl.scope import Scope
from link_harvest.limits import MAX_RETRY_AFTER_SECONDS
from link_harvest.model.coverage import GapCause
from link_harvest.retrieve.monitor import HostMonitor
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import SeedSource, Target
from link_harvest.store.unknown import UNCONFIRMED, UnknownResults, UnknownUrl

# On a site where other failures have passed, one more failure proves little.
_TRIES_ON_A_FLAKY_SITE = 6
_MAX_ROUNDS = 9
_TRIES_AT_ONCE = 16
_MAX_CHANGES_PER_URL = 2
_CAUSES: dict[Reason, GapCause] = {"robots-unread": "robots", "throttled": "throttled"}


class SiteHealth:
    """Reviews the results of one crawl in commit order, and gives those in doubt a last try at its end.

    `changes` counts, over all the crawls of a run, how often a URL's last try differed from its result.
    """

    def __init__(
        self,
        scope: Scope,
        monitor: HostMonitor | None,
        unknown: UnknownResults,
        observe: Observe,
        changes: Counter[str],
        has_credentials: bool,
    ) -> None:
        self.stopped_by: GapCause | None = None
        self._scope = scope
        self._monitor = monitor  # None for a folder, which is never down
        self._unknown = unknown
        self._observe = observe
        self._changes = changes
        self._walls = WallDetector(scope, unknown, observe, has_credentials)
        self._found_wall = False
        self._failed_extras: list[UnknownUrl] = []

    def is_cut_off(self, target: Target, response: Response) -> bool:
        """Says whether the site had stopped by this URL's turn. What the URL gave then depends on timing."""
        if not self._is_site(response.url) and not target.in_scope:
            return False
        if response.skipped == "unavailable":
            self._stop("outage")
        elif response.code == "not-requested" and self._is_site(response.url):
            self._stop("throttled")
        return self.stopped_by is not None

    def review(self, target: Target, seen: Observation) -> GapCause | None:
        """Returns the cause with which a result is to be stored, if it is unknown or in doubt."""
        response = seen.hop.response
        cause = self._cause_of_failure(response)
        if cause == "throttled" and (response.retry_after or 0) > MAX_RETRY_AFTER_SECONDS:
            self._stop(cause)
        # A start URL on another host led here, as it does when it redirects to a provider's sign-in page.
        is_start = target.sources & SeedSource.START and self._is_site(response.url)
        if cause or not (is_start or self._is_site(target.url)):
            return cause
        return self._walls.add(target, seen)

    def note_failure(self, url: str, response: Response) -> None:
        """Takes the response of a sitemap or of the soft-404 probe, whose failure deserves a last try too."""
        if self._cause_of_failure(response):
            self._failed_extras.append(UnknownUrl(url, 0, response.status, response.error))

    def lacks_text(self, *, at_end: bool) -> None:
        """Takes note that the start page lacks the required text. At the end, nothing tells since when it has."""
        if at_end:
            self._unknown.mark_site("required-text")
        else:
            self._stop("required-text")

    @property
    def is_check_due(self) -> bool:
        return self._walls.is_check_due

    async def check(self) -> None:
        self._stop_at_wall(await self._walls.check())

    async def finish(self, *, may_crawl_again: bool) -> bool:
        """Settles the results in doubt. Returns True if one has changed, so that the site must be crawled again."""
        if not self.stopped_by:
            self._stop_at_wall(await self._walls.check_at_end())
        if not self.stopped_by and await self._last_tries(may_crawl_again):
            return True
        if self._monitor and self._monitor.is_stopped:
            self._stop("outage")
        self._unknown.attribute_unconfirmed(self.stopped_by or "unstable")
        if self.stopped_by == "required-text":  # a resumed run may have had nothing left to request
            self._unknown.mark_starts(self.stopped_by)
        if self._found_wall:
            self._unknown.remove_wall_pages()
        return False

    def _is_site(self, url: str) -> bool:
        return self._monitor is not None and self._scope.contains(url)

    def _cause_of_failure(self, response: Response) -> GapCause | None:
        if response.skipped == "local-error":
            return "local-error"
        if not self._is_site(response.url):
            return None
        result = assess_response(response)
        return (
            UNCONFIRMED if result.is_server_failure or response.skipped == "unavailable" else _CAUSES.get(result.reason)
        )

    def _stop(self, cause: GapCause) -> None:
        self.stopped_by = self.stopped_by or cause
        if self._monitor:
            self._monitor.stop()

    def _stop_at_wall(self, cause: GapCause | None) -> None:
        if cause:
            self._found_wall = True
            self._stop(cause)

    async def _last_tries(self, may_crawl_again: bool) -> bool:
        """A failure is the URL's own if it happens again while the site works both before and after."""
        due, clean_rounds = self._failed_extras + self._unknown.due_for_last_try(), 0
        for _ in range(_MAX_ROUNDS):
            if not due or not await self._is_up():
                break
            outages = self._outages()
            causes: dict[UnknownUrl, GapCause | None] = {}
            waiting = iter(due)
            if any(
                await asyncio.gather(*(self._try_each(waiting, causes, may_crawl_again) for _ in range(_TRIES_AT_ONCE)))
            ):
                return True
            if not await self._is_up() or outages != self._outages():
                continue
            clean_rounds += 1
            is_flaky = self._monitor and self._monitor.health.has_recovered and clean_rounds < _TRIES_ON_A_FLAKY_SITE
            due = []
            for url, cause in causes.items():
                if is_flaky and cause is None and url.error != "timeout":
                    due.append(url)
                elif url.target_id is not None:
                    self._unknown.mark([url.target_id], cause)
        return False

    async def _try_each(
        self, waiting: Iterator[UnknownUrl], causes: dict[UnknownUrl, GapCause | None], may_crawl_again: bool
    ) -> bool:
        """Fills in why each URL stays unknown, or None if it failed by itself. Returns True at the first change."""
        for url in waiting:
            response = (await self._observe(url.url, url.depth, False, 0)).hop.response
            cause = self._cause_of_failure(response)
            if response.skipped == "unavailable":
                break
            has_changed = cause is None or (response.status, response.error) != (url.status, url.error)
            if has_changed and may_crawl_again and self._changes[url.url] < _MAX_CHANGES_PER_URL:
                self._changes[url.url] += 1
                for _ in waiting:  # the next crawl requests the rest anyway
                    pass
                return True
            if cause == UNCONFIRMED and url.failed:
                causes[url] = None
            else:
                causes[url] = "unstable" if cause in (None, UNCONFIRMED) else cause
        return False

    async def _is_up(self) -> bool:
        return self._monitor is None or await self._monitor.wait_until_up()

    def _outages(self) -> int:
        return self._monitor.health.outages if self._monitor else 0
