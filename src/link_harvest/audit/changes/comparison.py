"""Pairs the URLs of two runs of one site, and says which pages were changed, added and removed."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property

import msgspec

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.changes.differences import PageComparer, PageDifference, records
from link_harvest.audit.changes.folding import fold_copies, fold_listings, fold_moves, fold_templates
from link_harvest.audit.changes.second_look import drop_unsteady
from link_harvest.audit.changes.snapshot import Snapshot, UrlState, rebasing
from link_harvest.audit.coverage import ExplainedGap, find_gaps, old_site_gaps
from link_harvest.model.changes import Change, FieldChange, FieldName, PageChange, SiteWideChange
from link_harvest.model.records import Occurrence
from link_harvest.sites.stored import site_of
from link_harvest.store import graph, queries
from link_harvest.store.facts import SeedSource

_ORDER: tuple[Change, ...] = ("changed", "added", "removed")
_OF_A_WHOLE_PAGE: tuple[FieldName, ...] = ("status", "title")


class SiteChanges(msgspec.Struct, frozen=True):
    """What differs between two runs."""

    pages: list[PageChange] = []
    site_wide: list[SiteWideChange] = []
    new_hosts: dict[str, str] = {}  # each with the URL of a page that names it
    compared: int = 0
    not_compared: list[str] = []  # the pages of one run that the other could not read


class _Side:
    """One run, and what follows from the other's not having met one of its URLs."""

    def __init__(self, own: Snapshot, other: Snapshot, to_other: Callable[[str], str]) -> None:
        self._own, self._other, self._to_other = own, other, to_other

    def is_absent_from_other(self, state: UrlState) -> bool:
        """Says whether the other run would have met the page, had it been there."""
        assert state.document
        options, url = self._other.run.header.options, state.document.url
        unsought = SeedSource.ASKED
        if self._other.run.header.command == "crawl" and not (options.get("sitemap") or options.get("all")):
            unsought |= SeedSource.SITEMAP | SeedSource.FILE
        is_sought = self._other.site.holds(self._to_other(url)) and not state.target.sources & unsought
        return is_sought and self._is_other_whole and url not in self._hidden

    @cached_property
    def _is_other_whole(self) -> bool:
        """What a page that stayed empty hides is known by name."""
        causes = {each.gap.cause for each in find_gaps(self._other.run)}
        return causes <= {"shell"} and not self._other.run.header.partial

    @cached_property
    def _hidden(self) -> set[str]:
        """The pages behind those that the other run met and could not read. A folder's are all known."""
        if not site_of(self._other.run).is_remote:
            return set()
        own, met = self._own, {}
        for page in own.site.pages.values():
            state = self._other.state(self._to_other(page.url))
            met[page.url] = state and state.kind
        waiting = [page for page in own.site.pages.values() if met[page.url] in ("unread", "failing")]
        hidden = set()
        for page in waiting:
            for url in {link.resolved_url for link in own.run.references(page.id) if link.resolved_url}:
                if (linked := own.site.page_at(url)) and not met[linked.url] and linked.url not in hidden:
                    hidden.add(linked.url)
                    waiting.append(linked)
        return hidden


