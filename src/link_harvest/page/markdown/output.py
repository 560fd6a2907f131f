"""Collects the HTML of one page, adding line ends so that each element starts on its line of the source."""

import re
from collections.abc import Callable
from html import escape

import turbohtml

from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, Dialect
from link_harvest.page.markdown.components import Components
from link_harvest.page.sources import slugs
from link_harvest.page.sources.conversion import escaped
from link_harvest.page.sources.heading_ids import HeadingIds, UniqueIds
from link_harvest.page.sources.headings import Heading
from link_harvest.patterns import lazy_pattern

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HEADING_TAG = lazy_pattern(r"<h[1-6]", re.IGNORECASE)
_RAW_TEXT = "title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext|template"
# Left open in prose, one of these would swallow the rest of the file. GitHub shows it as text.
_RAW_TEXT_TAG = lazy_pattern(rf"<({_RAW_TEXT})[\s/>]", re.IGNORECASE)
# The text in these is part of a record. A comment hides their tags.
_TEXT_HOLDER = lazy_pattern(rf"<(?:!--(?:.*?-->|(.*))|(/?)(a|{_RAW_TEXT})(?![^\s/>]))", re.IGNORECASE | re.DOTALL)


class HtmlOutput:
    """Holds what a Markdown file, or all the cells of a notebook, add up to."""

    def __init__(self, options: ParseOptions, dialect: Dialect, *, may_abridge: bool) -> None:
        self.parts = ["<!doctype html><main>"]
        self.line = 0
        self.title: str | None = None
        self.own_links: set[tuple[int, str]] = set()
        self.components = Components()
        self.generator_ids = HeadingIds(dialect)
        self.further_ids = [*self.generator_ids.page_ids, *dialect.theme_ids]
        self.needs_all_text = True  # else only that of links
        self._generator = dialect.generator
        self._in_notebook = options.format == "notebook"
        self._github_ids = UniqueIds()
        self._term_ids = HeadingIds(dialect)
        self._may_abridge = may_abridge
        self._has_text = False
        self._open_holders: set[str] = set()

    def html(self) -> str:
        ids = (f'<span id="{escaped(name)}"></span>' for name in self.further_ids)
        html, self.parts = "".join([*self.parts, "\n", *ids, "</main>"]), []  # the parts are larger than the whole
        return html

    def write(self, html: str) -> None:
        self.parts.append(html)
        self.line += html.count("\n")

    def go_to(self, line: int, in_text: bool = False) -> None:
        """Within text, line ends go in a comment, since they may have been in code or in a link's title."""
        if line > self.line:
            ends, self.line = "\n" * (line - self.line), line
            self.parts.append(f"<!--{ends}-->" if in_text else ends)

    def write_text(self, text: str) -> None:
        self.parts.append(escaped(text))
        if not self._has_text and text.strip():  # the first always stays, to show that the page is not empty
            self._has_text = True
            self._review()

    def _review(self) -> None:
        self.needs_all_text = not (self._may_abridge and self._has_text) or bool(self._open_holders)

    def write_raw(
        self, html: str, in_block: Callable[[str], bool], in_file: Callable[[str], bool], column: Callable[[int], str]
    ) -> None:
        """`in_block` and `in_file` tell whether an end tag of a name is there."""
        html = self.components.rewrite(html, in_block, column)
        html = _RAW_TEXT_TAG.sub(lambda tag: tag[0] if in_file(tag[1].lower()) else escape(tag[0]), html)
        self.write(html)
        for unclosed, end, name in _TEXT_HOLDER.findall(html) if self._may_abridge else ():
            if name or unclosed:
                (self._open_holders.discard if end else self._open_holders.add)(name.lower())
                self._review()

    def name_raw_headings(self, html: str) -> None:
        for heading in turbohtml.parse(html).iter_elements(_HEADINGS) if _HEADING_TAG.search(html) else ():
            self.further_ids.append(self._github_id(heading.tag, heading.text))
            if self.generator_ids.names_html and "id" not in heading.attrs:
                self.further_ids += self.generator_ids.next(Heading(heading.text))

    def start_tag(self, tag: str, source: str, text: str) -> str:
        """Returns the start tag of a heading or a term, and notes each further id that it will have."""
        if self._generator and tag != "dt":
            self.further_ids += self.generator_ids.next(Heading(text, source, int(tag[1])))
        if self._generator == "hugo":
            # Hugo can also give ids to a list's terms, which then count among the repeated headings.
            self.further_ids += self._term_ids.next(Heading(text, source))
        if tag == "dt":
            return "<dt>"
        if self._in_notebook:
            self.further_ids.append(text.strip().replace(" ", "-"))
        return f'<{tag} id="{self._github_id(tag, text)}">'

    def _github_id(self, tag: str, text: str) -> str:
        if tag == "h1" and self.title is None:
            self.title = " ".join(text.split()) or None
        return (GITHUB_ID_PREFIX if self._generator else "") + self._github_ids.next(slugs.github(text))
