"""Maps the words of a `class` or an `id` to traits. They are words that many sites use, never one site's own."""

from functools import lru_cache
from itertools import pairwise

from link_harvest.page.layout.traits import (
    ADVERT,
    ASIDE,
    BODY,
    BYLINE,
    CAPTION,
    CARD,
    CLUTTER,
    COMMENTS,
    FOOTER,
    HEADER,
    NAV,
    PROMOTION,
    PUBLISHED,
    REFERENCES,
    RELATED,
    SHARE,
    TAGS,
    TITLE,
)
from link_harvest.patterns import lazy_pattern


def _index(words_by_traits: dict[int, str]) -> dict[str, int]:
    index: dict[str, int] = {}
    for traits, words in words_by_traits.items():
        for word in words.split():
            index[word] = index.get(word, 0) | traits
    return index


_AROUND_ARTICLE = CLUTTER | PUBLISHED
# One word of a name, or two neighbours written as one: `side-bar` is `sidebar`.
_WORDS = _index(
    {
        NAV: "nav navs navi crumb crumbs pager skip skiplink skiplinks",
        HEADER: "topbar",
        FOOTER: "bottombar",
        ASIDE: "aside rail sidebar sidecol sidecolumn sidepanel widgetarea",
        COMMENTS: "comment commentlist commentform commenting replies",
        CLUTTER: "banner modal popup overlay toolbar tools actions print cookie cookies consent gdpr login "
        "tooltip popover hovercard rollover editsection disclaimer",
        CLUTTER | ADVERT: "ad ads",
        CLUTTER | PROMOTION: "cta signup",
        CLUTTER | TAGS: "catlinks",
        _AROUND_ARTICLE: "credit credits",
        _AROUND_ARTICLE | BYLINE: "author authors authorbox authorbio meta metadata postmeta bio dateline timestamp",
        _AROUND_ARTICLE | TAGS: "tags taglist tagcloud taglinks",
        _AROUND_ARTICLE | PROMOTION: "follow subscribe subscription",
        _AROUND_ARTICLE | RELATED: "morestories morefrom morenews moreon morearticles morelink readmore readnext "
        "readalso mostread mostviewed nextpost prevpost previouspost nextarticle nextstory upnext",
        BODY: "articlebody articlecontent articletext entrybody entrycontent entrytext postbody postcontent posttext "
        "storybody storycontent storytext blogbody blogcontent",
        TITLE: "head hero",
        REFERENCES: "references reflist footnote footnotes endnote endnotes bibliography citation citations sources "
        "seealso",
    }
)
# These are distinct enough to count in a compound such as `mainmenu`: at its start, or at its end.
_STARTS = _index(
    {
        NAV: "navbar navbox navhead navfoot navlink navigation menubar breadcrumb paginat",
        HEADER: "masthead",
        FOOTER: "colophon",
        ASIDE: "sidebar",
        COMMENTS: "comments disqus",
        CLUTTER | ADVERT: "advert sponsor",
        CLUTTER | PROMOTION: "promo donat",
        _AROUND_ARTICLE | SHARE: "share sharing social",
        _AROUND_ARTICLE | BYLINE: "byline",
        _AROUND_ARTICLE | PROMOTION: "newsletter",
        _AROUND_ARTICLE | TAGS: "categor",
        _AROUND_ARTICLE | RELATED: "related recommend teaser trending popular recirc outbrain taboola",
        TITLE: "title",
    }
)
_ENDS = _index(
    {
        NAV: "nav navbar navigation menu menus breadcrumb breadcrumbs",
        ASIDE: "sidebar",
        COMMENTS: "comments",
        TITLE: "header heading headline title",
    }
)
_LAST_WORDS = _index({CARD: "card tile teaser item product result entry post story promo", CAPTION: "caption"})
_WHOLE_NAMES = _index(
    {
        HEADER: "logo sitelogo branding sitebranding",
        FOOTER: "foot copyright",
        ASIDE: "side secondary",
        COMMENTS: "respond",
        BODY: "content maincontent",
        CAPTION: "captiontext wpcaptiontext",
    }
)
_PAGE_HEADER = lazy_pattern(r"(?:site|page|global|main|top|app)?(?:header|hdr)(?:wrap\w*|container|inner|top|area)?")
_HAS_OWN_FOOTER = lazy_pattern("entry|post|article|story|card|comment|panel|modal|widget|nav")
# A name that begins so tells a block's state, subject or styling, not what it is: `has-sidebar`, `tag-social`.
_MODIFIERS = frozenset({"has", "no", "not", "with", "without", "is", "show", "hide", "tag", "category", "language"})
_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PREFIXES, _SUFFIXES = tuple(_STARTS), tuple(_ENDS)
_MAX_NAME = 100
_MAX_NAMES = 1000


def traits_of_names(names: str) -> int:
    """Returns the traits of a `class` or an `id`."""
    return _traits_of_names(names[:_MAX_NAMES])


def words_of_name(name: str) -> list[str]:
    """Splits `side-bar`, `side_bar` or `sideBar` into lower-case words."""
    return _WORD.findall(name) if name.islower() else [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def _traits_of_names(names: str) -> int:
    traits = 0
    for name in names.split():
        if len(name) <= _MAX_NAME and ":" not in name and "[" not in name:  # those mark utility classes
            traits |= _traits_of_name(name)
    return traits


@lru_cache(maxsize=4096)
def _traits_of_name(name: str) -> int:
    words = words_of_name(name)
    if not words or (words[0] in _MODIFIERS and len(words) > 1 and words[0] + words[1] not in _WORDS):
        return 0
    whole = "".join(words)
    traits = _WHOLE_NAMES.get(whole, 0) | _LAST_WORDS.get(words[-1], 0)
    for word in words:
        traits |= _traits_of_word(word)
    for first, second in pairwise(words):
        traits |= _WORDS.get(first + second, 0)
    if "footer" in whole:
        traits |= CLUTTER if _HAS_OWN_FOOTER.search(whole) else FOOTER
    return traits | HEADER if _PAGE_HEADER.fullmatch(whole) else traits


@lru_cache(maxsize=4096)
def _traits_of_word(word: str) -> int:
    traits = _WORDS.get(word, 0)
    if word.startswith(_PREFIXES) and word != "shared":
        traits |= next(found for start, found in _STARTS.items() if word.startswith(start))
    if word.endswith(_SUFFIXES):
        traits |= next(found for end, found in _ENDS.items() if word.endswith(end))
    return traits
