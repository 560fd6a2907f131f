"""Reads from a Docusaurus config which directories are built, and under which routes."""

from collections.abc import Iterator
from glob import escape
from pathlib import Path
from typing import NamedTuple

from link_harvest.page.sources.scripts import COMPUTED, SPREAD, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import LOCALE
from link_harvest.sites.generators.config import Script, Settings, read_data, read_optional
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import join
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.paths import Listings, absolute

_BLOG_LISTS = ("index.html", "tags/*", "page/*", "archive/*", "authors/*", "*.xml", "feed.json")
_CHOOSE_VERSIONS = ("versions", "lastVersion", "onlyIncludeVersions", "disableVersioning", "includeCurrentVersion")
# In the name of a preset, plugin or theme whose routes are known, or that has none.
_KNOWN = lazy_pattern(
    r"^@docusaurus/|^classic$|content-(?:docs|blog|pages)$|client-redirects|sass|search|analytics|gtag|image|mermaid"
    r"|tailwind|sitemap|pwa|llms|codeblock"
)


class DocSection(NamedTuple):
    """A directory of sources: one plugin's, in one version and language."""

    kind: str  # docs, blog or pages
    plugin: Path  # the directory of the plugin's current sources
    prefix: str  # of its routes, less the locale
    options: Settings
    is_built: bool = True
    is_latest: bool = True
    locale: str = ""  # the start of a translation's routes, such as `/fr`


class _Plugin(NamedTuple):
    is_preset: bool
    name: str  # empty if it is computed
    options: Settings


