"""What generators that are configured in JavaScript share: a config in several files, and values that it computes."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.page.sources.scripts import COMPUTED, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.paths import absolute, is_within, page_stem

SCRIPT_EXTENSIONS = (".js", ".ts", ".mjs", ".mts", ".cjs")

_BRACES = lazy_pattern(r"\{([^{}]*)\}")
_MAX_MODULES = 200


class Scripted(Generator):
    computes_paths = False  # whether a value that only running gives may move pages, which then keep their last name

    def setting(self, settings: Settings, key: str, default: str = "") -> str:
        """Returns a text that decides where pages are."""
        self.computes_paths |= settings.get(key) is COMPUTED
        return settings.text(key, default)

    def read_modules(self, *starts: Path) -> dict[Path, Module]:
        """Parses the files, and then those of the project's own scripts that they import."""
        modules: dict[Path, Module] = {}
        waiting = list(starts)
        while waiting and len(modules) < _MAX_MODULES:
            file = waiting.pop(0)
            if file not in modules and is_within(file, self.project):
                modules[file] = Module(text_of(file))
                names = (name for name in modules[file].imports if name.startswith("."))
                waiting += filter(None, (_script_at(absolute(file.parent / name)) for name in names))
        return modules

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        found = super().checked(file, link, found)
        if found.path is None or link.role in INCLUDE_ROLES:
            return found
        if found.exists:
            # The ids of a page that a script or a template makes are not read.
            is_unread = link.fragment and found.path in self._unread_pages
            return unjudged("generated") if is_unread else found
        may_have_moved = self.computes_paths and link.role != "nav" and not self.starts_at_own_file(link)
        return unjudged("setting") if may_have_moved and _last_name(link.path) in self._last_names else found

    @cached_property
    def _unread_pages(self) -> set[Path]:
        return {file for file in self.pages.values() if not self.builds(file)}

    @cached_property
    def _last_names(self) -> set[str]:
        copied = (file.name for _, directory in self.static for file in files_in(directory))
        return {"", *map(_last_name, self.pages), *copied}


def as_ignore_patterns(globs: Iterable[str]) -> Iterator[str]:
    """Writes Node's globs as in .gitignore, one for each choice in the first braces. Any further ones match all."""
    for glob in globs:
        start, *rest = _BRACES.split("/" + glob.removeprefix("./").lstrip("/"), maxsplit=1)
        choices = rest[0].split(",") if rest else [""]
        yield from (start + choice.strip() + _BRACES.sub("*", "".join(rest[1:])) for choice in choices)


def _script_at(path: Path) -> Path | None:
    """A module's name may lack its extension, or end in `.js` for a TypeScript file."""
    stem = path.with_suffix("") if path.suffix in SCRIPT_EXTENSIONS else path
    names = (f"{each}{extension}" for each in (stem, stem / "index") for extension in SCRIPT_EXTENSIONS)
    return next((Path(name) for name in names if os.path.isfile(name)), None)  # noqa: PTH113 (this never raises)


def _last_name(path: str) -> str:
    return page_stem(Path(posixpath.normpath("/" + path))).name
