"""What generators that are configured in JavaScript share: a config in several files, and values that it computes."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.page.sources.scripts import COMPUTED, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.modules import Modules
from link_harvest.sites.paths import is_within, page_stem

_BRACES = lazy_pattern(r"\{([^{}]*)\}")


class Scripted(Generator):
    computes_paths = False  # whether a value that only running gives may move pages, which then keep their last name

    def setting(self, settings: Settings, key: str, default: str = "") -> str:
        """Returns a text that decides where pages are."""
        self.computes_paths |= settings.get(key) is COMPUTED
        return settings.text(key, default)

    def read_modules(self, *starts: Path) -> dict[Path, Module]:
        """Parses the files, and then those of the project's own scripts that they import."""
        modules = Modules(self.project)
        own = (file for file in modules.loaded_by(*starts) if is_within(file, self.project))
        return {file: modules.parsed(file) for file in own if file.suffix != ".json"}

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        found = super().checked(file, link, found)
        if found.path is None or link.role in INCLUDE_ROLES:
            return found
        if found.exists:
            # The ids of a page that a script or a template makes are not read.
            is_unread = link.fragment and found.path in self._unread_pages
            return unjudged("generated") if is_unread else found
        may_have_moved = self.computes_paths and link.role != "nav" and not self.starts_at_own_file(file, link)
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


def _last_name(path: str) -> str:
    return page_stem(Path(posixpath.normpath("/" + path))).name
