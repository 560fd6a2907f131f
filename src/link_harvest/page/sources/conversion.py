"""Turns the HTML that a source file was converted to into the file's own records."""

import re
from collections.abc import Sequence, Set
from functools import cache
from heapq import merge
from html import escape

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES, TEXT_INCLUDE_ROLES, Dialect, Role, SourceFacts
from link_harvest.page.html.reader import read_html
from link_harvest.page.resolver import Resolver
from link_harvest.page.sources.mentions import Mention
from link_harvest.page.sources.templates import template_target
from link_harvest.page.text import well_formed
from link_harvest.text.files import decode

# The HTML reader passes a URL of an unknown scheme through, so a role travels in the `href`.
_MARK = "link-harvest-role:"
_UNDEFINED = _MARK + "undefined:"
_TEXT_INCLUDES = tuple(f"{_MARK}{role}:" for role in TEXT_INCLUDE_ROLES)
_needs_escape = re.compile("[&<>\"'\n\r]").search


class ConvertedPage(msgspec.Struct, frozen=True, kw_only=True):
    """A source file as HTML, with the facts that HTML cannot hold."""

    html: str
    encoding: str | None  # None if it came as text
    title: str | None
    awaits_content: bool
    lines: Sequence[int] | None = None  # the file's line for each line of the HTML, unless they are the same
    own_links: Set[tuple[int, str]]  # the HTML's line and `href` of each link in the format's own syntax
    mentions: Sequence[Mention] = ()
    inserts: Set[str] = frozenset()
    id_hints: Set[str] = frozenset()


def source_text(body: bytes | str, options: ParseOptions) -> tuple[str, str | None]:
    """Returns the text with LF line ends, and its encoding unless it came as text."""
    text, encoding = decode(body, options.charset) if isinstance(body, bytes) else (well_formed(body), None)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "\ufffd"), encoding


def role_href(role: Role, target: str) -> str:
    return f"{_MARK}{role}:{target}"


def undefined_href(label: str) -> str:
    return _UNDEFINED + label


def escaped(text: str) -> str:
    """Escapes text for HTML, on one line."""
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;") if _needs_escape(text) else text


def link_html(href: str, text: str, *, is_image: bool = False, attributes: str = "") -> str:
    href, text = escaped(href), escaped(text)
    return f'<img src="{href}" alt="{text}"{attributes}>' if is_image else f'<a href="{href}"{attributes}>{text}</a>'


def read_converted(page: ConvertedPage, options: ParseOptions) -> Document:
    document = read_html(page.html, options)
    dialect = options.dialect or Dialect()
    resolver = cache(lambda: Resolver(document.facts.base_url, options.url, None))
    links, in_html = document.occurrences, set()
    for link in links:
        if dialect.generator and (link.line, link.raw_href) not in page.own_links:
            in_html.add(id(link))
        if page.lines and link.line:
            link.line, link.column = page.lines[min(link.line, len(page.lines)) - 1], None
        if link.raw_href.startswith(_UNDEFINED):
            link.raw_href, link.syntax = link.raw_href.removeprefix(_UNDEFINED), "undefined-reference"
        elif link.raw_href.startswith(_MARK):
            role, _, target = link.raw_href.removeprefix(_MARK).partition(":")
            _set_role(link, role, target, resolver())
        elif "{" in link.raw_href and "templates" in dialect.extensions and (found := template_target(link.raw_href)):
            _set_role(link, *found, resolver())
    if page.mentions and "link" in options.types:
        links = _with_mentions(links, page.mentions, resolver())
    source = SourceFacts(generator=dialect.generator, exact_ids=dialect.exact_ids)
    if dialect.generator or "mdx" in dialect.extensions:
        source = replace(
            source,
            html_links=tuple(index for index, link in enumerate(links) if id(link) in in_html),
            includes_text=includes_text(page.own_links, page.mentions),
            inserts=tuple(sorted(page.inserts)),
            id_hints=tuple(sorted(page.id_hints)),
        )
    facts = replace(
        document.facts, encoding=page.encoding, title=page.title, awaits_content=page.awaits_content, source=source
    )
    return replace(document, facts=facts, occurrences=links)


def includes_text(own_links: Set[tuple[int, str]], mentions: Sequence[Mention] = ()) -> bool:
    return any(each.role in TEXT_INCLUDE_ROLES for each in mentions) or any(
        href.startswith(_TEXT_INCLUDES) for _, href in own_links
    )


def _with_mentions(links: list[Occurrence], mentions: Sequence[Mention], resolver: Resolver) -> list[Occurrence]:
    added = []
    for mention in mentions:
        link = Occurrence.unexplained(mention.target, "link", "a", mention.role, mention.line)
        link.anchor = link.context = mention.target
        link.column = mention.column
        _set_role(link, mention.role, mention.target, resolver)
        added.append(link)
    # A tag's whole URL is also a bare one to the Markdown parser.
    known = {(link.line, link.raw_href) for link in links}
    added = [link for link in added if (link.line, link.raw_href) not in known]
    merged = list(merge(links, added, key=lambda link: link.line or 0))
    for position, link in enumerate(link for link in merged if link.type == "link"):
        link.position = position
    return merged


def _set_role(link: Occurrence, role: str, target: str, resolver: Resolver) -> None:
    """Only the generator can turn a role's target into a URL, unless it is a whole URL already."""
    if role in ROLES:
        link.raw_href, link.attribute = target, role
        link.resolved_url, link.internal, link.syntax = (
            resolver.resolve(target) if "://" in target else (None, None, "no-base")
        )


def is_bare_url(url: str) -> bool:
    """Whether a URL in prose means a destination. `https://` alone and `http://host:port` only talk about URLs."""
    if not url.lower().startswith(urls.WEB_SCHEMES):
        return True
    resolved = urls.resolve(url)
    return resolved is not None and any(map(str.isalnum, urls.hostname(resolved)[:2]))
