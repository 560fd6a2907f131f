"""Reads what Antora's playbooks say of a component, and resolves the attributes that YAML files set."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings, read_optional
from link_harvest.sites.paths import absolute, is_within

PLAYBOOK_NAME = lazy_pattern(r".*(?:playbook|site).*\.ya?ml")
NOTHING = ("~", "null", "false")  # as YAML's scalars, which are all read as text

_MAX_VALUE_CHARS = 20_000


class Playbook(NamedTuple):
    file: Path
    settings: Settings

    @property
    def sources(self) -> list[Settings]:
        return self.settings.section("content").sections("sources")

    @property
    def has_extensions(self) -> bool:
        return bool(self.settings.section("antora").get("extensions"))

    @property
    def is_all_here(self) -> bool:
        """Whether it takes content only from the working tree."""
        branches = self.settings.section("content").texts("branches")
        is_local = all(
            self._directory(each) and (each.texts("branches") or branches) == ["HEAD"] for each in self.sources
        )
        return is_local and not self.has_extensions

    def takes(self, component: Path) -> bool:
        for source in self.sources:
            if (directory := self._directory(source)) and is_within(component, directory):
                starts = ",".join(source.texts("start_paths") or [source.text("start_path")]).split(",")
                if any(fnmatchcase(str(component), str(directory / start.strip(" /"))) for start in starts):
                    return True
        return False

    def _directory(self, source: Settings) -> Path | None:
        url = source.text("url")
        return absolute(self.file.parent / url) if url and ":" not in url else None


def read_playbooks(files: Iterable[Path]) -> Iterator[Playbook]:
    """Yields those of the files that are playbooks, the one with the usual name first."""
    for file in sorted(files, key=lambda each: (each.name != "antora-playbook.yml", len(each.parts), each)):
        if (playbook := Playbook(file, read_optional(file))).sources:
            yield playbook


def with_attributes(attributes: dict[str, str], settings: Settings) -> dict[str, str]:
    """Adds a file's `asciidoc.attributes`. Only a value that ends in `@` gives way to a later one."""
    merged = dict(attributes)

    def value_of(reference: re.Match[str]) -> str:
        value = merged.get(reference[1], reference[0]).removesuffix("@")
        return value if len(value) * reference.string.count("{") < _MAX_VALUE_CHARS else reference[0]

    for name, value in settings.section("asciidoc", "attributes").values.items():
        if isinstance(value, str) and attributes.get(name, "@").endswith("@"):
            merged.pop(name, None)
            merged |= {} if value in NOTHING else {name: re.sub(r"\{(\w[\w-]*+)\}", value_of, value)}
    return merged
