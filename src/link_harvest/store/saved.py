"""Sets a run's results aside, so that the site can be crawled again with the good ones standing in for the network.

That is how a run heals: a page that was missing gets the depth and the order that it would have had in an unbroken
run. Nothing reaches the file until every good result is back in the run, so stopping at any moment loses none.
"""

from collections.abc import Iterator, Set
from functools import partial
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from link_harvest.assess.assessment import assess_response
from link_harvest.model.documents import PageFacts
from link_harvest.model.outcomes import GONE_STATUSES, Outcome, RenderReason
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.store.database import Database
from link_harvest.store.facts import (
    DocumentKind,
    Edge,
    PackedPage,
    PageBytes,
    RenderLog,
    RunEnd,
    SeedSource,
    Target,
    TrapLog,
    Unordered,
)
from link_harvest.store.reader import RunReader, decode_facts

_DONE = "WHERE state = 'done' AND NOT outside"
_ON_PAGES = "AND document_id IN (SELECT id FROM documents WHERE kind = 'page') ORDER BY id"
_SAVED_TABLES = (
    "saved_documents (key TEXT PRIMARY KEY, document BLOB, is_good INTEGER)",
    "saved_targets (key TEXT PRIMARY KEY, outcome BLOB, document TEXT, is_good INTEGER)",
)
_RESULT_TABLES = ("edges", "contents", "spellings", "targets", "documents", "page_bytes", "hops", "landings")


class SavedDocument(msgspec.Struct, frozen=True):
    """The document of a saved result."""

    url: str
    kind: DocumentKind
    render_reason: RenderReason | None
    render_note: str | None
    observed_at: str
    page: PackedPage
    file: str | None = None


class SavedResult(msgspec.Struct, frozen=True):
    """An earlier result. A good one stands in for a request; any other, only for one that brings nothing better."""

    outcome: Outcome
    document: SavedDocument | None
    is_good: bool


_encode = msgspec.msgpack.encode
_decode_document = msgspec.msgpack.Decoder(SavedDocument).decode
_decode_outcome = msgspec.msgpack.Decoder(Outcome).decode
_decode_bytes = msgspec.msgpack.Decoder(PageBytes).decode


