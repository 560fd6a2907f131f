"""Resolves links as Hugo does: as URLs, unless a render hook, a shortcode or a menu looks the target up."""

import json
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import Literal

from link_harvest.model.sources import KeyRule, Role
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.hugo_config import FORMATS, HugoConfig
from link_harvest.sites.generators.hugo_content import EXTENSIONS, HugoContent, Key
from link_harvest.sites.generators.hugo_urls import UNKNOWN, Node, key_of
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.themed import Themed
from link_harvest.sites.paths import Listings, is_within

# One that is not Hugo's may look anywhere.
_Hook = Literal["embedded", "own"] | None
_SEVERAL_FILES = 3
_USUAL_OUTPUTS = ("html", "rss", "json")


class Hugo(Themed):
    name = "hugo"
    config_files = tuple(
        f"{directory}{name}{extension}"
        for directory in ("", "config/_default/")
        for name in ("hugo", "config")
        for extension in FORMATS
    )
    default_content = "content"
    page_extensions = EXTENSIONS
    heading_ids = "hugo"
    markdown_extensions = ("definition-lists", "templates")
    shortcode_marker = "{{"
    shortcode_start = r"\{\{[<%]\s*+NAME"
    shortcode_folders = ("shortcodes", "_shortcodes")
    own_shortcodes = ("figure", "ref", "relref")

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Many programs have a config.toml or config.yaml, Zola among them."""
        config = None if project.parent.name == "config" else super().find_config(project, listings)
        if config and config.stem == "config" and config.parent == project:
            text = text_of(config)
            is_hugo = "contentdir" in text.lower() or (
                "content" in listings.names_in(project) and not re.search(r"(?m)^base_url\b", text)
            )
            return config if is_hugo else None
        return config

    def configure(self, config: Path | None) -> None:
        self._config = site = HugoConfig(self.project, config)
        self._tree = HugoContent(site, self.front_matter)
        settings = site.settings
        if not site.is_multihost:
            self.set_url(settings.text("baseURL"))
        self._mount(has_config=config is not None)
        self.lacks_theme = not all(map(self.listings.names_in, site.themes))
        self._link_hook, self._image_hook = self._hook("link"), self._hook("image")
        self.adds_base_to_html = settings.flag("canonifyURLs") or settings.flag("relativeURLs")
        self.adds_base = self.adds_base_to_html or "own" in (self._link_hook, self._image_hook)
        parser = settings.section("markup", "goldmark", "parser")
        self.exact_ids = parser.text("autoHeadingIDType", parser.text("autoIDType", "github")) == "github"
        self._unplaced: set[str] = set()  # globs of the pages whose path is partly unknown
        self._ignored = []
        for pattern in settings.texts("ignoreFiles"):
            with suppress(re.error):
                self._ignored.append(re.compile(pattern))
        self._expect_outputs()
        if "versions" in settings or "roles" in settings:
            self.unmodelled.append("/*")
        for file in site.files:
            menu = "" if file.name.startswith("menu") else "/menus?/[^/]+"
            if not menu or "menu" in text_of(file).lower():
                has_url = tuple((key, ".+") for key in ("url", "URL"))
                page = KeyRule(rf"(?i){menu}/\[\]/pageref$", lacking=has_url)
                has_page = tuple((key, ".+") for key in ("pageRef", "pageref"))
                self.menus[file] = (page, KeyRule(rf"(?i){menu}/\[\]/url$", "route", r"([^#\s].*)", lacking=has_page))

    def _mount(self, *, has_config: bool) -> None:
        mounts = self._config.mounts
        if not has_config and self.home == self.project:
            self._tree.mounts = [self._tree.mounts[0]._replace(source=self.project)]
        self.content = {}
        for each in self._tree.mounts:
            self.content.setdefault(each.source, f"{self._config.prefix(each.languages[0])}{each.target}/")
        self.templates = [each.source for each in mounts if each.component == "layouts"]
        self._assets = [(each.target + "/", each.source) for each in mounts if each.component == "assets"]
        self.static = [(each.target + "/", each.source) for each in mounts if each.component == "static"]
        # These are copied only if a template uses them.
        self.static += [*self._assets, *((prefix, directory) for directory, prefix in self.content.items())]
        imported = (each.text("target") for module in self._config.imports for each in module.sections("mounts"))
        absent = (each.component + each.target for each in mounts if each.target and not each.source.is_dir())
        self._supplied: list[str] = []  # the paths in the tree below which the pages cannot be listed
        for component, slash, target in (each.strip("/").partition("/") for each in (*imported, *absent)):
            if component == "content" and posixpath.splitext(target)[1] not in EXTENSIONS:
                self._supplied.append(slash + target)
            elif component == "static":
                self.generated.append(escape(slash + target) + "*")

    def _hook(self, kind: str) -> _Hook:
        goldmark = self._config.settings.section("markup", "goldmark")
        options, name = goldmark.section("renderHooks", kind), f"_markup/render-{kind}.html"
        use = options.text("useEmbedded") or ("fallback" if options.flag("enableDefault") else "auto")
        has_own = any(any(each.glob(glob)) for each in self.templates for glob in (name, f"*/{name}"))
        if use != "always" and (has_own or self.lacks_theme):
            return "own"
        is_shared = len(self._config.languages) > 1 and not self._config.is_multihost
        return "embedded" if use in ("always", "fallback") or (use == "auto" and is_shared) else None

    def _expect_outputs(self) -> None:
        settings = self._config.settings
        self.generated += ["*/index.xml", "*/index.json", "*/sitemap.xml", "*/404.html", "/robots.txt", "/index.html"]
        pager = settings.section("pagination").text("path") or settings.text("paginatePath", "page")
        self.generated += [f"*/{escape(pager)}/[0-9]*", f"/{self._config.default_language}/index.html"]
        outputs = settings.section("outputs")
        used = {name.lower() for kind in outputs.values for name in outputs.texts(kind)}
        for name in used | {name.lower() for name in settings.section("outputFormats").values}:
            options = settings.section("outputFormats", name)
            if name in _USUAL_OUTPUTS and not options.values:
                continue
            # A theme may define the format, and most likely names its file or folder after it.
            base_name = options.text("baseName", "index" if options.values or name == "markdown" else name)
            ending = "md" if "markdown" in name + options.text("mediaType") else "[!hm]*"
            self.generated += [f"*/{escape(base_name)}.{ending if base_name == 'index' else '*'}"]
            self.generated += [f"*/{escape(options.text('path') or name)}/*", f"/_{escape(name)}/*"]

    def read_front_matter(self, text: str) -> Settings:
        """It may also be JSON, follow blank lines, or start on the line of its opening mark."""
        text = text.lstrip()
        if text.startswith("{"):
            with suppress(ValueError, RecursionError):
                return Settings(json.JSONDecoder().raw_decode(text)[0])
        return super().read_front_matter(re.sub(r"\A(\+\+\+|---)[ \t]*\n?", r"\1\n", text))

    def builds(self, file: Path) -> bool:
        return super().builds(file) and not any(each.search(file.as_posix()) for each in self._ignored)

    @cached_property
    def sources(self) -> list[Path]:
        """A single file may be mounted too."""
        return list(dict.fromkeys((*super().sources, *filter(self.builds, filter(self.is_file, self.content)))))

    def is_copied(self, file: Path) -> bool:
        return not any(is_within(file, each) for each in self.content)

    def is_draft(self, file: Path) -> bool:
        return not any(map(self._is_shown, self._nodes(file)))

    def _is_shown(self, node: Node) -> bool:
        return _is_rendered(node) and self._tree.urls.is_published(node)

    def _nodes(self, file: Path) -> list[Node]:
        places = self._tree.places(file)
        return [self._tree.node(place, file) for place in places if not self._tree.is_resource(place)]

    def site_paths(self, file: Path) -> list[str]:
        """A file that is not rendered has none: other pages show its text, and its links start from those."""
        paths = []
        for node in filter(_is_rendered, self._nodes(file)):
            own = self._tree.urls.own(node)
            if UNKNOWN in own:
                self._unplaced.update(map(_as_glob, (own, *self._tree.urls.aliases(node, own))))
            else:
                paths += [own, *self._tree.urls.aliases(node, own)]
        return paths

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = super().resolve_site_path(file, path)
        if found.exists and found.path and self._config.is_multihost and self.builds(found.path):
            key = self._tree.places(file)[0].language, self._tree.places(found.path)[0].key[1]
            return self._page([key]) or found
        if found.exists and not (found.path and self.is_hidden(found.path)):
            return found
        if resource := self._resources.get(path) or self._resources.get(path.rstrip("/") + "/index.html"):
            return Resolution(resource, True)
        names = (path.removesuffix("index.html"), path + "/", path + ".html")
        if implied := next(filter(None, map(self._implied.get, names)), None):
            return self._implied_page(implied)
        if self._is_supplied(path):
            return unjudged("generated")
        files = (path, path + ".html", path.rstrip("/") + "/index.html")
        is_unknown = any(fnmatchcase(name, glob) for glob in self._unknown_paths for name in files)
        return unjudged("setting") if is_unknown else found

    @cached_property
    def _implied(self) -> dict[str, Key]:
        return {self._tree.urls.own(node): key for key, node in self._tree.implied.items()}

    def _implied_page(self, key: Key) -> Resolution:
        """A section with no file is its directory, and has only the ids that its template gives it."""
        folder = self._tree.folders.get(key)
        return Resolution(folder, True, fragment="") if folder else unjudged("generated")

    @cached_property
    def _unknown_paths(self) -> list[str]:
        """Is asked for after all pages were placed."""
        return [*self._unplaced, *(_as_glob(path) for path in (*self._implied, *self._resources) if UNKNOWN in path)]

    @cached_property
    def _resources(self) -> dict[str, Path]:
        """A bundle's files follow its page to any URL."""
        found: dict[str, Path] = {}
        for file in set(self._tree.resources.values()):
            for owner, name in self._tree.owners(file):
                if owner.kind != "page" or self._tree.urls.is_published(owner):
                    folder = self._tree.urls.own(owner).removesuffix("index.html").removesuffix(".html").rstrip("/")
                    found |= {f"{folder}/{each}": file for each in (name, key_of(name))}
        return found

    def _is_supplied(self, path: str) -> bool:
        """Whether a module or a content adapter may make the page."""
        starts = [self._config.prefix(each) + start for each in self._config.languages for start in self._open_ends]
        return any((path + "/").startswith(start.rstrip("/") + "/") for start in starts)

    @cached_property
    def _open_ends(self) -> list[str]:
        adapters = (name for name in self._tree.resources if posixpath.basename(name) == "_content.gotmpl")
        starts = [*self._supplied, *map(posixpath.dirname, adapters)]
        taxonomies = self._tree.taxonomies(self._config.default_language)
        return starts + [f"/{name}" for name in taxonomies if starts]

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in ("ref", "nav"):
            return self._reference(file, link)
        if link.role == "figure":
            return self._figure(file, link._replace(role=None, is_html=True))
        if link.role:
            return super().resolve_file(file, link)
        if not link.path:
            return None if any(map(_is_rendered, self._nodes(file))) else unjudged("inserted")
        hook = None if link.is_html else self._image_hook if link.is_image else self._link_hook
        if found := hook and self._by_hook(file, link, is_lenient=hook == "own"):
            return found
        by_url = self.resolve_url(file, link)
        is_source = by_url.doubt == "outside" and link.extension == ".md"  # and so no neighbouring site's page
        if by_url.exists or (by_url.doubt and not is_source) or link.path.startswith("/"):
            return by_url
        # Name the file that the author meant, which may exist although this link does not reach it.
        meant = self.first_file([self.beside(file, link.path)])
        return Resolution(meant.path) if meant.exists or (hook and link.extension) else by_url

    def _by_hook(self, file: Path, link: Link, *, is_lenient: bool) -> Resolution | None:
        keys = self._lookups(file, link.path.removeprefix("./"), is_lenient=is_lenient)
        page = None if link.is_image else self._page(keys)
        if is_lenient and not (page or link.is_image):
            page = self._only_page_named(link.path, keys)
        if page and page.path and self.is_hidden(page.path):  # which the hook does not find
            by_url = self.resolve_url(file, link)
            return by_url if by_url.exists else page
        return page or self._resource(file, link.path, is_lenient=is_lenient)

    def look_up(self, file: Path, link: Link) -> Resolution | None:
        return self._by_hook(file, link, is_lenient=True)

    def route_prefixes(self, file: Path) -> Iterable[str]:
        languages = self._config.languages if file in self.navigation_files else [self._tree.places(file)[0].language]
        return dict.fromkeys((*map(self._config.prefix, languages), ""))

    def has_own_menus(self) -> bool:
        return True

    def _resource(self, file: Path, path: str, *, is_lenient: bool) -> Resolution | None:
        """Looks in the page's bundle, and then among the assets."""
        place = self._tree.places(file)[0]
        if is_lenient or (place.bundle and not path.startswith("../")):
            directory = place.path if place.bundle else posixpath.dirname(place.path)
            if found := self._tree.resources.get(
                key_of(posixpath.normpath(f"{directory.rstrip('/')}/{path.lstrip('/')}"))
            ):
                return Resolution(found, True)
        name = "/" + path.removeprefix("./").lstrip("/")
        folders = () if "../" in name else self.static if is_lenient else self._assets
        files = (folder / name[len(prefix) :] for prefix, folder in folders if name.startswith(prefix))
        return next((Resolution(each, True) for each in files if self.is_file(each) and not self.builds(each)), None)

    def _figure(self, file: Path, link: Link) -> Resolution:
        """Hugo's own shortcode also looks for a resource. One that replaces it may look anywhere."""
        names = [f"{folder}/figure.html" for folder in self.shortcode_folders]
        is_own = self.lacks_theme or any((each / name).is_file() for each in self.templates for name in names)
        found = self._resource(file, link.path, is_lenient=is_own) or self.resolve_file(file, link)
        found = found or self.resolve_url(file, link)
        return unjudged("generated") if is_own and not found.exists else found

    def _reference(self, file: Path, link: Link) -> Resolution:
        if not link.path:
            return Resolution(file, True)
        keys = self._lookups(file, link.path)
        found = self._page(keys)
        if not found or (found.path and self.is_hidden(found.path)):
            found = self._only_page_named(link.path, keys) or found
        if found:
            return found
        if any(self._is_supplied(self._config.prefix(language) + path) for language, path in keys):
            return unjudged("generated")
        return Resolution(self.beside(file, "/" * (link.role == "nav") + link.path))

    def _page(self, keys: list[Key]) -> Resolution | None:
        """A draft counts only if there is no other page."""
        draft = None
        for key in keys:
            _, page = self._tree.pages.get(key, (None, None))
            if page and not self.is_hidden(page):
                return Resolution(page, True)
            if key in self._tree.implied:
                return self._implied_page(key)
            draft = draft or page
        return Resolution(draft, True) if draft else None

    def _only_page_named(self, written: str, keys: list[Key]) -> Resolution | None:
        """A name with no slash finds a page anywhere, unless several have it."""
        ending = posixpath.splitext(written)[1].lower()
        is_name = "/" not in written.rstrip("/") and (
            ending in ("", *EXTENSIONS) or ending[1:] in self._config.languages
        )
        for language, path in keys if is_name else ():
            name = posixpath.basename(self._tree.place_of_name(path + ".md", language).path)
            pages = self._tree.by_name.get((language, name), [])
            pages = [page for page in pages if not self.is_hidden(page)] or pages
            if len(pages) == 1:
                return Resolution(pages[0], True)
        return None

    def _lookups(self, file: Path, path: str, *, is_lenient: bool = False) -> list[Key]:
        """Returns where Hugo looks for a page: from the file's directory, and from the top."""
        own, path = self._tree.places(file)[0], path.rstrip("/") or "/"
        languages = self._config.languages_naming(path) if file in self.navigation_files else [own.language]
        has_extension = "." in posixpath.basename(path).strip(".")
        parent = posixpath.dirname(own.path)
        directory = own.path if own.bundle else parent
        starts = [directory] if own.bundle == "_index" or (has_extension and path.startswith("../")) else [parent]
        starts += [directory] * (has_extension or is_lenient) + ["/"] * (is_lenient or not path.startswith("."))
        keys = []
        for start in ["/"] if file in self.navigation_files else starts:
            name = posixpath.normpath(posixpath.join(start, path))
            is_bare = name != "/" and not has_extension
            is_source = is_bare or posixpath.splitext(name)[1].lower() in EXTENSIONS
            keys.append(key_of(self._tree.place_of_name(name + ".md" * is_bare, "").path if is_source else name))
        return [(language, key) for key in keys for language in languages]

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        if role not in ("ref", "nav") or not self.builds(target):
            return ()
        own, path = self._tree.places(file)[0], self._tree.places(target)[0].path
        is_plain = path == "/" + posixpath.splitext(self.relative(target))[0]
        return () if is_plain and own.language == self._config.default_language else (path, path[1:])

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role not in ("ref", "nav", "route") and (link.role or link.is_html or not self._link_hook):
            return False
        key, keys = self._tree.places(missing)[0].key, self._lookups(file, link.path, is_lenient=True)
        names = {(language, posixpath.basename(path)) for language, path in keys if "/" not in link.path.rstrip("/")}
        return key in keys or (key[0], posixpath.basename(key[1])) in names

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role:
            return False
        if self._link_hook == "own" and link.path.isalnum() and len(link.path) <= 2:
            return True  # too short for a page's name: a code that the site's own hook knows
        is_asset = link.path.startswith("/") and link.extension not in ("", *self.page_extensions)
        if not (self.lacks_theme and is_asset):
            return False
        # A theme hardly adds to a folder in which the site keeps several files of that kind.
        alike = [name for name in self.listings.names_in(missing.parent) if name.lower().endswith(link.extension)]
        return len(alike) < _SEVERAL_FILES or link.path.count("/") == 1


def _is_rendered(node: Node) -> bool:
    options = node.matter.section("build" if "build" in node.matter else "_build")
    return not node.matter.flag("headless") and str(options.get("render")).lower() not in ("never", "link", "false")


def _as_glob(path: str) -> str:
    """It fits the page's file, which the path of any link to it implies."""
    return escape(path).replace(UNKNOWN, "*") + "index.html" * path.endswith("/")
