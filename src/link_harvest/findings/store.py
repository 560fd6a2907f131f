"""Stores findings and their places in a temporary file, since a large site may have more than memory holds."""

from collections.abc import Callable, Collection, Iterator, Sequence
from operator import eq
from typing import overload

import msgspec
from msgspec.structs import asdict, replace

from link_harvest.findings.kinds import KINDS
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import CheckSummary, Place, Problem, SiteFinding
from link_harvest.model.records import Occurrence
from link_harvest.store.database import explained_errors, temporary_connection

_SCHEMA = """
CREATE TABLE findings (id INTEGER PRIMARY KEY, finding BLOB);
CREATE TABLE places (finding_id INTEGER, place BLOB);
"""
_RANKS: dict[str, int] = {kind: rank for rank, kind in enumerate(KINDS)}
_SEVERITIES: dict[str, str] = {kind: info.severity for kind, info in KINDS.items()}

_encode = msgspec.msgpack.Encoder().encode
_decode_finding = msgspec.msgpack.Decoder(SiteFinding).decode
_decode_place = msgspec.msgpack.Decoder(Place).decode


class SourcePage(msgspec.Struct, frozen=True):
    """The page or stylesheet whose links are being judged."""

    url: str
    observed_at: str
    file: str | None


class _Entry(msgspec.Struct, gc=False):
    id: int
    places: int = 0
    pages: int = 0
    last_page: str | None = None
    known: bool = False


class FindingStore(Sequence[SiteFinding]):
    """Filled by `add` and `add_place`. After `finish` it reads as the findings, new before known and worst first."""

    def __init__(self, settings: FindingSettings) -> None:
        self._ignored = frozenset(settings.ignore)
        self._max_places = settings.max_occurrences or float("inf")
        self._sql = temporary_connection()
        self._sql.executescript(_SCHEMA)
        self._entries: dict[tuple[str, str], _Entry] = {}
        self._order: list[_Entry] = []

    def lacks(self, kind: str, url: str) -> bool:
        """Tells whether a finding is wanted and not yet added."""
        return (kind, url) not in self._entries and kind not in self._ignored

    def add(self, finding: SiteFinding) -> None:
        if self.lacks(finding.kind, finding.url):
            entry = self._entries[finding.kind, finding.url] = _Entry(len(self._entries))
            self._sql.execute("INSERT INTO findings VALUES (?, ?)", (entry.id, _encode(finding)))

    def add_place(self, kind: str, url: str, page: SourcePage, occurrence: Occurrence) -> None:
        entry = self._entries.get((kind, url))
        if entry is None:
            return
        entry.places += 1
        if entry.last_page != page.url:
            entry.last_page = page.url
            entry.pages += 1
        if entry.places <= self._max_places:
            place = Place(**asdict(occurrence.record(page.url, page.observed_at)), file=page.file)
            self._sql.execute("INSERT INTO places VALUES (?, ?)", (entry.id, _encode(place)))

    def finish(
        self, name: Callable[[str, str], Problem], known: Collection[Problem]
    ) -> tuple[CheckSummary, set[Problem]]:
        """Sorts the findings. Returns their counts, and every problem that a baseline could hold."""
        self._sql.execute("CREATE INDEX by_finding ON places (finding_id)")
        problems = set()
        counts = dict.fromkeys(("error", "warning", "notice", "known"), 0)
        ranked = []
        for (kind, url), entry in self._entries.items():
            if kind != "incomplete":
                problem = name(kind, url)
                problems.add(problem)
                entry.known = problem in known
            counts["known" if entry.known else _SEVERITIES[kind]] += 1
            ranked.append((entry.known, _RANKS[kind], -entry.places, url, entry))
        self._order = [rank[-1] for rank in sorted(ranked)]
        self._entries = {}
        return CheckSummary(*counts.values()), problems

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[SiteFinding]:
        return map(self._read, self._order)

    @overload
    def __getitem__(self, index: int) -> SiteFinding: ...
    @overload
    def __getitem__(self, index: slice) -> list[SiteFinding]: ...
    def __getitem__(self, index: int | slice) -> SiteFinding | list[SiteFinding]:
        chosen = self._order[index]
        return list(map(self._read, chosen)) if isinstance(chosen, list) else self._read(chosen)

    def _read(self, entry: _Entry) -> SiteFinding:
        with explained_errors(None):
            (packed,) = self._sql.execute("SELECT finding FROM findings WHERE id = ?", (entry.id,)).fetchone()
            places = self._sql.execute("SELECT place FROM places WHERE finding_id = ? ORDER BY rowid", (entry.id,))
            return replace(
                _decode_finding(packed),
                known=entry.known,
                occurrence_count=entry.places,
                page_count=entry.pages,
                occurrences=[_decode_place(place) for (place,) in places],
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FindingStore | list) and len(self) == len(other) and all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<{len(self)} findings>"
