"""Reads RSS, Atom and XML sitemaps: the URLs that their elements give, and the links in each entry's text."""

from collections.abc import Iterator
from html import unescape

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.errors import UnreadableDocumentError, too_many_links
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LinkType, Occurrence, number_by_type
from link_harvest.page.documents.markup import read_markup
from link_harvest.page.documents.plain import text_as_html
from link_harvest.page.documents.xml_tree import XmlElement, declared_encoding, parse_xml
from link_harvest.page.html.reader import read_html
from link_harvest.page.resolver import Resolver
from link_harvest.page.sources.conversion import source_text
from link_harvest.page.text import collapse, excerpt

_ENTRIES = ("item", "entry", "url", "sitemap")
_TEXTS = ("description", "encoded", "summary", "content")
# The elements whose text is a URL, and those that have one in an attribute.
_URL_ELEMENTS = ("link", "loc", "comments", "url", "uri", "logo", "icon", "content_loc", "player_loc", "thumbnail_loc")
_URL_ATTRIBUTES = {
    "link": ("href",),
    "enclosure": ("url",),
    "source": ("url",),
    "content": ("src", "url"),
    "thumbnail": ("url",),
    "image": ("href",),
}
_IMAGES = ("logo", "icon", "thumbnail", "thumbnail_loc", "image")
_FOR_PROGRAMS = ("hub", "edit", "edit-media", "service.edit", "service.post")  # values of `rel`; they take no GET


def read_feed(body: bytes | str, options: ParseOptions) -> Document:
    declared = declared_encoding(body) if isinstance(body, bytes) else None
    text, encoding = source_text(body, replace(options, charset=options.charset or declared))
    root = parse_xml(text)
    channel = next((each for each in root.children if each.name == "channel"), None)
    if root.name == "RDF" and channel is None:
        raise UnreadableDocumentError("It is RDF, but no feed: it has no channel.", "Convert it to HTML or Markdown.")
    empty = read_html("", options)
    records = []
    for record in _FeedReader(options, empty.facts.base_url).records(root, empty.facts.base_url, None, None):
        records.append(record)
        if len(records) > options.max_links:
            raise too_many_links(options.max_links)
    number_by_type(records)
    facts = replace(empty.facts, encoding=encoding, title=_title(channel or root), text_length=len(root.text.strip()))
    return replace(empty, facts=facts, occurrences=records)


class _FeedReader:
    def __init__(self, options: ParseOptions, base: str | None) -> None:
        self._options, self._base = options, base

    def records(
        self, parent: XmlElement, base: str | None, title: str | None, entry: XmlElement | None
    ) -> Iterator[Occurrence]:
        """`title` is that of the entry or the feed that `parent` is in."""
        base = _base_in(parent, base)
        if parent.name in (*_ENTRIES, "feed", "channel"):
            title, entry = _title(parent), parent if parent.name in _ENTRIES else None
        for node in parent.children:
            if reference := _reference(node, parent):
                yield from self._own_record(node, parent, *reference, _base_in(node, base), title, entry is not None)
            if node.name in _TEXTS and not reference:
                # Without an `xml:base`, feed readers take a link in the text to be relative to its entry's page.
                page = _page_of(parent, base) if base == self._base else None
                yield from self._records_in_text(node, _base_in(node, page or base), title)
            else:
                yield from self.records(node, base, title, entry)

    def _own_record(
        self,
        node: XmlElement,
        parent: XmlElement,
        href: str,
        attribute: str | None,
        base: str | None,
        title: str | None,
        in_entry: bool,
    ) -> Iterator[Occurrence]:
        medium = node.attributes.get("medium") or node.attributes.get("type", "")
        is_image = (
            node.name in _IMAGES or medium.startswith("image") or (parent.name == "image" and node.name != "link")
        )
        kind: LinkType = "image" if is_image else "link"
        if kind not in self._options.types:
            return
        record = Occurrence.unexplained(href, kind, node.tag, attribute, node.line)
        record.resolved_url, record.internal, record.syntax = Resolver(base, self._options.url, None).resolve(href)
        record.anchor = collapse(node.attributes.get("title", "")) or title or href
        record.context, record.anchor_start = (
            excerpt(record.anchor, 0, len(record.anchor), self._options.context_chars),
            0,
        )
        record.heading, record.rel = title, tuple(node.attributes.get("rel", "").lower().split())
        record.region, record.in_content = "main" if in_entry else "header", in_entry and parent.name != "author"
        record.in_selector = self._options.within is None
        yield record

    def _records_in_text(self, node: XmlElement, base: str | None, title: str | None) -> Iterator[Occurrence]:
        """Each text is parsed alone, since one that was cut short inside a tag would swallow the next."""
        is_plain = node.attributes.get("type") in ("text", "text/plain")
        html = node.inner_markup() if node.children else text_as_html(node.text) if is_plain else node.text
        if "<" not in html and "://" not in html:
            return
        at = lines = 0
        for record in read_markup(html, replace(self._options, base_url=base)).occurrences:
            found = html.find(record.raw_href.partition("&")[0], at)
            if found >= 0:
                at, lines = found + 1, lines + html.count("\n", at, found)
            record.line = min(node.line + lines, node.last_line)
            record.heading = record.heading or title
            yield record


def _reference(node: XmlElement, parent: XmlElement) -> tuple[str, str | None] | None:
    """Returns the URL that an element gives, and the attribute that holds it."""
    if node.attributes.get("rel") in _FOR_PROGRAMS:
        return None
    for attribute in _URL_ATTRIBUTES.get(node.name, ()):
        if attribute in node.attributes:
            return node.attributes[attribute], attribute
    if node.children or not (text := node.text.strip()):
        return None
    if node.tag == "guid":  # it stands in for a missing link
        is_link = node.attributes.get("isPermaLink", "true").lower() == "true" and urls.resolve_web(text)
        return (text, None) if is_link and not any(each.tag == "link" for each in parent.children) else None
    # Extensions have elements of these names too, such as a count in `slash:comments`.
    is_url = node.name in _URL_ELEMENTS and (node.tag == node.name or "/" in text)
    return (text, None) if is_url else None


def _page_of(entry: XmlElement, base: str | None) -> str | None:
    links = (each for each in entry.children if each.name in ("link", "guid"))
    found = (_reference(each, entry) for each in links if each.attributes.get("rel", "alternate") == "alternate")
    return next((urls.resolve_web(reference[0], base) for reference in found if reference), None)


def _base_in(node: XmlElement, outer: str | None) -> str | None:
    written = node.attributes.get("xml:base")
    return (written and urls.resolve_web(written, outer)) or outer


def _title(node: XmlElement) -> str | None:
    return next((collapse(unescape(each.text)) for each in node.children if each.name == "title"), None) or None
