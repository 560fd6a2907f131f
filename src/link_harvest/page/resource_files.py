"""Builds the records of a file that names URLs but shows no text, such as a stylesheet or a manifest."""

from collections.abc import Iterable
from itertools import islice

from link_harvest.errors import too_many_links
from link_harvest.model.documents import Document, PageFacts, ParseOptions
from link_harvest.model.records import LinkType, Occurrence, number_by_type
from link_harvest.page.html.base_url import given_base
from link_harvest.page.resolver import Resolver, is_inline


def document_of_urls(
    found: Iterable[tuple[str, LinkType, int]], element: str, encoding: str | None, options: ParseOptions
) -> Document:
    """Takes each URL with its type and line, in source order."""
    wanted = (
        Occurrence.unexplained(raw, kind, element, None, line)
        for raw, kind, line in found
        if kind in options.types and not is_inline(raw)
    )
    occurrences = list(islice(wanted, options.max_links + 1))
    if len(occurrences) > options.max_links:
        raise too_many_links(options.max_links)
    base, base_source = given_base(options)
    Resolver(base, options.url, encoding).resolve_all(occurrences)
    number_by_type(occurrences)
    for occurrence in occurrences:
        occurrence.in_selector = options.within is None
    return Document(PageFacts(encoding=encoding, base_url=base, base_source=base_source), occurrences, [], [])
