"""Finds the one document that stands for a page with several URLs, such as `/a/` and `/a/index.html`."""

from link_harvest.sites.view import SiteView
from link_harvest.store import queries
from link_harvest.store.reader import RunReader


def twins_of(run: RunReader, site: SiteView) -> dict[int | None, int]:
    """Maps the id of each other document of such a page to the id of that one."""
    first: dict[str, int] = {}
    twins: dict[int | None, int] = {}
    for document_id, url, file in queries.page_urls(run):
        original = first.setdefault(site.part(url).page_key(url, file), document_id)
        if original != document_id:
            twins[document_id] = original
    return twins
