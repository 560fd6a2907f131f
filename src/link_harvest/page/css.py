"""Finds the URLs that CSS loads: in a stylesheet, a `<style>` element or a `style` attribute."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, cast

from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LinkType
from link_harvest.page.resource_files import document_of_urls
from link_harvest.page.text import well_formed
from link_harvest.patterns import lazy_pattern

# Most CSS names no URL, and the tokenizer is slow. An escaped letter could be part of any of the others.
_MAY_HOLD_URL = lazy_pattern(  # it starts with a set of signs, which is found several times faster than words are
    r"""[(@\\](?i:(?<=url\()(?!["']?(?:data:|#))|(?<=@)import|(?<=image-set\()|(?<=\\)(?:[g-z]|0{0,4}[4-7][0-9a-f]))"""
)
# Embedded files are most of a large stylesheet, and have no record.
_EMBEDDED_FILE = lazy_pattern(r"(data:[\w/+.;=-]{0,100};base64,)[A-Za-z0-9+/=]+")
_IMAGE_SETS = ("image-set", "-webkit-image-set")
# In these rules a URL is a name or a test, and is never loaded.
_INERT_PRELUDES = ("namespace", "supports", "document", "-moz-document")
# Tokens are slow to make and take up to 200 times the memory of their text, so few characters are tokenized at once.
_CHUNK_CHARS = 1 << 8
_MAX_CHUNK_CHARS = 1 << 21
_MAX_CACHED_CHARS = 1 << 16
# Whole selectors and declarations, to pass over up to the next possible URL at a hundredth of the tokenizer's cost.
# It stops at whatever needs the tokenizer: `@font-face`, or a string, comment or `url(` that does not end plainly.
_SKIPPABLE = lazy_pattern(
    r"""(?is)(?:(?:[^"'/\\@(;{]++|/\*.*?\*/|/(?!\*)|"[^"\\\n]*+"|'[^'\\\n]*+'|\\.|@(?!font-face)"""
    r"""|(?<!\burl)\(|\((?=["'])|\([^"'\\()]*+\))*+[;{])*+"""
)


class CssUrl(NamedTuple):
    """A URL in a stylesheet."""

    url: str
    type: LinkType
    line: int


class _Boundary(NamedTuple):
    """A token from which the rest of the CSS can be read without knowing what came before."""

    line: int
    column: int


def css_urls(css: str) -> Iterable[CssUrl]:
    """Returns the URLs in source order. `url(#id)` and `url(data:…)` name no file, and are left out."""
    if len(css) <= _MAX_CACHED_CHARS:
        return _urls_of_short_css(css)
    return _urls(css)


@lru_cache(maxsize=128)
def _urls_of_short_css(css: str) -> tuple[CssUrl, ...]:
    """Cached, because the pages of a site repeat their styles."""
    return tuple(_urls(css))


def _urls(css: str) -> Iterator[CssUrl]:
    """Reads a chunk up to its last boundary, and starts the next chunk there."""
    # With the tokenizer's own line ends, a token's line and column give its offset.
    css = _EMBEDDED_FILE.sub(r"\1", css).replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n")
    start = lines_before = 0
    size = _CHUNK_CHARS
    candidate = _MAY_HOLD_URL.search(css)
    while candidate:
        if candidate.start() - start > size == _CHUNK_CHARS:
            skipped = cast(re.Match[str], _SKIPPABLE.match(css, start, candidate.start()))
            start, lines_before = skipped.end(), lines_before + css.count("\n", start, skipped.end())
        chunk = css[start : start + size]
        boundary = _Boundary(1, 1)
        unfinished: list[CssUrl] = []  # those after the boundary, which the chunk's end may have cut
        for found in _scan(chunk):
            if isinstance(found, _Boundary):
                yield from unfinished
                boundary, unfinished = found, []
            elif found.url.strip() and not found.url.lstrip().startswith(("#", "data:")):
                unfinished.append(found._replace(line=lines_before + found.line))
        if start + size >= len(css):
            yield from unfinished
            return
        if boundary > (1, 1):
            start += len(chunk) - len(chunk.split("\n", boundary.line - 1)[-1]) + boundary.column - 1
            lines_before, size = lines_before + boundary.line - 1, _CHUNK_CHARS
        elif (size := 2 * size) > _MAX_CHUNK_CHARS:
            raise PageTooLargeError(
                f"The CSS on line {lines_before + 1} has a selector, declaration or comment of more than "
                f"{_MAX_CHUNK_CHARS:,} characters.",
                "Split it, or move the data to a file.",
            )
        if candidate.start() < start:
            candidate = candidate.re.search(css, start)


def _scan(css: str) -> Iterator[CssUrl | _Boundary]:
    # A stack, since blocks may nest deeper than Python recurses.
    stack = [_read_tokens(_tokenize(css), "image", None)]
    while stack:
        found = next(stack[-1], None)
        if found is None:
            stack.pop()
        elif isinstance(found, CssUrl | _Boundary):
            yield found
        else:
            stack.append(found)


def _tokenize(css: str) -> list[Any]:
    import tinycss2

    try:
        return list(tinycss2.parse_component_value_list(css, skip_comments=True))
    except ValueError:  # a number with more digits than Python converts
        shortened = re.sub(r"[0-9]{600,}", lambda digits: "0".ljust(len(digits[0])), css)
        return list(tinycss2.parse_component_value_list(shortened, skip_comments=True))


def _read_tokens(tokens: list[Any], kind: LinkType, function: str | None) -> Iterator[Any]:
    """Yields the URLs and boundaries among the tokens and, for each nested block, an iterator like this one."""
    has_boundaries = kind == "image" and function is None
    rule = None
    for token in tokens:
        token_type = token.type
        if token_type == "at-keyword" or (token_type == "literal" and token.value == ";"):
            rule = token.lower_value if token_type == "at-keyword" else None
            if has_boundaries:
                yield _Boundary(token.source_line, token.source_column)
        elif token_type == "{} block":
            if has_boundaries and rule != "font-face":
                yield _Boundary(token.source_line, token.source_column)
            yield _read_tokens(token.content, "font" if rule == "font-face" else kind, function and "")
            rule = None
        elif token_type == "error" and token.kind == "}":  # it closes a block of an earlier chunk
            rule = None
        elif token_type not in ("url", "string", "function") or rule in _INERT_PRELUDES:
            continue
        elif (url := _url_of(token, function in _IMAGE_SETS or rule == "import")) is not None:
            yield CssUrl(well_formed(url), "css" if rule == "import" else kind, token.source_line)
        elif token_type == "function" and rule != "import":
            yield _read_tokens(token.arguments, kind, token.lower_name)


def _url_of(token: Any, strings_are_urls: bool) -> str | None:
    if token.type == "url" or (strings_are_urls and token.type == "string"):
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((argument.value for argument in token.arguments if argument.type == "string"), None)
    return None


def read_stylesheet(body: bytes | str, options: ParseOptions) -> Document:
    css, encoding = (body, None) if isinstance(body, str) else _decode(body, options.charset)
    return document_of_urls(css_urls(well_formed(css)), "style", encoding, options)


def _decode(body: bytes, charset: str | None) -> tuple[str, str]:
    from tinycss2.bytes import decode_stylesheet_bytes

    css, encoding = decode_stylesheet_bytes(body, charset if charset and charset.isascii() else None)
    return css, encoding.name