class DocSections:
    def __init__(self, project: Path, script: Script, docs: Path, listings: Listings) -> None:
        """`docs` is the directory of the docs unless the config names one."""
        self._project, self._listings = project, listings
        self.by_directory: dict[Path, DocSection] = {}
        self.sidebars: dict[Path, Path] = {}  # each file with the directory whose docs it names
        self.originals: dict[Path, Path] = {}  # for each directory of translations
        self.generated: list[str] = []  # globs of the routes that have no source here
        self.is_computed = False  # whether a value that only running gives may move pages
        plugins = list(_plugins(script))
        self.has_other_routes = not all(_KNOWN.search(plugin.name) for plugin in plugins)
        for kind, default in (("docs", docs), ("blog", "blog"), ("pages", "src/pages")):
            for options in _instances(plugins, kind):
                self._add(kind, absolute(project / options.text("path", str(default))), options)
        self._add_locales(script.outermost("i18n").section("i18n"))
        for directory, section in self.by_directory.items():
            lists = self._lists(self.originals.get(directory, directory), section.kind)
            self.generated += [escape(section.locale + section.prefix) + glob for glob in lists]

    def docs(self) -> dict[Path, DocSection]:
        """Returns the docs in the default language."""
        return {place: each for place, each in self.by_directory.items() if each.kind == "docs" and not each.locale}

    def _add(self, kind: str, directory: Path, options: Settings) -> None:
        self.has_other_routes |= options.get("path") is COMPUTED
        self.is_computed |= COMPUTED in map(options.get, (SPREAD, "path", "routeBasePath", "numberPrefixParser"))
        prefix = _as_prefix(options.text("routeBasePath", "" if kind == "pages" else kind))
        section = DocSection(kind, directory, prefix, options)
        if directory not in self.by_directory:
            self.by_directory |= self._versions(section) if kind == "docs" else {directory: section}

    def _versions(self, current: DocSection) -> dict[Path, DocSection]:
        options = current.options
        own = "" if _instance(options) == "default" else _instance(options) + "_"
        listing = self._project / f"{own}versions.json"
        versions = (
            Settings({"all": read_data(listing)}).texts("all") if self._listings.exists(listing, self._project) else []
        )
        chosen = [*map(options.get, _CHOOSE_VERSIONS), *options.section("versions").values.values()]
        self.is_computed |= bool(versions) and COMPUTED in chosen
        built = [] if options.get("disableVersioning") is True else versions
        built = built + ["current"] * (options.get("includeCurrentVersion") is not False)
        built = [each for each in built if each in (options.texts("onlyIncludeVersions") or built)]
        last = options.text("lastVersion", built[0] if built else "current")
        sections = {}
        for version in ("current", *versions):
            settings = options.section("versions", version)
            self.is_computed |= settings.get("path") is COMPUTED
            path = settings.text("path", "" if version == last else "next" if version == "current" else version)
            prefix = _as_prefix(f"{current.prefix}/{path}")
            directory, sidebars = current.plugin, options.text("sidebarPath")
            if version != "current":
                directory = absolute(self._project / f"{own}versioned_docs/version-{version}")
                sidebars = f"{own}versioned_sidebars/version-{version}-sidebars.json"
            sections[directory] = current._replace(prefix=prefix, is_built=version in built, is_latest=version == last)
            # The build stops if a version has no directory, so a script must write it first.
            if version != "current" and version in built and not self._listings.names_in(directory):
                self.generated.append(escape(prefix) + "*")
            elif sidebars.endswith((".json", *SCRIPT_EXTENSIONS)):
                self.sidebars[absolute(self._project / sidebars)] = directory
        return sections

    def _add_locales(self, i18n: Settings) -> None:
        originals = dict(self.by_directory)
        top, locales = absolute(self._project / i18n.text("path", "i18n")), i18n.texts("locales")
        if i18n.get("locales") is COMPUTED:
            locales = sorted(filter(LOCALE.fullmatch, self._listings.names_in(top)))
            self.generated += ["/[a-z][a-z]", "/[a-z][a-z]/*", "/[a-z][a-z]-[A-Z]*"]
        for locale in (each for each in locales if each != i18n.text("defaultLocale", "en")):
            own = i18n.section("localeConfigs", locale)
            folder = absolute(top / own.text("path", locale))
            # Translations that the repository lacks are fetched before the build.
            if "baseUrl" in own or "url" in own or not self._listings.names_in(folder):
                self.generated += [f"/{locale}", f"/{locale}/*"]
                continue
            for directory, section in originals.items():
                name = f"docusaurus-plugin-content-{section.kind}-{_instance(section.options)}".removesuffix("-default")
                version = "" if section.kind != "docs" else "current" if directory == section.plugin else directory.name
                self.by_directory[folder / name / version] = section._replace(locale=f"/{locale}")
                self.originals[folder / name / version] = directory

    def _lists(self, directory: Path, kind: str) -> list[str]:
        """Returns globs of the pages that list others, below the section's prefix."""
        if kind != "docs":
            return list(_BLOG_LISTS) if kind == "blog" and self._listings.names_in(directory) else []
        # A category's generated index may have any slug.
        sidebars = (file for file, own in self.sidebars.items() if own == directory)
        modules = (Module(text_of(file), is_json=file.suffix == ".json") for file in sidebars)
        links = [Settings(values) for module in modules for _, values in module.objects]
        links += (read_optional(file).section("link") for file in files_in(directory) if file.stem == "_category_")
        slugs = (escape(slug.strip("/")) for each in links for slug in each.texts("slug"))
        return ["category/*", "tags/*", *(f"{slug}/index.html".lstrip("/") for slug in slugs)]


def _plugins(script: Script) -> Iterator[_Plugin]:
    for key in ("presets", "plugins", "themes"):
        listed = script.outermost(key).get(key) or []
        for each in listed if isinstance(listed, list) else [listed]:
            name, options = each if isinstance(each, list) and len(each) == 2 else (each, None)
            values = {SPREAD: COMPUTED} if options is COMPUTED else options
            yield _Plugin(key == "presets", name if isinstance(name, str) else "", Settings(values))


def _instances(plugins: list[_Plugin], kind: str) -> list[Settings]:
    """Returns the options of each content plugin of a kind: the preset's, then those listed as plugins."""
    preset = next((each.options for each in plugins if each.is_preset and kind in each.options), Settings())
    listed = [each.options for each in plugins if each.name.endswith(f"content-{kind}")]
    if preset.get(kind) is False or "default" in map(_instance, listed):
        return listed
    is_computed = preset.get(kind) is COMPUTED or any(each.is_preset and SPREAD in each.options for each in plugins)
    return [Settings(preset.section(kind).values | ({SPREAD: COMPUTED} if is_computed else {})), *listed]


def _instance(options: Settings) -> str:
    return options.text("id", "" if "id" in options else "default")


def _as_prefix(route: str) -> str:
    return join("/", route.strip("/") + "/" * bool(route.strip("/")))
