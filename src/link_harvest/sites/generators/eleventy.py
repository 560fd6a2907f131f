"""Resolves links as Eleventy does: each is a URL, of a template's page or of a file that the config has copied."""

import posixpath
import re
from functools import cache, cached_property
from glob import escape
from pathlib import Path
from typing import Any

from link_harvest.model.sources import HeadingIdRule
from link_harvest.page.sources.scripts import COMPUTED, Module
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings, read_optional
from link_harvest.sites.generators.eleventy_data import DataCascade, filled_permalink
from link_harvest.sites.generators.files import files_in, is_for_code_host, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.menus import has_paths, menus_in
from link_harvest.sites.generators.modules import texts_in
from link_harvest.sites.generators.redirects import as_globs
from link_harvest.sites.generators.scripted import Scripted, as_ignore_patterns
from link_harvest.sites.paths import absolute, is_within
from link_harvest.sites.walk import matcher
from link_harvest.text.redirects_file import parse_redirects_file

_DEFAULT_FORMATS = ("md", "html", "liquid", "njk", "11ty.js")
_LANGUAGES = (
    *_DEFAULT_FORMATS, "11ty.cjs", "11ty.mjs", "11ty.ts", "11ty.jsx", "11ty.tsx", "webc", "mdx", "pug", "hbs", "ejs",
    "haml", "mustache", "vto",
)  # fmt: skip
_DIRECTORIES = {"input": ".", "includes": "_includes", "layouts": "_includes", "data": "_data", "output": "_site"}
# The packages that are known to write no file of their own into the site.
_WRITES_NOTHING = lazy_pattern(
    r"@11ty/eleventy(?:-navigation|-fetch|-plugin-(?:rss|syntaxhighlight))?|.*markdown-it.*|luxon|prettier|eslint.*"
)
_ID_PLUGINS: dict[str, HeadingIdRule] = {
    "IdAttributePlugin": "eleventy-id-attribute",
    "markdown-it-anchor": "markdown-it-anchor",
}
_ID = lazy_pattern(r"""\sid=["']([^\s"'{}]+)["']""")
_FOR_REDIRECTS = lazy_pattern("(?i)redirect|alias|old.?urls?")
_GLOB = lazy_pattern(r"[*?{]")


