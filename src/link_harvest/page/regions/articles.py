"""Detects articles, as opposed to manuals, indexes and product lists."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Document, Element

from link_harvest.page.layout.boxes import Layout
from link_harvest.page.layout.traits import COMMENTS, FOOTER, NAV, PUBLISHED
from link_harvest.page.resolver import Resolver

# Types of schema.org. Its plain `Article` is also what encyclopedias and manuals call their pages.
_ARTICLE_TYPES = ("NewsArticle", "BlogPosting")
_MAX_MENU = 5000  # characters


class PageHints(NamedTuple):
    """The evidence that laying a page out removes from its tree."""

    declares_article: bool
    has_share_link: bool
    span_classes: dict[Element, str]  # for each link, those of the nearest `span` around it; only the model needs them


def read_hints(tree: Document, resolver: Resolver, *, main_text: bool) -> PageHints:
    declares_article = _declares_article(tree)
    has_share_link = not declares_article and any(
        resolver.passes_site_on(link.attr("href") or "") for link in tree.select("a[href*='=http']")
    )
    spans = ((link, link.closest("span[class]")) for link in tree.select("span[class] a")) if main_text else ()
    return PageHints(declares_article, has_share_link, {link: span.attr("class") or "" for link, span in spans if span})


def is_article(layout: Layout, hints: PageHints) -> bool:
    return hints.declares_article or _looks_like_article(layout, hints.has_share_link)


def _declares_article(tree: Document) -> bool:
    """Reads Open Graph, JSON-LD and microdata. Call it while the scripts still have their text."""
    for meta in tree.select("meta"):
        name = (meta.attr("property") or meta.attr("name") or "").lower()
        if name.startswith("article:") or (name == "og:type" and "article" in (meta.attr("content") or "").lower()):
            return True
    in_markup = [item.attr("itemtype") or "" for item in tree.select("[itemtype]")]
    # A page with several is a list of articles.
    return any(sum(name.endswith(_ARTICLE_TYPES) for name in types) == 1 for types in (in_markup, _json_ld_types(tree)))


def _json_ld_types(tree: Document) -> Iterator[str]:
    pending = list(tree.json_ld())
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            names = item.get("@type")
            yield from (name for name in (names if isinstance(names, list) else [names]) if isinstance(name, str))
            pending.append(item.get("@graph"))


def _looks_like_article(layout: Layout, has_share_link: bool) -> bool:
    """Whether the page has two of a byline, a share bar, a tag list, comments..."""
    kinds: set[str | None] = set()
    menu_stop = 0
    for box in layout.named:
        if box.traits & (NAV | FOOTER) and box.size < _MAX_MENU:
            menu_stop = max(menu_stop, box.stop)
        if box.traits & (PUBLISHED | COMMENTS) and box.index >= menu_stop and not box.traits & NAV:
            kinds.add(box.element.attr("class"))
    return len(kinds) + has_share_link > 1
