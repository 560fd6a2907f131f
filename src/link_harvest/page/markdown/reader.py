"""Reads Markdown as GitHub does, through HTML in which every element stands on its line of the file."""

import re
from collections import Counter
from itertools import islice

import msgspec

from link_harvest.errors import too_many_links
from link_harvest.limits import MAX_PAGE_LINKS
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.html.reader import read_html
from link_harvest.page.markdown.writer import HtmlWriter
from link_harvest.text.files import decode

# YAML between dashes or TOML between plus signs. Without a first key, dashes are a rule and what follows is text.
_FRONT_MATTER = re.compile(
    r"(?:(?P<yaml>---)|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[\"']?[\w$][\w .\"'-]*[:=]|\[\w|---|\+\+\+))"
    r"(?P<body>(?:.*\n)*?)(?(yaml)(?:---|\.\.\.)|\+\+\+)[ \t]*$",
    re.MULTILINE,
)
_ONE_LINE_TITLE = re.compile(r"""^title[ \t]*[:=][ \t]*(?:"([^"\\\n]*)"|'([^'\n]*)'|([^\s"'|>].*))""", re.MULTILINE)
_LIKELY_LINK = re.compile(r"\]\(|[\s<]https?://|<a\s")
_LABEL = re.compile(r"\[([^\[\]]{1,999})\](?!\(|\[[^\]])(:?)")


class MarkdownPage(msgspec.Struct, frozen=True):
    html: str
    encoding: str | None  # None if it came as text
    title: str | None  # from the front matter, else the first top-level heading
    awaits_content: bool


def read_markdown(body: bytes | str, options: ParseOptions) -> Document:
    page = markdown_to_html(body, options.charset, options.max_links)
    document = read_html(page.html, options)
    facts = msgspec.structs.replace(
        document.facts, encoding=page.encoding, title=page.title, awaits_content=page.awaits_content
    )
    return msgspec.structs.replace(document, facts=facts)


def markdown_to_html(body: bytes | str, charset: str | None, max_links: int = MAX_PAGE_LINKS) -> MarkdownPage:
    text, encoding = decode(body, charset) if isinstance(body, bytes) else (body.removeprefix("\ufeff"), None)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    # Parsing that many takes a long time, only to be refused afterwards.
    if _seems_to_have_more_links(text, max(max_links, MAX_PAGE_LINKS)):
        raise too_many_links(max_links)
    title = None
    if matter := _FRONT_MATTER.match(text):
        text = "\n" * matter[0].count("\n") + text[matter.end() :]
        if found := _ONE_LINE_TITLE.search(matter["body"]):
            title = "".join(found.groups("")).strip()
    writer = HtmlWriter()
    html = writer.document(text)
    return MarkdownPage(html, encoding, title or writer.title, writer.awaits_content)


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
