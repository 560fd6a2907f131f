"""MyST's directives, between backticks, tildes or colons."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from link_harvest.page.markdown.masks import Masks
from link_harvest.page.sources.directives import (
    Content,
    DirectiveLink,
    content_of,
    directive_links,
    read_options,
    toctree_links,
)
from link_harvest.patterns import lazy_pattern

_NAME = r" *\{([A-Za-z][\w:-]*)\}"
_OPENING = lazy_pattern(rf"(`+|~+|:+){_NAME}[ \t]*".encode())
_COLON_OPENING = lazy_pattern(rf"(:::+){_NAME}".encode())
_LINE = lazy_pattern(rb".*\n|.+")


class Directive(NamedTuple):
    name: str
    content: Content  # "code" for an unknown one, unless that is between colons
    label: str
    argument_start: int | None  # on the first line; None if there is no argument, or if it is a link
    links: list[DirectiveLink]
    skipped: int  # lines of the body that are no prose
    adds_content: bool


def read_directive(first_line: bytes, body: bytes, *, is_sphinx: bool) -> Directive | None:
    found = _OPENING.match(first_line)
    if not found:
        return None
    name, argument = found[2].decode().lower(), first_line[found.end() :].decode().strip()
    lines = body.decode().removesuffix("\n").split("\n")
    options, content = read_options(lines), content_of(name)
    if lines[:1] == ["---"] and "---" in lines[1:]:  # the options as YAML
        skipped = lines.index("---", 1) + 1
        options = read_options([":-:", *(f":{line}" for line in lines[1 : skipped - 1])])
    else:
        skipped = max((distance for _, distance in options.values()), default=0)
    # Elsewhere an unknown name in braces is the language of a code chunk.
    adds_content = name.startswith(("include", "eval-rst", "auto", "glossary")) or (is_sphinx and content == "unknown")
    adds_content &= not (is_sphinx and name == "include")  # whose text is read
    links = list(directive_links(name, argument, options))
    if links and name in ("include", "literalinclude"):
        content = "prose"  # it has no body, and that of code is not searched for links
    elif content == "unknown" and not first_line.startswith(b":"):
        content = "code"
    if content == "toctree":
        links += toctree_links(list(enumerate(lines, 1))[skipped:], has_globs="glob" in options)
    is_prose = argument and content != "toctree" and not any(link.line == 0 for link in links)
    label = options.get("name", options.get("label", ("", 0)))[0]
    links.sort(key=lambda link: link.line)
    return Directive(name, content, label, found.end() if is_prose else None, links, skipped, adds_content)


def hide_colon_fences(masks: Masks, verbatim: Iterable[tuple[int, int]]) -> None:
    """Hides each directive between colons whole, to be parsed by itself. `verbatim` gives the ranges of code."""
    ranges, code, end = iter(verbatim), (0, 0), 0
    for start in masks.line_starts(b":::"):
        if start < end or not _COLON_OPENING.match(masks.data, start):
            continue
        while code[1] <= start:
            code = next(ranges, (len(masks.data), len(masks.data)))
        if start < code[0]:
            end = masks.line_end(start)
            for offset, line, _ in colon_fence_lines(masks, start):
                end = offset + len(line.removesuffix(b"\n"))
            masks.hide_block(start, end, "directive")


def colon_fence_lines(masks: Masks, start: int) -> Iterator[tuple[int, bytes, bool]]:
    """Yields each further line's offset, its text without the containers' marks, and whether it closes the fence."""
    data, prefix = masks.data, masks.prefix(start) or b""
    opening = _COLON_OPENING.match(data, start)
    quotes, indent = prefix.count(b">"), len(prefix.rpartition(b">")[2])
    marks = re.compile(rb"(?:[ \t]*>){%d}([ \t]{0,%d})" % (quotes, indent))
    closing = re.compile(rb" {0,3}%b:*\s*" % (opening[1] if opening else b":::"))
    for line in _LINE.finditer(data, masks.line_end(start) + 1):
        inner = marks.match(data, *line.span())
        text = data[inner.end() : line.end()] if inner else b""
        is_closing = closing.fullmatch(text) is not None
        if not inner or (indent > 1 and not inner[1] and text.strip() and not is_closing):  # its container has ended
            return
        yield inner.end(), text, is_closing
        if is_closing:
            return
