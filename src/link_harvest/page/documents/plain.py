"""Reads plain text, through HTML with the same line numbers."""

from msgspec.structs import replace

from link_harvest.errors import UnreadableDocumentError, too_many_links
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page import sniff
from link_harvest.page.bare_urls import find_urls
from link_harvest.page.documents.markup import linked_text
from link_harvest.page.html.reader import read_html
from link_harvest.page.sources.conversion import source_text
from link_harvest.patterns import lazy_pattern

_MARGIN = lazy_pattern(r"[\s>]*")  # an indent, or the signs of a quotation
_ITEM = lazy_pattern(r"(?:[-*•]|\d{1,3}[.)]|\[\d{1,3}\]:?)\s")
_BULLET = lazy_pattern(r"^[-*•]\s")
_RULE = lazy_pattern(r"={3,}|-{3,}|_{3,}|\*{3,}")
_HASHES = lazy_pattern(r"#{1,6} ")
# RFC 3986, appendix C: between angle brackets, a URL may be broken over lines.
_WRAPPED_URL = lazy_pattern(r"<(?:URL:)?https?://[^\s<>]*+(?:[ \t]*+\n[ \t]*+[^\s<>]++)++>")
_MOVED_BREAK = "\0"  # no decoded text has it
_FULL_LINE = 50  # characters; a shorter line was ended on purpose
_MAX_HEADING = 80


def read_text(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    is_wide = (options.charset or "").lower().startswith("utf-16")
    if isinstance(body, bytes) and not is_wide and (what := sniff.not_a_page(body)) not in (None, sniff.EMPTY):
        raise UnreadableDocumentError(f"It is {what}.", "Save it as text in UTF-8, or give it its right extension.")
    if text.count("://") > options.max_links:
        raise too_many_links(options.max_links)
    document = read_html(text_as_html(text), options)
    for record in document.occurrences:
        record.element, record.attribute = "text", None
    return replace(document, facts=replace(document.facts, encoding=encoding))


def text_as_html(text: str) -> str:
    """Joins the lines of a wrapped paragraph, and keeps headings and the items of a list apart."""
    text = _WRAPPED_URL.sub(lambda url: "".join(url[0].split()) + _MOVED_BREAK * url[0].count("\n"), text)
    lines = [_MARGIN.sub("", line, 1).rstrip() for line in text.split("\n")]
    html, above = [], ""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        is_underlined = not above and len(line) <= _MAX_HEADING and _RULE.fullmatch(below)
        if not line or _RULE.fullmatch(line):
            written, above = "", ""
        elif is_underlined or _HASHES.match(line):
            written, above = f"<h2>{linked_text(line.lstrip('# '))}</h2>", ""
        else:
            written, above = ("" if _goes_on(above, line) else "<p>") + linked_text(_BULLET.sub("", line)), line
        html.append(written)
    return "\n".join(html).replace(_MOVED_BREAK, "<!--\n-->")


def _goes_on(above: str, line: str) -> bool:
    if not above or _ITEM.match(line):
        return False
    ends_with_url = any(end >= len(above.rstrip(_MOVED_BREAK)) - 1 for _, end, _ in find_urls(above))
    if next(find_urls(line), (2,))[0] <= 1:  # a URL on a line of its own belongs to the words before it
        return not ends_with_url
    return line[0].islower() or (len(above) >= _FULL_LINE and not ends_with_url)
