"""Writes the results of requests into a run."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import astuple, replace

from link_harvest.model.documents import ActionMarks
from link_harvest.model.outcomes import Outcome, RenderReason
from link_harvest.store.database import Database
from link_harvest.store.facts import DocumentKind, PackedPage

_encode = msgspec.json.encode
_decode_outcome = msgspec.json.Decoder(Outcome).decode
_SET_OUTCOME = (
    f"UPDATE targets SET state = 'done', {', '.join(f'{name} = ?' for name in Outcome.__struct_fields__)} WHERE id = ?"
)


class NewDocument(msgspec.Struct, frozen=True):
    """The first columns of `documents`, in their order."""

    key: str
    url: str
    shown: str
    kind: DocumentKind
    depth: int
    status: int | None
    content_type: str | None
    render_reason: RenderReason | None
    render_note: str | None


class RunWriter:
    """Adds hops, documents and outcomes to a run."""

    def __init__(self, database: Database) -> None:
        self._sql = database.sql

    def hop(self, url: str) -> bytes | None:
        row = self._sql.execute("SELECT answer FROM hops WHERE url = ?", (url,)).fetchone()
        return row[0] if row else None

    def add_hop(self, url: str, packed: bytes) -> None:
        self._sql.execute("INSERT OR IGNORE INTO hops VALUES (?, ?)", (url, packed))

    def landing(self, key: str) -> Outcome | None:
        row = self._sql.execute("SELECT outcome FROM landings WHERE key = ?", (key,)).fetchone()
        return _decode_outcome(row[0]) if row else None

    def add_landing(self, key: str, outcome: Outcome) -> None:
        self._sql.execute("INSERT OR IGNORE INTO landings VALUES (?, ?)", (key, _encode(outcome)))

    def document_id(self, key: str) -> int | None:
        row = self._sql.execute("SELECT id FROM documents WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def add_document(
        self, new: NewDocument, page: PackedPage, observed_at: str, file: str | None, spelling_ids: Iterable[int]
    ) -> int:
        """Stores a document and returns its id. `spelling_ids` go with the page's edges, in order."""
        values = (
            *astuple(new),
            page.sha256,
            observed_at,
            page.record_count,
            page.link_count,
            _encode(page.facts).decode(),
            file,
            page.version,
        )
        document_id = self._sql.execute(f"INSERT INTO documents VALUES (NULL{', ?' * len(values)})", values).lastrowid
        self._sql.execute(
            "INSERT INTO contents (document_id, fragment_ids, blocks, profile, occurrences, text) "
            "VALUES (?, CAST(? AS TEXT), CAST(? AS TEXT), ?, CAST(? AS TEXT), ?)",
            (document_id, page.fragment_ids, page.blocks, page.profile, page.occurrences, page.text),
        )
        if page.original:
            is_explained = page.original.options.stage == "explanation"
            row = document_id, is_explained, page.survey, msgspec.msgpack.encode(page.original)
            self._sql.execute("INSERT INTO page_bytes VALUES (?, ?, ?, ?)", row)
        edges = [
            (document_id, id_, edge.links, edge.places) for edge, id_ in zip(page.edges, spelling_ids, strict=True)
        ]
        self._sql.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", edges)
        return document_id or 0

    def set_outcome(self, target_id: int, outcome: Outcome) -> None:
        row = replace(outcome, redirects=_encode(outcome.redirects).decode())
        self._sql.execute(_SET_OUTCOME, (*astuple(row), target_id))

    def action_marks(self) -> Iterator[ActionMarks]:
        query = "SELECT json_extract(facts, '$.actions') AS marks FROM documents WHERE marks NOT NULL"
        return (msgspec.json.decode(marks, type=ActionMarks) for (marks,) in self._sql.execute(query))

    def pages_read(self) -> int:
        return int(self._sql.execute("SELECT count(*) FROM documents WHERE kind = 'page'").fetchone()[0])
