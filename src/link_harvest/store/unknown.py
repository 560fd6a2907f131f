"""Tracks, while a run is written, the results that may say nothing about their URLs.

A doubtful result is stored with the cause `interrupted`, which is true if the run ends there. It is later confirmed,
or given its real cause.
"""

from collections.abc import Iterable, Iterator

import msgspec

from link_harvest.assess.assessment import assess_response
from link_harvest.model.coverage import GapCause
from link_harvest.model.documents import PageFacts
from link_harvest.store.database import Database
from link_harvest.store.facts import SeedSource, Target
from link_harvest.store.reader import RunReader

UNCONFIRMED: GapCause = "interrupted"

_GOOD_PAGES = f"""
SELECT d.id, d.url, d.sha256, d.render_reason, d.facts, c.blocks
FROM targets t CROSS JOIN documents d ON d.id = t.document_id CROSS JOIN contents c ON c.document_id = d.id
WHERE t.unknown IS NULL AND NOT t.challenge AND d.kind = 'page' AND json_extract(d.facts, '$.wall') IS NULL
AND json_extract(d.facts, '$.placeholder') IS NULL AND t.stand_in IS NOT 'sign-in'
AND json_extract(d.facts, '$.obstacle') IS NOT 'consent' AND (t.redirects = '[]' OR t.sources & {SeedSource.START:d})
"""


class GoodPage(msgspec.Struct, frozen=True):
    """A page that was read as content earlier in the run."""

    id: int
    url: str
    sha256: str
    render_reason: str | None
    facts: PageFacts
    blocks: bytes


class UnknownUrl(msgspec.Struct, frozen=True):
    """A URL that is due for a last try, with what it gave so far."""

    url: str
    depth: int = 0
    status: int | None = None
    error: str | None = None
    target_id: int | None = None  # None for a sitemap and for the soft-404 probe
    failed: bool = True  # as opposed to being throttled, skipped or suspected of a wall


class UnknownResults:
    """Marks the results that may be a wall's or an outage's, and lists them for a last try."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def mark(self, target_ids: Iterable[int], cause: GapCause | None) -> None:
        self._sql.executemany("UPDATE targets SET unknown = ? WHERE id = ?", [(cause, id_) for id_ in target_ids])

    def attribute_unconfirmed(self, cause: GapCause) -> None:
        self._sql.execute("UPDATE targets SET unknown = ? WHERE unknown = ?", (cause, UNCONFIRMED))

    def has_wall(self) -> bool:
        causes = "'sign-in', 'bot-challenge', 'consent', 'blocked', 'wall', 'required-text'"
        return bool(self._sql.execute(f"SELECT 1 FROM targets WHERE unknown IN ({causes})").fetchone())

    def mark_starts(self, cause: GapCause) -> None:
        self._sql.execute(f"UPDATE targets SET unknown = ? WHERE sources & {SeedSource.START:d}", (cause,))

    def mark_site(self, cause: GapCause) -> None:
        """Marks every URL of the site that was requested."""
        self._sql.execute("UPDATE targets SET unknown = ? WHERE in_scope AND seq NOT NULL", (cause,))

    def starts_with_links(self) -> Iterator[tuple[Target, list[Target]]]:
        """Yields each start page with the site's other URLs that it links to and that were requested."""
        linked = (
            "WHERE in_scope AND seq NOT NULL AND document_id IS NOT ?1 AND id IN (SELECT s.target_id FROM edges e "
            "CROSS JOIN spellings s ON s.id = e.spelling_id WHERE e.document_id = ?1 AND e.links)"
        )
        run = RunReader(self._database)
        for start in list(run.targets(f"WHERE sources & {SeedSource.START:d} AND document_id NOT NULL")):
            yield start, list(run.targets(linked, start.outcome.document_id))

    def due_for_last_try(self) -> list[UnknownUrl]:
        clause = "WHERE unknown IN (?, 'throttled', 'local-error', 'robots') ORDER BY id"
        return [
            UnknownUrl(
                each.url,
                each.depth,
                each.outcome.status,
                each.outcome.error,
                each.id,
                assess_response(each.outcome).is_server_failure,
            )
            for each in RunReader(self._database).targets(clause, UNCONFIRMED)
        ]

    def latest_good_pages(self, count: int) -> list[GoodPage]:
        return list(self._good_pages(f"ORDER BY t.id DESC LIMIT {count:d}"))

    def good_pages_around(self, key: str) -> list[GoodPage]:
        """Returns a few good pages: those next to a key in URL order, which share its section, then some others."""
        (last_id,) = self._sql.execute("SELECT coalesce(max(id), 0) FROM targets WHERE document_id NOT NULL").fetchone()
        pages = (
            *self._good_pages("AND t.key < ? ORDER BY t.key DESC LIMIT 3", key),
            *self._good_pages("AND t.key > ? ORDER BY t.key LIMIT 1", key),
            *self.latest_good_pages(1),
            *self._good_pages("AND t.id >= ? ORDER BY t.id LIMIT 1", last_id // 2),
            *self._good_pages("ORDER BY t.id LIMIT 1"),
        )
        return list({page.id: page for page in pages}.values())

    def _good_pages(self, clause: str, *parameters: object) -> Iterator[GoodPage]:
        for id_, url, sha256, reason, facts, blocks in self._sql.execute(f"{_GOOD_PAGES} {clause}", parameters):
            yield GoodPage(id_, url, sha256, reason, msgspec.json.decode(facts, type=PageFacts), blocks.encode())

    def remove_wall_pages(self) -> None:
        """Removes the pages that only unknown URLs gave, with the URLs that only those pages link to."""
        walls = (
            "SELECT document_id FROM targets WHERE document_id NOT NULL GROUP BY 1 "
            f"HAVING count(unknown) = count(*) AND NOT max(sources & {SeedSource.START:d})"
        )
        for statement in (
            f"DELETE FROM edges WHERE document_id IN ({walls})",
            f"DELETE FROM contents WHERE document_id IN ({walls})",
            f"DELETE FROM documents WHERE id IN ({walls})",
            "UPDATE targets SET document_id = NULL, unread = NULL WHERE document_id NOT IN (SELECT id FROM documents)",
            "DELETE FROM spellings WHERE id NOT IN (SELECT spelling_id FROM edges)",
            "DELETE FROM targets WHERE NOT sources AND document_id IS NULL "
            "AND id NOT IN (SELECT target_id FROM spellings)",
        ):
            self._sql.execute(statement)
