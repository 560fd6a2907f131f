"""Parses a feed or a sitemap into elements that know their lines."""

import re
from html import escape, unescape
from html.entities import html5
from xml.parsers import expat

import msgspec

from link_harvest.errors import UnreadableDocumentError
from link_harvest.limits import MAX_NESTING
from link_harvest.page.sniff import XML_ROOTS

_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot);)(#\d{1,8};|#x[\da-fA-F]{1,8};|\w+;|)",
    re.DOTALL,
)


class XmlElement(msgspec.Struct, gc=False):
    """An element. Real files use all sorts of namespaces, so `name` is without its prefix."""

    name: str
    tag: str  # as written
    attributes: dict[str, str]
    line: int
    content: "list[XmlElement | str]" = []
    last_line: int = 0

    @property
    def children(self) -> "list[XmlElement]":
        return [each for each in self.content if isinstance(each, XmlElement)]

    @property
    def text(self) -> str:
        return "".join([each if isinstance(each, str) else each.text for each in self.content])

    def inner_markup(self) -> str:
        parts = []
        for each in self.content:
            if isinstance(each, str):
                parts.append(escape(each))
            else:
                attributes = "".join(f' {name}="{escape(value)}"' for name, value in each.attributes.items())
                parts.append(f"<{each.name}{attributes}>{each.inner_markup()}</{each.name}>")
        return "".join(parts)


def declared_encoding(body: bytes) -> str | None:
    """One that is readable as ASCII and says UTF-16 is false."""
    found = re.match(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf-16))([\w-]+)""", body[:200])
    return found[1].decode() if found else None


def parse_xml(text: str) -> XmlElement:
    """Returns the root. Raises `UnreadableDocumentError` unless it is a feed's or a sitemap's, and can be parsed.

    Like feed readers, it forgives what templates get wrong in text, and what servers append. Tags must be right.
    """
    trimmed = text.lstrip()  # templates often leave lines before the declaration
    skipped_lines = text.count("\n", 0, len(text) - len(trimmed))
    opened = [XmlElement("", "", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        node = XmlElement(tag.rpartition(":")[2], tag, attributes, parser.CurrentLineNumber + skipped_lines)
        if len(opened) == 1 and node.name not in XML_ROOTS:
            raise UnreadableDocumentError(
                f"It is XML with the root <{tag[:40]}>, not a feed or a sitemap.", "Convert it to HTML or Markdown."
            )
        if len(opened) > MAX_NESTING // 2:
            raise UnreadableDocumentError(f"Its elements nest more than {MAX_NESTING // 2} deep.", "Nest fewer.")
        opened[-1].content.append(node)
        opened.append(node)

    def end(_: str) -> None:
        opened.pop().last_line = parser.CurrentLineNumber + skipped_lines

    def refuse_entity(*_: object) -> None:
        raise UnreadableDocumentError("It declares XML entities, which can expand without bound.", "Write them out.")

    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    parser.CharacterDataHandler = lambda data: opened[-1].content.append(data)  # noqa: PLW0108 (the last one changes)
    try:
        parser.Parse(_AMPERSAND.sub(_as_reference, _CONTROLS.sub("", trimmed)).encode(), True)
    except expat.ExpatError as error:
        is_whole = len(opened) == 1 and any(text.count(f"</{root.tag}>") == 1 for root in opened[0].children)
        if is_whole:
            return opened[0].children[0]
        cause = f"It is not well-formed XML: {expat.ErrorString(error.code)} on line {error.lineno + skipped_lines}."
        raise UnreadableDocumentError(cause, "Fix that line, or save the whole file again.") from None
    return opened[0].children[0]


def _as_reference(found: re.Match[str]) -> str:
    """Rewrites HTML's entities, and an ampersand that begins none, as XML has them."""
    name = found[1]
    if name is None:
        return found[0]
    if name.startswith("#") or name in html5:
        return "".join(f"&#{ord(each)};" for each in _CONTROLS.sub("", unescape(found[0])))
    return f"&amp;{name}"
