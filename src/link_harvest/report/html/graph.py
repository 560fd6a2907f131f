"""Prepares the link graph for the report: the Pages table and, for a move, what changed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from link_harvest.report.data import Move, PageSummary, ReportData
from link_harvest.report.html.entries import ReportEntries
from link_harvest.report.wording import short

_DEEPEST_ROW = 6  # holds the deeper pages too
_FEWEST_INLINKS = 3  # with fewer, one removed link is most of them
_WHY_NOT = {
    "noindex": "no: noindex",
    "unavailable-after": "no: unavailable_after",
    "robots-txt": "no: robots.txt",
    "canonical": "no: other canonical",
}


class DepthRow(NamedTuple):
    """The number of pages at one click depth, on the old site and on the new."""

    label: str
    before: int
    after: int


class InlinkLoss(NamedTuple):
    """A page with its number of inlinks on the old site and on the new."""

    page: str
    before: int
    after: int


def predecessors(move: Move | None) -> dict[str, PageSummary]:
    """Returns, by the URL of a new page, the old page that it was. Of several, the one with the most inlinks."""
    if move is None or move.old_overview is None:
        return {}
    old = {page.url: page for page in move.old_overview.pages}
    found: dict[str, PageSummary] = {}
    for verdict in move.pages:
        new_url = verdict.final_url if verdict.severity != "error" else verdict.suggestion and verdict.suggestion.url
        page = old.get(verdict.old_url or "")
        if new_url and page and (new_url not in found or page.inlinks > found[new_url].inlinks):
            found[new_url] = page
    return found


def page_rows(
    report: ReportData, entries: ReportEntries, before: dict[str, PageSummary]
) -> Iterator[tuple[object, ...]]:
    """Yields the rows of the Pages table: the page's index in the entries, then its cells."""
    for page in report.overview.pages:
        index = entries.page(page.url, page.file)
        indexable = _WHY_NOT[page.not_indexable_because] if page.not_indexable_because else page.indexable and "yes"
        row = (
            index,
            short(page.url, report),
            page.title,
            page.click_depth,
            page.inlinks,
            indexable,
            entries.by_page[index],
        )
        old = before.get(page.url)
        yield (*row, old.click_depth, old.inlinks, page.inlinks - old.inlinks) if old else row


def depth_rows(report: ReportData) -> list[DepthRow]:
    if report.move is None or report.move.old_overview is None or not report.overview.pages:
        return []
    before, after = (
        Counter(None if page.click_depth is None else min(page.click_depth, _DEEPEST_ROW) for page in overview.pages)
        for overview in (report.move.old_overview, report.overview)
    )
    deepest = max((depth or 0 for depth in before + after), default=0)
    labels: dict[int | None, str] = {
        depth: f"{depth}{'+' * (depth == _DEEPEST_ROW)} click{'s' * (depth != 1)}" for depth in range(deepest + 1)
    }
    if before[None] or after[None]:
        labels[None] = "not linked"
    return [DepthRow(label, before[depth], after[depth]) for depth, label in labels.items()]


def inlink_losses(report: ReportData, before: dict[str, PageSummary]) -> list[InlinkLoss]:
    """Returns the pages that lost over half of their inlinks, the largest loss first."""
    losses = (
        InlinkLoss(short(page.url, report), old.inlinks, page.inlinks)
        for page in report.overview.pages
        if (old := before.get(page.url)) and old.inlinks >= _FEWEST_INLINKS and 2 * page.inlinks < old.inlinks
    )
    return sorted(losses, key=lambda loss: (loss.after - loss.before, loss.page))
