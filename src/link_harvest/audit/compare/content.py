"""Judges whether a URL that works still shows the content that it had."""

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
from link_harvest.audit.compare.soft404 import ALIKE, Soft404Finder

_HALF = 0.5
_TRACE = 0.2  # a page that keeps less of its text than this has lost it
_LEAST_TEXT = 3  # shingles
_LEAST_LOSS = 12
_SMALL_SAMPLE = 24


class PageContent(msgspec.Struct, frozen=True, gc=False):
    """What an old URL shows on NEW."""

    text_kept: float | None = None
    stand_in: str | None = None  # what it gives, if that is no content
    other_page: str | None = None  # what it gives, if that is another page's content
    is_changed: bool = False  # over half of its text is gone
    is_same_page: bool = True  # by its text or its title


def judge_content(matcher: PageMatcher, entries: Iterable[OldUrl]) -> dict[str, PageContent]:
    """Returns, by old URL, the content of those that lead to a page."""
    soft_404s, found = Soft404Finder(matcher), {}
    for entry in entries:
        target = matcher.new.target(entry.new_url)
        now = matcher.new.page(target.outcome) if target and succeeded(target.outcome) else None
        if target is None or now is None:
            continue
        was = matcher.old.page(entry.before) if entry.before else None
        redirected = bool(target.outcome.redirects)
        if was is None or not matcher.has_profiles:
            found[entry.old_url] = PageContent(stand_in=soft_404s.stand_in(entry, was, now, moved=redirected))
        else:
            found[entry.old_url] = _compare(matcher, soft_404s, entry, was, now, redirected=redirected)
    for url in soft_404s.became_alike():
        if not (found[url].stand_in or found[url].other_page):
            found[url] = replace(found[url], stand_in=ALIKE)
    return found


def _compare(
    matcher: PageMatcher,
    soft_404s: Soft404Finder,
    entry: OldUrl,
    was: ComparedPage,
    now: ComparedPage,
    *,
    redirected: bool,
) -> PageContent:
    overlap = matcher.similarity.overlap(was.id, now.id)
    kept = _text_kept(matcher, was, now, overlap)
    is_listing = was.id in matcher.old_roles.listings
    # Another extension, or a slash more, is still the same place.
    moved = redirected and segments_of(entry.new_url) != segments_of(now.url)
    is_same_page = (kept >= _TRACE and not is_listing) or not moved or matcher.have_same_title(was, now)
    stand_in = other_page = None
    if kept < _HALF or overlap.before < _LEAST_TEXT or now.id in matcher.new_roles.listings:
        stand_in = soft_404s.stand_in(entry, was, now, moved=redirected)
    if not (stand_in or matcher.old.home is was):
        other_page = (None if is_listing else _rival(matcher, was, now, kept)) or (
            None if is_same_page else _misdirection(matcher, was, now)
        )
        if not (other_page or is_listing) and is_same_page and kept < _HALF:
            stand_in = soft_404s.emptiness(was, now, overlap)
    is_changed = kept < _HALF and overlap.lost >= _LEAST_LOSS and not is_listing
    return PageContent(round(kept, 2), stand_in, other_page, is_changed, is_same_page)


def _text_kept(matcher: PageMatcher, was: ComparedPage, now: ComparedPage, overlap: Overlap) -> float:
    if overlap.kept and not overlap.lost:
        return 1.0
    raw = matcher.similarity.raw_overlap(was.id, now.id)
    kept = overlap.kept_share if overlap.before >= _LEAST_TEXT else raw.kept_share if raw.before else 1.0
    if raw.before < _SMALL_SAMPLE <= matcher.old.profile(was.id).words:
        # A short page in a very long one is hardly sampled, but its blocks may be there unchanged.
        before, after = matcher.old.blocks(was.id), matcher.new.blocks(now.id)
        shared = sum(length for block, length in before.items() if block in after)
        return max(kept if raw.before else 0, shared / sum(before.values()))
    return kept


def _rival(matcher: PageMatcher, was: ComparedPage, now: ComparedPage, kept: float) -> str | None:
    """Names the other old page whose text this is."""
    found = matcher.similarity.rival(was.id, now.id) if kept < 1 else None
    if found is None:
        return None
    rival = matcher.old.pages[found]
    # Two products may differ in few words. So may two versions of one page, but those have one title.
    is_wrong = kept < _HALF or (matcher.have_same_title(rival, now) and not matcher.have_same_title(was, now))
    return f"the text of the old {_path(rival)}, and not its own" if is_wrong else None


def _misdirection(matcher: PageMatcher, was: ComparedPage, now: ComparedPage) -> str | None:
    """Says why a redirect to a page with another title and another text is wrong, if it can tell."""
    now, listings = matcher.new_roles.original(now), matcher.old_roles.listings
    if match := matcher.best(was, ()):
        is_right = first_page(matcher.new_roles.original(match[0]).url) == first_page(now.url)
        return None if is_right else f"another page, while its own is at {_path(match[0])}"
    if now.id in matcher.new_roles.listings:
        return None if was.id in listings else "a listing, and not its own text"
    if was.id in listings:
        namesakes = map(matcher.old_names.only_holder, sorted(matcher.new_names.own_titles(now)))
        return next((f"the old {_path(page)}, which is no listing" for page in namesakes if page), None)
    return None


def _path(page: ComparedPage) -> str:
    return urls.split(page.url)[2]
