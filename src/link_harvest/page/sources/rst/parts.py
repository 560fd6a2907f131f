"""Folds finished docutils nodes, which take a kilobyte each, into HTML and the few facts that must wait.

A link waits for the end of the text, since its target may stand anywhere.
"""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import Any

import msgspec
from docutils import nodes

from link_harvest.page.sources.conversion import escaped
from link_harvest.page.sources.directives import Content, DirectiveLink

_TAGS = {
    "paragraph": "p", "bullet_list": "ul", "enumerated_list": "ol", "list_item": "li", "definition_list": "dl",
    "term": "dt", "definition": "dd", "block_quote": "blockquote", "table": "table", "row": "tr", "entry": "td",
    "literal": "code", "literal_block": "pre", "doctest_block": "pre", "emphasis": "em", "strong": "strong",
    "line": "p", "field_name": "div", "field_body": "div", "footnote": "div", "citation": "div",
    "DirectiveNode": "div",
}  # fmt: skip
_UNSEEN = (nodes.system_message, nodes.footnote_reference, nodes.label)


class DirectiveNode(nodes.Inline, nodes.Element):
    """Holds a directive's facts as `part`, and its body if that is prose. Inline, to fit in a substitution."""


class DirectivePart(msgspec.Struct, gc=False):
    """What a directive says, apart from its prose."""

    name: str
    kind: Content
    line: int
    label: str
    links: list[DirectiveLink]
    html: str = ""


class TargetPart(msgspec.Struct, gc=False):
    """An element that a reference can name, or an anonymous target."""

    names: tuple[str, ...]
    refname: str | None  # set if it only names another
    href: str
    is_anonymous: bool = False
    shares_next: bool = False  # it has no URL of its own, and the next target is on the line below


class ReferencePart(msgspec.Struct, gc=False):
    """A link."""

    markup: str
    text: str
    refname: str | None
    href: str
    is_anonymous: bool
    line: int = 1  # of its block, or one near it


class CommentPart(msgspec.Struct, gc=False):
    """A comment, which may tell us to ignore links."""

    text: str
    line: int = 1


class TitlePart(msgspec.Struct, gc=False):
    """The text of a section's title."""

    text: str


Part = str | DirectivePart | TargetPart | ReferencePart | CommentPart | TitlePart


class FoldedNodes(nodes.Node):
    """Stands in the tree for the nodes that were folded."""

    indent = 0  # docutils reads that of a line block's first line

    def __init__(self) -> None:
        self.parts: list[Part] = []


def folded(siblings: Sequence[Any], following: nodes.Node | None = None) -> FoldedNodes:
    """Takes the nodes apart. If the first is folded already, the others are added to it."""
    is_begun = bool(siblings) and isinstance(siblings[0], FoldedNodes)
    result: FoldedNodes = siblings[0] if is_begun else FoldedNodes()  # type: ignore[abstract]
    parts: list[Part] = []
    _add_all(siblings[is_begun:], following, 1, parts)
    for is_html, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        result.parts += ["".join(map(str, run))] if is_html else run
    return result


def _add_all(siblings: Sequence[Any], following: nodes.Node | None, line: int, parts: list[Part]) -> None:
    for node, after in zip_longest(siblings, siblings[1:], fillvalue=following):
        if isinstance(node, nodes.Element):
            _add_element(node, after, line, parts)
            _release(node)
        elif isinstance(node, FoldedNodes):
            for part in node.parts:
                if isinstance(part, ReferencePart | CommentPart):
                    part.line = max(part.line, line)
            parts += node.parts
        elif node is not None:
            parts.append(escaped(node.astext()))


def _add_element(node: nodes.Element, following: nodes.Node | None, line: int, parts: list[Part]) -> None:
    facts = node.attributes
    if facts["names"] or facts["dupnames"] or isinstance(node, nodes.target):
        parts.append(_target(node, following))
    if isinstance(node, nodes.comment):
        parts.append(CommentPart(node.astext(), line))
    elif isinstance(node, nodes.reference):
        is_anonymous = bool(facts.get("anonymous"))
        parts.append(
            ReferencePart(node.rawsource, node.astext(), facts.get("refname"), _href(node), is_anonymous, line)
        )
        _add_all(node.children, None, line, [])
    elif isinstance(node, _UNSEEN):
        _add_all(node.children, None, line, [])
    else:
        if "refuri" not in facts:
            parts += [f'<span id="{escaped(name)}"></span>' for name in facts["ids"]]
        tag = _TAGS.get(node.tagname)
        if isinstance(node, DirectiveNode):
            parts.append(facts["part"])
        elif isinstance(node, nodes.title):
            tag = f"h{min(len(node.section_hierarchy()), 6) or 1}"
            parts.append(TitlePart(node.astext()))
        if isinstance(node, nodes.paragraph | nodes.title | nodes.term | nodes.line | nodes.field | DirectiveNode):
            line = max(line, (node.line or 0) - isinstance(node, nodes.title))
        parts.append(f"<{tag}>" if tag else "")
        _add_all(node.children, None, line, parts)
        parts.append(f"</{tag}>" if tag else "")


def _target(node: nodes.Element, following: nodes.Node | None) -> TargetPart:
    is_bare = isinstance(node, nodes.target) and "refuri" not in node
    shares_next = is_bare and isinstance(following, nodes.target) and node.line and following.line == node.line + 1
    names = (*node["dupnames"], *node["names"])
    return TargetPart(names, node.get("refname"), _href(node), bool(node.get("anonymous")), bool(shares_next))


def _href(node: nodes.Element) -> str:
    return str(node.get("refuri") or "#" + (node["ids"] or [""])[0])


def _release(node: Any) -> None:
    """Frees a node at once, although its children and the document's tables refer to it."""
    if node["names"]:  # docutils returns to it if the name comes again
        node.children, node.parent, node.rawsource = [], None, ""
    else:
        vars(node).clear()
