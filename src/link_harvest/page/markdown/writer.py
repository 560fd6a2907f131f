"""Writes Markdown's tokens as HTML, adding line ends so that each element starts on its line of the source."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import turbohtml
from markdown_it.token import Token
from msgspec.structs import replace

from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, Dialect
from link_harvest.page.markdown.components import Components
from link_harvest.page.markdown.generated import (
    awaits_content,
    declared_ids,
    declares_id,
    may_be_preprocessed,
    without_attributes,
)
from link_harvest.page.markdown.syntax import MarkdownTokens
from link_harvest.page.sources.conversion import ConvertedPage, escaped, is_bare_url, link_html
from link_harvest.page.sources.heading_ids import HeadingIds
from link_harvest.page.sources.templates import protect_templates

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HEADING_TAG = re.compile(r"<h[1-6]", re.IGNORECASE)
# Left open in prose, one of these would swallow the rest of the file. GitHub shows it as text.
_RAW_TEXT_TAG = re.compile(
    r"<(title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext|template)[\s/>]", re.IGNORECASE
)
_END_TAG = re.compile(r"</([a-z]+)", re.IGNORECASE)
_TEXT = ("text", "text_special", "code_inline")
_BREAKS = ("softbreak", "hardbreak")


class HtmlWriter:
    """Collects one page, from a Markdown file or from each cell of a notebook."""

    def __init__(self, options: ParseOptions, *, in_notebook: bool = False) -> None:
        self._dialect = options.dialect or Dialect()
        self._max_links = options.max_links
        self._in_notebook = in_notebook
        self._title: str | None = None
        self._awaits_content = False
        self._parts = ["<!doctype html><main>"]
        self._line = 0
        self._github_ids = HeadingIds()
        self._generator_ids = HeadingIds(self._dialect.heading_ids)
        self._term_ids = HeadingIds()
        self._further_ids: list[str] = []
        self._closed_tags: set[str] = set()
        self._own_links: set[tuple[int, str]] = set()
        self._components = Components()

    def add(self, text: str, first_line: int = 0) -> None:
        if "templates" in self._dialect.extensions:
            text = protect_templates(text)
        source = MarkdownTokens(text, self._dialect, self._max_links)
        self._closed_tags = {name.lower() for name in _END_TAG.findall(text)}
        for name in declared_ids(source.blocks):
            self._further_ids += self._generator_ids.declared(name)
        self._awaits_content |= awaits_content(source.blocks, is_sphinx=self._dialect.generator == "sphinx")
        self._awaits_content |= self._dialect.preprocessed and may_be_preprocessed(text)
        # Text that a generator inserts may define references.
        dialect = replace(self._dialect, undefined_references=False) if self._awaits_content else self._dialect
        parent = ""
        for token in source.blocks:
            if token.map and first_line + token.map[0] > self._line and token.type != "footnote_reference_open":
                self._write("\n" * (first_line + token.map[0] - self._line))
            if token.type == "inline":
                self._inline(token, ((span, first_line + line) for span, line in source.spans(token, dialect)), parent)
            else:
                self._block(token)
            parent = token.tag

    def page(self, encoding: str | None, title: str | None = None, lines: Sequence[int] | None = None) -> ConvertedPage:
        ids = (f'<span id="{escaped(name)}"></span>' for name in self._further_ids)
        html, self._parts = "".join([*self._parts, "\n", *ids, "</main>"]), []  # the parts are larger than the whole
        return ConvertedPage(
            html=html,
            encoding=encoding,
            title=title or self._title,
            awaits_content=self._awaits_content or (self._components.add_content and bool(self._dialect.generator)),
            lines=lines,
            own_links=self._own_links,
        )

    def _write(self, html: str) -> None:
        self._parts.append(html)
        self._line += html.count("\n")

    def _block(self, token: Token) -> None:
        if token.type == "html_block":
            self._raw_block(token.content)
        elif token.type in ("fence", "code_block", "math_block", "math_block_label"):
            self._write(f"<pre><code>{escape(token.content, False)}</code></pre>")
        elif token.type == "directive_link":
            link = token.meta["link"]
            self._own_links.add((self._line + 1, link.href))
            self._write(f"<p>{link_html(link.href, link.text, is_image=link.is_image)}</p>")
        elif token.type == "footnote_reference_open":
            self._write(f'<div data-footnote="{escaped(token.meta["label"])}">')
        elif token.nesting and token.type != "heading_open" and not token.hidden:
            self._write(f"<{'/' if token.nesting < 0 else ''}{token.tag or 'div'}>")
        elif token.type == "hr":
            self._write("<hr>")

    def _raw_block(self, html: str) -> None:
        self._write(self._raw(html, html))
        for heading in turbohtml.parse(html).iter_elements(_HEADINGS) if _HEADING_TAG.search(html) else ():
            self._further_ids.append(self._github_id(heading.tag, heading.text))

    def _raw(self, html: str, block: str) -> str:
        html = self._components.rewrite(html, block)
        return _RAW_TEXT_TAG.sub(lambda tag: tag[0] if tag[1].lower() in self._closed_tags else escape(tag[0]), html)

    def _inline(self, block: Token, spans: Iterable[tuple[Token, int]], parent: str) -> None:
        if parent in _HEADINGS or parent == "dt":
            spans = list(spans)
            self._name(parent, block.content, [span for span, _ in spans])
        is_prose = False  # within a bare URL that is no link
        previous = block
        for token, line in spans:
            if line > self._line:  # line ends within code or a link's title are not in the HTML
                self._write("<!--" + "\n" * (line - self._line) + "-->")
            if token.type == "html_inline":
                self._write(self._raw(token.content, block.content))
            elif token.type == "link_open" and _is_prose(token, block):
                is_prose = True
            elif token.type == "link_close" and is_prose:
                is_prose = False
            else:
                if token.type == "link_close" and previous.type == "link_open" and self._dialect.generator == "sphinx":
                    self._write(escaped(str(previous.attrs["href"])))  # MyST fills in the target's title
                if token.attrs and self._dialect.generator:
                    self._own_links.add((self._line + 1, str(token.attrs.get("href", token.attrs.get("src")))))
                self._write(_span(token))
            previous = token

    def _name(self, tag: str, source: str, spans: list[Token]) -> None:
        """Opens a heading, and notes each id that it will have."""
        text = "".join(" " if span.type in _BREAKS else span.content * (span.type in _TEXT) for span in spans)
        if self._dialect.generator == "hugo" and not declares_id(source):
            # Hugo can also give ids to a list's terms, which then count among the repeated headings.
            self._further_ids += self._term_ids.next(without_attributes(text))
        if tag == "dt":
            return
        self._write(f'<{tag} id="{self._github_id(tag, text)}">')
        if self._dialect.generator and not declares_id(source):
            self._further_ids += self._generator_ids.next(without_attributes(text))
        if self._in_notebook:
            self._further_ids.append(text.strip().replace(" ", "-"))

    def _github_id(self, tag: str, text: str) -> str:
        if tag == "h1" and self._title is None:
            self._title = " ".join(text.split()) or None
        return (GITHUB_ID_PREFIX if self._dialect.generator else "") + self._github_ids.next(text)[0]


def _is_prose(link: Token, block: Token) -> bool:
    is_bare = link.info == "auto" and block.content[link.meta["offset"]] != "<"
    return is_bare and not is_bare_url(str(link.attrs["href"]))


def _span(token: Token) -> str:
    match token.type:
        case "text" | "text_special":
            return escaped(token.content)
        case "softbreak":
            return "\n"
        case "hardbreak":
            return "<br>\n"
        case "code_inline":
            return f"<code>{escaped(token.content)}</code>"
        case "footnote_mark":
            return f'<sup data-footnote-ref="{escaped(token.content)}"></sup>'
        case "image":
            token.attrs["alt"] = _alternative_text(token)
    attributes = "".join(f' {name}="{escaped(str(value))}"' for name, value in token.attrs.items())
    return f"<{'/' if token.nesting < 0 else ''}{token.tag}{attributes}>"


def _alternative_text(token: Token) -> str:
    if token.type == "image":
        return "".join(map(_alternative_text, token.children or ()))
    return " " if token.type in _BREAKS else token.content if token.type in _TEXT else ""
