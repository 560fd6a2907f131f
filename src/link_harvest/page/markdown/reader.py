"""Reads Markdown in GitHub's or a generator's dialect, through HTML with the same line numbers."""

from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.markdown.front_matter import without_front_matter
from link_harvest.page.markdown.page import convert
from link_harvest.page.markdown.size import refuse_too_many_links
from link_harvest.page.sources.conversion import read_converted, source_text
from link_harvest.page.sources.mentions import find_mentions


def read_markdown(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    refuse_too_many_links(text, options.max_links)
    whole, (text, title) = text, without_front_matter(text)
    matter, rules = whole.removesuffix(text.lstrip("\n")), options.dialect.text_rules if options.dialect else ()
    mentions = find_mentions(matter, [rule for rule in rules if rule.in_front_matter])
    mentions += find_mentions(text, [rule for rule in rules if not rule.in_front_matter])
    return read_converted(convert([(text.encode(), 0)], options, encoding, title=title, mentions=mentions), options)
