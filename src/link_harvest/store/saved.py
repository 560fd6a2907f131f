"""Sets a run's good results aside, so that the site can be crawled again with those standing in for the network.

That is how a run heals: a page that was missing gets the depth, the order and the place under the cap that it would
have had in an unbroken run.
"""

from itertools import groupby
from operator import itemgetter

import msgspec

from link_harvest.model.outcomes import RenderReason
from link_harvest.store.database import Database
from link_harvest.store.facts import (
    TRANSIENT_ERRORS,
    DocumentKind,
    Edge,
    Outcome,
    PackedPage,
    PageBytes,
    RenderLog,
    Site,
    Soft404Probe,
)
from link_harvest.store.reader import RunReader, decode_facts

# The results that are unknown, or failed in a way that may pass.
_WORTH_REPEATING = f"""(
    unknown NOT NULL OR unread IS 'shell' OR (skipped IS 'robots' AND detail LIKE '%could not be read%')
    OR (NOT accepted AND (
        challenge OR coalesce(error, '') IN {TRANSIENT_ERRORS} OR coalesce(status, 0) IN (401, 407, 408, 429)
        OR coalesce(status, 0) BETWEEN 500 AND 599 OR (NOT in_scope AND coalesce(status, 0) IN (403, 999))
    ))
)"""
# A soft 404 was stored without its records, and a sampled page is rendered again so that the same samples are taken.
_REUSABLE_DOCUMENT = "kind != 'soft-404' AND render_reason IS NOT 'sample'"
_RESULT_TABLES = ("edges", "contents", "spellings", "targets", "documents", "page_bytes", "hops", "landings")


class SavedDocument(msgspec.Struct, frozen=True):
    """The document of a saved result."""

    url: str
    kind: DocumentKind
    render_reason: RenderReason | None
    render_note: str | None
    observed_at: str
    page: PackedPage


class SavedResult(msgspec.Struct, frozen=True):
    """A good result that stands in for a request."""

    outcome: Outcome
    document: SavedDocument | None


_encode = msgspec.msgpack.encode
_decode_document = msgspec.msgpack.Decoder(SavedDocument).decode
_decode_outcome = msgspec.msgpack.Decoder(Outcome).decode
_decode_bytes = msgspec.msgpack.Decoder(PageBytes).decode


class SavedResults:
    """Keeps them in two tables of the run, which exist only until the new crawl ends."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql
        self.exist = bool(self._sql.execute("SELECT 1 FROM sqlite_master WHERE name = 'saved_targets'").fetchone())

    def needs_healing(self) -> bool:
        site, probe = self._database.fact(Site), self._database.fact(Soft404Probe)
        if site and (site.unread_sitemaps or (probe and probe.failed)):
            return True
        return bool(self._sql.execute(f"SELECT 1 FROM targets WHERE {_WORTH_REPEATING} LIMIT 1").fetchone())

    def start_over(self) -> None:
        """Saves the good results and empties the run. Nothing is lost until the next checkpoint."""
        self._database.forget(Site)  # also begins the transaction
        self._database.forget(Soft404Probe)
        self._database.forget(RenderLog)
        self._sql.execute("CREATE TABLE IF NOT EXISTS saved_documents (key TEXT PRIMARY KEY, document BLOB)")
        self._sql.execute(
            "CREATE TABLE IF NOT EXISTS saved_targets (key TEXT PRIMARY KEY, outcome BLOB, document TEXT)"
        )
        self._save_targets(self._save_documents())
        for table in _RESULT_TABLES:
            self._sql.execute(f"DELETE FROM {table}")
        self.exist = True

    def get(self, key: str) -> SavedResult | None:
        query = (
            "SELECT t.outcome, d.document FROM saved_targets t "
            "LEFT JOIN saved_documents d ON d.key = t.document WHERE t.key = ?"
        )
        row = self._sql.execute(query, (key,)).fetchone()
        return SavedResult(_decode_outcome(row[0]), _decode_document(row[1]) if row[1] else None) if row else None

    def discard(self) -> None:
        if self.exist:
            self._sql.execute("DROP TABLE saved_targets")
            self._sql.execute("DROP TABLE saved_documents")
            self._database.has_free_pages = True
            self.exist = False

    def _save_documents(self) -> dict[int, str]:
        """Returns the keys of the saved documents, by id."""
        # Edges have no index, but were written in the order of their documents.
        edge_rows = self._sql.execute(
            "SELECT e.document_id, s.url, s.outside, e.links, e.places "
            "FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id ORDER BY e.rowid"
        )
        edge_groups = groupby(edge_rows, itemgetter(0))
        edges_of, rows = next(edge_groups, (0, iter(())))
        keys = {}
        for id_, key, is_reusable, *columns, original in self._sql.execute(
            f"SELECT id, key, {_REUSABLE_DOCUMENT}, url, kind, render_reason, render_note, observed_at, facts, sha256, "
            "record_count, link_count, CAST(occurrences AS BLOB), CAST(fragment_ids AS BLOB), CAST(blocks AS BLOB), "
            "profile, original FROM documents d JOIN contents c ON c.document_id = d.id "
            "LEFT JOIN page_bytes b ON b.document_id = d.id ORDER BY d.id"
        ):
            edges = []
            if edges_of == id_:
                edges = [Edge(url, bool(outside), links, places) for _, url, outside, links, places in rows]
                edges_of, rows = next(edge_groups, (0, iter(())))
            if is_reusable:
                sha256, records, links, occurrences, ids, blocks, profile = columns[6:]
                page = PackedPage(
                    decode_facts(columns[5]), sha256, records, links, occurrences, ids, blocks, edges, profile,
                    original and _decode_bytes(original),
                )  # fmt: skip
                document = SavedDocument(*columns[:5], page)  # type: ignore[call-arg]
                self._sql.execute("REPLACE INTO saved_documents VALUES (?, ?)", (key, _encode(document)))
                keys[id_] = key
        return keys

    def _save_targets(self, document_keys: dict[int, str]) -> None:
        good = f"WHERE state = 'done' AND skipped IS NULL AND NOT outside AND NOT {_WORTH_REPEATING}"
        rows = (
            (target.key, _encode(target.outcome), document_keys.get(target.outcome.document_id or 0))
            for target in RunReader(self._database).targets(good)
            if target.outcome.document_id is None or target.outcome.document_id in document_keys
        )
        self._sql.executemany("REPLACE INTO saved_targets VALUES (?, ?, ?)", rows)
