"""Bundles a run with the objects that look things up in it."""

from functools import cached_property

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.check.fragments import FragmentChecker
from link_harvest.audit.check.suggestions import Suggester
from link_harvest.audit.destinations import ResponseClassifier
from link_harvest.audit.twins import twins_of
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.sites.stored import site_of
from link_harvest.store import queries
from link_harvest.store.reader import RunReader


class RunContext:
    """A run and its lookups. They cache, so everything that judges the run shares them."""

    def __init__(self, run: RunReader) -> None:
        self.run = run
        self.site = site_of(run)
        self.twins = twins_of(run, self.site)
        self.classifier = ResponseClassifier(run)
        self.suggester = Suggester(run)
        self.fragments = FragmentChecker(run, self.site, self.twins, self.suggester)

    @cached_property
    def met_a_sign_in(self) -> bool:
        """Whether one of the site's URLs gave a sign-in page in place of its own."""
        return any(not is_account_route(url) for url in queries.urls_with_sign_in(self.run))

    def is_own(self, url: str) -> bool:
        site = self.run.site
        if site is None or not url.startswith(urls.WEB_SCHEMES):
            return False
        return site_contains(site, url) or not self.site.part(url).is_remote

    def short_form(self, url: str) -> str:
        """Leaves out the origin of one of the site's own URLs."""
        return urls.split(url)[2] if self.is_own(url) else url
