"""Describes the places of findings, once all links are judged."""

import asyncio

from msgspec.structs import asdict, replace

from link_harvest.audit.check.context import RunContext
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.model.records import Occurrence
from link_harvest.store.facts import StoredDocument, Target


class PlaceBuilder:
    def __init__(self, context: RunContext) -> None:
        self._context = context

    def complete(self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence) -> SiteFinding:
        is_gone = target.in_scope and (finding.kind == "soft-404" or finding.status in (404, 410))
        if is_gone and not finding.suggestion:
            return replace(finding, suggestion=self._context.suggester.for_url(finding.url, link.raw_href))
        return finding

    async def fill(self, findings: FindingStore) -> None:
        run = self._context.run
        for document_id, links in findings.links_by_document():
            page, records = run.document(document_id), run.occurrences(document_id)
            file = self._context.files.of(page.url)
            for link in links:
                record = records[link.position].record(page.url, page.observed_at)
                findings.add_place(link.finding_id, Place(**asdict(record), file=file))
            await asyncio.sleep(0)
        findings.unlisted.pages = [(url, self._context.files.of(url)) for url, _ in findings.unlisted.pages]
