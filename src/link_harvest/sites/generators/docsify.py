"""Resolves links as docsify does in the browser: a link is a route, for which it fetches a Markdown file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from link_harvest.model.sources import INCLUDE_ROLES, Role
from link_harvest.page.sources.scripts import COMPUTED, SPREAD, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.includes import Includes
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.paths import Listings, absolute, is_within

_HOME_PAGE, _SIDEBAR = "index.html", "_sidebar.md"
_LOADS_DOCSIFY = lazy_pattern(r"\$docsify\b|<script[^<>]{1,300}docsify")
_SETS_CONFIG = lazy_pattern(r"\$docsify\s*=\s*(?:\{|Object\.assign)")
_ID_PARAMETER = lazy_pattern(r"^([^?#]*)\?(?:[^#]*?&)?id=([^&#]*).*")
_INCLUDED_NAME = lazy_pattern(r"""([\w-]{1,200}+\.\w++)>? ++["'][^\n)]{0,200}?:include""")
_GROUP = lazy_pattern(r"\$(\d)")
_MAX_SCRIPT_CHARS = 50_000  # a longer one is a library
_MAX_ALIASES = 10  # in a chain
_MAX_LEVELS = 8  # between a sidebar and its site's top
_MOVES_PAGES = ("basePath", "relativePath", "alias", "homepage", "ext", "fallbackLanguages", SPREAD)


