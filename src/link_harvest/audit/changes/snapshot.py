"""Says what one run knows of each URL, in terms that can be compared with another run's."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import Literal

import msgspec

from link_harvest import urls
from link_harvest.audit.changes.noise import without_noise
from link_harvest.audit.changes.passages import Wording, shape_of
from link_harvest.audit.compare.comparison import new_root
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.indexing import Indexability
from link_harvest.model.changes import FieldName, FieldValue
from link_harvest.model.documents import PageText
from link_harvest.model.profiles import PageProfile
from link_harvest.model.records import Occurrence
from link_harvest.model.sites import Site
from link_harvest.store import graph, queries
from link_harvest.store.facts import StoredDocument, Target
from link_harvest.store.reader import RunReader

Fields = dict[FieldName, FieldValue]

_FORMAT_WITH_ALTERNATES = 3


class UrlState(msgspec.Struct, frozen=True):
    """What a URL gave. A `file` is whatever works and is no page; `fields` has only those that the run knows."""

    kind: Literal["page", "file", "redirect", "gone", "failing", "unread"]
    target: Target
    fields: Fields = {}
    document: StoredDocument | None = None  # of a page


class Snapshot:
    """One run of the site."""

    def __init__(self, run: RunReader, site: Site) -> None:
        self.run = run
        self.site = ComparedSite(run, site, new_root(site))
        self._indexability = Indexability(run)

    def pages(self) -> Iterator[StoredDocument]:
        return graph.documents_of_kind(self.run, "page")

    def urls(self) -> Iterator[str]:
        """Yields the URLs of its pages, and those that redirect."""
        yield from (page.url for page in self.site.pages.values() if page.is_read)
        yield from (target.url for target in self.site.targets() if target.outcome.redirects)

    def state(self, url: str) -> UrlState | None:
        """Returns None if the run never met the URL."""
        target = self.site.target(url)
        if target is None:
            return None
        outcome, result = target.outcome, self.site.responses.assess(target)
        is_missing = result.reason == "gone" or self.site.responses.is_soft_404(target)
        if outcome.unknown or (result.state == "unknown" and not outcome.redirects):
            is_barred = result.reason == "robots" and self._indexability.disallowed_for(url)
            if result.reason == "unauthorized":
                return UrlState("failing", target, {"status": outcome.status})
            return UrlState("unread", target, {"indexability": "robots-txt"} if is_barred else {})
        if outcome.redirects and self.site.key(outcome.final_url or "") != target.key:
            # Each further hop is another URL's, whose change is not to be said twice.
            onward = next((hop for hop in self.way_of(target) if self.site.key(hop) != target.key), None)
            return UrlState("redirect", target, {"status": outcome.redirects[0].status, "redirect": onward})
        fields: Fields = {"status": outcome.status, "redirect": None}
        if is_missing or (result.state == "bad" and not outcome.error and (outcome.status or 0) >= 400):
            return UrlState("gone" if is_missing else "failing", target, fields)
        page = self.site.page(outcome)
        if page and page.is_read and outcome.unread != "shell":
            return UrlState("page", target, fields, self.run.document(page.id))
        return UrlState("unread" if page or outcome.unread or outcome.error else "file", target)

    def way_of(self, target: Target) -> list[str]:
        """Returns the URLs of a chain of redirects, with the last even if that gave no response."""
        way, end = [hop.url for hop in target.outcome.redirects], target.outcome.final_url
        if not end and (location := queries.location_of(self.run, way[-1])):
            end = urls.resolve_web(location, way[-1])
        return [*way, urls.without_credentials(end)] if end else way

    def fields(self, state: UrlState) -> Fields:
        """Adds those of its page."""
        page = state.document
        if page is None:
            return state.fields
        fields: Fields = state.fields | {"title": page.facts.title}
        profile = self.profile(page)
        if self.site.has_profiles:
            fields |= {"description": profile.description, "h1": profile.h1}
        fields["canonical"] = page.facts.canonical_url
        if page.facts.robots is not None:
            fields["indexability"] = self._indexability.why_not(page.url, page.facts) or "indexable"
        if self.run.header.format >= _FORMAT_WITH_ALTERNATES:
            fields["hreflang"] = dict(profile.alternates) or None
            fields["formHosts"] = ", ".join(profile.form_hosts) or None
        return fields

    def profile(self, page: StoredDocument) -> PageProfile:
        return self.site.profile(page.id)

    def wording(self, page: StoredDocument) -> Wording | None:
        """Returns None if the run is too old to have the page's text."""
        profile = self.profile(page)
        text = PageText.unpacked(profile.unscripted_text) if profile.unscripted_text else self.run.text(page.id)
        return None if text is None or profile.roles is None else Wording(text.text.split("\n"), profile.roles)

    def links(self, page: StoredDocument) -> list[Occurrence]:
        """Returns the records that lead off the page, but for those that are one of its fields."""
        alternates = {url for _, url in self.profile(page).alternates}
        return [
            link
            for link in self.run.occurrences(page.id)
            if not ("canonical" in link.rel or link.raw_href.startswith(("data:", "blob:")))
            and not (link.element == "link" and link.resolved_url in alternates)
            and not ("prefetch" in link.rel and link.line is None)  # scripts add these as time and scrolling allow
            and not (link.raw_href.startswith("#") and not urls.hash_route(link.raw_href))
        ]

    def aliases(self, page: StoredDocument) -> list[Hashable]:
        """Returns what a page shares with itself under another token: most of its URL, or its path and its text."""
        title, wording = page.facts.title, self.wording(page)
        shape = wording and hash(tuple(map(shape_of, wording.main)))
        return [(without_noise(urls.split(page.url)[2]), title), (urls.path(page.url), title, shape)]

    @cached_property
    def by_alias(self) -> dict[Hashable, str]:
        """The URL of the first page with each alias."""
        found: dict[Hashable, str] = {}
        queried = {urls.path(page.url) for page in self.site.pages.values() if "?" in page.url}
        for page in self.pages():
            for alias in self.aliases(page) if urls.path(page.url) in queried else ():
                found.setdefault(alias, page.url)
        return found

    def lasting_urls(self) -> Iterator[tuple[str, int]]:
        """Yields the URL and depth of each page that a later run can ask for again: those without a token."""
        for page in self.pages():
            is_copy = "?" in page.url and self.by_alias[self.aliases(page)[1]] != page.url
            if without_noise(page.url) == page.url and not is_copy:
                yield page.url, page.depth

    def original_of(self, page: StoredDocument) -> str:
        """Returns the URL of the page of which this one is a copy, by its canonical URL or its file; or its own."""
        named = self.site.page_at(page.facts.canonical_url) if page.facts.canonical_url else None
        original = named.id if named else page.id
        twin = self.site.pages.get(self._indexability.twins.get(original, original))
        return twin.url if twin else page.url


def rebasing(old: Site, new: Site) -> tuple[Callable[[str], str], Callable[[str], str]]:
    """Returns the functions that give an old URL's counterpart on NEW, and a new URL's on OLD."""
    roots = before, after = new_root(old), new_root(new)
    typed = [urls.origin(site.start_hops[0]) for site in (old, new) if site.start_hops]
    # A start that now leads to another site is a change, and no new place for every page.
    is_diverted = len(typed) == 2 and typed[0] == typed[1] and urls.site_name(before) != urls.site_name(after)
    if is_diverted or before.startswith(after) or after.startswith(before):
        return str, str
    return partial(_rebased, *roots), partial(_rebased, *reversed(roots))


def _rebased(source: str, target: str, url: str) -> str:
    for before, after in ((source, target), (urls.origin(source) + "/", urls.origin(target) + "/")):
        if url.startswith(before):
            return after + url[len(before) :]
    return url
