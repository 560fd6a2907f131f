"""Holds the pages that the audit judges, and tells what a search engine finds at a URL."""

from collections import Counter, defaultdict
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import ERROR_PAGE, has_moved
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.deadline import StopDeadline
from link_harvest.audit.indexing import Indexability, header_facts
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import AuditKind
from link_harvest.model.profiles import PageProfile
from link_harvest.model.records import Occurrence
from link_harvest.model.views import NotIndexable
from link_harvest.store import graph
from link_harvest.store.facts import StoredDocument

Obstacle = Literal[NotIndexable, "redirect"]

# Each follows "it", and `{}` is the URL that it leads on to.
_OBSTACLES: dict[Obstacle, str] = {
    "redirect": "redirects to {}",
    "noindex": "is `noindex`",
    "unavailable-after": "is past its `unavailable_after`",
    "robots-txt": "is disallowed by robots.txt",
    "canonical": "has another canonical URL, {}",
}


class Spot(NamedTuple):
    """Where a fault stands: a page, and the index and line of one of its records unless it is the whole page."""

    page: StoredDocument | str
    position: int | None = None
    line: int | None = None

    @property
    def url(self) -> str:
        return self.page if isinstance(self.page, str) else self.page.url


class AuditFault(msgspec.Struct, frozen=True, gc=False):
    """One place of a finding."""

    kind: AuditKind
    url: str
    message: str
    spot: Spot
    cause: str | None = None  # what it shares with the same fault at other URLs; a baseline may hold it
    suggestion: str | None = None


class Arrival(NamedTuple):
    """What a search engine finds at a URL."""

    url: str
    page: StoredDocument | None  # None for a file
    obstacle: Obstacle | None
    onward: str | None  # where its redirect or its canonical link leads


class AuditedSite:
    """The HTML pages of a run, each under one URL."""

    def __init__(self, context: RunContext, settings: FindingSettings, deadline: StopDeadline) -> None:
        self.context, self.run, self._settings, self._deadline = context, context.run, settings, deadline
        self.root = self.run.site.root if self.run.site else ""
        self._references, self._profile = lru_cache(1)(self.run.references), lru_cache(256)(self.run.profile)
        self.index = Indexability(self.run)
        self.pages = {
            page.id: page
            for page in graph.documents_of_kind(self.run, "page")
            if page.id not in context.twins and self._is_content(page)
        }
        reasons = {page.id: set(self.index.reasons(page.url, page.facts)) for page in self.pages.values()}
        counts = Counter(reason for each in reasons.values() for reason in each)
        # A preview is closed as a whole, and is there to show what will be opened.
        self.closed_by = [each for each in ("noindex", "robots-txt") if counts[each] == len(self.pages) > 1]
        self.open = [page for page in self.pages.values() if reasons[page.id] <= {*self.closed_by, "canonical"}]
        self.indexable = [page for page in self.open if "canonical" not in reasons[page.id]]
        self.arrival = cache(self._arrival)

    def _is_content(self, page: StoredDocument) -> bool:
        facts = page.facts
        if facts.source or facts.forwards_to or facts.says_not_found or ERROR_PAGE.search(urls.path(page.url)):
            return False
        # With neither a title nor a link, it is a part for a script, or a file that proves who owns the site.
        is_page = facts.title or facts.heading or page.link_count
        return bool(is_page) and self.context.site.part(page.url).is_browsed

    def is_silenced(self, fault: AuditFault) -> bool:
        """A pattern silences a link by where it leads, and a page by its own URL."""
        page, position, _ = fault.spot
        if position is not None and not isinstance(page, str) and self.references(page.id)[position].ignored:
            return True
        url = fault.spot.url if position is None else fault.url
        return self._settings.ignores_url(url, self.short(url))

    def short(self, url: str) -> str:
        return self.context.short_form(url)

    def profile(self, page: StoredDocument) -> PageProfile:
        self._deadline.check()
        return self._profile(page.id) or PageProfile()

    def translations(self, page: StoredDocument) -> list[str]:
        """Returns the URLs that `hreflang` gives the page, in its head, its headers or a sitemap."""
        return [*(url for _, url in self.profile(page).alternates), *self._listed_translations.get(page.id, ())]

    @cached_property
    def _listed_translations(self) -> dict[int, list[str]]:
        found: defaultdict[int, list[str]] = defaultdict(list)
        for group in self.run.site.sitemap_translations if self.run.site else ():
            self._deadline.check()
            for arrival in map(self.arrival, group):
                if arrival and arrival.page:
                    found[arrival.page.id] += group
        return found

    def references(self, page_id: int) -> list[Occurrence]:
        self._deadline.check()
        return self._references(page_id)

    def _arrival(self, url: str, as_it_is: bool = False) -> Arrival | None:
        """Returns None if the URL was not requested, or fails: a plain check says so already."""
        target = self.index.target(url)
        if target is None or target.outcome.unknown or not (target.outcome.status or target.outcome.redirects):
            return None
        finding = self.context.classifier.finding(target)
        if finding and (finding.severity == "error" or finding.kind == "blocked"):
            return None
        outcome, final = target.outcome, target.outcome.final_url or target.url
        page_id = outcome.document_id and self.context.twins.get(outcome.document_id, outcome.document_id)
        page = self.pages.get(page_id) or self.run.document(page_id) if page_id else None
        facts = page.facts if page else header_facts(outcome)
        # Whether a folder's `/a` is sent on to `/a/` is up to its host.
        redirects = outcome.redirects and (self.context.site.part(url).is_remote or has_moved(target.url, final))
        if redirects or facts.forwards_to:
            return Arrival(target.key, page, "redirect", facts.forwards_to or final)
        reasons = (each for each in self.index.reasons(final, facts) if as_it_is or each not in self.closed_by)
        obstacle = next(reasons, None)
        return Arrival(target.key, page, obstacle, facts.canonical_url if obstacle == "canonical" else None)

    def fault_at(self, arrival: Arrival, kind: AuditKind, lead: str, spot: Spot) -> AuditFault:
        """Words an obstacle. `lead` says what names the URL."""
        assert arrival.obstacle
        why = _OBSTACLES[arrival.obstacle].format(self.short(arrival.onward or ""))
        fault = AuditFault(kind, arrival.url, f"{lead}, but it {why}.", spot, arrival.obstacle)
        onward = self.arrival(arrival.onward) if arrival.onward else None
        return fault if onward and onward.obstacle else replace(fault, suggestion=arrival.onward)
