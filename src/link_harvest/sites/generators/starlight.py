"""Resolves links as Starlight does: each is a URL, and only images are files beside the page."""

import posixpath
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from link_harvest.model.sources import Dialect, KeyRule, Role, TextRule
from link_harvest.page.sources import slugs
from link_harvest.page.sources.scripts import COMPUTED, SPREAD
from link_harvest.sites.generators.base import LOCALE
from link_harvest.sites.generators.config import Script, Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.mdx import MDX_IMPORT, MdxSite
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.paths import Listings, absolute

_HERO_LINK = TextRule(
    "hero:", "route", r"""(?m)^ ++(?:- ++)?link: ++(["']?)(?P<target>[./][^\s"']*+)\1 *$""", in_front_matter=True
)
_CONTENT_CONFIGS = ("content.config.*", "content/config.*")
# For each plugin that adds pages, its option that says where, and the default of that.
_ADD_PAGES = {
    "starlight-blog": ("prefix", "blog"),
    "starlight-changelogs": ("base", "changelog"),
    "starlight-obsidian": ("output", "notes"),
    "starlight-openapi": ("base", "api"),
    "starlight-tags": ("tagsPagesPrefix", "tags"),
    "starlight-typedoc": ("output", "api"),
}
_BLOG_LISTS = ("", "/[0-9]*", "/tags/*", "/authors/*")


def _sidebar_rules(start: str, *more: KeyRule) -> tuple[KeyRule, ...]:
    """A slug has the role `nav`, and a directory `ref`."""
    entry = rf"{start}/\[\](?:/items/\[\])*"
    return (
        KeyRule(rf"{entry}/(?:slug|items/\[\])$"),
        KeyRule(f"{entry}/link$", "route"),
        KeyRule(f"{entry}/autogenerate/directory$", "ref"),
        *more,
    )


_IN_CONFIG = _sidebar_rules(
    r"^/(?:starlight\(\)/sidebar|starlightSidebarTopics\w*\(\))", KeyRule(r"^/starlight\(\)/sidebar/\[\]$")
)
_DESTINATION = KeyRule(r"^(?:/defineConfig\(\))?/redirects/", "route", text=r"(/[^\[]*)")
_IN_OWN_FILE = _sidebar_rules("^(?:/sidebar)?")


