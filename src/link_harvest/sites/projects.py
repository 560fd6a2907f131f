"""Finds the generators' projects in a repository, and the one that a file belongs to."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from link_harvest.errors import InputError
from link_harvest.model.profile import SourceRules
from link_harvest.sites.generators import GENERATORS, OTHER_GENERATORS
from link_harvest.sites.generators.base import LOCALE, Generator
from link_harvest.sites.generators.custom import Custom
from link_harvest.sites.paths import Listings, is_within, original_of
from link_harvest.text.files import git_top

log = logging.getLogger(__name__)

_SITE_DIRECTORIES = ("website", "site", "docs", "doc", "documentation", "www", "web")
_ORIGINAL_LOCALE = "en"
_UNREADABLE = (ValueError, OSError, InputError, RecursionError, re.error)


class Projects:
    """If `rules` names a generator that has no config file here, it builds `folder`."""

    def __init__(self, root: Path, rules: SourceRules, folder: Path, listings: Listings) -> None:
        self._root = root
        self._chosen = rules.generator
        self._classes = [each for each in GENERATORS if rules.generator in (None, each.name)]
        self._folder = folder
        self._top = git_top(root)
        self._listings = listings
        self._custom: list[Generator] = [Custom(self._top or root, each, listings) for each in rules.profiles]
        self._unreadable: set[Path] = set()
        self._in = cache(self._find_in)
        self._at_root = cache(lambda index: self._classes[index](root, None, listings))
        self._contents_around = cache(self._find_contents_around)
        self.near = cache(self._find_near)
        self.builder_of = cache(self._find_builder)

    def unknown_contents(self, directories: Iterable[Path]) -> list[Path]:
        """Returns the content directories that hold any of those given, also of generators whose rules are unknown."""
        if self._chosen == "github":
            return []
        return sorted({content for directory in directories for content in self._contents_around(directory)})

    def parents(self, directory: Path) -> Iterator[Path]:
        """Yields the directory and those above it: to git's top level, or to a little above the root."""
        limit = self._top or self._root.parent.parent
        return (each for each in (directory, *directory.parents) if is_within(each, limit))

    def _find_builder(self, file: Path) -> Generator | None:
        claiming = (self._at_root(index) for index, kind in enumerate(self._classes) if kind.may_claim(file))
        return next((each for group in (self.near(file.parent), claiming) for each in group if each.builds(file)), None)

    def _find_contents_around(self, directory: Path) -> list[Path]:
        known = [content for project in self.near(directory) for content in project.content]
        for parent in self.parents(directory):
            names = self._listings.names_in(parent)
            known += [parent / content for name, content in OTHER_GENERATORS.items() if name in names]
            known += [config.parent for config in self._unreadable if is_within(config, parent)]
        return [content for content in known if is_within(directory, content)]

    def _find_near(self, directory: Path) -> list[Generator]:
        """Finds the projects whose config is in a directory above, or beside one: `website/` may build `../docs`."""
        parents = list(self.parents(directory))
        siblings = [
            parent / name for parent in parents for name in _SITE_DIRECTORIES if name in self._listings.names_in(parent)
        ]
        siblings += [each / "source" for each in siblings if "source" in self._listings.names_in(each)]  # Sphinx's
        if self._root in parents:
            siblings += self._below_root
        found = [project for place in dict.fromkeys((*parents, *siblings)) for project in self._in(place)]
        return self._custom + (found or self._named)

    @cached_property
    def _named(self) -> list[Generator]:
        if self._chosen in (None, "github"):
            return []
        is_content = self._folder.name == self._classes[0].default_content
        return [self._classes[0](self._folder.parent if is_content else self._folder, None, self._listings)]

    @cached_property
    def _below_root(self) -> list[Path]:
        places = (self._root / name for name in sorted(self._listings.names_in(self._root)))
        return [place for place in places if self._in(place)]

    def _find_in(self, directory: Path) -> list[Generator]:
        configs = {kind: config for kind in self._classes if (config := kind.find_config(directory, self._listings))}
        original = directory.parent / _ORIGINAL_LOCALE
        is_translation = LOCALE.fullmatch(directory.name) and directory != original
        originals = self._in(original) if is_translation and self._listings.names_in(original) else []
        # A script builds `docs/de` with the config of `docs/en`, or with one like it, and fills its gaps from there.
        for each in originals:
            if each.home != original and is_within(each.home, original) and type(each) not in configs:
                has_content = self._listings.names_in(directory / each.home.relative_to(original))
                if has_content and (config := each.find_config(original, self._listings)):
                    configs[type(each)] = config
        projects = list(filter(None, (self._open(kind, directory, config) for kind, config in configs.items())))
        for kind in configs:
            for further in self._further(kind, directory):
                projects += [] if any(each.builds(further.home / "index.md") for each in projects) else [further]
        for project, each in ((project, each) for project in projects for each in originals):
            if type(project) is type(each) and (each.preprocessed or configs[type(each)].parent == original):
                project.fallbacks[project.home] = each.home
                project.host = project.host if project.base != each.base else None
        return projects

    def _further(self, kind: type[Generator], directory: Path) -> Iterator[Generator]:
        for config in kind.further_configs(directory, self._listings):
            with suppress(*_UNREADABLE):  # it may be only a part of a config
                if self._listings.names_in((project := kind(directory, config, self._listings)).home):
                    yield project

    def _open(self, kind: type[Generator], directory: Path, config: Path) -> Generator | None:
        try:
            return kind(directory, config, self._listings)
        except _UNREADABLE as error:
            log.warning("Cannot read %s (%s), so links that need it are not judged.", original_of(config), error)
            self._unreadable.add(config)
            return None
