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
from link_harvest.page.html.parsing import refuse_too_many_elements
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
    refuse_too_many_elements(text, options.max_links)
    root = parse_xml(text)
    channel = next((each for each in root.children if each.name == "channel"), None)
    if root.name == "RDF" and channel is None:
        raise UnreadableDocumentError("It is RDF, but no feed: it has no channel.", "Convert it to HTML or Markdown.")
    empty = read_html("", options)
    records = []
    for record in _FeedReader(options, empty.facts.base_url).records(root, empty.facts.base_url, None, False):
        records.append(record)
        if len(records) > options.max_links:
            raise too_many_links(options.max_links)
    number_by_type(records)
    facts = replace(empty.facts, encoding=encoding, title=_title(channel or root), text_length=len(root.text.strip()))
    return replace(empty, facts=facts, occurrences=records)


class _FeedReader:
    def __init__(self, options: ParseOptions, base: str | None) -> None:
        self._options, self._base = options, base

    def records(self, parent: XmlElement, base: str | None, title: str | None, in_entry: bool) -> Iterator[Occurrence]:
        """`title` is that of the entry or the feed that `parent` is in."""
        base = _base_in(parent, base)
        if parent.name in (*_ENTRIES, "feed", "channel"):
            title, in_entry = _title(parent), parent.name in _ENTRIES
        own = _own_link(parent)
        for node in parent.children:
            reference = _reference(node) if node.tag != "guid" or node is own else None
            kind = _type_of(node, parent)
            if reference and kind in self._options.types:
                record = self._own_record(node, kind, *reference, _base_in(node, base), title)
                record.region, record.in_content = "main" if in_entry else "header", in_entry and node.name != "uri"
                yield record
            if node.name in _TEXTS and not reference:
                # Without an `xml:base`, feed readers take a link in the text to be relative to its entry's page.
                page = own and base == self._base and _reference(own)
                text_base = (page and urls.resolve_web(page[0], base)) or base
                yield from self._records_in_text(node, _base_in(node, text_base), title)
            elif node.children:
                yield from self.records(node, base, title, in_entry)

    def _own_record(
        self, node: XmlElement, kind: LinkType, href: str, attribute: str | None, base: str | None, title: str | None
    ) -> Occurrence:
        record = Occurrence.unexplained(href, kind, node.tag, attribute, node.line)
        record.resolved_url, record.internal, record.syntax = Resolver(base, self._options.url, None).resolve(href)
        record.anchor = collapse(node.attributes.get("title", "")) or title or href
        record.context = excerpt(record.anchor, 0, len(record.anchor), self._options.context_chars)
        record.anchor_start = 0
        record.heading, record.rel = title, tuple(node.attributes.get("rel", "").lower().split())
        record.in_selector = self._options.within is None
        return record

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


def _reference(node: XmlElement) -> tuple[str, str | None] | None:
    """Returns the URL that an element gives, and the attribute that holds it."""
    if node.attributes.get("rel") in _FOR_PROGRAMS:
        return None
    for attribute in _URL_ATTRIBUTES.get(node.name, ()):
        if attribute in node.attributes:
            return node.attributes[attribute], attribute
    if node.children or not (text := node.text.strip()):
        return None
    if node.tag == "guid":
        is_link = node.attributes.get("isPermaLink", "true").lower() == "true" and urls.resolve_web(text)
        return (text, None) if is_link else None
    # Extensions have elements of these names too, such as a count in `slash:comments`.
    is_url = node.name in _URL_ELEMENTS and (node.tag == node.name or "/" in text)
    return (text, None) if is_url else None


def _own_link(entry: XmlElement) -> XmlElement | None:
    """Returns the element that gives the entry's page. A `guid` stands in for a missing link."""
    links = (each for name in ("link", "guid") for each in entry.children if each.name == name)
    return next((each for each in links if each.attributes.get("rel", "alternate") == "alternate"), None)


def _type_of(node: XmlElement, parent: XmlElement) -> LinkType:
    medium = node.attributes.get("medium") or node.attributes.get("type", "")
    is_image = node.name in _IMAGES or medium.startswith("image") or (parent.name == "image" and node.name != "link")
    return "image" if is_image else "link"


def _base_in(node: XmlElement, outer: str | None) -> str | None:
    written = node.attributes.get("xml:base")
    return (written and urls.resolve_web(written, outer)) or outer


def _title(node: XmlElement) -> str | None:
    return next((collapse(unescape(each.text)) for each in node.children if each.name == "title"), None) or None
