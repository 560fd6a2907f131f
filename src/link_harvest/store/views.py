"""Builds the `observations` and `destinations` views."""

from collections.abc import Iterator

from link_harvest.model.records import LinkRecord
from link_harvest.model.views import CrawledDestination
from link_harvest.page.policies import Policies
from link_harvest.store.reader import RunReader


def count_observations(run: RunReader) -> int:
    return run.number("SELECT sum(record_count) FROM documents")


def observations(run: RunReader, policies: Policies) -> Iterator[LinkRecord]:
    for document_id, url, observed_at in run.rows(
        "SELECT id, url, observed_at FROM documents WHERE record_count ORDER BY id"
    ):
        yield from policies.records(run.occurrences(document_id), url, observed_at)


def destinations(run: RunReader) -> Iterator[CrawledDestination]:
    for target in run.targets("ORDER BY depth, key, outside"):
        response = target.outcome
        yield CrawledDestination(
            fetch_key=target.key,
            url=target.url,
            in_scope=target.in_scope,
            depth=target.depth,
            status=response.status,
            final_url=response.final_url,
            content_type=response.content_type,
            redirects=list(response.redirects),
            skipped=response.skipped,
            error=response.error,
            detail=response.detail,
        )
