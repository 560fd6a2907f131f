"""Matches the pages of OLD with those of NEW, by their slugs, titles and texts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from itertools import takewhile
from operator import eq

from link_harvest.audit.compare.names import PageNames, name_of, segments_of, slug_of
from link_harvest.audit.compare.roles import ListingName, PageRoles, first_page, listing_name
from link_harvest.audit.compare.side import ComparedPage, ComparedSite
from link_harvest.audit.compare.similarity import Corpus, Overlap, TextSample, TextSimilarity
from link_harvest.audit.deadline import StopDeadline

MIN_SCORE = 0.5

# The shares of what the text leaves in doubt. Either alone stays under MIN_SCORE; both together pass it.
_TITLE_SHARE, _SLUG_SHARE = 0.4, 0.3
_LISTING_SCORE = 0.7
_LEAST_SHARED = 3  # shingles
_LEAST_MERGED = 20
_MOST = 0.5
_MERGED_SHARE = 0.3  # so little that a page which has only this text goes before one that has it among others

Match = tuple[ComparedPage, float]


class PageMatcher:
    """Knows which pages of the two sides are the same page."""

    def __init__(self, old: ComparedSite, old_roles: PageRoles, new: ComparedSite, deadline: StopDeadline) -> None:
        self.old, self.new, self.old_roles, self.new_roles = old, new, old_roles, PageRoles(new)
        self.check_time = deadline.check
        self.has_profiles = old.has_profiles and new.has_profiles
        # No bound method of this object goes in, so that the two sites are freed as soon as it is.
        readers = (
            partial(_in_time, deadline, side.text if self.has_profiles else side.block_text) for side in (old, new)
        )
        self.similarity = TextSimilarity(*map(Corpus, (old_roles.own_texts(), self.new_roles.own_texts()), readers))

    @cached_property
    def old_names(self) -> PageNames:
        return PageNames(self.old, self.old_roles)

    @cached_property
    def new_names(self) -> PageNames:
        return PageNames(self.new, self.new_roles)

    def have_same_title(self, was: ComparedPage, now: ComparedPage) -> bool:
        return not self.old_names.own_titles(was).isdisjoint(self.new_names.titles(now))

    def best(self, lost: ComparedPage, barred: Collection[str]) -> Match | None:
        """Returns the page of NEW that replaces a lost one, with its score, unless it is at a barred URL."""
        page = self.old_roles.original(lost)
        is_listing = page.id in self.old_roles.listings
        for candidate, score in self._listings_like(page) if is_listing else self._pages_like(page):
            # Of several versions with the same text, the one whose path ends the same.
            versions = self.new_roles.duplicates.get(candidate.id, [])
            usable = [candidate, *(each for each in versions if not (each.canonical_url or "?" in each.url))]
            if usable := [each for each in usable if each.url not in barred]:
                return max(usable, key=lambda each: _shared_end(lost.url, each.url)), round(score, 2)
        return None

    def _pages_like(self, page: ComparedPage) -> Iterable[Match]:
        by_title, by_slug = self._namesakes(page)
        scored = []
        for page_id in dict.fromkeys([*by_title, *by_slug, *self.similarity.candidates(page.id)]):
            candidate, overlap = self.new.pages[page_id], self.similarity.overlap(page.id, page_id)
            doubt = 1 - overlap.closeness if overlap.kept >= _LEAST_SHARED or not overlap.lost else 1
            if self._is_merged_into(page.id, page_id, overlap):
                doubt = min(doubt, 1 - MIN_SCORE - _MERGED_SHARE * (overlap.kept_share - _MOST))
            score = 1 - doubt * (1 - _TITLE_SHARE * (page_id in by_title)) * (1 - _SLUG_SHARE * (page_id in by_slug))
            # A listing may show the whole text, and is still not the page.
            is_listing = page_id in self.new_roles.listings
            if score >= MIN_SCORE and not (is_listing and (listing_name(candidate.url) or page_id not in by_title)):
                scored.append((candidate, score))
        scored.sort(key=lambda match: (-round(match[1], 2), -_shared_end(page.url, match[0].url)))
        return (match for match in scored if self.similarity.rival(page.id, match[0].id) is None)

    def _is_merged_into(self, old_page: int, new_page: int, overlap: Overlap) -> bool:
        """Tells whether a longer page has most of the text. Its sketch may have few shingles of a short one."""
        has_most = overlap.kept_share >= _MOST and overlap.kept >= _LEAST_MERGED
        return has_most and self.similarity.raw_overlap(old_page, new_page).kept >= _LEAST_SHARED

    def _namesakes(self, page: ComparedPage) -> tuple[list[int], list[int]]:
        """Returns the pages of NEW with a title, and with the slug, that no other page of either side has."""

        def holders(names: Iterable[bytes]) -> list[int]:
            own = (name for name in sorted(names) if self.old_names.only_holder(name) is page)
            return [holder.id for holder in map(self.new_names.only_holder, own) if holder]

        return holders(self.old_names.titles(page)), holders([slug_of(page.url)])

    def _listings_like(self, page: ComparedPage) -> Iterable[Match]:
        """Matches by name alone, since the teasers of a listing are the text of other pages."""
        first = self.old.page_at(first_page(page.url)) or page
        for listing, score in self._listings_named(first):
            later = self.new.page_at(listing.url + page.url.removeprefix(first.url)) if first is not page else None
            if later and not self.new.is_home(later.url):
                yield later, score
            if not self.new.is_home(listing.url):
                yield listing, score

    def _listings_named(self, page: ComparedPage) -> Iterable[Match]:
        if name := _comparable(listing_name(page.url)):
            same_kind = self._new_listings.get(name, [])
            ranked = sorted(same_kind, key=lambda each: -_shared_segments(page.url, each.url))
            if len({_shared_segments(page.url, each.url) for each in ranked[:2]}) == len(ranked[:2]) > 0:
                return [(ranked[0], _LISTING_SCORE)]
            if same_kind or name.kind == "date":
                return []
        by_title, by_slug = self._namesakes(page)
        listings = self.new_roles.listings
        both = [(each, _LISTING_SCORE) for each in by_title if each in by_slug and (each in listings or not name)]
        either = [(each, MIN_SCORE) for each in by_title + by_slug if each in listings]
        return [(self.new.pages[each], score) for each, score in both + either]

    @cached_property
    def _new_listings(self) -> dict[ListingName | None, list[ComparedPage]]:
        found = defaultdict(list)
        for page in self.new_roles.ranked:
            if page.id in self.new_roles.listings and first_page(page.url) == page.url and "?" not in page.url:
                found[_comparable(listing_name(page.url))].append(page)
        return found


def _in_time(deadline: StopDeadline, read: Callable[[int], TextSample], page_id: int) -> TextSample:
    deadline.check()
    return read(page_id)


def _comparable(listing: ListingName | None) -> ListingName | None:
    """Drops what generators write in different ways: parent categories, punctuation, and a month's leading zero."""
    if listing is None:
        return None
    name = listing.name.replace("/0", "/") if listing.kind == "date" else listing.name.rpartition("/")[2]
    return ListingName(listing.kind, name_of(name).decode())


def _shared_end(url: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, reversed(segments_of(url)), reversed(segments_of(other)))))


def _shared_segments(url: str, other: str) -> int:
    return -len(set(segments_of(url)) ^ set(segments_of(other)))
