"""Holds the queries that the jobs and the audits make on a run."""

from collections import Counter
from collections.abc import Iterable, Iterator

from link_harvest.store.facts import SeedSource, StoredDocument, Target
from link_harvest.store.reader import RunReader


def targets_with_key(run: RunReader, key: str) -> Iterator[Target]:
    """There are two if a folder's pages name the URL both as the folder's and as a neighbouring site's."""
    return run.targets("WHERE key = ?", key)


def target_for_link(run: RunReader, url: str) -> Target | None:
    """The destination of a link's resolved URL, less its fragment."""
    return next(run.targets("WHERE id = (SELECT target_id FROM spellings WHERE url = ? AND NOT outside)", url), None)


def is_outside_folder(run: RunReader, url: str) -> bool:
    return any(run.rows("SELECT 1 FROM spellings WHERE url = ? AND outside", url))


def own_targets(run: RunReader) -> Iterator[Target]:
    return run.targets("WHERE NOT outside ORDER BY id")


def redirected_targets(run: RunReader) -> Iterator[Target]:
    return run.targets("WHERE redirects != '[]' ORDER BY id")


def seeds(run: RunReader, sources: SeedSource) -> Iterator[Target]:
    return run.targets("WHERE sources & ? ORDER BY id", int(sources))


def seeded_pages(run: RunReader, sources: SeedSource) -> Iterator[StoredDocument]:
    seeded = "SELECT document_id FROM targets WHERE sources & ? AND redirects = '[]'"
    return run.documents(f"WHERE kind = 'page' AND id IN ({seeded}) ORDER BY id", int(sources))


def page_urls(run: RunReader) -> Iterator[tuple[int, str, str | None]]:
    """Yields each document's id, URL and file. Those under which a folder listed its pages come first."""
    listed = f"SELECT document_id FROM targets WHERE sources & {SeedSource.FILE:d} AND document_id NOT NULL"
    return run.rows(f"SELECT id, url, file FROM documents ORDER BY id NOT IN ({listed}), length(url), id")


def file_of_page(run: RunReader, url: str) -> str | None:
    return next((file for (file,) in run.rows("SELECT file FROM documents WHERE key = ?", url)), None)


def documents_with_records(run: RunReader) -> list[int]:
    return [document_id for (document_id,) in run.rows("SELECT id FROM documents WHERE record_count ORDER BY id")]


def pages_and_glimpses(run: RunReader) -> Iterator[StoredDocument]:
    return run.documents("WHERE kind IN ('page', 'glimpse') ORDER BY id")


def working_urls(run: RunReader, *, files_only: bool = False) -> Iterator[str]:
    """The site's URLs without a query or a route that gave a real response, shortest first."""
    query = """
    SELECT DISTINCT final_url FROM targets WHERE in_scope AND status BETWEEN 200 AND 299 AND error IS NULL
    AND NOT challenge AND instr(final_url, '?') = 0 AND instr(final_url, '#') = 0
    AND coalesce(stand_in, '') NOT IN ('made-up-path', 'not-found', 'forwards-home')
    AND NOT (? AND code IS 'web-page') ORDER BY length(final_url), 1
    """
    return (url for (url,) in run.rows(query, files_only))


def inbound_links(run: RunReader) -> Counter[str]:
    """The number of links to each of the site's fetch keys."""
    query = (
        "SELECT t.key, sum(e.links) FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id "
        "CROSS JOIN targets t ON t.id = s.target_id WHERE t.in_scope GROUP BY t.id"
    )
    return Counter(dict(run.rows(query)))


def named_urls(run: RunReader) -> Iterator[str]:
    """Yields every URL that a document names, and that a redirect leads to."""
    query = (
        "SELECT url FROM spellings UNION SELECT url FROM targets "
        "UNION SELECT final_url FROM targets WHERE final_url NOT NULL "
        "UNION SELECT json_extract(hop.value, '$.url') FROM targets, json_each(redirects) hop"
    )
    return (url for (url,) in run.rows(query))


def location_of(run: RunReader, url: str) -> str | None:
    """Returns a redirect's Location as it was written, unless that may be a secret."""
    query = "SELECT json_extract(CAST(answer AS TEXT), '$[0].location') FROM hops WHERE url = ?"
    return next((location for (location,) in run.rows(query, url)), None)


def site_targets(run: RunReader) -> Iterator[Target]:
    return run.targets("WHERE in_scope ORDER BY id")


def tried_on_other_hosts(run: RunReader) -> Iterator[Target]:
    return run.targets("WHERE NOT in_scope AND state = 'done' AND coalesce(skipped, 'robots') = 'robots'")


def has_excluded_target(run: RunReader) -> bool:
    return any(run.rows("SELECT 1 FROM targets WHERE in_scope AND skipped = 'excluded' LIMIT 1"))


def count_cached(run: RunReader) -> int:
    return run.number("SELECT count(*) FROM targets WHERE cached")


def skipped_traps(run: RunReader) -> list[tuple[str, int]]:
    """Returns each trap's label, with the number of its URLs that were skipped."""
    return list(
        run.rows("SELECT detail, count(*) FROM targets WHERE skipped = 'trap' GROUP BY detail ORDER BY min(id)")
    )


def failures_so_far(run: RunReader) -> Iterator[Target]:
    """The URLs that gave an error or a stand-in page, less those that a wall or an outage may yet explain."""
    return run.targets("WHERE unknown IS NULL AND (status >= 400 OR error NOT NULL OR stand_in NOT NULL) ORDER BY seq")


def first_referrers(run: RunReader, target_ids: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Yields, for each spelling of these URLs, the first document that has it. That takes one pass over the edges."""
    query = (
        "SELECT min(e.document_id), s.url FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id "
        "WHERE e.spelling_id IN (SELECT id FROM spellings WHERE target_id IN (SELECT value FROM json_each(?))) "
        "GROUP BY s.id ORDER BY 1"
    )
    return run.rows(query, str(list(target_ids)))


def scripts_reading_hash(run: RunReader) -> set[str]:
    query = "SELECT s.url FROM spellings s JOIN targets t ON t.id = s.target_id WHERE t.code = 'reads-hash'"
    return {url for (url,) in run.rows(query)}


def links_to_own_documents(run: RunReader) -> Iterator[tuple[str, int, str | None]]:
    """Yields each spelling of the site's URLs that led to a document, with that and any fragment a redirect set."""
    return run.rows(
        "SELECT s.url, t.document_id, t.fragment FROM spellings s JOIN targets t ON t.id = s.target_id "
        "WHERE t.in_scope AND t.document_id NOT NULL AND t.unknown IS NULL"
    )


def urls_with_sign_in(run: RunReader) -> Iterator[str]:
    return (url for (url,) in run.rows("SELECT url FROM targets WHERE in_scope AND stand_in = 'sign-in'"))
