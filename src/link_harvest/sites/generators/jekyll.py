"""Resolves links as Jekyll does: by permalink, or by file name in its `link` and `post_url` tags."""

import posixpath
import re
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES, Role
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.links import Link, Resolution
from link_harvest.sites.paths import Listings

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_REPOSITORY_FILES = ("readme", "contributing", "license", "code_of_conduct", "security")
_SITE_VARIABLE = lazy_pattern(r"\{\{ *site\.(\w+) *\}\}")
_DATE = lazy_pattern(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)-?")


class Jekyll(Generator):
    name = "jekyll"
    config_files = ("_config.yml", "_config.yaml", "_config.toml")
    default_content = "."
    page_extensions = (".md", ".markdown", ".html")
    heading_ids = "kramdown"
    markdown_extensions = ("definition-lists", "templates")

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
        self.set_url(settings.text("baseurl"))
        self._collections = {"posts": Settings()} | settings.named_sections("collections")
        self._collections_dir = settings.text("collections_dir")
        published = [f"!_{name}/" for name in self._collections] + [f"!{name}" for name in settings.texts("include")]
        self.excluded = [
            ".*",
            "_*",
            "/vendor/",
            *published,
            *("/" + name.lstrip("/") for name in settings.texts("exclude")),
        ]
        self.exact_ids = settings.text("markdown", "kramdown").lower() == "kramdown"
        self.generated += ["/feed*", "/robots.txt", "*/page[0-9]*", "*/page/[0-9]*", "*.css"]
        if "jekyll-archives" in settings:
            patterns = settings.section("jekyll-archives", "permalinks").values.values()
            for pattern in patterns or ("/:year/", "/tag/:name/", "/category/:name/"):
                self.expand(str(pattern).replace(":year", "[12][0-9][0-9][0-9]"), {})

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        return _SITE_VARIABLE.sub(lambda name: self._settings.text(name[1], name[0]), href)

    def builds(self, file: Path) -> bool:
        """GitHub Pages also builds Markdown with no front matter, but a repository's own files are read on GitHub."""
        is_for_github = file.stem.lower() in _REPOSITORY_FILES and not self.front_matter(file).values
        return super().builds(file) and not is_for_github

    def is_copied(self, file: Path) -> bool:
        return "/_" not in "/" + self.relative(file) and not (self.builds(file) and self.front_matter(file).values)

    def site_paths(self, file: Path) -> list[str]:
        matter, name = self.front_matter(file), posixpath.splitext(self.relative(file))[0]
        style = self._settings.text("permalink", "date")
        style = _STYLES.get(style, style)
        before, inside, path = f"/{name}".partition("/_")
        collection, _, path = path.partition("/") if inside else ("", "", name)
        stem, suffix = posixpath.basename(path), "/" if style.endswith("/") else ".html"
        values = {
            "collection": collection,
            "path": path,
            "output_ext": ".html",
            "basename": stem,
            "name": _slug(stem).lower(),
        }
        if collection == "posts":
            categories = before.removeprefix("/" + self._collections_dir).split("/")
            categories += " ".join(matter.texts("categories") + matter.texts("category")).lower().split()
            date = _DATE.match(str(matter.get("date"))) or _DATE.match(stem)
            values |= {"categories": "/".join(dict.fromkeys(categories)), **(date.groupdict() if date else {})}
            stem, default = _DATE.sub("", stem, 1), style
        elif collection:
            default = "/:collection/:path" + suffix
        else:
            values["path"] = posixpath.dirname(path)
            default = "/:path/" if stem == "index" else "/:path/:basename" + suffix
        title = _slug(matter.text("slug", stem))
        pattern = matter.text("permalink") or self._default_permalink(file, collection) or default
        paths = self.expand(pattern, values | {"title": title, "slug": title.lower()})
        return [*paths, *("/" + old.lstrip("/") for old in matter.texts("redirect_from") if paths)]

    def _default_permalink(self, file: Path, collection: str) -> str:
        for each in reversed(self._settings.sections("defaults")):
            scope, kind = each.section("scope"), collection or "pages"
            applies = self.relative(file).startswith(scope.text("path")) and scope.text("type", kind) == kind
            if applies and (permalink := each.section("values").text("permalink")):
                return permalink
        return self._collections.get(collection, Settings()).text("permalink")

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return super().resolve_file(file, link)
        path = link.path.lstrip("/")
        if link.role == "relative_url":
            return self.resolve_site_path(file, "/" + path)
        if link.role == "link":
            return self.first_file([self.home / path, self.home / self._collections_dir / path])
        if link.role == "post_url":
            posts = (each for each in self.sources if each.stem == posixpath.basename(path) and "_posts" in each.parts)
            return self.first_file([self.home / "_posts" / path, *posts])
        if link.role or not link.path:
            return None
        by_url = self.resolve_url(file, link)
        is_site_path = link.path.startswith("/") and link.extension not in (".md", ".markdown")
        if by_url.exists or (is_site_path and self.front_matter(file).values):
            return by_url
        # GitHub Pages rewrites a link to a file, and the same file is also read on GitHub itself.
        target = self.beside(file, link.path)
        if self.listings.exists(target, self.project) and not link.is_html:
            return Resolution(target, True)
        return by_url if is_site_path or link.extension in ("", ".html") else Resolution(target)

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if any(name.lower() == "readme.md" for name in self.listings.names_in(missing)):
            return True  # GitHub Pages makes it the directory's index
        has_theme = "theme" in self._settings or "remote_theme" in self._settings
        return has_theme and missing.is_relative_to(self.home / "assets") and not self.listings.names_in(missing.parent)


def _slug(text: str) -> str:
    return re.sub(r"[^\w.~!$&'()+,;=@]+", "-", text).strip("-")
