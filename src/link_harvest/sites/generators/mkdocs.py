"""Resolves links as MkDocs does: Markdown links that name a file are rewritten, and any other is a URL."""

from collections.abc import Mapping
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES, KeyRule, TextRule
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.paths import absolute, is_within

_ADD_DIRECTORIES = {"gen-files", "api-autonav", "mkapi", "monorepo", "multirepo", "awesome-autolinks", "gallery"}
_THEME_FILES = ("/search.html", "/img/favicon.ico", "/assets/images/favicon.png", "/assets/javascripts/*")
_FIND_BY_NAME = {"autolinks", "ezlinks", "roamlinks"}
_SNIPPET = TextRule("-8<-", "include", r"""(?m)^[ \t>]*-+8<-+ +(["'])(?P<target>[^\n]+?)(?P<part>:[\w:,-]*)?\1""", True)


class MkDocs(Generator):
    name = "mkdocs"
    config_files = ("mkdocs.yml", "mkdocs.yaml")
    default_content = "docs"
    markdown_extensions = ("admonitions", "definition-lists", "templates")
    heading_ids = "python-markdown"
    index_names = ("index", "README")
    navigation: Mapping[str, tuple[KeyRule, ...]] = {"mkdocs.y*ml": (KeyRule("^/nav/"), KeyRule("/redirect_maps/"))}

    def configure(self, config: Path | None) -> None:
        settings = Settings(read_data(config) if config else None)
        if parent := settings.text("INHERIT"):
            settings = Settings(Settings(read_data(self.project / parent)).values | settings.values)
        if directory := settings.text("docs_dir"):
            self.set_content(directory)
        self.static = [("/", self.home)]
        if theme := settings.section("theme").text("custom_dir"):
            self.static.append(("/", absolute(self.project / theme)))
        self.set_url(settings.text("site_url"))
        self.excluded = [".*", "/templates/", *settings.text("exclude_docs").splitlines()]
        self.url_style = "directory" if settings.flag("use_directory_urls", True) else "html"
        validation = settings.section("validation")
        self._rewrites_absolute = "relative_to_docs" in (
            validation.text("absolute_links"),
            validation.section("links").text("absolute_links"),
        )
        plugins = {name.rpartition("/")[2]: each for name, each in settings.named_sections("plugins").items()}
        extensions = {
            name.rpartition(".")[2]: each for name, each in settings.named_sections("markdown_extensions").items()
        }
        self._plugins = set(plugins)
        self._snippet_folders = [self.project]
        self.hooks = [absolute(self.project / name) for name in settings.texts("hooks")]
        if "snippets" in extensions:
            self.text_rules = (_SNIPPET,)
            folders = extensions["snippets"].texts("base_path") or ["."]
            self._snippet_folders = [self.project / folder for folder in folders]
        self.exact_ids = not any(key in extensions.get("toc", ()) for key in ("slugify", "separator"))
        self.preprocessed = "hooks" in settings or "macros" in plugins or "slugify" in extensions.get("tabbed", ())
        defines_references = {"autorefs", "mkdocstrings"} & self._plugins or "auto_append" in extensions.get(
            "snippets", ()
        )
        self.reports_undefined_references = not defines_references
        if self._plugins & {"mkdocs-jupyter", "mknotebooks"}:
            self.page_extensions += (".ipynb",)
        moved = plugins.get("redirects", Settings()).section("redirect_maps").values
        self.redirected += [path for name in moved for path in super(MkDocs, self).site_paths(self.home / name)]
        self.generated += ["/llms*.txt", "/feed_*", *_THEME_FILES]
        if "blog" in plugins:
            self.generated.append(f"/{plugins['blog'].text('blog_dir', 'blog')}/*")

    def site_paths(self, file: Path) -> list[str]:
        name = self.relative(file)
        is_post = "blog" in self._plugins and "/posts/" in f"/{name}"
        return [] if is_post else super().site_paths(file)

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return self.first_file(folder / link.path.partition(":")[0] for folder in self._snippet_folders)
        if link.role == "nav":
            is_file = link.extension in self.page_extensions and not link.path.startswith("/")
            return self.first_file([self.home / link.path]) if is_file else unjudged("setting")
        if link.role or link.is_html or not link.path or (link.path.startswith("/") and not self._rewrites_absolute):
            return None
        found = self.first_file([self.beside(file, link.path)])
        if found.exists and found.path:
            return found._replace(exists=is_within(found.path, self.home))
        if self._plugins & _FIND_BY_NAME:
            named = (each for each in files_in(self.home) if each.as_posix().endswith("/" + link.path))
            found = self.first_file([self.beside(file, link.path), *named])
        if found.exists:
            return found
        by_url = self.resolve_url(file, link)
        return by_url if link.extension in ("", ".html") or by_url.exists else found

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if "/" + self.relative(missing) in _THEME_FILES:
            return True
        if "i18n" in self._plugins:  # a missing translation falls back to another language's file
            return any(each.name.partition(".")[0] == missing.name.partition(".")[0] for each in files_in(self.home))
        return bool(self._plugins & _ADD_DIRECTORIES) and not (
            link.extension and self.listings.names_in(missing.parent)
        )
