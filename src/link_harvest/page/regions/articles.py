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
    # Only the model needs these:
    span_classes: dict[Element, str]  # for each link, those of the nearest `span` around it
    declared_types: frozenset[str]  # of schema.org, such as `Product` or `ItemList`


def read_hints(tree: Document, resolver: Resolver, *, main_text: bool) -> PageHints:
    has_article_meta = _has_article_meta(tree)
    declared = _declared_types(tree) if main_text or not has_article_meta else ()
    # A page with several is a list of articles.
    declares_article = has_article_meta or any(
        sum(name.endswith(_ARTICLE_TYPES) for name in types) == 1 for types in declared
    )
    has_share_link = not declares_article and any(
        resolver.passes_site_on(link.attr("href") or "") for link in tree.select("a[href*='=http']")
    )
    spans = ((link, link.closest("span[class]")) for link in tree.select("span[class] a")) if main_text else ()
    span_classes = {link: span.attr("class") or "" for link, span in spans if span}
    names = frozenset(name.rpartition("/")[2] for types in declared for name in types)
    return PageHints(declares_article, has_share_link, span_classes, names)


def is_article(layout: Layout, hints: PageHints) -> bool:
    return hints.declares_article or _looks_like_article(layout, hints.has_share_link)


def _has_article_meta(tree: Document) -> bool:
    for meta in tree.select("meta"):
        name = (meta.attr("property") or meta.attr("name") or "").lower()
        if name.startswith("article:") or (name == "og:type" and "article" in (meta.attr("content") or "").lower()):
            return True
    return False


def _declared_types(tree: Document) -> tuple[list[str], ...]:
    """Reads those of microdata and of JSON-LD. Call it while the scripts still have their text."""
    return [item.attr("itemtype") or "" for item in tree.select("[itemtype]")], list(_json_ld_types(tree))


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
