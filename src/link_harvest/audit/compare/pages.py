"""Gives every old URL its verdict, and lists the pages that only the new site has."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from link_harvest.audit.compare.old_urls import OldUrl, OldUrls
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.compare.soft404 import find_soft_404s
from link_harvest.audit.compare.suggestions import suggestions
from link_harvest.audit.compare.verdicts import Decision, VerdictAssigner
from link_harvest.audit.deadline import StopDeadline
from link_harvest.model.comparison import VERDICTS, PageVerdict
from link_harvest.store.facts import Outcome

_WITHOUT_CONTENT = ("lost", "soft-404", "redirect-to-home", "redirect-loop")
_NOT_JUDGED: Decision = "unknown", "Not judged: the run was interrupted."
_RANKS = {verdict: rank for rank, verdict in enumerate(VERDICTS)}


def judge_pages(old: ComparedSite, new: ComparedSite, entries: OldUrls, deadline: StopDeadline) -> list[PageVerdict]:
    """Returns the verdicts, worst first; within one, the URL that most links led to."""
    verdicts = VerdictAssigner(
        old, new, find_soft_404s(old, new, takewhile(lambda _: not deadline.time_is_up(), entries))
    )
    judged = []
    for entry in entries:
        if deadline.time_is_up():
            judged.append((entry, _page(old, entry, _NOT_JUDGED, None)))
            continue
        target = new.target(entry.new_url)
        judged.append((entry, _page(old, entry, verdicts.of(entry, target), target.outcome if target else None)))
    found = suggestions(old, new, [entry for entry, page in judged if page.verdict in _WITHOUT_CONTENT], deadline)
    pages = [
        replace(page, suggestion=found[entry.old_url]) if entry.old_url in found else page for entry, page in judged
    ]
    return _in_order([*pages, *(() if deadline.cut_short else _added(new, pages, entries))])


def unrequested_pages(old: ComparedSite, entries: OldUrls) -> list[PageVerdict]:
    decision: Decision = "unknown", "Not requested: the run was interrupted."
    return _in_order(_page(old, entry, decision, None) for entry in entries)


def _page(old: ComparedSite, entry: OldUrl, decision: Decision, response: Outcome | None) -> PageVerdict:
    was = old.page(entry.before) if entry.before else None
    response = response or Outcome()
    return PageVerdict(
        old_url=entry.old_url,
        new_url=entry.new_url,
        verdict=decision[0],
        status=response.status,
        final_url=response.final_url,
        redirects=list(response.redirects),
        inbound_links=old.inbound_links(entry.old_url),
        expected_url=entry.expected_url,
        title=was.title if was else None,
        message=decision[1],
    )


def _added(new: ComparedSite, pages: list[PageVerdict], entries: OldUrls) -> Iterator[PageVerdict]:
    """Yields NEW's pages, but for those that an old URL rightly leads to."""
    taken = {entries.counterpart(entry.old_url) for entry in entries}
    taken.update(page.final_url for page in pages if page.final_url and page.verdict != "wrong-target")
    for page in new.pages.values():
        target = new.target(page.url) if page.is_read and page.url not in taken and new.holds(page.url) else None
        if target and not target.outcome.redirects:
            yield PageVerdict(
                old_url=None,
                new_url=page.url,
                verdict="added",
                status=target.outcome.status,
                final_url=page.url,
                title=page.title,
                message="Only on the new site.",
            )


def _in_order(pages: Iterable[PageVerdict]) -> list[PageVerdict]:
    return sorted(pages, key=lambda page: (_RANKS[page.verdict], -page.inbound_links, page.old_url or page.new_url))
