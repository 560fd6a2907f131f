"""Reads Markdown in GitHub's or a generator's dialect, through HTML with the same line numbers."""

import re
from collections import Counter
from itertools import islice

from link_harvest.errors import too_many_links
from link_harvest.limits import MAX_PAGE_LINKS
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.markdown.front_matter import without_front_matter
from link_harvest.page.markdown.writer import HtmlWriter
from link_harvest.page.sources.conversion import read_converted, source_text

_LIKELY_LINK = re.compile(r"\]\(|[\s<]https?://|<a\s")
_LABEL = re.compile(r"\[([^\[\]]{1,999})\](?!\(|\[[^\]])(:?)")


def read_markdown(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    # Parsing that many takes a long time, only to be refused afterwards.
    if _seems_to_have_more_links(text, max(options.max_links, MAX_PAGE_LINKS)):
        raise too_many_links(options.max_links)
    text, title = without_front_matter(text)
    writer = HtmlWriter(options)
    writer.add(text)
    return read_converted(writer.page(encoding, title), options)


def _seems_to_have_more_links(text: str, limit: int) -> bool:
    inline = sum(1 for _ in islice(_LIKELY_LINK.finditer(text), limit + 1))
    if inline > limit or inline + text.count("]") <= limit:
        return inline > limit
    uses, defined = Counter[str](), set()
    for label in _LABEL.finditer(text):
        if label[2]:
            defined.add(label[1].lower())
        else:
            uses[label[1].lower()] += 1
    # A definition's own URL is no link.
    return inline - len(defined) + sum(uses[name] for name in defined) > limit
