"""A stylesheet as a document of its own."""

from collections import Counter

from link_harvest.model.documents import Document, PageFacts, Reading
from link_harvest.model.records import Occurrence
from link_harvest.page.base import given_base
from link_harvest.page.css import css_urls
from link_harvest.page.references import is_inline, too_many_links
from link_harvest.page.resolver import Resolver
from link_harvest.page.text import well_formed


def read_stylesheet(body: bytes | str, reading: Reading) -> Document:
    css, encoding = (body, None) if isinstance(body, str) else _decode(body, reading.charset)
    base, base_source = given_base(reading)
    resolver = Resolver(base, reading.url, encoding)
    positions: Counter[str] = Counter()
    occurrences: list[Occurrence] = []
    for raw, kind, line in css_urls(well_formed(css)):
        if kind not in reading.types or is_inline(raw):
            continue
        if len(occurrences) == reading.max_links:
            raise too_many_links(reading.max_links)
        url, internal, syntax = resolver.resolve(raw)
        occurrences.append(
            Occurrence(
                raw_href=raw,
                resolved_url=url,
                anchor="",
                context="",
                context_kind="block",
                heading=None,
                region="other",
                internal=internal,
                type=kind,
                element="style",
                attribute=None,
                rel=(),
                position=positions[kind],
                line=line,
                syntax=syntax,
                in_content=False,
                in_selector=reading.within is None,
            )
        )
        positions[kind] += 1
    return Document(PageFacts(encoding=encoding, base_url=base, base_source=base_source), occurrences, [], [])


def _decode(body: bytes, charset: str | None) -> tuple[str, str]:
    from tinycss2.bytes import decode_stylesheet_bytes

    css, encoding = decode_stylesheet_bytes(body, charset if charset and charset.isascii() else None)
    return css, encoding.name
