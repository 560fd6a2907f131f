"""Finds the URLs that CSS loads: in a stylesheet, a `<style>` element or a `style` attribute."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from link_harvest.errors import too_many_links
from link_harvest.model.documents import Document, PageFacts, ParseOptions
from link_harvest.model.records import LinkType, Occurrence
from link_harvest.page.html.base_url import given_base
from link_harvest.page.resolver import Resolver, is_inline
from link_harvest.page.text import well_formed

# Most CSS names no URL, and the tokenizer is slow. An escape could spell any of the others.
_MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE)
_IMAGE_SETS = ("image-set", "-webkit-image-set")
# In these rules a URL is a name or a test, and is never loaded.
_INERT_PRELUDES = ("namespace", "supports", "document", "-moz-document")


class CssUrl(NamedTuple):
    url: str
    type: LinkType
    line: int


def css_urls(css: str) -> Iterator[CssUrl]:
    """Yields the URLs in source order. `url(#id)` names a part of the page, not a file, and is left out."""
    if not _MAY_HOLD_URL.search(css):
        return
    # A stack, since blocks may nest deeper than Python recurses.
    stack = [_read_tokens(_tokenize(css), "image", False)]
    while stack:
        found = next(stack[-1], None)
        if found is None:
            stack.pop()
        elif not isinstance(found, CssUrl):
            stack.append(found)
        elif found.url.strip() and not found.url.lstrip().startswith("#"):
            yield found


def _tokenize(css: str) -> list[Any]:
    import tinycss2

    try:
        return list(tinycss2.parse_component_value_list(css, skip_comments=True))
    except ValueError:  # a number with more digits than Python converts
        return list(tinycss2.parse_component_value_list(re.sub(r"[0-9]{600,}", "0", css), skip_comments=True))


def _read_tokens(tokens: list[Any], kind: LinkType, strings_are_urls: bool) -> Iterator[Any]:
    """Yields the URLs among these tokens and, for each nested block, an iterator like this one."""
    rule = None
    for token in tokens:
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token.type == "{} block":
            yield _read_tokens(token.content, "font" if rule == "font-face" else kind, False)
            rule = None
        elif token == ";":
            rule = None
        elif rule in _INERT_PRELUDES:
            continue
        elif (url := _url_of(token, strings_are_urls or rule == "import")) is not None:
            yield CssUrl(well_formed(url), "css" if rule == "import" else kind, token.source_line)
        elif token.type == "function" and rule != "import":
            yield _read_tokens(token.arguments, kind, token.lower_name in _IMAGE_SETS)


def _url_of(token: Any, strings_are_urls: bool) -> str | None:
    if token.type == "url" or (strings_are_urls and token.type == "string"):
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((argument.value for argument in token.arguments if argument.type == "string"), None)
    return None


def read_stylesheet(body: bytes | str, options: ParseOptions) -> Document:
    css, encoding = (body, None) if isinstance(body, str) else _decode(body, options.charset)
    base, base_source = given_base(options)
    resolver = Resolver(base, options.url, encoding)
    positions: Counter[str] = Counter()
    occurrences: list[Occurrence] = []
    for raw, kind, line in css_urls(well_formed(css)):
        if kind not in options.types or is_inline(raw):
            continue
        if len(occurrences) == options.max_links:
            raise too_many_links(options.max_links)
        url, internal, syntax = resolver.resolve(raw)
        occurrences.append(
            Occurrence(
                raw_href=raw,
                resolved_url=url,
                anchor="",
                context="",
                context_kind="block",
                heading=None,
                region="other",
                internal=internal,
                type=kind,
                element="style",
                attribute=None,
                rel=(),
                position=positions[kind],
                line=line,
                syntax=syntax,
                in_content=False,
                in_selector=options.within is None,
            )
        )
        positions[kind] += 1
    return Document(PageFacts(encoding=encoding, base_url=base, base_source=base_source), occurrences, [], [])


def _decode(body: bytes, charset: str | None) -> tuple[str, str]:
    from tinycss2.bytes import decode_stylesheet_bytes

    css, encoding = decode_stylesheet_bytes(body, charset if charset and charset.isascii() else None)
    return css, encoding.name
