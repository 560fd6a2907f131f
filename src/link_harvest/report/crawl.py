"""Writes a run's views as JSON, JSON Lines and CSV."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec

from link_harvest.errors import UsageError
from link_harvest.model.views import CrawledDestination, CrawledLink, CrawledPage
from link_harvest.options.crawling import Dedupe, View
from link_harvest.report.records import ADDED_COLUMNS, RECORD_COLUMNS, added_cells, record_cells
from link_harvest.report.rows import BATCH_ROWS, csv_lines, json_document, json_lines

_ROW_TYPES: dict[View, type[msgspec.Struct]] = {
    "links": CrawledLink,
    "destinations": CrawledDestination,
    "pages": CrawledPage,
}
_LINK_COLUMNS = {
    "none": ("url", "discoveredOn", "depth", "anchorText", "finalUrl", "status", "contentType"),
    "url": ("url", "discoveryCount", "depth", "anchorText", "finalUrl", "status", "contentType"),
    "full": ("url", "discoveryCount", "depth", "finalUrl", "status", "contentType"),
}


def crawl_report(
    envelope: Callable[[], dict[str, object]],
    view: View,
    dedupe: Dedupe,
    rows: Iterable[Any],
    output: str,
    offset: int = 0,
    limit: int | None = None,
) -> Iterator[bytes]:
    chosen = islice(rows, offset, None if limit is None else offset + limit)
    # A merged link names every page that has it, so one row of a menu can take megabytes.
    at_once = 1 if view == "links" and dedupe != "none" else BATCH_ROWS
    if output == "json":
        return json_document(envelope() | {view: chosen}, at_once)
    if output == "jsonl":
        return json_lines(chosen, at_once)
    if output != "csv":
        raise UsageError(f"A crawl cannot be printed as {output!r}. Choose json, csv or jsonl.")
    if view == "observations":
        return csv_lines(
            chain([RECORD_COLUMNS + ADDED_COLUMNS], (record_cells(row) + added_cells(row) for row in chosen))
        )
    names = {field.encode_name: field.name for field in msgspec.structs.fields(_ROW_TYPES[view])}
    columns = _LINK_COLUMNS[dedupe] if view == "links" else tuple(names)
    values = attrgetter(*(names[column] for column in columns))
    return csv_lines(
        chain([columns], ([_flat(value) if type(value) is list else value for value in values(row)] for row in chosen))
    )


def _flat(items: list[Any]) -> str:
    """The one page of an unmerged link, or a destination's redirects."""
    return " > ".join(item if isinstance(item, str) else f"{item.status} {item.url}" for item in items)
