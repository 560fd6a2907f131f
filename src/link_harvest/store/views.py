"""Builds the `observations` and `destinations` views, and stores the `pages` view for SQL."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from link_harvest.model.records import LinkRecord
from link_harvest.model.views import CrawledDestination, CrawledPage
from link_harvest.page.policies import Policies
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from link_harvest.store.schema import FORMAT_VERSION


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


def keep_pages(database: Database, pages: Callable[[RunReader], Iterable[CrawledPage]]) -> None:
    """A run file that went back to its last checkpoint may be in an earlier format again, with no such table."""
    sql = database.sql
    if database.path is None or sql.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
        names = [name for _, name, *_ in sql.execute("PRAGMA table_info(page_columns)")]
        rows = list(map(attrgetter(*names), pages(RunReader(database))))
        sql.execute("DELETE FROM page_columns")
        sql.executemany(f"REPLACE INTO page_columns VALUES ({', '.join('?' * len(names))})", rows)
