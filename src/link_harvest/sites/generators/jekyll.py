"""Resolves links as Jekyll does: by permalink, or by file name in its tags and with the plugin for relative links."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property
from glob import escape
from pathlib import Path

from msgspec.structs import replace

from link_harvest.model.sources import INCLUDE_ROLES, Dialect, KeyRule, Role, TextRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators import globs
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.dates import is_future, parse_date, zone_named
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.jekyll_plugins import Plugins
from link_harvest.sites.generators.jekyll_urls import DATED_NAME, Entry
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.menus import menus_in
from link_harvest.sites.generators.themed import LIQUID_VERBATIM, Themed
from link_harvest.sites.paths import Listings, absolute, is_within

_MARKDOWN = (".md", ".markdown", ".mkd", ".mkdn", ".mkdown")
_REPOSITORY_FILES = ("readme", "contributing", "license", "code_of_conduct", "security")
_ALWAYS_EXCLUDED = ("Gemfile", "node_modules", "vendor/bundle", "vendor/cache", "vendor/gems", "vendor/ruby")
_SITE_VARIABLE = lazy_pattern(r"\{\{ *site\.([\w.-]+) *\}\}")
_COMPUTES_IDS = lazy_pattern(r"""id=["']?[^"'\s]{0,100}\{|<h[1-6]|markdownify|\{%-? *include""")
_INCLUDE = TextRule(
    "include",
    "include",
    LIQUID_VERBATIM + r"|\{%-? *include(?:_relative|_cached)? +(?P<target>(?:\{\{[^{}]{1,200}\}\}|[^\s{%]){1,500}+)",
    in_code=True,
)


class Jekyll(Themed):
    name = "jekyll"
    config_files = ("_config.yml", "_config.yaml", "_config.toml")
    default_content = "."
    page_extensions = (*_MARKDOWN, ".html")
    heading_ids = "kramdown"
    markdown_extensions = ("definition-lists", "templates", "spaced-links", "markdown-in-html")
    text_rules = (_INCLUDE,)
    shortcode_marker = "{%"
    shortcode_start = r"\{%-? *include +NAME"
    shortcode_folders = (".",)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Jupyter Book and Hexo name their config files alike."""
        names = listings.names_in(project)
        is_other = "_toc.yml" in names or ("package.json" in names and '"hexo"' in text_of(project / "package.json"))
        return None if is_other else super().find_config(project, listings)

    def configure(self, config: Path | None) -> None:
        self._settings = settings = Settings(read_data(config) if config else None)
        self.set_content(settings.text("source", "."))
        self.static = [("/", self.home)]
        self.set_url(settings.text("url") if "//" in settings.text("url") else "")
        if base := settings.text("baseurl").strip("/"):
            self.set_url(base)
        self._collections = {"posts": Settings()} | settings.named_sections("collections")
        self._collections_dir = settings.text("collections_dir").strip("./")
        self._includes = absolute(self.home / settings.text("includes_dir", "_includes"))
        self.templates = [self._includes, absolute(self.home / settings.text("layouts_dir", "_layouts"))]
        self._plugins = Plugins(self.project, self.home, settings)
        self.lacks_theme = bool(settings.text("theme") or settings.text("remote_theme"))
        self._zone = zone_named(settings.text("timezone"))
        self._is_read, self._has_matter = cache(self._find_is_read), cache(_starts_with_matter)
        self.exact_ids = settings.text("markdown", "kramdown").lower() == "kramdown"
        self.generated += ["/feed*", "/robots.txt", "*/page[0-9]*", "*/page/[0-9]*", "*.css", "/redirects.json"]
        self.generated += ["/" + escape(path.lstrip("/")) for path in settings.section("feed").texts("path")]
        self.unmodelled += self._plugins.unknown_paths()
        if config and "header_pages" in settings:
            self.menus[config] = (KeyRule(r"^/header_pages/\[\]$"),)
        self.menus |= menus_in(absolute(self.home / settings.text("data_dir", "_data")))

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        def value(variable: re.Match[str]) -> str:
            *keys, last = variable[1].split(".")
            return self._settings.section(*keys).text(last, variable[0])

        return _SITE_VARIABLE.sub(value, href)

    def dialect_of(self, file: Path) -> Dialect:
        """A template that computes ids cannot be read as text, so a page that includes one has unknown ids."""
        text = text_of(file)
        if "{%" in text and not self._entry(file).matter.flag("render_with_liquid", True):
            return replace(self.dialect, text_rules=())
        names = (tag["target"] for tag in re.finditer(_INCLUDE.pattern, text) if tag["target"])
        templates = (text_of(self._includes / name) for name in names if not name.endswith(_MARKDOWN))
        return replace(self.dialect, is_filled=True) if any(map(_COMPUTES_IDS.search, templates)) else self.dialect

    def _find_is_read(self, name: str) -> bool:
        """Whether Jekyll takes in the file or directory at a path."""
        directory, last = posixpath.split(name)
        if not last:
            return True
        included = self._settings.texts("include")
        if any(fnmatchcase(each, glob.strip("/")) for glob in included for each in (name, last)):
            return True
        excluded = (
            glob.removeprefix("./").lstrip("/") for glob in (*self._settings.texts("exclude"), *_ALWAYS_EXCLUDED)
        )
        if any(glob and (fnmatchcase(name, glob) or f"{name}/".startswith(glob)) for glob in excluded):
            return False
        if last[0] == "_" and last[1:] in self._collections:
            return directory == self._collections_dir or (last == "_posts" and self._is_read(directory))
        return last[0] not in "._#~" and self._is_read(directory)

    def _entry(self, file: Path) -> Entry:
        name = self.relative(file).removeprefix(self._collections_dir + "/")
        *folders, _ = parts = posixpath.splitext(name)[0].split("/")
        at = next((at for at, each in enumerate(folders) if each[:1] == "_" and each[1:] in self._collections), -1)
        collection = folders[at][1:] if at >= 0 else ""
        name = name if collection else self.relative(file)
        defaults = [each for each in self._settings.sections("defaults") if self._applies(each, name, collection)]
        values: dict[str, object] = {}
        for each in sorted(defaults, key=lambda one: (len(_scope_path(one)), "type" in one.section("scope"))):
            values |= each.section("values").values
        path = "/".join(parts[at + 1 :]) if collection else posixpath.splitext(name)[0]
        return Entry(collection, path, folders[: max(at, 0)], Settings(values | self.front_matter(file).values))

    def _applies(self, defaults: Settings, name: str, collection: str) -> bool:
        kind, path = collection or "pages", _scope_path(defaults).removeprefix(self._collections_dir + "/")
        if defaults.section("scope").text("type", kind) not in (kind, kind.removesuffix("s")):
            return False
        return globs.matches(path.rstrip("/") + "{,/**}", name) if "*" in path else name.startswith(path)

    def builds(self, file: Path) -> bool:
        if not (super().builds(file) and self._is_read(self.relative(file))):
            return False
        if self._has_matter(file) or file.suffix == ".html" or "_posts" in self.relative(file).split("/"):
            return True
        # GitHub Pages also builds Markdown with no front matter, but a repository's own files are read on GitHub.
        return "jekyll-optional-front-matter" in self._plugins.names and file.stem.lower() not in _REPOSITORY_FILES

    def is_copied(self, file: Path) -> bool:
        name = self.relative(file)
        is_converted = file.suffix in self.page_extensions and self._has_matter(file)
        return self._is_read(name) and not is_converted and not self._entry(file).collection

    def is_draft(self, file: Path) -> bool:
        entry, settings = self._entry(file), self._settings
        if not (entry.matter.flag("published", True) or settings.flag("unpublished")):
            return True
        if not entry.collection:
            return False
        shows_future = settings.flag("future", "github-pages" in self._plugins.names)
        return not self._is_written(entry) or any(
            is_future(date, self._zone) and not shows_future for date in entry.dates(self._zone)[:1]
        )

    def _is_written(self, entry: Entry) -> bool:
        if entry.collection == "posts":
            return DATED_NAME.fullmatch(posixpath.basename(entry.path)) is not None
        return not entry.collection or self._collections[entry.collection].flag("output")

    def site_paths(self, file: Path) -> list[str]:
        """A document that is not written has none: other pages show its text, and its links start from those."""
        entry = self._entry(file)
        if not self._is_written(entry):
            return []
        if file.suffix == ".html" and not (self._has_matter(file) or entry.collection == "posts"):
            return [self._copied_to(file, entry)]
        pattern, dates = entry.pattern(self._settings), entry.dates(self._zone)
        fillings = list(map(entry.values, dates)) or [entry.values(None)]
        paths = [path for values in fillings for path in self.expand(pattern, values)]
        if not paths:
            return []
        self.unmodelled += [escape(_as_file(path)) for path in paths[1:] if path != paths[0]]
        olds = ("/" + old.lstrip("/") for old in entry.matter.texts("redirect_from"))
        copies = [] if self._has_matter(file) else [self._copied_to(file, entry)]
        return [join("/", paths[0][1:]), *(_as_file(path) for path in (paths[0], *olds)), *copies]

    def _copied_to(self, file: Path, entry: Entry) -> str:
        if not entry.collection:
            return "/" + self.relative(file)
        pattern = self._collections[entry.collection].text("permalink", "/:collection/:path")
        values = entry.values(None) | {"output_ext": "", "title": "", "name": posixpath.basename(entry.path)}
        return "".join(self.expand(pattern, values)).rstrip("/") + file.suffix

    @cached_property
    def _collection_files(self) -> dict[str, Path]:
        """The files of collections that are copied as they are."""
        folders = (self.home / self._collections_dir / f"_{name}" for name in self._collections if name != "posts")
        files = (file for folder in folders for file in files_in(folder) if file.suffix not in self.page_extensions)
        return {self._copied_to(file, e): file for file in files if self._is_written(e := self._entry(file))}

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = super().resolve_site_path(file, path)
        if not found.exists and path in self._collection_files:
            return Resolution(self._collection_files[path], True)
        return found

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        path = link.path.lstrip("/")
        if link.role in INCLUDE_ROLES:
            found = self.first_file([self._includes / path, file.parent / path])
            # Jekyll refuses a path that climbs.
            return Resolution(found.path) if "./" in path else found
        if link.role == "relative_url":
            return self.resolve_site_path(file, join("/", path))
        if link.role in ("link", "nav"):
            found = self.first_file([self.home / path, self.home / self._collections_dir / path])
            return found._replace(exists=found.exists and self._is_on_site(found.path))
        if link.role == "post_url":
            return self.first_file([self.home / "_posts" / path, *self._posts_named(path)])
        if link.role:
            return None
        if not link.path:
            return None if self._is_written(self._entry(file)) else unjudged("inserted")
        return self._resolve_plain(file, link)

    def _resolve_plain(self, file: Path, link: Link) -> Resolution:
        target, by_url = self.beside(file, link.path), self.resolve_url(file, link)
        if not link.is_html and self._rewrites_links(file) and self.is_file(target) and self._is_on_site(target):
            return Resolution(target, True)
        is_site_path = link.path.startswith("/") and link.extension not in _MARKDOWN
        if by_url.exists or (is_site_path and self._has_matter(file)):
            return by_url
        exists = self.listings.exists(target, self.project)
        # A file with no front matter is also read on GitHub, which has all the files that are no pages.
        if exists and not (link.is_html or self._has_matter(file) or self._is_excluded_page(target)):
            return Resolution(target, True)
        if by_url.doubt and (by_url.doubt != "outside" or link.extension not in _MARKDOWN):
            return by_url
        return by_url if is_site_path or link.extension in ("", ".html") else Resolution(target)

    def _rewrites_links(self, file: Path) -> bool:
        options = self._settings.section("relative_links")
        is_on = "jekyll-relative-links" in self._plugins.names and options.flag("enabled", True)
        return is_on and (options.flag("collections") or not self._entry(file).collection)

    def _is_on_site(self, file: Path | None) -> bool:
        return file is not None and is_within(file, self.home) and self._is_read(self.relative(file))

    def _is_excluded_page(self, file: Path) -> bool:
        is_page = file.suffix in _MARKDOWN and file.stem.lower() not in _REPOSITORY_FILES
        return is_page and is_within(file, self.home) and not self._is_on_site(file)

    def _posts_named(self, name: str) -> list[Path]:
        """The name need not have the post's directory, unless the post has a slug or a day of its own."""
        exact, elsewhere = [], []
        for post in self._posts.get(_post_key(name), ()):
            entry = self._entry(post)
            if "/".join([*entry.folders, entry.path]) == name:
                exact.append(post)
            elif name.endswith(f"-{entry.matter.text('slug')}") or not entry.matter.text("slug"):
                days = [each.date() for each in (*entry.dates(self._zone)[:1], parse_date(post.name)) if each]
                elsewhere += [post] * (len(set(days)) == 1)
        return exact + elsewhere

    @cached_property
    def _posts(self) -> dict[str, list[Path]]:
        posts: dict[str, list[Path]] = {}
        for file in (each for each in self.sources if "_posts" in each.parts):
            posts.setdefault(_post_key(file.stem), []).append(file)
        return posts

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        if role == "post_url":
            entry = self._entry(target)
            return ["/".join([*entry.folders, entry.path])]
        if role in INCLUDE_ROLES and is_within(target, self._includes):
            return [target.relative_to(self._includes).as_posix()]
        return [self.relative(target).removeprefix(self._collections_dir + "/")] if role in ("link", "nav") else ()

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role == "post_url":
            return _post_key(link.path) == _post_key(missing.stem)
        if link.role in ("link", "nav"):
            return link.path.lstrip("/") in self.spellings(file, missing, link.role)
        return missing == self.beside(file, link.path) or super().would_find(file, link, missing)

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role in INCLUDE_ROLES:
            return self.lacks_theme and missing.suffix not in _MARKDOWN
        has_readme = any(name.lower() == "readme.md" for name in self.listings.names_in(missing))
        if has_readme and "jekyll-readme-index" in self._plugins.names:
            return True  # which makes it the directory's index
        is_asset = missing.is_relative_to(self.home / "assets")
        return self.lacks_theme and is_asset and not self.listings.names_in(missing.parent)


def _starts_with_matter(file: Path) -> bool:
    """A page that is gone most likely did."""
    return text_of(file).startswith("---") or not file.exists()


def _scope_path(defaults: Settings) -> str:
    return defaults.section("scope").text("path").lstrip("/")


def _as_file(path: str) -> str:
    return path if path.endswith(("/", ".html")) else path + ".html"


def _post_key(name: str) -> str:
    """`2020-01-02-a` also names `2020-1-2-a.md`."""
    return re.sub(r"\b0(?=\d-)", "", posixpath.basename(name))
