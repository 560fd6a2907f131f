"""Resolves links as Docusaurus does: links to Markdown files and assets are rewritten, and any other is a route."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Script, Settings, read_data
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.paths import absolute

_NUMBER_PREFIX = lazy_pattern(r"^\d+\s*[-_.]+\s*(?=[^-_.\s\d])")  # but a date or a version keeps its number
_DATED = lazy_pattern(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx")
_ADDS_ROUTES = lazy_pattern(
    r"addRoute|createRedirects|openapi|redocusaurus|typedoc|['\"]\./[^'\"]*plugin", re.IGNORECASE
)


class _Section(NamedTuple):
    kind: str  # docs, blog or pages
    prefixes: list[str]  # of its routes: its own, then one under which its pages are also accepted


class Docusaurus(Generator):
    name = "docusaurus"
    config_files = tuple(f"docusaurus.config.{extension}" for extension in ("js", "ts", "mjs", "mts", "cjs"))
    default_content = "docs"
    page_extensions = (".md", ".mdx")
    heading_ids = "docusaurus"
    markdown_extensions = ("mdx",)
    adds_base = adds_base_to_html = True

    def configure(self, config: Path | None) -> None:
        script = Script(config)
        self.set_url(script.outermost("baseUrl").text("baseUrl"))
        directories = script.outermost("staticDirectories").texts("staticDirectories") or ["static"]
        self.static = [("/", absolute(self.project / directory)) for directory in directories]
        self._slash = "/" * script.outermost("trailingSlash").flag("trailingSlash")
        self._adds_routes = bool(_ADDS_ROUTES.search(script.text))
        self._sections: dict[Path, _Section] = {}
        for kind, default in (("pages", "src/pages"), ("blog", "blog"), ("docs", self.home)):
            for options in _instances(script, kind):
                directory = absolute(self.project / options.text("path", str(default)))
                prefix = join("/", options.text("routeBasePath", "" if kind == "pages" else kind).strip("/") + "/")
                self._sections[directory] = _Section(kind, [prefix])
                if kind == "docs":
                    self._add_versions(directory, prefix, options)
        self.content = {directory: section.prefixes[0] for directory, section in reversed(self._sections.items())}
        locales = script.outermost("i18n").section("i18n").texts("locales")
        self.generated += ["/search", *(f"/{locale}/*" for locale in locales)]
        self.generated += [path for _, each in script.objects if "to" in each for path in each.texts("from")]
        for directory, section in self._sections.items():
            self.generated += self._routes_without_markdown(directory, section)

    def _add_versions(self, directory: Path, prefix: str, options: Settings) -> None:
        instance = options.text("id", "default")
        own = "" if instance == "default" else instance + "_"
        listing = self.project / f"{own}versions.json"
        versions = Settings({"all": read_data(listing)}).texts("all") if listing.is_file() else []
        last = options.text("lastVersion", versions[0]) if versions else "current"
        for version in (*versions, "current"):
            default = "" if version == last else "next" if version == "current" else version
            path = options.section("versions", version).text("path", default).strip("/")
            source = directory if version == "current" else self.project / f"{own}versioned_docs/version-{version}"
            self._sections[source] = _Section(
                "docs", [prefix + path + "/" * bool(path), prefix][: 1 + (source == directory)]
            )

    def _routes_without_markdown(self, directory: Path, section: _Section) -> list[str]:
        prefix = section.prefixes[0]
        if section.kind == "pages":
            pages = (
                file.relative_to(directory).with_suffix("") for file in files_in(directory) if file.suffix in _SCRIPTS
            )
            return [(prefix + page.as_posix()).removesuffix("/index") + "/index.html" for page in pages]
        if section.kind == "blog":
            lists = ("index.html", "tags/*", "page/*", "archive/*", "authors/*", "*.xml", "feed.json")
            return [prefix + name for name in lists] if directory.is_dir() else []
        # A category's generated index may have any slug.
        categories = [
            Settings(read_data(file)).section("link") for file in files_in(directory) if file.stem == "_category_"
        ]
        for file in (*self.project.glob("sidebars*.*"), *self.project.glob("*versioned_sidebars/*.json")):
            categories += [each for _, each in Script(file).objects]
        slugs = [slug.strip("/") + "/index.html" for each in categories for slug in each.texts("slug")]
        return [start + name for start in section.prefixes for name in ("category/*", "tags/*", *slugs)]

    def site_paths(self, file: Path) -> list[str]:
        name = posixpath.splitext(self.relative(file))[0]
        if "/_" in f"/{name}":
            return []  # a partial, which other pages import
        section, matter = self._sections[self.content_of(file)], self.front_matter(file)
        slug = (
            _doc_slug(name, matter) if section.kind == "docs" else matter.text("slug") or _page_slug(name, section.kind)
        )
        routes = [(prefix + slug.lstrip("/")) for prefix in section.prefixes]
        own = routes[0].rstrip("/") + self._slash if self._slash else routes[0]
        return [own, *(route.rstrip("/") + suffix for route in routes for suffix in ("/", ".html"))]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return super().resolve_file(file, link)
        if not link.path and not self.site_paths(file):
            return unjudged("name")  # a partial's fragment may be on the page that imports it
        if link.role or link.is_html or link.extension in ("", ".html"):
            return None
        if link.path.startswith("@site/"):
            return self.first_file([self.project / link.path.removeprefix("@site/")])
        if link.path.startswith(("@", "~")):
            return unjudged("name")
        if link.extension in self.page_extensions:
            found = self.first_file(self._page_files(file, link))
        elif link.path.startswith("/"):
            found = self.first_file(directory / link.path[1:] for _, directory in self.static)
        else:
            found = self.first_file([self.beside(file, link.path)])
        # A route may have a dot in it, as a version has.
        by_url = found if found.exists else self.resolve_url(file, link)
        return by_url if by_url.exists or not (by_url.judged or link.extension in self.page_extensions) else found

    def _page_files(self, file: Path, link: Link) -> list[Path]:
        roots = [] if link.path.startswith(("./", "../")) else [self.content_of(file), self.project]
        return [self.beside(file, link.path), *(root / link.path.lstrip("/") for root in roots)]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        return not (link.role or link.is_html) and missing in self._page_files(file, link)

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        is_among_docs = (
            self.listings.names_in(missing.parent) and self._sections[self.content_of(missing)].kind == "docs"
        )
        return self._adds_routes and not link.extension and not is_among_docs


def _instances(script: Script, kind: str) -> list[Settings]:
    """Returns the options of each content plugin of a kind: the preset's, then those listed as plugins."""
    preset = next(
        (each for holder, each in script.objects if holder == kind and ("path" in each or "routeBasePath" in each)),
        None,
    )
    preset = preset or next((each for holder, each in script.objects if holder == kind), Settings())
    plugins = script.outermost("plugins").get("plugins")
    listed = (
        [each for each in plugins if isinstance(each, list) and len(each) == 2] if isinstance(plugins, list) else []
    )
    return [preset, *(Settings(options) for name, options in listed if str(name).endswith(f"content-{kind}"))]


def _doc_slug(name: str, matter: Settings) -> str:
    *parents, stem = name.split("/")
    is_index = stem.lower() in ("index", "readme", *(parent.lower() for parent in parents[-1:]))
    if matter.flag("parse_number_prefixes", True):
        *parents, stem = (_NUMBER_PREFIX.sub("", part) for part in (*parents, stem))
    return join("/".join(["", *parents, ""]), matter.text("slug") or ("" if is_index else matter.text("id", stem)))


def _page_slug(name: str, kind: str) -> str:
    name = f"/{name}".removesuffix("/index")
    dated = _DATED.fullmatch(name) if kind == "blog" else None
    return f"{dated[2]}/{dated[3]}/{dated[4]}{dated[1]}{dated[5]}" if dated else name
