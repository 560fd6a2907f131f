"""The base class of documentation generators: sources become pages, and a link names a file or a path on the site."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from link_harvest import formats
from link_harvest.model.profile import RelativeLinks, UrlStyle
from link_harvest.model.sources import (
    INCLUDE_ROLES,
    TEXT_INCLUDE_ROLES,
    Dialect,
    Doubt,
    HeadingIdRule,
    KeyRule,
    MarkdownExtension,
    Role,
    TextRule,
)
from link_harvest.page.markdown.front_matter import parse_front_matter
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.includes import Includes
from link_harvest.sites.generators.insertions import InsertionSources
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.redirects import redirected_by_host
from link_harvest.sites.paths import Listings, absolute, is_within, page_stem
from link_harvest.sites.walk import GitIgnores, matcher
from link_harvest.text.files import git_top

LOCALE = lazy_pattern(r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?")
_PLACEHOLDER = lazy_pattern(r":(\w+)")
_ENDINGS: dict[UrlStyle, str] = {"directory": "/", "html": ".html", "bare": ""}


class Generator:
    """One site, as its generator would build it.

    The attributes are the generator's table. A subclass declares it, `configure` adapts it to the project, and a
    method is overridden only for what the table cannot say. A path on the site starts with `/` and lacks the base.
    """

    name: ClassVar[str]
    config_files: ClassVar[tuple[str, ...]] = ()  # from the project's directory; the first that exists counts
    default_content: ClassVar[str] = "."
    default_static: ClassVar[tuple[str, ...]] = ()  # directories that are copied to the site's root

    # Pages
    page_extensions: tuple[str, ...] = (".md", ".markdown")
    index_names: tuple[str, ...] = ("index",)  # of the file that is its directory's page
    url_style: UrlStyle = "directory"
    path_key: str | None = None  # in front matter, gives the page's whole path
    alias_key: str | None = None  # gives further paths that lead to it
    draft_keys: Mapping[str, bool] = {}  # each with the value that keeps the page out of the build

    # Links
    relative_links: RelativeLinks = "url"
    bundles_images = False  # whether a relative image in Markdown is a file beside the source, whatever the URL
    needs_last_slash = False  # whether its strict build refuses a link to a directory that has none
    adds_base = False  # whether it puts the site's base path before a link that starts with a slash
    adds_base_to_html = False  # the same for raw HTML and components

    # Syntax
    markdown_extensions: tuple[MarkdownExtension, ...] = ()
    heading_ids: HeadingIdRule = "github"
    text_rules: tuple[TextRule, ...] = ()
    include_markers: tuple[str, ...] = ()  # text in each include that the format's own reader finds
    nests_from_page = False  # whether an include in an included file is known to start from the page
    navigation: Mapping[str, tuple[KeyRule, ...]] = {}  # by a glob of files, from the project's directory

    def __init__(self, project: Path, config: Path | None, listings: Listings) -> None:
        """Raises `ValueError` for a config file that cannot be parsed. With none, all is at its default."""
        self.project = project
        self.listings = listings
        has_default = config is not None or (project / self.default_content).is_dir()
        # Each directory of sources, with its path on the site.
        self.content = {absolute(project / self.default_content) if has_default else project: "/"}
        self.static = [("/", project / name) for name in self.default_static]  # a path, and what is copied to it
        self.host: str | None = None
        self.base = "/"
        self.excluded: list[str] = []  # sources that are not built, as in .gitignore
        self.fallbacks: dict[Path, Path] = {}  # for a translation's directory, the one that fills its gaps
        # Globs of the paths at which a missing page is no error.
        self.generated: list[str] = ["/sitemap*.xml", "/404.html"]
        self.redirected: list[str] = []
        self.unmodelled: list[str] = []  # a setting or a plugin may have moved a page there
        self.hooks: list[Path] = []  # the site's own code that rewrites the text
        self.templates: list[Path] = []  # directories of layouts, whose HTML files are no pages
        self.menus: dict[Path, tuple[KeyRule, ...]] = {}  # the navigation files that the config leads to
        self.variables: dict[str, str] = {}
        self.exact_ids = True
        self.preprocessed = False
        self.reports_undefined_references = True
        self._front_matter: dict[Path, Settings] = {}
        self._places: dict[Path, tuple[Path, str]] = {}
        self._ignores = GitIgnores(project)
        self.configure(config)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        names = listings.names_in(project)
        present = (project / name for name in cls.config_files if name.partition("/")[0] in names)
        return next(filter(os.path.exists, present), None)

    @classmethod
    def further_configs(cls, project: Path, listings: Listings) -> list[Path]:
        """Returns the files beside the config file that may each build another directory."""
        return []

    @classmethod
    def may_claim(cls, file: Path) -> bool:
        """Whether a file that no project builds may be this generator's, with the repository as the project."""
        return False

    def configure(self, config: Path | None) -> None:
        """Adapts the table to the config file."""

    def segment(self, name: str) -> str:
        """Returns what the name of a file or a directory becomes in a URL."""
        return name

    def site_paths(self, file: Path) -> list[str]:
        """Returns the paths of a source's page, its own first; none if that is not known."""
        prefix = self.content[self.content_of(file)]
        *directories, stem = posixpath.splitext(self.relative(file))[0].split("/")
        is_index = stem in self.index_names
        name = "/".join(map(self.segment, directories if is_index else [*directories, stem]))
        if self.path_key and (own := self.front_matter(file).text(self.path_key)):
            name, is_index = own.strip("/"), own.endswith("/")
        aliases = self.front_matter(file).texts(self.alias_key) if self.alias_key else []
        return [self.styled(prefix + name, is_index=is_index), *("/" + alias.lstrip("/") for alias in aliases)]

    def styled(self, path: str, *, is_index: bool = False) -> str:
        """Gives a page's path the ending that the site's URLs have."""
        ending = "/" if is_index and self.url_style == "html" else _ENDINGS[self.url_style]
        return path if path.endswith(".html") else path.rstrip("/") + ending if path != "/" else path

    def is_draft(self, file: Path) -> bool:
        """Whether a source's page is left out of the published site. Only other drafts may link to it."""
        keys = self.draft_keys.items()
        return any(key in self.front_matter(file) and self.front_matter(file).flag(key) == on for key, on in keys)

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        """Whether the file's text is shown at a URL of its own, as opposed to only in the pages that include it."""
        return self.builds(file)

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        """Resolves a link that the generator rewrites or looks up. Returns None for one that the browser gets."""
        if link.role in INCLUDE_ROLES:
            return self.first_file([self.beside(file, link.path)])
        if link.role or link.is_html or not link.path or link.path.startswith("/"):
            return None
        if link.is_image and self.bundles_images:
            is_alias = link.path.startswith(("@", "~", "$"))
            return unjudged("name") if is_alias else self.first_file([self.beside(file, link.path)])
        if self.relative_links != "file":
            return None
        target = self.beside(file, link.path)
        stems = [] if link.extension in self.page_extensions else [target, *(target / n for n in self.index_names)]
        found = self.first_file([target, *(Path(f"{each}{end}") for each in stems for end in self.page_extensions)])
        return found if found.exists or link.extension not in ("", ".html") else None

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        """Whether a link in an included file is resolved before the file's text gets into a page."""
        return False

    def allows_empty_links(self, file: Path) -> bool:
        """Whether a link with no destination has a meaning in the file."""
        return False

    def prefix_at(self, file: Path, line: int, column: int) -> str:
        """Returns what a navigation file puts before the entry at that place."""
        return ""

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        """Adds what the config file gives to a link: the values of its variables, or a prefix."""
        return href

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        """Returns the names of a target that are neither its file's path nor its page's, such as an id."""
        return ()

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        """Whether the link would reach a page that is gone, in a place other than the first where it is looked for."""
        found = self.resolve(file, link) if link.role else None
        return bool(found and found.path and page_stem(found.path) == page_stem(missing))

    def linked_as(self, file: Path, target: Path) -> Path:
        """Returns the name under which a link in the file reaches the target."""
        return target

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """Whether a plugin or theme may supply a target that the sources lack."""
        return False

    def is_copied(self, file: Path) -> bool:
        """Whether a file in a static directory reaches the site under its own name."""
        return not self.builds(file)

    def source_for(self, file: Path, path: str) -> Path:
        """Returns where the source of a missing page would be, less its extension."""
        own = self.content_of(file)
        fitting = [
            (len(prefix), directory == own, directory / path[len(prefix) :])
            for directory, prefix in self.content.items()
            if path.startswith(prefix)
        ]
        return max(fitting)[2] if fitting else self.project / path.strip("/")

    def builds(self, file: Path) -> bool:
        """Whether the file is the source of one of the site's pages."""
        if file.suffix.lower() not in self.page_extensions or not any(is_within(file, each) for each in self.content):
            return False
        return not (self.excluded and self._is_excluded(self.relative(file)))

    def resolve(self, file: Path, link: Link) -> Resolution:
        """`file` is a page's source, a navigation file, or an included file."""
        found = self.resolve_file(file, link)
        if found is None and link.role == "route":
            found = self._resolve_route(file, link)
        found = found or (unjudged("name") if link.role else self.resolve_url(file, link))
        return self.checked(file, link, found)

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        """Takes a draft as missing, and what the build may supply as not judged."""
        if found.path is None or found.path == file:
            return found
        if found.exists:
            is_hidden = link.role not in INCLUDE_ROLES and self.is_hidden(found.path) and not self.is_hidden(file)
            return found._replace(exists=False) if is_hidden else found
        # What git ignores among the sources, a script writes before the build.
        pages = (Path(f"{found.path}{index}{self.page_extensions[0]}") for index in ("", "/index"))
        names = [found.path] if found.path.suffix else [found.path, *pages]
        is_written_later = any(not os.path.lexists(name) and self._ignores.ignores(name) for name in names)
        return unjudged("generated") if is_written_later or self.may_generate(file, link, found.path) else found

    def is_hidden(self, file: Path) -> bool:
        if file not in self._drafts:
            self._drafts[file] = self.builds(file) and self.is_draft(file)
        return self._drafts[file]

    def _resolve_route(self, file: Path, link: Link) -> Resolution:
        """A template gets the value, and may take it for a URL, a path on the site or a file."""
        plain = link._replace(role=None)
        found = [self.resolve_file(file, plain) or self.resolve_url(file, plain)]
        if link.path:
            found.append(self.resolve_site_path(file, join("/", link.path.lstrip("/"))))
        return min(found, key=lambda each: (not each.exists, each.judged))

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        """Resolves a link as a browser would, on the built site."""
        if not link.path:
            return Resolution(file, True)
        if path := self.site_path_of_link(file, link):
            return self.resolve_site_path(file, path)
        is_known = link.path.startswith("/") or (self.builds(file) and self.site_paths(file))
        return unjudged("outside" if is_known else "setting")

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """Returns the path on the site that a link names; None if it is unknown, or a neighbouring site's."""
        adds_base = self.adds_base_to_html if link.is_html else self.adds_base
        if link.path.startswith("/"):
            path = join("/" if link.path.startswith(self.base) or not adds_base else self.base, link.path[1:])
        elif self.relative_links == "root" and not link.is_html:
            path = join(self.base, link.path)
        elif self.builds(file) and (own := self.site_paths(file)):
            path = join(self.base + own[0][1:], link.path)
        else:
            return None
        return self.below_base(path)

    def below_base(self, path: str) -> str | None:
        return "/" + path[len(self.base) :] if (path + "/").startswith(self.base) else None

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        names = [path + "index.html"] if path.endswith("/") else [path, path + ".html", path + "/index.html"]
        names += [path[:-1]] if self.url_style == "bare" and path.endswith("/") else []
        names += [path[:-1] + ".html"] if path.endswith("/") and self._is_on_netlify else []
        for name in names:
            if page := self.pages.get(name):
                return Resolution(page, True)
        copies = [
            directory / name[len(prefix) :]
            for name in names
            for prefix, directory in self.static
            if name.startswith(prefix)
        ]
        for copy in filter(None, map(self.present, copies)):
            if self.is_copied(copy):
                return Resolution(copy, True)
        if any(self._is_filled_later(copy.parent) for copy in copies):
            return unjudged("generated")
        extension = posixpath.splitext(path)[1]
        is_asset = extension not in ("", ".html", *self.page_extensions) and not extension[1:].isdigit()
        if doubt := self._doubt_about(path, names, is_asset=is_asset):
            return unjudged(doubt)
        if is_asset and copies:
            return Resolution(next((copy for copy in copies if self.listings.names_in(copy.parent)), copies[0]))
        return Resolution(self.source_for(file, path))

    def _is_filled_later(self, folder: Path) -> bool:
        """Whether git ignores all that is in a folder, though not the whole static directory around it."""
        around = (each for _, each in self.static if is_within(folder, each))
        return self._ignores.ignores(folder / "any") and not any(self._ignores.ignores(each / "any") for each in around)

    def _doubt_about(self, path: str, names: list[str], *, is_asset: bool) -> Doubt | None:
        if _has_match(self.generated, path, *names):
            return "generated"
        if _has_match(self.redirected, path) or _has_match(self._redirected_by_host, self.base + path[1:]):
            return "redirect"
        if self._is_on_netlify and any(name.lower() in self._in_lower_case for name in names):
            return "redirect"
        return "setting" if not is_asset and _has_match(self.unmodelled, path, *names) else None

    def makes_first_segment(self, path: str) -> bool:
        """Whether this build has anything below the first segment of a path."""
        first = path.split("/")[1]
        copied = (directory / first for prefix, directory in self.static if prefix == "/")
        return first in self._first_segments or any(
            map(self.is_copied, (file for directory in copied for file in files_in(directory)))
        )

    def first_file(self, candidates: Iterable[Path]) -> Resolution:
        """Returns the first that exists, else the first as missing."""
        paths = list(map(absolute, candidates))
        return next((Resolution(found, True) for path in paths if (found := self.present(path))), Resolution(paths[0]))

    def present(self, path: Path) -> Path | None:
        """Returns the file itself if it exists, or the one that a translation falls back to."""
        if self.is_file(path):
            return path
        originals = (own / path.relative_to(each) for each, own in self.fallbacks.items() if is_within(path, each))
        return next(filter(self.is_file, originals), None)

    def is_file(self, path: Path) -> bool:
        return self.listings.exists(path, self.project) and os.path.isfile(path)  # noqa: PTH113 (this never raises)

    def beside(self, file: Path, path: str) -> Path:
        """Joins a path to the file's directory or, if it starts with a slash, to the content directory."""
        return absolute((self.content_of(file) if path.startswith("/") else file.parent) / path.lstrip("/"))

    @property
    def home(self) -> Path:
        """The first content directory."""
        return next(iter(self.content))

    def set_content(self, directory: str | Path, prefix: str = "/") -> None:
        self.content = {absolute(self.project / directory): prefix}

    def set_url(self, url: str) -> None:
        """Takes the site's host and base path from a URL, or the base alone from a path."""
        with suppress(ValueError):
            parts = urlsplit(url)
            path = unquote(parts.path).strip("/.")
            self.host, self.base = parts.netloc.lower() or self.host, f"/{path}/" if path else "/"

    def content_of(self, file: Path) -> Path:
        return self._locate(file)[0]

    def relative(self, file: Path) -> str:
        return self._locate(file)[1]

    def _locate(self, file: Path) -> tuple[Path, str]:
        if file not in self._places:
            holders = [directory for directory in self.content if is_within(file, directory)]
            content = max(holders, key=lambda directory: len(directory.parts), default=self.home)
            names = file.parts[len(content.parts) :] if holders else Path(os.path.relpath(file, content)).parts
            self._places[file] = content, "/".join(names)
        return self._places[file]

    def front_matter(self, file: Path) -> Settings:
        if file not in self._front_matter:
            self._front_matter[file] = self.read_front_matter(text_of(self.present(file) or file))
        return self._front_matter[file]

    def assume_front_matter(self, former: Path, text: str) -> None:
        """Gives a file that is gone the front matter of its last text, to tell where its page was."""
        self._front_matter[former] = self.read_front_matter(text)

    def read_front_matter(self, text: str) -> Settings:
        return Settings(parse_front_matter(text))

    def expand(self, pattern: str, values: dict[str, str]) -> list[str]:
        """Fills in a permalink's `:name`s. If one is unknown there is no path, and none that fits is judged."""
        path = re.sub("/+", "/", "/" + _PLACEHOLDER.sub(lambda name: values.get(name[1], "*"), pattern))
        if "*" not in path:
            return [path]
        if path not in self.unmodelled:
            self.unmodelled.append(path)
        return []

    def make_includes(self, resolve: Callable[[Path, str, str], Resolution]) -> Includes:
        return Includes(self, resolve)

    def markers_of_includes(self) -> list[str]:
        return [*self.include_markers, *(rule.marker for rule in self.text_rules if rule.role in TEXT_INCLUDE_ROLES)]

    @cached_property
    def navigation_files(self) -> dict[Path, tuple[KeyRule, ...]]:
        found = dict(self.menus)
        for glob, rules in self.navigation.items():
            start, deep, name = glob.partition("**/")
            # Unlike `glob`, `files_in` leaves out node_modules.
            named = (file for file in files_in(self.project / start) if fnmatchcase(file.name, name))
            for file in map(absolute, named if deep else sorted(self.project.glob(glob))):
                found[file] = found.get(file, ()) + rules
        return {
            file: each for file, each in found.items() if file.is_file() and not formats.format_by_extension(file.name)
        }

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(
            generator=self.name,
            extensions=frozenset(self.markdown_extensions),
            heading_ids=self.heading_ids,
            exact_ids=self.exact_ids,
            preprocessed=self.preprocessed,
            undefined_references=self.reports_undefined_references,
            text_rules=self.text_rules,
            variables=tuple(self.variables.items()),
        )

    def dialect_of(self, file: Path) -> Dialect:
        return self.dialect

    @cached_property
    def insertions(self) -> InsertionSources:
        return InsertionSources(self.project, self.hooks)

    @cached_property
    def sources(self) -> list[Path]:
        files = (file for directory in self.content for file in files_in(directory))
        return list(filter(self.builds, dict.fromkeys(files)))

    @cached_property
    def pages(self) -> dict[str, Path]:
        """Sources by the path of their HTML file. A page's own path wins over an alias, and over a draft's."""
        pairs = [*((file, file) for file in self.sources), *self._untranslated()]
        ranked = [(rank, path, file) for place, file in pairs for rank, path in enumerate(self.site_paths(place))]
        pages: dict[str, Path] = {}
        for _, path, file in sorted(ranked, key=lambda entry: entry[0]):
            name = path + "index.html" * path.endswith("/")
            if name not in pages or (pages[name] != file and self.is_hidden(pages[name])):
                pages[name] = file
        return pages

    def _untranslated(self) -> Iterator[tuple[Path, Path]]:
        """Yields the place of each page that a translation lacks, with the source that is shown for it."""
        for translation, original in self.fallbacks.items():
            for file in files_in(original):
                place = translation / file.relative_to(original)
                is_translation = any(is_within(file, each) for each in self.fallbacks)
                if not is_translation and self.builds(place) and not self.is_file(place):
                    yield place, file

    @cached_property
    def _first_segments(self) -> set[str]:
        return {path.split("/")[1] for path in self.pages if path.count("/") > 1}

    @cached_property
    def _redirected_by_host(self) -> list[str]:
        copied = (directory for prefix, directory in self.static if prefix == "/")
        return list(redirected_by_host(dict.fromkeys((*copied, self.project, git_top(self.project) or self.project))))

    @cached_property
    def _is_on_netlify(self) -> bool:
        """That host also serves `a.html` at `a/`, and ignores letter case."""
        return any((each / "netlify.toml").is_file() for each in (self.project, git_top(self.project) or self.project))

    @cached_property
    def _in_lower_case(self) -> set[str]:
        copies = ((prefix, each, file) for prefix, each in self.static for file in files_in(each))
        paths = (prefix + file.relative_to(each).as_posix() for prefix, each, file in copies if self.is_copied(file))
        return {path.lower() for path in (*self.pages, *paths)}

    @cached_property
    def _drafts(self) -> dict[Path, bool]:
        return {}

    @cached_property
    def _is_excluded(self) -> Callable[[str], bool]:
        return matcher(self.excluded)


def _has_match(globs: list[str], *names: str) -> bool:
    return any(
        fnmatchcase(name, glob) if "*" in glob or "[" in glob else name == glob for glob in globs for name in names
    )