class Eleventy(Scripted):
    name = "eleventy"
    config_files = (".eleventy.js", *(f"eleventy.config.{extension}" for extension in ("js", "mjs", "cjs", "ts")))
    page_extensions = (".md", ".html")
    markdown_extensions = ("templates",)
    heading_ids: HeadingIdRule = "eleventy"

    def configure(self, config: Path | None) -> None:
        modules = self.read_modules(config) if config else {}
        code = "\n".join(map(text_of, modules))
        self._calls = [call for module in modules.values() for call in module.calls]
        objects = [values for module in reversed(modules.values()) for _, values in module.objects]
        settings = Settings({key: value for values in objects for key, value in values.items()})
        directories = [values["dir"] for values in objects if not isinstance(values.get("dir", ""), str)]
        package = read_optional(self.project / "package.json")
        commands = " ".join(str(each) for each in package.section("scripts").values.values() if "eleventy" in str(each))
        names = {
            key: self._directory(key, Settings(directories[-1] if directories else None), commands)
            for key in _DIRECTORIES
        }
        self.computes_paths |= COMPUTED in directories or "--pathprefix" in commands
        self.set_content(names["input"])
        self._set_site_url(self.setting(settings, "pathPrefix"), self.home / names["data"])
        self._always_adds_base = "HtmlBasePlugin" in code
        self.adds_base = self.adds_base_to_html = self._always_adds_base or "eleventy-plugin-rss" in code
        self._rewrites_input_paths = "InputPathToUrlTransformPlugin" in code
        self._finds_files_beside = "html-relative" in code
        self._finds_images = "ImageTransformPlugin" in code
        rules = [rule for plugin, rule in _ID_PLUGINS.items() if plugin in code]
        if len(rules) == 1 and "slugify" not in settings and "slugify" not in self._named_by("addFilter"):
            self.heading_ids = rules[0]
        self.exact_ids = "slugify" not in settings
        self.preprocessed = bool(self._given("addTransform"))
        self.draft_keys = {"draft": True} if self._given("addPreprocessor") and "draft" in code else {}
        added = self._given("addGlobalData")
        if any(module.passes_on("permalink") for module in modules.values()):
            added = [each for each in added if each[0] != "eleventyComputed.permalink"]
        self._data = DataCascade(self.home, self.home / names["data"], self.home / names["layouts"], added)
        self._layouts = {absolute(self.home / names[key]) for key in ("includes", "layouts")}
        formats = self._read_formats(settings)
        self._endings = tuple(f".{each}" for each in formats if each in _LANGUAGES)
        self._read_ignores(
            [self.project / names["output"], *(self.home / names[key] for key in ("includes", "layouts", "data"))]
        )
        packages = [name for key in ("dependencies", "devDependencies") for name in package.section(key).values]
        # Whether files may reach the site in a way that is not seen here.
        self._has_other_steps = not all(map(_WRITES_NOTHING.fullmatch, packages)) or bool(
            self._given("on", "addExtension")
        )
        self._read_copies([each for each in formats if each not in _LANGUAGES])
        self.generated += filter(
            None, (each.get("outputPath") for each in objects if isinstance(each.get("outputPath"), str))
        )
        self.menus = menus_in(absolute(self.home / names["data"]))
        self._data_folder, self._has_paths = self.home / names["data"], cache(self._find_has_paths)
        self._doubted: set[str] = set()  # what `site_paths` has added to `unmodelled`
        self.unmodelled += ["/*"] * bool(self._given("addTemplate", "addUrlTransform"))

    def _given(self, *methods: str) -> list[list[Any]]:
        """Returns the arguments of each call of one of the config's methods."""
        endings = tuple(f".{each}" for each in methods)
        return [arguments for function, arguments in self._calls if function.endswith(endings) and arguments]

    def _named_by(self, method: str) -> list[Any]:
        return [arguments[0] for arguments in self._given(method)]

    def _directory(self, key: str, settings: Settings, commands: str) -> str:
        option = re.search(rf"""--{key}[= ]["']?([^\s"']+)""", commands)
        called = {key: given[-1]} if (given := self._named_by(f"set{key.title()}Directory")) else {}
        default = self._directory("includes", settings, "") if key == "layouts" else _DIRECTORIES[key]
        return option[1] if option else self.setting(Settings(settings.values | called), key, default)

    def _set_site_url(self, prefix: str, data: Path) -> None:
        """Eleventy has no setting for the URL. By custom it is in a data file with one of these names."""
        self.set_url(prefix)
        for file in (file for file in files_in(data) if file.stem in ("metadata", "site", "meta")):
            is_script = file.suffix not in (".json", ".yaml", ".yml")
            roots = [Settings(root) for _, root in Module(text_of(file)).roots] if is_script else [read_optional(file)]
            for root in roots:
                origin = re.fullmatch(r"(https?://[^/]+)(.*)", root.text("url") or root.text("host"))
                if origin and origin[2].strip("/") in ("", self.base.strip("/")) and not self.computes_paths:
                    self.set_url(origin[1] + self.base)

    def _read_formats(self, settings: Settings) -> list[str]:
        def names(values: list[Any]) -> list[str]:
            texts = (text for value in values for text in Settings({"all": value}).texts("all"))
            return [name.strip() for text in texts for name in text.split(",")]

        chosen = names([settings.get("templateFormats"), *self._named_by("setTemplateFormats")])
        added = names(self._named_by("addTemplateFormats"))
        # A plugin adds its language without a word in the config.
        return [*(chosen or _DEFAULT_FORMATS), *added, *(each for each in _LANGUAGES if each not in _DEFAULT_FORMATS)]

    def _read_ignores(self, directories: list[Path]) -> None:
        """Each pattern starts from its file's directory, even one without a slash."""
        paths = [absolute(each) for each in directories]
        paths += [absolute(self.project / each) for each in self._named_by("ignores.add") if isinstance(each, str)]
        for directory in (self.project, self.home):
            lines = (line.strip() for line in text_of(directory / ".eleventyignore").splitlines())
            paths += [absolute(directory / line.lstrip("/")) for line in lines if line and line[0] not in "#!"]
        inner = (path.relative_to(self.home).as_posix() for path in paths if self.home in path.parents)
        self.excluded = ["node_modules/", ".*", *as_ignore_patterns(inner)]

    def _read_copies(self, extensions: list[str]) -> None:
        self._copies: dict[str, Path] = {}  # single files, by their path on the site
        given = [each[0] for each in self._given("addPassthroughCopy") if "mode" not in Settings(each[-1])]
        given += [f"{posixpath.relpath(self.home, self.project)}/**/*.{extension}" for extension in extensions]
        for source, place in (
            pair for each in given for pair in (each.items() if isinstance(each, dict) else [(each, True)])
        ):
            if not isinstance(source, str) or not (place is True or isinstance(place, str)):
                self._has_other_steps = True
            else:
                self._add_copy(posixpath.normpath(source.lstrip("/")), place)

    def _add_copy(self, source: str, place: str | bool) -> None:
        def path_of(file: Path) -> str:
            start = self.home if is_within(file, self.home) else self.project
            return join("/", posixpath.relpath(file, start))

        target = join("/", place.strip("/") or ".") if isinstance(place, str) else None
        start = absolute(self.project / source)
        if _GLOB.search(source):
            top = posixpath.dirname(_GLOB.split(source)[0])
            fits = matcher(as_ignore_patterns([source.removeprefix(top)]))
            for file in files_in(absolute(self.project / top)):
                if fits(file.relative_to(absolute(self.project / top)).as_posix()):
                    self._copies[posixpath.join(target, file.name) if target else path_of(file)] = file
        elif self.is_file(start):
            is_directory = isinstance(place, str) and place[-1:] in ("", "/")
            self._copies[
                posixpath.join(target, start.name) if target and is_directory else target or path_of(start)
            ] = start
        elif self.listings.names_in(start):
            self.static.append(((target or path_of(start)).rstrip("/") + "/", start))
        else:  # a package has it, or a step before the build writes it
            path = escape((target or path_of(start)).rstrip("/"))
            self.generated += [path, path + "/*"] if path else ["/" + escape(start.name)]

    def _is_template(self, file: Path) -> bool:
        return file.name.endswith(self._endings) and not self._is_excluded(self.relative(file))

    def _is_partial(self, file: Path) -> bool:
        return any(is_within(file, each) for each in self._layouts if each != self.home)

    def builds(self, file: Path) -> bool:
        """A README with no front matter becomes a page too, but its links are written for the code host."""
        if file.suffix == ".md" and self._is_partial(file):
            return True
        if not (super().builds(file) and file.suffix in self._endings):
            return False
        if file.suffix == ".html":  # without front matter it is only a target, as other templates are
            return bool(self.front_matter(file).values)
        return not (is_for_code_host(file) and self.home == self.project and not self.front_matter(file).values)

    def is_copied(self, file: Path) -> bool:
        return True

    def is_draft(self, file: Path) -> bool:
        has_none = self._is_partial(file) or self._data.of(file, self.front_matter(file)).permalink is False
        return has_none or super().is_draft(file)

    def site_paths(self, file: Path) -> list[str]:
        ending = max((each for each in self._endings if file.name.endswith(each)), key=len, default=file.suffix)
        name = self.relative(file).removesuffix(ending)
        data = self._data.of(file, self.front_matter(file))
        if data.permalink is False or self._is_partial(file):
            return []
        if isinstance(data.permalink, str) and data.permalink:
            path, is_known = filled_permalink(data.permalink, name, data.values)
        else:
            *parents, stem = name.split("/")
            path, is_known = (
                "/" + "".join(f"{each}/" for each in parents + [stem] * (stem not in ("index", *parents[-1:]))),
                True,
            )
        # A function often gives the usual path, but may give any.
        doubtful = ["/*"] if data.permalink is COMPUTED else [] if is_known else [path]
        doubtful += [escape(posixpath.dirname(path).rstrip("/")) + "/[0-9]*"] * (
            is_known and "pagination" in data.values
        )
        if doubtful and "redirect" in file.name.lower():
            doubtful = []
            self.redirected += self._old_paths
        self.unmodelled += [glob for glob in doubtful if glob not in self._doubted]
        self._doubted.update(doubtful)
        return [path.removesuffix("index.html") if path.endswith("/index.html") else path] if is_known else []

    @cached_property
    def _old_paths(self) -> list[str]:
        """A template for redirects takes its paths from the pages' front matter, or from a data file."""
        matters = (self.front_matter(file).values for file in files_in(self.home) if self._is_template(file))
        given: list[object] = [value for each in matters for key, value in each.items() if _FOR_REDIRECTS.search(key)]
        texts = {file: text_of(file) for file in files_in(self._data_folder)}
        for file in (file for file, text in texts.items() if _FOR_REDIRECTS.search(file.name + text)):
            given.append(re.findall(r"[\w/.%~-]+", texts[file]))
        return list(as_globs(texts_in(given))) if given else ["/*"]

    @cached_property
    def pages(self) -> dict[str, Path]:
        """Adds the templates in other languages, and the files that are copied one by one, with their redirects."""
        others = (file for file in files_in(self.home) if self._is_template(file) and not self.builds(file))
        paths = {path + "index.html" * path.endswith("/"): file for file in others for path in self.site_paths(file)}
        pages = self._copies | paths | super().pages
        if rules := text_of(pages["/_redirects"]) if "/_redirects" in pages else "":
            self.redirected += (
                ["/*"]
                if "{%" in rules
                else as_globs(each.source for each in parse_redirects_file(rules) if (each.status or 301) < 400)
            )
        return pages

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role == "relative_url":
            plain = link._replace(role=None, path=self._with_prefix(link.path))
            return self.resolve_file(file, plain) or self.resolve_url(file, plain)
        if file in self.menus:
            found = self.resolve_site_path(file, join("/", link.path.lstrip("/")))._replace(fragment="")
            return found if found.exists or (self.base == "/" and self._has_paths(file)) else unjudged("name")
        if link.role not in (None, "link"):
            return super().resolve_file(file, link)
        if not link.path:
            return None if self.builds(file) and self.site_paths(file) else unjudged("setting")
        if link.role == "link" or (self._rewrites_input_paths and link.path.endswith(self._endings)):
            found = self.first_file(self._input_paths(file, link))
            if found.exists and found.path:
                return found._replace(exists=self._is_template(found.path))
            return found if link.role or link.extension == ".md" else None
        is_found_beside = self._finds_files_beside and not link.path.startswith("/") and link.extension != ".md"
        if is_found_beside or (self._finds_images and link.is_image):
            found = self.first_file([self.beside(file, link.path)])
            return found if found.exists else None
        return None

    def _find_has_paths(self, menu: Path) -> bool:
        return has_paths(menu, lambda path: self.resolve_site_path(menu, join("/", path.lstrip("/"))).is_dead)

    def _with_prefix(self, path: str) -> str:
        """Does what the `url` filter does: of the paths that start with the prefix, only that itself is left alone."""
        return self.base + path[1:] if path.startswith("/") and path != self.base else path

    def _input_paths(self, file: Path, link: Link) -> list[Path]:
        """The order puts first the place where a missing file is most likely meant to be."""
        name = link.path.lstrip("/")
        from_project = [path for path in [absolute(self.project / name)] if is_within(path, self.home)]
        paths = [*from_project, absolute(self.home / name), self.beside(file, link.path)]
        return paths if any(map(self.is_file, paths)) else paths[::-1]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        is_input_path = link.role == "link" or self._rewrites_input_paths
        return is_input_path and missing in self._input_paths(file, link)

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        if link.path.startswith("/") and self._always_adds_base:
            return self.below_base(join("/", self._with_prefix(link.path)[1:]))
        return super().site_path_of_link(file, link)

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        if found.is_dead and self._has_other_steps and _is_asset(link):
            # Such a step keeps a file's path, as a rule.
            path = self.site_path_of_link(file, link) or ""
            source = self.first_file([self.home / path.lstrip("/"), self.beside(file, link.path)])
            found = source if source.exists else found
        if found.exists and link.fragment in self._ids_of_layouts:
            return super().checked(file, link._replace(fragment=""), found._replace(fragment=""))
        return super().checked(file, link, found)

    @cached_property
    def _ids_of_layouts(self) -> set[str]:
        files = (file for directory in self._layouts for file in files_in(directory))
        return {name for file in files if file.name.endswith(self._endings) for name in _ID.findall(text_of(file))}

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """Another step may write any asset, though hardly one that is missing from among its like."""
        if not self._has_other_steps or not _is_asset(link):
            return False
        places = [missing, self.beside(file, link.path)]
        names = [Path(name) for place in places for name in self.listings.names_in(place.parent)]
        has_source = any(name.stem == missing.stem for name in names)
        return has_source or not any(name.suffix == missing.suffix for name in names)


def _is_asset(link: Link) -> bool:
    return link.extension not in ("", ".html", ".md") and not link.extension[1:].isdigit()
