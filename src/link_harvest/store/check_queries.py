"""Holds the queries that only `check` makes on a run."""

from collections.abc import Iterator

from link_harvest.store.reader import RunReader


def other_hosts_responses(run: RunReader) -> Iterator[tuple[str, bool]]:
    """Yields each tried URL of another host, and whether that host gave a response other than a server error."""
    responded = (
        "redirects != '[]' OR coalesce(status, 500) NOT BETWEEN 500 AND 599 OR detail IS 'robots.txt disallows it'"
    )
    tried = "state = 'done' AND coalesce(skipped, 'robots') = 'robots'"
    return run.rows(f"SELECT url, {responded} FROM targets WHERE NOT in_scope AND {tried}")


def has_excluded_target(run: RunReader) -> bool:
    return any(run.rows("SELECT 1 FROM targets WHERE in_scope AND skipped = 'excluded' LIMIT 1"))


def count_cached(run: RunReader) -> int:
    return run.number("SELECT count(*) FROM targets WHERE cached")
