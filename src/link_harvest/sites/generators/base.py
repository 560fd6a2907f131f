"""The base class of documentation generators: sources become pages, and a link names a file or a path on the site."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple
from urllib.parse import unquote, urlsplit

from link_harvest.errors import InputError
from link_harvest.model.sources import Dialect, HeadingIdRule, MarkdownExtension, Role
from link_harvest.page.markdown.front_matter import parse_front_matter
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.names import PLACEHOLDER_SITE, quoted
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.sites.walk import GitIgnores, list_tree, matcher
from link_harvest.text.files import read_text
from link_harvest.text.redirects_file import RedirectRules, parse_redirects_file

_PLACEHOLDER = lazy_pattern(r":(\w+)")


class Link(NamedTuple):
    """A link that names no host."""

    path: str  # decoded, without query and fragment
    fragment: str = ""
    role: Role | None = None
    is_image: bool = False  # or another resource that the page loads
    is_html: bool = False  # written as raw HTML

    @property
    def extension(self) -> str:
        return posixpath.splitext(self.path)[1].lower()


class Resolution(NamedTuple):
    """The target of a link in a source file."""

    path: Path | None  # the file meant, or where it would be; None if the link names no file of the tree
    exists: bool = False  # whether the link reaches it
    judged: bool = True  # False if only a build can tell
    keeps_fragment: bool = True  # False if the fragment was a label, which is now looked up
    url: str | None = None  # on another host, if a variable of the config file stood for its start


UNJUDGED = Resolution(None, judged=False)


class Generator:
    """One site, as its generator would build it. A subclass declares the generator's rules."""

    name: ClassVar[str]
    config_files: ClassVar[tuple[str, ...]]  # from the project's directory; the first that exists counts
    default_content: ClassVar[str]
    page_extensions: tuple[str, ...] = (".md", ".markdown")
    markdown_extensions: ClassVar[tuple[MarkdownExtension, ...]] = ()
    heading_ids: HeadingIdRule = "github"
    adds_base = False  # whether it puts the site's base path before a link that starts with a slash
    adds_base_to_html = False  # the same for raw HTML and components

    def __init__(self, project: Path, config: Path | None, listings: Listings) -> None:
        """Raises `ValueError` for a config file that cannot be parsed. With none, all is at its default."""
        self.project = project
        self.listings = listings
        has_default = config is not None or (project / self.default_content).is_dir()
        self.content = [absolute(project / self.default_content) if has_default else project]
        self.static: list[tuple[str, Path]] = []  # a path on the site, and the directory that is copied to it
        self.base = "/"
        self.excluded: list[str] = []  # sources that are not built, as in .gitignore
        self.generated: list[str] = ["/sitemap.xml", "/404.html"]  # globs of site paths that have no source file
        self.exact_ids = True
        self.preprocessed = False
        self.reports_undefined_references = True
        self._front_matter: dict[Path, Settings] = {}
        self._relative: dict[Path, str] = {}
        self._ignores = GitIgnores(project)
        self.configure(config)

    def configure(self, config: Path | None) -> None:
        """Sets the attributes above from the config file."""
        raise NotImplementedError

    def site_paths(self, file: Path) -> list[str]:
        """Returns the paths of a source's page below the base, its own first; none if that is not known."""
        raise NotImplementedError

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        """Resolves a link that the generator rewrites. Returns None for one that it leaves to the browser."""
        return None

    def fill_variables(self, href: str) -> str:
        """Replaces the template variables whose values are in the config file."""
        return href

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        """Whether the link would reach a page that is gone, in a place other than the first where it is looked for."""
        return False

    def linked_as(self, file: Path, target: Path) -> Path:
        """Returns the name under which a link in the file reaches the target."""
        return target

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """Whether a plugin or theme may supply a target that the sources lack."""
        return False

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        names = listings.names_in(project)
        present = (project / name for name in cls.config_files if name.partition("/")[0] in names)
        return next(filter(os.path.exists, present), None)

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(
            generator=self.name,
            extensions=frozenset(self.markdown_extensions),
            heading_ids=self.heading_ids,
            exact_ids=self.exact_ids,
            preprocessed=self.preprocessed,
            undefined_references=self.reports_undefined_references,
        )

    def builds(self, file: Path) -> bool:
        """Whether the file is the source of one of the site's pages."""
        if file.suffix.lower() not in self.page_extensions or not any(is_within(file, each) for each in self.content):
            return False
        return not self._is_excluded(self.relative(file))

    def resolve(self, file: Path, link: Link) -> Resolution:
        found = self.resolve_file(file, link) or (UNJUDGED if link.role else self.resolve_url(file, link))
        if found.exists or found.path is None:
            return found
        # What git ignores among the sources, a script writes before the build.
        names = [found.path] if found.path.suffix else [found.path, Path(f"{found.path}{self.page_extensions[0]}")]
        is_written_later = any(not os.path.lexists(name) and self._ignores.ignores(name) for name in names)
        return UNJUDGED if is_written_later or self.may_generate(file, link, found.path) else found

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        """Resolves a link as a browser would, on the built site."""
        if not link.path:
            return Resolution(file, True)
        path = self.site_path_of_link(file, link)
        return UNJUDGED if path is None else self.resolve_site_path(file, path)

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """Returns the path below the base that a link names; None if it is unknown, or a neighbouring site's."""
        adds_base = self.adds_base_to_html if link.is_html else self.adds_base
        if link.path.startswith("/"):
            path = join("/" if link.path.startswith(self.base) or not adds_base else self.base, link.path[1:])
        elif own := self.site_paths(file):
            path = join(self.base + own[0][1:], link.path)
        else:
            return None
        return "/" + path[len(self.base) :] if (path + "/").startswith(self.base) else None

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        names = [path + "index.html"] if path.endswith("/") else [path, path + ".html", path + "/index.html"]
        for name in names:
            if page := self._pages.get(name):
                return Resolution(page, True)
        copies = [
            directory / name[len(prefix) :]
            for name in names
            for prefix, directory in self.static
            if name.startswith(prefix)
        ]
        for copy in copies:
            if self.is_file(copy) and self.is_copied(copy):
                return Resolution(copy, True)
        if any(fnmatchcase(name, glob) for name in (path, *names) for glob in self.generated):
            return UNJUDGED
        redirect = self._redirects.match(PLACEHOLDER_SITE + quoted((self.base + path[1:])[1:]))
        if redirect and redirect[0].source != "/*" and (redirect[0].status or 301) < 400:
            return UNJUDGED
        is_asset = posixpath.splitext(path)[1] not in ("", ".html", *self.page_extensions)
        if is_asset and copies:
            return Resolution(next((copy for copy in copies if self.listings.names_in(copy.parent)), copies[0]))
        return Resolution(self.source_for(file, path))

    def is_copied(self, file: Path) -> bool:
        """Whether a file in a static directory reaches the site under its own name."""
        return not self.builds(file)

    def source_for(self, file: Path, path: str) -> Path:
        """Returns where the source of a missing page would be, less its extension."""
        return self.content_of(file) / path.strip("/")

    def first_file(self, candidates: Iterable[Path]) -> Resolution:
        """Returns the first that exists, else the first as missing."""
        paths = list(map(absolute, candidates))
        return next((Resolution(path, True) for path in paths if self.is_file(path)), Resolution(paths[0]))

    def is_file(self, path: Path) -> bool:
        return self.listings.exists(path, self.project) and os.path.isfile(path)  # noqa: PTH113 (this never raises)

    def beside(self, file: Path, path: str) -> Path:
        """Joins a path to the file's directory or, if it starts with a slash, to the content directory."""
        return absolute((self.content_of(file) if path.startswith("/") else file.parent) / path.lstrip("/"))

    def content_of(self, file: Path) -> Path:
        holders = [directory for directory in self.content if is_within(file, directory)]
        return max(holders, key=lambda directory: len(directory.parts), default=self.content[0])

    def relative(self, file: Path) -> str:
        if file not in self._relative:
            self._relative[file] = Path(os.path.relpath(file, self.content_of(file))).as_posix()
        return self._relative[file]

    def front_matter(self, file: Path) -> Settings:
        if file not in self._front_matter:
            self._front_matter[file] = Settings(parse_front_matter(text_of(file)))
        return self._front_matter[file]

    def assume_front_matter(self, former: Path, text: str) -> None:
        """Gives a file that is gone the front matter of its last text, to tell where its page was."""
        self._front_matter[former] = Settings(parse_front_matter(text))

    def set_base(self, url: str) -> None:
        path = unquote(urlsplit(url).path).strip("/.")
        self.base = f"/{path}/" if path else "/"

    def expand(self, pattern: str, values: dict[str, str]) -> list[str]:
        """Fills in a permalink's `:name`s. If one is unknown there is no path, and all that fit count as generated."""
        path = re.sub("/+", "/", "/" + _PLACEHOLDER.sub(lambda name: values.get(name[1], "*"), pattern))
        if "*" not in path:
            return [path]
        if path not in self.generated:
            self.generated.append(path)
        return []

    @cached_property
    def sources(self) -> list[Path]:
        return [file for directory in self.content for file in files_in(directory) if self.builds(file)]

    @cached_property
    def _pages(self) -> dict[str, Path]:
        """Sources by the path of their HTML file. A page's own path wins over another's alias."""
        ranked = [(rank, path, file) for file in self.sources for rank, path in enumerate(self.site_paths(file))]
        ranked.sort(key=lambda entry: entry[0], reverse=True)
        return {path + "index.html" * path.endswith("/"): file for _, path, file in ranked}

    @cached_property
    def _redirects(self) -> RedirectRules:
        files = (directory / "_redirects" for prefix, directory in self.static if prefix == "/")
        return RedirectRules(parse_redirects_file("\n".join(map(text_of, files))))

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        return matcher(self.excluded)


def join(page: str, path: str) -> str:
    """Resolves a decoded URL path against a page's."""
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
    is_directory = path.rpartition("/")[2] in ("", ".", "..")
    return joined + "/" * (is_directory and not joined.endswith("/"))


def files_in(directory: Path) -> Iterator[Path]:
    listed = list_tree(os.fspath(directory), lambda path, _: not os.path.basename(path).startswith("."))  # noqa: PTH119
    return (Path(path) for path, error in listed if not error)


def text_of(file: Path) -> str:
    """Returns a source's text, or none if it cannot be read. The check reports that when it reads the page."""
    try:
        return read_text(file, "the page")
    except InputError:
        return ""
