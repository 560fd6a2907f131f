"""Resolves links as Hugo does: as URLs, unless a link render hook or a shortcode looks the target up."""

import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.paths import Listings, absolute

_FORMATS = (".toml", ".yaml", ".yml", ".json")
_INDEXES = ("_index", "index")
_HOOKS = ("layouts/_markup/render-link.html", "layouts/_default/_markup/render-link.html")
_FIGURES = ("layouts/_shortcodes/figure.html", "layouts/shortcodes/figure.html")
_DATE = lazy_pattern(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")


class Hugo(Generator):
    name = "hugo"
    config_files = tuple(
        f"{directory}{name}{extension}"
        for directory in ("", "config/_default/")
        for name in ("hugo", "config")
        for extension in _FORMATS
    )
    default_content = "content"
    page_extensions = (".md", ".markdown", ".html", ".adoc", ".org", ".rst")
    heading_ids = "hugo"
    markdown_extensions = ("definition-lists", "templates")

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Many programs have a config.toml or config.yaml, Zola among them."""
        config = super().find_config(project, listings)
        if config and config.stem == "config" and config.parent == project:
            text = text_of(config)
            is_hugo = "contentdir" in text.lower() or (
                "content" in listings.names_in(project) and "base_url" not in text
            )
            return config if is_hugo else None
        return config

    def configure(self, config: Path | None) -> None:
        values: dict[str, Any] = {}
        for file in filter(None, (*sorted(self.project.glob("config/_default/*.*")), config)):
            if file.suffix in _FORMATS:
                data = read_data(file)
                values |= Settings(data).values if file.stem in ("hugo", "config") else {file.stem: data}
        self._settings = settings = Settings(values)
        self.set_url(settings.text("baseURL"))
        self._languages = settings.named_sections("languages")
        self._default_language = settings.text("defaultContentLanguage", "en")
        self._mount(settings)
        themes = [self.project / settings.text("themesDir", "themes") / name for name in settings.texts("theme")]
        self.static += [("/", absolute(theme / "static")) for theme in themes]
        self._lacks_theme = bool(settings.section("module").sections("imports")) or not all(
            map(self.listings.names_in, themes)
        )
        hooks = settings.section("markup", "goldmark", "renderHooks", "link")
        self._own_figure = any((root / name).is_file() for root in (self.project, *themes) for name in _FIGURES)
        self._own_hook = any((root / name).is_file() for root in (self.project, *themes) for name in _HOOKS)
        has_embedded_hook = hooks.flag("enableDefault") or hooks.text("useEmbedded") in ("always", "fallback")
        self._has_hook = self._own_hook or has_embedded_hook or self._lacks_theme or len(self._languages) > 1
        self.adds_base = self._has_hook or settings.flag("canonifyURLs") or settings.flag("relativeURLs")
        parser = settings.section("markup", "goldmark", "parser")
        self.exact_ids = parser.text("autoHeadingIDType", parser.text("autoIDType", "github")) == "github"
        taxonomies = (
            settings.section("taxonomies").values.values() if "taxonomies" in settings else ("tags", "categories")
        )
        self.generated += ["*/index.xml", "*/index.json", "*/page/[0-9]*", "/robots.txt", "/index.html"]
        for prefix in {self._prefix(language) for language in (self._default_language, *self._languages)}:
            self.generated += [f"{prefix}/{name}/*" for name in taxonomies] + [f"{prefix}/index.html"]
        for directory, (language, target) in self._mounts.items():
            start = self._prefix(language) + target
            # A top-level directory is a section even with no _index.md, and a content adapter makes pages.
            self.generated += [f"{start}/{each.name}/index.html" for each in sorted(directory.glob("*/"))]
            adapters = (file.parent.relative_to(directory).parts for file in sorted(directory.rglob("_content.gotmpl")))
            self.generated += ["/".join([start, *parts, "*"]) for parts in adapters]
            self.static.append((start + "/", directory))

    def _mount(self, settings: Settings) -> None:
        """Finds the static directories, and each content directory with its language and its place in the tree."""
        self._mounts: dict[Path, tuple[str, str]] = {}
        for mount in settings.section("module").sections("mounts"):
            component, slash, target = mount.text("target").strip("/").partition("/")
            source = absolute(self.project / mount.text("source"))
            language = [
                *mount.texts("lang"),
                *mount.section("sites", "matrix").texts("languages"),
                self._default_language,
            ][0]
            if component == "content":
                self._mounts[source] = language, slash + target
            elif component == "static":
                self.static.append((f"{slash}{target}/", source))
        for language, options in self._languages.items():
            if "contentDir" in options:
                self._mounts[absolute(self.project / options.text("contentDir"))] = language, ""
        if all(language != self._default_language for language, _ in self._mounts.values()):
            directory = self.project / settings.text("contentDir", str(self.home))
            self._mounts[absolute(directory)] = self._default_language, ""
        self.content = dict.fromkeys(self._mounts, "/")
        self.static += [
            ("/", absolute(self.project / name)) for name in (*(settings.texts("staticDir") or ["static"]), "assets")
        ]

    def _prefix(self, language: str) -> str:
        is_at_top = language == self._default_language and not self._settings.flag("defaultContentLanguageInSubdir")
        return "" if is_at_top else f"/{language}"

    def _place(self, file: Path) -> tuple[str, str]:
        """Returns the file's language, and its logical path: no extension, language or index name."""
        language, target = self._mounts[self.content_of(file)]
        name = f"{target}/{posixpath.splitext(self.relative(file))[0]}"
        stem, _, suffix = name.rpartition(".")
        if suffix in self._languages:
            name, language = stem, suffix
        return language, posixpath.dirname(name) if posixpath.basename(name) in _INDEXES else name

    def site_paths(self, file: Path) -> list[str]:
        matter, (language, name) = self.front_matter(file), self._place(file)
        prefix, is_list = self._prefix(language), file.name.startswith("_index.")
        parent, stem = posixpath.split(name)
        section, permalinks = name.split("/")[1], self._settings.section("permalinks")
        pattern = permalinks.section("section" if is_list else "page").text(section) or (
            not is_list and permalinks.text(section)
        )
        if url := matter.text("url"):
            paths = [(url if url.startswith("/") else f"{prefix}/{url}")]
        elif pattern:
            slug, date = matter.text("slug"), _DATE.match(str(matter.get("date")))
            title = _urlize(re.sub(r"[^\w\s./#+~@-]", "", matter.text("title")))
            values = {
                "section": section,
                "sections": name if is_list else parent,
                "title": title,
                "slug": slug or title,
            }
            values |= dict.fromkeys(("filename", "contentbasename"), stem)
            values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or stem)
            paths = self.expand(f"{prefix}/{pattern}", values | (date.groupdict() if date else {}))
        else:
            paths = [prefix + posixpath.join(parent, stem if is_list else matter.text("slug") or stem)]
        if not url:
            paths = [
                path.replace(" ", "-") if self._settings.flag("disablePathToLower") else _urlize(path) for path in paths
            ]
            if self._settings.flag("uglyURLs") and not is_list:
                paths = [path.rstrip("/") + ".html" for path in paths]
        aliases = (
            [join(posixpath.join(prefix + parent, ""), alias) for alias in matter.texts("aliases")] if paths else []
        )
        aliases += [prefix + alias for alias in aliases if prefix]
        return [path if path.endswith(("/", ".html")) else path + "/" for path in (*paths, *aliases)]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return super().resolve_file(file, link)
        if link.role == "ref":
            return self._page(file, link.path) or self._section(file, link) or Resolution(self.beside(file, link.path))
        if link.role == "figure":
            return self._figure(file, link._replace(role=None, is_html=True))
        if link.role or not link.path:
            return None
        is_hooked = self._has_hook and not link.is_html
        if is_hooked and (page := self._page(file, link.path)):
            return page
        # A bundle's resources follow its page to any URL.
        resource = self.first_file([self.beside(file, link.path), self.project / "assets" / link.path.lstrip("/")])
        is_resource = link.extension not in self.page_extensions and (
            is_hooked or file.stem.partition(".")[0] in _INDEXES
        )
        if resource.exists and is_resource:
            return resource
        by_url = self.resolve_url(file, link)
        if by_url.exists or not by_url.judged or link.path.startswith("/"):
            return by_url
        # Name the file that the author meant, which may exist although this link does not reach it.
        return Resolution(resource.path) if is_hooked or resource.exists else by_url

    def _figure(self, file: Path, link: Link) -> Resolution:
        """Hugo's own shortcode also looks among the assets. One that replaces it may look anywhere."""
        found = self.resolve_file(file, link) or self.resolve_url(file, link)
        if found.exists:
            return found
        asset = self.first_file([self.project / "assets" / link.path.lstrip("/")])
        if asset.exists and not link.path.startswith("../"):
            return asset
        return unjudged("generated") if self._own_figure or self._lacks_theme else found

    def _page(self, file: Path, path: str) -> Resolution | None:
        if not path:
            return Resolution(file, True)
        pages = (self._by_logical_path.get(key) for key in self._lookups(file, path))
        return next((Resolution(page, True) for page in pages if page), None)

    def _lookups(self, file: Path, path: str) -> list[tuple[str, str]]:
        """Returns where Hugo looks for a page: from the file's directory, from the top, or by its name alone."""
        language, own = self._place(file)
        stem, extension = posixpath.splitext(path.rstrip("/") or "/")
        name = stem if extension in self.page_extensions else stem + extension
        name = re.sub(r"(^|/)_?index$", r"\1", name.removesuffix(f".{language}"))
        directory = own if file.stem.partition(".")[0] in _INDEXES else posixpath.dirname(own)
        starts = (directory, posixpath.dirname(own), "/")
        keys = (*(posixpath.normpath(posixpath.join(start, name)) for start in starts), name)
        return [(language, _urlize(key)) for key in keys]

    def _keys(self, file: Path) -> list[tuple[str, str]]:
        language, name = self._place(file)
        return [(language, _urlize(key)) for key in (posixpath.basename(name), name)]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        is_looked_up = link.role == "ref" or (self._has_hook and not (link.role or link.is_html))
        return is_looked_up and not set(self._keys(missing)).isdisjoint(self._lookups(file, link.path))

    def _section(self, file: Path, link: Link) -> Resolution | None:
        is_generated = not self.resolve_site_path(file, "/" + link.path.lstrip("/")).judged
        return unjudged("generated") if is_generated else None

    @cached_property
    def _by_logical_path(self) -> dict[tuple[str, str], Path]:
        return {key: file for file in self.sources for key in self._keys(file)}

    def source_for(self, file: Path, path: str) -> Path:
        language, target = self._mounts[self.content_of(file)]
        return super().source_for(file, path.removeprefix(self._prefix(language) + target))

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role:
            return False
        if self._own_hook and link.path.isalnum() and len(link.path) <= 2:
            return True  # too short for a page's name: a code that the site's own hook knows
        return self._lacks_theme and link.path.startswith("/") and link.extension not in ("", *self.page_extensions)


def _urlize(text: str) -> str:
    return "-".join(text.lower().split())
