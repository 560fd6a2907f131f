"""Writes the text of one paragraph, heading or cell as HTML."""

import re
from bisect import bisect_left
from collections.abc import Callable
from html import escape, unescape
from typing import Any

from link_harvest.page.html.source_lines import COLUMN_ATTRIBUTE
from link_harvest.page.markdown import docsify
from link_harvest.page.markdown.components import Tag
from link_harvest.page.markdown.definitions import IGNORE_MARK, normalized
from link_harvest.page.markdown.file import File
from link_harvest.page.markdown.parsing import Event, Parsed
from link_harvest.page.markdown.spans import SIGN, InlineSpan, SpanFinder, without_container_marks
from link_harvest.page.sources.conversion import escaped, link_html, undefined_href
from link_harvest.patterns import lazy_pattern

STYLES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "s"}
_ESCAPE = lazy_pattern(r"\\([!-/:-@\[-`{-~])|&#?\w{1,32};")
_LINK_TAG = lazy_pattern(r"<(/?)[aA](?:\s.*)?(?<!/)>", re.DOTALL)
_END_TAG = lazy_pattern(rb"</([^\s<>]++)>")
_NEXT_BLOCK = lazy_pattern(rb"\n[ \t>]*+(?:[-*+#]++[ \t]|\d++[.)][ \t]|```|~~~|\n|: )")
_BACKSLASH = ord("\\")


