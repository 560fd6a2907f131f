"""Reads reStructuredText, with Sphinx's roles and directives."""

import re
from bisect import bisect_right
from itertools import accumulate

from docutils import nodes

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_RST_CHARS
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, Dialect
from link_harvest.page.sources.conversion import (
    ConvertedPage,
    escaped,
    is_bare_url,
    link_html,
    read_converted,
    source_text,
    undefined_href,
)
from link_harvest.page.sources.heading_ids import HeadingIds
from link_harvest.page.sources.rst_parser import DirectiveNode, parse_rst

_TAGS = {
    "paragraph": "p", "bullet_list": "ul", "enumerated_list": "ol", "list_item": "li", "definition_list": "dl",
    "term": "dt", "definition": "dd", "block_quote": "blockquote", "table": "table", "row": "tr", "entry": "td",
    "literal": "code", "literal_block": "pre", "doctest_block": "pre", "emphasis": "em", "strong": "strong",
    "line": "p", "field_name": "div", "field_body": "div", "footnote": "div", "citation": "div",
}  # fmt: skip
_UNSEEN = (nodes.footnote_reference, nodes.label)
_MOST_ALIASES = 20


def read_rst(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    if len(text) > MAX_RST_CHARS:
        raise PageTooLargeError(f"The reStructuredText has more than {MAX_RST_CHARS:,} characters.", "Split the file.")
    # docutils would also end a line at these, which an editor does not.
    text = re.sub("[\x1c-\x1e\x85\u2028\u2029]", " ", text)
    try:
        page = _Writer(text, parse_rst(text), options.dialect or Dialect()).page(encoding)
    except RecursionError:
        raise PageTooLargeError("The reStructuredText is nested too deeply.", "Indent it less.") from None
    return read_converted(page, options)


class _Writer:
    """Writes a docutils tree as HTML in which each link starts a line, and notes the file's line for each."""

    def __init__(self, text: str, document: nodes.document, dialect: Dialect) -> None:
        self._text = text
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._searched_to: dict[str, int] = {}
        self._document = document
        self._dialect = dialect
        self._parts = ["<!doctype html><main>"]
        self._lines = [1]
        self._title: str | None = None
        self._github_ids = HeadingIds()
        self._own_links: set[tuple[int, str]] = set()
        self._anonymous = (target for target in document.findall(nodes.target) if target.get("anonymous"))
        self._named = {
            name: each for each in document.findall(nodes.Element) for name in (*each["dupnames"], *each["names"])
        }
        directives = list(document.findall(DirectiveNode))
        self._named |= {nodes.fully_normalize_name(each["label"]): each for each in directives if each["label"]}
        self._includes = any(each["name"] == "include" for each in directives)
        self._awaits_content = any(each["kind"] == "unknown" or each["name"] == "glossary" for each in directives)

    def page(self, encoding: str | None) -> ConvertedPage:
        self._node(self._document, 1, 0)
        return ConvertedPage(
            html="".join(self._parts),
            encoding=encoding,
            title=self._title,
            awaits_content=self._awaits_content,
            lines=self._lines,
            own_links=self._own_links,
        )

    def _node(self, node: nodes.Node, line: int, depth: int) -> None:
        if not isinstance(node, nodes.Element):
            self._parts.append(escaped(node.astext()))
        elif isinstance(node, nodes.comment):
            self._start_line(self._find(node.astext(), line))
            self._parts.append(f"<!-- {escaped(node.astext())} -->")
        elif isinstance(node, nodes.reference):
            self._reference(node, self._find(node.rawsource, line))
        elif not isinstance(node, (nodes.system_message, *_UNSEEN)):
            self._element(node, line, depth + isinstance(node, nodes.section))

    def _element(self, node: nodes.Element, line: int, depth: int) -> None:
        if "refuri" not in node:
            self._parts += [f'<span id="{escaped(name)}"></span>' for name in node["ids"]]
        tag = _TAGS.get(node.tagname)
        if isinstance(node, DirectiveNode):
            tag = "div"
            self._directive(node)
        elif isinstance(node, nodes.title):
            tag, self._title = f"h{min(depth, 6) or 1}", self._title or node.astext()
            prefix = GITHUB_ID_PREFIX if self._dialect.generator else ""
            self._parts.append(f'<span id="{prefix}{self._github_ids.next(node.astext())[0]}"></span>')
        if isinstance(node, nodes.paragraph | nodes.title | nodes.term | nodes.line | nodes.field | DirectiveNode):
            line = max(line, (node.line or 0) - isinstance(node, nodes.title))
        self._parts.append(f"<{tag}>" if tag else "")
        for child in node.children:
            self._node(child, line, depth)
        self._parts.append(f"</{tag}>" if tag else "")

    def _directive(self, node: DirectiveNode) -> None:
        line = node.line or 1
        if node["label"]:
            self._parts.append(f'<span id="{nodes.make_id(node["label"])}"></span>')
        for link in node["links"]:
            self._parts.append("<p>")
            self._link(link.href, link.text, line + link.line, is_image=link.is_image)
            self._parts.append("</p>")
        if html := node.get("html"):
            self._start_line(line)
            self._parts.append(html)
            self._lines += range(line + 1, line + 1 + html.count("\n"))

    def _reference(self, node: nodes.reference, line: int) -> None:
        href = self._destination(next(self._anonymous, None) if node.get("anonymous") else node)
        is_bare = not node.rawsource.endswith(("_", "`"))
        # In plain prose a word may well end in an underscore, but hardly a phrase in backquotes.
        if (
            href is None
            and self._dialect.undefined_references
            and not self._includes
            and node.rawsource.startswith("`")
        ):
            href = undefined_href(node.get("refname") or node.astext())
        if href is None or (is_bare and not is_bare_url(href)):
            self._parts.append(escaped(node.astext()))
        else:
            self._link(href, node.astext() if node.children and node.astext() else node.rawsource, line)

    def _destination(self, node: nodes.Element | None) -> str | None:
        """Follows a reference through the targets that it names."""
        for _ in range(_MOST_ALIASES):
            if node is None or "refname" not in node:
                break
            node = self._named.get(nodes.fully_normalize_name(node["refname"]))
        # A target with no URL of its own shares that of the target below it.
        while isinstance(node, nodes.target) and "refuri" not in node:
            following = node.next_node(descend=False, siblings=True)
            if not (isinstance(following, nodes.target) and node.line and following.line == node.line + 1):
                break
            node = following
        if node is None or "refname" in node:
            return None
        return str(node.get("refuri") or "#" + (node["ids"] or [nodes.make_id(node.get("label", ""))])[0])

    def _link(self, href: str, text: str, line: int, *, is_image: bool = False) -> None:
        self._start_line(line)
        self._own_links.add((len(self._lines), href))
        self._parts.append(link_html(href, text, is_image=is_image))

    def _start_line(self, line: int) -> None:
        self._parts.append("<!--\n-->")
        self._lines.append(line)

    def _find(self, markup: str, line: int) -> int:
        """Returns the line on which inline markup starts. docutils knows only that of its block, or one near it."""
        start = max(self._line_starts[min(line, len(self._line_starts)) - 1], self._searched_to.get(markup, 0))
        found = self._text.find(markup.partition("\n")[0], start)
        if found < 0:
            return line
        self._searched_to[markup] = found + 1
        return bisect_right(self._line_starts, found)
