"""Finds the permalink of an Eleventy template, in its front matter or in the data that it inherits."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from glob import escape
from pathlib import Path
from typing import Any, NamedTuple

from link_harvest.page.markdown.front_matter import parse_front_matter
from link_harvest.page.sources.scripts import COMPUTED, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings, read_optional
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import is_within

_SCRIPTS = (".js", ".cjs", ".mjs", ".ts")
_DATA = (".json", ".yaml", ".yml")
_ENDINGS = (*(f".11tydata{each}" for each in (*_SCRIPTS, *_DATA)), *_DATA)  # the first counts most
_SCRIPT_MATTER = lazy_pattern(r"---(js|json|javascript|node)[ \t]*\r?\n(.*?)\n---", re.DOTALL)
_OUTPUT = lazy_pattern(r"\{\{([^{}]*)\}\}")
_DATE = lazy_pattern(r"^.*?\d{4}-\d\d-\d\d-")
# Slug functions differ on any other text.
_PLAIN_WORDS = lazy_pattern(r"[A-Za-z0-9][a-z0-9]*(?:[ -][A-Za-z0-9][a-z0-9]*)*")
_MAX_LAYOUTS = 10


class PageData(NamedTuple):
    permalink: Any  # a template, False for no page, `COMPUTED`, or None for the usual path
    values: dict[str, Any]


class DataCascade:
    def __init__(self, home: Path, data: Path, layouts: Path, added: list[list[Any]]) -> None:
        """`added` has the name and the value of each global that the config sets."""
        self._home, self._layouts = home, layouts
        self._in = cache(_read_values)
        self._beside = cache(self._read_beside)
        self._global = {each[0]: each[-1] for each in added if isinstance(each[0], str)}
        for file in (
            data / f"{name}{end}" for name in ("permalink", "eleventyComputed") for end in (*_SCRIPTS, *_DATA)
        ):
            if file.is_file():
                self._global[file.stem] = self._in(file) if file.stem == "eleventyComputed" else COMPUTED
        if "eleventyComputed.permalink" in self._global:
            self._global["eleventyComputed"] = {"permalink": COMPUTED}

    def of(self, file: Path, matter: Settings) -> PageData:
        directories = (each for each in file.parents if is_within(each, self._home))
        stem = file.with_suffix("")
        layers = [
            matter.values or self._in(file),
            self._beside(stem.with_suffix("") if stem.suffix == ".11ty" else stem),
        ]
        layers += [self._beside(each / each.name) for each in directories]
        layers += [*self._layouts_of([*layers, self._global]), self._global]
        values = {key: value for layer in reversed(layers) for key, value in layer.items()}
        computed = {
            key: value
            for layer in reversed(layers)
            for key, value in Settings(layer.get("eleventyComputed")).values.items()
        }
        permalink = COMPUTED if values.get("eleventyComputed") is COMPUTED else (values | computed).get("permalink")
        if not isinstance(permalink, str | bool | None):
            permalink = COMPUTED
        return PageData(False if permalink == "false" else permalink, values | dict.fromkeys(computed, COMPUTED))

    def _read_beside(self, stem: Path) -> dict[str, Any]:
        return {key: value for end in reversed(_ENDINGS) for key, value in self._in(Path(f"{stem}{end}")).items()}

    def _layouts_of(self, layers: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        name = next((layer["layout"] for layer in layers if "layout" in layer), None)
        for _ in range(_MAX_LAYOUTS):
            files = (Path(f"{self._layouts}/{name}{end}") for end in ("", ".njk", ".liquid", ".html", ".webc"))
            if not (isinstance(name, str) and (values := next(filter(None, map(self._in, files)), None))):
                return
            yield values
            name = values.get("layout")


def _read_values(file: Path) -> dict[str, Any]:
    """Reads a data file, the data of a template that is a script, or a template's front matter."""
    text = text_of(file)
    if file.suffix in _DATA:
        return read_optional(file).values
    if matter := _SCRIPT_MATTER.match(text):
        text = "export default " * matter[2].lstrip().startswith("{") + matter[2]
    elif file.suffix not in (*_SCRIPTS, ".jsx", ".tsx"):
        return Settings(parse_front_matter(text)).values
    if "permalink" not in text and "pagination" not in text:
        return {}
    with suppress(RecursionError):
        module = Module(text)
        if "pagination" not in text and module.passes_on("permalink"):  # as the recipe for drafts does
            return {}
        objects = [each for _, each in module.objects if each.keys() & {"permalink", "pagination", "eleventyComputed"}]
        if objects and text.count("permalink") <= 1:
            return objects[-1]
    return {"eleventyComputed": COMPUTED} if "eleventyComputed" in text else {"permalink": COMPUTED}


def filled_permalink(template: str, name: str, values: dict[str, Any]) -> tuple[str, bool]:
    """Returns the path, or a glob if a part is not known. `name` is the template's, less its extension."""
    directory, stem = posixpath.split(name)
    stem = _DATE.sub("", stem)
    known = values | {
        "page.fileSlug": _DATE.sub("", posixpath.basename(directory)) if stem == "index" else stem,
        "page.filePathStem": posixpath.join("/", directory, stem),
    }
    start, has_logic, _ = template.strip().partition("{%")
    parts: list[str | None] = [
        _value(part, known) if index % 2 else part for index, part in enumerate(_OUTPUT.split(start))
    ]
    parts += [None] * bool(has_logic)
    is_known = None not in parts
    path = "".join("*" if part is None else part if is_known else escape(part) for part in parts)
    path = re.sub("/+", "/", "/" + path.removeprefix("./"))
    return path if is_known else path.removesuffix("index.html").rstrip("/") + "*", is_known


def _value(expression: str, known: dict[str, Any]) -> str | None:
    name, *filters = (each.strip() for each in expression.split("|"))
    value = known.get(name)
    if not isinstance(value, str) or "{" in value or name == "date":
        return None
    if filters in (["slug"], ["slugify"]) and _PLAIN_WORDS.fullmatch(value):
        return value.lower().replace(" ", "-")
    return None if filters else value