class Starlight(MdxSite):
    name = "starlight"
    config_files = tuple(f"astro.config.{extension}" for extension in ("mjs", "ts", "js", "mts"))
    default_content = "src/content/docs"
    default_static = ("public",)
    page_extensions = (".md", ".mdx", ".mdoc", ".markdown", ".mdown", ".mkd")
    draft_keys = {"draft": True}  # noqa: RUF012 (it is never changed)
    markdown_extensions = ("directives",)
    heading_ids = "starlight"
    text_rules = (MDX_IMPORT, _HERO_LINK)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Astro also builds sites of other kinds."""
        config = super().find_config(project, listings)
        return config if config and "starlight" in text_of(config) else None

    def configure(self, config: Path | None) -> None:
        astro = Script(config).outermost("integrations")
        scripts = self.modules.loaded_by(config) if config else []
        source = absolute(self.project / astro.text("srcDir", "src"))
        if astro.text("srcDir"):
            self.set_content(source / "content/docs")
        if self.home.is_symlink():
            self.set_content(self.home.parent / self.home.readlink())
        self._pages_folder = source / "pages"
        self.content[self._pages_folder] = "/"
        self.static = [("/", absolute(self.project / astro.text("publicDir", "public")))]
        self.set_url(astro.text("site"))
        self.set_url(astro.text("base"))
        self.knows_base = astro.get("base") is not COMPUTED and SPREAD not in astro
        self._format = astro.section("build").text("format", "directory")
        self._has_slash = astro.text("trailingSlash") != "never"
        calls = (call for file in scripts for call in self.modules.parsed(file).calls)
        self._read_locales(
            astro.get("i18n") or next((given[0] for name, given in calls if name == "starlight" and given), {})
        )
        self._read_redirects(astro, scripts)
        self.look_for_link_plugins(scripts)
        self.generated += ["/pagefind/*", "/_astro/*", "/llms*.txt", "/robots.txt", "*/rss.xml"]
        collections = [file for name in _CONTENT_CONFIGS for file in source.glob(name)]
        self._add_routes([*scripts, *collections])
        if any(map(self._loads_otherwise, collections)) or not self.listings.names_in(self.home):
            self.unmodelled.append("/*")
        named = [file for file in scripts if "sidebar" in file.name.lower() and self.project in file.parents]
        self.menus = dict.fromkeys(named, _IN_OWN_FILE) | dict.fromkeys(scripts[:1], _IN_CONFIG)
        # Only then is a redirect's destination written as a sidebar's link is.
        if scripts and self.knows_base and self.base == "/" and not self._default_locale:
            self.menus[scripts[0]] += (_DESTINATION,)

    def _read_locales(self, given: object) -> None:
        """Where they are computed, the directories tell."""
        options = Settings(given)
        names = [name for name in options.section("locales").values if name != "root"]
        is_listed = isinstance(given, dict) and isinstance(given.get("locales", given.get(SPREAD, {})), dict)
        if SPREAD in names or not is_listed:
            names = options.texts("locales") + list(filter(LOCALE.fullmatch, self.listings.names_in(self.home)))
        default = options.text("defaultLocale")
        self._locales = sorted(set(names))
        self._default_locale = default if default in self.listings.names_in(self.home) else ""

    def _read_redirects(self, astro: Settings, scripts: list[Path]) -> None:
        redirects = astro.section("redirects")
        for source in redirects.values:
            destination = redirects.text(source) or redirects.section(source).text("destination")
            self.routes.add_redirect(source, self.below_base(destination) or "")
        if SPREAD in redirects or astro.get("redirects") is COMPUTED:
            self.add_computed_redirects(scripts[1:])
            if not self.routes.redirects.keys() - {f"/{SPREAD}"}:
                self.unmodelled.append("/*")

    def _add_routes(self, scripts: list[Path]) -> None:
        for file in files_in(self._pages_folder):
            name = "/" + file.relative_to(self._pages_folder).with_suffix("").as_posix()
            if file.suffix in (".astro", ".html", *SCRIPT_EXTENSIONS) and "/_" not in name:
                self.routes.add_script(name.removesuffix("/index"), file)
                if self._format != "directory":
                    self.routes.add_script(name.removesuffix("/index") + ".html", file)
        objects = [(file, each) for file in scripts for _, each in self.modules.objects(file)]
        for file, each in objects:
            if "entrypoint" in each and "pattern" in each:  # for `injectRoute`
                self.routes.add_script(join("/", each.text("pattern", "*")), file)
        imported = {name.partition("/")[0] for file in scripts for name in self.modules.parsed(file).imports}
        for plugin in imported & _ADD_PAGES.keys():
            key, default = _ADD_PAGES[plugin]
            given = [each.text(key, default) for _, each in objects if key in each and "integrations" not in each]
            ends = _BLOG_LISTS if plugin == "starlight-blog" else ("/*",)
            for locale, name, end in product(("", *self._locales), given or [default], ends):
                route = posixpath.join("/", locale, name.strip("/")) + end
                self.generated += [route, route + "/", route.removesuffix("/*")]

    def _loads_otherwise(self, config: Path) -> bool:
        """Whether the pages' slugs or their files are chosen by the project's own code."""
        module = self.modules.parsed(config)
        loaders = [given for name, given in module.calls if name == "docsLoader"]
        return any(loaders) or (not loaders and config.parent.name != "content")

    def builds(self, file: Path) -> bool:
        return super().builds(file) and not file.name.startswith("_")

    def is_draft(self, file: Path) -> bool:
        return self.content_of(file) == self.home and super().is_draft(file)

    def dialect_of(self, file: Path) -> Dialect:
        extension = {".mdx": "mdx", ".mdoc": "templates"}.get(file.suffix)
        return replace(self.dialect, extensions=self.dialect.extensions | {extension}) if extension else self.dialect

    def _slug(self, file: Path) -> str:
        name = posixpath.splitext(self.relative(file))[0]
        if self.content_of(file) == self.home:
            name = self.front_matter(file).text("slug") or "/".join(map(slugs.github, name.split("/")))
        return unicodedata.normalize("NFC", f"/{name}".removesuffix("/index").strip("/"))

    def _paths_of(self, slug: str) -> list[str]:
        if not slug:
            return ["/"]
        if self._format != "directory":
            return [f"/{slug}.html"]
        return [f"/{slug}/"] if self._has_slash else [f"/{slug}", f"/{slug}/"]

    def site_paths(self, file: Path) -> list[str]:
        slug = self._slug(file)
        is_kept = self._format == "preserve" and file.stem == "index" and self.content_of(file) != self.home
        return [posixpath.join("/", slug, "")] if is_kept else self._paths_of(slug)

    def _in_default_locale(self, slug: str) -> str | None:
        """Returns a slug without the default locale; None if it is a translation's."""
        first, _, rest = slug.partition("/")
        if self._default_locale:
            return rest if first == self._default_locale else None
        return None if first in self._locales else slug

    @cached_property
    def pages(self) -> dict[str, Path]:
        """A page that is not translated is shown in each language, and it is the slug that pairs them."""
        pages = super().pages
        for file in self.sources if self._locales else ():
            slug = self._in_default_locale(self._slug(file))
            if slug is not None and self.content_of(file) == self.home and not self.is_draft(file):
                for path in (path for each in self._locales for path in self._paths_of(f"{each}/{slug}".strip("/"))):
                    name = path + "index.html" * path.endswith("/")
                    if name not in pages or self.is_draft(pages[name]):
                        pages[name] = file
        return pages

    def _from_sidebar(self, name: str) -> str:
        return posixpath.join("/", self._default_locale, name.lstrip("/"))

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role == "nav":
            found = self.served(file, self._from_sidebar(f"/{link.path}".removesuffix("/index")))
            return found if link.path == link.path.strip("/") else Resolution(self.project / link.path.strip("/"))
        if link.role == "ref":
            stem = absolute(self.home / self._from_sidebar(link.path)[1:])
            is_directory = bool(self.listings.names_in(stem)) and self.listings.exists(stem, self.project)
            found = self.first_file([stem, *(Path(f"{stem}{extension}") for extension in self.page_extensions)])
            doubt = self.resolve_site_path(file, self._from_sidebar(link.path) + "/").doubt
            return Resolution(stem, True) if is_directory else unjudged(doubt) if doubt and not found.exists else found
        if link.role == "route" and link.path and not self.builds(file):
            path = self._from_sidebar(link.path).removesuffix(".html")
            return self.resolve_site_path(file, path.rstrip("/") or "/")
        return super().resolve_file(file, link)

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        """Astro adds the base to no link. Only a short path is likely to be both this site's and a neighbour's."""
        found = super().resolve_url(file, link)
        is_deep = link.path.startswith("/") and "/" in link.path.strip("/")
        if found.doubt == "outside" and is_deep and self.served(file, link.path).exists:
            return Resolution(absolute(self.project / link.path.strip("/")))
        return found

    def _sidebar_name(self, file: Path) -> str | None:
        slug = self._in_default_locale(self._slug(file)) if self.builds(file) else None
        return "index" if slug == "" else slug

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        if role == "ref" and (home := self.home / self._default_locale) in target.parents:
            return [target.relative_to(home).as_posix()]
        name = self._sidebar_name(target) if role in ("nav", "route") and not self.builds(file) else None
        return [name, f"/{name}"] if name else []

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role in ("nav", "route") and not self.builds(file):
            return link.path.removesuffix(".html").strip("/") == self._sidebar_name(missing)
        locale, _, slug = (self.site_path_of_link(file, link) or "").removesuffix(".html").strip("/").partition("/")
        return locale in self._locales and slug == self._sidebar_name(missing)
