"""The extractor's last stage: each record's context, heading, region and citing sentences."""

from turbohtml import Document, Element

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_CONTEXT_CHARS, MAX_PAGE_LINKS
from link_harvest.model.documents import PageClaims, PageFacts, ParseOptions
from link_harvest.page.context.claims import add_claims
from link_harvest.page.context.contexts import ContextFinder
from link_harvest.page.context.footnotes import NoteReference, find_citations
from link_harvest.page.context.headings import HeadingFinder
from link_harvest.page.html.load_more import find_load_more
from link_harvest.page.html.references import References
from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.layout.semantics import assign_traits
from link_harvest.page.regions.articles import read_hints
from link_harvest.page.regions.assignment import TextRegion, find_regions
from link_harvest.page.resolver import Resolver
from link_harvest.phrases import Phrase


class PageExplainer:
    """Explains one page's records. Make it while the tree is unchanged, and call its methods in their order."""

    def __init__(
        self, tree: Document, references: References, resolver: Resolver, facts: PageFacts, options: ParseOptions
    ) -> None:
        self._tree = tree
        self._references = references
        self._resolver = resolver
        self._options = options
        own_urls = (options.url or facts.canonical_url, facts.base_url, "")
        self._own_prefixes = tuple(f"{url.partition('#')[0]}#" for url in own_urls if url is not None)
        # Other formats have no menus, so they are all main text.
        self._hints = read_hints(tree, resolver, main_text=options.main_text) if options.format == "html" else None
        self._max_chars = MAX_CONTEXT_CHARS * max(options.max_links, MAX_PAGE_LINKS)  # in all contexts, or all claims
        self._citations: list[NoteReference] = []
        self.regions: list[TextRegion] = []
        self.claims: PageClaims | None = None

    def find_load_more(self) -> str | None:
        return find_load_more(self._tree) if self._options.format == "html" else None

    def elements_to_locate(self, resources: list[Element]) -> list[Element]:
        """Finds the footnotes. Returns the resources and the marks that are no links, in document order."""
        own_links = {
            element: record.raw_href
            for element, record in zip(*self._references, strict=True)
            if record.type == "link" and (record.resolved_url or record.raw_href).startswith(self._own_prefixes)
        }
        self._citations = find_citations(self._tree, own_links)
        if unlinked := set(self._tree.select("sup:not(:has(*))")):
            located = unlinked.union(resources)
            return [element for element in self._tree.iter_elements() if element in located]
        return list(dict.fromkeys(resources))

    def explain(self, layout: Layout) -> None:
        assign_traits(layout)
        self.regions = find_regions(layout, self._hints) if self._hints else [TextRegion("main")] * len(layout.runs)
        self._add_contexts(layout, self._boilerplate(layout) if self._options.main_text else None)
        self.claims = add_claims(layout, self._references, self._citations, self._options, self._max_chars)

    def _boilerplate(self, layout: Layout) -> dict[ReferenceSpan, str | None]:
        if self._hints is None:
            return {}
        from link_harvest.page.main_text.classifier import find_boilerplate

        return find_boilerplate(layout, self.regions, self._hints, self._resolver)

    def _add_contexts(self, layout: Layout, boilerplate: dict[ReferenceSpan, str | None] | None) -> None:
        """`boilerplate` has the references outside the main text, or is None if that was not judged."""
        context_of = ContextFinder(layout, self._options.context_unit, self._options.context_chars).of
        heading_above = HeadingFinder(layout).above
        links, regions = iter(layout.refs), self.regions
        spare = self._max_chars
        previous = None
        ref: ReferenceSpan | None = None
        for element, record in zip(*self._references, strict=True):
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
                record.in_content, record.content_detail = ref not in boilerplate, boilerplate.get(ref)
            if (spare := spare - len(record.context)) < 0:
                raise PageTooLargeError(
                    "The page's contexts are too long for its many links.", Phrase("Lower {--context-chars}.")
                )
