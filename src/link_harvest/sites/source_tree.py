"""Resolves the links in a tree of source files, each by the rules of the generator that builds it, or of GitHub."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from link_harvest import formats, urls
from link_harvest.model.profile import SourceRules
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import INCLUDE_ROLES, ROLES, Dialect, KeyRule, Role
from link_harvest.page.sources.templates import PLACEHOLDER
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.code_host import CodeHost
from link_harvest.sites.generators.base import LOCALE, Generator
from link_harvest.sites.generators.includes import Includes, Origin
from link_harvest.sites.generators.insertions import InsertionSources
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.paths import Listings, absolute, is_bundler_input, is_within
from link_harvest.sites.projects import Projects
from link_harvest.text.files import git_top

NAMES_A_HOST = lazy_pattern(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
# The targets of these roles are names, in which `?` and `%` are plain characters.
NAME_ROLES = ("nav", "link", "post_url", "doc", "wiki", "xref", *INCLUDE_ROLES)

_PARTS = lazy_pattern(r"([^?#]*)[^#]*#?(.*)", re.DOTALL)
# Windows would take a backslash or a drive letter as the start of another drive or of a network share.
_NO_FILE_NAME = lazy_pattern(r"[\0\\]|^/*[A-Za-z]:[/\\]" if os.name != "nt" else r"[\0\\]|^/*[A-Za-z]:")
_MAX_PATH_CHARS = 1000
_IMAGE_ATTRIBUTES = ("src", "srcset", "poster")
_BRANCHES = ("main", "master", "develop", "dev", "gh-pages", "blob", "tree")
_SHOWN_ON_CODE_HOST = ("readme", "contributing")


class SourceTree:
    """The source files below `root`. `folder` is the one that the user named."""

    def __init__(self, root: Path, rules: SourceRules | None = None, folder: Path | None = None) -> None:
        self.root = root
        self._rules = rules or SourceRules()
        self._top = git_top(root)
        self._listings = Listings()
        self.projects = Projects(root, self._rules, folder or root, self._listings)
        self.code_host = CodeHost(self._top) if self._top else None
        self.insertions = InsertionSources(root, ())  # for the files of no generator
        self.includes = cache(self._make_includes)
        self.generator_of = cache(self._find_generator)
        self.is_bundler_input = cache(is_bundler_input)
        self._origins = cache(self._find_origins)
        self._sites_by_host = cache(self._find_sites)

    def _find_generator(self, file: Path) -> Generator | None:
        """Returns the project that builds the file, includes it, or has it as navigation."""
        if builder := self.projects.builder_of(file):
            return builder
        near = self.projects.near(file.parent)
        if formats.format_by_extension(file.name):
            return next((each for each in near if self.includes(each).origins(file)), None)
        return next((each for each in near if file in each.navigation_files), None)

    def _make_includes(self, generator: Generator) -> Includes:
        def resolve(file: Path, href: str, attribute: str) -> Resolution:
            href = generator.complete(file, href.strip(), role_of(attribute))
            link = None if PLACEHOLDER.search(href) or "://" in href else _link(href, attribute)
            return generator.resolve(file, link) if link else unjudged("template")

        return generator.make_includes(resolve)

    def key_rules(self, file: Path) -> tuple[KeyRule, ...]:
        """Returns those of a navigation file, and none for any other."""
        generator = None if formats.format_by_extension(file.name) else self.generator_of(file)
        return generator.navigation_files.get(file, ()) if generator else ()

    def dialect_of(self, file: Path) -> Dialect:
        if generator := self.generator_of(file):
            dialect = generator.dialect_of(file)
            if rules := self.key_rules(file):
                return replace(dialect, key_rules=rules)
            # The page that includes a file may define its references.
            return replace(dialect, undefined_references=False) if self.includes(generator).origins(file) else dialect
        dialect = Dialect(extensions=frozenset()) if self._rules.generator == "github" else Dialect.of_file(file.name)
        return replace(dialect, undefined_references=not self.other_generators([file]))

    def other_generators(self, files: Iterable[Path]) -> list[Path]:
        """Returns the content directories that hold any of the files, of those that no generator's rules resolve."""
        # Finding the pages that include a file is slow, so that is asked last.
        near = (file for file in files if file.suffix == ".html" or not self.projects.builder_of(file))
        inside = (file for file in near if self.projects.unknown_contents({file.parent}))
        return self.projects.unknown_contents(
            {file.parent for file in inside if file.suffix == ".html" or not self.generator_of(file)}
        )

    def resolve(self, file: Path, href: str, attribute: str | None = "href", *, is_html: bool = False) -> Resolution:
        """Finds what a link in a file means. The file need not exist. `attribute` is that of the link's record."""
        generator, written, role = self.generator_of(file), href.strip(), role_of(attribute)
        href = generator.complete(file, written, role) if generator else written
        if PLACEHOLDER.search(href):
            return unjudged("template")
        if "://" in href.partition("?")[0] or (role in (None, "route") and NAMES_A_HOST.match(href)):
            url = urls.resolve_web(href)
            own = self.resolve_own_url(file, url) if url else None
            return own or Resolution(None, url=url if href != written else None)
        link = _link(href, attribute, is_html=is_html)
        if link is None:
            return Resolution(None)
        return self._resolve_on_pages(generator, file, link) if generator else self._resolve_on_github(file, link)

    def whole_href(self, file: Path, link: Occurrence) -> str:
        """Returns a link's text, with the prefix that it inherits in a navigation file."""
        generator = self.generator_of(file) if link.attribute in ROLES else None
        return (generator.prefix_at(file, link.line or 0, link.column or 0) if generator else "") + link.raw_href

    def pages_showing(self, file: Path) -> list[Path]:
        """Returns the files that a file's links resolve from: itself, the pages that include it, or both."""
        return [origin.page for origin in self._origins(file)]

    def _find_origins(self, file: Path) -> list[Origin]:
        generator = self.generator_of(file)
        origins = self.includes(generator).origins(file) if generator else []
        origins = [each for each in origins if generator and not generator.is_hidden(each.page)] or origins
        is_page = not (generator and origins) or generator.has_page(file, is_included=True)
        return [Origin(file, True)] * is_page + origins

    def _resolve_on_pages(self, generator: Generator, file: Path, link: Link) -> Resolution:
        """A link must work on each page that is certain to have it, and else in any way that it may be read."""
        origins = self._origins(file)
        if origins == [(file, True)] or generator.starts_at_own_file(file, link):
            return generator.resolve(file, link)
        is_free = link.role in INCLUDE_ROLES and not generator.nests_from_page
        certain = [generator.resolve(page, link) for page, is_certain in origins if is_certain and not is_free]
        if file.stem.lower() in _SHOWN_ON_CODE_HOST and not (link.role or generator.builds(file)) and link.path:
            certain.append(self._resolve_on_github(file, link))
        if certain:
            return min(certain, key=lambda found: (not found.is_dead, found.judged))
        pages = dict.fromkeys((*([file] if link.path else []), *self.pages_showing(file)))
        # A link outside the excerpt is shown only on the code host.
        is_hosted = not (link.role or generator.builds(file))
        ways = (
            self._resolve_on_github(file, link) if is_hosted and page == file else generator.resolve(page, link)
            for page in pages
        )
        return min(ways, key=lambda found: (not found.exists, found.judged))

    def resolve_own_url(self, file: Path, url: str) -> Resolution | None:
        """Resolves a URL of the site itself, or of one of the repository's files. Returns None for any other."""
        if self.code_host and (hosted := self.code_host.file_of(url)):
            return self._resolve_hosted(hosted.path)
        found, fragment = [], unquote(url.partition("#")[2], errors="replace")
        for generator, path in self.sites_of(file, url):
            each = generator.checked(file, Link(path, fragment), generator.resolve_site_path(file, path))
            # Other versions and languages share the site's URL.
            if each.exists or (each.judged and generator.makes_first_segment(path)):
                found.append(each)
        if found:
            return min(found, key=lambda each: not each.exists)
        if not (self._rules.aliases and urls.host_matches(url, self._rules.aliases)):
            return None
        return unjudged("outside" if self.projects.near(file.parent) else "generator")

    def _resolve_hosted(self, path: Path) -> Resolution | None:
        exists = self._listings.exists(path, self.root)
        # A submodule that is not checked out, or a sparse checkout, shows nothing of what the host has.
        nearest = next(each for each in path.parents if each.is_dir())
        is_known = is_within(path, self.root) and (exists or self._listings.names_in(nearest))
        return Resolution(path, exists, on_code_host=True) if is_known else None

    def sites_of(self, file: Path, url: str) -> Iterator[tuple[Generator, str]]:
        """Yields each project near the file that a URL may be on, with its path there. The longest base is first."""
        host = urls.split(url)[1].removeprefix("www.")
        is_alias = bool(self._rules.aliases) and urls.host_matches(url, self._rules.aliases)
        sites = self.projects.near(file.parent) if is_alias else self._sites_by_host(file.parent).get(host, ())
        for generator in sorted(sites, key=lambda each: -len(each.base)):
            path = generator.below_base(join("/", unquote(urls.path(url), errors="replace")[1:]))
            if path and len(path) <= _MAX_PATH_CHARS and not _NO_FILE_NAME.search(path):
                yield generator, path

    def _find_sites(self, directory: Path) -> dict[str, list[Generator]]:
        sites: dict[str, list[Generator]] = {}
        for project in self.projects.near(directory):
            if project.host:
                sites.setdefault(project.host.removeprefix("www."), []).append(project)
        return sites

    def former_site_path(self, former: Path, text: str) -> str | None:
        """Returns the path that the page of a file that is gone had, given its last text."""
        generator = self.projects.builder_of(former)
        if generator is None:
            return None
        generator.assume_front_matter(former, text)
        return next(iter(generator.site_paths(former)), None)

    def pages_named(
        self, file: Path, href: str, attribute: str | None, *, is_html: bool
    ) -> Iterator[tuple[Generator, str]]:
        """Yields the sites, and the paths on them, that a link names if it is taken as a URL."""
        generator = self.generator_of(file)
        href = generator.complete(file, href.strip(), role_of(attribute)) if generator else href.strip()
        if url := NAMES_A_HOST.match(href) and urls.resolve_web(href):
            yield from self.sites_of(file, url)
        elif generator and (link := _link(href, None, is_html=is_html)) and link.path:
            paths = (generator.site_path_of_link(page, link) for page in self.pages_showing(file))
            for path in filter(None, paths):
                yield generator, path
                first = path.split("/")[1]
                if generator.fallbacks and LOCALE.fullmatch(first):  # a gap that the original fills
                    yield generator, path.removeprefix(f"/{first}")
            if attribute in ("route", "relative_url"):  # which a template puts the base before
                yield generator, join("/", link.path.lstrip("/"))

    def would_find(self, file: Path, href: str, attribute: str | None, missing: Path, *, is_html: bool) -> bool:
        """Tells whether the file's generator would also look for the link's target at a path that is gone."""
        generator = self.generator_of(file)
        if not (generator and generator.builds(missing)):
            return False
        link = _link(generator.complete(file, href.strip(), role_of(attribute)), attribute, is_html=is_html)
        return bool(link and link.path and generator.would_find(file, link, missing))

    def _resolve_on_github(self, file: Path, link: Link) -> Resolution:
        if link.role and (link.role not in INCLUDE_ROLES or link.path.startswith("/")):
            return unjudged("generator")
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
        return unjudged("code-host") if is_branch or is_other_repository else Resolution(target)


def role_of(attribute: str | None) -> Role | None:
    return next((each for each in ROLES if each == attribute), None)


def _link(href: str, attribute: str | None, *, is_html: bool = False) -> Link | None:
    """Returns None for what can be no file's name."""
    role = role_of(attribute)
    if role in NAME_ROLES:
        path, _, fragment = href.partition("#")
    else:
        path, fragment = (unquote(part, errors="replace") for part in _PARTS.findall(re.sub("[\t\n\r]", "", href))[0])
    if len(path) > _MAX_PATH_CHARS or _NO_FILE_NAME.search(path):
        return None
    return Link(path, fragment, role, attribute in _IMAGE_ATTRIBUTES, is_html)
