"""Explains the records of a page that has been laid out: their contexts, headings, regions and citing sentences."""

from msgspec.structs import replace
from turbohtml import Element

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_CONTEXT_CHARS, MAX_PAGE_LINKS
from link_harvest.model.documents import ParseOptions
from link_harvest.page.context.contexts import ContextFinder
from link_harvest.page.context.footnotes import Citation, citing_sentences
from link_harvest.page.context.headings import HeadingFinder
from link_harvest.page.html.references import References
from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.regions.assignment import TextRegion


def explain(
    references: References,
    layout: Layout,
    regions: list[TextRegion],
    boilerplate: dict[ReferenceSpan, str | None] | None,
    options: ParseOptions,
) -> None:
    """`boilerplate` has the references outside the main text, or is None if that was not judged."""
    context_of = ContextFinder(layout, options.context_unit, options.context_chars).of
    heading_above = HeadingFinder(layout).above
    links = iter(layout.refs)
    spare = MAX_CONTEXT_CHARS * max(options.max_links, MAX_PAGE_LINKS)
    previous = None
    ref: ReferenceSpan | None = None
    for element, record in zip(*references, strict=True):
        if element is not previous:  # one element may have several references
            previous = element
            ref = next(links) if record.type == "link" else layout.resources[element]
        if ref is None:
            continue
        region = regions[ref.run]
        record.region = region.region
        record.heading = heading = heading_above(ref.run, region.fence)
        record.context, record.context_kind, record.anchor_start = context_of(ref, record.anchor, heading)
        if boilerplate is not None:
            if ref in boilerplate:
                record.content_detail = boilerplate[ref]
            else:
                record.in_content = True
        if (spare := spare - len(record.context)) < 0:
            raise PageTooLargeError("The page's contexts are too long for its many links. Lower --context-chars.")


def add_citing_sentences(references: References, layout: Layout, citations: list[Citation]) -> None:
    """Sets `cited_by`, which is the same whatever the unit and bound of the contexts."""
    spans = {ref.element: ref for ref in layout.refs} | layout.resources
    sentences = ContextFinder(layout, "sentence", MAX_CONTEXT_CHARS)
    units = ContextFinder(layout, "auto", MAX_CONTEXT_CHARS)

    def claim_at(mark: Element) -> str | None:
        """A mark that is alone in a table cell has its row. One among nothing but links cites no claim."""
        if (ref := spans.get(mark)) is None:
            return None
        if ref.start == ref.end > layout.runs[ref.run].start:  # a mark with no text goes with the character before it
            ref = replace(ref, start=ref.start - 1, end=ref.start - 1)
        claim, kind, _ = sentences.of(ref, "")
        if kind != "sentence":
            claim, kind, _ = units.of(ref, "")
        return claim if kind in ("sentence", "table-row") else None

    cited_by = citing_sentences(citations, claim_at)
    for element, record in zip(*references, strict=True):
        record.cited_by = cited_by.get(element, ())
