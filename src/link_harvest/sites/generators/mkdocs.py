"""Resolves links as MkDocs does: Markdown links that name a file are rewritten, and any other is a URL."""

import posixpath
from pathlib import Path

from link_harvest.sites.generators.base import Generator, Link, Resolution, files_in
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.paths import absolute, is_within

_ADD_DIRECTORIES = {"gen-files", "api-autonav", "mkapi", "monorepo", "multirepo", "awesome-autolinks", "gallery"}
_THEME_FILES = ("/search.html", "/img/favicon.ico", "/assets/images/favicon.png", "/assets/javascripts/*")
_FIND_BY_NAME = {"autolinks", "ezlinks", "roamlinks"}


class MkDocs(Generator):
    name = "mkdocs"
    config_files = ("mkdocs.yml", "mkdocs.yaml")
    default_content = "docs"
    markdown_extensions = ("admonitions", "definition-lists", "templates")
    heading_ids = "python-markdown"

    def configure(self, config: Path | None) -> None:
        settings = Settings(read_data(config) if config else None)
        if parent := settings.text("INHERIT"):
            settings = Settings(Settings(read_data(self.project / parent)).values | settings.values)
        if directory := settings.text("docs_dir"):
            self.content = [absolute(self.project / directory)]
        self.static = [("/", self.content[0])]
        if theme := settings.section("theme").text("custom_dir"):
            self.static.append(("/", absolute(self.project / theme)))
        self.set_base(settings.text("site_url"))
        self.excluded = [".*", "/templates/", *settings.text("exclude_docs").splitlines()]
        self._directory_urls = settings.flag("use_directory_urls", True)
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
        self.exact_ids = not any(key in extensions.get("toc", ()) for key in ("slugify", "separator"))
        self.preprocessed = "hooks" in settings or "macros" in plugins or "slugify" in extensions.get("tabbed", ())
        defines_references = {"autorefs", "mkdocstrings"} & self._plugins or "auto_append" in extensions.get(
            "snippets", ()
        )
        self.reports_undefined_references = not defines_references
        if self._plugins & {"mkdocs-jupyter", "mknotebooks"}:
            self.page_extensions += (".ipynb",)
        moved = plugins.get("redirects", Settings()).section("redirect_maps").values
        self.generated += [self._site_path(name) for name in moved]
        self.generated += ["/llms*.txt", "/feed_*", *_THEME_FILES]
        if "blog" in plugins:
            self.generated.append(f"/{plugins['blog'].text('blog_dir', 'blog')}/*")

    def site_paths(self, file: Path) -> list[str]:
        name = self.relative(file)
        is_post = "blog" in self._plugins and "/posts/" in f"/{name}"
        return [] if is_post else [self._site_path(name)]

    def _site_path(self, name: str) -> str:
        directory, stem = posixpath.split("/" + posixpath.splitext(name)[0])
        if stem in ("index", "README"):
            return posixpath.join(directory, "")
        return posixpath.join(directory, stem) + ("/" if self._directory_urls else ".html")

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role or link.is_html or not link.path or (link.path.startswith("/") and not self._rewrites_absolute):
            return None
        found = self.first_file([self.beside(file, link.path)])
        if found.exists and found.path:
            return found._replace(exists=is_within(found.path, self.content[0]))
        if self._plugins & _FIND_BY_NAME:
            named = (each for each in files_in(self.content[0]) if each.as_posix().endswith("/" + link.path))
            found = self.first_file([self.beside(file, link.path), *named])
        if found.exists:
            return found
        by_url = self.resolve_url(file, link)
        return by_url if link.extension in ("", ".html") or by_url.exists else found

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if "/" + self.relative(missing) in _THEME_FILES:
            return True
        if "i18n" in self._plugins:  # a missing translation falls back to another language's file
            return any(
                each.name.partition(".")[0] == missing.name.partition(".")[0] for each in files_in(self.content[0])
            )
        return bool(self._plugins & _ADD_DIRECTORIES) and not (
            link.extension and self.listings.names_in(missing.parent)
        )
