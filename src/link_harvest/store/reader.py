"""Reads a run, a row at a time."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from link_harvest.errors import InputError, RunFileError
from link_harvest.model.documents import Document, PageFacts, PageText, Stage, Survey
from link_harvest.model.outcomes import Outcome, Redirect
from link_harvest.model.profiles import PageProfile
from link_harvest.model.records import Occurrence
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.phrases import Phrase
from link_harvest.store.database import Database, explained, explained_errors
from link_harvest.store.facts import PageBytes, RenderLog, RunEnd, RunHeader, StoredDocument, Target
from link_harvest.store.migrations import lacking_in

Content = TypeVar("Content")

decode_places = msgspec.json.Decoder(list[tuple[int, str | None]]).decode
decode_facts = msgspec.json.Decoder(PageFacts).decode

_decode_redirects = msgspec.json.Decoder(tuple[Redirect, ...]).decode
_OCCURRENCES = msgspec.json.Decoder(list[Occurrence])
_FRAGMENT_IDS = msgspec.json.Decoder(list[str])
_BLOCKS = msgspec.json.Decoder(list[tuple[int, int]])
_PROFILE = msgspec.msgpack.Decoder(PageProfile | None)
_SURVEY = msgspec.msgpack.Decoder(Survey)
_PAGE_BYTES = msgspec.msgpack.Decoder(PageBytes)
_TARGETS = (
    "SELECT id, key, url, in_scope, depth, sources, CASE WHEN state = 'done' THEN skipped ELSE 'interrupted' END, "
    f"{', '.join(Outcome.__struct_fields__[1:])} FROM targets"
)
_DOCUMENTS = f"SELECT {', '.join(StoredDocument.__struct_fields__)} FROM documents"


def reread_occurrences(original: PageBytes, sha256: str, stage: Stage) -> bytes:
    """Parses a page further, and returns its records as the run stores them."""
    return msgspec.json.encode(_reread(original, sha256, stage=stage).occurrences)


def _reread(original: PageBytes, sha256: str, **options: object) -> Document:
    from link_harvest.page.reader import read_document

    body = original.body
    if original.path:
        with suppress(OSError):
            body = Path(os.fsdecode(original.path)).read_bytes()
        if hashlib.sha256(body).hexdigest() != sha256:
            name = original.path.decode(errors="replace")
            raise InputError(f"{name} changed while it was being checked. Let the build finish, and check again.")
    return read_document(body, replace(original.options, profile=False, **options))


class RunReader:
    """Gives access to a run's header, targets and documents."""

    def __init__(self, database: Database) -> None:
        self.database = database
        with explained_errors(database.path):
            header = database.fact(RunHeader)
            self.site = database.fact(Site)  # None if the run was interrupted before a start page responded
            self.probe = database.fact(Soft404Probe)
            self.end = database.fact(RunEnd)  # None if it was killed
            self.render_log = database.fact(RenderLog) or RenderLog()
        if header is None:
            database.close()
            raise RunFileError(Phrase("{} was stopped before it began. Crawl again, with {--resume}.", database.path))
        self.header = header
        self.stale_since: str | None = None  # set if it was resumed in place of a fresh run, long after it finished
        self.lacks = lacking_in(header.format)
        self.robots_txt = self.site.robots_txt if self.site else None

    def rows(self, query: str, *parameters: object) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close the cursor of an abandoned generator after the database.
            for row in self.database.sql.execute(query, parameters):  # noqa: UP028
                yield row
        except sqlite3.DatabaseError as error:  # `explained_errors` would cost more than most of these queries
            raise explained(error, self.database.path) from None

    def number(self, query: str, *parameters: object) -> int:
        return int(next(self.rows(query, *parameters))[0] or 0)

    def targets(self, clause: str = "ORDER BY id", *parameters: object) -> Iterator[Target]:
        for row in self.rows(f"{_TARGETS} {clause}", *parameters):
            challenge, unread, document, unknown, *flags = row[14:21]
            outcome = Outcome(  # type: ignore[call-arg]
                *row[6:12],
                _decode_redirects(row[12]),
                row[13],
                bool(challenge),
                unread,
                document,
                unknown,
                *map(bool, flags),
                *row[21:],
            )
            yield Target(row[0], row[1], row[2], bool(row[3]), row[4], row[5], outcome)

    def target(self, target_id: int) -> Target:
        return next(self.targets("WHERE id = ?", target_id))

    def documents(self, clause: str = "ORDER BY id", *parameters: object) -> Iterator[StoredDocument]:
        for *columns, facts in self.rows(f"{_DOCUMENTS} {clause}", *parameters):
            columns.append(decode_facts(facts))
            yield StoredDocument(*columns)

    def document(self, document_id: int) -> StoredDocument:
        return next(self.documents("WHERE id = ?", document_id))

    def references(self, document_id: int) -> list[Occurrence]:
        """Returns a document's records, perhaps without their contexts, headings and regions."""
        return self._records(document_id, "references")

    def occurrences(self, document_id: int) -> list[Occurrence]:
        """Returns the same records with every field, for which the page may have to be parsed again."""
        return self._records(document_id, "explanation")

    def _records(self, document_id: int, stage: Stage) -> list[Occurrence]:
        if lacking := self.to_reread(document_id, stage):
            return _OCCURRENCES.decode(self._resolved(document_id, lacking[0], reread_occurrences(*lacking, stage)))
        return self._content(document_id, "occurrences", _OCCURRENCES)

    def survey(self, document_id: int) -> Survey | None:
        """Returns what stands for a page's records, if it has none yet."""
        row = next(self.rows("SELECT survey FROM page_bytes WHERE document_id = ?", document_id), None)
        return _SURVEY.decode(row[0]) if row and row[0] else None

    def fragment_ids(self, document_id: int) -> list[str]:
        return self._content(document_id, "fragment_ids", _FRAGMENT_IDS)

    def blocks(self, document_id: int) -> list[tuple[int, int]]:
        self._complete_text(document_id)
        return self._content(document_id, "blocks", _BLOCKS)

    def profile(self, document_id: int) -> PageProfile | None:
        """Returns what `compare` needs of a page, or None if the run lacks profiles or it is no HTML."""
        self._complete_text(document_id)
        (packed,) = next(self.rows("SELECT profile FROM contents WHERE document_id = ?", document_id))
        with explained_errors(self.database.path):
            return _PROFILE.decode(packed) if packed else None

    def text(self, document_id: int) -> PageText | None:
        """Returns None for a page that was read for its ids alone, or in an earlier format."""
        query = (
            "SELECT text, original, sha256 FROM documents JOIN contents ON contents.document_id = id "
            "LEFT JOIN page_bytes ON page_bytes.document_id = id WHERE id = ?"
        )
        packed, original, sha256 = next(self.rows(query, document_id))
        if packed:
            return PageText.unpacked(packed)
        return _reread(_PAGE_BYTES.decode(original), sha256, stage="text", keep_text=True).text if original else None

    def to_reread(self, document_id: int, stage: Stage) -> tuple[PageBytes, str] | None:
        """Returns the page's bytes and their checksum, if its records have not reached the stage."""
        lacks = "NOT explained" if stage == "explanation" else "survey NOT NULL"
        query = f"SELECT original, sha256 FROM page_bytes JOIN documents ON id = document_id WHERE id = ? AND {lacks}"
        row = next(self.rows(query, document_id), None)
        return (_PAGE_BYTES.decode(row[0]), row[1]) if row else None

    def store_explained(self, document_id: int, original: PageBytes, occurrences: bytes) -> None:
        occurrences = self._resolved(document_id, original, occurrences)
        self._write("UPDATE contents SET occurrences = CAST(? AS TEXT) WHERE document_id = ?", occurrences, document_id)
        self._write("UPDATE page_bytes SET explained = TRUE, survey = NULL WHERE document_id = ?", document_id)

    def _resolved(self, document_id: int, original: PageBytes, occurrences: bytes) -> bytes:
        """Where a source file's links lead is not in its bytes, so its new records take that from the stored ones."""
        if original.options.dialect is None:
            return occurrences
        records = _OCCURRENCES.decode(occurrences)
        for record, stored in zip(records, self._content(document_id, "occurrences", _OCCURRENCES), strict=True):
            record.resolved_url, record.internal, record.syntax = stored.resolved_url, stored.internal, stored.syntax
        return msgspec.json.encode(records)

    def _complete_text(self, document_id: int) -> None:
        query = (
            "SELECT original FROM page_bytes JOIN contents USING (document_id) "
            "WHERE document_id = ? AND profile IS NULL"
        )
        for (packed,) in list(self.rows(query, document_id)):
            from link_harvest.page.reader import read_document

            original = _PAGE_BYTES.decode(packed)
            page = read_document(original.body, replace(original.options, stage="text", profile=True))
            values = msgspec.json.encode(page.blocks).decode(), msgspec.msgpack.encode(page.profile), document_id
            self._write("UPDATE contents SET blocks = ?, profile = ? WHERE document_id = ?", *values)

    def _write(self, statement: str, *parameters: object) -> None:
        """Only a temporary run is ever written to, since a run file has no page bytes."""
        with explained_errors(None):
            self.database.sql.execute(statement, parameters)

    def _content(self, document_id: int, column: str, decoder: "msgspec.json.Decoder[Content]") -> Content:
        (packed,) = next(self.rows(f"SELECT CAST({column} AS BLOB) FROM contents WHERE document_id = ?", document_id))
        with explained_errors(self.database.path):
            return decoder.decode(packed)

    def count_targets(self) -> int:
        return self.number("SELECT count(*) FROM targets")

    def close(self) -> None:
        self.database.close()
