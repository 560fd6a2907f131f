"""Every old address with its verdict, and the pages that only the new site has."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from link_harvest.audit.compare.old_urls import OldUrl, OldUrls
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.compare.soft404 import emptied
from link_harvest.audit.compare.suggestions import suggestions
from link_harvest.audit.compare.verdicts import Ruling, VerdictAssigner
from link_harvest.audit.deadline import StopDeadline
from link_harvest.model.comparison import VERDICTS, PageVerdict
from link_harvest.store.facts import Outcome

_WITHOUT_CONTENT = ("lost", "soft-404", "redirect-to-home", "redirect-loop")
_NOT_JUDGED: Ruling = "unknown", "Not judged: the run was interrupted."
_RANKS = {verdict: rank for rank, verdict in enumerate(VERDICTS)}


def judge_pages(old: ComparedSite, new: ComparedSite, addresses: OldUrls, deadline: StopDeadline) -> list[PageVerdict]:
    """Worst verdict first; within one, the address that most links led to."""
    verdicts = VerdictAssigner(old, new, emptied(old, new, takewhile(lambda _: not deadline.time_is_up(), addresses)))
    judged = []
    for address in addresses:
        if deadline.time_is_up():
            judged.append((address, _page(old, address, _NOT_JUDGED, None)))
            continue
        target = new.target(address.new_url)
        judged.append((address, _page(old, address, verdicts.of(address, target), target.outcome if target else None)))
    found = suggestions(old, new, [address for address, page in judged if page.verdict in _WITHOUT_CONTENT], deadline)
    pages = [
        replace(page, suggestion=found[address.old_url]) if address.old_url in found else page
        for address, page in judged
    ]
    return _in_order([*pages, *(() if deadline.cut_short else _added(new, pages, addresses))])


def unasked_pages(old: ComparedSite, addresses: OldUrls) -> list[PageVerdict]:
    ruling: Ruling = "unknown", "Not asked: the run was interrupted."
    return _in_order(_page(old, address, ruling, None) for address in addresses)


def _page(old: ComparedSite, address: OldUrl, ruling: Ruling, answer: Outcome | None) -> PageVerdict:
    was = old.page(address.before) if address.before else None
    answer = answer or Outcome()
    return PageVerdict(
        old_url=address.old_url,
        new_url=address.new_url,
        verdict=ruling[0],
        status=answer.status,
        final_url=answer.final_url,
        redirects=list(answer.redirects),
        inbound_links=old.inbound_links(address.old_url),
        expected_url=address.expected_url,
        title=was.title if was else None,
        message=ruling[1],
    )


def _added(new: ComparedSite, pages: list[PageVerdict], addresses: OldUrls) -> Iterator[PageVerdict]:
    """A page that an old address rightly leads to is that old page, moved."""
    taken = {addresses.counterpart(address.old_url) for address in addresses}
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
