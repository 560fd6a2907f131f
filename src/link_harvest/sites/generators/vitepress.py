"""Resolves links as VitePress does: each is a path on the site, and only images are files beside the page."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from link_harvest.model.sources import INCLUDE_ROLES, KeyRule, Role, TextRule
from link_harvest.page.sources.scripts import COMPUTED, SPREAD, Module, PlacedText
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.generators.scripted import Scripted, as_ignore_patterns
from link_harvest.sites.paths import absolute

# In a rewrite: a name, a pattern of its own or both, and how often it may be repeated.
_PARAMETER = lazy_pattern(r":(\w+)(\([^()]*\))?([*+?]?)")
# A link with one of these attributes is left as it is written.
_LEFT_ALONE = lazy_pattern(r"\]\(([^\s()#?]{1,1000}+)[^\s()]{0,1000}+\)\{[^{}\n]{0,200}?\b(?:target|download)\b")
_PART = r"(?P<part>#[\w-]+(?:\{\d*,\d*\})?|\{\d*,\d*\})?"
_VERSION_2 = lazy_pattern(r'"vitepress": *"[~^]?(?:[2-9]|next)')
_ENTRY = KeyRule("/link$", "route")


class VitePress(Scripted):
    name = "vitepress"
    config_files = (
        *(f".vitepress/{name}{extension}" for name in ("config", "config/index") for extension in SCRIPT_EXTENSIONS),
        ".vitepress",
    )
    page_extensions = (".md",)
    heading_ids = "vitepress"
    adds_base = needs_last_slash = True
    text_rules = (
        TextRule("@include:", "include", rf"<!--\s*+@include:\s*+(?P<target>[^\n#{{]{{1,500}}?){_PART} *+-->"),
        TextRule("<<<", "listing", r"(?m)^[ \t>]*+<<<(?!<) *+(?P<target>[^\s#{\[]++(?: [^\s#{\[]++)*+)"),
        # The home page's buttons and features, and the previous and next page.
        TextRule(
            "link:", "route", r"""(?m)^ [ -]*+link: ++(["']?)(?P<target>/[^\s"']*+)\1 *+\r?$""", in_front_matter=True
        ),
    )

    def configure(self, config: Path | None) -> None:
        modules = self.read_modules(config) if config and config.is_file() else {}
        settings = _site_settings(modules)
        self.set_content(settings.text("srcDir", "."))
        public = settings.section("vite").text("publicDir", "public")
        self.static = [("/", absolute(self.home / public))]
        if settings.get("base") is not COMPUTED:
            self.set_url(settings.section("sitemap").text("hostname"))
        self.set_url(self.setting(settings, "base"))
        self._adds_html = (
            bool(modules) and not settings.get("cleanUrls") and not {SPREAD, "extends"} & {*settings.values}
        )
        self.excluded = ["/public/", "dist/", *as_ignore_patterns(settings.texts("srcExclude"))]
        self.exact_ids = not any("slugify" in each for module in modules.values() for _, each in module.objects)
        # Since version 2 a link's fragment is made into an id too.
        self.exact_ids &= not any(
            _VERSION_2.search(text_of(each / "package.json")) for each in (self.project, self.project.parent)
        )
        self.generated += ["/llms*.txt", "/*.rss", "/feed*", "/rss.xml", "/manifest.webmanifest"]
        rewrites = settings.section("rewrites").values
        self._rewrites = [(_pattern(old), new) for old, new in rewrites.items() if isinstance(new, str)]
        self.computes_paths |= COMPUTED in (settings.get("rewrites"), *rewrites.values())
        self.computes_paths |= any(re.search(r"^\^|[({]", _PARAMETER.sub("", old)) for old in rewrites)
        self._left_alone = cache(lambda file: set(_LEFT_ALONE.findall(text_of(file))))
        self._read_navigation(modules)

    def _read_navigation(self, modules: dict[Path, Module]) -> None:
        # Each locale's directory may have a config file of its own.
        modules |= self.read_modules(*sorted(self.home.glob("*/config.*[jt]s")))
        self.menus = dict.fromkeys(modules, (_ENTRY,))
        # A list that is not seen to be a sidebar may get a base, or a prefix, elsewhere.
        may_prefix = any(_prefixes_others(each) for module in modules.values() for _, each in module.objects)
        bases: dict[tuple[Path, int, int, str], set[str | None]] = defaultdict(set)
        for file, module in modules.items():
            for use, root in module.roots:
                is_argument = use.endswith("()") and not use.startswith("/define")
                for link, base in _entries(root, None if may_prefix or is_argument else "", set()):
                    bases[file, link.line, link.column, link].add(base)
        self._prefixes = {place[:3]: min(filter(None, own), default="") for place, own in bases.items()}
        self._doubtful = {
            (place[0], self._prefixes[place[:3]] + place[3].partition("#")[0])
            for place, own in bases.items()
            if None in own
        }

    def site_paths(self, file: Path) -> list[str]:
        name = self.relative(file)
        for pattern, replacement in self._rewrites:
            if found := pattern.fullmatch(name):
                name = _filled(replacement, found.groupdict(""))
                break
        name = posixpath.splitext(name)[0] + ".html"
        if re.search(r"\[\w+\]", name):  # a dynamic route
            return self.expand(re.sub(r"\[(\w+)\]", r":\1", name), {})
        return [join("/", name.lstrip("/"))]

    def prefix_at(self, file: Path, line: int, column: int) -> str:
        return self._prefixes.get((file, line, column), "")

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterator[str]:
        """A relative link starts from where a page is after the rewrites."""
        if not role and self.builds(file) and self.builds(target):
            for own, path in zip(self.site_paths(file), self.site_paths(target), strict=False):
                yield posixpath.relpath(path, posixpath.dirname(own)).removesuffix(".html") + ".md"

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            start = self.home if link.path.startswith("@") else file.parent
            return self.first_file([start / link.path.removeprefix("@").lstrip("/")])
        if link.role == "route":
            return self._resolve_entry(file, link)
        if link.is_image:
            if link.path.startswith(("@", "~")):
                return unjudged("name")
            public = [self.static[0][1] / link.path[1:]] if link.path.startswith("/") else []
            found = self.first_file([*public, self.beside(file, link.path)])
            return found if found.exists or not public else None
        if link.is_html or not link.path:
            return None
        found = self._resolve_page(file, link)
        is_left_alone = not found.exists and link.path in self._left_alone(file)
        return self.resolve_url(file, link._replace(is_html=True)) if is_left_alone else found

    def _resolve_page(self, file: Path, link: Link) -> Resolution:
        path = link.path
        if posixpath.basename(path).lower() == "index.md":
            path = path[: -len("index.md")] + "index.html"
        elif path.endswith(".md"):
            path = path[:-3] + ".html"
        elif self._adds_html and link.extension in ("", ".md") and path.rpartition("/")[2] not in ("", ".", ".."):
            path += ".html"
        found = self.resolve_url(file, link._replace(path=path))
        if found.exists or not found.path or path == link.path:
            return found
        return Resolution(Path(str(found.path).removesuffix(".html") + link.extension))

    def _resolve_entry(self, file: Path, link: Link) -> Resolution:
        if link.path.startswith(".") or not link.path:
            return unjudged("name")  # it starts from each page that shows it
        found = self._resolve_page(file, link._replace(path="/" + link.path.lstrip("/"), role=None))
        return unjudged("setting") if found.is_dead and (file, link.path) in self._doubtful else found

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """The base is put before a path even if that starts with it."""
        if not link.is_html and (link.path.startswith("/") or not self.builds(file)):
            return join("/", link.path.lstrip("/"))
        return super().site_path_of_link(file, link)

    def source_for(self, file: Path, path: str) -> Path:
        # Under a rewrite such as `en/:rest*`, the missing page belongs in the directory of the file that links to it.
        own = self.site_paths(file) if self.builds(file) else []
        name, built = self.relative(file).removesuffix(".md"), own[0].removesuffix(".html") if own else "/"
        return self.home / (name.removesuffix(built) if name.endswith(built) else "") / path.strip("/")

    def is_copied(self, file: Path) -> bool:
        return True


