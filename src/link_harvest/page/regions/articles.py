"""Detects articles (as opposed to manuals, indexes and product lists), and their inline boilerplate."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from turbohtml import Document, Element

from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.layout.class_names import traits_of_names
from link_harvest.page.layout.traits import CLUTTER, COMMENTS, FOOTER, NAV, PUBLISHED
from link_harvest.page.resolver import Resolver

# Types of schema.org. Its plain `Article` is also what encyclopedias and manuals call their pages.
_ARTICLE_TYPES = ("NewsArticle", "BlogPosting")
_MAX_MENU = 5000  # characters
_MIN_PROSE = 60  # characters outside links
_INDEX_OF_STORIES = re.compile(r"/(?:authors?|autor|auteur|profile|staff|tags?|categor(?:y|ies|ia|ie)|topics?)/")


class PageHints(NamedTuple):
    """The evidence that laying a page out removes from its tree."""

    declares_article: bool
    has_share_link: bool
    clutter: dict[Element, bool]
    leaves_site: Callable[[str], bool]


def read_hints(tree: Document, resolver: Resolver, *, main_text: bool) -> PageHints:
    sharing = share_buttons(tree, resolver)
    clutter = sharing | wrapped_clutter(tree) if main_text else {}
    return PageHints(says_it_is_an_article(tree), bool(sharing), clutter, resolver.leaves_site)


def is_article(layout: Layout, hints: PageHints) -> bool:
    return hints.declares_article or looks_like_an_article(layout, hints.has_share_link)


def says_it_is_an_article(tree: Document) -> bool:
    """Reads Open Graph, JSON-LD and microdata. Call it while the scripts still have their text."""
    for meta in tree.iter_elements("meta"):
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


def looks_like_an_article(layout: Layout, has_share_link: bool) -> bool:
    """Whether the page has two of a byline, a share bar, a tag list, comments..."""
    kinds: set[str | None] = set()
    menu_stop = 0
    for box in layout.named:
        if box.traits & (NAV | FOOTER) and box.size < _MAX_MENU:
            menu_stop = max(menu_stop, box.stop)
        if box.traits & (PUBLISHED | COMMENTS) and box.index >= menu_stop and not box.traits & NAV:
            kinds.add(box.element.attr("class"))
    return len(kinds) + has_share_link > 1


def wrapped_clutter(tree: Document) -> dict[Element, bool]:
    """The links in a `span` so named, each with whether it follows another, as in a card that opens over a sentence."""
    clutter = {}
    seen = set()
    for link in tree.select("span[class] a"):
        span = link.closest("span[class]")
        if span and _is_clutter(span):
            clutter[link] = span in seen
            seen.add(span)
    return clutter


def share_buttons(tree: Document, resolver: Resolver) -> dict[Element, bool]:
    """Finds share buttons by their URLs, in the form that `wrapped_clutter` gives."""
    links = tree.select("a[href*='=http']")
    return {link: False for link in links if resolver.passes_site_on(link.attr("href") or "")}


def mark_inline_clutter(
    layout: Layout, wrapped: dict[Element, bool], is_article: bool, leaves_site: Callable[[str], bool]
) -> None:
    for ref in inline_clutter(layout, wrapped, is_article, leaves_site):
        setattr(ref, "is_clutter", True)  # noqa: B010


def inline_clutter(
    layout: Layout, wrapped: dict[Element, bool], is_article: bool, leaves_site: Callable[[str], bool]
) -> set[ReferenceSpan]:
    """In a sentence of the text, a link belongs to the text whatever its name."""
    found = set()
    for ref in layout.refs if wrapped or is_article else ():
        link = ref.element
        if link in wrapped or (is_article and (_is_clutter(link) or _names_author_or_tag(link, leaves_site))):
            run = layout.runs[ref.run]
            if wrapped.get(link) or run.end - run.start - run.linked < _MIN_PROSE:
                found.add(ref)
    return found


def _is_clutter(element: Element) -> bool:
    return bool(traits_of_names(element.attr("class") or "") & (CLUTTER | COMMENTS))


def _names_author_or_tag(link: Element, leaves_site: Callable[[str], bool]) -> bool:
    if not {"author", "tag"}.isdisjoint((link.attr("rel") or "").lower().split()):
        return True
    href = link.attr("href") or ""
    return bool(_INDEX_OF_STORIES.search(href)) and not leaves_site(href)
