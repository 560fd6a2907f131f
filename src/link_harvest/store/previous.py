"""Takes single pages out of an earlier run, in the form in which a crawl stores them."""

from functools import cached_property
from itertools import starmap

from link_harvest.store.database import explained_errors
from link_harvest.store.facts import Edge, PackedPage
from link_harvest.store.reader import RunReader, decode_facts


class StoredPages:
    """Finds the documents that have a version, and loads them."""

    def __init__(self, run: RunReader) -> None:
        self._run = run

    def version_at(self, key: str) -> tuple[int, str, bytes] | None:
        """Returns the document's id, checksum and version."""
        query = "SELECT id, sha256, version FROM documents WHERE key = ? AND version NOT NULL"
        return next(self._run.rows(query, key), None)

    def page(self, document_id: int, *, with_records: bool) -> PackedPage:
        records = "CAST(occurrences AS BLOB), CAST(fragment_ids AS BLOB)" if with_records else "x'5b5d', x'5b5d'"
        query = (
            f"SELECT facts, sha256, record_count, link_count, {records}, CAST(blocks AS BLOB), profile, "
            f"{'text' if with_records else 'NULL'} "
            "FROM documents JOIN contents ON document_id = id WHERE id = ?"
        )
        facts, *columns, profile, text = next(self._run.rows(query, document_id))
        with explained_errors(self._run.database.path):
            edges = self._edges(document_id)
            return PackedPage(decode_facts(facts), *columns, edges=edges, profile=profile, text=text)  # type: ignore[misc]

    def _edges(self, document_id: int) -> list[Edge]:
        query = (
            "SELECT s.url, s.outside, e.links, e.places FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id "
            "WHERE e.rowid BETWEEN ? AND ? ORDER BY e.rowid"
        )
        # Straight from the cursor, which takes half the time. `outside` is then 0 or 1.
        return list(starmap(Edge, self._run.database.sql.execute(query, self._edge_rows.get(document_id, (0, 0)))))

    @cached_property
    def _edge_rows(self) -> dict[int, list[int]]:
        """Edges have no index, but those of one document were written together."""
        query = "SELECT document_id, min(rowid), max(rowid) FROM edges GROUP BY document_id"
        return {document_id: rows for document_id, *rows in self._run.rows(query)}