class ChangeFinder:
    """Compares two runs. `differences` may be given a second look before `conclude`."""

    def __init__(self, old: Snapshot, new: Snapshot, ignored: Sequence[str], ignored_text: Sequence[str]) -> None:
        self._old, self._new = old, new
        self._to_new, self._to_old = rebasing(old.site.site, new.site.site)
        self._comparer = PageComparer(old, new, self._to_new, ignored_text)
        self._sides = _Side(old, new, self._to_new), _Side(new, old, self._to_old)
        self._ignored = [re.compile(pattern) for pattern in ignored]
        self._compared = 0
        self._not_compared: list[str] = []
        self._hosts: dict[str, str] = {}
        self.differences: list[PageDifference] = []

    def urls(self) -> list[str]:
        """Returns, as NEW has them, the URLs to `compare`."""
        found = {self._new.site.key(url): url for url in (*map(self._to_new, self._old.urls()), *self._new.urls())}
        return sorted(url for url in found.values() if not self._is_ignored(url))

    def compare(self, url: str) -> None:
        was, now = self._old.state(self._to_old(url)), self._new.state(url)
        if now and now.kind == "redirect":
            known = self._old.way_of(was.target) if was and was.kind == "redirect" else []
            self._note_hosts(url, (hop for hop in self._new.way_of(now.target) if hop not in known))
        if found := self._difference(url, was, now):
            found.added = [link for link in found.added if not self._is_ignored(link.resolved_url)]
            found.removed = [link for link in found.removed if not self._is_ignored(link.resolved_url)]
            self._note_hosts(url, (link.resolved_url for link in found.added))
            if now and now.document and found.fields.keys() & {"canonical", "hreflang"}:
                profile = self._new.profile(now.document)
                self._note_hosts(url, (*profile.canonicals, *(named for _, named in profile.alternates)))
            if now and now.document and (found.change == "added" or "formHosts" in found.fields):
                self._note_hosts(url, (f"https://{host}/" for host in self._new.profile(now.document).form_hosts))
            self.differences.append(found)

    def _difference(self, url: str, was: UrlState | None, now: UrlState | None) -> PageDifference | None:
        before, after = was and was.document, now and now.document
        if was is None and now and after:
            same, twin = map(self._old.by_alias.get, self._new.aliases(after))
            if twin and not same:
                return None
            was = self._old.state(same) if same else None
        elif now is None and before and any(map(self._new.by_alias.get, self._old.aliases(before))):
            return None
        if now and after and (was.kind == "gone" if was else self._sides[1].is_absent_from_other(now)):
            return self._added(url, was, now)
        if was and before and (now.kind == "gone" if now else self._sides[0].is_absent_from_other(was)):
            return self._removed(url, was, now)
        found = self._comparer.compare(url, was, now) if was and now else None
        if was and was.document and after:
            self._compared += 1
        elif (before or after) and not found:
            self._not_compared.append(url)
        return found

    def _added(self, url: str, was: UrlState | None, now: UrlState) -> PageDifference:
        page = now.document
        assert page
        found = PageDifference(url, "added", self._presence(was, now), self._new.original_of(page))
        found.added = records(filter(self._is_own, self._comparer.links(self._new, page)), page)
        return found

    def _is_own(self, link: Occurrence) -> bool:
        """Tells a new page's own links, and any to a new host, from those of its template."""
        return link.in_content or bool(link.resolved_url and urls.hostname(link.resolved_url) not in self._known_hosts)

    @cached_property
    def _known_hosts(self) -> set[str]:
        posted_to = (host for page in self._old.pages() for host in self._old.profile(page).form_hosts)
        return {*map(urls.hostname, queries.named_urls(self._old.run)), *posted_to, self._new.site.site.host}

    def _removed(self, url: str, was: UrlState, now: UrlState | None) -> PageDifference:
        assert was.document
        return PageDifference(
            url, "removed", self._presence(was, now), self._to_new(self._old.original_of(was.document))
        )

    def _presence(self, was: UrlState | None, now: UrlState | None) -> dict[FieldName, FieldChange]:
        before, after = self._old.fields(was) if was else {}, self._new.fields(now) if now else {}
        values = {name: FieldChange(before.get(name), after.get(name)) for name in _OF_A_WHOLE_PAGE}
        return {name: each for name, each in values.items() if each.old != each.new}

    def look_again(self, again: Snapshot, pages: Container[str]) -> None:
        drop_unsteady((each for each in self.differences if each.url in pages), self._old, self._new, again)

    def conclude(self) -> SiteChanges:
        if self._comparer.has_resources:
            for sheet in graph.documents_of_kind(self._new.run, "stylesheet"):
                self._note_hosts(sheet.url, (link.resolved_url for link in self._new.run.references(sheet.id)))
        key = self._comparer.identity
        differences = fold_copies(self.differences, key)
        fold_moves(differences, self._comparer.destination)
        site_wide = fold_templates(differences, self._compared, key)
        fold_listings(differences, self._comparer.address_of)
        return SiteChanges(
            sorted((each.row() for each in differences if each), key=lambda row: _ORDER.index(row.change)),
            site_wide,
            {host: self._hosts[host] for host in sorted(self._hosts.keys() - self._known_hosts)},
            self._compared,
            self._not_compared,
        )

    def gaps(self) -> list[ExplainedGap]:
        """Returns NEW's gaps. A URL that fails is one only if it hides a page that OLD has."""

        def was_read(url: str) -> bool:
            return self._old.site.page_at(self._to_old(url)) is not None and not self._is_ignored(url)

        return old_site_gaps(self._new.run, (), was_read)

    def _note_hosts(self, page: str, named: Iterable[str | None]) -> None:
        for url in named:
            if url and not self._is_ignored(url):
                self._hosts.setdefault(urls.hostname(url), page)

    def _is_ignored(self, url: str | None) -> bool:
        """As in a check, a pattern may also name one of the site's own URLs from its path on."""
        if not (url and self._ignored):
            return False
        spellings = [url, urls.split(url)[2]] if site_contains(self._new.site.site, url) else [url]
        return any(pattern.search(each) for pattern in self._ignored for each in spellings)
