"""What the generators that are built on Next.js share: its config file, its routes, its links and its locales."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from link_harvest.model.profile import UrlStyle
from link_harvest.model.sources import KeyRule, Role
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join
from link_harvest.sites.generators.mdx import MdxSite
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS

NEXT_CONFIGS = tuple(f"next.config.{extension}" for extension in ("mjs", "js", "ts", "mts", "cjs"))

_DESTINATION = KeyRule(
    "/destination$", "route", r"(/[^:*(?]*)", having=(("permanent", ".*"),), lacking=(("basePath", ".*"),)
)
_LOCALE_SEGMENT = lazy_pattern(r"/\[(?:lang|locale|language|lng)\](?=/|$)")
_NO_SEGMENT = lazy_pattern(r"\(.*\)|@.*")  # a route group or a slot
_SITE_URL = lazy_pattern(r"""metadataBase:\s*new URL\(\s*["'`](https?://[\w./-]+)""")
# What the files with these names in `app` become.
_METADATA = ("*/sitemap.xml", "/robots.txt", "/manifest.*", "*/opengraph-image*", "*/twitter-image*", "/favicon.ico")


class NextSite(MdxSite):
    default_static = ("public",)
    markdown_extensions = ("mdx",)
    url_style: UrlStyle = "bare"
    adds_base = adds_base_to_html = True  # a component does, and cannot be told from plain HTML

    def configure_next(self) -> list[Path]:
        """Reads the config file, and returns it with the scripts that it loads."""
        configs = [self.project / name for name in NEXT_CONFIGS if name in self.listings.names_in(self.project)]
        scripts = self.modules.loaded_by(*configs[:1])
        literals = [each for file in scripts[:1] for holder, each in self.modules.objects(file) if not holder]
        self.next_config = Settings({key: value for each in literals for key, value in each.values.items()})
        self.locales: list[str] = []
        self.default_locale = ""
        self.adds_locale = False  # whether a path without one is served in the language of the visitor
        self.app, self.pages_folder = self.folder("app"), self.folder("pages")
        self.middleware = [
            file for name in ("middleware", "proxy") for start in ("", "src/") for file in self._scripts(start + name)
        ]
        self.set_url("//" + text_of(self.project / "public/CNAME").strip())
        for layout in (file for file in self.app_files if file.stem == "layout"):
            if found := _SITE_URL.search(text_of(layout)):
                self.set_url(found[1])
        self.set_url(self.next_config.text("basePath", self.base))
        self.knows_base = self.next_config.get("basePath") is not COMPUTED or self.base != "/"
        self.url_style = "directory" if self.next_config.flag("trailingSlash") else "bare"
        self.generated += ["/_next/*", "/_pagefind/*", "/llms*.txt", "/icon.*", "/apple-icon.*", *_METADATA]
        self._read_redirects(scripts)
        self.menus |= dict.fromkeys(scripts[:1], (_DESTINATION,))
        return scripts

    def folder(self, name: str) -> Path:
        return self.project / (name if name in self.listings.names_in(self.project) else f"src/{name}")

    def _scripts(self, stem: str) -> list[Path]:
        return list(filter(self.is_file, (self.project / (stem + extension) for extension in SCRIPT_EXTENSIONS)))

    @cached_property
    def app_files(self) -> list[Path]:
        return list(files_in(self.app))

    def _read_redirects(self, scripts: list[Path]) -> None:
        rules = [each for file in scripts for _, each in self.modules.objects(file) if "destination" in each]
        for rule in rules:
            source = rule.text("source")
            # A rule for all paths under a condition is about a host or a header.
            is_conditional = "has" in rule or "missing" in rule
            if source and not (is_conditional and source[1:2] in ":("):
                is_plain = not (is_conditional or "basePath" in rule)
                self.routes.add_redirect(source, rule.text("destination") if is_plain else "")
        is_declared = "redirects" in self.next_config or "rewrites" in self.next_config
        if is_declared and not all(rule.text("source") for rule in rules):
            self.add_computed_redirects(scripts)
        if "redirects" in self.next_config and not rules and "readFile" in text_of(scripts[0]):
            self.unmodelled.append("/*")
        redirecting = [file for file in self.middleware if re.search(r"\.(?:redirect|rewrite)\(", text_of(file))]
        loaded = self.modules.loaded_by(*redirecting)
        self.add_computed_redirects(file for file in loaded if "redirect" in (file.name + text_of(file)).lower())

    def route_of(self, file: Path) -> str | None:
        """Returns the route of a file in `app`, with its parameters. A file that is no page has none."""
        names = file.parent.relative_to(self.app).parts
        if file.stem not in ("page", "route") or any(name.startswith("_") for name in names):
            return None
        return "".join(f"/{name}" for name in names if not _NO_SEGMENT.fullmatch(name))

    def script_routes(self) -> Iterator[tuple[str, Path]]:
        for file in self.app_files:
            if file.suffix != ".md" and (route := self.route_of(file)) is not None:
                yield route, file
        for file in files_in(self.pages_folder):
            if file.suffix in SCRIPT_EXTENSIONS and not file.name.startswith("_"):
                name = "/" + file.relative_to(self.pages_folder).with_suffix("").as_posix()
                yield name.removesuffix("/index"), file

    def add_script_routes(self, prefixes: Iterable[str]) -> None:
        """Adds all but those that show the documentation, which is at the prefixes."""
        own = {prefix.rstrip("/") for prefix in prefixes}
        for route, file in self.script_routes():
            start, _, rest = without_locale(route).partition("/[")
            if not (self.builds(file) or (rest and "/" not in rest and start in own and file.stem != "route")):
                for each in self.in_each_locale(route):
                    self.routes.add_script(each, file)

    def in_each_locale(self, route: str) -> list[str]:
        if not (found := _LOCALE_SEGMENT.search(route)):
            return [route]
        # With no list of locales, a middleware may hide the segment.
        known = [route.replace(found[0], f"/{locale}") for locale in self.locales]
        return known or [route, without_locale(route)]

    def paths_of(self, route: str) -> list[str]:
        """Returns the paths of the page at a route, its own first."""
        own = self.styled(route or "/")
        is_exported = self.next_config.text("output") == "export" and not own.endswith("/")
        return [own, own + ".html"] if is_exported else [own]

    def locale_of(self, file: Path) -> str:
        first = next(iter(self.site_paths(file)), "/").split("/")[1] if self.builds(file) else ""
        return first if first in self.locales else self.default_locale

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """`Link` adds the base even to a path that has it."""
        if link.path.startswith("/") and not link.is_html and not self.rewrites_links:
            return join("/", link.path[1:])
        return super().site_path_of_link(file, link)

    def _localized(self, file: Path, path: str) -> list[str]:
        if not self.adds_locale or path.split("/")[1] in self.locales:
            return [path]
        locales = dict.fromkeys((self.locale_of(file), self.default_locale))
        return [*(f"/{locale}{path}" for locale in locales), path]

    def served(self, file: Path, path: str) -> Resolution:
        found = [super(NextSite, self).served(file, each) for each in self._localized(file, path)]
        return min(found, key=lambda each: (not each.exists, each.judged))

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = super().resolve_site_path(file, path)
        others = (super(NextSite, self).resolve_site_path(file, each) for each in self._localized(file, path)[:-1])
        return next((each for each in others if not each.is_dead), found) if found.is_dead else found

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        own = self.site_paths(target)[:1] if self.adds_locale and self.builds(target) else []
        return [path.removeprefix(f"/{self.locale_of(target)}") for path in own]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        path = None if link.role == "nav" else self.site_path_of_link(file, link)
        named = {each.rstrip("/") for each in self._localized(file, path)} if path else set()
        is_named = any(each.rstrip("/") in named for each in self.site_paths(missing))
        return is_named or super().would_find(file, link, missing)


def without_locale(route: str) -> str:
    return _LOCALE_SEGMENT.sub("", route)
