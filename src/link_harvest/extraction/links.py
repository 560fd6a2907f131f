"""Builds the result of `extract` for one page: records, destinations and findings."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from link_harvest import urls
from link_harvest.extraction.contracts import NO_BASE_ACTION, contract_findings, nothing_kept, tally
from link_harvest.extraction.reading import PageOutcome, PageReader, obstacle_finding
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.model.documents import Document
from link_harvest.model.outcomes import RenderReason
from link_harvest.model.pages import FAILING_KINDS, Contract, Destination, ExtractResult, Page, PageFinding
from link_harvest.model.records import LinkRecord
from link_harvest.page.pdf import OCR_FIX
from link_harvest.page.policies import Policies, rejected_prose_links
from link_harvest.phrases import Phrase
from link_harvest.text.words import counted


class LinkExtraction(msgspec.Struct, frozen=True):
    """The page processor of `extract`."""

    reader: PageReader
    policies: Policies
    contract: Contract | None
    kept_only: bool
    loads_more: bool  # the browser scrolls or clicks, and reports its own bound

    def __call__(self, retrieved: Retrieved) -> PageOutcome[ExtractResult]:
        return self.outcome_of(retrieved, *self.reader.read(retrieved))

    def outcome_of(
        self, retrieved: Retrieved, page: Page, document: Document | PageFinding
    ) -> PageOutcome[ExtractResult]:
        if isinstance(document, PageFinding):
            # A provider's Markdown of a shell is empty, and that meets no contract.
            may_need_render = self.contract and document.kind == "content-invalid"
            return PageOutcome(ExtractResult(page, False, [document], [], []), "contract" if may_need_render else None)
        links = self.policies.records(document.occurrences, retrieved.source_url, page.observed_at, _own_url(page))
        unmet = contract_findings(self.contract, links) if self.contract else []
        obstacle = document.facts.obstacle
        if obstacle == "shell" and self.contract and not unmet:
            obstacle = None  # it has all that the task came for
        render_reason: RenderReason | None = "contract" if unmet else "shell" if obstacle == "shell" else None
        findings = [obstacle_finding(obstacle)] if obstacle else []
        findings += [*self._missing_parts(document, links), *unmet]
        if not any(finding.kind == "task-invalid" for finding in findings):
            findings += nothing_kept(links)
        findings += _record_findings(links)
        if self.kept_only:
            links = [link for link in links if link.rejection is None]
        destinations = _destinations(links, self.policies.drop_params)
        findings += _duplicates(destinations)
        ok = not any(finding.kind in FAILING_KINDS for finding in findings)
        marks = document.facts.actions
        actions = frozenset((*marks.confirmed, *marks.other_method) if marks else ())
        result = ExtractResult(page, ok, findings, links, destinations)
        return PageOutcome(result, render_reason, document.facts.scripted, actions)

    def _missing_parts(self, document: Document, links: list[LinkRecord]) -> Iterator[PageFinding]:
        if (selector := document.facts.load_more) and not self.loads_more:
            from shlex import quote

            message = 'The page has a "load more" control, so it may have more links than these.'
            action = Phrase(
                "Read its URL with {--scroll} if it loads as one scrolls; else, in the command or Python, "
                "with {--click} {}.",
                quote(selector),
            )
            yield PageFinding("load-more", message, action, 1)
        if pages := document.image_pages:
            message = f"No text on {counted(pages, 'page')} of the PDF, only images. URLs shown there are not read."
            yield PageFinding(
                "image-pages" if document.facts.text_length else "content-invalid", message, OCR_FIX, pages
            )
        if rejected := rejected_prose_links(links):
            message = (
                f"No citation was found, though the page's prose has {counted(rejected, 'link')} outside its main text."
            )
            action = Phrase(
                "If that prose is the main text, select it with {--within} and give {--policy public-research}."
            )
            yield PageFinding("no-citations", message, action, rejected)


def _own_url(page: Page) -> str | None:
    return page.base_url if page.base_source in ("og-url", "canonical") else None


def _destinations(links: list[LinkRecord], drop_params: tuple[str, ...]) -> list[Destination]:
    by_key: dict[str, Destination] = {}
    by_url: dict[str, Destination] = {}
    for index, link in enumerate(links):
        url = link.resolved_url
        if link.rejection or url is None:
            continue
        destination = by_url.get(url)
        if destination is None:
            key, steps = urls.fetch_key(url, drop_params)
            destination = by_key.get(key)
            if destination is None:
                destination = by_key[key] = Destination(key, list(steps), link.internal, [])
            elif steps:
                destination.transformations.extend(step for step in steps if step not in destination.transformations)
            by_url[url] = destination
        destination.links.append(index)
    return list(by_key.values())


def _record_findings(links: list[LinkRecord]) -> Iterator[PageFinding]:
    reasons = Counter(link.rejection.reason for link in links if link.rejection and link.rejection.policy == "syntax")
    if reasons:
        message = f"No web destination for {counted(reasons.total(), 'record')}: {tally(reasons)}."
        action = "Do not request these. Their rawHref and line show what the page wrote."
        yield PageFinding("link-invalid", message, NO_BASE_ACTION if "no-base" in reasons else action, reasons.total())
    # A stylesheet or a script has no words of its own, and nobody expects any.
    bare = sum(1 for link in links if not link.anchor and not link.context and link.type == "link")
    if bare:
        message = f"Neither anchor nor context for {counted(bare, 'link')}."
        yield PageFinding("record-incomplete", message, "Judge these by region and URL, or open the page there.", bare)


def _duplicates(destinations: list[Destination]) -> Iterator[PageFinding]:
    repeated = sum(len(destination.links) > 1 for destination in destinations)
    if repeated:
        message = f"Several records lead to {'each of ' if repeated > 1 else ''}{counted(repeated, 'destination')}."
        action = "Request each destination once, and keep the records for their contexts."
        yield PageFinding("duplicate-destination", message, action, repeated)
