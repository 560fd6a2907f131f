"""Reads an SVG file as a document of its own.

The HTML parser reads it as it reads inline SVG, because it gives source lines, expands no entities and accepts
mistakes. Only what XML has and HTML lacks is rewritten first, within its line.
"""

import re

from msgspec.structs import replace

from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.html.reader import read_html
from link_harvest.text.files import decode

_PREFIX = r"""\sxmlns:([\w.-]+)\s*=\s*["']http://www\.w3\.org/{}["']"""


def read_svg(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = decode(body, options.charset) if isinstance(body, bytes) else (body, None)
    if svg := re.search(_PREFIX.format("2000/svg"), text):
        text = text.replace(f"<{svg[1]}:", "<").replace(f"</{svg[1]}:", "</")
    if xlink := re.search(_PREFIX.format("1999/xlink"), text):
        text = re.sub(rf"(?<=\s){re.escape(xlink[1])}:href\b", "xlink:href", text)
    document = read_html(text.replace("<?xml-stylesheet", "<link rel=stylesheet"), options)
    return replace(document, facts=replace(document.facts, encoding=encoding))
