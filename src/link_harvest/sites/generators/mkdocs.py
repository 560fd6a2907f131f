"""Resolves links as MkDocs does: Markdown links that name a file are rewritten, and any other is a URL."""

import glob
import os
import posixpath
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from link_harvest.model.sources import INCLUDE_ROLES, Dialect, HeadingIdRule, KeyRule, MarkdownExtension, Role
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import by_name, files_in, text_of
from link_harvest.sites.generators.includes import Includes
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.mkdocs_blog import Blog
from link_harvest.sites.generators.mkdocs_config import MkDocsConfig
from link_harvest.sites.generators.mkdocs_includes import IncludesWithAppended, IncludeSyntaxes
from link_harvest.sites.generators.mkdocs_languages import Languages
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.sites.walk import matcher

_ADD_DIRECTORIES = {"gen-files", "api-autonav", "mkapi", "monorepo", "multirepo", "awesome-autolinks", "gallery"}
_FIND_BY_NAME = {"autolinks", "ezlinks", "roamlinks"}
# Plugins that move no page, or that are modelled here.
_KNOWN_PLUGIN = lazy_pattern(
    r"search|tags|blog|social|privacy|offline|optimize|typeset|meta|info|group|i18n|redirects|macros|include-markdown"
    r"|mkdocstrings|autorefs|minify(?:.html)?|git-.+|glightbox|awesome-(?:pages|nav)|literate-nav|section-index|mike|rss"
    r"|llmstxt|table-reader|markdown-exec|mermaid2|exclude(?:-search)?|open-in-new-tab|markdownextradata|htmlproofer"
    r"|mkdocs-jupyter|mknotebooks|mkdocs-video|swagger-ui-tag|autolinks|ezlinks|roamlinks|callouts|panzoom"
)
_FURTHER_CONFIG = lazy_pattern(r"mkdocs[._-].+\.ya?ml")
_MOVES_PAGES = lazy_pattern(r"\.(?:url|dest_uri|dest_path) *=(?!=)")
_HAS_ID = lazy_pattern(r"(?m)^#|\b(?:id|name)=|\{:? *#")
_ADDS_FILES = lazy_pattern(r"\bFile(?:\.generated)?\(|on_post_build")
_CONSTANT = lazy_pattern(r"[A-Z]+(?:_[A-Z]+)+")  # which the site's own code may replace
_THEME_FILES = ("/search.html", "/img/favicon.ico", "/assets/images/favicon.png", "/assets/javascripts/*")
# What starts with dots or has a star is a pattern for a plugin.
_NAV = KeyRule("^(?:/project)?/nav/", text=r"(?!\.\.\.|mailto:|!)([^*]+)")
_NAV_FILES = {"awesome-pages": ".pages", "awesome-nav": ".nav.yml"}
_REDIRECTS = KeyRule("/redirect_maps/")


