"""Decides whether a permanent redirect ends on the page that a link meant."""

import re
from collections import defaultdict
from functools import cached_property

from link_harvest import urls
from link_harvest.assess.places import ERROR_PAGE, is_home
from link_harvest.audit.destinations import ResponseClassifier
from link_harvest.crawl.siblings import has_moved_permanently, place_of
from link_harvest.model.records import Occurrence
from link_harvest.page.html.walls import mentions_signing_in
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.patterns import lazy_pattern
from link_harvest.store import queries
from link_harvest.store.facts import SiblingProbes, Target
from link_harvest.store.reader import RunReader
from link_harvest.text.words import SAYS_NOT_FOUND, TITLE_SAYS_GONE

# How servers put a visitor's session into a path: `;jsessionid=…`, and ASP.NET's `/(S(…))/`.
_PATH_PARAMETER = lazy_pattern(r"(?:;|%3B)[^/;]+|\([A-Z]\(\w+\)\)", re.IGNORECASE)


class RedirectJudge:
    """Judges the redirects of one run."""

    def __init__(self, run: RunReader, classifier: ResponseClassifier) -> None:
        self._classifier = classifier
        self._run = run
        self._probes = run.database.fact(SiblingProbes) or SiblingProbes()

    def doubt(self, target: Target, link: Occurrence) -> str | None:
        """Returns the reason why the redirect's end may not replace the link, or None if it certainly may."""
        outcome, final = target.outcome, target.outcome.final_url or ""
        if outcome.cached:
            return "the redirect was taken from the cache. Leave out --cache"
        if not has_moved_permanently(outcome) or (target.url.startswith("https:") and not final.startswith("https:")):
            return "the redirect is partly temporary, or leaves its host or https"
        # Another spelling, such as one with a dropped parameter, may lead elsewhere.
        if urls.split(urls.without_fragment(link.resolved_url or ""))[2] != urls.split(target.url)[2]:
            return "another spelling of the link was requested"
        if not _parameters(final) <= _parameters(target.url):
            return "the redirect adds a parameter, which may be one visitor's"
        if self._ends_on_stand_in(target, final):
            return "the redirect ends on the home page, an error page or a wall"
        is_respelled = place_of(target.url) == place_of(final)
        if target.id in self._probes.gone or (not is_respelled and self._title_says_gone(target)):
            return "the redirect ends on a page that says that its subject is gone"
        if target.id in self._probes.shared or (not is_respelled and len(self._sources[place_of(final)]) > 1):
            return "other URLs, real or made up, lead to the same page as the redirect"
        if target.id not in self._probes.own:
            return "the run does not show where a made-up URL beside the redirected one leads"
        return None

    def _ends_on_stand_in(self, target: Target, final: str) -> bool:
        site, document_id = self._run.site, target.outcome.document_id
        if not site or is_home(final, site) or is_account_route(final) or ERROR_PAGE.search(urls.path(final)):
            return True
        if self._classifier.assess(target).state != "good":
            return True
        if document_id is None:
            return False
        facts = self._run.document(document_id).facts
        if facts.wall or facts.obstacle in ("consent", "challenge") or SAYS_NOT_FOUND.search(facts.title or ""):
            return True
        # An article may be about errors or about signing in, and a link that is only respelled leads there already.
        titles = "" if place_of(target.url) == place_of(final) else f"{facts.title or ''} {facts.heading or ''}"
        return bool(SAYS_NOT_FOUND.search(titles)) or mentions_signing_in(titles)

    def _title_says_gone(self, target: Target) -> bool:
        facts = self._run.document(target.outcome.document_id).facts if target.outcome.document_id else None
        return bool(facts and any(TITLE_SAYS_GONE.search(text or "") for text in (facts.title, facts.heading)))

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """The different URLs that are redirected to each page."""
        sources: dict[str, set[str]] = defaultdict(set)
        for target in queries.redirected_targets(self._run):
            start, end = place_of(target.url), place_of(target.outcome.final_url or target.url)
            sources[end] |= {start} - {end}
        return sources


def _parameters(url: str) -> set[str]:
    return urls.query_pairs(url).union(_PATH_PARAMETER.findall(urls.path(url)))
