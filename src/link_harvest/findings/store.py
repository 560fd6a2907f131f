"""Stores findings and their places in a temporary file, since a large site may have more than memory holds."""

from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import groupby
from operator import eq, itemgetter
from typing import NamedTuple, overload

import msgspec
from msgspec.structs import replace

from link_harvest.findings.kinds import KIND_RANKS, SEVERITY_RANKS
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import CheckSummary, FindingKind, Place, Problem, Severity, SiteFinding
from link_harvest.store.database import explained_errors, temporary_connection
from link_harvest.store.facts import StoredDocument

_SCHEMA = """
CREATE TABLE findings (id INTEGER PRIMARY KEY, finding BLOB);
CREATE TABLE links (document_id INTEGER, link_index INTEGER, finding_id INTEGER, is_listed INTEGER);
CREATE TABLE places (finding_id INTEGER, place BLOB);
"""

_encode = msgspec.msgpack.Encoder().encode
_decode_finding = msgspec.msgpack.Decoder(SiteFinding).decode
_decode_place = msgspec.msgpack.Decoder(Place).decode


class FoundLink(NamedTuple):
    """A link that has a finding."""

    position: int  # among its document's records
    finding_id: int
    finding: SiteFinding
    is_listed: bool


class HeldLink(NamedTuple):
    """A link that has a finding, and is not counted yet."""

    kind: FindingKind
    url: str
    page: StoredDocument
    position: int
    line: int | None


class UnlistedPlaces(msgspec.Struct):
    """The pages of the places past --max-occurrences, so that a report can count and search them."""

    pages: list[tuple[str, str | None]] = []  # URL and file
    # By kind and URL, three numbers for each line: its page's index in `pages`, the line or 0, and the count.
    by_finding: "dict[tuple[str, str], array[int]]" = {}


class _FindingEntry(msgspec.Struct, gc=False):
    id: int
    severity: Severity
    places: int = 0
    pages: int = 0
    last_document_id: int | None = None
    known: bool = False


