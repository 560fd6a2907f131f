"""Replaces URLs in a file's bytes, and changes no other byte.

The parsers give no offsets, and a URL's text may also stand in code, in prose or in a longer URL. So each place where
that text stands is marked, and the file is parsed again: a link whose URL then has a mark takes it from that place.
That finds a reference's definition too, and works alike for every format.
"""

import codecs
import json
import re
from collections.abc import Callable, Mapping, Sequence

import msgspec

from link_harvest.formats import NAVIGATION
from link_harvest.model.documents import Document
from link_harvest.model.sources import ROLES
from link_harvest.patterns import lazy_pattern

Parse = Callable[[bytes], Document]
LinkKey = tuple[int, str]  # the line, and the URL as written

_MAX_SINGLE_TRIALS = 200
_MARK = lazy_pattern(r"zq(\d+)qz")
_ENDING = lazy_pattern(r"(?:\.mdx?)?\Z")
_UNDERLINE = lazy_pattern(r"[^\r\n]*\r?\n([!-/:-@\[-`{-~])\1{3,}[ \t]*(?:[\r\n]|$)")
# How a format may escape a URL: not at all, as HTML, as Markdown, and as a notebook's JSON.
_ESCAPES: tuple[Callable[[str], str], ...] = (
    str,
    lambda url: url.replace("&", "&amp;"),
    lambda url: re.sub(r"[()]", r"\\\g<0>", url),
    lambda url: re.sub(r"[()_]", r"\\\g<0>", url),
    lambda url: json.dumps(url)[1:-1],
    lambda url: json.dumps(url)[1:-1].replace("/", "\\/"),
)


class _UrlSpan(msgspec.Struct, frozen=True):
    start: int
    end: int
    url: str
    escape: Callable[[str], str]


def replace_urls(
    data: bytes, parse: Parse, wanted: Mapping[LinkKey, str], *, format_name: str
) -> tuple[bytes, dict[LinkKey, str]]:
    """Returns the new bytes, and the new URL of each link that changed.

    A link is left alone if its URL cannot be found, or if the file would not parse as intended with it changed.
    """
    before = parse(data)
    keys = [(link.line or 0, link.raw_href.strip()) for link in before.occurrences]

    def tried(indexes: list[int]) -> tuple[bytes, dict[int, str]] | None:
        changed, replacements = file.plan({index: wanted[keys[index]] for index in indexes})
        after = parse(edited := file.spliced(replacements))
        expected = [changed.get(index, url) for index, url in enumerate(_urls(before))]
        return (edited, changed) if _urls(after) == expected and after.fragment_ids == before.fragment_ids else None

    try:
        file = _MarkedFile(data, before, parse, format_name=format_name)
        indexes = [index for index, key in enumerate(keys) if key in wanted]
        # One that would change a heading's id, say, need not hold back the others.
        result = tried(indexes) or tried([index for index in indexes[:_MAX_SINGLE_TRIALS] if tried([index])])
    except (UnicodeError, LookupError):
        result = None
    edited, changed = result or (data, {})
    return edited, {keys[index]: url for index, url in sorted(changed.items())}


def _urls(document: Document) -> list[str]:
    return [link.raw_href.strip() for link in document.occurrences]


