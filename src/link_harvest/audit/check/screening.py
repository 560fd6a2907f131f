"""Clears a surveyed page without its records: each distinct destination is good, and has the fragments."""

from collections import Counter
from collections.abc import Iterator

from link_harvest.audit.check.contacts import contact_fault
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.links import LinkChecker
from link_harvest.model.documents import Stage, Survey


class Screen:
    """Finds no fault itself. A page in any doubt gets its records, and `LinkChecker` judges those."""

    def __init__(self, context: RunContext, links: LinkChecker, max_places: int) -> None:
        self._context = context
        self._links = links
        self._max_places = max_places or float("inf")
        self._places: Counter[str] = Counter()

    def stage_needed(self, page_id: int, survey: Survey) -> Stage | None:
        """Returns None for a page that is clear. One whose places a report will probably list is explained at once."""
        doubts = list(self._doubts(page_id, survey))
        if not doubts:
            return None
        is_listed = any(self._places[subject] < self._max_places for subject, _ in doubts)
        for subject, count in doubts:
            self._places[subject] += count
        return "explanation" if is_listed else "references"

    def _doubts(self, page_id: int, survey: Survey) -> Iterator[tuple[str, int]]:
        """Yields what is in doubt, with about how many links it has. Also notes the pages that this one leads to."""
        destination, linked, fragments = self._links.destination, self._links.linked, self._context.fragments
        own_id = self._context.twins.get(page_id, page_id)
        for url, count in survey.links.items():
            to = destination(url)
            if count and to.page_id != own_id:
                linked.add(to.page_id)
            if to.is_suspect:
                yield url, count or 1
            elif to.document_id and url in survey.fragments:
                for name in fragments.lacking(to.document_id, survey.fragments[url]):
                    if (
                        to.is_external
                        or to.fragment is not None
                        or fragments.status(to.document_id, name, None) != "fine"
                    ):
                        yield f"{url}#{name}", 1
        yield from ((href, 1) for href in survey.other_schemes if contact_fault(href))
