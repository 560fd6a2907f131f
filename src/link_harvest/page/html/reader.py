"""Reads an HTML page into its records and facts.

The order matters. What needs the page as its author wrote it comes first, since laying it out changes the tree.
"""

from turbohtml import Document as Tree
from turbohtml import Element

from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import Document, PageFacts, ParseOptions
from link_harvest.page.html import facts
from link_harvest.page.html.base_url import canonical_href, find_base
from link_harvest.page.html.obstacles import find_obstacle
from link_harvest.page.html.parsing import parse_html
from link_harvest.page.html.records import build_records
from link_harvest.page.html.references import MAX_URL_TEXT, find_references
from link_harvest.page.layout.builder import lay_out
from link_harvest.page.layout.semantics import assign_traits
from link_harvest.page.layout.visibility import drop_unseen_text
from link_harvest.page.main_text.classifier import find_boilerplate
from link_harvest.page.regions.articles import read_hints
from link_harvest.page.regions.assignment import TextRegion, find_regions
from link_harvest.page.resolver import Resolver


def read_html(body: bytes | str, options: ParseOptions) -> Document:
    tree = parse_html(body, options)
    encoding = tree.encoding.lower() if tree.encoding else None
    references = find_references(tree, options)
    base, base_source = find_base(tree, options, (reference[3] for reference in references))
    if len(base or "") * len(references) > MAX_URL_TEXT:
        raise PageTooLargeError("The page's base URL is too long for its many links. Give another with --base-url.")
    resolver = Resolver(base, options.url, encoding)
    resolve = resolver.resolve
    resolutions = [resolve(reference[3]) for reference in references]
    selected = _selected(tree, options.within)
    title, canonical = facts.title_of(tree), canonical_href(tree)
    fragment_ids = facts.fragment_ids(tree) if options.for_run else []
    scripts = facts.scripts_of(tree)
    hints = read_hints(tree, resolver, main_text=True)

    drop_unseen_text(tree)
    layout = lay_out(tree, list(dict.fromkeys([found[0] for found in references if found[1] != "link"])))
    assign_traits(layout)
    if options.format == "markdown":
        regions, obstacle, outside = [TextRegion("main")] * len(layout.runs), None, {}
    else:
        regions = find_regions(layout, hints)
        obstacle = find_obstacle(tree, layout, regions, title or "", scripts)
        outside = find_boilerplate(layout, regions, hints, resolver)

    page = PageFacts(
        encoding=encoding,
        title=title,
        canonical_url=resolve(canonical)[0] if canonical else None,
        base_url=base,
        base_source=base_source,
        scripted=bool(scripts.sources or scripts.texts),
        scripts=tuple(sorted({url for source in scripts.sources if (url := resolve(source)[0])})),
        obstacle=obstacle,
        text_length=len(layout.text.rstrip()),
    )
    occurrences = build_records(layout, regions, references, resolutions, selected, outside)
    return Document(page, occurrences, fragment_ids, facts.block_hashes(layout) if options.for_run else [])


def _selected(tree: Tree, selector: str | None) -> set[Element] | None:
    if selector is None:
        return None
    selected: set[Element] = set()
    for element in tree.select(selector):
        if element not in selected:
            selected.update(element.iter_elements(None, True))
    return selected