class MkDocs(Generator):
    name = "mkdocs"
    config_files = ("mkdocs.yml", "mkdocs.yaml", "zensical.toml")
    default_content = "docs"
    page_extensions: tuple[str, ...] = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
    markdown_extensions: tuple[MarkdownExtension, ...] = (
        "admonitions", "definition-lists", "templates", "tight-headings", "spaced-links",
    )  # fmt: skip
    heading_ids: HeadingIdRule = "python-markdown"
    index_names = ("index", "README")

    @classmethod
    def further_configs(cls, project: Path, listings: Listings) -> list[Path]:
        return [project / name for name in sorted(listings.names_in(project)) if _FURTHER_CONFIG.fullmatch(name)]

    def configure(self, config: Path | None) -> None:
        read = MkDocsConfig(config)
        settings, self._plugins = read.settings, read.plugins
        if directory := settings.text("docs_dir"):
            self.set_content(directory)
        self.static = [("/", self.home)]
        if theme := settings.section("theme").text("custom_dir"):
            self.templates = [absolute(self.project / theme)]
            self.static.append(("/", self.templates[0]))
        is_default = settings.text("theme", settings.section("theme").text("name", "mkdocs")) == "mkdocs"
        self._theme_ids = (
            ("searchModalLabel", "keyboardModalLabel") if is_default and config and config.suffix != ".toml" else ()
        )
        self.excluded = [".*", "/templates/", *settings.text("exclude_docs").splitlines()]
        self._draft_patterns = settings.text("draft_docs").splitlines()
        validation = settings.section("validation")
        self._rewrites_absolute, self._has_absolute_nav = (
            "relative_to_docs" in (validation.text("absolute_links"), validation.section(key).text("absolute_links"))
            for key in ("links", "nav")
        )
        self.hooks = [absolute(self.project / name) for name in settings.texts("hooks")]
        self._configure_urls(read)
        self._configure_navigation(read)
        self._configure_syntax(read)
        self._configure_plugins(read)

    def _configure_urls(self, read: MkDocsConfig) -> None:
        settings, offline = read.settings, read.plugins.get("offline")
        self.set_url(settings.text("site_url"))
        self._knows_base = settings.get("site_url") is not COMPUTED
        self._has_versions = "mike" in read.plugins or "provider" in settings.section("extra", "version")
        is_offline = offline is not None and offline.flag("enabled", True)
        is_unknown = settings.get("use_directory_urls") is COMPUTED
        has_directories = is_unknown or (settings.flag("use_directory_urls", True) and not is_offline)
        self.url_style = "directory" if has_directories else "html"
        if is_unknown or not all(map(_KNOWN_PLUGIN.fullmatch, read.plugins)) or _MOVES_PAGES.search(self._own_code):
            self.unmodelled.append("*")
        self.generated += ["/llms*.txt", "/feed_*", "/tags.json", *_THEME_FILES]
        self.generated += ["/*.md"] * ("llmstxt" in read.plugins)

    def _configure_navigation(self, read: MkDocsConfig) -> None:
        own = (file for file in read.files if is_within(file, self.project))
        self.menus = {file: (_REDIRECTS, *[_NAV] * (file == read.file_with("nav"))) for file in own}

    def _configure_syntax(self, read: MkDocsConfig) -> None:
        extensions = read.extensions
        self._includes = IncludeSyntaxes(read, self.project, self.home)
        self.text_rules = self._includes.rules
        toc = extensions.get("toc", Settings())
        slugify = toc.section("slugify")
        if slugify.text("python").startswith("pymdownx.slugs."):
            self.heading_ids = "pymdownx"
        is_lower_case = self.heading_ids == "pymdownx" and slugify.section("kwds").values == {"case": "lower"}
        self.exact_ids = ("slugify" not in toc or is_lower_case) and toc.text("separator", "-") == "-"
        if "markdown_extensions" in read.settings:  # without any, Zensical has many
            self.markdown_extensions += (
                "emoji" if "pymdownx.emoji" in extensions else "no-emoji",
                "smart-punctuation" if "smarty" in extensions else "plain-punctuation",
            )
        if extensions.keys() & {"attr_list", "extra", "pymdownx.extra"}:
            self.markdown_extensions += ("attributes",)
        if extensions.keys() & {"md_in_html", "extra", "pymdownx.extra"}:
            self.markdown_extensions += ("markdown-in-html",)
        names_tabs = any("slugify" in extensions.get(name, ()) for name in ("pymdownx.tabbed", "pymdownx.blocks.tab"))
        has_macros = any(name.endswith(("macros", "markdownextradata")) for name in (*read.plugins, *extensions))
        self.preprocessed = bool(self.hooks) or has_macros or names_tabs
        defines_references = read.plugins.keys() & {"autorefs", "mkdocstrings"} or self._includes.appended()
        self.reports_undefined_references = not defines_references

    def _configure_plugins(self, read: MkDocsConfig) -> None:
        plugins = read.plugins
        self._languages = Languages(plugins.get("i18n", Settings()))
        self._blogs = [Blog(options) for name, options in read.instances if name == "blog"]
        if plugins.keys() & {"mkdocs-jupyter", "mknotebooks"}:
            self.page_extensions += (".ipynb",)
        moved = plugins.get("redirects", Settings()).section("redirect_maps").values
        for path in (self._url_of("/" + posixpath.splitext(name)[0]) for name in moved):
            self.redirected += [path, path[:-1], path + "index.html"] if path.endswith("/") else [path]
        for blog in self._blogs:
            self.generated += [self._url_of(blog.index), *(each + "*" for each in blog.lists)]

    def _url_of(self, path: str) -> str:
        """Takes a source's path without its extension."""
        directory, _, name = path.rpartition("/")
        if name in self.index_names:
            return directory + "/"
        return path + ("/" if self.url_style == "directory" else ".html")

    def site_paths(self, file: Path) -> list[str]:
        language, name = self._languages.split(self.relative(file))
        path: str | None = "/" + posixpath.splitext(name)[0]
        if blog := self._blog_of(file):
            path = blog.post_path(file.stem, self.front_matter(file), text_of(file))
        return [prefix + self._url_of(path) for prefix in self._languages.prefixes(language)] if path else []

    def _blog_of(self, file: Path) -> Blog | None:
        return next((each for each in self._blogs if each.holds("/" + self.relative(file))), None)

    def is_draft(self, file: Path) -> bool:
        is_shadowed = file.stem == "README" and self.builds(index := file.with_stem("index")) and self.is_file(index)
        blog = self._blog_of(file)
        return is_shadowed or self._is_left_out(file) or bool(blog and blog.is_draft(self.front_matter(file)))

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return self.builds(file) and not (is_included and self.is_draft(file))

    def is_copied(self, file: Path) -> bool:
        is_source = file.suffix.lower() in self.page_extensions and file.suffix != ".ipynb"
        return not (is_within(file, self.home) and (is_source or self._is_left_out(file)))

    def _is_left_out(self, file: Path) -> bool:
        name = self.relative(file)
        return is_within(file, self.home) and (self._is_excluded(name) or self._is_in_drafts(name))

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            found = self.first_file(self._includes.candidates(file, link.path))
            return found if found.exists or not glob.has_magic(link.path) else unjudged("name")
        if link.role == "nav":
            return self._resolve_entry(file, link)
        if link.role or link.is_html or not link.path or (link.path.startswith("/") and not self._rewrites_absolute):
            return None
        target = self.beside(file, link.path)
        # The plugin for languages takes the top directory for its index.
        found = self._published(file, target / "index.md" if self._languages and target == self.home else target)
        if not found.exists and self._plugins.keys() & _FIND_BY_NAME and (named := self._named(link.path)):
            found = Resolution(named[0], True)
        if found.exists:
            return found
        if self.preprocessed and _CONSTANT.fullmatch(link.path):
            return unjudged("template")
        if self._is_literate_nav(file) and (link.path.endswith("/") or "*" in link.path):
            return Resolution(None, True) if self.listings.names_in(target) else unjudged("generated")
        by_url = self.resolve_url(file, link)
        return by_url if link.extension in ("", ".html") or link.path.endswith("/") or by_url.exists else found

    def make_includes(self, resolve: Callable[[Path, str, str], Resolution]) -> Includes:
        return IncludesWithAppended(self, resolve, self._includes.appended())

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        return bool(link.path) and not (link.role or link.path.startswith("/")) and file in self._adjusted

    def _resolve_entry(self, file: Path, link: Link) -> Resolution:
        """An entry that names no file is a link from the site's root, which may well lead to a neighbouring site."""
        if link.path.startswith("/") and not self._has_absolute_nav:
            path = self.below_base(link.path)
        else:
            target = self._entry_target(file, link)
            found = self._published(file, target)
            if found.exists or link.extension in self.page_extensions:
                return found
            if is_within(file, self.home) and self.listings.names_in(target):
                return Resolution(None, True)
            path = self.below_base(join(self.base, link.path))
        by_url = self.resolve_site_path(file, path) if path else None
        return by_url if by_url and by_url.exists else unjudged("setting")

    def _entry_target(self, file: Path, link: Link) -> Path:
        return absolute((file.parent if is_within(file, self.home) else self.home) / link.path.lstrip("/"))

    def _published(self, file: Path, target: Path) -> Resolution:
        """Looks a file up among those of the site, in the language of the page."""
        if not is_within(target, self.home):
            return Resolution(target)
        candidates = [target]
        if self._languages:
            names = self._languages.candidates(self.relative(target), self._language_of(file))
            candidates = [self.home / name for name in names]
        found = self.first_file(candidates) if candidates else Resolution(target)
        if not (found.exists and found.path):
            theirs = (each / self.relative(target) for _, each in self.static[1:])  # a theme's files count too
            return next((Resolution(each, True) for each in theirs if self.is_file(each)), Resolution(target))
        is_out = self._is_left_out(found.path) and not self._is_left_out(file)
        return found._replace(exists=not is_out)

    def _named(self, path: str) -> list[Path]:
        named = self._by_name.get(posixpath.basename(path), ())
        return [each for each in named if each.as_posix().endswith("/" + path)]

    def _is_literate_nav(self, file: Path) -> bool:
        options = self._plugins.get("literate-nav")
        return options is not None and file.name == options.text("nav_file", "SUMMARY.md")

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        if self.starts_at_own_file(file, link) and not self.builds(file):
            return self._resolve_adjusted_url(file, link)
        found = super().resolve_url(file, link)
        if not (found.is_dead and link.path.startswith("/")):
            return found
        path = self.below_base(link.path)
        if self._has_versions and not (path and self.makes_first_segment(path)):
            return unjudged("outside")
        return found if self._knows_base else unjudged("setting")

    def _resolve_adjusted_url(self, file: Path, link: Link) -> Resolution:
        """It is adjusted to the page's file, which with directory URLs is not always where the page is."""
        target = self.beside(file, link.path)
        if not is_within(target, self.home):
            return Resolution(target)
        found = self.resolve_site_path(file, "/" + self.relative(target) + "/" * link.path.endswith("/"))
        return found if found.exists or self.url_style == "html" else unjudged("setting")

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = super().resolve_site_path(file, path)
        if found.exists or not found.judged:
            return found
        if posixpath.splitext(path)[1] in ("", ".html", *self.page_extensions):
            is_unknown = any(fnmatchcase(path, blog.post_paths) for blog in self._blogs_with_unknown_posts)
            return unjudged("setting") if is_unknown else found
        # A plugin copies these elsewhere.
        names = [blog.source_of_copy(path)[1:] for blog in self._blogs]
        names += self._languages.copied_to(path[1:])
        moved = self.first_file(self.home / name for name in names) if names else found
        return moved if moved.exists and moved.path and self.is_copied(moved.path) else found

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        if role not in INCLUDE_ROLES:
            return [self._languages.split(self.relative(target))[1]] if role == "nav" else ()
        paths = [Path(os.path.relpath(target, each)).as_posix() for each in self._includes.folders(file)]
        beside = Path(os.path.relpath(target, file.parent)).as_posix()
        return [beside if beside.startswith("../") else f"./{beside}", *paths]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role in INCLUDE_ROLES:
            return missing in self._includes.candidates(file, link.path)
        if self._languages and not link.is_html and link.role in (None, "nav"):
            named = self.relative(self._entry_target(file, link) if link.role else self.beside(file, link.path))
            return self.relative(missing) in self._languages.candidates(named, self._language_of(file))
        return super().would_find(file, link, missing)

    def linked_as(self, file: Path, target: Path) -> Path:
        if not is_within(target, self.home):
            theme = next((each for each in self.templates if is_within(target, each)), None)
            return self.home / target.relative_to(theme) if theme else target
        if not self._languages:
            return target
        return self.home / self._languages.as_written(self.relative(target), self._language_of(file))

    def _language_of(self, file: Path) -> str:
        return self._languages.split(self.relative(file))[0]

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        path = "/" + self.relative(missing)
        if link.role in INCLUDE_ROLES or self.is_file(missing):
            return False
        lists = (each for blog in self._blogs for each in (blog.index, *blog.lists))
        if path in _THEME_FILES or any(fnmatchcase(path, each + ".md") for each in lists):
            return True
        if not (self._plugins.keys() & _ADD_DIRECTORIES or _ADDS_FILES.search(self._own_code)):
            return False
        return missing.name in self._own_code or not (link.extension and self.listings.names_in(missing.parent))

    def dialect_of(self, file: Path) -> Dialect:
        return replace(self.dialect, theme_ids=self._theme_ids, is_filled=self._is_filled(file))

    def _is_filled(self, file: Path) -> bool:
        """Whether the page lists tags or posts, gets an appendix, or is singled out by a hook."""
        name = self.relative(file)
        if self._appends_ids or any(f"/{name}" == blog.index + ".md" for blog in self._blogs):
            return True
        if tags := self._plugins.get("tags"):
            directive = tags.text("listings_directive", "material/tags")
            if name == tags.text("tags_file") or directive in text_of(file):
                return True
        return any(f"{quote}{name}{quote}" in self._own_code for quote in "\"'")

    @cached_property
    def _blogs_with_unknown_posts(self) -> set[Blog]:
        return {blog for file in self.sources if (blog := self._blog_of(file)) and not self.site_paths(file)}

    @cached_property
    def _adjusted(self) -> set[Path]:
        return {each for file in self.sources for each in self._includes.adjusted(file)}

    @cached_property
    def _appends_ids(self) -> bool:
        return any(_HAS_ID.search(text_of(file)) for file in self._includes.appended())

    @cached_property
    def navigation_files(self) -> dict[Path, tuple[KeyRule, ...]]:
        """Two plugins keep the navigation of each directory in a hidden file there."""
        names = [
            self._plugins[each].text("filename", name) for each, name in _NAV_FILES.items() if each in self._plugins
        ]
        folders = (
            {each for file in self.sources for each in file.parents if is_within(each, self.home)} if names else ()
        )
        own = (folder / name for folder in sorted(folders) for name in names)
        return super().navigation_files | dict.fromkeys(filter(self.is_file, own), (_NAV,))

    @cached_property
    def _own_code(self) -> str:
        scripts = self._plugins.get("gen-files", Settings()).texts("scripts")
        return "\n".join(map(text_of, (*self.hooks, *(self.project / name for name in scripts))))

    @cached_property
    def _is_in_drafts(self) -> Callable[[str], bool]:
        return matcher(self._draft_patterns)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        return by_name(files_in(self.home))