class FindingStore(Sequence[SiteFinding]):
    """Collects findings. After `finish` it is their sequence, new before known and worst first.

    A link is only counted and noted when it is found, since describing it takes far longer. `links_by_document` hands
    back those to describe: the ones that a report lists, or with `keep_unlisted` all. `amend` sees each finding once,
    before --severity does. With `hold`, links wait in `held` until `release` says which of them count.
    """

    def __init__(
        self,
        settings: FindingSettings,
        name: Callable[[str, str], Problem],
        *,
        amend: Callable[[SiteFinding], SiteFinding] | None = None,
        keep_unlisted: bool = False,
        hold: bool = False,
    ) -> None:
        self.held: list[HeldLink] = []
        self._holds = hold
        self.unlisted = UnlistedPlaces()
        self.last_document_id: int | None = None  # of the latest link that is to be described
        self._settings = settings
        self._name = name
        self._amend = amend
        self._keep_unlisted = keep_unlisted
        self._max_places = settings.max_occurrences or float("inf")
        self._sql = temporary_connection()
        self._sql.executescript(_SCHEMA)
        self._entries: dict[tuple[FindingKind, str], _FindingEntry] = {}
        self._order: list[_FindingEntry] = []

    def lacks(self, kind: FindingKind, url: str) -> bool:
        """Tells whether a finding is wanted and not yet added."""
        if (kind, url) in self._entries or kind in self._settings.ignore:
            return False
        return not (self._settings.ignore_url and self._settings.ignores(kind, url, self._name(kind, url)[1]))

    def add(self, finding: SiteFinding) -> None:
        if self.lacks(finding.kind, finding.url):
            finding = self._amend(finding) if self._amend else finding
            entry = _FindingEntry(len(self._entries), self._settings.severity_of(finding.kind, finding.severity))
            self._entries[finding.kind, finding.url] = entry
            self._sql.execute("INSERT INTO findings VALUES (?, ?)", (entry.id, _encode(finding)))

    def add_with_places(self, finding: SiteFinding) -> None:
        """Adds a finding that already has its places."""
        if self.lacks(finding.kind, finding.url):
            places = finding.occurrences
            self.add(replace(finding, occurrences=[]))
            entry = self._entries[finding.kind, finding.url]
            entry.places = finding.occurrence_count or len(places)
            entry.pages = finding.page_count or len({place.source_url for place in places})
            for number, place in enumerate(places):
                if number < self._max_places:
                    self.add_place(entry.id, place)
                else:
                    self._add_unlisted(
                        finding.kind, finding.url, (place.source_url or finding.url, place.file), place.line
                    )

    def add_link(self, kind: FindingKind, url: str, page: StoredDocument, position: int, line: int | None) -> None:
        entry = self._entries.get((kind, url))
        if entry is None:
            return
        if self._holds:
            self.held.append(HeldLink(kind, url, page, position, line))
            return
        entry.places += 1
        if entry.last_document_id != page.id:
            entry.last_document_id = page.id
            entry.pages += 1
        is_listed = entry.places <= self._max_places
        if is_listed or self._keep_unlisted:
            self._sql.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (page.id, position, entry.id, is_listed))
            self.last_document_id = page.id
        if not is_listed:
            self._add_unlisted(kind, url, (page.url, page.file), line)

    def release(self, new: Iterable[HeldLink], earlier: Container[Problem]) -> None:
        """Counts the `new` links. A finding with none is known, and so is an `earlier` one that never had a link."""
        linked = {(link.kind, link.url) for link in self.held}
        self._holds, self.held = False, []
        for link in new:
            self.add_link(*link)
        for (kind, url), entry in self._entries.items():
            entry.known = not entry.places if (kind, url) in linked else self._name(kind, url) in earlier

    def _add_unlisted(self, kind: str, url: str, page: tuple[str, str | None], line: int | None) -> None:
        pages, numbers = self.unlisted.pages, self.unlisted.by_finding.setdefault((kind, url), array("I"))
        if not pages or pages[-1] != page:
            pages.append(page)
        if numbers and (numbers[-3], numbers[-2]) == (len(pages) - 1, line or 0):
            numbers[-1] += 1
        else:
            numbers.extend((len(pages) - 1, line or 0, 1))

    def links_by_document(self) -> Iterator[tuple[int, list[FoundLink]]]:
        query = (
            "SELECT document_id, link_index, finding_id, finding, is_listed "
            "FROM links CROSS JOIN findings ON id = finding_id ORDER BY links.rowid"
        )
        for document_id, rows in groupby(self._sql.execute(query), itemgetter(0)):
            yield document_id, [FoundLink(row[1], row[2], _decode_finding(row[3]), row[4]) for row in rows]

    def add_place(self, finding_id: int, place: Place) -> None:
        self._sql.execute("INSERT INTO places VALUES (?, ?)", (finding_id, _encode(place)))

    def problems(self) -> set[Problem]:
        """Returns every problem so far that a baseline could hold."""
        return {self._name(kind, url) for kind, url in self._entries if kind != "incomplete"}

    def finish(self, known: Container[Problem]) -> CheckSummary:
        """Sorts the findings, and returns their counts."""
        self._sql.execute("CREATE INDEX by_finding ON places (finding_id)")
        counts: Counter[str] = Counter()
        ranked = []
        for (kind, url), entry in self._entries.items():
            entry.known = kind != "incomplete" and (entry.known or self._name(kind, url) in known)
            counts["known" if entry.known else entry.severity] += 1
            ranked.append((entry.known, SEVERITY_RANKS[entry.severity], KIND_RANKS[kind], -entry.places, url, entry))
        self._order = [rank[-1] for rank in sorted(ranked)]
        self._entries = {}
        return CheckSummary(counts["error"], counts["warning"], counts["notice"], counts["known"])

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

    def _read(self, entry: _FindingEntry) -> SiteFinding:
        with explained_errors(None):
            (packed,) = self._sql.execute("SELECT finding FROM findings WHERE id = ?", (entry.id,)).fetchone()
            places = self._sql.execute("SELECT place FROM places WHERE finding_id = ? ORDER BY rowid", (entry.id,))
            return replace(
                _decode_finding(packed),
                severity=entry.severity,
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
