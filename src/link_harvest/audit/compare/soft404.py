"""Finds the soft 404s that only a comparison can see: the URL returns 200, but its content is gone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import and_

from link_harvest import urls
from link_harvest.audit.compare.matching import PageMatcher
from link_harvest.audit.compare.old_urls import OldUrl
from link_harvest.audit.compare.roles import PageRoles
from link_harvest.audit.compare.side import ComparedPage, ComparedSite
from link_harvest.audit.compare.similarity import Overlap
from link_harvest.model.outcomes import Outcome
from link_harvest.retrieve.response import may_be_html, parse_content_type
from link_harvest.text.words import SAYS_NOT_FOUND

_NO_FILE, NOT_FOUND_PAGE = "a web page, where the old site had a file", "a page that says it was not found"
_FILLER, _HOME = "filler in place of its text", "the home page, since the query is ignored"
_EMPTY = "hardly any text, and none of what it had"
_NO_ENTRIES = "a listing with no entries"
HOME_TEXT = "the home page's text in place of its own"
ALIKE = "the same text as other pages that lost their own"
# These hold even if a script would have added to the page.
CERTAIN = (_NO_FILE, NOT_FOUND_PAGE, _FILLER, _HOME)

_LOST_SHARE = 0.8
_STUB_CHARACTERS = 120
_STUB_WORDS = 20
_BYLINE_WORDS = 10
_PARAGRAPH_CHARACTERS = 70
_NEIGHBOURS = 3
_TEMPLATE_SAMPLE = 8  # pages
_MESSAGE_CHARACTERS = 600

Blocks = dict[int, int]  # the length of each block, by its hash


class Soft404Finder:
    """Says what has taken the place of a page's own text, if that is no content."""

    def __init__(self, matcher: PageMatcher) -> None:
        self._matcher = matcher
        old, new = matcher.old, matcher.new
        self._old_home, self._new_home = (side.blocks(side.home.id) if side.home else {} for side in (old, new))
        self._alike: dict[int, list[tuple[str, int, int]]] = defaultdict(list)
        self._old_links, self._new_links = _PageLinks(old, matcher.old_roles), _PageLinks(new, matcher.new_roles)

    def stand_in(self, entry: OldUrl, was: ComparedPage | None, now: ComparedPage, *, moved: bool) -> str | None:
        """Judges by the blocks of text, which every run has. It returns None if the page's own are mostly there."""
        old, new = self._matcher.old, self._matcher.new
        if was is None and not moved and entry.before and not may_be_html(_media_type(entry.before)):
            return None if new.is_home(now.url) else _NO_FILE
        if moved and new.is_home(now.url):
            return None  # that has a verdict of its own
        before, after = old.blocks(was.id) if was else {}, new.blocks(now.id)
        own_before, own_after = _without(before, self._old_home), _without(after, self._new_home | before)
        is_gone = before != after and _length(_without(own_before, after)) >= _length(own_before) * _LOST_SHARE
        if was and self._shows_home(was, now, own_before, after, is_gone=is_gone):
            return _HOME if new.is_home(now.url) else HOME_TEXT
        if not is_gone or new.is_home(now.url):
            return None
        if _says_not_found(now, own_after, loosely=bool(was)) and not (was and _says_not_found(was, before)):
            return NOT_FOUND_PAGE
        is_stub = not moved and _length(own_after) < _STUB_CHARACTERS <= _length(own_before) // 4
        # A listing's teasers may rightly give way to bare links. With sketches, `emptiness` is the better judge.
        if is_stub and not (self._matcher.has_profiles or entry.role == "listing"):
            return _EMPTY
        if was and entry.role != "listing":
            original = self._matcher.old_roles.original(was)
            old_text = hash(frozenset(before if original is was else old.blocks(original.id)))
            self._alike[hash(frozenset(after))].append((entry.old_url, old_text, now.id))
        return None

    def emptiness(self, was: ComparedPage, now: ComparedPage, overlap: Overlap) -> str | None:
        """Judges by the sketches a page that lost most of its text."""
        if self._has_filler(was, now, overlap):
            return _FILLER
        before = self._matcher.old.profile(was.id)
        # An empty page still has its heading and its byline.
        frame = len((before.h1 or was.title or "").split()) + _BYLINE_WORDS
        if not overlap.kept < frame < overlap.lost or self._keeps_a_paragraph(was, now, len(before.h1 or "")):
            return None
        if overlap.gained < _STUB_WORDS:
            return _EMPTY
        return HOME_TEXT if self._repeats_home(now) else None

    def _repeats_home(self, now: ComparedPage) -> bool:
        """Tells whether it and NEW's home page differ in no more than a heading."""
        new = self._matcher.new
        if now is new.home:
            return False
        blocks, home = new.blocks(now.id), self._new_home
        return max(_length(_without(blocks, home)), _length(_without(home, blocks))) < _STUB_CHARACTERS

    def empty_listing(self, was: ComparedPage, now: ComparedPage, overlap: Overlap) -> str | None:
        """Judges a listing by its links, since its teasers may rightly change or go."""
        if not now.is_read or self._matcher.new.profile(now.id).is_listing:
            return None
        if not self._old_links.has_own(was) or self._new_links.has_own(now):
            return None
        if self._has_filler(was, now, overlap):
            return _FILLER
        return _NO_ENTRIES if overlap.kept + overlap.gained < _STUB_WORDS else None

    def _has_filler(self, was: ComparedPage, now: ComparedPage, overlap: Overlap) -> bool:
        before, after = self._matcher.old.profile(was.id), self._matcher.new.profile(now.id)
        return after.filler_words >= max(_BYLINE_WORDS, overlap.gained / 2, before.filler_words * 2)

    def became_alike(self) -> Iterator[str]:
        """Yields the URLs, of those judged, that had different texts and are now different pages with one text."""
        for group in self._alike.values():
            old_urls, old_texts, new_pages = map(set, zip(*group, strict=True))
            if len(old_texts) > 1 and len(new_pages) > 1:
                yield from old_urls

    def _keeps_a_paragraph(self, was: ComparedPage, now: ComparedPage, heading_length: int) -> bool:
        """Looks at whole blocks, since a sketch of a long page may miss a short one. Neighbours show the template."""
        old, roles = self._matcher.old, self._matcher.old_roles
        kept = old.blocks(was.id).items() & self._matcher.new.blocks(now.id).items()
        paragraphs = {block for block, length in kept if length >= _PARAGRAPH_CHARACTERS and length != heading_length}
        for page_id in range(was.id - _NEIGHBOURS, was.id + _NEIGHBOURS + 1) if paragraphs else ():
            other = old.pages.get(page_id)
            if other and page_id not in roles.listings and roles.original(other) is not roles.original(was):
                paragraphs -= old.blocks(page_id).keys()
        return bool(paragraphs if old.home and old.home.id in roles.listings else paragraphs - self._old_home.keys())

    def _shows_home(self, was: ComparedPage, now: ComparedPage, own: Blocks, after: Blocks, *, is_gone: bool) -> bool:
        old, new, matcher = self._matcher.old, self._matcher.new, self._matcher
        if not (old.home and new.home and own) or now is new.home or after != self._new_home:
            return False
        # `/?utm_source=x` was the home page already, but for a time or a token. `/?p=12` was not.
        if old.is_home(was.url) and was.title == old.home.title and _length(own) < _STUB_CHARACTERS:
            return False
        lists_it = new.home.id in matcher.new_roles.listings and was.id not in matcher.old_roles.listings
        return was is not old.home and (is_gone or lists_it)