class Docsify(Generator):
    name = "docsify"
    config_files = (_HOME_PAGE, _SIDEBAR)
    index_names = ("README",)
    url_style = "bare"
    heading_ids = "docsify"
    include_markers = (":include",)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """A sidebar alone marks a site whose home page is kept elsewhere, unless it is a section's or a wiki's."""
        names = listings.names_in(project)
        if _HOME_PAGE in names and loads_docsify(project):
            return project / _HOME_PAGE
        if _SIDEBAR not in names or "home.md" in names or "Home.md" in names:
            return None
        above = project.parents[:_MAX_LEVELS]
        has_site = any(_SIDEBAR in listings.names_in(each) or loads_docsify(each) for each in above)
        return None if has_site else project / _SIDEBAR

    def configure(self, config: Path | None) -> None:
        found = _read_settings(config) if config and config.name == _HOME_PAGE else None
        settings = found or Settings()
        self._is_known = found is not None and not any(settings.get(key) is COMPUTED for key in _MOVES_PAGES)
        self._is_relative = settings.flag("relativePath")
        self._has_history = settings.text("routerMode") == "history"
        self._extension = "." + settings.text("ext", ".md").lstrip(".")
        self._homepage = unquote(settings.text("homepage"))
        self._languages = settings.texts("fallbackLanguages")
        self._default_language = settings.text("fallbackDefaultLanguage")
        self._aliases = [
            (re.compile(key), each) for key, each in settings.section("alias").values.items() if key != SPREAD
        ]
        self._virtual = [re.compile(key.strip("^$")) for key in settings.section("routes").values]
        self._uncompiled = list(map(re.compile, settings.texts("noCompileLinks")))
        renderer = settings.section("markdown", "renderer")
        self._is_rewritten = settings.get("markdown") is COMPUTED or "link" in renderer or "image" in renderer
        self.exact_ids = "heading" not in renderer
        self.page_extensions = (self._extension,)
        self.excluded = [".*"]
        base = settings.text("basePath")
        if "//" in base:
            self._is_rewritten = True
        elif base.startswith("/"):  # it starts with the path that the project is served at
            names = base.strip("/").split("/")
            folders = (self.project.joinpath(*names[start:]) for start in range(len(names) + 1))
            self.set_content(
                next(folder for folder in folders if folder == self.project or self.listings.names_in(folder))
            )
        else:
            self.set_content(base or ".")

    def make_includes(self, resolve: Callable[[Path, str, str], Resolution]) -> Includes:
        self._includes = _Includes(self, resolve)
        return self._includes

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        """Any file has a route, but a part's is not meant to be visited."""
        return self.builds(file) and (not is_included or self._is_listed(file))

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        return link.path.startswith(".") and not link.is_html and not link.role

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        """Turns `?id=` into a fragment. Without a path that is no link to the page itself."""
        found = "id=" in href and "//" not in href and _ID_PARAMETER.match(href)
        return f"{found[1] or './'}#{found[2]}" if found else href

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        """A translated page goes on linking within its language."""
        name, language = self.relative(target), self.relative(file).partition("/")[0]
        names = [f"{language}/{name}"] * (language in self._languages) + [name]
        starts = ("/",) if self._is_relative else ("", "/")
        return [start + each for each in names for start in starts] if role in (None, "route") else ()

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        path = self._resolve(file, link).path
        route = self._fallback("/" + self.relative(path)) if path else None
        return route is not None and self._file_of(route).path == missing

    def resolve_file(self, file: Path, link: Link) -> Resolution:
        found = self._resolve(file, link)
        if not found.is_dead:
            return found
        # Where a whole repository is served, most files are only read on the code host.
        may_be_plain = not self._is_known or (
            ".git" in self.listings.names_in(self.project) and not self._is_listed(file)
        )
        if may_be_plain and link.path and self.listings.exists(path := self.beside(file, link.path), self.project):
            return Resolution(path, True, on_code_host=True)
        is_doubtful = self._is_rewritten or (not self._is_known and link.extension != self._extension)
        return unjudged("setting") if is_doubtful else found

    def _resolve(self, file: Path, link: Link) -> Resolution:
        folder = self._folder_of(file)
        if link.role == "route":
            return self._page(link.path, link.fragment)
        is_url = "//" in link.path or any(each.fullmatch(link.path) for each in self._uncompiled)
        if link.is_html or link.role == "download" or is_url:
            return self._served(link, folder)
        if link.is_image or link.role in INCLUDE_ROLES:  # even a path with a first slash starts at the page
            return self._fetched(folder + link.path) if link.path else Resolution(file, True, fragment="")
        if link.role:
            return unjudged("name")
        fragment = "".join(sign.lower() if sign.isascii() else sign for sign in link.fragment)
        if not link.path:
            is_everywhere = _is_menu(file) and not fragment.startswith("/")
            return Resolution(file, True, fragment="" if is_everywhere else quote(fragment, safe=""))
        if link.path.startswith(".") and self._includes.origins(file) and not self._is_listed(file):
            return self._fetched(folder + link.path)._replace(fragment="")  # it becomes the URL of the file itself
        if link.path == self._homepage:
            return self._page("/", fragment)
        if not self._is_relative or link.path.startswith("/"):
            return self._page("/" + link.path.lstrip("/"), fragment)
        folders = (_is_menu(file) and self._shown_with.get(file)) or [folder]
        return max((self._page(join(each, link.path), fragment) for each in folders), key=lambda found: found.is_dead)

    def _folder_of(self, file: Path) -> str:
        """Returns the route of a page less its name."""
        return "/" if self._is_homepage(file) else posixpath.dirname("/" + self.relative(file)).rstrip("/") + "/"

    def _served(self, link: Link, folder: str) -> Resolution:
        """Resolves a URL that the browser gets as it is, on the one page that the site has."""
        if not link.path:
            return self._page("/" + link.fragment.lstrip("/"), "")
        path = link.path
        if link.role and path.startswith("./"):  # this is made a route, and then used as a URL
            path = (join(folder, path) if self._is_relative else path[1:]).removesuffix(".md")
        target = absolute(self.project / join("/", path.lstrip("/"))[1:])
        if self.is_file(target) or self.is_file(target / _HOME_PAGE):
            return Resolution(target, True, fragment="")
        if self._has_history:
            return (
                self._page(path, link.fragment) if path.startswith("/") and not link.is_image else unjudged("setting")
            )
        # The path may start with the one that the site is served at, or be a neighbour's.
        first, slash, _ = path.lstrip("/").partition("/")
        known = {*self.listings.names_in(self.project), *self.listings.names_in(self.home)}
        is_elsewhere = first == ".." or (path.startswith("/") and slash and first not in known)
        return unjudged("outside") if is_elsewhere else Resolution(target)

    def _page(self, route: str, fragment: str) -> Resolution:
        route = route.removesuffix(".md").replace("/./", "/")
        found = self._file_of(route)
        if found.is_dead and (other := self._fallback(route)) is not None:
            fallback = self._file_of(other)
            found = found if fallback.is_dead else fallback
        if found.is_dead and any(each.fullmatch(route) for each in self._virtual):
            return unjudged("generated")
        return found._replace(fragment=quote(fragment, safe=""))

    def _fallback(self, route: str) -> str | None:
        language, slash, rest = route.lstrip("/").partition("/")
        return self._default_language + slash + rest if language in self._languages else None

    def _file_of(self, route: str) -> Resolution:
        for _ in range(_MAX_ALIASES):
            match, new = next(
                ((found, new) for old, new in self._aliases if (found := old.fullmatch(route))), (None, "")
            )
            if not isinstance(new, str):
                return unjudged("setting")
            if not match or route == (route := _substituted(unquote(new), match)):
                break
        if not route.endswith((self._extension, ".html")):
            route += "README" * route.endswith("/") + self._extension
        if route == f"/README{self._extension}":
            route = self._homepage or route
        return unjudged("outside") if "://" in route or route.startswith("//") else self._fetched(route)

    def _fetched(self, path: str) -> Resolution:
        """A URL cannot climb above its host's top, which the project is taken to be unless the file is found."""
        target = absolute(self.home / path.lstrip("/"))
        if is_within(target, self.project) or not is_within(self.home, self.project):
            return self.first_file([target])
        inner = join("/", posixpath.join(self.home.relative_to(self.project).as_posix(), path.lstrip("/")))
        found = self.first_file([self.project / inner[1:]])
        return unjudged("outside") if found.is_dead and self._may_be_served(target) else found

    def _may_be_served(self, file: Path) -> bool:
        """A host that serves the whole repository has the files above the project too."""
        above = self.listings.names_in(self.project.parent)
        return self.is_file(file) and (".nojekyll" in above or _HOME_PAGE in above)

    def _is_homepage(self, file: Path) -> bool:
        return file == absolute(self.home / (self._homepage.lstrip("/") or "README.md"))

    def _is_listed(self, file: Path) -> bool:
        name = self.relative(file).removesuffix(self._extension).removesuffix("README")
        return self._is_homepage(file) or _is_menu(file) or name in self._text_of_menus

    @cached_property
    def _shown_with(self) -> dict[Path, dict[str, None]]:
        """The folders of the pages that each sidebar or navigation bar is shown with, which is the nearest one."""
        shown = defaultdict[Path, dict[str, None]](dict)
        for file in (file for file in self.sources if not _is_menu(file) and self._is_listed(file)):
            for name in (_SIDEBAR, "_navbar.md"):
                if menu := next(filter(self.is_file, (folder / name for folder in file.parents)), None):
                    shown[menu][self._folder_of(file)] = None
        return shown

    @cached_property
    def _text_of_menus(self) -> str:
        return unquote("\n".join(map(text_of, filter(_is_menu, self.sources))))


