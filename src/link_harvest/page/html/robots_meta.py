"""Reads what a page tells search engines, in its markup and its response's headers."""

from turbohtml import Document

from link_harvest import urls
from link_harvest.model.documents import ParseOptions
from link_harvest.page.resolver import Resolver
from link_harvest.text.search_headers import CRAWLERS, Directives, directives_of, relations_of

_OF_ANOTHER_VERSION = ("hreflang", "lang", "media", "type")  # Google ignores a canonical link that has one


def robots_directives(tree: Document, header: str | None) -> Directives:
    """`header` has one `X-Robots-Tag` on each line."""
    values = [
        meta.attr("content") or ""
        for meta in tree.select("meta")
        if (meta.attr("name") or "").strip().lower() in CRAWLERS
    ]
    return directives_of([*values, *(header or "").split("\n")])


def related_urls(tree: Document, options: ParseOptions, resolver: Resolver, rel: str) -> list[tuple[str, str | None]]:
    """Returns the URL and `hreflang` of each link with this `rel`: in the head, and then in the `Link` header.

    Google ignores those of the body, which begins at the first element that a head may not have.
    """
    head = tree.select_one("head")
    found = [
        (resolver.resolve(href)[0], link.attr("hreflang"))
        for link in (head.select("link") if head else ())
        if rel in (link.attr("rel") or "").lower().split() and (href := link.attr("href"))
        if rel != "canonical" or not any(map(link.attr, _OF_ANOTHER_VERSION))
    ]
    in_header = (each for each in relations_of(options.link_header) if rel in each.rel)
    found += [(urls.resolve_web(each.href, options.url), each.hreflang) for each in in_header]
    return list(dict.fromkeys((url, language) for url, language in found if url))
