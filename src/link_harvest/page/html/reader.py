"""Reads an HTML page into its records and facts, up to the requested stage.

The order matters. Removing unseen text and laying the page out both change the tree, so what needs it as its author
wrote it comes first. Later stages are imported on first use, so that a job does not pay for one that it skips.
"""

from msgspec.structs import replace
from turbohtml import Element

from link_harvest import urls
from link_harvest.errors import PageTooLargeError, too_many_links
from link_harvest.model.documents import SHORT_PAGE_CHARS, Document, PageFacts, ParseOptions, Survey
from link_harvest.model.records import Occurrence, number_by_type
from link_harvest.page.context.anchors import all_have_anchors, anchor_of, anchors_without_layout, resource_anchor
from link_harvest.page.html import facts
from link_harvest.page.html.actions import action_marks
from link_harvest.page.html.base_url import canonical_href, find_base
from link_harvest.page.html.fingerprint import fingerprint_of
from link_harvest.page.html.fragment_hints import fragment_hints
from link_harvest.page.html.ignoring import mark_ignored, marked_source
from link_harvest.page.html.notices import refresh_target, says_not_found
from link_harvest.page.html.obstacles import MAX_OBSTACLE_TEXT, find_obstacle, is_shell, may_be_obstacle, may_be_shell
from link_harvest.page.html.parsing import elements_within, parse_html
from link_harvest.page.html.placeholders import placeholder_of
from link_harvest.page.html.references import MAX_URL_TEXT, References, find_references
from link_harvest.page.html.robots_meta import related_urls, robots_directives
from link_harvest.page.html.source_lines import copy_lines, set_columns, set_tag_columns
from link_harvest.page.html.survey import survey_page
from link_harvest.page.html.walls import asks_to_sign_in, wall_evidence
from link_harvest.page.layout.boxes import Layout
from link_harvest.page.layout.builder import lay_out
from link_harvest.page.layout.visibility import drop_unseen_text
from link_harvest.page.resolver import Resolver
from link_harvest.page.text import collapse, least_length
from link_harvest.page.url_shapes import family_of
from link_harvest.phrases import Phrase

_MAX_SRCDOC_DEPTH = 10


def read_html(body: bytes | str, options: ParseOptions) -> Document:
    document = _PageReader(body, options).read()
    if options.rendered:
        fetched = replace(options, rendered=False, charset=options.source_charset, stage="references", for_run=False)
        copy_lines(_PageReader(options.source or "", fetched).read().occurrences, document.occurrences)
    return document