class SavedResults:
    """Keeps them in temporary tables, with what else the earlier crawl knew of the site."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql
        self.exist = False
        self.site: Site | None = None
        self.has_whole_sitemaps = False  # nothing failed or stood in the way when they were read
        self.seeds: dict[str, int] = {}  # the URLs that no link had to lead to, with their SeedSource
        # The URL and depth of each good page that the run file had, by key. Whatever the site says now, they stay.
        pages = RunReader(database).targets(f"{_DONE} {_ON_PAGES}")
        self.kept = {page.key: (page.url, page.depth) for page in pages if _is_good(page)}
        self._owed: set[str] = set()  # the keys of the good results that are not yet back in the run

    def start_over(self, *, is_resumed: bool) -> None:
        """Saves the results and empties the run."""
        database, sql = self._database, self._sql
        database.prepare_to_fall_behind()
        database.forget(RunEnd)  # also begins the transaction
        database.forget(Unordered)
        self.site, probe = database.fact(Site) or self.site, database.fact(Soft404Probe)
        has_unknown = bool(sql.execute("SELECT 1 FROM targets WHERE unknown NOT NULL LIMIT 1").fetchone())
        self.has_whole_sitemaps = bool(self.site) and not (has_unknown or (self.site and self.site.unread_sitemaps))
        if probe and (probe.failed or (has_unknown and probe.status not in GONE_STATUSES)):
            database.forget(Soft404Probe)
        database.forget(Site)
        database.forget(TrapLog)
        if render_log := database.fact(RenderLog):  # its samples stay with their pages
            is_missing = render_log.browser_missing and bool(render_log.samples)
            database.keep(replace(render_log, browser_missing=is_missing, refused_hosts=[]))
        self.seeds = dict(sql.execute("SELECT url, sources FROM targets WHERE sources ORDER BY id"))
        for table in _SAVED_TABLES:
            sql.execute(f"CREATE TEMP TABLE IF NOT EXISTS {table}")
        if _has_stored_saves(database):
            self._take_stored_saves()
        self._save_results(is_resumed)
        for table in _RESULT_TABLES:
            sql.execute(f"DELETE FROM {table}")
        database.is_behind, self.exist = bool(self._owed), True

    def get(self, key: str) -> SavedResult | None:
        query = (
            "SELECT t.outcome, d.document, t.is_good FROM temp.saved_targets t "
            "LEFT JOIN temp.saved_documents d ON d.key = t.document WHERE t.key = ?"
        )
        row = self._sql.execute(query, (key,)).fetchone() if self.exist else None
        return SavedResult(_decode_outcome(row[0]), row[1] and _decode_document(row[1]), row[2]) if row else None

    def has(self, key: str) -> bool:
        return self.exist and bool(
            self._sql.execute("SELECT 1 FROM temp.saved_targets WHERE key = ?", (key,)).fetchone()
        )

    def good_page(self, key: str) -> SavedDocument | None:
        query = "SELECT document FROM temp.saved_documents WHERE key = ? AND is_good"
        row = self._sql.execute(query, (key,)).fetchone() if self.exist else None
        return document if row and (document := _decode_document(row[0])).kind == "page" else None

    def note_committed(self, key: str) -> None:
        self._owed.discard(key)
        self._database.is_behind = bool(self._owed)

    @property
    def owed(self) -> Set[str]:
        return self._owed

    def unreached_pages(self) -> Iterator[tuple[str, int]]:
        """Yields the URL and depth of each kept page to which the new crawl has found no way."""
        return (page for key, page in self.kept.items() if key in self._owed)

    def seeds_from(self, source: SeedSource) -> list[str]:
        return [url for url, sources in self.seeds.items() if sources & source]

    def _take_stored_saves(self) -> None:
        for name in ("saved_documents", "saved_targets"):
            self._sql.execute(f"INSERT INTO temp.{name} SELECT *, 1 FROM main.{name}")
            self._sql.execute(f"DROP TABLE main.{name}")
        for (key,) in self._sql.execute("SELECT key FROM temp.saved_targets WHERE document NOT NULL").fetchall():
            self.kept.setdefault(key, (key, 0))

    def _save_results(self, is_resumed: bool) -> None:
        targets = partial(RunReader(self._database).targets, _DONE)
        keys = self._save_documents({each.outcome.document_id for each in targets() if _is_good(each)})
        landings = []
        for target in targets():
            outcome, is_good = target.outcome, _is_good(target)
            document = keys.get(outcome.document_id or 0)
            if (document or not outcome.document_id) and (is_good or (is_resumed and _is_standing(target))):
                self._save("REPLACE", target.key, outcome, document, is_good)
                if is_good and document and outcome.redirects:
                    landings.append((document, replace(outcome, redirects=(), fragment=None)))
        self._owed = {key for (key,) in self._sql.execute("SELECT key FROM temp.saved_targets WHERE is_good")}
        # A page that was reached only by a redirect also stands for its own URL, to which a healed page may link.
        for key, outcome in landings:
            self._save("INSERT OR IGNORE", key, outcome, key, True)

    def _save(self, verb: str, key: str, outcome: Outcome, document: str | None, is_good: bool) -> None:
        self._sql.execute(
            f"{verb} INTO temp.saved_targets VALUES (?, ?, ?, ?)", (key, _encode(outcome), document, is_good)
        )

    def _save_documents(self, good_ids: set[int | None]) -> dict[int, str]:
        """Returns the keys of the saved documents, by id."""
        edges_of, keys = _EdgeReader(self._database).of, {}
        for id_, key, *columns, file, original, survey, text, version in self._sql.execute(
            "SELECT id, key, url, kind, render_reason, render_note, observed_at, facts, sha256, "
            "record_count, link_count, CAST(occurrences AS BLOB), CAST(fragment_ids AS BLOB), CAST(blocks AS BLOB), "
            "profile, file, original, survey, text, version FROM documents d JOIN contents c ON c.document_id = d.id "
            "LEFT JOIN page_bytes b ON b.document_id = d.id ORDER BY d.id"
        ):
            if columns[1] != "soft-404":  # which was stored without its records
                sha256, records, links, occurrences, ids, blocks, profile = columns[6:]
                page = PackedPage(
                    decode_facts(columns[5]), sha256, records, links, occurrences, ids, blocks, edges_of(id_), profile,
                    original and _decode_bytes(original), survey, text, version,
                )  # fmt: skip
                document = SavedDocument(*columns[:5], page, file)  # type: ignore[call-arg]
                self._sql.execute(
                    "REPLACE INTO temp.saved_documents VALUES (?, ?, ?)", (key, _encode(document), id_ in good_ids)
                )
                keys[id_] = key
        return keys


class _EdgeReader:
    """Edges have no index, but were written in the order of their documents. They must be asked for in that."""

    def __init__(self, database: Database) -> None:
        rows = database.sql.execute(
            "SELECT e.document_id, s.url, s.outside, e.links, e.places "
            "FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id ORDER BY e.rowid"
        )
        self._groups = groupby(rows, itemgetter(0))
        self._next = next(self._groups, None)

    def of(self, document_id: int) -> list[Edge]:
        while self._next and self._next[0] < document_id:
            self._next = next(self._groups, None)
        rows = self._next[1] if self._next and self._next[0] == document_id else ()
        return [Edge(url, bool(outside), links, places) for _, url, outside, links, places in rows]


def results_in_order(database: Database) -> Iterator[tuple[Target, tuple[str, PageFacts, list[Edge]] | None]]:
    """Yields the site's URLs that have had their turn, each with the URL, facts and edges of the page that it owns."""
    run, edges, last_id = RunReader(database), _EdgeReader(database), 0
    for target in run.targets("WHERE state = 'done' AND seq NOT NULL AND in_scope ORDER BY seq"):
        page = None
        if (document_id := target.outcome.document_id or 0) > last_id:
            document, last_id = run.document(document_id), document_id
            page = (document.url, document.facts, edges.of(document_id)) if document.kind == "page" else None
        yield target, page


def _is_worth_repeating(target: Target) -> bool:
    outcome = target.outcome
    return (
        bool(outcome.unknown)
        or outcome.unread == "shell"
        or assess_response(outcome, other_host=not target.in_scope).may_pass
    )


def _is_good(target: Target) -> bool:
    """A 404 is a good result too: no later request is expected to change it."""
    return not (target.outcome.skipped or _is_worth_repeating(target))


def _is_standing(target: Target) -> bool:
    """Tells a failure of the URL's own, or a page without its scripts. A site that is gone must not erase these."""
    outcome = target.outcome
    return not outcome.unknown and (outcome.unread == "shell" or assess_response(outcome).is_server_failure)


def needs_healing(database: Database) -> bool:
    site, probe = database.fact(Site), database.fact(Soft404Probe)
    if (site and (site.unread_sitemaps or (probe and probe.failed))) or _has_stored_saves(database):
        return True
    return database.fact(Unordered) is not None or any(map(_is_worth_repeating, RunReader(database).targets()))


def _has_stored_saves(database: Database) -> bool:
    """A format 2 run that was stopped while it healed has its good results in tables of the file."""
    return bool(database.sql.execute("SELECT 1 FROM main.sqlite_master WHERE name = 'saved_targets'").fetchone())
