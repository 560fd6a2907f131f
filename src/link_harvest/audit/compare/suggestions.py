"""Suggests a replacement for each URL that no longer gives its content."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.audit.compare.matching import MIN_SCORE, Corpus, best_matches
from link_harvest.audit.compare.old_urls import OldUrl
from link_harvest.audit.compare.side import ComparedPage, ComparedSite
from link_harvest.audit.deadline import StopDeadline
from link_harvest.model.comparison import Suggestion


class _NoTimeError(Exception):
    """A match among only some of the pages might be the wrong one, so there is none."""


def suggestions(
    old: ComparedSite, new: ComparedSite, lost: Sequence[OldUrl], deadline: StopDeadline
) -> dict[str, Suggestion]:
    """Returns them by old URL. A page is matched by its text; a file, which a run does not keep, by its name."""
    pages = {each.old_url: page.id for each in lost if each.before and (page := old.page(each.before))}
    # What a lost URL gives today is no replacement for anything.
    barred = {urls.without_fragment(entry.new_url) for entry in lost}
    candidates = [page for page in new.pages.values() if page.url not in barred]
    before, after = _corpus(old, list(old.pages.values()), deadline), _corpus(new, candidates, deadline)
    try:
        matches = best_matches(before, after, set(pages.values()))
    except _NoTimeError:
        return {}
    found = {
        url: Suggestion(new.pages[matches[page][0]].url, matches[page][1])
        for url, page in pages.items()
        if page in matches
    }
    files = [entry for entry in lost if entry.before and entry.old_url not in pages]
    old_files, new_files = (_files_by_name(old), _files_by_name(new)) if files else ({}, {})
    for entry in files:
        name = _name(entry.before.final_url or "") if entry.before else ""
        namesakes = new_files.get(name, [])
        if len(namesakes) == len(old_files.get(name, ())) == 1 and namesakes[0] not in barred:
            found[entry.old_url] = Suggestion(namesakes[0], MIN_SCORE)
    return found


def _corpus(side: ComparedSite, pages: list[ComparedPage], deadline: StopDeadline) -> Corpus:
    """Of pages with the same text, the one to link to comes first."""
    ranked = sorted(
        pages, key=lambda page: (not page.is_canonical, not page.is_read, "?" in page.url, len(page.url), page.url)
    )

    def blocks(page_id: int) -> dict[int, int]:
        if deadline.time_is_up():
            raise _NoTimeError
        return side.blocks(page_id)

    return Corpus({page.id: page.title for page in ranked}, blocks)


def _files_by_name(side: ComparedSite) -> dict[str, list[str]]:
    files = defaultdict(list)
    for target in side.targets():
        if not target.outcome.redirects and not side.page(target.outcome) and side.works(target):
            files[_name(target.url)].append(target.url)
    return {name: found for name, found in files.items() if "." in name}


def _name(url: str) -> str:
    return unquote(urls.path(url).rpartition("/")[2]).casefold()
