"""Reads generators' config files without running them. A value that only running would give is `COMPUTED`."""

import ast
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from link_harvest.page.markdown.front_matter import load_yaml
from link_harvest.text.files import read_text

COMPUTED = object()

_CLOSING = {"{": "}", "[": "]", "(": ")"}


class Settings:
    """A mapping from a config file or front matter. Keys ignore case, and a value of the wrong type is absent."""

    def __init__(self, values: object = None) -> None:
        self.values: dict[str, Any] = (
            {str(key): each for key, each in values.items()} if isinstance(values, dict) else {}
        )
        self._by_lower_case = {key.lower(): value for key, value in self.values.items()}

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._by_lower_case

    def get(self, key: str) -> Any:
        return self._by_lower_case.get(key.lower())

    def text(self, key: str, default: str = "") -> str:
        value = self.get(key)
        return value if isinstance(value, str) else default

    def texts(self, key: str) -> list[str]:
        """Returns a list of strings, or one string as a list."""
        value = self.get(key)
        return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]

    def flag(self, key: str, default: bool = False) -> bool:
        return str(self.get(key)).lower() in ("true", "yes", "on") if key in self else default

    def section(self, *keys: str) -> "Settings":
        return Settings(self.get(keys[0])).section(*keys[1:]) if keys else self

    def sections(self, key: str) -> list["Settings"]:
        value = self.get(key)
        return [Settings(each) for each in value] if isinstance(value, list) else []

    def named_sections(self, key: str) -> dict[str, "Settings"]:
        """Returns the entries of a mapping, or of a list of names and mappings such as MkDocs' `plugins`."""
        value = self.get(key)
        entries = [
            {each: None} if isinstance(each, str) else each for each in (value if isinstance(value, list) else [value])
        ]
        return {name: Settings(options) for each in entries for name, options in Settings(each).values.items()}


def read_data(file: Path) -> Any:
    """Reads YAML, TOML or JSON by its extension. Raises `ValueError` for bad syntax."""
    text = read_text(file, "the config file")
    return {".toml": tomllib.loads, ".json": json.loads}.get(file.suffix, load_yaml)(text)


def read_python(file: Path) -> Settings:
    """Reads a module's assignments. Items that are added to a list later, on whatever condition, count as in it."""
    values: dict[str, Any] = {}

    def extend(name: str, more: Any) -> None:
        known = values.get(name)
        values[name] = (known if isinstance(known, list) else [COMPUTED]) + (more if isinstance(more, list) else [more])

    try:
        module = ast.parse(read_text(file, "the config file"))
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from None
    for node in ast.walk(module):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                values.setdefault(name, _python_value(value))
            case ast.AugAssign(ast.Name(name), _, value):
                extend(name, _python_value(value))
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value]):
                extend(name, _python_value(value))
    return Settings(values)


def _python_value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items):
            return list(map(_python_value, items))
        case ast.Dict(keys, items):
            return {str(_python_value(key)): _python_value(item) for key, item in zip(keys, items, strict=True)}
    return COMPUTED


class _Token(NamedTuple):
    kind: str  # "string", "word", or the opening bracket of a group
    text: str = ""
    items: tuple[list["_Token"], ...] = ()  # a group's tokens, split at its commas


class Script:
    """The object literals of a JavaScript or TypeScript file, wherever in it they stand."""

    def __init__(self, file: Path | None) -> None:
        self.text = read_text(file, "the config file") if file else ""
        self.objects: list[tuple[str, Settings]] = []  # each with the key or variable that holds it, inner ones first
        self._constants: dict[str, Any] = {}
        for item in _group(_tokens(self.text), "(").items:
            self._value(item, "")

    def outermost(self, key: str) -> Settings:
        """Returns the last object with that key that is no property of another: the config itself."""
        return next((each for holder, each in reversed(self.objects) if not holder and key in each), Settings())

    def _value(self, tokens: list[_Token], holder: str) -> Any:
        values = []
        for index, token in enumerate(tokens):
            values.append(self._token_value(token, holder))
            match tokens[max(index - 3, 0) : index + 2]:
                case [_Token("word", "const"), _Token("word", name), _Token("word", "="), _, *rest]:
                    if not rest or rest[0].text == ";" or rest[0].text.isidentifier():
                        self._constants[name] = values[-1]
        is_annotated = len(tokens) > 2 and tokens[1].text in ("satisfies", "as")
        return values[0] if len(values) == 1 or is_annotated else COMPUTED

    def _token_value(self, token: _Token, holder: str) -> Any:
        if token.kind == "string":
            return token.text
        if token.kind == "word":
            return {"true": True, "false": False}.get(token.text, self._constants.get(token.text, COMPUTED))
        if token.kind == "{":
            return self._object(token, holder)
        values = [self._value(item, holder) for item in token.items if item]
        return values if token.kind == "[" else values[0] if len(values) == 1 else COMPUTED

    def _object(self, group: _Token, holder: str) -> dict[str, Any]:
        values = {}
        for item in filter(None, group.items):
            name = item[0].text
            if len(item) > 2 and item[1] == _Token("word", ":"):
                values[name] = self._value(item[2:], name)
            else:  # a shorthand property, a method, or a function's statements
                values[name] = self._value(item, holder)
        self.objects.append((holder, Settings(values)))
        return values


def _tokens(text: str) -> Iterator[_Token]:
    from pygments.lexers.javascript import JavascriptLexer
    from pygments.token import Comment, String

    template: str | None = None
    for kind, value in JavascriptLexer().get_tokens(text):
        if value == "`" and kind is String.Backtick:
            if template is not None:
                yield _Token("word" if "${" in template else "string", template)
            template = "" if template is None else None
        elif template is not None:
            template += value
        elif kind in (String.Single, String.Double):
            yield _Token("string", re.sub(r"\\(.)", r"\1", value[1:-1]))
        elif kind.parent is not Comment and kind is not Comment and value.strip():
            yield _Token("word", value)


def _group(tokens: Iterator[_Token], opening: str) -> _Token:
    items: list[list[_Token]] = [[]]
    for token in tokens:
        sign = token.text if token.kind == "word" else ""
        if sign == _CLOSING[opening]:
            break
        if sign == ",":
            items.append([])
        else:
            items[-1].append(_group(tokens, sign) if sign in _CLOSING else token)
    return _Token(opening, items=tuple(items))
