"""Describes the places of findings once all links are judged: each one's record, source and replacement."""

import asyncio
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace

from link_harvest import formats, urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.references import names_host
from link_harvest.audit.deadline import StopDeadline
from link_harvest.audit.fix.changes import FileChange
from link_harvest.audit.fix.corrections import Correction, Corrector
from link_harvest.audit.fix.rewriting import written_path
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import SiteFinding, SourceLocation, place_of
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES
from link_harvest.sites.paths import from_working_directory
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target
from link_harvest.store.reader import RunReader

if TYPE_CHECKING:
    from link_harvest.audit.check.source_map import SourceLink, SourceMap
    from link_harvest.audit.fix.spans import LinkKey


_DESTINATION_KINDS = ("broken", "soft-404", "wrong-type", "permanent-redirect", "redirect-chain")


class PlaceBuilder:
    """Builds a finding's places, each with its source and replacement."""

    def __init__(self, context: RunContext, settings: FindingSettings, sources: RunReader | None) -> None:
        # The certain replacements, by document: of the sources if there are any. None where two disagree.
        self._certain: defaultdict[int, dict[LinkKey, str | None]] = defaultdict(dict)
        self._unfixed: defaultdict[str, set[str]] = defaultdict(set)  # files or pages, by the reason
        self._context = context
        self._corrector = Corrector(context, settings)
        self._edited = RunContext(sources) if sources else context
        self._source_corrector = Corrector(self._edited, settings) if sources else self._corrector

    @cached_property
    def _sources(self) -> "SourceMap | None":
        if self._edited is self._context:
            return None
        from link_harvest.audit.check.source_map import SourceMap

        return SourceMap(self._edited, self._context.site.shown_root)

    def ignored_in_sources(self, page: StoredDocument) -> set[int]:
        return self._sources.ignored(self._context.run, page) if self._sources else set()

    def changes(self) -> tuple[list[FileChange], list[str]]:
        """Plans the edits for the certain replacements that `fill` has found, and for the links that went astray."""
        from link_harvest.audit.fix.editing import Editor

        for page, link, correction in self._source_corrector.strays():
            text = self._source_corrector.write(page, link, correction)
            if text and correction.is_certain and link.line:
                self._note(page, link, text)
            else:
                meant, doubt = text or self._edited.short_form(correction.url or ""), correction.doubt
                reason = f"`{link.raw_href.strip()}` works, but may mean `{meant}`" + (f" ({doubt})" if doubt else "")
                self._unfixed[reason].add(page.file or page.url)
        changes, warnings = Editor(self._edited, self._certain).changes(self._unfixed)
        reasons = sorted({self._corrector.blind_spot or "", self._source_corrector.blind_spot or ""} - {""})
        return changes, [*(f"Links to moved files may not be fixed, since {each}." for each in reasons), *warnings]

    def with_suggestion(
        self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence
    ) -> SiteFinding:
        return replace(finding, suggestion=self._corrector.destination(finding, target, page, link).url)

    async def fill(self, findings: FindingStore, deadline: StopDeadline) -> None:
        run = self._context.run
        for document_id, links in findings.links_by_document():
            page = run.document(document_id)
            # After an interruption a place without its sentence is better than a wait.
            records = run.references(document_id) if deadline.time_is_up() else run.occurrences(document_id)
            sources = self._sources.match(page, records) if self._sources else {}
            corrections: dict[object, Correction] = {}  # a page may repeat a faulty link hundreds of times
            for link in links:
                record, source = records[link.position], sources.get(link.position)
                key = link.finding_id, record.raw_href, record.type, record.attribute
                if key not in corrections:
                    corrections[key] = self._correction(link.finding, page, record)
                replacement = self._replacement(link.finding, corrections[key], page, record, source)
                if link.is_listed:
                    location = _location(source) if source else None
                    place = place_of(
                        record, page.url, page.observed_at, page.file, source=location, replacement=replacement
                    )
                    findings.add_place(link.finding_id, place)
            await asyncio.sleep(0)

    def _replacement(
        self,
        finding: SiteFinding,
        correction: Correction,
        page: StoredDocument,
        link: Occurrence,
        source: "SourceLink | None",
    ) -> str | None:
        """Returns the text to write at the place, and notes it if it is certain."""
        text, place = None, None
        if source is None:
            text = self._corrector.write(page, link, correction)
            place = (page, link) if self._sources is None else None
        elif source.page and source.link:
            place = source.page, source.link
            # The sources know of their own moves, and a generator leaves a link that it cannot resolve as it is.
            own = self._source_corrector.correct(*place)
            if _corrects(finding, own) and (own.is_certain or not correction.is_certain):
                correction, text = own, self._source_corrector.write(*place, own)
            elif not (source.link.attribute in ROLES or (correction.fragment and self._has_fragment(source.link))):
                text = _carried_over(correction, page, link, source.link.raw_href.strip())
        if correction.is_certain and text and place and place[1].line:
            self._note(*place, text)
        elif correction.is_certain or correction.doubt:
            reason = "the new link cannot be written in the same form" if place else "a link's source was not found"
            name = from_working_directory(source.file) if source else page.file or page.url
            self._unfixed[reason if correction.is_certain else correction.doubt or reason].add(name)
        return text

    def _correction(self, finding: SiteFinding, page: StoredDocument, link: Occurrence) -> Correction:
        # Where a URL's first link had no correction, the others mostly have none either.
        may_correct = finding.suggestion or (finding.kind == "broken" and self._corrector.depends_on_page)
        if may_correct and finding.kind in (*_DESTINATION_KINDS, "missing-fragment"):
            correction = self._corrector.correct(page, link)
            if _corrects(finding, correction):
                return correction
        if finding.kind == "missing-fragment":
            return Correction(None, (finding.suggestion or "").partition("#")[2] or None, False)
        return Correction(finding.suggestion, None, False)

    def _has_fragment(self, link: Occurrence) -> bool:
        """Tells whether a source's link names an id of the sources. The build is then stale, or the page another."""
        url, _, fragment = (link.resolved_url or "").partition("#")
        target = queries.target_for_link(self._edited.run, url)
        document_id = target and target.outcome.document_id
        return bool(document_id and self._edited.fragments.has(document_id, unquote(fragment)))

    def _note(self, page: StoredDocument, link: Occurrence, text: str) -> None:
        wanted, key = self._certain[page.id], (link.line or 0, link.raw_href.strip())
        wanted[key] = text if wanted.get(key, text) == text else None


def _location(source: "SourceLink") -> SourceLocation:
    column = source.link.column if source.link and source.link.line == source.line else None
    return SourceLocation(from_working_directory(source.file), source.line, column)


def _carried_over(correction: Correction, page: StoredDocument, link: Occurrence, written: str) -> str | None:
    """Applies a built link's correction to its source, if the build kept the URL or only put a base path before it."""
    text = correction.applied_to(written, link, page)
    path = written_path(written)
    if correction.url and not names_host(written):
        base = urls.path(link.resolved_url or "").removesuffix(path)
        if path.lower().endswith(formats.SOURCE_EXTENSIONS):
            return None
        if written != link.raw_href.strip():
            if not (path.startswith("/") and text.startswith(base + "/")):
                return None
            text = text.removeprefix(base)
    return text if text != written else None


def _corrects(finding: SiteFinding, correction: Correction) -> bool:
    if finding.kind == "missing-fragment":
        return correction.fragment is not None
    return finding.kind in _DESTINATION_KINDS and correction.url is not None
