"""Reads reStructuredText, with Sphinx's roles and directives."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from docutils import nodes

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_RST_CHARS
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, Dialect
from link_harvest.page.sources import slugs
from link_harvest.page.sources.conversion import (
    ConvertedPage,
    escaped,
    is_bare_url,
    link_html,
    read_converted,
    source_text,
    undefined_href,
)
from link_harvest.page.sources.heading_ids import UniqueIds
from link_harvest.page.sources.rst.parser import parse_rst
from link_harvest.page.sources.rst.parts import CommentPart, DirectivePart, Part, ReferencePart, TargetPart, TitlePart

_MOST_ALIASES = 20


def read_rst(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    if len(text) > MAX_RST_CHARS:
        raise PageTooLargeError(f"The reStructuredText has more than {MAX_RST_CHARS:,} characters.", "Split the file.")
    # docutils would also end a line at these, which an editor does not.
    text = re.sub("[\x1c-\x1e\x85\u2028\u2029]", " ", text)
    try:
        page = _Writer(text, parse_rst(text), options.dialect or Dialect()).page(encoding)
    except RecursionError:
        raise PageTooLargeError("The reStructuredText is nested too deeply.", "Indent it less.") from None
    return read_converted(page, options)


class _Referent(NamedTuple):
    refname: str | None  # set if it only names another
    href: str | None


def _referents(targets: list[TargetPart]) -> list[_Referent]:
    """A target with no URL of its own shares that of the target below it."""
    found: list[_Referent] = []
    for target in reversed(targets):
        own = target.href if target.refname is None else None
        found.append(_Referent(target.refname, found[-1].href if target.shares_next else own))
    return found[::-1]


class _Writer:
    """Writes the parts as HTML in which each link starts a line, and notes the file's line for each."""

    def __init__(self, text: str, parts: list[Part], dialect: Dialect) -> None:
        self._text = text.expandtabs()  # as docutils does, so that its markup can be found
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
        self._searched_to: dict[str, int] = {}
        self._parts = parts
        self._dialect = dialect
        self._html = ["<!doctype html><main>"]
        self._lines = [1]
        self._title: str | None = None
        self._github_ids = UniqueIds()
        self._own_links: set[tuple[int, str]] = set()
        targets = [part for part in parts if isinstance(part, TargetPart)]
        directives = [part for part in parts if isinstance(part, DirectivePart)]
        pairs = list(zip(targets, _referents(targets), strict=True))
        self._anonymous = (destination for target, destination in pairs if target.is_anonymous)
        self._named = {name: destination for target, destination in pairs for name in target.names}
        self._named |= {
            nodes.fully_normalize_name(each.label): _Referent(None, "#" + nodes.make_id(each.label))
            for each in directives
            if each.label
        }
        self._includes = any(each.name == "include" for each in directives)
        self._awaits_content = any(
            each.kind == "unknown" or each.name == "glossary"
            for each in directives
            if not (dialect.generator and each.name == "include")  # whose text is read
        )

    def page(self, encoding: str | None) -> ConvertedPage:
        for part in self._parts:
            match part:
                case str():
                    self._html.append(part)
                case ReferencePart():
                    self._reference(part)
                case DirectivePart():
                    self._directive(part)
                case CommentPart():
                    self._start_line(self._find(part.text, part.line))
                    self._html.append(f"<!-- {escaped(part.text)} -->")
                case TitlePart():
                    self._title = self._title or part.text
                    prefix = GITHUB_ID_PREFIX if self._dialect.generator else ""
                    self._html.append(f'<span id="{prefix}{self._github_ids.next(slugs.github(part.text))}"></span>')
        return ConvertedPage(
            html="".join(self._html),
            encoding=encoding,
            title=self._title,
            awaits_content=self._awaits_content,
            lines=self._lines,
            own_links=self._own_links,
        )

    def _directive(self, part: DirectivePart) -> None:
        if part.label:
            self._html.append(f'<span id="{nodes.make_id(part.label)}"></span>')
        for link in part.links:
            self._html.append("<p>")
            self._link(link.href, link.text, part.line + link.line, is_image=link.is_image)
            self._html.append("</p>")
        if part.html:
            self._start_line(part.line)
            self._html.append(part.html)
            self._lines += range(part.line + 1, part.line + 1 + part.html.count("\n"))

    def _reference(self, part: ReferencePart) -> None:
        line = self._find(part.markup, part.line)
        href = self._href(next(self._anonymous, None) if part.is_anonymous else _Referent(part.refname, part.href))
        is_bare = not part.markup.endswith(("_", "`"))
        # In plain prose a word may well end in an underscore, but hardly a phrase in backquotes.
        if href is None and self._dialect.undefined_references and not self._includes and part.markup.startswith("`"):
            href = undefined_href(part.refname or part.text)
        if href is None or (is_bare and not is_bare_url(href)):
            self._html.append(escaped(part.text))
        else:
            self._link(href, part.text or part.markup, line)

    def _href(self, destination: _Referent | None) -> str | None:
        """Follows a reference through the targets that it names."""
        for _ in range(_MOST_ALIASES):
            if destination is None or destination.refname is None:
                break
            destination = self._named.get(nodes.fully_normalize_name(destination.refname))
        return destination.href if destination else None

    def _link(self, href: str, text: str, line: int, *, is_image: bool = False) -> None:
        self._start_line(line)
        self._own_links.add((len(self._lines), href))
        self._html.append(link_html(href, text, is_image=is_image))

    def _start_line(self, line: int) -> None:
        self._html.append("<!--\n-->")
        self._lines.append(line)

    def _find(self, markup: str, line: int) -> int:
        """Returns the line on which inline markup starts. docutils knows only that of its block, or one near it."""
        start = max(self._line_starts[min(line, len(self._line_starts)) - 1], self._searched_to.get(markup, 0))
        found = self._text.find(markup.partition("\n")[0], start)
        if found < 0:
            return line
        self._searched_to[markup] = found + 1
        return bisect_right(self._line_starts, found)
