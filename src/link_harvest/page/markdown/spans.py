"""Finds the inline syntax that the parser takes for text: bare URLs, maths, roles and undefined references."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal, NamedTuple

from link_harvest.model.sources import Dialect
from link_harvest.page.markdown.definitions import Definitions, normalized
from link_harvest.page.markdown.masks import TAG_MARK
from link_harvest.page.markdown.parsing import Parsed
from link_harvest.page.sources.conversion import is_bare_url, undefined_href
from link_harvest.patterns import lazy_pattern

SIGN = lazy_pattern(rb"\\[\\(\[$b{]|[$@\[%b]|\{(?=[A-Za-z])|://|www\." % TAG_MARK)
_MAX_HOST_BYTES = 1000
_MAX_MAILBOX_BYTES = 256
_BEFORE_A_LINK = b" \t\n*_~("
_AFTER_A_URL = b"?!.,:*_~'\"[];)"
_SCHEME = lazy_pattern(rb"(?<![A-Za-z])https?\Z")
_URL_TEXT = lazy_pattern(rb"[^\s<]*+")
_ENTITY_AT_END = lazy_pattern(rb"&[A-Za-z]+;\Z")
_MAILBOX = lazy_pattern(rb"(?<![\w.+-])(mailto:|xmpp:)?[\w.+-]++\Z")
_MAIL_DOMAIN = rb"@[\w-]*+(?:\.[A-Za-z0-9][\w-]*+)++(?<![_-])(?!@)"
_XMPP_RESOURCE = rb"(?:/[\w@-]++(?:\.[A-Za-z0-9][\w-]*+)*+)?"
_NO_LINK = rb"(?![^\[$]{0,1000}?\]\()(?![^$]{0,1000}?\]\([^()$/#.]{0,1000}+[/#.])"  # but `f[h](t)` is maths
# As on GitHub, no space inside the dollars, so that prices are not maths.
_MATH = rb"\$\$[^$`]{1,5000}+\$\$|(\$)(?![\s$])" + _NO_LINK + rb"[^$`]{1,1000}+(?<![\s(])\$"
_LATEX = rb"\\\\?\([^`<]{1,500}?\\\)|\\\\?\[[^`<]{1,500}?\\\]|\\begin\{([a-z]{1,20}\*?)\}[^`<]{1,2000}?\\end\{\1\}"
_INDEXED_CALL = lazy_pattern(rb"[A-Za-z0-9}]\[[^\[\]]*\]\([^()/#.]*\)")  # `f[h](t)`
_REFERENCE = rb"(?<![\w\])])\[([^\[\]^][^\[\]]{0,998}+)\]\[((?:[^\[\]^][^\[\]]{0,998}+)?)\](?![(\[])"
_WORDS = lazy_pattern(r"[^\W\d]{2}")
_CHARACTER_CLASS = lazy_pattern(r"(?:\w-\w|[\W_])+")
_ROLE = rb"\{([A-Za-z][\w:+-]{0,100})\}`([^`]{1,2000})`"


class InlineSpan(NamedTuple):
    kind: Literal["text", "code", "link", "image", "tag"]
    start: int
    end: int
    text: str
    href: str = ""


class SpanFinder:
    """Searches one passage. Each span starts in plain text, and may reach over what the parser took for markup."""

    def __init__(self, parsed: Parsed, dialect: Dialect, definitions: Definitions) -> None:
        self._data, self._tags, self._definitions = parsed.source.data, parsed.masks.tags, definitions
        self._masked = parsed.masked
        self._wiki_links, self._generator = parsed.masks.wiki_links, dialect.generator
        self._floor = self._limit = 0
        self._has_roles, self._has_undefined = "directives" in dialect.extensions, dialect.undefined_references

    def find(self, start: int, end: int, limit: int, in_link: bool) -> InlineSpan | None:
        """Returns the first span that starts in a range, and ends by `limit`."""
        offset = start
        while sign := SIGN.search(self._masked, offset, end):
            self._floor, self._limit, offset = start, limit, sign.end()
            finder, is_link = _FINDERS[sign[0][0]]
            if not (is_link and in_link) and (span := finder(self, sign.start())):
                return span
        return None

    def _match(self, pattern: bytes, offset: int) -> re.Match[bytes] | None:
        return re.compile(pattern).match(self._masked, offset, self._limit)

    def _text(self, start: int, end: int) -> str:
        return without_container_marks(self._data[start:end].decode(errors="ignore"))

    def _tag(self, offset: int) -> InlineSpan | None:
        if offset not in self._tags:
            return None
        start, end = self._tags[offset]
        source = self._data[start:end].decode()
        if start not in self._wiki_links:
            return InlineSpan("tag", start, end, source)
        from link_harvest.page.markdown.wiki_links import read_wiki_link

        link = read_wiki_link(source, self._generator)
        if link is None:
            return InlineSpan("text", start, end, source)
        return InlineSpan("image" if link.is_image else "link", start, end, link.text, link.href)

    def _math(self, start: int) -> InlineSpan | None:
        found = self._match(_MATH, start)
        if not found or self._text(max(start - 4, 0), start)[-1:].isalnum():
            return None
        if found[1] and re.match(r"\w", self._text(found.end(), min(found.end() + 4, self._limit))):
            return None
        return InlineSpan("text", *found.span(), self._text(*found.span()))

    def _latex(self, start: int) -> InlineSpan | None:
        """LaTeX's delimiters are also escaped brackets, so they count only around what would be misread as a link."""
        found = self._match(_LATEX, start)
        if not found or not 0 < found[0].count(b"](") == len(_INDEXED_CALL.findall(found[0])):
            return None
        return InlineSpan("text", *found.span(), self._text(*found.span()))

    def _role(self, start: int) -> InlineSpan | None:
        found = self._has_roles and self._data.find(b"}`", start, start + 110) > 0 and self._match(_ROLE, start)
        if not found:
            return None
        from link_harvest.page.sources.directives import role_link

        href, text = role_link(found[1].decode(), self._text(*found.span(2)))
        return InlineSpan("link", *found.span(), text, href) if href else InlineSpan("code", *found.span(), text)

    def _undefined_reference(self, start: int) -> InlineSpan | None:
        """Matches `[text][label]` that was no link, but not an index, `a[i][j]`, or a pattern, `[a-z][0-9]`."""
        found = self._has_undefined and self._match(_REFERENCE, start)
        if not found:
            return None
        text, defined = self._text(*found.span(1)), self._definitions.targets
        label = self._text(*found.span(2)) or text
        is_likely = _WORDS.search(text) or (defined and _WORDS.search(label))
        if not is_likely or _CHARACTER_CLASS.fullmatch(text) or normalized(label) in defined:
            return None
        return InlineSpan("link", *found.span(), text, undefined_href(" ".join(label.split())))

    def _url(self, colon: int) -> InlineSpan | None:
        """GitHub links a URL after anything but a letter: also after a quote, a colon, a tag or CJK text."""
        scheme = _SCHEME.search(self._data[max(colon - 6, self._floor) : colon])
        return scheme and self._bare_url(colon - len(scheme[0]), colon + 3, "")

    def _www(self, start: int) -> InlineSpan | None:
        return self._bare_url(start, start + 4, "http://") if self._may_start_link(start) else None

    def _may_start_link(self, start: int) -> bool:
        return self._data[start - 1 : start] in _BEFORE_A_LINK or (
            start == self._floor and self._data[start - 1] in b"|>" and self._data[start - 2 : start - 1] in b" \n|>"
        )

    def _bare_url(self, start: int, host_start: int, scheme: str) -> InlineSpan | None:
        data = self._data
        labels = _host(data[host_start : min(host_start + _MAX_HOST_BYTES, self._limit)]).split(".")
        if host_start >= self._limit or "_" in "".join(labels[-2:]) or (scheme and len(labels) < 2):
            return None
        rest = _URL_TEXT.match(data, host_start, self._limit)
        url = _without_trailing_punctuation(data[start : rest.end() if rest else host_start])
        text = url.decode()
        href = scheme + text.replace("\\|", "|").replace("\\", "%5C")
        return InlineSpan("link" if is_bare_url(href) else "text", start, start + len(url), text, href)

    def _mail(self, at: int) -> InlineSpan | None:
        domain = self._match(_MAIL_DOMAIN, at)
        floor = max(at - _MAX_MAILBOX_BYTES, self._floor)
        mailbox = domain and _MAILBOX.search(self._data[floor:at])
        if not domain or not mailbox or not self._may_start_link(start := floor + mailbox.start()):
            return None
        end = (self._match(_XMPP_RESOURCE, domain.end()) or domain).end() if mailbox[1] == b"xmpp:" else domain.end()
        text = self._text(start, end)
        return InlineSpan("link", start, end, text, text if mailbox[1] else f"mailto:{text}")


