"""Suggests a replacement for each URL that no longer gives its content."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.audit.compare.matching import MIN_SCORE, PageMatcher
from link_harvest.audit.compare.old_urls import OldUrl
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.model.comparison import PageVerdict, Suggestion

_FEED_NAMES = ("feed", "index.xml", "feed.xml", "rss.xml", "atom.xml", "rss", "atom")


def suggestions(
    matcher: PageMatcher, lost: Sequence[OldUrl], soft_404s: Sequence[PageVerdict]
) -> dict[str, Suggestion]:
    """Returns them by old URL. A file, whose content a run does not keep, is matched by its name."""
    old, new, files = matcher.old, matcher.new, cache(_files_by_name)
    # What a lost URL gives today is no replacement for anything.
    barred = {urls.without_fragment(entry.new_url) for entry in lost}
    for emptied in filter(None, (new.page_at(each.new_url) for each in soft_404s)):
        original = matcher.new_roles.original(emptied)
        if original is not new.home:  # which stands in for many a page, and is still right for its own
            barred.update(each.url for each in (original, *matcher.new_roles.duplicates.get(original.id, ())))
    found = {}
    for entry in lost:
        if entry.before is None:
            continue
        if page := old.page(entry.before):
            if match := matcher.best(page, barred):
                found[entry.old_url] = Suggestion(match[0].url, match[1])
        elif entry.role == "feed":
            if feed := _moved_feed(matcher, entry.old_url, barred):
                found[entry.old_url] = Suggestion(feed, MIN_SCORE)
        else:
            name = _name(entry.before.final_url or "")
            namesakes = files(new).get(name, [])
            if len(namesakes) == len(files(old).get(name, ())) == 1 and namesakes[0] not in barred:
                found[entry.old_url] = Suggestion(namesakes[0], MIN_SCORE)
    return found


def _moved_feed(matcher: PageMatcher, url: str, barred: set[str]) -> str | None:
    """Returns the feed below the listing that replaces the one above this feed."""
    old, new = matcher.old, matcher.new
    above, _, name = url.rstrip("/").rpartition("/")
    page = old.page_at(above + "/") if name in _FEED_NAMES else None
    if page is old.home:
        successor = new.home if page else None
    else:
        match = matcher.best(page, barred) if page and page.id in matcher.old_roles.listings else None
        successor = match[0] if match else None
    places = (f"{successor.url.rstrip('/')}/{name}{end}" for name in _FEED_NAMES for end in ("", "/") if successor)
    feeds = (target for target in map(new.target, places) if target and target.url not in barred and new.works(target))
    return next((feed.outcome.final_url for feed in feeds if not new.page(feed.outcome)), None)


def _files_by_name(side: ComparedSite) -> dict[str, list[str]]:
    files = defaultdict(list)
    for target in side.targets():
        if not target.outcome.redirects and not side.page(target.outcome) and side.works(target):
            files[_name(target.url)].append(target.url)
    return {name: found for name, found in files.items() if "." in name}


def _name(url: str) -> str:
    return unquote(urls.path(url).rpartition("/")[2]).casefold()
