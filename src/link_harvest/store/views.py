"""Reads the `observations`, `destinations` and `pages` views."""

from collections.abc import Iterator

from link_harvest.model.records import LinkRecord
from link_harvest.model.views import CrawledDestination, CrawledPage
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


def pages(run: RunReader) -> Iterator[CrawledPage]:
    for page in run.documents("WHERE kind = 'page' ORDER BY id"):
        yield CrawledPage(
            url=page.url,
            depth=page.depth,
            status=page.status,
            content_type=page.content_type,
            title=page.facts.title,
            canonical_url=page.facts.canonical_url,
            encoding=page.facts.encoding,
            method="render" if page.render_reason else "fetch",
            render_reason=page.render_reason,
            render_note=page.render_note,
            sha256=page.sha256,
            observed_at=page.observed_at,
            link_count=page.link_count,
        )
