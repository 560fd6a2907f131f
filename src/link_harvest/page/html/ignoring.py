"""Marks the records that a page's author told checkers to ignore."""

import re

from turbohtml import Document, TokenType, tokenize

from link_harvest.page.html.parsing import elements_within
from link_harvest.page.html.references import References
from link_harvest.patterns import lazy_pattern

_ATTRIBUTES = "[data-link-harvest-ignore], [data-proofer-ignore]"
_MARK = "-(?:ignore|IGNORE)(?i:(?<=harvest-ignore)|(?<=proofer-ignore))"  # a page without it is not searched
_has_mark_text, _has_mark_bytes = re.compile(_MARK).search, re.compile(_MARK.encode()).search
_COMMENT = lazy_pattern(r"\s*link-harvest-ignore(?![\w-])", re.IGNORECASE)  # a reason may follow
_URL_ATTRIBUTES = ("href", "xlink:href", "src", "srcset", "data", "action", "cite")


def marked_source(body: bytes | str, tree: Document) -> str | None:
    """Returns the page's source if it may have a mark."""
    if isinstance(body, bytes) and (tree.encoding or "").lower().startswith("utf-16"):
        body = body.decode(tree.encoding or "", "replace")
    if not (_has_mark_text(body) if isinstance(body, str) else _has_mark_bytes(body)):
        return None
    return body if isinstance(body, str) else body.decode("latin-1")  # only ASCII and line ends matter here


def mark_ignored(source: str, tree: Document, references: References) -> None:
    inside, lines = elements_within(tree, _ATTRIBUTES), _ignored_lines(source)
    for element, record in zip(references.elements, references.records, strict=True):
        record.ignored = element in inside or element.source_line in lines


def _ignored_lines(source: str) -> set[int]:
    """A comment is for its own line if a URL stands there, and else for the next. A tree's comments have no lines."""
    comments, with_url = [], set()
    for token in tokenize(source):
        if token.type is TokenType.COMMENT and _COMMENT.match(text := token.data or ""):
            comments.append((token.line, token.line + text.count("\n")))
        elif token.type is TokenType.START_TAG and any(token.attr(name) is not None for name in _URL_ATTRIBUTES):
            with_url.add(token.line)
    return {next((line for line in (first, last) if line in with_url), last + 1) for first, last in comments}
