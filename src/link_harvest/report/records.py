"""Flattens link records into CSV rows."""

from link_harvest.model.records import LinkRecord

RECORD_COLUMNS = (
    "sourceUrl", "rawHref", "resolvedUrl", "anchor", "context", "contextKind", "heading", "region", "internal",
    "observedAt", "type", "element", "attribute", "rel", "position", "line", "rejectionPolicy", "rejectionReason",
)  # fmt: skip
# A report may have columns of its own after RECORD_COLUMNS. Their positions are public, so these go last.
ADDED_COLUMNS = ("rejectionDetail", "citedBy", "anchorStart", "pageNumber", "ignored")


def record_cells(link: LinkRecord) -> tuple[object, ...]:
    rejection = (link.rejection.policy, link.rejection.reason) if link.rejection else (None, None)
    return (
        link.source_url, link.raw_href, link.resolved_url, link.anchor, link.context, link.context_kind, link.heading,
        link.region, link.internal, link.observed_at, link.type, link.element, link.attribute, " ".join(link.rel),
        link.position, link.line, *rejection,
    )  # fmt: skip


def added_cells(link: LinkRecord) -> tuple[object, ...]:
    detail = link.rejection.detail if link.rejection else None
    return detail, "\n".join(link.cited_by), link.anchor_start, link.page_number, link.ignored