class InlineWriter:
    """Serves one passage."""

    def __init__(self, file: File, parsed: Parsed) -> None:
        self._file, self._output, self._cursor = file, file.output, file.cursor
        self._origin, self._data, self._masked = parsed.source.origin, parsed.source.data, parsed.masked
        self._events, self._signs = parsed.events, parsed.signs
        self._jsx, self._blocks = parsed.masks.jsx, parsed.masks.blocks
        self._is_docsify = file.dialect.generator == "docsify"
        self._find = SpanFinder(parsed, file.dialect, file.definitions).find
        self.words: list[str] | None = None  # collects the text without markup and images
        self.end = 0  # of the text that was written last
        self._start = 0
        self._limit: int | None = None  # the block's end, which the parser does not give in a tight list
        self._end_tags: set[bytes] | None = None
        self._done = 0  # the end of the last span, up to which the parser's events are void
        self._void_styles: set[int] = set()  # the start of each that began in a span
        self._links: list[tuple[int, int, str, int]] = []  # each open link's range, href, and length of the output
        self._in_raw_link = False

    def write(self, first: Event, limit: int | None) -> Event:
        """Writes events from the first on. Returns the one that belongs to the next block, or ends this one."""
        event, place = first
        start = place["start"]
        last = {"end": start}
        self._start = self._done = start - (self._data[start - 1 : start] == b"\\")
        self._limit, self._end_tags, self._in_raw_link = limit, None, False
        output, links, events, find_sign = self._output, self._links, self._events, self._signs.find
        is_named = self.words is not None
        while True:
            if type(event) is str:
                if event == "Rule":
                    break
                self._break(event, place["start"])
            elif "Text" in event:
                start = place["start"]
                if start < self._done or find_sign(b"[", start and start - 1, place["end"]) >= 0:
                    self._search(event["Text"], start, place["end"])
                elif links or is_named or output.needs_all_text:
                    self._plain(event["Text"])
            elif "Code" in event:
                if (links or is_named or output.needs_all_text) and place["start"] >= self._done:
                    self._code(self._shown(event["Code"], place["start"], place["end"], "`"))
            elif "End" in event:
                if not self._close(event["End"], place):
                    break
            elif not self._open(event, place["start"], place["end"]):
                break
            last = place
            event, place = next(events)
        self.end = last["end"]
        return event, place

    def place(self, offset: int, href: str) -> str:
        """Moves to the line of a link in the format's own syntax. Returns the attribute with its column."""
        output, offset = self._output, self._origin(offset)
        output.go_to(self._cursor.line(offset), output.needs_all_text or bool(self._links))
        output.own_links.add((output.line + 1, href))
        return f" {COLUMN_ATTRIBUTE}={self._cursor.column(offset)}"

    def html_block(self, html: str, start: int, end: int) -> None:
        self._start, self._limit, self._end_tags = start, end, None
        self._output.write_raw(html, self._has_end_tag, self._file.has_end_tag, self._columns(html, start, end))

    def _columns(self, html: str, start: int, end: int) -> Callable[[int], str]:
        """The HTML has the lines of the range, less the marks of its containers. So their ends align the two."""
        ends: list[list[int]] = []
        counted, size, is_long = 0, 0, "\n" in html

        def column(index: int) -> str:
            nonlocal counted, size
            counted, size = index, size + len(html[counted:index].encode())
            offset = start + size
            if size and is_long:
                if not ends:
                    ends.extend(map(_line_ends, (html.encode(), self._data[start:end])))
                line = min(bisect_left(ends[0], size), len(ends[1]) - 1)
                offset += ends[1][line] - ends[0][line]
            return f" {COLUMN_ATTRIBUTE}={self._cursor.column(self._origin(offset))}"

        return column

    def _block_end(self) -> int:
        if self._limit is None:
            found = _NEXT_BLOCK.search(self._masked, self._start)
            self._limit = found.start() if found else len(self._data)
        return self._limit

    def _has_end_tag(self, name: str) -> bool:
        if self._end_tags is None:
            self._end_tags = set(_END_TAG.findall(self._data, self._start, self._block_end()))
        return name.encode() in self._end_tags

    def _shown(self, text: str, start: int, end: int, delimiter: str = "") -> str:
        """Returns an event's text, or the source if a mask has changed it."""
        if self._masked is self._data or self._masked[start:end] == self._data[start:end]:
            return text
        return self._source(start, end).strip(delimiter)

    def _source(self, start: int, end: int) -> str:
        return without_container_marks(self._data[start:end].decode(errors="ignore"))

    def _plain(self, text: str) -> None:
        if self.words is not None:
            self.words.append(text)
        if self._links or self._output.needs_all_text:
            self._output.write_text(text)

    def _code(self, text: str) -> None:
        self._output.parts.append("<code>")
        self._plain(text)
        self._output.parts.append("</code>")

    def _break(self, kind: str, start: int) -> None:
        if start >= self._done:
            if self.words is not None:
                self.words.append(" ")
            if self._links or self._output.needs_all_text:
                self._output.write("<br>\n" if kind == "HardBreak" else "\n")

    def _search(self, text: str, start: int, end: int) -> None:
        """Writes text in which a span may start."""
        if end <= self._done:
            return
        if start > self._done and self._data[start - 1] == _BACKSLASH and self._data[start - 2 : start] != b"\\\\":
            start -= 1  # the range leaves out the backslash of an escape
        offset = start if start > self._done else self._done
        if SIGN.search(self._masked, offset, end):
            limit = self._links[-1][1] if self._links else max(self._block_end(), end)
            while span := self._find(offset, end, limit, self._in_raw_link or bool(self._links)):
                self._plain(_unescaped(self._source(offset, span.start)))
                self._span(span)
                self._done = offset = span.end
        if offset != start or self._shown(text, start, end) is not text:
            text = _unescaped(self._source(offset, end))
        self._plain(text)

    def _span(self, span: InlineSpan) -> None:
        if span.kind == "text":
            self._plain(span.text)
        elif span.start in self._jsx:
            self._write_jsx(span.start)
        elif span.kind == "tag":
            self._tag(span.text, span.start, span.end)
        elif span.kind == "image":
            attributes = self.place(span.start, span.href)
            self._output.parts.append(link_html(span.href, span.text, is_image=True, attributes=attributes))
        elif span.kind == "code" or self._in_raw_link or self._links:
            self._code(" ".join(span.text.split()))
        else:
            self._file.has_undefined_references |= span.href.startswith(undefined_href(""))
            if self.words is not None:
                self.words.append(span.text)
            attributes = self.place(span.start, span.href)
            self._output.parts.append(link_html(span.href, span.text, attributes=attributes))

    def _write_jsx(self, start: int) -> None:
        is_closed = self._wraps_plain_text if start in self._blocks else self._has_end_tag
        pieces: list[tuple[int, str, bool | None]] = []  # each with whether it is a whole element, unless it is text
        for part in self._jsx[start]:
            if isinstance(part, Tag):
                pieces += [(*each, part.is_empty) for each in self._output.components.as_html(part, is_closed)]
            elif part.is_comment:
                pieces.append((part.start, f"<!--{escape(part.text)}-->", True))
            else:
                pieces.append((part.start, part.text, None))
        for offset, text, is_whole in sorted(pieces, key=lambda piece: piece[0]):
            if is_whole is None:
                self._plain(text)
            else:
                self._tag(text, offset, offset, is_whole=is_whole)

    def _wraps_plain_text(self, name: str) -> bool:
        """Unlike a card, such a component has no further link among the blocks before its end tag."""
        return name.endswith(("Link", "Button")) and self._file.has_end_tag(name.lower())

    def _tag(self, html: str, start: int, end: int, *, is_whole: bool = False) -> None:
        if link := _LINK_TAG.fullmatch(html):  # a URL in it is no further link
            self._in_raw_link = not (link[1] or html.endswith("</a>"))
        self._output.go_to(self._cursor.line(self._origin(start)), self._output.needs_all_text or bool(self._links))
        in_file = (lambda name: True) if is_whole else self._file.has_end_tag
        self._output.write_raw(html, self._has_end_tag, in_file, self._columns(html, start, end))

    def _open(self, event: dict[str, Any], start: int, end: int) -> bool:
        """Returns False if the event is a block's."""
        tag = event.get("Start")
        if type(tag) is dict:
            link = tag.get("Link") or tag.get("Image")
            if link and start >= self._done:
                self._link(link, start, end, is_image="Image" in tag)
            return link is not None
        if tag in STYLES:
            self._style(tag, start, end, "")
        elif tag or start < self._done:
            return not tag
        elif "InlineHtml" in event:
            self._tag(self._shown(event["InlineHtml"], start, end), start, end)
        else:
            self._output.parts.append(f'<sup data-footnote-ref="{escaped(event["FootnoteReference"])}"></sup>')
        return True

    def _close(self, tag: Any, place: dict[str, int]) -> bool:
        """Returns False if the event is a block's."""
        if tag == "Link":
            self._end_link(place["start"])
        elif type(tag) is str and tag in STYLES:
            self._style(tag, place["start"], place["end"], "/")
        else:
            return bool(tag == "Image")
        return True

    def _link(self, link: dict[str, str], start: int, end: int, *, is_image: bool) -> None:
        # The URL parser escapes the rest as a renderer would, but it would take a backslash for a slash.
        href = ("mailto:" if link["link_type"] == "Email" else "") + link["dest_url"].replace("\\", "%5C")
        is_off = False
        if link["title"] and not is_image and self._is_docsify:
            changed = docsify.with_options(href, link["title"])
            href, is_off = changed or href, changed is None
        attributes, parts = self.place(start, href), self._output.parts
        if link["title"]:
            attributes += f' title="{escaped(link["title"])}"'
        if is_off or ((ignored := self._file.definitions.ignored) and normalized(link["id"]) in ignored):
            attributes += f" data-{IGNORE_MARK}"
        if is_image:
            parts.append(link_html(href, self._alternative_text(), is_image=True, attributes=attributes))
        else:
            parts.append(f'<a href="{escaped(href)}"{attributes}>')
            self._links.append((start, end, href, len(parts)))

    def _end_link(self, start: int) -> None:
        if self._links and self._links[-1][0] == start:
            _, end, href, length = self._links.pop()
            is_empty = length == len(self._output.parts)  # then MyST fills in the target's title
            filler = escaped(href) if is_empty and self._file.dialect.generator == "sphinx" else ""
            self._output.parts.append(filler + "</a>")
            self._done = end

    def _style(self, name: str, start: int, end: int, slash: str) -> None:
        if not slash and start < self._done:
            self._void_styles.add(start)
        elif start in self._void_styles:
            if end > self._done:
                self._plain(self._source(end - 1 - (name == "Strong" or self._data[end - 2 : end] == b"~~"), end))
        elif name == "Strikethrough" and not self._data.startswith(b"~~", start):
            self._plain("~")  # generators take one tilde for text, or for a subscript
        else:
            self._output.parts.append(f"<{slash}{STYLES[name]}>")

    def _alternative_text(self) -> str:
        words, depth = [], 1
        for event, place in self._events:
            if type(event) is str:
                words.append(" ")
            elif text := event.get("Text") or event.get("Code"):
                words.append(self._shown(text, place["start"], place["end"]))
            elif not (depth := depth + ("Start" in event) - ("End" in event)):
                break
        return "".join(words)


def _line_ends(data: bytes) -> list[int]:
    return [found.start() for found in re.finditer(rb"\n|\Z", data)]


def _unescaped(source: str) -> str:
    if "\\" not in source and "&" not in source:
        return source
    return _ESCAPE.sub(lambda found: found[1] or unescape(found[0]), source)
