"""Writes Markdown's tokens as HTML, adding line ends so that each element starts on its line of the source."""

import re
import unicodedata
from collections.abc import Iterable
from html import escape

import turbohtml
from markdown_it.token import Token

from link_harvest.page.markdown.extensions import awaits_content, declared_ids
from link_harvest.page.markdown.syntax import MarkdownTokens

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
    def __init__(self) -> None:
        self.title: str | None = None
        self.awaits_content = False
        self._parts: list[str] = []
        self._line = 0
        self._slugs: dict[str, int] = {}
        self._further_ids: list[str] = []
        self._closed_tags: set[str] = set()

    def document(self, text: str) -> str:
        source = MarkdownTokens(text)
        self._closed_tags = {name.lower() for name in _END_TAG.findall(text)}
        self._further_ids = declared_ids(source.blocks)
        self.awaits_content = awaits_content(source.blocks)
        self._write("<!doctype html><main>")
        previous = None
        for token in source.blocks:
            if token.map and token.type != "footnote_reference_open":
                self._write("\n" * (token.map[0] - self._line))
            if token.type == "inline":
                self._inline(source.spans(token), previous.tag if previous and previous.tag in _HEADINGS else None)
            else:
                self._block(token)
            previous = token
        self._write("\n")
        self._parts += [f'<span id="{name}"></span>' for name in self._further_ids]
        return "".join([*self._parts, "</main>"])

    def _write(self, html: str) -> None:
        self._parts.append(html)
        self._line += html.count("\n")

    def _block(self, token: Token) -> None:
        if token.type == "html_block":
            self._raw_block(token.content)
        elif token.type in ("fence", "code_block"):
            self._write(f"<pre><code>{escape(token.content, False)}</code></pre>")
        elif token.type != "heading_open" and not token.hidden:
            self._write(f"<{'/' if token.nesting < 0 else ''}{token.tag or 'div'}>")

    def _raw_block(self, html: str) -> None:
        self._write(self._escape_unclosed(html))
        for heading in turbohtml.parse(html).iter_elements(_HEADINGS) if _HEADING_TAG.search(html) else ():
            self._further_ids.append(self._name_heading(heading.tag, heading.text))

    def _escape_unclosed(self, html: str) -> str:
        return _RAW_TEXT_TAG.sub(lambda tag: tag[0] if tag[1].lower() in self._closed_tags else escape(tag[0]), html)

    def _inline(self, spans: Iterable[tuple[Token, int]], heading: str | None) -> None:
        if heading:
            spans = list(spans)
            text = "".join(" " if span.type in _BREAKS else span.content * (span.type in _TEXT) for span, _ in spans)
            self._write(f'<{heading} id="{self._name_heading(heading, text)}">')
        for token, line in spans:
            if line > self._line:  # line ends within code or a link's title are not in the HTML
                self._write("<!--" + "\n" * (line - self._line) + "-->")
            self._write(self._escape_unclosed(token.content) if token.type == "html_inline" else _span(token))

    def _name_heading(self, tag: str, text: str) -> str:
        """Returns the id that GitHub gives the heading."""
        if tag == "h1" and self.title is None:
            self.title = " ".join(text.split()) or None
        stem = slug = "".join(filter(_stays_in_slug, text.lower())).replace(" ", "-")
        while slug in self._slugs:
            self._slugs[stem] += 1
            slug = f"{stem}-{self._slugs[stem]}"
        self._slugs[slug] = 0
        return slug


def _stays_in_slug(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def _span(token: Token) -> str:
    match token.type:
        case "text" | "text_special":
            return _escaped(token.content)
        case "softbreak":
            return "\n"
        case "hardbreak":
            return "<br>\n"
        case "code_inline":
            return f"<code>{_escaped(token.content)}</code>"
        case "image":
            token.attrs["alt"] = _alternative_text(token)
    attributes = "".join(f' {name}="{_escaped(str(value))}"' for name, value in token.attrs.items())
    return f"<{'/' if token.nesting < 0 else ''}{token.tag}{attributes}>"


def _alternative_text(token: Token) -> str:
    if token.type == "image":
        return "".join(map(_alternative_text, token.children or ()))
    return " " if token.type in _BREAKS else token.content if token.type in _TEXT else ""


def _escaped(text: str) -> str:
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;")
