"""Finds where MDX's tags, expressions and module statements end. That takes JavaScript's tokens, but not its grammar.

A parser such as tree-sitter must be told where the JavaScript ends, which is the very question here.
"""

from html import unescape
from typing import NamedTuple

from link_harvest.page.markdown.components import Attribute, Tag
from link_harvest.patterns import lazy_pattern

TAG_START = lazy_pattern(rb"<(/?)((?:[A-Za-z_\x80-\xff][\w.\x80-\xff-]*+(?=[\s/>{]))|(?=>))")

_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_TOKEN = lazy_pattern(rb"%b|<[<=]++|[{}()\[\]\"'`/<]|\n(?=[ \t]*+(?:\n|\Z))" % _COMMENT)
_STRING = lazy_pattern(rb"""(?s)"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'""")
_REGEX = lazy_pattern(rb"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,100}+\]){1,300}+/")
_TEMPLATE_TEXT = lazy_pattern(rb"(?s)(?:[^`\\$]++|\\.|\$(?!\{))*+")
_BEFORE_OPERAND = lazy_pattern(
    rb"(?:[^\w$\x80-\xff](?<!\+\+|--)|(?<![\w$.])(?:return|default|case|else|typeof|void|yield|await|in|of|do))\Z"
)
_LONGEST_KEYWORD = 8
_ATTRIBUTE = lazy_pattern(
    rb"""(?:\s++|%b)*+(?:(?P<close>/?\s*+>)|(?=\{)|(?P<name>[\w$:@.#\x80-\xff-]++)"""
    rb"""(?:\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+'|(?=\{)|[^\s"'<>{}`]++))?)""" % _COMMENT
)
_CHILD_TEXT = lazy_pattern(rb"[^<{]*+")
_LITERAL = lazy_pattern(rb"""\{\s*+(["'`])((?:(?!\1|\$\{)[^\\])*+)\1\s*+\}""")
_ONLY_COMMENTS = lazy_pattern(rb"\{(?:\s++|%b)++\}" % _COMMENT)
_MAX_SHOWN_BYTES = 200


class UnclosedError(Exception):
    """The text is no JavaScript or JSX after all."""


class Expression(NamedTuple):
    start: int
    text: str  # a string's value, else the source if that is short
    is_comment: bool = False


Part = Tag | Expression


class Scanner:
    """Each method takes the offset at which a construct starts, and returns the one after it."""

    def __init__(self, data: bytes, limit: int) -> None:
        self._data, self._limit = data, limit
        self.parts: list[Part] = []

    def part(self, start: int) -> int:
        """Reads a tag or an expression that stands in Markdown, and adds it to `parts` with the tags inside it."""
        if self._data.startswith(b"<", start):
            tag, end = self._tag(start)
            self.parts.append(tag)
            return end
        end = self._code(start + 1)
        if _ONLY_COMMENTS.fullmatch(self._data, start, end):
            self.parts.append(Expression(start, self._text(start + 1, end - 1).strip("/* "), is_comment=True))
        else:
            self.parts.append(Expression(start, self._value(start, end)[0]))
        return end

    def module(self, start: int) -> int:
        """Reads `import` and `export` statements, up to the first blank line at which they are complete."""
        return self._code(start, is_module=True)

    def _code(self, offset: int, *, is_module: bool = False) -> int:
        """Reads past the first bracket that has no partner."""
        data, limit = self._data, self._limit
        depth, wants_operand = 0, True  # then `/` starts a regular expression, and `<` an element
        ends_statement = False
        while token := _TOKEN.search(data, offset, limit):
            if before := data[offset : token.start()].rstrip():
                wants_operand = _BEFORE_OPERAND.search(before[-_LONGEST_KEYWORD:]) is not None
                ends_statement = before.endswith(b";")
            sign, (start, offset) = token[0], token.span()
            if sign == b"\n":
                if is_module and not depth and (ends_statement or not wants_operand):
                    return start
            elif sign in b"{([":
                depth, wants_operand = depth + 1, True
            elif sign in b"})]":
                if not depth:
                    if is_module or sign != b"}":
                        break
                    return offset
                depth, wants_operand = depth - 1, False
            elif not sign.startswith((b"//", b"/*")):
                end = self._operand(start) if sign in b"\"'`" or (wants_operand and len(sign) == 1) else None
                offset, wants_operand = end or offset, end is None
        if is_module and not depth and not token:
            return limit
        raise UnclosedError

    def _operand(self, start: int) -> int | None:
        sign = self._data[start : start + 1]
        if sign == b"`":
            return self._template(start + 1)
        if sign == b"<":
            return self._element(start)
        found = (_REGEX if sign == b"/" else _STRING).match(self._data, start, self._limit)
        if not found and sign != b"/":
            raise UnclosedError
        return found.end() if found else None

    def _template(self, offset: int) -> int:
        while text := _TEMPLATE_TEXT.match(self._data, offset, self._limit):
            if self._data.startswith(b"`", text.end(), self._limit):
                return text.end() + 1
            if not self._data.startswith(b"${", text.end(), self._limit):
                break
            offset = self._code(text.end() + 2)
        raise UnclosedError

    def _element(self, offset: int) -> int:
        """Reads an element with its children, whose text may hold quotes."""
        depth = 0
        while True:
            opened = None
            if self._data.startswith(b"{", offset):
                offset = self._code(offset + 1)
            else:
                tag, offset = self._tag(offset)
                depth += -1 if tag.is_end else not tag.is_empty
                opened = None if tag.is_end else tag
            text = _CHILD_TEXT.match(self._data, offset, self._limit) if depth > 0 else None
            if opened:
                label = "" if opened.is_empty or not text else " ".join(self._text(*text.span()).split())
                self.parts.append(opened._replace(is_empty=True, text=label))
            if not text:
                return offset
            offset = text.end()

    def _tag(self, start: int) -> tuple[Tag, int]:
        head = TAG_START.match(self._data, start, self._limit)
        attributes, offset = dict[str, Attribute](), head.end() if head else 0
        while head and (found := _ATTRIBUTE.match(self._data, offset, self._limit)):
            offset = found.end()
            if found["close"]:
                return Tag(start, self._text(*head.span(2)), attributes, bool(head[1]), found["close"] != b">"), offset
            value, is_literal = self._text(*found.span("value")) if found["value"] else "", True
            if not found["name"] or found["value"] == b"":
                offset = self._code(offset + 1)
                value, is_literal = self._value(found.end(), offset)
            else:
                value = unescape(value[1:-1] if value.startswith(("'", '"')) else value)
            if found["name"]:
                first = found.start("name")
                is_later = self._data.find(b"\n", start, first) >= 0
                attributes[self._text(*found.span("name"))] = Attribute(first if is_later else start, value, is_literal)
        raise UnclosedError

    def _value(self, start: int, end: int) -> tuple[str, bool]:
        if literal := _LITERAL.fullmatch(self._data, start, end):
            return self._text(*literal.span(2)), True
        is_short = end - start <= _MAX_SHOWN_BYTES and self._data.find(b"<", start, end) < 0
        return " ".join(self._text(start, end).split()) if is_short else "{…}", False

    def _text(self, start: int, end: int) -> str:
        return self._data[start:end].decode(errors="ignore")
