"""Findings and their places, gathered in a temporary file: a large site may have more than memory holds."""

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
_SEVERITIES: dict[str, str] = {kind: facts.severity for kind, facts in KINDS.items()}

_encode = msgspec.msgpack.Encoder().encode
_decode_finding = msgspec.msgpack.Decoder(SiteFinding).decode
_decode_place = msgspec.msgpack.Decoder(Place).decode


class SourcePage(msgspec.Struct, frozen=True):
    """The page or stylesheet whose links are being judged."""

    url: str
    observed_at: str
    file: str | None


class _Tally(msgspec.Struct, gc=False):
    id: int
    places: int = 0
    pages: int = 0
    last_page: str | None = None
    known: bool = False


class FindingStore(Sequence[SiteFinding]):
    """Filled by `add` and `place`; after `settle` it reads as the findings, new before known and worst first."""

    def __init__(self, rules: FindingSettings) -> None:
        self._ignored = frozenset(rules.ignore)
        self._most_places = rules.max_occurrences or float("inf")
        self._sql = temporary_connection()
        self._sql.executescript(_SCHEMA)
        self._tallies: dict[tuple[str, str], _Tally] = {}
        self._order: list[_Tally] = []

    def lacks(self, kind: str, url: str) -> bool:
        """Whether a finding is wanted and not yet added."""
        return (kind, url) not in self._tallies and kind not in self._ignored

    def add(self, finding: SiteFinding) -> None:
        if self.lacks(finding.kind, finding.url):
            tally = self._tallies[finding.kind, finding.url] = _Tally(len(self._tallies))
            self._sql.execute("INSERT INTO findings VALUES (?, ?)", (tally.id, _encode(finding)))

    def place(self, kind: str, url: str, page: SourcePage, occurrence: Occurrence) -> None:
        tally = self._tallies.get((kind, url))
        if tally is None:
            return
        tally.places += 1
        if tally.last_page != page.url:
            tally.last_page = page.url
            tally.pages += 1
        if tally.places <= self._most_places:
            place = Place(**asdict(occurrence.record(page.url, page.observed_at)), file=page.file)
            self._sql.execute("INSERT INTO places VALUES (?, ?)", (tally.id, _encode(place)))

    def settle(
        self, name: Callable[[str, str], Problem], known: Collection[Problem]
    ) -> tuple[CheckSummary, set[Problem]]:
        """The counts, and every problem that a baseline could hold."""
        self._sql.execute("CREATE INDEX by_finding ON places (finding_id)")
        problems = set()
        counts = dict.fromkeys(("error", "warning", "notice", "known"), 0)
        ranked = []
        for (kind, url), tally in self._tallies.items():
            if kind != "incomplete":
                problem = name(kind, url)
                problems.add(problem)
                tally.known = problem in known
            counts["known" if tally.known else _SEVERITIES[kind]] += 1
            ranked.append((tally.known, _RANKS[kind], -tally.places, url, tally))
        self._order = [entry[-1] for entry in sorted(ranked)]
        self._tallies = {}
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

    def _read(self, tally: _Tally) -> SiteFinding:
        with explained_errors(None):
            (packed,) = self._sql.execute("SELECT finding FROM findings WHERE id = ?", (tally.id,)).fetchone()
            places = self._sql.execute("SELECT place FROM places WHERE finding_id = ? ORDER BY rowid", (tally.id,))
            return replace(
                _decode_finding(packed),
                known=tally.known,
                occurrence_count=tally.places,
                page_count=tally.pages,
                occurrences=[_decode_place(place) for (place,) in places],
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FindingStore | list) and len(self) == len(other) and all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<{len(self)} findings>"
