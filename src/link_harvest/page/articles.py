"""Whether a page is a published article, and not a manual, an index or a shop's shelf."""

from collections.abc import Iterator

from turbohtml import Document

from link_harvest.page.layout import Layout
from link_harvest.page.traits import COMMENTS, FOOTER, NAV, PUBLISHED

# Types of schema.org. Its plain `Article` is also what encyclopedias and manuals call their pages.
_STORIES = ("NewsArticle", "BlogPosting")
_MAX_MENU = 5000  # characters


def says_it_is_an_article(tree: Document) -> bool:
    """By Open Graph, JSON-LD or microdata. Ask while the scripts still have their text."""
    for meta in tree.iter_elements("meta"):
        name = (meta.attr("property") or meta.attr("name") or "").lower()
        if name.startswith("article:") or (name == "og:type" and "article" in (meta.attr("content") or "").lower()):
            return True
    in_markup = [item.attr("itemtype") or "" for item in tree.select("[itemtype]")]
    # Several stories make a list of them.
    return any(sum(name.endswith(_STORIES) for name in types) == 1 for types in (in_markup, _json_ld_types(tree)))


def _json_ld_types(tree: Document) -> Iterator[str]:
    waiting = list(tree.json_ld())
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting += item
        elif isinstance(item, dict):
            names = item.get("@type")
            yield from (name for name in (names if isinstance(names, list) else [names]) if isinstance(name, str))
            waiting.append(item.get("@graph"))


def looks_like_an_article(layout: Layout, has_share_link: bool) -> bool:
    """Whether it has two of a byline, a share bar, a tag list, comments..."""
    kinds: set[str | None] = set()
    menu_stop = 0
    for box in layout.named:
        if box.traits & (NAV | FOOTER) and box.size < _MAX_MENU:
            menu_stop = max(menu_stop, box.stop)
        if box.traits & (PUBLISHED | COMMENTS) and box.index >= menu_stop and not box.traits & NAV:
            kinds.add(box.element.attr("class"))
    return len(kinds) + has_share_link > 1
