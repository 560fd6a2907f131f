"""Builds the result of `citations` for one page, as a view of its kept records."""

import msgspec
from msgspec.structs import replace

from link_harvest.extraction.links import LinkExtraction
from link_harvest.extraction.ranking import rank
from link_harvest.extraction.reading import PageOutcome
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.model.citations import Citation, CitationsResult
from link_harvest.model.documents import Document, PageClaims
from link_harvest.model.pages import ExtractResult, PageFinding
from link_harvest.model.records import LinkRecord
from link_harvest.phrases import Phrase
from link_harvest.text.words import counted

# These are about records and destinations, which this view does not have.
_RECORD_KINDS = ("link-invalid", "record-incomplete", "duplicate-destination")
_MOST_MARKS = 10


class UnverifiedCitations(CitationsResult, frozen=True):
    """A result on its way to the verifier, which also needs what each claim says without its marks."""

    statements: dict[str, str]
    dropped: list[Citation]  # by a query or `top`; they may have what a claim's other sources lack


class CitationListing(msgspec.Struct, frozen=True):
    """The page processor of `citations`."""

    extraction: LinkExtraction
    external_only: bool
    query: str | None
    top: int | None
    verify: bool

    def __call__(self, retrieved: Retrieved) -> PageOutcome[CitationsResult]:
        reader = self.extraction.reader
        page, document = replace(reader, options=replace(reader.options, for_citations=True)).read(retrieved)
        outcome = self.extraction.outcome_of(retrieved, page, document)
        claims = (document.claims if isinstance(document, Document) else None) or PageClaims({}, set(), [])
        result = self._view(outcome.result, claims)
        return PageOutcome(result, outcome.render_reason, outcome.scripted, outcome.actions)

    def _view(self, result: ExtractResult, claims: PageClaims) -> CitationsResult:
        by_url: dict[str, list[LinkRecord]] = {}
        for link in result.kept:
            if link.resolved_url and not (self.external_only and link.internal):
                by_url.setdefault(link.resolved_url, []).append(link)
        citations = every = [_citation(url, links, claims.entries) for url, links in by_url.items()]
        is_unresolved = not self.external_only and any(
            link.rejection and link.rejection.reason == "no-base" and not link.raw_href.startswith("#")
            for link in result.links
        )
        findings = [
            finding
            for finding in result.findings
            if finding.kind not in _RECORD_KINDS or (finding.kind == "link-invalid" and is_unresolved)
        ]
        if claims.unsourced:
            findings.append(_missing_sources(claims.unsourced))
        if self.query and citations:
            texts = (_searched(each, by_url[each.url], claims.entries) for each in citations)
            citations = [citations[index] for index in rank(texts, self.query)]
            if not citations:
                message = f"The page has {counted(len(by_url), 'citation')}, but none has a word of the query."
                findings.append(
                    PageFinding("no-match", message, Phrase("Try other words, or no {--query}."), len(by_url))
                )
        citations = citations[: self.top]
        if not self.verify:
            return CitationsResult(result.page, result.ok, findings, citations)
        kept = {each.url for each in citations}
        dropped = [each for each in every if each.url not in kept]
        return UnverifiedCitations(result.page, result.ok, findings, citations, claims.statements, dropped)


def _citation(url: str, links: list[LinkRecord], entries: set[str]) -> Citation:
    """A source's entry in a list stands in for a claim only if nothing cites it."""
    found = dict.fromkeys(claim for link in links for claim in link.cited_by or (link.context,) if claim)
    claims = [claim for claim in found if claim not in entries] or list(found)
    return Citation(url, links[0].anchor, claims, links[0].heading, links[0].internal)


def _searched(citation: Citation, links: list[LinkRecord], entries: set[str]) -> str:
    """A note or an entry has the source's authors and title."""
    described = (link.context for link in links if link.cited_by or link.context in entries)
    return "\n".join((*dict.fromkeys((*citation.claims, *described)), citation.anchor, citation.heading or ""))


def _missing_sources(marks: list[str]) -> PageFinding:
    listed = ", ".join(marks[:_MOST_MARKS]) + (", ..." if marks[_MOST_MARKS:] else "")
    message = f"No source is listed for {counted(len(marks), 'mark')}: {listed}."
    return PageFinding("missing-source", message, "Add each source, or treat its claim as unsupported.", len(marks))
