"""Reads the directives that a page gives to search engines."""

from turbohtml import Document

from link_harvest.patterns import lazy_pattern

_CRAWLERS = ("robots", "googlebot")
_DIRECTIVE = lazy_pattern(r"([\w-]+)(\s*:\s*)?")
_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_MEANINGS = {"noindex": ("noindex",), "nofollow": ("nofollow",), "none": ("noindex", "nofollow")}


def robots_directives(tree: Document, header: str | None) -> tuple[str, ...]:
    """Returns `nofollow` and `noindex` as far as they hold for all crawlers or for Googlebot.

    `header` has one `X-Robots-Tag` on each line.
    """
    values = [
        meta.attr("content") or ""
        for meta in tree.select("meta")
        if (meta.attr("name") or "").strip().lower() in _CRAWLERS
    ]
    found: set[str] = set()
    for value in [*values, *(header or "").split("\n")]:
        applies, is_argument = True, False
        for word, colon in _DIRECTIVE.findall(value.lower()):
            if colon and not is_argument and word not in _WITH_VALUE and word[0].isalpha():
                applies = word in _CRAWLERS  # as in `otherbot: noindex`
            elif applies and not is_argument:  # the `none` of `max-image-preview: none` is no directive
                found.update(_MEANINGS.get(word, ()))
            is_argument = bool(colon) and word in _WITH_VALUE
    return tuple(sorted(found))
