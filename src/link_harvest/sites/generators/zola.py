"""Resolves links as Zola does: `@/` names a file, and any other link is a URL."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from glob import escape
from pathlib import Path

from link_harvest.model.sources import KeyRule, Role
from link_harvest.page.sources.slugs import ascii_words, needs_transliteration
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators import globs
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.themed import Themed
from link_harvest.sites.paths import Listings, absolute, is_within

_DATED_NAME = lazy_pattern(
    r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?\s?[_-](.+)"
)
_UNKNOWN = "\0"  # in a path, for a slug that only Zola's own table can spell in ASCII
_MENUS = (
    KeyRule("^/extra/", text=r"(@/.+)"),
    KeyRule("(?i)^/extra/.*(menu|nav|links).*/(url|link|href|path)$", "route", r"(?:\$BASE_URL/|(?=/[^/]))(.+)"),
)


class Zola(Themed):
    name = "zola"
    config_files = ("zola.toml", "config.toml")
    default_content = "content"
    default_static = ("static",)
    page_extensions = (".md",)
    index_names = ("index", "_index")
    markdown_extensions = ("templates",)
    heading_ids = "zola"
    shortcode_marker = "("
    shortcode_start = r"\{[{%]-?\s*+NAME\("
    shortcode_folders = ("shortcodes",)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Many programs have a config.toml, Hugo among them."""
        config = super().find_config(project, listings)
        return config if config and re.search(r"(?m)^base_url\b", text_of(config)) else None

    def configure(self, config: Path | None) -> None:
        self._settings = settings = Settings(read_data(config) if config else None)
        self.set_url(settings.text("base_url"))
        self._default_language = settings.text("default_language", "en")
        self._languages = {self._default_language: settings} | settings.named_sections("languages")
        themes = [absolute(self.project / "themes" / name) for name in settings.texts("theme") if name]
        self.lacks_theme = not all(map(self.listings.names_in, themes))
        self.templates = [each / "templates" for each in (self.project, *themes)]
        self.static += [*(("/", theme / "static") for theme in themes), ("/", self.home)]
        self.exact_ids = settings.section("slugify").text("anchors", "on") == "on"
        feeds = ["atom.xml", "rss.xml", *settings.texts("feed_filenames"), *settings.texts("feed_filename")]
        self.generated += ["/index.html", "/robots.txt", "/processed_images/*", "*.css", "/search_index.*"]
        self.generated += ["/elasticlunr.min.js", *(f"*/{escape(name)}" for name in feeds)]
        self.generated += [f"/{escape(language)}/index.html" for language in self._languages]
        if config:
            self.menus[config] = _MENUS

    def read_front_matter(self, text: str) -> Settings:
        return super().read_front_matter(text.lstrip())

    def builds(self, file: Path) -> bool:
        return super().builds(file) and not self._is_ignored(file)

    def _is_ignored(self, file: Path) -> bool:
        """Zola matches the whole path, from the file system's root."""
        ignored = self._settings.texts("ignored_content")
        return any(globs.matches(glob, file.as_posix(), star_spans_slashes=True) for glob in ignored)

    def is_copied(self, file: Path) -> bool:
        return not is_within(file, self.home)

    def _name(self, file: Path) -> tuple[str, str]:
        """Returns a source's name without its language, and the language's prefix in URLs."""
        name, _, language = file.stem.partition(".")
        if language not in self._languages:
            return file.stem, ""
        return name, "" if language == self._default_language else f"/{language}"

    def is_draft(self, file: Path) -> bool:
        return not (self._is_loaded(file) and self.front_matter(file).flag("render", True))

    def _is_loaded(self, file: Path) -> bool:
        """A section that is a draft takes all below it along."""
        sections = (each / "_index.md" for each in file.parents if is_within(each, self.home))
        return not any(self.front_matter(each).flag("draft") for each in (file, *sections))

    def _own_path(self, file: Path) -> str:
        matter, (name, prefix) = self.front_matter(file), self._name(file)
        directory = posixpath.dirname(self.relative(file))
        if name == "_index" or (name == "index" and not directory):
            return posixpath.join(prefix + "/", directory, "")
        if path := matter.text("path").strip():
            return posixpath.join("/", path.lstrip("/"), "")
        if name == "index":
            directory, name = posixpath.split(directory)
        dated = None if self._settings.section("slugify").flag("paths_keep_dates") else _DATED_NAME.fullmatch(name)
        slug = self._slug(matter.text("slug") or (dated[1] if dated else name), "paths")
        return posixpath.join(prefix + "/", directory, slug, "")

    def _slug(self, text: str, setting: str) -> str:
        strategy = self._settings.section("slugify").text(setting, "on")
        if strategy == "on":
            return _UNKNOWN if needs_transliteration(text) else ascii_words(text)
        return re.sub(r'[<>:"/\\|?*]', "", text.rstrip(" .")) if strategy == "safe" else text

    def site_paths(self, file: Path) -> list[str]:
        own = self._own_path(file)
        return [] if _UNKNOWN in own else [own, *self._aliases(file)]

    def _aliases(self, file: Path) -> list[str]:
        paths = ("/" + each.strip("/") for each in self.front_matter(file).texts("aliases"))
        return [path if path.endswith(".html") else path + "/" for path in paths]

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """Where a relative link leads seldom depends on the page's own slug."""
        if link.path.startswith("/") or not self.builds(file):
            return super().site_path_of_link(file, link)
        return self.below_base(join(self.base + self._own_path(file)[1:], link.path))

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = super().resolve_site_path(file, path)
        if found.exists:
            return found
        folder = path.removesuffix("index.html").rstrip("/") + "/"
        if other := self._further_files.get(path) or self._further_files.get(folder):
            return Resolution(other, True)
        if folder in self._lists or re.sub(r"[^/]+/\d+/$", "", folder) in self._paged:
            return unjudged("generated")
        return unjudged("name") if any(each.fullmatch(folder) for each in self._unknown_paths) else found

    @cached_property
    def _further_files(self) -> dict[str, Path]:
        """By their paths: the assets beside pages and sections, and the pages with a slug that is not known."""
        found: dict[str, Path] = {}
        for file in self.sources:
            own, name = self._own_path(file), self._name(file)[0]
            if _UNKNOWN in own:
                found |= dict.fromkeys((own, *self._aliases(file)), file)
            is_section = name == "_index"
            if is_section or (name == "index" and not self.is_draft(file)):
                names = self.listings.names_in(file.parent)
                beside = (file.parent / each for each in names) if is_section else files_in(file.parent)
                for asset in (each for each in beside if each.suffix != ".md" and not self._is_ignored(each)):
                    if self.is_file(asset):
                        found[own + asset.relative_to(file.parent).as_posix()] = asset
        return found

    @cached_property
    def _lists(self) -> set[str]:
        """The paths of taxonomies and of their terms."""
        paths, root = set(), self._settings.text("taxonomy_root").strip("/")
        for file in filter(self._is_loaded, self.sources):
            taxonomies = self.front_matter(file).section("taxonomies")
            for name in taxonomies.values:
                start = posixpath.join(self._name(file)[1] + "/", root, self._slug(name, "taxonomies"), "")
                paths |= {start, *(f"{start}{self._slug(term, 'taxonomies')}/" for term in taxonomies.texts(name))}
        return paths

    @cached_property
    def _paged(self) -> set[str]:
        return self._lists | {self._own_path(file) for file in self.sources if "paginate_by" in self.front_matter(file)}

    @cached_property
    def _unknown_paths(self) -> list[re.Pattern[str]]:
        paths = (posixpath.join(path, "") for path in (*self._further_files, *self._lists) if _UNKNOWN in path)
        return [re.compile(re.escape(path).replace(_UNKNOWN, "[a-z0-9-]+")) for path in paths]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.path.startswith("@/") and (link.role or not link.is_html):
            found = self.first_file([self.home / link.path[2:]])
            is_page = found.path is not None and self.builds(found.path) and ".." not in link.path.split("/")
            return found._replace(exists=found.exists and is_page)
        if link.role == "relative_url":
            return self.resolve_site_path(file, join("/", link.path.lstrip("/")))
        if link.role or not link.path:
            return None
        if not link.path.startswith("/") and not self.front_matter(file).flag("render", True):
            return unjudged("inserted")  # other pages show its text
        by_url, meant = self.resolve_url(file, link), self.first_file([self.beside(file, link.path)])
        # Name the file that the author meant, which this link does not reach.
        return Resolution(meant.path) if by_url.is_dead and meant.exists else by_url

    def look_up(self, file: Path, link: Link) -> Resolution | None:
        """Zola's functions look for a file in these folders, and templates also look beside the page."""
        name = link.path.removeprefix("@").lstrip("/")
        found = self.first_file(folder / name for folder in (self.home, self.project, file.parent))
        return found if link.path.startswith("@/") or (found.exists and link.extension != ".md") else None

    def source_for(self, file: Path, path: str) -> Path:
        return super().source_for(file, path.replace(_UNKNOWN, "_"))

    def route_prefixes(self, file: Path) -> Iterable[str]:
        return dict.fromkeys((self._name(file)[1], ""))

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        return ["@/" + self.relative(target)] if self.builds(target) else ()

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        return link.path == "@/" + self.relative(missing)

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        return self.lacks_theme and link.path.startswith("/") and link.extension not in ("", ".md", ".html")
