"""Resolves links as VitePress does: each is a path on the site, and only images are files beside the page."""

import posixpath
import re
from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Script
from link_harvest.sites.generators.links import Link, Resolution, unjudged

_PARAMETER = lazy_pattern(r":(\w+)(\*|\+|\(\.\*\))?")


class VitePress(Generator):
    name = "vitepress"
    config_files = (
        *(
            f".vitepress/{name}.{extension}"
            for name in ("config", "config/index")
            for extension in ("js", "ts", "mjs", "mts")
        ),
        ".vitepress",
    )
    default_content = "."
    page_extensions = (".md",)
    heading_ids = "vitepress"
    adds_base = True

    def configure(self, config: Path | None) -> None:
        script = Script(config if config and config.is_file() else None)
        self.set_content(script.outermost("srcDir").text("srcDir", "."))
        self.static = [("/", self.home / "public")]
        self.set_url(script.outermost("base").text("base"))
        self.excluded = [
            "/public/",
            *("/" + glob.removeprefix("./") for glob in script.outermost("srcExclude").texts("srcExclude")),
        ]
        self.exact_ids = "slugify" not in script.text
        self.generated += ["/llms*.txt"]
        settings = script.outermost("rewrites")
        self._rewrites = [
            (_pattern(old), new) for old, new in settings.section("rewrites").values.items() if isinstance(new, str)
        ]
        self._computes_paths = COMPUTED in (settings.get("rewrites"), *settings.section("rewrites").values.values())

    def site_paths(self, file: Path) -> list[str]:
        name = self.relative(file)
        for pattern, replacement in self._rewrites:
            if found := pattern.fullmatch(name):
                name = _filled(replacement, found.groupdict())
                break
        name = re.sub(r"\[(\w+)\]", r":\1", name)  # a dynamic route
        return self.expand(posixpath.splitext(name)[0] + ".html", {})

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return super().resolve_file(file, link)
        if link.path.startswith(("@", "~")):
            return unjudged("name")
        if link.is_image:
            public = [self.home / "public" / link.path[1:]] if link.path.startswith("/") else []
            found = self.first_file([*public, self.beside(file, link.path)])
            return found if found.exists or not public else None
        if link.extension != ".md" or link.is_html:
            return None
        found = self.resolve_url(file, link._replace(path=link.path[:-3] + ".html"))
        return found if found.exists or not found.path else Resolution(found.path.with_suffix(".md"))

    def source_for(self, file: Path, path: str) -> Path:
        # Under a rewrite such as `en/:rest*`, the missing page belongs in the directory of the file that links to it.
        own = self.site_paths(file)
        name, built = self.relative(file).removesuffix(".md"), own[0].removesuffix(".html") if own else "/"
        return self.home / (name.removesuffix(built) if name.endswith(built) else "") / path.strip("/")

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        names = (missing.stem, missing.name)
        return self._computes_paths and any(
            (each.parent.name if each.stem == "index" else each.stem) in names for each in self.sources
        )


def _pattern(rewrite: str) -> re.Pattern[str]:
    """Compiles a rewrite's `:name`, which is one segment, and `:name*`, which is any number."""
    text, *rest = _PARAMETER.split(rewrite)
    parts = [re.escape(text)]
    for name, repeats, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts.append(f"(?P<{name}>{'.*' if repeats else '[^/]+'}){re.escape(after)}")
    return re.compile("".join(parts))


def _filled(rewrite: str, values: dict[str, str]) -> str:
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), rewrite)
