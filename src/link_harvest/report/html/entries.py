"""Builds the data that report.js lists: an entry for each finding and verdict, with every text stored once.

Each text is stored as it is shown, so that the search finds only what the reader can see.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import msgspec

from link_harvest import urls
from link_harvest.limits import MAX_REPORT_CHARS
from link_harvest.model.comparison import PageVerdict
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.model.outcomes import Redirect
from link_harvest.report.data import ReportData
from link_harvest.report.hosts import down_host
from link_harvest.report.rows import batches
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import file_and_line, markup, short
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.sites.repository import REPOSITORY_SITE
from link_harvest.text.words import counted

PROBLEM_GROUPS = ("error", "warning", "notice")
GROUPS = (*PROBLEM_GROUPS, "known", "fine")

_ALWAYS_IN_FULL = 20  # places of a finding
_CHARS_OF_A_PLACE = 40  # besides its texts


class _ReportEntry(msgspec.Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """Texts are indexes into the list of texts, where 0 is the empty one. Pages are indexes into the list of pages."""

    group: str
    kind: str
    url: int
    message: int
    size: int = 1  # the findings that it stands for
    page: int | None = None  # the page that it is about, if it has no places
    landing: int | None = None  # the page of the new site that shows in its place
    is_old: bool = False
    is_file: bool = False  # in a repository, so it has no URL to open
    role: str | None = None
    title: int = 0
    hops: list[tuple[int | None, int]] = []
    suggestion: int = 0
    score: float = 0
    expected: int = 0
    file: int = 0
    details: list[tuple[str, int]] = []
    inbound: int = 0
    visits: int | None = None
    place_count: int = 0
    page_count: int = 0
    places: list[tuple[int, ...]] = []
    unlisted: list[int] = []  # for each line with further places: the page, the line, and how many


class ListedPage(msgspec.Struct, array_like=True):
    """A page that a problem stands on, or is about."""

    label: int  # its file if it has one, else its URL
    url: int
    section: int | None


class ReportEntries:
    """The report's list of findings and verdicts, with their counts by kind, role, page and section."""

    def __init__(self, report: ReportData, section_of: Callable[[str], int | None]) -> None:
        self.tally: Counter[tuple[str, str]] = Counter()  # by group and kind
        self.roles: Counter[str] = Counter()  # of problems
        self.by_page: Counter[int] = Counter()  # new problems
        self.by_section: Counter[int | None] = Counter()
        self.pages: list[ListedPage] = []
        self.page_ids: dict[str, int] = {}  # by URL
        self.has_suggestions = False
        self._worst: dict[int, str] = {}  # by page
        self._report = report
        self._section_of = section_of
        self._texts = {"": 0}
        self._encoded: dict[str, list[bytes]] = {group: [] for group in GROUPS}
        self._room = MAX_REPORT_CHARS
        self._read = {page.url: page.file for page in report.overview.pages}
        self.folder = f"{report.overview.folder.rstrip('/')}/" if report.overview.folder else ""

    def add_findings(self, findings: Iterable[SiteFinding]) -> None:
        """The findings of a host that is down make one entry."""
        hosts: dict[tuple[str, str, str], list[_ReportEntry]] = {}
        for finding in findings:
            entry = self._finding(finding)
            if host := down_host(finding, self._report):
                hosts.setdefault((host, entry.group, entry.kind), []).append(entry)
            else:
                self._add(entry)
        for (host, _, _), entries in hosts.items():
            self._add(self._host(host, entries) if len(entries) > 1 else entries[0])

    def add_verdict(self, page: PageVerdict, old_origin: str) -> None:
        url = page.old_url or page.new_url
        shown = urls.split(url)[2] if page.old_url and urls.origin(url) == old_origin else self._shown(url)
        final = [(page.status, self._url(page.final_url))] if page.final_url else []
        is_in_place = page.verdict == "soft-404" or not page.redirects
        landing = page.final_url if is_in_place and page.final_url in self._read else None
        entry = _ReportEntry(
            group=page.severity or "fine",
            kind=page.verdict,
            url=self.text(shown),
            message=self._message(page.message),
            page=self.page(url, self._read.get(url)),
            landing=self.page(landing, self._read[landing]) if landing else None,
            is_old=page.old_url is not None,
            role=page.role,
            title=self.text(page.title),
            hops=self._hops(page.redirects) + final,
            suggestion=self._url(page.suggestion.url) if page.suggestion else 0,
            score=page.suggestion.score if page.suggestion else 0,
            expected=self._url(page.expected_url),
            details=[] if page.text_kept is None else [("Text kept", self.text(f"{page.text_kept:.0%}"))],
            inbound=page.inbound_links,
            visits=page.visits,
        )
        self._add(entry)

    def members(self) -> Iterator[bytes]:
        """Yields `"entries": […], "pages": […], "texts": […]`."""
        entries = (msgspec.Raw(entry) for group in GROUPS for entry in self._encoded[group])
        yield from json_member(b"entries", entries)
        yield from json_member(b"pages", self.pages)
        yield from json_member(b"texts", map(one_line, self._texts))

    def text(self, text: str | None) -> int:
        if text and text not in self._texts:
            self._texts[text] = len(self._texts)
            self._room -= len(text)
        return self._texts[text or ""]

    def worst_on(self, *page_urls: str) -> str:
        """Returns the severity of the worst new problem on any of the pages, or `fine`."""
        return min((self._worst.get(self.page_ids.get(url, -1), "fine") for url in page_urls), key=GROUPS.index)

    def names(self, pages: Iterable[int]) -> list[tuple[str, str]]:
        """Returns each page's URL and label, as they are shown."""
        texts = list(self._texts)
        return [(texts[self.pages[page].url], texts[self.pages[page].label]) for page in pages]

    def _finding(self, finding: SiteFinding) -> _ReportEntry:
        dates = (("Failing since", finding.failing_since), ("Last worked", finding.last_ok))
        unlisted = list(self._report.unlisted.by_finding.get((finding.kind, finding.url), ()))
        unlisted[::3] = [self.page(*self._report.unlisted.pages[index]) for index in unlisted[::3]]
        places = []
        for number, place in enumerate(finding.occurrences):
            if number < _ALWAYS_IN_FULL or self._room > 0:
                places.append(self._place(place))
                self._room -= _CHARS_OF_A_PLACE
            else:
                file, line = file_and_line(place)
                unlisted += self.page(place.source_url or "", file), line or 0, 1
        is_about_page = not places and finding.kind != "incomplete" and finding.url.startswith(urls.WEB_SCHEMES)
        return _ReportEntry(
            group="known" if finding.known else finding.severity,
            kind=finding.kind,
            url=self._url(finding.url),
            message=self._message(finding.message),
            page=self.page(finding.url, finding.file) if is_about_page else None,
            is_file=finding.url.startswith(REPOSITORY_SITE),
            hops=self._hops(finding.redirects),
            suggestion=self._url(finding.suggestion),
            file=self._file(finding.file),
            details=[(name, self.text(time[:10])) for name, time in dates if time],
            place_count=finding.occurrence_count,
            page_count=finding.page_count,
            places=places,
            unlisted=unlisted,
        )

    def _host(self, host: str, entries: list[_ReportEntry]) -> _ReportEntry:
        return _ReportEntry(
            group=entries[0].group,
            kind=entries[0].kind,
            url=self.text(host),
            message=self.text(f"The host is down for {counted(len(entries), 'URL')}."),
            size=len(entries),
            details=[("Cause", entries[0].message), *(("URL", entry.url) for entry in entries)],
            place_count=sum(entry.place_count for entry in entries),
            places=[place for entry in entries for place in entry.places],
            unlisted=[number for entry in entries for number in entry.unlisted],
        )

    def _add(self, entry: _ReportEntry) -> None:
        self.tally[entry.group, entry.kind] += entry.size
        self.has_suggestions |= bool(entry.suggestion)
        self._encoded[entry.group].append(msgspec.json.encode(entry))
        if entry.group not in PROBLEM_GROUPS:
            return
        if entry.role:
            self.roles[entry.role] += 1
        own = [] if entry.page is None else [entry.page]
        pages = {*own, *(place[0] for place in entry.places), *entry.unlisted[::3]}
        self.by_page.update(dict.fromkeys(pages if entry.landing is None else [entry.landing], entry.size))
        self.by_section.update(dict.fromkeys({self.pages[page].section for page in pages}, entry.size))
        for page in pages:
            self._worst[page] = min(self._worst.get(page, entry.group), entry.group, key=GROUPS.index)

    def page(self, url: str, file: str | None) -> int:
        if url not in self.page_ids:
            self.page_ids[url] = len(self.pages)
            section = self._section_of(url) if url.startswith(urls.WEB_SCHEMES) else None
            self.pages.append(ListedPage(self._file(file) or self._url(url), self._url(url), section))
        return self.page_ids[url]

    def _place(self, place: Place) -> tuple[int, ...]:
        file, line = file_and_line(place)
        page = self.page(place.source_url or "", file)
        where = markup(place) if place.type != "link" else "" if place.region in ("main", "other") else place.region
        heading = place.heading if place.heading != place.context else None
        texts = (place.anchor, place.context, heading, place.raw_href, where, place.replacement)
        return page, line or 0, self._file(file) or self.pages[page].label, *map(self.text, texts)

    def _hops(self, redirects: list[Redirect]) -> list[tuple[int | None, int]]:
        return [(hop.status, self._url(hop.url)) for hop in redirects]

    def _shown(self, url: str) -> str:
        return short(url, self._report)

    def _url(self, url: str | None) -> int:
        return self.text(url and self._shown(url))

    def _file(self, file: str | None) -> int:
        return self.text(file and file.removeprefix(self.folder))

    def _message(self, message: str) -> int:
        return self.text(message.replace(PLACEHOLDER_SITE, "/").replace(REPOSITORY_SITE, "/"))


def json_member(name: bytes, items: Iterable[object]) -> Iterator[bytes]:
    """Yields `,"name":[…]` in pieces."""
    yield b',"%s":[' % name
    for number, batch in enumerate(batches(items, 2000)):
        yield b",\n" * bool(number) + script_json(batch)[1:-1]
    yield b"]"


def script_json(value: object) -> bytes:
    """Returns JSON that cannot end the `script` element which holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")
