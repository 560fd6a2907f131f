"""Finds the base URL of a page's relative links."""

from collections.abc import Iterable

from turbohtml import Document, Namespace

from link_harvest import urls
from link_harvest.model.documents import BaseSource, ParseOptions

Base = tuple[str | None, BaseSource | None]

_OG_URL = "meta[property='og:url' i][content], meta[name='og:url' i][content]"


def given_base(options: ParseOptions) -> Base:
    if options.base_url:
        return options.base_url, "option"
    return (options.url, "url") if options.url else (None, None)


def find_base(tree: Document, options: ParseOptions, references: Iterable[str]) -> Base:
    if not options.base_url and (url := _base_element(tree, options.url)):
        return url, "base-element"
    if options.base_url or options.url:
        return given_base(options)
    if options.format == "html":
        if url := _first_absolute(element.attr("content") or "" for element in tree.select(_OG_URL)):
            return url, "og-url"
        if url := urls.resolve_web(canonical_href(tree) or ""):
            return url, "canonical"
    if options.guess_base and (url := _first_absolute(references)):
        return urls.origin(url) + "/", "first-absolute-url"
    return None, None


def canonical_href(tree: Document) -> str | None:
    links = tree.select("link")
    return next((link.attr("href") for link in links if "canonical" in (link.attr("rel") or "").lower().split()), None)


def _base_element(tree: Document, page_url: str | None) -> str | None:
    for element in tree.select("base"):
        href = element.attr("href")
        if href is not None and element.namespace is Namespace.HTML:
            return urls.resolve_web(href, page_url)
    return None


def _first_absolute(references: Iterable[str]) -> str | None:
    return next(filter(None, map(urls.resolve_web, references)), None)
