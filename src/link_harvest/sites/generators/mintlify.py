"""Resolves links as Mintlify does: each is a path on the site, which is a file's path without its extension."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from link_harvest.model.sources import INCLUDE_ROLES, KeyRule, TextRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings, read_data, read_optional
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.mdx import MDX_IMPORT, MdxSite
from link_harvest.sites.paths import Listings, absolute, is_within

_SNIPPET = TextRule("<Snippet", "excerpt", r"""<Snippet\s++file=\{?["'](?P<target>[^"'\n]{1,500})["']""")
_SNIPPET_FOLDERS = ("snippets", "_snippets")
_IGNORED = (
    ".git", ".github", ".claude", ".agents", ".idea", ".vscode", ".cursor", ".mintlify", "node_modules", "README.md",
    "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md",
)  # fmt: skip
_PAGE = r"(?!(?:\S+ )?[A-Z]{3,8} [/\w])(.+)"  # not an operation of an API, such as `GET /users`
_RULES: tuple[KeyRule, ...] = (
    KeyRule(r"/(?:pages/\[\]|root)$", text=_PAGE),
    KeyRule(r"/\$ref$", "listing"),
    KeyRule(r"/href$|^/(?:favicon|logo)(?:/light|/dark)?$", "route", text="(/.*|https?:.*)"),
    KeyRule("/destination$", "route", text=r"(/[^:*]*)"),
)
_LIST_OF_PAGES = KeyRule(r"^/\[\]$", text=_PAGE)
# For each key that makes pages from a description of an API, the directory that they are in by default.
_REFERENCES = {
    "openapi": "api-reference", "asyncapi": "api-reference", "graphql": "graphql-reference", "sdk": "sdk-reference",
}  # fmt: skip
_API_KEYS = ("openapi", "openapi-schema", "asyncapi", "api")
_API_ID = lazy_pattern(r"(?:authorization|body|parameter|response|schema)\b")
_IGNORED_IN_IDS = str.maketrans("", "", """?,;:!'"()[]{}""")


class Mintlify(MdxSite):
    name = "mintlify"
    config_files = ("docs.json", "mint.json")
    default_static = (".",)
    url_style = "bare"
    bundles_images = False
    markdown_extensions = ("mdx",)
    heading_ids = "mintlify"
    text_rules = (MDX_IMPORT, _SNIPPET)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Other programs write a docs.json too."""
        config = super().find_config(project, listings)
        return config if config and '"navigation"' in text_of(config) else None

    def configure(self, config: Path | None) -> None:
        self.excluded = [*_IGNORED, *text_of(self.project / ".mintignore").splitlines()]
        self.generated += ["/llms*.txt", "/robots.txt", "/skill.md", "/mcp", "/.well-known/*", "*/rss.xml"]
        self.menus = {config: _RULES} if config else {}
        for key, each in self._objects(config) if config else ():
            if each.text("source") and "destination" in each:
                self.routes.add_redirect(each.text("source"), each.text("destination"))
            if key == "metatags" and each.text("canonical"):
                self.set_url(each.text("canonical"))
            for name in _REFERENCES.keys() & each.values.keys():
                for options in each.sections(name) or [each.section(name)]:
                    self.generated.append(join("/", options.text("directory", _REFERENCES[name]).strip("/") + "/*"))

    def _objects(self, config: Path) -> Iterator[tuple[str, Settings]]:
        """Yields each mapping with the key that it is under, also from the files that a `$ref` names."""
        waiting: list[tuple[Path, str, Any]] = [(config, "", read_data(config))]
        while waiting:
            file, key, value = waiting.pop()
            if isinstance(value, list):
                waiting += [(file, key, each) for each in value]
            elif isinstance(value, dict):
                yield key, Settings(value)
                waiting += [(file, name, each) for name, each in value.items()]
                named = absolute(file.parent / Settings(value).text("$ref"))
                if named not in self.menus and is_within(named, self.project) and self.is_file(named):
                    self.menus[named] = (*_RULES, _LIST_OF_PAGES) if key == "pages" else _RULES
                    waiting.append((named, key, read_data(named)))

    def _is_snippet(self, file: Path) -> bool:
        return self.relative(file).partition("/")[0] in _SNIPPET_FOLDERS

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return self.builds(file) and not (is_included and self._is_snippet(file))

    def is_copied(self, file: Path) -> bool:
        """The source of a page is served too."""
        return not self._is_excluded(self.relative(file))

    def site_paths(self, file: Path) -> list[str]:
        if self._is_snippet(file):
            return []
        path = "/" + posixpath.splitext(self.relative(file))[0]
        return list(dict.fromkeys((path.removesuffix("/index") or "/", path)))

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """The base is the host's setting, and no link has it. A link that starts with a dot starts from the file."""
        if link.path.startswith(("/", "./", "../")):
            return posixpath.normpath("/" + join("/" + self.relative(file), link.path).lstrip("/"))
        return join(own[0], link.path) if (own := self.site_paths(file)) else None

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role == "nav":
            stem = absolute(self.project / link.path.strip("/"))
            names = [Path(f"{stem}{index}{end}") for index in ("", "/index") for end in self.page_extensions]
            found = self.first_file([stem, *names])
            return found._replace(exists=found.exists and found.path is not None and self.builds(found.path))
        if link.role in INCLUDE_ROLES:
            named = [self.project / folder / (link.path + end) for folder in _SNIPPET_FOLDERS for end in ("", ".mdx")]
            is_path = link.role == "listing" or link.path.startswith(("/", "."))
            return self.first_file([self.beside(file, link.path)] if is_path else [*named, self.project / link.path])
        return None

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        found = super().resolve_url(file, link)
        if found.is_dead and link.path[:1] not in "./" and self.served(file, "/" + link.path).exists:
            return unjudged("setting")  # Mintlify's own check starts from the root
        if not (found.exists and found.path and link.fragment):
            return found
        if _API_ID.match(link.fragment) and any(key in self.front_matter(found.path) for key in _API_KEYS):
            return unjudged("inserted")
        plain = link.fragment.translate(_IGNORED_IN_IDS)
        return found._replace(fragment=plain) if plain != link.fragment else found

    def served(self, file: Path, path: str) -> Resolution:
        found = super().served(file, path)
        if found.exists:
            return found
        stem, extension = posixpath.splitext(path)
        if extension in self.page_extensions and (page := self.pages.get(stem)):
            return Resolution(page, True)
        # A directory leads to its first page in the navigation.
        if path.rstrip("/") in self._directories:
            return Resolution(absolute(self.project / path.strip("/")), True, fragment="")
        if extension == ".html" and stem in self.pages:
            return unjudged("setting")  # Mintlify's own check accepts it
        return unjudged("generated") if found.judged and path.rstrip("/") in self._operations else found

    @cached_property
    def _directories(self) -> set[str]:
        return {""} | {parent.as_posix() for path in self.pages for parent in Path(path).parents}

    @cached_property
    def _operations(self) -> set[str]:
        """The paths that the descriptions of APIs choose for the pages of their operations."""
        paths = set()
        for file in files_in(self.project):
            if file.suffix in (".json", ".yaml", ".yml") and "x-mint" in text_of(file):
                description = read_optional(file)
                items = (each for key in ("paths", "webhooks") for each in description.section(key).values.values())
                operations = (Settings(each) for item in items for each in Settings(item).values.values())
                paths |= {"/" + each.section("x-mint").text("href").strip("/") for each in operations}
        return paths