class _MarkedFile:
    def __init__(self, data: bytes, document: Document, parse: Parse, *, format_name: str) -> None:
        self._format = format_name
        self._links = document.occurrences
        self._urls = _urls(document)
        self._parse = parse
        # With an explicit byte order, a byte-order mark stays in the text, and so in the file.
        self._codec = codecs.lookup(document.facts.encoding or "utf-8").name.removesuffix("-sig")
        self._text = data.decode(self._codec, "surrogateescape")
        if self.spliced({}) != data:
            raise UnicodeError("the file does not survive decoding")

    def plan(self, wanted: Mapping[int, str]) -> tuple[dict[int, str], dict[_UrlSpan, str]]:
        changed: dict[int, str] = {}
        replacements = {}
        parts = {index: self._changing_part(index, url) for index, url in wanted.items()}
        for span, users in self._users({old for old, _ in parts.values()}).items():
            new = {
                (wanted[index], parts[index][1]) for index in users if index in wanted and parts[index][0] == span.url
            }
            if len(new) == 1 and not any(self._links[index].ignored for index in users):
                ((url, part),) = new
                if not self._outgrows_underline(span, span.escape(part)):
                    changed |= dict.fromkeys(users, url)
                    replacements[span] = self._written(span, part)
        return changed, replacements

    def _changing_part(self, index: int, url: str) -> tuple[str, str]:
        """Returns the old and the new text. A tag's fragment may stand outside it, as in `{% link a.md %}#b`."""
        old = self._urls[index]
        if self._links[index].attribute in ROLES:
            parts = [pair for pair in zip(old.partition("#"), url.partition("#"), strict=True) if pair[0] != pair[1]]
            if len(parts) == 1 and parts[0][0]:
                return parts[0]
        return old, url

    def _written(self, span: _UrlSpan, text: str) -> str:
        """A key in a script needs quotes once it is no identifier."""
        is_bare_key = self._format == NAVIGATION and self._text.startswith(":", span.end)
        return json.dumps(text, ensure_ascii=False) if is_bare_key and not text.isidentifier() else span.escape(text)

    def _outgrows_underline(self, span: _UrlSpan, text: str) -> bool:
        """docutils reads such a title all the same, but warns, which fails a strict build."""
        return (
            self._format == "rst" and len(text) > span.end - span.start and bool(_UNDERLINE.match(self._text, span.end))
        )

    def spliced(self, replacements: Mapping[_UrlSpan, str]) -> bytes:
        parts, position = [], 0
        for span in sorted(replacements, key=lambda span: span.start):
            parts += [self._text[position : span.start], replacements[span]]
            position = span.end
        return "".join([*parts, self._text[position:]]).encode(self._codec, "surrogateescape")

    def _users(self, urls: set[str]) -> dict[_UrlSpan, list[int]]:
        """Maps each place that holds one of the URLs to the links that take their URL from it."""
        if not urls:
            return {}
        spellings = {escape(url): (url, escape) for url in sorted(urls) for escape in reversed(_ESCAPES)}
        choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        found = re.finditer(rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:{choices})(?![A-Za-z0-9])", self._text)
        spans = [_UrlSpan(match.start(), match.end(), *spellings[match[0]]) for match in found]
        # A reference's label may have the same text as its URL, and a mark would part it from its definition.
        spans = [span for span in spans if self._format == NAVIGATION or not self._is_label(span)]
        if (users := self._trial(spans)) is not None:
            return users
        # A mark broke some other syntax.
        trials = (self._trial([span]) or {} for span in spans[:_MAX_SINGLE_TRIALS])
        return {span: links for trial in trials for span, links in trial.items()}

    def _is_label(self, span: _UrlSpan) -> bool:
        before, after = self._text[max(span.start - 2, 0) : span.start], self._text[span.end : span.end + 2]
        is_wiki_link = (before, after) == ("[[", "]]")
        return before.rstrip("`").endswith("[") and after.lstrip("`").startswith("]") and not is_wiki_link

    def _trial(self, spans: Sequence[_UrlSpan]) -> dict[_UrlSpan, list[int]] | None:
        # A tag may be known by its extension, which therefore stays last.
        marks = {
            span: _ENDING.sub(rf"zq{number}qz\g<0>", self._text[span.start : span.end], 1)
            for number, span in enumerate(spans)
        }
        marked = _urls(self._parse(self.spliced(marks)))
        if len(marked) != len(self._urls):
            return None
        users: dict[_UrlSpan, list[int]] = {}
        for index, (url, marked_url) in enumerate(zip(self._urls, marked, strict=True)):
            # A page's name may stand in the fragment again, as in `[[Filters#Filters for dates]]`.
            mark = _MARK.search(marked_url)
            if mark and _MARK.sub("", marked_url) == url:
                span = spans[int(mark[1])]
                if url[: mark.start()].endswith(_ENDING.sub("", span.url, 1)):
                    users.setdefault(span, []).append(index)
        return users
