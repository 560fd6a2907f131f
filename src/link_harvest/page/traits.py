"""What a block's tag, role, classes and id say that it is. The words are common ones, never a site's own."""

import re
from functools import lru_cache

from link_harvest.page.layout import HEADINGS, Box, Layout

# Plain bits, because `enum.Flag` is thirty times slower.
MAIN = 1
NAV = 1 << 1
HEADER = 1 << 2
FOOTER = 1 << 3
ASIDE = 1 << 4
LANDMARK = 1 << 5  # one of the five above is declared by a tag or a role, not guessed from a name
CLUTTER = 1 << 6  # bylines, share bars, advertisements, teasers
COMMENTS = 1 << 7
BODY = 1 << 8  # named as an article's text
CARD = 1 << 9
TITLE = 1 << 10  # wraps a heading
REFERENCES = 1 << 11
CAPTION = 1 << 12
HEADING = 1 << 13
ITEM = 1 << 14
PUBLISHED = 1 << 15  # clutter of a kind that only articles have
REGIONS = NAV | HEADER | FOOTER | ASIDE
FURNITURE = REGIONS | CLUTTER | COMMENTS

_TAGS = {
    "main": MAIN | LANDMARK,
    "nav": NAV | LANDMARK,
    "header": HEADER | LANDMARK | TITLE,
    "footer": FOOTER | LANDMARK,
    "aside": ASIDE | LANDMARK,
    "hgroup": TITLE,
    "summary": TITLE,
    "article": CARD,
    "figcaption": CAPTION,
    "caption": CAPTION,
    "dialog": CLUTTER,
    "search": CLUTTER,
    "form": CLUTTER,
    **dict.fromkeys(("li", "dt", "dd"), ITEM),
    **dict.fromkeys(HEADINGS, HEADING),
}
_ROLES = {
    "main": MAIN | LANDMARK,
    "navigation": NAV | LANDMARK,
    "banner": HEADER | LANDMARK,
    "contentinfo": FOOTER | LANDMARK,
    "complementary": ASIDE | LANDMARK,
    "menu": NAV,
    "menubar": NAV,
    "heading": HEADING,
    "listitem": ITEM,
    "article": CARD,
    **dict.fromkeys(("dialog", "alertdialog", "search", "toolbar", "tablist"), CLUTTER),
    **dict.fromkeys(("note", "doc-footnote", "doc-endnotes", "doc-bibliography", "doc-biblioentry"), REFERENCES),
}
# Matched against a name's words joined by spaces. Short words must stand alone; others may be part of a compound.
_NAMES = {
    NAV: r"\bnav(?!y|al|aj)|nav\b|navbar|navigation|menu(?:s|bar)?\b|breadcrumb|\bcrumbs?\b|paginat|\bpager\b|\bskip",
    HEADER: r"^(?:(?:site|page|global|main|top|app) ?)?(?:header|hdr)(?: (?:wrap\w*|container|inner|top|area))?$"
    r"|masthead|\btop ?bar\b|^(?:site ?)?(?:logo|branding)$",
    FOOTER: r"^(?!.*(?:entry|post|article|story|card|comment|panel|modal|widget|nav)).*footer"
    r"|^foot$|colophon|^copyright$|\bbottom ?bar\b",
    ASIDE: r"\bside ?(?:bar|col|column|panel)|sidebar|\baside\b|\brail\b|^side$|^secondary$|\bwidget area\b",
    COMMENTS: r"\bcomment(?!ary|aries|ator)|comments\b|disqus|^respond$|\breplies\b",
    CLUTTER: r"\b(?:ads?|advert\w*|sponsor\w*|promo\w*|cta|banner|modal|popup|overlay|toolbar|tools|actions|print"
    r"|cookies?|consent|gdpr|login|signup|sign up|donat\w+|tooltip|popover|hovercard|rollover|editsection|catlinks"
    r"|footer|disclaimer)\b",
    CLUTTER | PUBLISHED: r"\b(?:shar(?:e|ing)(?!d\b)|social|byline|author|newsletter|subscri|related|recommend|teaser"
    r"|trending|popular|recirc|outbrain|taboola|categor)|\b(?:tags|tag ?(?:list|cloud|links)|meta|metadata|postmeta"
    r"|bio|dateline|timestamp|credits?|follow|more (?:stories|from|news|articles|on|link)|read (?:more|next|also)"
    r"|most (?:read|viewed)|(?:next|prev|previous) (?:post|article|story)|up next)\b",
    BODY: r"\b(?:article|entry|post|story|blog) ?(?:body|content|text)\b|^(?:main ?)?content$",
    CARD: r"\b(?:card|tile|teaser|item|product|result|entry|post|story|promo)$",
    TITLE: r"head(?:er|ing|line)?\b|title|\bhero\b",
    REFERENCES: r"\b(?:references|reflist|footnotes?|endnotes?|bibliograph\w+|citations?|sources|see ?also)\b",
    CAPTION: r"caption(?: text)?$",
}
_PATTERNS = [(traits, re.compile(pattern).search) for traits, pattern in _NAMES.items()]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These tell a block's state, its subject or its styling, not what it is: `has-sidebar`, `tag-social`, `md:order-nav`.
_NOT_A_NAME = re.compile(r"(?:has|no|not|with|without|is|show|hide|tag|category|format|language|highlight)[-_]|.*[:\[]")
_MAX_NAME = 100
_TAGS_NAMED_BY_ID = frozenset({"div", "section", "aside", "ul", "ol", "table", "td", "center"})
_SMALL_BLOCKS = frozenset({"p", "li", "dt", "dd", "tr", "th", "pre"})
_CLAIMS = FURNITURE | MAIN | BODY


