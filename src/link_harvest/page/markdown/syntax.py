"""Sets markdown-it up to read a dialect, to keep destinations as written and to lose no link."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin
from mdit_py_plugins.gfm_autolink._match import match_http

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_MARKDOWN_TOKENS, MAX_PAGE_LINKS
from link_harvest.model.sources import Dialect
from link_harvest.page.markdown.extensions import add_extensions, add_math, add_myst_comments, add_undefined_references
from link_harvest.phrases import Phrase

# The parser recurses, and drops what is nested deeper than its limit. Just short of that we flatten instead.
_BLOCK_NESTING = 120
_INLINE_NESTING = 20
_IGNORE_MARK = "link-harvest-ignore"
_SCHEME_BEFORE = re.compile(r"(?<![A-Za-z])https?\Z")
_FOOTNOTE_MARK = re.compile(r"\[\^([^\s\[\]]+)\]")


class MarkdownTokens:
    """One file's tokens. Inline text is parsed when it is needed, so a long file's is never all in memory."""

    def __init__(self, text: str, dialect: Dialect, max_links: int) -> None:
        self._max_tokens = MAX_MARKDOWN_TOKENS * max(max_links, MAX_PAGE_LINKS) // MAX_PAGE_LINKS
        self._definitions: dict[str, Any] = {}
        self.blocks: list[Token] = _BoundedTokens(self._max_tokens)
        # The parser keeps five numbers for each line, and each bar of a table costs at least two tokens.
        if max(text.count("\n"), 2 * text.count("|")) > self._max_tokens:
            raise _too_large()
        parser = _parser(_BLOCK_NESTING, dialect)
        parser.block.parse(text, parser, self._definitions, self.blocks)
        self._ignored_labels = self._labels_after_ignore_comment() if _IGNORE_MARK in text else set()

    def _labels_after_ignore_comment(self) -> set[str]:
        """Returns the labels whose definition follows the comment, which then holds for each of their uses."""
        comments = (block for block in self.blocks if block.type == "html_block" and _IGNORE_MARK in block.content)
        lines = {block.map[1] for block in comments if block.map}
        return {label for label, each in self._definitions.get("references", {}).items() if each["map"][0] in lines}

    def spans(self, block: Token, dialect: Dialect) -> Iterator[tuple[Token, int]]:
        """The tokens of an inline block, each with its line from 0. That is exact for links, images and tags."""
        parser = _parser(_INLINE_NESTING, dialect)
        room = self._max_tokens - len(self.blocks)
        tokens: list[Token] = _BoundedTokens(room) if len(block.content) > room // 2 else []  # which is faster
        state = _OffsetState(block.content, parser, self._definitions, tokens)
        parser.inline.tokenize(state)
        for rule in parser.inline.ruler2.getRules(""):
            rule(state)
        line, counted = block.map[0] if block.map else 0, 0
        for token in state.tokens:
            if (offset := token.meta.get("offset", 0)) > counted:
                line, counted = line + block.content.count("\n", counted, offset), offset
            if self._ignored_labels and token.meta.get("label") in self._ignored_labels:
                token.attrs[f"data-{_IGNORE_MARK}"] = ""
            yield token, line


class _BoundedTokens(list[Token]):
    """A token takes hundreds of bytes, and a table has three for each cell, so its size in bytes bounds nothing."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def append(self, token: Token) -> None:
        if len(self) >= self._limit:
            raise _too_large()
        super().append(token)


def _too_large() -> PageTooLargeError:
    return PageTooLargeError(
        "The Markdown has too many lines, blocks or table cells.", Phrase("Split it, or raise {--max-page-links}.")
    )


class _OffsetState(StateInline):
    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = super().push(ttype, tag, nesting)
        if ttype in ("link_open", "image", "html_inline"):
            token.meta["offset"] = self.pos
        return token


class _MarkdownParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        """The URL parser escapes the rest as a renderer would, but it would take a backslash for a slash."""
        return url.replace("\\", "%5C")

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def _parser(nesting: int, dialect: Dialect) -> MarkdownIt:
    parser = _MarkdownParser("commonmark", {"maxNesting": nesting, "store_labels": True})
    parser.enable(["table", "strikethrough"])
    stops = parser.inline.terminator_re.pattern
    parser.use(footnote_plugin, inline=False, move_to_end=False).use(gfm_autolink_plugin)
    parser.inline.terminator_re = re.compile(rf"{stops}|www\.")  # the plugin would stop at every "w"
    parser.inline.ruler.push("bare_url_after_punctuation", _bare_url_after_punctuation)
    parser.inline.ruler.at("footnote_ref", _footnote_mark)
    parser.block.ruler.before("table", "flatten", _flatten)
    add_math(parser)
    add_extensions(parser, dialect.extensions)
    if dialect.generator == "sphinx":
        add_myst_comments(parser)
    if dialect.undefined_references:
        add_undefined_references(parser)
    return parser


def _flatten(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= _BLOCK_NESTING - 4 and paragraph(state, start, end, silent)


def _footnote_mark(state: StateInline, silent: bool) -> bool:
    """Matches `[^label]`. The plugin's own rule takes quadratic time on marks that never close."""
    mark = _FOOTNOTE_MARK.match(state.src, state.pos, state.posMax)
    if not mark or f":{mark[1]}" not in state.env.get("footnotes", {}).get("refs", ()):
        return False
    if not silent:
        state.push("footnote_mark", "sup", 0).content = mark[1]
    state.pos = mark.end()
    return True


def _bare_url_after_punctuation(state: StateInline, silent: bool) -> bool:
    """GitHub also links a URL that follows a quote, a colon, a tag or CJK text. The plugin wants a space before it."""
    if silent or state.linkLevel > 0 or not state.src.startswith("://", state.pos):
        return False
    scheme = _SCHEME_BEFORE.search(state.pending[-6:])
    found = scheme and match_http(state.src, state.pos - len(scheme[0]), state.posMax)
    if not scheme or not found:
        return False
    state.pending = state.pending[: -len(scheme[0])]
    link = state.push("link_open", "a", 1)
    link.attrs, link.info = {"href": state.md.normalizeLink(found[0])}, "auto"
    state.push("text", "", 0).content = found[0]
    state.push("link_close", "a", -1)
    state.pos += found[1] - len(scheme[0])
    return True
