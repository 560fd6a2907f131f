"""Tells whether search engines may index a page of a run."""

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.retrieve.robots import RobotsRules
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader

_CRAWLERS = ("*", "Googlebot")


class Indexability:
    """Applies the run's robots.txt, as search engines would, and the pages' own directives."""

    def __init__(self, run: RunReader) -> None:
        self._site = run.site
        self._rules = {name: RobotsRules(run.robots_txt, name) for name in _CRAWLERS} if run.robots_txt else {}

    def disallowed_for(self, url: str) -> str | None:
        """Returns the crawler that robots.txt keeps from one of the site's URLs: `*`, or else `Googlebot`."""
        if not (self._rules and self._site and site_contains(self._site, url)):
            return None
        return next((name for name, rules in self._rules.items() if not rules.allows(url)), None)

    def is_indexable(self, page: StoredDocument) -> bool | None:
        """Tells whether the page may be indexed under its own URL. A format 1 run does not know."""
        if page.facts.robots is None:
            return None
        is_canonical = urls.without_fragment(page.facts.canonical_url or page.url) == urls.without_fragment(page.url)
        return is_canonical and "noindex" not in page.facts.robots and not self.disallowed_for(page.url)