class _PageReader:
    """Reads one page, once. The constructor does all that needs the unchanged tree."""

    def __init__(self, body: bytes | str, options: ParseOptions, depth: int = 0) -> None:
        self._body = body
        self._options = options
        self._depth = depth
        self._tree = tree = parse_html(body, options)
        self._root = tree.root or Element("html")
        encoding = tree.encoding.lower() if tree.encoding else None
        marked = marked_source(body, tree)
        if options.for_citations:
            from link_harvest.page.context.identifiers import link_identifiers

            link_identifiers(self._root, with_urls=options.format == "html")
        self._survey: Survey | None = None
        self._links: list[Element] = []
        self._references = references = References([], [])
        if options.stage == "survey" and not (marked or depth):
            base, base_source = find_base(tree, options, ())
            resolver = Resolver(base, options.url, encoding)
            self._survey, self._links = survey_page(tree, options, resolver) or (None, [])
        if self._survey is None:
            self._references = references = find_references(tree, options)
            base, base_source = find_base(tree, options, (record.raw_href for record in references.records))
            resolver = Resolver(base, options.url, encoding)
            self._complete_references(resolver, marked)
        self._fragment_ids = facts.fragment_ids(tree) if options.for_run else []
        self._scripts = scripts = facts.scripts_of(tree)
        robots, unavailable_after = robots_directives(tree, options.robots_header) if options.for_run else (None, None)
        if options.for_run and not options.any_canonical:
            canonical = next((url for url, _ in related_urls(tree, options, resolver, "canonical")), None)
        else:
            canonical = resolver.resolve(href)[0] if (href := canonical_href(tree)) else None
        self._facts = PageFacts(
            encoding=encoding,
            title=facts.title_of(tree),
            heading=facts.heading_of(tree) if options.for_run else None,
            canonical_url=canonical,
            base_url=base,
            base_source=base_source,
            scripted=any(scripts),
            scripts=tuple(sorted({url for source in scripts.sources if (url := resolver.resolve(source)[0])})),
            robots=robots,
            unavailable_after=unavailable_after,
            actions=action_marks(references) if options.find_actions else None,
        )
        if options.for_run and options.format == "html":
            hints = fragment_hints(tree, scripts, self._fragment_ids, rendered=options.rendered)
            self._facts = replace(self._facts, fragment_hints=hints)
        refresh = refresh_target(tree) if options.for_run else None
        self._refresh_url = resolver.resolve(refresh)[0] if refresh else None
        self._metadata = None
        if options.profile and options.stage in ("text", "explanation"):
            from link_harvest.page.html.profile import read_metadata

            self._metadata = read_metadata(tree, options, resolver, len(options.source or body))
        self._explainer = None
        if options.stage == "explanation":
            from link_harvest.page.html.explanation import PageExplainer

            self._explainer = PageExplainer(tree, references, resolver, self._facts, options)

    def _complete_references(self, resolver: Resolver, marked: str | None) -> None:
        options, references = self._options, self._references
        if resolver.base_length * len(references.records) > MAX_URL_TEXT:
            raise PageTooLargeError(
                "The page's base URL is too long for its many links.", Phrase("Give another with {--base-url}.")
            )
        resolver.resolve_all(references.records)
        if marked:
            mark_ignored(marked, self._tree, references)
        if options.format == "markdown" and not self._depth:
            set_columns(references)
        elif (
            options.format == "html"
            and options.stage == "explanation"
            and options.for_run
            and not (self._depth or options.rendered)
        ):
            set_tag_columns(references)
        if options.within is not None:
            selected = elements_within(self._tree, options.within)
            for element, record in zip(*references, strict=True):
                record.in_selector = element in selected

    def read(self) -> Document:
        options, (elements, records) = self._options, self._references
        drop_unseen_text(self._tree)
        if self._survey and not all_have_anchors(self._links):
            return _PageReader(self._body, replace(options, stage="references")).read()
        if options.format == "html":  # before any layout, so that all stages judge a long page by the same tree
            self._facts = replace(self._facts, wall=wall_evidence(self._tree, self._facts.title, None))
            if options.for_run and says_not_found(self._tree, self._facts.title):
                self._facts = replace(self._facts, says_not_found=True)
            if options.for_run and asks_to_sign_in(self._tree, self._facts.title, options.url):
                self._facts = replace(self._facts, asks_to_sign_in=True)
            self._find_placeholder(None)
        url = options.url if options.fingerprint else None
        if url and (options.rendered or self._facts.robots or family_of(url) or self._may_open_a_trap(url)):
            self._facts = replace(self._facts, fingerprint=fingerprint_of(self._root, url))
        resources = [index for index, record in enumerate(records) if record.type != "link"]
        for index in resources:
            records[index].anchor = resource_anchor(elements[index])
        layout = None
        if self._explainer:
            if not options.for_run:  # only `extract` reports it
                self._facts = replace(self._facts, load_more=self._explainer.find_load_more())
            layout = self._lay_out(self._explainer.elements_to_locate([elements[index] for index in resources]))
            self._explainer.explain(layout)
        elif options.stage == "text" or not self._read_without_layout():
            layout = self._lay_out([])
        if layout:
            self._read_text_facts(layout)
        blocks = facts.block_hashes(layout) if layout and options.for_run else []
        if any(records[index].attribute == "srcdoc" for index in resources):
            records = self._with_srcdoc_records(records)
        number_by_type(records)
        profile = None
        if self._metadata and layout:
            from link_harvest.page.html.profile import profile_page

            profile = profile_page(self._metadata, layout, options.url)
        claims = self._explainer.claims if self._explainer else None
        text = facts.text_of(self._tree, layout, self._facts.title) if layout and options.keep_text else None
        return Document(self._facts, records, self._fragment_ids, blocks, self._survey, 0, profile, claims, text)

    def _may_open_a_trap(self, url: str) -> bool:
        """Tells whether the page links to a query on its site, or to its own path with the last segment again."""
        if self._survey:
            linked = [each for each, count in self._survey.links.items() if count]
        else:
            linked = [record.resolved_url or "" for record in self._references.records if record.type == "link"]
        own = urls.origin(url) + "/"
        if url.endswith("/") and url + url.rsplit("/", 2)[1] + "/" in linked:
            return True
        return any("?" in urls.without_fragment(each) and each.startswith(own) for each in linked if "?" in each)

    def _read_without_layout(self) -> bool:
        """Finishes the stage `references`, unless the page is one of the few whose facts or anchors need a layout."""
        text = self._root.text  # a layout has all of this, and spaces between blocks besides
        if (length := least_length(text[: 3 * MAX_OBSTACLE_TEXT])) <= MAX_OBSTACLE_TEXT:
            length = len(text := collapse(text))
            title = self._facts.title or ""
            needs_layout = length <= SHORT_PAGE_CHARS or may_be_obstacle(self._tree, text, title, self._scripts)
            if needs_layout and not self._options.reads_links_only:
                return False
        links = [element for element, record in zip(*self._references, strict=True) if record.type == "link"]
        anchors = [] if self._survey else anchors_without_layout(self._tree, links)
        if anchors is not None:
            self._set_anchors(anchors)
            self._facts = replace(self._facts, text_length=length)
        return anchors is not None

    def _lay_out(self, located: list[Element]) -> Layout:
        layout = lay_out(self._root, located)
        if "link" in self._options.types and not self._survey:
            self._set_anchors([anchor_of(layout, link) for link in layout.refs])
        return layout

    def _set_anchors(self, anchors: list[str]) -> None:
        """A link's background image has the link's anchor."""
        following, link, anchor = iter(anchors), None, ""
        for element, record in zip(*self._references, strict=True):
            if record.type == "link":
                link = element
                record.anchor = anchor = next(following)
            elif element is link:
                record.anchor = anchor

    def _read_text_facts(self, layout: Layout) -> None:
        text, title = layout.text.rstrip(), self._facts.title
        self._facts = replace(self._facts, text_length=len(text))
        if self._options.format == "html":  # nothing stands in for a source file
            obstacle = find_obstacle(self._tree, layout, title or "", self._scripts)
            obstacle = obstacle or ("shell" if self._is_shell(layout) else None)
            wall = wall_evidence(self._tree, title, text) if len(text) <= SHORT_PAGE_CHARS else self._facts.wall
            self._facts = replace(self._facts, obstacle=obstacle, wall=wall)
            if len(text) <= SHORT_PAGE_CHARS:
                self._find_placeholder(text)
        onward = self._refresh_url
        if onward and len(text) <= SHORT_PAGE_CHARS and onward.partition("#")[0] != self._options.url:
            self._facts = replace(self._facts, forwards_to=onward)

    def _find_placeholder(self, short_text: str | None) -> None:
        options = self._options
        if options.for_run and (found := placeholder_of(self._tree, self._facts.title, short_text, options.url)):
            self._facts = replace(self._facts, placeholder=found)

    def _is_shell(self, layout: Layout) -> bool:
        """Only regions can tell, so an earlier stage reads the few pages that may be shells once more."""
        if not may_be_shell(self._tree, layout, self._scripts):
            return False
        if self._explainer:
            return is_shell(self._tree, layout, self._explainer.regions)
        options = replace(self._options, stage="explanation", types=frozenset(), main_text=False, profile=False)
        return _PageReader(self._body, options).read().facts.obstacle == "shell"

    def _with_srcdoc_records(self, records: list[Occurrence]) -> list[Occurrence]:
        """Replaces the record of each `srcdoc` with the records of its markup, which stand where their frame does."""
        if self._depth == _MAX_SRCDOC_DEPTH:
            raise PageTooLargeError(
                f"The page nests `srcdoc` frames more than {_MAX_SRCDOC_DEPTH} deep.", "Nest fewer."
            )
        inherited = None if self._facts.base_source == "url" else self._facts.base_url
        options = replace(
            self._options,
            base_url=inherited,
            within=None,
            for_run=False,
            main_text=False,
            profile=False,
            fingerprint=False,
        )
        expanded = []
        for frame in records:
            if frame.attribute != "srcdoc":
                expanded.append(frame)
                continue
            for record in _PageReader(frame.raw_href, options, self._depth + 1).read().occurrences:
                record.line = frame.line and record.line and frame.line + record.line - 1
                record.heading, record.region = record.heading or frame.heading, frame.region
                record.in_content, record.content_detail = frame.in_content, frame.content_detail
                record.in_selector, record.ignored = frame.in_selector, record.ignored or frame.ignored
                record.type = "frame" if record.type == "redirect" else record.type  # it moves the frame, not the page
                if record.type in options.types:
                    expanded.append(record)
            if len(expanded) > options.max_links:
                raise too_many_links(options.max_links)
        return expanded
