"""Finds the files that a JavaScript project's imports name, as its bundler does."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from link_harvest.page.sources.scripts import Module
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import absolute

SCRIPT_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs")

_MAX_MODULES = 200


class Modules:
    def __init__(self, project: Path) -> None:
        self._project = project
        self.parsed = cache(_parse)

    def places(self, file: Path, name: str) -> list[Path]:
        """Returns where a module may be; nowhere if it is a package's, or has an alias that is not known."""
        if name.startswith(("./", "../")):
            return [absolute(file.parent / name)]
        if name.startswith("/"):
            return [absolute(self._project / name.lstrip("/"))]
        fitting = ((name.removeprefix(alias), place) for alias, place in self._aliases if name.startswith(alias))
        return [absolute(place + rest) for rest, place in fitting]

    def loaded_by(self, *files: Path) -> list[Path]:
        """Returns the scripts, then the project's own scripts and JSON files that they import, the nearest first."""
        found = dict.fromkeys(files)
        waiting = list(found)
        while waiting and len(found) < _MAX_MODULES:
            file = waiting.pop(0)
            for name in self.parsed(file).imports:
                if (module := next(self._files(file, name), None)) and module not in found:
                    found[module] = None
                    waiting.append(module)
        return list(found)

    def objects(self, file: Path) -> list[tuple[str, Settings]]:
        """Returns each object literal of a file, with the nearest key that it is written under."""
        return [(holder, Settings(values)) for holder, values in self.parsed(file).objects]

    def _files(self, file: Path, name: str) -> Iterator[Path]:
        for place in self.places(file, name):
            # TypeScript lets `a.js` name `a.ts`.
            stems = (str(place), str(place).removesuffix(".js"), f"{place}/index")
            names = [place, *(Path(stem + extension) for stem in stems for extension in SCRIPT_EXTENSIONS)]
            yield from (each for each in names if each.suffix in (*SCRIPT_EXTENSIONS, ".json") and text_of(each))

    @cached_property
    def _aliases(self) -> list[tuple[str, str]]:
        """The start of a name, and the start of the path that it stands for."""
        configs = (self._project / name for name in ("tsconfig.json", "jsconfig.json"))
        options = next((each for file in configs for _, each in self.objects(file) if "paths" in each), Settings())
        start, paths = self._project / options.text("baseUrl"), options.section("paths")
        return [
            (alias[:-1], f"{start}/{place[:-1]}")
            for alias in sorted(paths.values, key=len, reverse=True)
            for place in paths.texts(alias)
            if len(alias) > 1 and alias.endswith("*") and place.endswith("*")
        ]


def texts_in(value: object) -> Iterator[str]:
    """Yields the keys and the texts in a value, at any depth."""
    seen: set[int] = set()
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            yield each
        elif isinstance(each, dict | list | tuple) and id(each) not in seen:
            seen.add(id(each))
            waiting += [*each, *each.values()] if isinstance(each, dict) else each


def _parse(file: Path) -> Module:
    return Module(text_of(file), is_json=file.suffix == ".json")
