"""Judges whether a URL that works still shows the content that it had."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.compare.matching import PageMatcher
from link_harvest.audit.compare.names import segments_of
from link_harvest.audit.compare.old_urls import OldUrl
from link_harvest.audit.compare.roles import first_page
from link_harvest.audit.compare.side import ComparedPage, succeeded
from link_harvest.audit.compare.similarity import Overlap
from link_harvest.audit.compare.soft404 import ALIKE, HOME_TEXT, Soft404Finder

_HALF = 0.5
_TRACE = 0.2  # a page that keeps less of its text than this has lost it
_LEAST_TEXT = 3  # shingles
_LEAST_LOSS = 12
_SMALL_SAMPLE = 24
_MOST_REWRITTEN_AS_ONE = 4


class PageContent(msgspec.Struct, frozen=True, gc=False):
    """The content that an old URL shows on NEW."""

    text_kept: float | None = None
    stand_in: str | None = None  # what it gives, if that is no content
    other_page: str | None = None  # what it gives, if that is another page's content
    is_changed: bool = False  # over half of its text is gone
    is_same_page: bool = True  # by its text or its title


class ContentJudge:
    """Compares what each old URL shows now with what it showed."""

    def __init__(self, matcher: PageMatcher) -> None:
        self._matcher, self._old, self._new = matcher, matcher.old, matcher.new
        self._soft_404s = Soft404Finder(matcher)

    def judge(self, entries: Iterable[OldUrl]) -> dict[str, PageContent]:
        """Returns, by old URL, the content of those that lead to a page."""
        found = {}
        strays: dict[int, dict[str, int]] = defaultdict(dict)  # by the page that they end on, with their old pages
        for entry in entries:
            target = self._new.target(entry.new_url)
            now = self._new.page(target.outcome) if target and succeeded(target.outcome) else None
            if target is None or now is None:
                continue
            was, redirected = self._old.page(entry.before) if entry.before else None, bool(target.outcome.redirects)
            if was is None or not self._matcher.has_profiles:
                found[entry.old_url] = PageContent(stand_in=self._soft_404s.stand_in(entry, was, now, moved=redirected))
                continue
            content = found[entry.old_url] = self._compare(entry, was, now, redirected=redirected)
            if content.is_changed and not (content.is_same_page or entry.expected_url):
                strays[now.id][entry.old_url] = self._matcher.old_roles.original(was).id
        for url in self._soft_404s.became_alike():
            if not (found[url].stand_in or found[url].other_page):
                found[url] = replace(found[url], stand_in=ALIKE)
        # A few pages may be rewritten as one. Many are only being sent away.
        for group in strays.values():
            for url in group if (count := len(set(group.values()))) > _MOST_REWRITTEN_AS_ONE else ():
                shown = f"none of its text, as do {count - 1:,} other old pages that are sent there"
                found[url] = replace(found[url], other_page=found[url].other_page or shown)
        return found

    def _compare(self, entry: OldUrl, was: ComparedPage, now: ComparedPage, *, redirected: bool) -> PageContent:
        matcher = self._matcher
        overlap = matcher.similarity.overlap(was.id, now.id)
        kept = self._text_kept(was, now, overlap)
        is_listing = was.id in matcher.old_roles.listings
        # Another extension, or a slash more, is still the same place.
        moved = redirected and segments_of(entry.new_url) != segments_of(now.url)
        is_same_page = (kept >= _TRACE and not is_listing) or not moved or matcher.have_same_title(was, now)
        stand_in = other_page = None
        if kept < _HALF or overlap.before < _LEAST_TEXT or now.id in matcher.new_roles.listings:
            stand_in = self._soft_404s.stand_in(entry, was, now, moved=redirected)
        if not stand_in and was is not self._old.home:
            rival = (None if is_listing else self._rival(was, now, kept)) or self._namesake(was, now, kept)
            if rival and rival is self._old.home and not moved:
                stand_in = HOME_TEXT
            elif rival:
                other_page = f"the text of the old {_path(rival)}, and not its own"
            elif not is_same_page:
                other_page = self._misdirection(was, now)
        if not (stand_in or other_page or is_listing) and is_same_page and kept < _HALF:
            stand_in = self._soft_404s.emptiness(was, now, overlap)
        elif not (stand_in or other_page) and is_listing and is_same_page and was is not self._old.home:
            stand_in = self._soft_404s.empty_listing(was, now, overlap)
        is_changed = kept < _HALF and overlap.lost >= _LEAST_LOSS and not is_listing
        return PageContent(round(kept, 2), stand_in, other_page, is_changed, is_same_page)

    def _text_kept(self, was: ComparedPage, now: ComparedPage, overlap: Overlap) -> float:
        if overlap.kept and not overlap.lost:
            return 1.0
        raw = self._matcher.similarity.raw_overlap(was.id, now.id)
        kept = overlap.kept_share if overlap.before >= _LEAST_TEXT else raw.kept_share if raw.before else 1.0
        if raw.before < min(_SMALL_SAMPLE, len(self._old.text(was.id).hashes)):
            # A short page in a very long one is hardly sampled, but its blocks may be there unchanged.
            before, after = self._old.blocks(was.id), self._new.blocks(now.id)
            shared = sum(length for block, length in before.items() if block in after)
            return max(kept if raw.before else 0.0, shared / sum(before.values()))
        return kept

    def _rival(self, was: ComparedPage, now: ComparedPage, kept: float) -> ComparedPage | None:
        """Returns the other old page whose text this is."""
        found = self._matcher.similarity.rival(was.id, now.id) if kept < 1 else None
        if found is None:
            return None
        # Two products may differ in few words. So may two versions of one page, but those have one title.
        rival, have_same_title = self._old.pages[found], self._matcher.have_same_title
        return rival if kept < _HALF or (have_same_title(rival, now) and not have_same_title(was, now)) else None

    def _namesake(self, was: ComparedPage, now: ComparedPage, kept: float) -> ComparedPage | None:
        """Returns the other old page whose title and text this has. Unlike `_rival`, it knows listings too."""
        matcher = self._matcher
        # A listing's teasers say nothing of whether it is still the same listing.
        has_own_text = kept >= _TRACE and was.id not in matcher.old_roles.listings
        if has_own_text or kept == 1 or matcher.have_same_title(was, now) or matcher.old_roles.is_later_page(was):
            return None
        others = filter(None, map(matcher.old_names.only_holder, sorted(matcher.new_names.own_titles(now))))
        return next((page for page in others if matcher.similarity.overlap(page.id, now.id).closeness > _HALF), None)

    def _misdirection(self, was: ComparedPage, now: ComparedPage) -> str | None:
        """Says why a redirect to a page with another title and another text is wrong, if it can tell."""
        matcher, roles = self._matcher, self._matcher.new_roles
        if match := matcher.best(was, ()):
            is_right = first_page(roles.original(match[0]).url) == first_page(roles.original(now).url)
            return None if is_right else f"another page, while its own is at {_path(match[0])}"
        is_listing = now.id in roles.listings and was.id not in matcher.old_roles.listings
        return "a listing, and not its own text" if is_listing else None


def _path(page: ComparedPage) -> str:
    return urls.split(page.url)[2]
