"""Looks up one side of a comparison by URL."""

import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import is_home, site_contains
from link_harvest.audit.compare.similarity import TextSample
from link_harvest.audit.destinations import ResponseClassifier
from link_harvest.limits import MAX_REDIRECTS
from link_harvest.model.outcomes import Outcome, Redirect
from link_harvest.model.profiles import PageProfile
from link_harvest.model.sites import Site
from link_harvest.page.sketch import hashes_of
from link_harvest.store import queries
from link_harvest.store.facts import Target
from link_harvest.store.reader import RunReader
from link_harvest.text.words import is_not_found_notice


class ComparedPage(msgspec.Struct, frozen=True, gc=False):
    """The facts of a page that a comparison uses."""

    id: int
    url: str
    title: str | None
    says_not_found: bool  # in its title or heading, whatever else it has
    canonical_url: str | None  # only if it is another URL
    robots: tuple[str, ...]
    refresh_url: str | None  # where it forwards to, if it has little else
    is_read: bool  # for its links too, not only for its ids
    unavailable_after: str | None = None


class ComparedSite:
    """The pages and URLs of a run, under the root that the comparison uses."""

    def __init__(self, run: RunReader, site: Site, root: str) -> None:
        self.run = run
        self.site = site
        self.root = root
        self.responses = ResponseClassifier(run)
        self._read_profile = lru_cache(maxsize=16)(run.profile)
        self.pages = {
            each.id: ComparedPage(
                each.id,
                each.url,
                each.facts.title,
                is_not_found_notice(each.facts.title) or is_not_found_notice(each.facts.heading),
                None if each.facts.canonical_url == each.url else each.facts.canonical_url,
                each.facts.robots or (),
                onward if (onward := each.facts.forwards_to) and self.key(onward) != self.key(each.url) else None,
                each.kind == "page",
                each.facts.unavailable_after,
            )
            for each in queries.pages_and_glimpses(run)
        }
        # Where a redirect ends is a URL too, whether or not a link names it. Each has the id of one that leads there.
        self._redirect_ends: dict[str, int] = {}
        for target in queries.own_targets(run):
            end = target.outcome.final_url
            if end and target.outcome.redirects and not self._find(key := self.key(end)):
                self._redirect_ends[key] = target.id

    def key(self, url: str) -> str:
        return urls.fetch_key(url, self.run.header.options.get("drop_param", ()))[0] + urls.hash_route(url)

    def targets(self) -> Iterator[Target]:
        """Yields the site's own URLs."""
        found = chain(queries.own_targets(self.run), map(self._redirect_end, self._redirect_ends))
        return (self._followed(self._compacted(target)) for target in found if target.in_scope)

    def target(self, url: str) -> Target | None:
        """Returns None if the run never met the URL."""
        target = self._find(self.key(url))
        return self._followed(target) if target else None

    def _find(self, key: str) -> Target | None:
        """Reads a target from the run each time, since those of a large site would not fit in memory."""
        if key in self._redirect_ends:
            return self._compacted(self._redirect_end(key))
        stored = next(self.run.targets("WHERE key = ? AND outside = 0", key), None)
        return self._compacted(stored) if stored else None

    def _redirect_end(self, key: str) -> Target:
        source = self.run.target(self._redirect_ends[key])
        end, arrived = source.outcome.final_url or "", replace(source.outcome, redirects=(), fragment=None)
        return replace(source, key=key, url=end, in_scope=site_contains(self.site, end), outcome=arrived)

    def _compacted(self, target: Target) -> Target:
        """Makes a target share its strings with its page and with other targets, as verdicts keep them."""
        outcome, page = target.outcome, self.page(target.outcome)
        url = page.url if page and page.url == target.url else target.url
        final_url = page.url if page and page.url == outcome.final_url else outcome.final_url
        content_type = outcome.content_type and sys.intern(outcome.content_type)
        outcome = replace(outcome, final_url=url if final_url == url else final_url, content_type=content_type)
        return replace(target, url=url, outcome=outcome)

    def _followed(self, target: Target) -> Target:
        """Follows pages that only forward by meta refresh, as redirects."""
        while (page := self.page(target.outcome)) and (onward := self._forwarded(page)):
            hops = (*target.outcome.redirects, Redirect(page.url, target.outcome.status or 200))
            if len(hops) > MAX_REDIRECTS or hops[-1] in hops[:-1]:
                return replace(target, outcome=Outcome(error="redirect-loop", redirects=hops))
            target = replace(target, outcome=replace(onward.outcome, redirects=hops + onward.outcome.redirects))
        return target

    def _forwarded(self, page: ComparedPage) -> Target | None:
        onward = self._find(self.key(page.refresh_url)) if page.refresh_url else None
        return onward if onward and not onward.outcome.skipped else None

    def holds(self, url: str) -> bool:
        return site_contains(self.site, url) and urls.path(url).startswith(urls.path(self.root))

    def page(self, outcome: Outcome) -> ComparedPage | None:
        return self.pages.get(outcome.document_id or 0)

    def page_at(self, url: str) -> ComparedPage | None:
        """Returns the page that a URL of the site leads to."""
        target = self.target(url)
        return self.page(target.outcome) if target and succeeded(target.outcome) else None

    @cached_property
    def home(self) -> ComparedPage | None:
        return next((page for page in self.pages.values() if page.url in self.site.landings), None)

    @cached_property
    def has_profiles(self) -> bool:
        """Whether the run has a profile of each page."""
        return "profiles" not in self.run.lacks

    def profile(self, page_id: int) -> PageProfile:
        return self._read_profile(page_id) or PageProfile()

    def text(self, page_id: int) -> TextSample:
        return TextSample(hashes_of(self.profile(page_id).sketch)) if self.has_profiles else self.block_text(page_id)

    def block_text(self, page_id: int) -> TextSample:
        return TextSample.of_blocks(self.blocks(page_id))

    def blocks(self, page_id: int) -> dict[int, int]:
        return dict(self.run.blocks(page_id))

    def is_home(self, url: str | None) -> bool:
        return url is not None and site_contains(self.site, url) and is_home(url, self.site)

    def works(self, target: Target) -> bool:
        is_dead = self.responses.is_soft_404(target) or self.is_catch_all_redirect(target)
        return succeeded(target.outcome) and not (target.outcome.challenge or target.outcome.unknown or is_dead)

    def is_catch_all_redirect(self, target: Target) -> bool:
        """Tells whether the URL redirects to where any unknown path is: home, as a rule, or a sign-in form."""
        end, probe = target.outcome.final_url, self.run.probe
        if not (target.outcome.redirects and end and probe and probe.final_url) or self.is_home(target.url):
            return False
        return urls.path(probe.final_url) == urls.path(end) and urls.path(end).strip("/") != urls.path(
            target.url
        ).strip("/")


def succeeded(outcome: Outcome) -> bool:
    """Tells whether the response is a 2xx. A page that is too large for us to read is still there."""
    return 200 <= (outcome.status or 0) < 300 and outcome.error in (None, "too-large")
