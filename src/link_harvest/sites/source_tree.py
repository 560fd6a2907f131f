"""Resolves the links in a tree of source files, each by the rules of the generator that builds it, or of GitHub."""

import logging
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec.structs import replace

from link_harvest import formats, urls
from link_harvest.errors import InputError
from link_harvest.model.sources import ROLES, Dialect
from link_harvest.page.sources.templates import PLACEHOLDER
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators import GENERATORS, OTHER_GENERATORS
from link_harvest.sites.generators.base import UNJUDGED, Generator, Link, Resolution, text_of
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.sites.walk import git_top

log = logging.getLogger(__name__)

_NAMES_A_HOST = lazy_pattern(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_PARTS = lazy_pattern(r"([^?#]*)[^#]*#?(.*)", re.DOTALL)
# Windows would take a backslash or a drive letter as the start of another drive or of a network share.
_NO_FILE_NAME = lazy_pattern(r"[\0\\]|^/*[A-Za-z]:")
_MAX_PATH_CHARS = 1000
_IMAGE_ATTRIBUTES = ("src", "srcset", "poster")
_SITE_DIRECTORIES = ("website", "site", "docs", "doc", "documentation", "www", "web")
_BRANCHES = ("main", "master", "develop", "dev", "gh-pages", "blob", "tree")
INDEX_NAMES = ("index", "_index", "readme")  # of the file that stands for its directory


class SourceTree:
    """The source files below `root`. `generator` overrides detection; with no config file, it builds `folder`."""

    def __init__(self, root: Path, generator: str | None = None, folder: Path | None = None) -> None:
        self.root = root
        self._chosen = generator
        self._classes = [each for each in GENERATORS if generator in (None, each.name)]
        self._folder = folder or root
        self._top = git_top(root)
        self._listings = Listings()
        self._projects_in = cache(self._find_projects)
        self._projects_for = cache(self._find_projects_for)
        self._contents_around = cache(self._find_contents_around)
        self._unreadable: set[Path] = set()
        self._default_project = cache(self._make_default_project)
        self._is_docsify_root = cache(self._has_docsify_home)
        self.generator_of = cache(self._generator_of)

    def dialect_of(self, file: Path) -> Dialect:
        if generator := self.generator_of(file):
            return generator.dialect
        dialect = Dialect(extensions=frozenset()) if self._chosen == "github" else Dialect.of_file(file.name)
        return replace(dialect, undefined_references=not self.other_generators([file]))

    def resolve(self, file: Path, href: str, attribute: str | None = "href", *, is_html: bool = False) -> Resolution:
        """Finds what a link in a file means. The file need not exist. `attribute` is that of the link's record."""
        role = next((each for each in ROLES if each == attribute), None)
        generator, written = self.generator_of(file), href.strip()
        href = generator.fill_variables(written) if generator else written
        if PLACEHOLDER.search(href):
            return UNJUDGED
        if "://" in href.partition("?")[0] or (not role and _NAMES_A_HOST.match(href)):
            return Resolution(None, url=urls.resolve_web(href) if href != written else None)
        path, fragment = (unquote(part, errors="replace") for part in _PARTS.findall(href)[0])
        if len(path) > _MAX_PATH_CHARS or _NO_FILE_NAME.search(path):
            return Resolution(None)
        link = Link(path, fragment, role, attribute in _IMAGE_ATTRIBUTES, is_html)
        return generator.resolve(file, link) if generator else self._resolve_on_github(file, link)

    def site_path(self, file: Path) -> str | None:
        """Returns the path of the file's page in the built site, without the site's base."""
        generator = self.generator_of(file)
        return next(iter(generator.site_paths(file)), None) if generator else None

    def former_site_path(self, former: Path, text: str) -> str | None:
        """Returns the path that the page of a file that is gone had, given its last text."""
        if generator := self.generator_of(former):
            generator.assume_front_matter(former, text)
        return self.site_path(former)

    def site_path_of_link(self, file: Path, href: str) -> str | None:
        """Returns the path in the built site, without its base, that a link names as a URL."""
        generator, path = self.generator_of(file), unquote(_PARTS.findall(href.strip())[0][0])
        return generator.site_path_of_link(file, Link(path)) if generator and path else None

    def would_find(self, file: Path, href: str, attribute: str | None, missing: Path, *, is_html: bool) -> bool:
        """Tells whether the file's generator would also look for the link's target at a path that is gone."""
        generator, path = self.generator_of(file), unquote(_PARTS.findall(href.strip())[0][0])
        link = Link(path, role=next((each for each in ROLES if each == attribute), None), is_html=is_html)
        return bool(generator and path and generator.builds(missing) and generator.would_find(file, link, missing))

    def docsify_root(self, file: Path) -> Path | None:
        """Returns the directory of the docsify site that the file is in. Its links start there."""
        return next(filter(self._is_docsify_root, reversed(list(self._parents(file.parent)))), None)

    def href_for(
        self, file: Path, target: Path, like: str, attribute: str | None = "href", *, is_html: bool = False
    ) -> str | None:
        """Returns a link from a file to another in the style of `like`, with its fragment; None if there is none."""
        old = re.split("[?#]", like)[0]
        generator = self.generator_of(file)
        spellings = list(
            dict.fromkeys(self._spellings(file, generator.linked_as(file, target) if generator else target, old))
        )
        # A `ref` that did not climb may have started from the content's top.
        spellings.sort(key=lambda new: (*_style_distance(old, new), attribute == "ref" and new[:3] == "../" != old[:3]))
        for path in spellings:
            href = quote(
                path, "/!$&'*+,;=@" + " " * (" " in old) + "".join(filter(lambda sign: not sign.isascii(), path))
            )
            found = self.resolve(file, href, attribute, is_html=is_html)
            if found.exists and found.path == target and path.startswith("/") == old.startswith("/"):
                return href + like[len(old) :]
        return None

    def other_generators(self, files: Iterable[Path]) -> list[Path]:
        """Returns the content directories that hold any of the files, of those that no generator's rules resolve."""
        if self._chosen == "github":
            return []
        directories = {file.parent for file in files if not self.generator_of(file) or file.suffix == ".html"}
        return sorted({content for directory in directories for content in self._contents_around(directory)})

    def _find_contents_around(self, directory: Path) -> list[Path]:
        known = [content for project in self._projects_for(directory) for content in project.content]
        for parent in self._parents(directory):
            names = self._listings.names_in(parent)
            known += [parent / content for name, content in OTHER_GENERATORS.items() if name in names]
            known += [config.parent for config in self._unreadable if is_within(config, parent)]
        return [content for content in known if is_within(directory, content)]

    def _has_docsify_home(self, directory: Path) -> bool:
        names = self._listings.names_in(directory)
        return "_sidebar.md" in names or ("index.html" in names and "docsify" in text_of(directory / "index.html"))

    def _generator_of(self, file: Path) -> Generator | None:
        projects = self._projects_for(file.parent) or self._default_project()
        return next((project for project in projects if project.builds(file)), None)

    def _make_default_project(self) -> list[Generator]:
        if len(self._classes) != 1:
            return []
        is_content = self._folder.name == self._classes[0].default_content
        return [self._classes[0](self._folder.parent if is_content else self._folder, None, self._listings)]

    def _parents(self, directory: Path) -> Iterator[Path]:
        """Yields the directory and those above it: to git's top level, or to a little above the root."""
        limit = self._top or self.root.parent.parent
        return (each for each in (directory, *directory.parents) if is_within(each, limit))

    def _find_projects_for(self, directory: Path) -> list[Generator]:
        """Finds the projects whose config is in a directory above, or beside one: `website/` may build `../docs`."""
        parents = list(self._parents(directory))
        siblings = [
            parent / name for parent in parents for name in _SITE_DIRECTORIES if name in self._listings.names_in(parent)
        ]
        if self.root in parents:
            siblings += self._projects_below_root
        return [project for place in dict.fromkeys((*parents, *siblings)) for project in self._projects_in(place)]

    @cached_property
    def _projects_below_root(self) -> list[Path]:
        places = (self.root / name for name in sorted(self._listings.names_in(self.root)))
        return [place for place in places if self._projects_in(place)]

    def _find_projects(self, directory: Path) -> list[Generator]:
        projects = []
        for generator in self._classes:
            if config := generator.find_config(directory, self._listings):
                try:
                    projects.append(generator(directory, config, self._listings))
                except (ValueError, InputError, RecursionError, re.error) as error:
                    log.warning("Cannot read %s (%s), so links that need it are not judged.", config, error)
                    self._unreadable.add(config)
        return projects

    def _resolve_on_github(self, file: Path, link: Link) -> Resolution:
        if link.role:
            return UNJUDGED
        target = (
            absolute((self.root if link.path.startswith("/") else file.parent) / link.path.lstrip("/"))
            if link.path
            else file
        )
        if link.path.startswith("/") or is_within(target, self.root) or self._top != self.root:
            return Resolution(target, self._listings.exists(target, self.root))
        # Above a repository's files are its branches, then its other pages, then other repositories.
        names = Path(os.path.relpath(target, self.root)).parts
        levels = names.count("..")
        is_branch = levels == 1 and len(names) > 2 and names[1] in _BRANCHES
        is_other_repository = levels > 2 and ("blob" in names or not link.extension)
        return UNJUDGED if is_branch or is_other_repository else Resolution(target)

    def _spellings(self, file: Path, target: Path, old: str) -> Iterator[str]:
        """Yields the paths that may lead to the target: as a file or a page, from here or from a root."""
        generator = self.generator_of(file)
        roots = [generator.content_of(target), generator.project] if generator else [self.root]
        relative = [Path(os.path.relpath(target, start)).as_posix() for start in (file.parent, *roots)]
        paths = [*relative, *("/" + path for path in relative[1:] if not path.startswith("../"))]
        if generator:
            paths += [target.name, *(f"@site/{path}" for path in relative[2:] if old.startswith("@site/"))]
            on_site = generator.site_paths(target)[:1] if generator.builds(target) else []
            on_site += [
                prefix + target.relative_to(directory).as_posix()
                for prefix, directory in generator.static
                if target.is_relative_to(directory)
            ]
            for path in on_site:
                paths += [generator.base + path[1:], path]
                paths += [posixpath.relpath(path, posixpath.dirname(own)) for own in generator.site_paths(file)[:1]]
        for path in paths:
            stem = posixpath.splitext(path)[0] if formats.format_by_extension(path) else path.rstrip("/")
            directory = posixpath.dirname(stem) if posixpath.basename(stem).lower() in INDEX_NAMES else stem
            for form in filter(None, (path, directory + "/", directory, stem, stem + ".html")):
                yield "./" + form if old.startswith("./") and not form.startswith(("/", ".")) else form


def page_stem(path: Path) -> Path:
    """Returns a page's path without what links may leave out: its extension, and an index file's name."""
    stem = path.with_suffix("") if formats.format_by_extension(path.name) else path
    return stem.parent if stem.name.lower() in INDEX_NAMES else stem


def _style_distance(old: str, new: str) -> tuple[bool, ...]:
    return (
        old.startswith("@") != new.startswith("@"),
        posixpath.splitext(old)[1].lower() != posixpath.splitext(new)[1].lower(),
        old.endswith("/") != new.endswith("/"),
    )
