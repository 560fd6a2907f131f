"""Marks the records that a page's author told checkers to ignore."""

import re

from turbohtml import Document, TokenType, tokenize

from link_harvest.page.html.parsing import elements_within
from link_harvest.page.html.references import References

_ATTRIBUTES = "[data-link-harvest-ignore], [data-proofer-ignore]"
_COMMENT = re.compile(r"\s*link-harvest-ignore(?![\w-])", re.IGNORECASE)  # a reason may follow
_URL_ATTRIBUTES = ("href", "xlink:href", "src", "srcset", "data", "action", "cite")


def mark_ignored(body: bytes | str, tree: Document, references: References) -> None:
    encoding = (tree.encoding or "").lower()
    if isinstance(body, str):
        source = body
    else:  # only ASCII and line ends matter here
        source = body.decode(encoding if encoding.startswith("utf-16") else "latin-1", "replace")
    if "-ignore" not in source and "-IGNORE" not in source:
        return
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
