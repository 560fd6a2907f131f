"""What the generators that compile MDX share: a file takes in another by importing it, and scripts add routes."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from link_harvest.model.sources import INCLUDE_ROLES, TextRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS, Modules, texts_in
from link_harvest.sites.generators.routes import Routes
from link_harvest.sites.paths import Listings, page_stem

# The imported file is compiled by itself, so it is an excerpt. The target is a module's name, which only names a file
# beside the importing one if it starts with a dot.
MDX_IMPORT = TextRule(
    "import",
    "excerpt",
    r"""(?m)^import\s[\w\s$,*{}]{1,500}?(?<![\w$])from\s*(["'])(?P<target>(?:(?!\1).){1,500}\.mdx?)\1""",
)

# A plugin with such a name, or one of the project's own with such a line, changes where links lead.
_LINK_PLUGIN = lazy_pattern(r"(?i)(?:relative|base|rewrite|markdown|md|internal|astro)-?(?:links?|urls?|path)\b")
_SETS_URL = lazy_pattern(r"""\b(?:node|link)\.url\s*=[^=]|\bproperties(?:\.href|\[["']href["']\])\s*=[^=]""")
_PLAIN_PATH = lazy_pattern(r"/(?!/)[^#?:*\0]*")
_MAX_REDIRECTS = 10


class MdxSite(Generator):
    """A site that a bundler builds from Markdown, MDX and scripts."""

    page_extensions: tuple[str, ...] = (".mdx", ".md")
    text_rules: tuple[TextRule, ...] = (MDX_IMPORT,)
    bundles_images = True

    def __init__(self, project: Path, config: Path | None, listings: Listings) -> None:
        self.modules = Modules(project)
        self.routes = Routes()
        self.rewrites_links = False  # by a plugin whose rules are not known
        self.knows_base = True
        super().__init__(project, config, listings)

    def look_for_link_plugins(self, scripts: list[Path]) -> None:
        names = (name for script in scripts for name in self.modules.parsed(script).imports)
        self.rewrites_links = any(map(_LINK_PLUGIN.search, names)) or any(
            _SETS_URL.search(text_of(script)) for script in scripts
        )

    def add_computed_redirects(self, scripts: Iterable[Path]) -> None:
        """Takes any path in the scripts that compute redirects as one that may be redirected."""
        for module in map(self.modules.parsed, scripts):
            for text in texts_in([module.roots, module.calls]):
                if text.startswith("/") and text[1:2].isalnum():
                    self.routes.add_redirect(text)

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        return link.role in INCLUDE_ROLES

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        is_bundled = link.is_image and self.bundles_images and not (link.is_html or link.path.startswith("/"))
        if link.role not in INCLUDE_ROLES and not (is_bundled and link.path):
            return None
        if places := self.modules.places(file, link.path):
            return self.first_file(places)
        found = self.first_file([self.beside(file, link.path), self.project / link.path])
        return found if found.exists or not (link.role or link.path.startswith(tuple("@~$#"))) else unjudged("name")

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        is_relative = not link.path.startswith("/")
        if link.path and is_relative and not self.builds(file):
            return Resolution(self.beside(file, link.path))  # it only has a meaning on a page that imports the file
        found = super().resolve_url(file, link)
        if found.exists:
            is_script = found.path is not None and found.path.suffix in (".astro", *SCRIPT_EXTENSIONS)
            return unjudged("inserted") if is_script and link.fragment else found
        if self.rewrites_links and (as_meant := self._as_plugins_read_it(file, link)):
            return as_meant
        gets_base = self.adds_base and not (link.is_html or self.rewrites_links)
        if not (self.knows_base or is_relative or gets_base):
            return self._below_unknown_base(file, link.path, found)
        return found

    def _below_unknown_base(self, file: Path, path: str, missing: Resolution) -> Resolution:
        """The first segment may be the base, or lead to a neighbouring site."""
        inner = "/" + path[1:].partition("/")[2]
        if inner != "/" and ((found := self.resolve_site_path(file, inner)).exists or self.makes_first_segment(inner)):
            return found
        return missing if self.makes_first_segment(path) else unjudged("setting")

    def _as_plugins_read_it(self, file: Path, link: Link) -> Resolution | None:
        """Such plugins add the base, or take a link as a file's path. A link that is dead even so stays dead."""
        if link.path.startswith("/") and (found := self.resolve_site_path(file, join("/", link.path[1:]))).exists:
            return found
        stem = page_stem(self.beside(file, link.path))
        names = [f"{stem}{index}{extension}" for index in ("", "/index", "/README") for extension in (".md", ".mdx")]
        found = self.first_file([self.beside(file, link.path), *map(Path, names)])
        if found.exists and found.path and link.extension in self.page_extensions and self.builds(found.path):
            return found
        return unjudged("setting") if found.exists else None

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = self.served(file, path)
        if found.exists:
            return found
        for _ in range(_MAX_REDIRECTS):
            destination = self.routes.redirects.get(path.rstrip("/"), "")
            if not _PLAIN_PATH.fullmatch(destination):
                break
            path = join("/", unquote(destination).lstrip("/"))
            if not (moved := self.served(file, path)).is_dead:
                return moved
        return unjudged(doubt) if (doubt := self.routes.doubt_about(path)) else found

    def served(self, file: Path, path: str) -> Resolution:
        """Resolves a path on the site without redirects."""
        found = super().resolve_site_path(file, path)
        if found.exists:
            return found
        if script := self.routes.scripts.get(path.rstrip("/")):
            return Resolution(script, True)
        # A dot in a page's name makes it look like a static file.
        is_written_later = found.is_dead and self.may_generate(file, Link(path), self.source_for(file, path))
        return unjudged("generated") if is_written_later else found

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """A script writes the pages and the directories that git ignores."""
        places = (missing / "index", *(Path(f"{missing}{extension}") for extension in (".md", ".mdx")))
        return not self.listings.names_in(missing) and any(
            self._ignores.ignores(place) and not self.is_file(place) for place in places
        )
