"""Builds the result of `citations` for one page, as a view of its kept records."""

import msgspec

from link_harvest.extraction.links import LinkExtraction
from link_harvest.extraction.ranking import rank
from link_harvest.extraction.reading import PageOutcome
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.model.citations import Citation, CitationsResult
from link_harvest.model.pages import ExtractResult, PageFinding
from link_harvest.model.records import LinkRecord
from link_harvest.phrases import Phrase
from link_harvest.text.words import counted

# These are about records and destinations, which this view does not have.
_RECORD_KINDS = ("link-invalid", "record-incomplete", "duplicate-destination")


class CitationListing(msgspec.Struct, frozen=True):
    """The page processor of `citations`."""

    extraction: LinkExtraction
    external_only: bool
    query: str | None
    top: int | None

    def __call__(self, retrieved: Retrieved) -> PageOutcome[CitationsResult]:
        outcome = self.extraction(retrieved)
        return PageOutcome(self._view(outcome.result), outcome.render_reason, outcome.scripted, outcome.actions)

    def _view(self, result: ExtractResult) -> CitationsResult:
        by_url: dict[str, list[LinkRecord]] = {}
        for link in result.kept:
            if link.resolved_url and not (self.external_only and link.internal):
                by_url.setdefault(link.resolved_url, []).append(link)
        citations = [_citation(url, links) for url, links in by_url.items()]
        is_unresolved = not self.external_only and any(
            link.rejection and link.rejection.reason == "no-base" and not link.raw_href.startswith("#")
            for link in result.links
        )
        findings = [
            finding
            for finding in result.findings
            if finding.kind not in _RECORD_KINDS or (finding.kind == "link-invalid" and is_unresolved)
        ]
        if self.query and citations:
            texts = ("\n".join((*each.claims, each.anchor, each.heading or "")) for each in citations)
            citations = [citations[index] for index in rank(texts, self.query)]
            if not citations:
                message = f"The page has {counted(len(by_url), 'citation')}, but none has a word of the query."
                findings.append(
                    PageFinding("no-match", message, Phrase("Try other words, or no {--query}."), len(by_url))
                )
        return CitationsResult(result.page, result.ok, findings, citations[: self.top])


def _citation(url: str, links: list[LinkRecord]) -> Citation:
    claims = (claim for link in links for claim in link.cited_by or (link.context,) if claim)
    return Citation(url, links[0].anchor, list(dict.fromkeys(claims)), links[0].heading, links[0].internal)