def _site_settings(modules: dict[Path, Module]) -> Settings:
    """Merges the objects that may be the site's config or a part of it. The first file's values count."""
    roots = (root for module in reversed(modules.values()) for _, root in module.roots if isinstance(root, dict))
    parts = [root for root in roots if not root.keys() & {"items", "link"}]
    return Settings({key: value for part in parts for key, value in part.items()})


def _prefixes_others(values: dict[str, Any]) -> bool:
    """Whether an object gives a base to items that cannot be seen, or is an entry that is made from another."""
    items = values.get("items", [])
    hides_items = not isinstance(items, list) or COMPUTED in items
    return ("base" in values and hides_items) or (SPREAD in values and values.get("link") is COMPUTED)


def _entries(
    value: Any, base: str | None, seen: set[tuple[int, str | None]]
) -> Iterator[tuple[PlacedText, str | None]]:
    """Yields the link of each entry, with the base that it has or inherits; None if that is not known."""
    if not isinstance(value, dict | list) or (id(value), base) in seen:
        return
    seen.add((id(value), base))
    if isinstance(value, dict) and value.get("base") and value.keys() & {"items", "link"}:
        base = value["base"] if isinstance(value["base"], str) else None
    if isinstance(value, dict) and isinstance(value.get("link"), PlacedText):
        yield value["link"], base
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _entries(each, "" if key in ("nav", "sidebar") else base, seen)


def _pattern(rewrite: str) -> re.Pattern[str]:
    """Compiles a rewrite's `:name`, which is one segment, and `:name*`, which is any number."""
    text, *rest = _PARAMETER.split(rewrite)
    parts = [re.escape(text)]
    for name, own, repeats, after in zip(rest[::4], rest[1::4], rest[2::4], rest[3::4], strict=True):
        is_optional = repeats in ("*", "?") and after.startswith("/")
        group = f"(?P<{name}>{own or ('.*' if repeats in ('*', '+') else '[^/]+')})"
        parts.append(f"(?:{group}/)?{re.escape(after[1:])}" if is_optional else group + re.escape(after))
    return re.compile("".join(parts), re.IGNORECASE)


def _filled(rewrite: str, values: dict[str, str]) -> str:
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), rewrite)
