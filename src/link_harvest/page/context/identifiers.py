"""Makes links of the sources that a text only spells out: DOIs, arXiv ids and, in HTML, URLs."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from turbohtml import Element, Text

from link_harvest.page.bare_urls import trimmed
from link_harvest.patterns import lazy_pattern

_IDENTIFIER = lazy_pattern(
    r"(?P<url>https?://[\w-]+\.[!#-;=?-~]+)"
    r"|(?<![\w/.=-])(?:doi:? ?|(?:dx\.)?doi\.org/)?(?P<doi>10\.\d{4,9}/[!#-~]*[a-z\d][!#-~]*)"
    r"|\b(?:arxiv(?: preprint)?:? ?|arxiv\.org/abs/|abs/)"
    r"(?P<arxiv>(?:\d\d[01]\d\.\d{4,5}|[a-z.-]{4,20}/\d{7})(?:v\d+)?)\b",
    re.IGNORECASE,
)
_SIGN = lazy_pattern(r"10\.[0-9]{4}|://|[Xx]iv|XIV|abs/")  # many times faster to search for
_NOT_PROSE = "a[href], code, pre, script, style, textarea, title, svg, noscript"


def find_identifiers(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the URL of each."""
    for found in _IDENTIFIER.finditer(text):
        kind = found.lastgroup or ""
        name = trimmed(found[kind])
        prefix = {"doi": "https://doi.org/", "arxiv": "https://arxiv.org/abs/"}.get(kind)
        yield found.start(), found.start(kind) + len(name), prefix + quote(name, "/:;()") if prefix else name


def link_identifiers(root: Element, *, with_urls: bool) -> None:
    """Changes the tree. Formats other than HTML have their own rules for a bare URL."""
    has_sign = _SIGN.search
    for node in [node for node in root.descendants if type(node) is Text and has_sign(node.data)]:
        if not isinstance(node.parent, Element) or node.parent.closest(_NOT_PROSE):
            continue
        text, at = node.data, 0
        for start, end, url in find_identifiers(text):
            if with_urls or url != text[start:end]:
                link = Element("a", {"href": url})
                link.append(Text(text[start:end]))
                node.insert_before(Text(text[at:start]), link)
                at = end
        node.data = text[at:]