def assign_traits(layout: Layout) -> None:
    """Set `traits` on the boxes. The names of a line of text with no link in it cannot matter."""
    for box in layout.boxes:
        tag = box.tag
        traits = _TAGS.get(tag, 0)
        if tag not in _SMALL_BLOCKS:
            if box.stop_spot > box.first_spot or box.stop_run > box.first_run + 1 or tag == "div":
                traits = _declared(layout, box, traits)
        elif box.stop_spot > box.first_spot and (classes := box.element.attr("class")):
            traits |= of_names(classes)
        if traits:
            box.traits = traits
            if traits & HEADING:
                layout.headings.append(box)
            if traits & _CLAIMS:
                layout.named.append(box)


def _declared(layout: Layout, box: Box, traits: int) -> int:
    if box.tag in ("html", "body"):
        return traits
    attribute = box.element.attr
    named = of_names(classes) if (classes := attribute("class")) else 0
    if (name := attribute("id")) and box.tag in _TAGS_NAMED_BY_ID and _names_a_part(layout, box, name):
        named |= of_names(name)
    role = _ROLES.get(words.strip().lower(), 0) if (words := attribute("role")) else 0
    if attribute("itemprop") == "articleBody":
        named |= BODY
    if role & (LANDMARK | REFERENCES) or (named & REFERENCES and box.tag == "aside"):
        return (traits | named) & ~(MAIN | REGIONS | LANDMARK) | role
    return traits | role | (named & ~REGIONS if traits & LANDMARK else named)


@lru_cache(maxsize=4096)
def of_names(names: str) -> int:
    """The traits that a `class` or an `id` suggests."""
    traits = 0
    for name in names.split():
        traits |= _of_name(name[:_MAX_NAME])
    return traits


@lru_cache(maxsize=4096)
def _of_name(name: str) -> int:
    if _NOT_A_NAME.match(name):
        return 0
    words = " ".join(_WORD.findall(name)).lower()
    traits = 0
    for trait, search in _PATTERNS:
        if search(words):
            traits |= trait
    return traits


def _names_a_part(layout: Layout, box: Box, name: str) -> bool:
    """Whether an id names a part of the page, and not a subject as in a manual's `<section id="comments">`."""
    if box.stop_run == box.first_run or len(name) > _MAX_NAME or name.isupper():
        return False
    opening = layout.runs[box.first_run].box
    classes = box.element.attr("class")
    if opening.tag not in HEADINGS or (box.tag != "section" and not classes):
        return True
    return opening.tag != "h1" and not any(
        other and other.tag == box.tag and other.element.attr("class") == classes and other.element.attr("id")
        for other in (box.parent, layout.next_sibling(box))
    )
