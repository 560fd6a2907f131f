"""The report's data: an entry for each finding and verdict, with every text stored once. report.js reads it."""

from collections import Counter
from collections.abc import Callable, Iterator

import msgspec

from link_harvest.model.comparison import PageVerdict
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.model.outcomes import Redirect
from link_harvest.report.rows import batches
from link_harvest.report.terminal import one_line

GROUPS = ("error", "warning", "notice", "known", "fine")


class _ReportEntry(msgspec.Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """Texts are indexes into the list of texts, where 0 is the empty one."""

    group: str
    kind: str
    url: int
    message: int
    section: int | None = None
    is_old: bool = False
    title: int = 0
    hops: list[tuple[int | None, int]] = []
    suggestion: int = 0
    score: float = 0
    expected: int = 0
    file: int = 0
    inbound: int = 0
    place_count: int = 0
    page_count: int = 0
    places: list[tuple[int, ...]] = []


class Entries:
    def __init__(self, section_of: Callable[[str], int | None]) -> None:
        self.tally: Counter[tuple[str, str]] = Counter()  # by group and kind
        self.has_unlisted_places = False
        self._section_of = section_of
        self._texts = {"": 0}
        self._encoded: dict[str, list[bytes]] = {group: [] for group in GROUPS}

    def add_finding(self, finding: SiteFinding) -> None:
        self.has_unlisted_places |= not finding.known and finding.occurrence_count > len(finding.occurrences)
        entry = _ReportEntry(
            group="known" if finding.known else finding.severity,
            kind=finding.kind,
            url=self._text(finding.url),
            message=self._text(finding.message),
            section=None if finding.occurrences else self._section_of(finding.url),
            hops=self._hops(finding.redirects),
            suggestion=self._text(finding.suggestion),
            file=self._text(finding.file),
            place_count=finding.occurrence_count,
            page_count=finding.page_count,
            places=[self._place(place) for place in finding.occurrences],
        )
        self._add(entry)

    def add_verdict(self, page: PageVerdict, section: int | None) -> None:
        ending = [(page.status, self._text(page.final_url))] if page.final_url else []
        entry = _ReportEntry(
            group=page.severity or "fine",
            kind=page.verdict,
            url=self._text(page.old_url or page.new_url),
            message=self._text(page.message),
            section=section,
            is_old=page.old_url is not None,
            title=self._text(page.title),
            hops=self._hops(page.redirects) + ending,
            suggestion=self._text(page.suggestion.url) if page.suggestion else 0,
            score=page.suggestion.score if page.suggestion else 0,
            expected=self._text(page.expected_url),
            inbound=page.inbound_links,
        )
        self._add(entry)

    def members(self) -> Iterator[bytes]:
        """`"entries": […], "texts": […]`"""
        entries = (msgspec.Raw(entry) for group in GROUPS for entry in self._encoded[group])
        for opening, items in ((b'"entries":[', entries), (b'],"texts":[', map(one_line, self._texts))):
            yield opening
            for number, batch in enumerate(batches(items, 2000)):
                yield b",\n" * bool(number) + script_json(batch)[1:-1]
        yield b"]"

    def _add(self, entry: _ReportEntry) -> None:
        self.tally[entry.group, entry.kind] += 1
        self._encoded[entry.group].append(msgspec.json.encode(entry))

    def _text(self, text: str | None) -> int:
        return self._texts.setdefault(text or "", len(self._texts))

    def _hops(self, redirects: list[Redirect]) -> list[tuple[int | None, int]]:
        return [(hop.status, self._text(hop.url)) for hop in redirects]

    def _place(self, place: Place) -> tuple[int, ...]:
        section = self._section_of(place.source_url or "")
        markup = f"<{place.element} {place.attribute}>" if place.attribute else place.element
        texts = (place.source_url, place.file, place.anchor, place.context, place.heading, place.raw_href)
        where = place.region if place.type == "link" else markup
        return -1 if section is None else section, place.line or 0, *map(self._text, texts), self._text(where)


def script_json(value: object) -> bytes:
    """JSON that cannot end the `script` element which holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")
