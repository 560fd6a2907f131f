"""Finds the links and resources that lie outside a page's main text."""

from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.regions.articles import PageHints, inline_clutter, is_article
from link_harvest.page.regions.assignment import TextRegion
from link_harvest.page.resolver import Resolver


def find_boilerplate(
    layout: Layout, regions: list[TextRegion], hints: PageHints, resolver: Resolver
) -> dict[ReferenceSpan, str | None]:
    """Returns the links and resources outside the main text, each with what it is instead, if that is known."""
    inline = inline_clutter(layout, hints.clutter, is_article(layout, hints), resolver.leaves_site)
    refs = [*layout.refs, *filter(None, layout.resources.values())]
    return {ref: None for ref in refs if ref in inline or not regions[ref.run].in_content}