class _PageLinks:
    """Tells the links of a page from those of its site's template."""

    def __init__(self, site: ComparedSite, roles: PageRoles) -> None:
        self._site, self._roles = site, roles

    def has_own(self, page: ComparedPage) -> bool:
        """Tells whether it links to another URL more often than the template does."""
        own = self._links(page.id) - self._template
        return any(urls.without_fragment(url) != page.url for url in own)

    @cached_property
    def _template(self) -> Counter[str]:
        pages = [page for page in self._roles.own_texts() if self._site.pages[page].is_read]
        sample = [self._links(page) for page in pages[:: len(pages) // _TEMPLATE_SAMPLE + 1]]
        return reduce(and_, sample) if len(sample) > 1 else Counter()

    def _links(self, page_id: int) -> Counter[str]:
        found = self._site.run.references(page_id)
        return Counter(each.resolved_url for each in found if each.type == "link" and each.resolved_url)


def _media_type(outcome: Outcome) -> str:
    return parse_content_type(outcome.content_type)[0]


def _without(blocks: Blocks, others: Blocks) -> Blocks:
    return {block: length for block, length in blocks.items() if block not in others}


def _length(blocks: Blocks) -> int:
    return sum(blocks.values())


def _says_not_found(page: ComparedPage, blocks: Blocks, *, loosely: bool = False) -> bool:
    if loosely and _length(blocks) < _MESSAGE_CHARACTERS and SAYS_NOT_FOUND.search(page.title or ""):
        return True
    return page.says_not_found