class _Includes(Includes):
    @cached_property
    def _by_name(self) -> dict[str, dict[Path, None]]:
        """Here the name stands before the marker."""
        holders = defaultdict[str, dict[Path, None]](dict)
        for file in self._generator.sources:
            for name in _INCLUDED_NAME.findall(text) if ":include" in (text := text_of(file)) else ():
                holders[name][file] = None
        return holders


def loads_docsify(folder: Path) -> bool:
    """Whether the folder's home page only starts docsify, so that the pages are its Markdown files."""
    return _LOADS_DOCSIFY.search(text_of(folder / _HOME_PAGE)) is not None


def _is_menu(file: Path) -> bool:
    return file.stem.lstrip("_").lower() in ("sidebar", "navbar", "coverpage", "summary")


def _read_settings(page: Path) -> Settings | None:
    from link_harvest.page.html.parsing import scripts_in

    for source, inline in scripts_in(text_of(page)):
        text = inline if source is None else "" if "//" in source else text_of(page.parent / source.lstrip("/"))
        if len(text) <= _MAX_SCRIPT_CHARS and (found := _SETS_CONFIG.search(text)):
            # Constants may come first. The config is then the first object that stands by itself.
            known = len([holder for holder, _ in Module(text[: found.start()]).objects if not holder])
            objects = [values for holder, values in Module(text).objects if not holder][known:]
            return Settings({key: each for values in reversed(objects) for key, each in values.items()})
    return None


def _substituted(template: str, match: re.Match[str]) -> str:
    groups = dict(enumerate(match.groups(""), 1))
    return _GROUP.sub(lambda sign: groups.get(int(sign[1]), sign[0]), template)
