"""Tracks which URLs are known, which have a place in crawl order, and which still wait."""

from collections.abc import Callable, Iterator

import msgspec

from link_harvest.model.outcomes import SkipReason
from link_harvest.store.database import Database
from link_harvest.store.facts import SeedSource, Target

_REMEMBERED_SPELLINGS = 250_000
_BATCH = 1000
_COLUMNS = "id, key, url, in_scope, depth, sources"


class Placement(msgspec.Struct, frozen=True):
    """A URL that a page wrote, after the crawl's rules are applied."""

    key: str
    url: str  # to request
    shown: str
    in_scope: bool
    skipped: SkipReason | None


class Frontier:
    """The queue of a crawl's URLs, kept in the run."""

    def __init__(self, database: Database, place: Callable[[str, bool], Placement]) -> None:
        self._sql = database.sql
        self._place = place
        self._spellings: dict[tuple[str, bool], int] = {}
        self._remembers_all = not self._sql.execute("SELECT 1 FROM spellings LIMIT 1").fetchone()
        self._last_yielded = -1
        self.admitted: int = self._sql.execute("SELECT count(seq) FROM targets").fetchone()[0]

    def spelling_id(self, url: str, outside: bool, depth: int) -> int:
        """Notes a URL that a page wrote. If its destination is new, it waits at `depth`."""
        known = self._spellings.get((url, outside))
        if known is None:
            if len(self._spellings) >= _REMEMBERED_SPELLINGS:
                self._spellings.clear()
                self._remembers_all = False
            known = self._spellings[url, outside] = self._stored_spelling(url, outside, depth)
        return known

    def _stored_spelling(self, url: str, outside: bool, depth: int) -> int:
        query = "SELECT id FROM spellings WHERE url = ? AND outside = ?"
        if not self._remembers_all and (row := self._sql.execute(query, (url, outside)).fetchone()):
            return int(row[0])
        placement = self._place(url, outside)
        values = url, outside, placement.shown, self._target_id(placement, outside, depth)
        return self._sql.execute("INSERT INTO spellings VALUES (NULL, ?, ?, ?, ?)", values).lastrowid or 0

    def _target_id(self, new: Placement, outside: bool, depth: int) -> int:
        """Nearly every new spelling is a new target, so it is inserted before it is looked for."""
        inserted = self._sql.execute(
            "INSERT OR IGNORE INTO targets (key, outside, url, in_scope, depth, state, skipped) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (new.key, outside, new.url, new.in_scope, depth, "done" if new.skipped else "found", new.skipped),
        )
        if inserted.rowcount:
            return inserted.lastrowid or 0
        query = "SELECT id FROM targets WHERE key = ? AND outside = ?"
        return int(self._sql.execute(query, (new.key, outside)).fetchone()[0])

    def seed(self, placement: Placement, source: SeedSource) -> int:
        """Notes a URL that no link had to lead to, at depth 0."""
        target_id = self._target_id(placement, False, 0)
        self._sql.execute("UPDATE targets SET sources = sources | ? WHERE id = ?", (int(source), target_id))
        return target_id

    def add(self, placement: Placement, depth: int, source: SeedSource | None = None) -> None:
        """Notes a URL at `depth`, unless it is known. Only one that has not had its turn gets the `source`."""
        values = int(source or 0), self._target_id(placement, False, depth)
        self._sql.execute("UPDATE targets SET sources = sources | ? WHERE id = ? AND state = 'found'", values)

    def hold_back(self, key: str) -> None:
        """Skips a URL as an action, unless it has had its turn."""
        self._sql.execute(
            "UPDATE targets SET state = 'done', skipped = 'action' WHERE key = ? AND state = 'found'", (key,)
        )

    def release(self, key: str, depth: int, reason: SkipReason) -> None:
        """Lets a URL that was skipped for the reason wait at `depth`."""
        self._sql.execute(
            "UPDATE targets SET state = 'found', skipped = NULL, detail = NULL, depth = ? "
            "WHERE key = ? AND skipped = ? AND seq IS NULL",
            (depth, key, reason),
        )

    def next_depth(self) -> int | None:
        depth: int | None = self._sql.execute("SELECT min(depth) FROM targets WHERE state = 'found'").fetchone()[0]
        return depth

    def waiting(self, depth: int) -> Iterator[Target]:
        """Yields a level's URLs in URL order. The caller admits each, skips it or lets it wait."""
        query = (
            f"SELECT key, outside, {_COLUMNS} FROM targets WHERE state = 'found' AND depth = ? "
            f"AND (key, outside) > (?, ?) ORDER BY key, outside LIMIT {_BATCH}"
        )
        last = "", 0
        while rows := self._sql.execute(query, (depth, *last)).fetchall():
            yield from (Target(*row[2:]) for row in rows)
            last = rows[-1][:2]

    def admit(self, target_id: int) -> None:
        self.admitted += self._sql.execute(
            "UPDATE targets SET state = 'admitted', seq = ? WHERE id = ? AND state = 'found'",
            (self.admitted, target_id),
        ).rowcount

    def skip(self, target_id: int, reason: SkipReason, detail: str | None = None) -> None:
        self._sql.execute(
            "UPDATE targets SET state = 'done', skipped = ?, detail = ? WHERE id = ?", (reason, detail, target_id)
        )

    def has_admitted(self, key: str) -> bool:
        """Says whether a URL has had its turn or has its place, so that the crawl will not admit it again."""
        return bool(self._sql.execute("SELECT 1 FROM targets WHERE key = ? AND state != 'found'", (key,)).fetchone())

    def waiting_count(self) -> int:
        return int(self._sql.execute("SELECT count(*) FROM targets WHERE state = 'found'").fetchone()[0])

    def pending_count(self) -> int:
        return int(self._sql.execute("SELECT count(*) FROM targets WHERE state = 'admitted'").fetchone()[0])

    def newly_admitted(self) -> Iterator[Target]:
        """Returns the pending URLs that no earlier call has returned."""
        after, self._last_yielded = self._last_yielded, self.admitted - 1
        return self.pending(after)

    def pending(self, last: int = -1) -> Iterator[Target]:
        """Yields the admitted URLs with no result yet, in crawl order, from after the number `last`."""
        query = f"SELECT seq, {_COLUMNS} FROM targets WHERE state = 'admitted' AND seq > ? ORDER BY seq LIMIT {_BATCH}"
        while rows := self._sql.execute(query, (last,)).fetchall():
            yield from (Target(*row[1:]) for row in rows)
            last = rows[-1][0]
