"""Parses a passage in its dialect, with pyromark."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from pyromark import Markdown, Options, events_with_range

from link_harvest.model.sources import Dialect
from link_harvest.page.markdown import docsify
from link_harvest.page.markdown.file import File
from link_harvest.page.markdown.masks import Masks, hide_extensions
from link_harvest.page.sources.passages import Edit, Passage
from link_harvest.patterns import lazy_pattern

Event = tuple[Any, Any]  # a name or a dict of one entry, and its range of bytes
Events = Iterator[Event]

# Text with none of these has no link, tag, heading, id or mask, and nothing that a generator replaces.
_SIGN_BYTES = b"<@$\\#"
_AS_BRACKETS = bytes.maketrans(_SIGN_BYTES, b"[" * len(_SIGN_BYTES))
_SIGN_WORDS = [  # each starts with one byte, which `re` finds far faster than a choice
    lazy_pattern(rb":(?://|::)"),
    lazy_pattern(rb"""\.(?:(?<=www\.)|mdx?['"])"""),
    lazy_pattern(rb"\{(?=[A-Za-z{%!]|[^{}#\n]{0,100}?id=)"),
    lazy_pattern(rb"-(?=[ \t\v\f]*+(?:\n|\Z))"),
    lazy_pattern(rb"=(?=[ \t\v\f]*+(?:\n|\Z))"),
]
_TERM_END = lazy_pattern(rb"\n[ \t>]*+:[ \t]")
_COLON_DIRECTIVE = lazy_pattern(rb"::: *\{[A-Za-z]")
_DELIMITER_ROW = lazy_pattern(rb"\n[ \t>]*+(?:\|[ \t]*+)?:?-++:?[ \t]*+\|[ \t|:-]*+(?=\n|\Z)")
_BARE_HEADER_ROW = lazy_pattern(rb"[ \t>]*+(?![|#<`~]|[-*+] |\d+[.)] )(?=.*\|)")
_SPACED_DESTINATION = lazy_pattern(rb"\]\( *+(?![<\"'])(?=[^\s)]{1,500}+ )((?:[^()\n]|\([^()\n]{0,200}+\)){1,500}+)\)")
_TITLE = lazy_pattern(rb""" (?:".*"|'.*') *\Z""")
_MAX_LINE_BYTES = 1000
_TIGHT_HASHES = lazy_pattern(rb"#(?<!##)#{0,5}+(?=[^\s#])")


class Parsed:
    """A passage with the events of its blocks and spans. Their offsets are those of `source.data`."""

    def __init__(self, source: Passage, file: File) -> None:
        dialect, definitions = file.dialect, file.definitions
        options, extensions = _options("definition-lists" in dialect.extensions), dialect.extensions
        if "mdx" in extensions:
            from link_harvest.page.markdown import mdx

            source = mdx.without_indentation(source)
        if "spaced-links" in extensions and b"](" in source.data:
            source = source.edited(_spaces_in_destinations(source.data))
        if "tight-headings" in extensions and b"#" in source.data:
            source = source.edited(_spaces_after_hashes(source.data))
        if dialect.generator == "docsify" and b"#/" in source.data:
            source = source.edited(docsify.routes_in_html(source.data))
        if b"|" in source.data:
            source = source.edited(_leading_bars(source.data))
        self.source = source
        self.masks = masks = Masks(source.data, lambda offset: source.origin(offset) in file.false_masks)
        if "mdx" in extensions:
            mdx.hide_jsx(masks)
        if "directives" in extensions and b":::" in source.data and _COLON_DIRECTIVE.search(source.data):
            from link_harvest.page.markdown.myst import hide_colon_fences

            hide_colon_fences(masks, _verbatim_ranges(source.data, dialect, options))
        hide_extensions(masks, dialect)
        self.masked = masks.masked
        self.signs = _signs(masks, has_terms=dialect.generator == "hugo")
        text = self.masked.decode()
        has_others = bool(definitions.targets)
        self._labels: dict[int, str] = {}  # by the offset of their definition
        for label, each in _parser(options).reference_definitions(text).items() if b"]:" in self.masked else ():
            definitions.add(label, each["dest"], each["title"] or "")
            self._labels[each["span"]["start"]] = label
        if padding := definitions.padding(self.masked):
            text += "\n" + " " * padding
        look_up = definitions.look_up if has_others else None
        self.events: Events = events_with_range(text, options=options, merge_text=True, broken_link_callback=look_up)

    def label_defined_on(self, line_start: int) -> str | None:
        return self._labels.get(self.masked.find(b"[", line_start, self.masks.line_end(line_start)))


def _signs(masks: Masks, *, has_terms: bool) -> bytearray:
    """Returns the text with a `[` for each sign, so that one quick search finds the next of any kind."""
    data = masks.data
    signs = bytearray(data).translate(_AS_BRACKETS)
    for offset in chain(masks.starts, *(map(re.Match.start, word.finditer(data)) for word in _SIGN_WORDS)):
        signs[offset] = ord("[")
    for term in _TERM_END.finditer(data) if has_terms else ():  # the last byte of each, since it has an id
        start = max(term.start() - 200, 0)
        signs[start + len(data[start : term.start()].rstrip(b" \t\n>")) - 1] = ord("[")
    return signs


@cache
def _options(has_definition_lists: bool) -> Options:
    options = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH
    return options | Options.ENABLE_DEFINITION_LIST if has_definition_lists else options


@cache
def _parser(options: Options) -> Markdown:
    return Markdown(options=options)


def _leading_bars(data: bytes) -> Iterator[Edit]:
    """On GitHub any table can interrupt a paragraph. For the parser it must begin with a bar."""
    for row in _DELIMITER_ROW.finditer(data):
        start = data.rfind(b"\n", 0, row.start()) + 1
        above = data[data.rfind(b"\n", 0, max(start - 1, 0)) + 1 : start]
        if above.strip(b" \t\n>") and (header := _BARE_HEADER_ROW.match(data, start, row.start())):
            yield header.end(), header.end(), b"|"


def _spaces_in_destinations(data: bytes) -> Iterator[Edit]:
    for found in _SPACED_DESTINATION.finditer(data):
        before = data[max(found.start() - _MAX_LINE_BYTES, 0) : found.start()].rpartition(b"\n")[2]
        is_code = before.count(b"`") % 2
        if b" " in (destination := _TITLE.sub(b"", found[1]).rstrip()) and not is_code:
            yield found.start(1), found.start(1) + len(destination), destination.replace(b" ", b"&#32;")


def _spaces_after_hashes(data: bytes) -> Iterator[Edit]:
    masks = Masks(data)
    for marks in _TIGHT_HASHES.finditer(data):
        if masks.prefix(marks.start()) is not None:
            yield marks.end(), marks.end(), b" "


def _verbatim_ranges(data: bytes, dialect: Dialect, options: Options) -> Iterator[tuple[int, int]]:
    masks = Masks(data)
    hide_extensions(masks, dialect)
    events: Events = _parser(options).events_with_range(masks.masked.decode(), merge_text=True)
    return ((place["start"], place["end"]) for event, place in events if event == {"End": "CodeBlock"})
