"""Holds the queries behind a run's coverage."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from link_harvest.model.coverage import Gap, GapCause
from link_harvest.store.facts import SeedSource
from link_harvest.store.reader import RunReader


class UrlCounts(NamedTuple):
    """The counts of `Coverage`, in its order."""

    pages_read: int
    pages_rendered: int
    requested: int
    scripted_not_rendered: int
    not_requested: int
    blocked_by_robots: int
    failed: int


def url_counts(run: RunReader) -> UrlCounts:
    pages = "SELECT count(*), count(render_reason) FROM documents WHERE kind = 'page'"
    targets = """
    SELECT count(*) FILTER (WHERE state = 'done' AND (skipped IS NULL OR redirects != '[]')),
           count(DISTINCT document_id) FILTER (WHERE unread IN ('shell', 'scripted')),
           count(*) FILTER (WHERE state != 'done' OR (skipped NOT IN ('external', 'robots') AND redirects = '[]')),
           count(*) FILTER (WHERE skipped = 'robots'),
           count(error)
    FROM targets
    """
    return UrlCounts(*next(run.rows(pages)), *next(run.rows(targets)))


def hidden_urls(run: RunReader) -> dict[GapCause, Gap]:
    """Counts, by cause, the URLs whose result or whose links the run lacks. The example is the first in crawl order."""
    query = """
    SELECT cause, count(*), url, min(turn) FROM (
        SELECT coalesce(seq, id + (1 << 32)) AS turn, url, CASE
            WHEN state != 'done' THEN 'interrupted'
            WHEN unknown IS NOT NULL THEN unknown
            WHEN skipped = 'max-pages' THEN skipped
            WHEN unread IN ('max-depth', 'shell') THEN unread
        END AS cause FROM targets
    ) WHERE cause IS NOT NULL GROUP BY cause
    """
    return {cause: Gap(cause, count, url) for cause, count, url, _ in run.rows(query)}


def obstructed_starts(run: RunReader) -> Iterator[tuple[GapCause, str]]:
    """Yields the cause and URL of each start that is a bot challenge or a consent wall."""
    consent = "SELECT id FROM documents WHERE json_extract(facts, '$.obstacle') = 'consent'"
    clause = f"WHERE sources & ? AND unknown IS NULL AND (challenge OR document_id IN ({consent})) ORDER BY id"
    for start in run.targets(clause, int(SeedSource.START)):
        yield "bot-challenge" if start.outcome.challenge else "consent", start.url


def unreadable_files(run: RunReader) -> list[str]:
    unread = "state = 'done' AND document_id IS NULL AND error IS NULL AND (status = 200 OR skipped = 'trap')"
    return [file.url for file in run.targets(f"WHERE sources & ? AND {unread} ORDER BY id", int(SeedSource.FILE))]


def has_content(run: RunReader) -> bool:
    filled = "kind = 'page' AND (record_count OR json_extract(facts, '$.text_length'))"
    return any(run.rows(f"SELECT 1 FROM documents WHERE {filled} LIMIT 1"))


def keys_competing_for_cap(run: RunReader) -> Iterator[str]:
    query = "SELECT key FROM targets WHERE in_scope AND (seq IS NOT NULL OR skipped = 'max-pages') ORDER BY key"
    return (key for (key,) in run.rows(query))


def skip_reasons(run: RunReader) -> Counter[str]:
    query = (
        "SELECT CASE WHEN state = 'done' THEN skipped ELSE 'interrupted' END, count(*) FROM targets "
        "WHERE skipped IS NOT NULL OR state != 'done' GROUP BY 1"
    )
    return Counter(dict(run.rows(query)))
