"""Tells whether search engines may index a URL of a run, and why not."""

from collections.abc import Iterator
from functools import cached_property

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.twins import twins_of
from link_harvest.model.documents import PageFacts
from link_harvest.model.outcomes import Outcome
from link_harvest.model.views import NotIndexable
from link_harvest.retrieve.robots import RobotsRules
from link_harvest.sites.stored import site_of
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target
from link_harvest.store.reader import RunReader
from link_harvest.text.search_headers import directives_of, relations_of


class Indexability:
    """Applies the run's robots.txt, as Google would, and the pages' own directives."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self._rules = {name: RobotsRules(run.robots_txt, name) for name in ("*", "Googlebot") if run.robots_txt}

    @cached_property
    def twins(self) -> dict[int | None, int]:
        return twins_of(self._run, site_of(self._run))

    def why_not(self, url: str, facts: PageFacts) -> NotIndexable | None:
        """Returns the first reason why a page, or a file with its `header_facts`, is not indexed under its URL."""
        return next(self.reasons(url, facts), None)

    def reasons(self, url: str, facts: PageFacts) -> Iterator[NotIndexable]:
        if "noindex" in (facts.robots or ()):
            yield "noindex"
        if facts.unavailable_after and facts.unavailable_after <= self._run.header.started:
            yield "unavailable-after"
        if self.disallowed_for(url):
            yield "robots-txt"
        if facts.canonical_url and not self.is_same_page(facts.canonical_url, url):
            yield "canonical"

    def is_indexable(self, page: StoredDocument) -> bool | None:
        """A format 1 run does not know."""
        return None if page.facts.robots is None else not self.why_not(page.url, page.facts)

    def disallowed_for(self, url: str) -> str | None:
        """Returns whom robots.txt keeps from one of the site's URLs, if Googlebot: `*` for all, or `Googlebot`."""
        site = self._run.site
        if not (self._rules and site and site_contains(site, url)) or self._rules["Googlebot"].allows(url):
            return None
        return "Googlebot" if self._rules["*"].allows(url) else "*"

    def is_same_page(self, named: str, url: str) -> bool:
        """Tells whether a URL ends on the page at `url`: by redirects, or as another URL of the same file."""
        named, url = urls.without_fragment(named), urls.without_fragment(url)
        if named == url:
            return True
        if page := self._pages.get(named):
            return page == self._pages.get(url)
        target = self.target(named)
        return target is not None and target.outcome.final_url == url

    @cached_property
    def _pages(self) -> dict[str, int]:
        """Every page of a site may name itself by another URL, and one query for all is the cheaper."""
        pages = {url: page for url, page, _ in queries.links_to_own_documents(self._run)}
        pages |= {url: page for page, url, _ in queries.page_urls(self._run)}
        return {url: self.twins.get(page, page) for url, page in pages.items()}

    def target(self, url: str) -> Target | None:
        """Returns None if the run never met the URL."""
        url = urls.without_fragment(url)
        return queries.target_for_link(self._run, url) or next(queries.targets_with_key(self._run, url), None)


def header_facts(outcome: Outcome) -> PageFacts:
    """Returns what the headers say of a file that was not parsed, such as a PDF."""
    robots, unavailable_after = directives_of((outcome.robots_tag or "").split("\n"))
    named = (each.href for each in relations_of(outcome.link_header) if "canonical" in each.rel)
    canonical = next((urls.resolve_web(href, outcome.final_url) for href in named), None)
    return PageFacts(robots=robots, unavailable_after=unavailable_after, canonical_url=canonical)
