"""Resolves links as Fumadocs does: each is a URL, unless the site has it look up a relative one among its files."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from link_harvest.model.sources import INCLUDE_ROLES, Dialect, KeyRule, Role, TextRule
from link_harvest.page.sources.scripts import Module
from link_harvest.sites.generators.base import LOCALE
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.mdx import MDX_IMPORT
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.generators.nextjs import NextSite
from link_harvest.sites.paths import Listings, absolute

if TYPE_CHECKING:
    from tree_sitter import Node

_IS_PROSE = r"(?![^<>]{0,200}\blang=)[^<>]{0,200}+>[^<>]{0,500}\.mdx?[#\s<]"
_REST = r"(?:\s[^<>]{0,200}+)?>\s*+(?P<target>[^<>#\n]{0,500}[^<>#\s])(?P<part>#[^<>\n]{1,200}+)?\s*+</include>"
_INCLUDES = (
    TextRule("<include", "include", f"<include(?={_IS_PROSE}){_REST}"),
    TextRule("<include", "listing", f"<include(?!{_IS_PROSE}){_REST}"),
)
_ENTRY = r"^/(?:pages/\[\]|pagesIndex)$"
_META = (
    KeyRule(_ENTRY, text=r"(?!---|!|\[|external:|(?:\.\.\.|z\.\.\.a)$)(?:\.\.\.)?(.+)"),
    KeyRule(_ENTRY, "route", text=r"(?:external:)?(?:\[[^\]]*\]){1,2}\(([^)]+)\)"),
)
_CODE_FOLDERS = ("lib", "app", "src", "utils", "components")
_MAX_CALLS = 100
_SHARED_LOCALE = "$"


class _ScriptCall(NamedTuple):
    variables: set[str]  # that hold its result
    names: set[str]  # the identifiers in it
    options: Settings


class _Program(Module):
    """Scripts that are read as one, so that a constant is known in the file that imports it."""

    def calls_of(self, *functions: str) -> Iterator[_ScriptCall]:
        calls = (node for node in self._nodes if node.type == "call_expression")
        wanted = (node for node in calls if self._text(node.child_by_field_name("function")) in functions)
        for node in islice(wanted, _MAX_CALLS):
            holder = node.parent.child_by_field_name("name") if node.parent else None
            options = Settings(next(reversed(self._arguments(node)), None))
            yield _ScriptCall(self._identifiers(holder), self._identifiers(node, follows=True), options)

    def _identifiers(self, node: "Node | None", *, follows: bool = False) -> set[str]:
        """With `follows`, also those in the values of the constants among them."""
        names, waiting = set(), [node] if node else []
        while waiting:
            waiting += (each := waiting.pop()).named_children
            if "identifier" in each.type and (name := self._text(each)) not in names:
                names.add(name)
                waiting += filter(None, [self._declared.get(name) if follows else None])
        return names


class Fumadocs(NextSite):
    name = "fumadocs"
    config_files = (
        *(f"source.config.{extension}" for extension in ("ts", "mts", "js", "mjs")),
        *(f"{folder}/source.{end}" for folder in ("lib", "src/lib", "app", "app/lib") for end in ("ts", "tsx")),
    )
    default_content = "content/docs"
    heading_ids = "fumadocs"
    text_rules = (MDX_IMPORT, *_INCLUDES)

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Newer versions need no config file, and declare the collections beside the loader."""
        config = super().find_config(project, listings)
        if config is None or config.parent == project:
            return config
        return config if "package.json" in listings.names_in(project) and "fumadocs" in text_of(config) else None

    def configure(self, config: Path | None) -> None:
        self._is_next = bool(self.configure_next())
        self._i18n, self._translated = Settings(), set[Path]()
        self.content[self.home] = "/docs/"
        configs = [config] if config else []
        loaders = [file for file, text in self._code.items() if "fumadocs-core/source" in text and "loader" in text]
        scripts = self.modules.loaded_by(*configs, *loaders)
        self.look_for_link_plugins(self.modules.loaded_by(*configs))
        self._read_collections(_Program("\n".join(text_of(file) for file in scripts if file.suffix != ".json")))
        self.add_script_routes(self.content.values())
        folders = (os.path.relpath(folder, self.project) for folder in self.content)
        self.navigation = {f"{folder}/**/meta.{end}": _META for folder in folders for end in ("*json", "*yaml")}

    @cached_property
    def _code(self) -> dict[Path, str]:
        files = [*(file for name in _CODE_FOLDERS for file in files_in(self.project / name))]
        files += (self.project / name for name in sorted(self.listings.names_in(self.project)))
        return {file: text_of(file) for file in files if file.suffix in SCRIPT_EXTENSIONS}

    def _uses(self, *names: str) -> bool:
        return any(name in text for text in self._code.values() for name in names)

    def _read_collections(self, program: _Program) -> None:
        """A collection has a directory, and the loader that is given it has the URL."""
        defined = program.calls_of("defineDocs", "defineCollections")
        collections = [each for each in defined if each.options.text("type") != "meta"]
        loaders = list(program.calls_of("loader"))
        self._i18n = next((Settings(each) for _, each in program.objects if "defaultLanguage" in each), Settings())
        content: dict[Path, str] = {}
        for collection in collections:
            directories = collection.options.texts("dir") or [self.default_content]
            is_only = len(collections) == len(loaders) == 1
            loader = next((each for each in loaders if is_only or collection.variables & each.names), None)
            options = loader.options if loader else Settings()
            prefix = posixpath.join("/", options.text("baseUrl", posixpath.basename(directories[0])).strip("/"), "")
            folders = [absolute(self.project / each) for each in directories]
            content |= dict.fromkeys(folders, prefix)
            self._translated.update(folders if "i18n" in options else ())
            if loader and "slugsFromData" in loader.names:
                self.path_key = "slug"
            elif "url" in options or not isinstance(options.get("baseUrl"), str):
                self.unmodelled.append("/*" if loader else prefix + "*")
            elif loader and not loader.names.isdisjoint(("slugs", "slugsPlugin")):
                self.unmodelled.append(f"*{prefix}*")
            for call in program.calls_of("openapiSource", "staticSource"):
                self.generated.append(f"*{prefix}{_route(call.options.text('baseDir'))}*")
        self.content = content or self.content
        if self._translated:
            self._read_locales()

    def _read_locales(self) -> None:
        self.default_locale = self._i18n.text("defaultLanguage", "en")
        self.locales = self._i18n.texts("languages")
        if not self.locales:  # they are computed
            names = (part for folder in self._translated for file in files_in(folder) for part in self._marks(file))
            self.locales = sorted({self.default_locale, *filter(LOCALE.fullmatch, names)})
        self._hides = self._i18n.text("hideLocale", "never")
        self.adds_locale = self._hides != "default-locale" and (bool(self.middleware) or not self._is_next)

    def _marks(self, file: Path) -> list[str]:
        """Returns the part of a file's path that is its locale, if it has one."""
        is_folder = self._i18n.text("parser") == "dir"
        return self.relative(file).split("/")[:-1][:1] if is_folder else file.name.split(".")[1:-1][-1:]

    def _split(self, file: Path) -> tuple[str, str]:
        """Returns a file's locale, and its path without that. A file of no translated collection has none."""
        name = self.relative(file)
        if self.content_of(file) not in self._translated:
            return "", name
        for mark in self._marks(file):
            if mark in (*self.locales, _SHARED_LOCALE):
                is_folder = self._i18n.text("parser") == "dir"
                plain = (
                    name.partition("/")[2] if is_folder else name.removesuffix(f".{mark}{file.suffix}") + file.suffix
                )
                return self.default_locale if mark == _SHARED_LOCALE else mark, plain
        return self.default_locale, name

    @cached_property
    def _files(self) -> dict[tuple[Path, str, str], Path]:
        """The sources by their directory, their locale and their path without it."""
        return {(self.content_of(file), *self._split(file)): file for file in self.sources}

    def _locales_showing(self, file: Path) -> list[str]:
        locale, name = self._split(file)
        lacking = (each for each in self.locales if (self.content_of(file), each, name) not in self._files)
        return list(dict.fromkeys((locale, *lacking))) if locale and locale == self._fallback else [locale]

    @property
    def _fallback(self) -> str:
        return self._i18n.text("fallbackLanguage") if "fallbackLanguage" in self._i18n else self.default_locale

    def site_paths(self, file: Path) -> list[str]:
        content, (locale, name) = self.content_of(file), self._split(file)
        stem = posixpath.splitext(name)[0]
        # An index yields its route to a file that is named as its directory.
        rivals = ((content, locale, stem.removesuffix("/index") + each) for each in self.page_extensions)
        is_second = stem.endswith("/index") and any(each in self._files for each in rivals)
        route = _route(stem) if is_second else f"/{_route(stem)}".removesuffix("/index")
        route = (self.path_key and self.front_matter(file).text(self.path_key)) or route
        route = (self.content[content] + route.strip("/")).rstrip("/")
        starts = [f"/{each}" if each else "" for each in self._locales_showing(file)]
        is_hidden = locale and (self._hides == "always" or (self._hides != "never" and locale == self.default_locale))
        return [path for start in [""] * bool(is_hidden) + starts for path in self.paths_of(start + route)]

    def dialect_of(self, file: Path) -> Dialect:
        return replace(self.dialect, extensions=frozenset()) if file.suffix == ".md" else self.dialect

    def _named_by(self, file: Path, path: str) -> Iterator[tuple[Path, str, str]]:
        """Yields the keys in `_files` of a relative path: in the file's language, then in the one that fills gaps."""
        locale, name = self._split(file)
        joined = posixpath.normpath(posixpath.join("/", posixpath.dirname(name), path.lstrip("/")))[1:]
        return ((self.content_of(file), each, joined) for each in (locale, locale and self._fallback))

    def _is_file_link(self, link: Link) -> bool:
        is_relative = link.path.startswith(("./", "../")) and link.extension in self.page_extensions
        return is_relative and not link.role and self._looks_up[link.is_html]

    @cached_property
    def _looks_up(self) -> tuple[bool, bool]:
        """Whether the site's code looks up the relative links of Markdown, and those of components."""
        is_own = self._uses("resolveHref", "getPageByHref")
        return is_own or self._uses("createRelativeLink") or not self._code, is_own

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role == "nav":
            return self._resolve_entry(file, link.path)
        if link.role in INCLUDE_ROLES:
            # With `cwd`, the path starts from the project.
            found = self.first_file([self.beside(file, link.path), self.project / link.path.lstrip("/")])
            return found if found.exists or link.role != "excerpt" else super().resolve_file(file, link)
        if self._is_file_link(link):
            found_file = next(filter(None, map(self._files.get, self._named_by(file, link.path))), None)
            if found_file:
                return Resolution(found_file, True)
            beside = self.first_file([self.beside(file, link.path)])
            return None if beside.exists or self.rewrites_links else beside
        return super().resolve_file(file, link)

    def _resolve_entry(self, meta: Path, entry: str) -> Resolution:
        keys = list(self._named_by(meta, entry))
        if folder := next(filter(None, map(self._folders.get, keys)), None):
            return Resolution(folder, True)
        # A `meta` file of the default language also serves the others, which may have more pages.
        keys += [(keys[0][0], locale, keys[0][2]) for locale in self.locales if meta.name.count(".") == 1]
        names = ((content, locale, name + end) for content, locale, name in keys for end in ("", *self.page_extensions))
        if found := next(filter(None, map(self._files.get, names)), None):
            return Resolution(found, True)
        doubt = self.served(meta, self.content[keys[0][0]] + posixpath.join(_route(keys[0][2]), "any")).doubt
        return unjudged(doubt) if doubt == "generated" else Resolution(absolute(meta.parent / entry.lstrip("/")))

    @cached_property
    def _folders(self) -> dict[tuple[Path, str, str], Path]:
        folders = {}
        for file in (file for content in self.content for file in files_in(content)):
            locale, name = self._split(file)
            for inner, folder in zip(Path(name).parents, file.parents, strict=False):
                folders[self.content_of(file), locale, inner.as_posix()] = folder
        return folders

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        """The routes of other frameworks than Next.js are not known."""
        found = super().resolve_site_path(file, path)
        inner = "/" + path[1:].partition("/")[2] if path.split("/")[1] in self.locales else path
        is_own = any(inner.startswith(prefix) for prefix in self.content.values() if prefix != "/")
        is_known = self._is_next or is_own or self.makes_first_segment(path)
        return unjudged("generated") if found.is_dead and not is_known else found

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        name = posixpath.relpath("/" + self._split(target)[1], posixpath.dirname("/" + self._split(file)[1]))
        return [name] if role == "nav" else [*super().spellings(file, target, role), name]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role == "nav" or self._is_file_link(link):
            locale, name = self._split(missing)
            names = (name, posixpath.splitext(name)[0])
            return any((self.content_of(missing), locale, each) in self._named_by(file, link.path) for each in names)
        return super().would_find(file, link, missing)


def _route(name: str) -> str:
    """Leaves out the directories that only group pages, whose names are in parentheses."""
    return "/".join(part for part in name.split("/") if not (part.startswith("(") and part.endswith(")")))
