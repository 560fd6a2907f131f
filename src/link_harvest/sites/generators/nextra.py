"""Resolves links as Nextra 2 to 4 do: each is a URL, from which a Markdown link loses the extension of a source."""

import posixpath
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

from link_harvest.model.sources import KeyRule, Role
from link_harvest.page.sources.scripts import COMPUTED, SPREAD
from link_harvest.sites.generators.base import LOCALE
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.generators.nextjs import NEXT_CONFIGS, NextSite, without_locale
from link_harvest.sites.paths import Listings, absolute, is_within

_NO_PAGE = (("href", ".*"), ("type", "separator|menu|"), ("display", "hidden"), (SPREAD, ""))
_META = (
    KeyRule(r"^/[^/]+(?:/items/[^/]+)*$", text=r"(?!\*$|--)(.+)", lacking=_NO_PAGE, is_key=True),
    KeyRule("^/[^?].*/href$", "route", text="(/.*|https?:.*)"),
)


class Nextra(NextSite):
    name = "nextra"
    config_files = NEXT_CONFIGS
    default_content = "content"
    heading_ids = "nextra"
    navigation: Mapping[str, tuple[KeyRule, ...]] = {
        f"{start}{name}/**/_meta.*": _META for start in ("", "src/") for name in ("content", "pages", "app")
    }

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Next.js also builds sites of other kinds."""
        config = super().find_config(project, listings)
        return config if config and "nextra" in text_of(config) else None

    def configure(self, config: Path | None) -> None:
        self.look_for_link_plugins(self.configure_next())
        self._places_in = cache(self._find_places_in)
        # `content` is shown by a route that takes any path.
        routes = [route for route, file in self.script_routes() if "[..." in route and "importPage" in text_of(file)]
        start = without_locale(routes[0]).partition("/[")[0] if routes else self.next_config.text("contentDirBasePath")
        content, prefix = self.folder("content"), posixpath.join("/", start.strip("/"), "")
        has_pages = bool(self.listings.names_in(self.pages_folder))
        if config:
            self.content = {content: prefix} if routes or not has_pages else {}
            self.content |= {self.pages_folder: "/", self.app: "/"}
        i18n = self.next_config.section("i18n")
        self.locales = i18n.texts("locales")
        if "i18n" in self.next_config and not self.locales:
            self.locales = sorted(filter(LOCALE.fullmatch, self.listings.names_in(self.home)))
        self.default_locale = i18n.text("defaultLocale", "en") if self.locales else ""
        # Nextra 2 has the locale in a file's name, and later ones in a directory's.
        self._has_locale_folders = not self.listings.names_in(self.home).isdisjoint(self.locales)
        self.adds_locale = bool(self.locales) and (bool(self.middleware) or not self._has_locale_folders)
        self.add_script_routes([prefix] * bool(routes))

    def builds(self, file: Path) -> bool:
        return super().builds(file) and (self.content_of(file) != self.app or self.route_of(file) is not None)

    def site_paths(self, file: Path) -> list[str]:
        content, name = self.content_of(file), posixpath.splitext(self.relative(file))[0]
        if content == self.app:
            routes = self.in_each_locale(self.route_of(file) or "")
            return [path for route in routes if "[" not in route for path in self.paths_of(route)]
        starts = [""]
        if self._has_locale_folders and name.partition("/")[0] in self.locales:
            locale, _, name = name.partition("/")
            starts = [f"/{locale}"]
        elif self.locales and not self._has_locale_folders:
            stem, _, locale = name.rpartition(".")
            name, locales = (stem, [locale]) if locale in self.locales else (name, self.locales)
            starts = [f"/{each}" for each in sorted(locales, key=lambda each: each != self.default_locale)]
        route = (self.content[content] + name).removesuffix("/index")
        return [path for start in starts for path in self.paths_of(start + route)]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        return self._resolve_key(file, link.path) if link.role == "nav" else super().resolve_file(file, link)

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        if link.path.endswith(self.page_extensions) and not (link.is_html or link.role):
            link = link._replace(path=link.path.rpartition(".")[0])
        path = super().site_path_of_link(file, link)
        if self.content_of(file) == self.pages_folder and not link.path.startswith("/") and self.builds(file):
            # There `Link` starts from the route, which has no last slash. HTML may or may not become a `Link`.
            is_html = link.is_html and path and self.served(file, path).exists
            path = path if is_html else join(self.site_paths(file)[0].rstrip("/") or "/", link.path)
        if path and path.endswith("/index/") and self.url_style == "bare" and not link.is_html:
            return path[:-1]
        # `Link` adds the last slash only to a path that it has made absolute.
        is_absolute = link.path.startswith("/") or self.content_of(file) == self.pages_folder
        return (
            path + "/" if path and is_absolute and path.endswith("/index") and self.url_style == "directory" else path
        )

    def is_draft(self, file: Path) -> bool:
        """Next.js keeps `pages/api` for request handlers."""
        return is_within(file, self.pages_folder / "api")

    def _resolve_key(self, meta: Path, key: str) -> Resolution:
        """A key names a file or a directory beside its `_meta` file, or a page of another directory at that route."""
        if self.is_draft(meta):
            return Resolution(None, True)
        beside = self._places_in(meta.parent)
        if found := next((place for place in beside if self._key_of(place) == key), None):
            return Resolution(found, True)
        holders = [(holder, each.values[key]) for holder, each in self.modules.objects(meta) if key in each.values]
        if any(value is COMPUTED for _, value in holders):
            return unjudged("template")
        is_nested = any(holder == "items" for holder, _ in holders)
        route = self._route_in_menu(meta.parent / key)
        for place, own in self._menu.get(key, ()):
            # Not one in another language's directory.
            is_merged = self.content_of(place) != self.content_of(meta) or is_within(meta, self.app)
            if is_nested or (is_merged and own == route):
                return Resolution(place, True)
        if self.content_of(meta) == self.pages_folder and any("[" in place.name for place in beside):
            return unjudged("generated")
        return Resolution(absolute(meta.parent / key.replace("/", "%2F")))

    def _find_places_in(self, directory: Path) -> list[Path]:
        """Leaves out the empty directories that `git mv` leaves behind."""
        places = (directory / name for name in sorted(self.listings.names_in(directory)))
        return [place for place in places if self.is_file(place) or any(files_in(place))]

    def _key_of(self, place: Path) -> str:
        if place.suffix not in (*self.page_extensions, *SCRIPT_EXTENSIONS):
            return place.name
        if place.stem == "page" and is_within(place, self.app):
            return "index"
        stem, _, locale = place.stem.rpartition(".")
        return stem if locale in self.locales else place.stem

    def _route_in_menu(self, place: Path) -> list[str]:
        """Returns the segments of the route of a directory's entries, which have no locale."""
        names = (self.content[self.content_of(place)] + self.relative(place.parent)).split("/")
        return [name for name in names if name and name[0] not in "([" and name not in self.locales]

    @cached_property
    def _menu(self) -> dict[str, list[tuple[Path, list[str]]]]:
        """The files and directories that a key may name, each with the route that it is listed under."""
        menu: dict[str, list[tuple[Path, list[str]]]] = {}
        for content, prefix in self.content.items():
            places = (each for file in files_in(content) for each in (file, *file.parents) if content in each.parents)
            for place in dict.fromkeys(places):
                menu.setdefault(self._key_of(place), []).append((place, self._route_in_menu(place)))
            names = prefix.strip("/").split("/")
            for depth, name in enumerate(names):
                menu.setdefault(name, []).append((content, names[:depth]))
        return menu

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        return [self._key_of(target)] if role == "nav" else super().spellings(file, target, role)

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role == "nav":
            return missing.parent == file.parent and self._key_of(missing) == link.path
        return super().would_find(file, link, missing)
