"""Reads generators' config files without running them. A value that only running would give is `COMPUTED`."""

import ast
import json
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from link_harvest.errors import InputError
from link_harvest.page.markdown.front_matter import load_yaml
from link_harvest.page.sources.scripts import COMPUTED, Module
from link_harvest.text.files import read_text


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


def read_optional(file: Path) -> Settings:
    """Reads a data file that only adds to what is known. One that is missing or faulty says nothing."""
    with suppress(ValueError, OSError, InputError, RecursionError):
        return Settings(read_data(file) if file.is_file() else None)
    return Settings()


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


class Script:
    """The object literals of a JavaScript or TypeScript file, wherever in it they stand."""

    def __init__(self, file: Path | None) -> None:
        self.text = read_text(file, "the config file") if file else ""
        objects = Module(self.text).objects if file else []
        # Each with the nearest key that it is written under, inner ones first.
        self.objects = [(holder, Settings(values)) for holder, values in objects]

    def outermost(self, key: str) -> Settings:
        """Returns the last object with that key that is no property of another: the config itself."""
        return next((each for holder, each in reversed(self.objects) if not holder and key in each), Settings())
