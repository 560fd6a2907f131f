"""Finds the soft 404s that only a comparison can see: the URL returns 200, but its content is gone."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable

from link_harvest.audit.compare.matching import Blocks, title_parts
from link_harvest.audit.compare.old_urls import OldUrl
from link_harvest.audit.compare.side import ComparedPage, ComparedSite, succeeded
from link_harvest.retrieve.response import may_be_html, parse_content_type
from link_harvest.store.facts import Outcome
from link_harvest.text.words import NOT_FOUND_TITLES, SAYS_NOT_FOUND

# These two hold even if a script would have added to the page.
NO_FILE, NOT_FOUND = "a web page, where the old site had a file", "a page that says it was not found"

_LOST_SHARE = 0.8
_STUB_CHARACTERS = 120
_MESSAGE_CHARACTERS = 600

_NOT_FOUND = re.compile(
    rf"(oops|sorry)?\W*((error )?404( error)?|((error )?404\W*)?({'|'.join(NOT_FOUND_TITLES)})(\W*404)?)\W*"
)
# A run keeps a block's hash and not its text, so the usual headings are hashed to be recognised.
_NOT_FOUND_BLOCKS = frozenset(
    zlib.crc32(f"{before}{spell(phrase)}{after}".encode())
    for phrase in NOT_FOUND_TITLES
    for spell in (str.capitalize, str.title, str.upper)
    for before in ("", "404 ", "404: ", "404 - ", "404 – ")
    for after in ("", ".", "!")
)


def find_soft_404s(old: ComparedSite, new: ComparedSite, entries: Iterable[OldUrl]) -> dict[str, str]:
    """Returns what each such old URL gives now."""
    found = {}
    alike: dict[int, list[tuple[str, int, int]]] = defaultdict(list)
    old_home, new_home = _home_blocks(old), _home_blocks(new)
    for entry in entries:
        target = new.target(entry.new_url)
        page = new.page(target.outcome) if target and succeeded(target.outcome) else None
        if target is None or page is None or new.is_home(page.url):
            continue
        was = old.page(entry.before) if entry.before else None
        before, after = old.blocks(was.id) if was else {}, new.blocks(page.id)
        own_before, own_after = _without(before, old_home), _without(after, new_home | before)
        stayed = not target.outcome.redirects
        if stayed and _was_a_file(entry.before):
            found[entry.old_url] = NO_FILE
        elif before == after or _length(_without(own_before, after)) < _length(own_before) * _LOST_SHARE:
            continue
        elif _says_not_found(page, own_after, loosely=bool(was)) and not (was and _says_not_found(was, before)):
            found[entry.old_url] = NOT_FOUND
        elif was and after == new_home and not old.is_home(was.url):
            found[entry.old_url] = "the home page's text in place of its own"
        elif stayed and _length(own_after) < _STUB_CHARACTERS <= _length(own_before) // 4:
            found[entry.old_url] = "hardly any text, and none of what it had"
        elif was:
            alike[hash(frozenset(after))].append((entry.old_url, hash(frozenset(before)), page.id))
    for group in alike.values():
        old_urls, old_texts, new_pages = map(set, zip(*group, strict=True))
        if len(old_texts) > 1 and len(new_pages) > 1:
            found |= dict.fromkeys(old_urls, "the same text as other pages that lost their own")
    return found


def _home_blocks(side: ComparedSite) -> Blocks:
    return next((side.blocks(page.id) for page in side.pages.values() if page.url in side.site.landings), {})


def _was_a_file(before: Outcome | None) -> bool:
    return before is not None and not may_be_html(parse_content_type(before.content_type)[0])


def _without(blocks: Blocks, others: Blocks) -> Blocks:
    return {block: length for block, length in blocks.items() if block not in others}


def _length(blocks: Blocks) -> int:
    return sum(blocks.values())


def _says_not_found(page: ComparedPage, blocks: Blocks, *, loosely: bool = False) -> bool:
    if loosely and _length(blocks) < _MESSAGE_CHARACTERS and SAYS_NOT_FOUND.search(page.title or ""):
        return True
    return any(map(_NOT_FOUND.fullmatch, title_parts(page.title))) or not _NOT_FOUND_BLOCKS.isdisjoint(blocks)