# For the first byte of each sign, its finder, and whether that is void within a link.
_FINDERS: dict[int, tuple[Callable[[SpanFinder, int], InlineSpan | None], bool]] = {
    ord("\\"): (SpanFinder._latex, False),
    ord("$"): (SpanFinder._math, False),
    ord("{"): (SpanFinder._role, False),
    TAG_MARK[0]: (SpanFinder._tag, False),
    ord(":"): (SpanFinder._url, True),
    ord("w"): (SpanFinder._www, True),
    ord("@"): (SpanFinder._mail, True),
    ord("["): (SpanFinder._undefined_reference, True),
}


def without_container_marks(text: str) -> str:
    """Removes the indentation and the marks of quotes from the later lines of a paragraph."""
    return re.sub(r"\n[ \t>]+", "\n", text) if "\n " in text or "\n>" in text else text


def _host(data: bytes) -> str:
    text = data.decode(errors="ignore")
    for index, character in enumerate(text):
        is_plain = character.isalnum() or character in "._-"
        if not is_plain and (character.isspace() or unicodedata.category(character)[0] == "P"):
            return text[:index]
    return text


def _without_trailing_punctuation(url: bytes) -> bytes:
    """Applies GitHub's rules for the end of a bare URL: a bracket with a partner stays, and an entity goes whole."""
    end, unmatched = len(url), url.count(b")") - url.count(b"(")
    while url[end - 1] in _AFTER_A_URL:
        if url[end - 1] == ord(")"):
            if unmatched <= 0:
                break
            unmatched -= 1
        entity = url[end - 1] == ord(";") and _ENTITY_AT_END.search(url[max(end - 40, 0) : end])
        end -= len(entity[0]) if entity else 1
    return url[:end]
