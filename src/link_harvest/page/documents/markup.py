"""Reads the HTML that a document holds or was converted to. As in a mail program, a URL in its text is a link."""

from msgspec.structs import replace
from turbohtml import Element, Text

from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import number_by_type
from link_harvest.page.bare_urls import find_urls
from link_harvest.page.html.parsing import parse_html
from link_harvest.page.html.reader import read_html
from link_harvest.page.sources.conversion import escaped, link_html

_NOT_PROSE = "a, head, script, style, textarea, select, svg"


def linked_text(text: str) -> str:
    """Returns plain text as HTML on one line."""
    parts: list[str] = []
    done = 0
    for start, end, href in find_urls(text):
        parts += escaped(text[done:start]), link_html(href, text[start:end])
        done = end
    return "".join(parts) + escaped(text[done:])


def read_markup(html: str, options: ParseOptions) -> Document:
    """The records have no lines, since the HTML's are not the file's. Links within the document are left out."""
    tree = parse_html(html, options)
    bare = [node for node in tree.descendants if isinstance(node, Text) and any(find_urls(node.data))]
    for node in bare:
        if not (isinstance(node.parent, Element) and node.parent.closest(_NOT_PROSE)):
            span = Element("span")
            span.set_inner_html(linked_text(node.data))
            node.replace_with(span)
    document = read_html(tree.serialize() if bare else html, options)
    records = [record for record in document.occurrences if not record.raw_href.startswith("#")]
    for record in records:
        record.line = None
    number_by_type(records)
    return replace(document, occurrences=records)
