"""Resolves references as Antora does: by the id of a resource."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from link_harvest.errors import InputError
from link_harvest.model.profile import UrlStyle
from link_harvest.model.sources import INCLUDE_ROLES, KeyRule, Role
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.asciidoc import AsciiDocGenerator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.outlines import Outlines
from link_harvest.sites.generators.playbooks import NOTHING, PLAYBOOK_NAME, Playbook, read_playbooks, with_attributes
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.text.files import git_top

_ROOT = "ROOT"
# Each family's directories in a module. The second is from earlier versions.
_FAMILIES = {
    "partial": ("partials", "pages/_partials"),
    "page": ("pages",),
    "example": ("examples",),
    "image": ("images", "assets/images"),
    "attachment": ("attachments", "assets/attachments"),
}
_PUBLISHED = ("page", "image", "attachment")
_COORDINATES = lazy_pattern(r"(?:([^@:$]++)@)?(?:(?:([^@:$]++):)?([^@:$]*+):)?(?:([^@:$]++)\$)?([^:$][^@:$]*+)")
_URL_STYLES: dict[str, UrlStyle] = {"drop": "bare", "indexify": "directory"}
_SITE_ATTRIBUTES = {"env": "site@", "env-site": "@", "site-gen": "antora@", "site-gen-antora": "@"}


class _Id(NamedTuple):
    component: str
    version: str | None  # None for the latest
    module: str
    family: str
    path: str


class Antora(AsciiDocGenerator):
    """One version of one component. Whichever is asked resolves a link in any component of the repository."""

    name = "antora"
    config_files = ("antora.yml",)
    default_content = "modules"
    page_extensions = (".adoc",)
    navigation = {"antora.yml": (KeyRule("^/nav/"), KeyRule("^/start_page$", "xref"))}  # noqa: RUF012

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """One with no modules beside it is an example, or a script writes its pages."""
        return super().find_config(project, listings) if cls.default_content in listings.names_in(project) else None

    def configure(self, config: Path | None) -> None:
        settings = Settings(read_data(config) if config else None)
        self._catalog = _catalog_of(self.project, self.listings)
        self._component = settings.text("name", self.project.name)
        version = settings.get("version")
        # Otherwise the name of the branch decides.
        self._is_version_known = isinstance(version, str) and version != "true"
        self._version = "" if version in NOTHING else version if self._is_version_known else "*"
        self._is_prerelease = settings.text("prerelease", "false") not in NOTHING
        self._collects = "collector" in settings.section("ext")
        self._navigation = [absolute(self.project / name) for name in settings.texts("nav")]
        playbooks = self._catalog.playbooks
        self._playbook = next((each for each in playbooks if each.takes(self.project)), next(iter(playbooks), None))
        site = self._playbook.settings if self._playbook else Settings()
        self.set_url(url := site.section("site").text("url"))
        self.variables = with_attributes(_SITE_ATTRIBUTES | ({"site-url": url} if url else {}), site)
        self.variables = with_attributes(self.variables, settings)
        self._is_all_here = bool(self._playbook and self._playbook.takes(self.project) and self._playbook.is_all_here)
        # Most sites set `idprefix` and `idseparator`, in a playbook that may be elsewhere, or through an extension.
        self.exact_ids = "idprefix" in self.variables or bool(self._playbook and not self._playbook.has_extensions)
        self._configure_urls(site.section("urls"))
        if self._playbook:
            self.menus[self._playbook.file] = (KeyRule("^/site/start_page$", "xref"),)

    def _configure_urls(self, settings: Settings) -> None:
        self.url_style = _URL_STYLES.get(settings.text("html_extension_style"), "html")
        if not (self._playbook and self._is_version_known) or any("segment" in key for key in settings.values):
            self.unmodelled.append("*")
        for module in sorted(self.listings.names_in(self.home)):
            for family in ("image", "attachment"):
                self.static += [
                    (f"{self._url_of(module)}_{family}s/", self.home / module / each) for each in _FAMILIES[family]
                ]

    def _url_of(self, module: str) -> str:
        names = (self._component, "" if self._version == "master" else self._version, module)
        return "/" + "".join(f"{name}/" for name in names if name not in ("", _ROOT))

    @property
    def outlines(self) -> Outlines:
        return self._catalog.outlines

    def builds(self, file: Path) -> bool:
        owner = self._owner(file)
        return super(Antora, owner).builds(file) or file in owner._navigation

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        owner = self._owner(file)
        own = owner._id_of(file)
        return file in owner._navigation or (own.family == "page" and _is_published(own))

    def is_adrift(self, file: Path) -> bool:
        return file.suffix == ".adoc" and not (self.has_page(file, is_included=False) or self.origins(file))

    def is_copied(self, file: Path) -> bool:
        return _is_published(self._id_of(file))

    def site_paths(self, file: Path) -> list[str]:
        owner = self._owner(file)
        is_page = owner.has_page(file, is_included=False) and file not in owner._navigation
        return [owner._site_path(owner._id_of(file))] if is_page else []

    def _site_path(self, page: _Id) -> str:
        stem = page.path.removesuffix(".adoc")
        is_index = posixpath.basename(stem) == "index" and self.url_style != "html"
        return (
            self._url_of(page.module) + stem.removesuffix("index")
            if is_index
            else self.styled(self._url_of(page.module) + stem)
        )

    def attributes_for(self, page: Path) -> dict[str, str]:
        own = self._id_of(page)
        directories = {f"{family}sdir": f"{family}$" for family in ("partial", "example", "attachment", "image")}
        known = {
            "docname": own.path.removesuffix(".adoc"),
            "page-component-name": own.component,
            "page-module": own.module,
        }
        if self._is_version_known:
            known |= dict.fromkeys(("page-component-version", "page-version"), self._version)
        return self.variables | directories | known

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        whole = super().complete(file, href, role)
        if role == "xref" and file.suffix == ".adoc":  # Antora looks it up as Asciidoctor has escaped it
            return re.sub("^[^#]*", lambda path: path[0].replace("&", "&amp;"), whole)
        return whole.replace("%", "%25") if role == "figure" else whole  # an image's id is no URL

    def find_include(self, holder: Path, target: str) -> Resolution:
        if "://" in target or "\0" in target:
            return unjudged("outside")
        owner = self._owner(holder)
        if re.search("[$:@]", target):
            return owner._find(owner._id_of(holder), target, "page", is_include=True)
        found = self.first_file([holder.parent / target])
        is_in_catalog = found.path and (owner._id_of(found.path).family or found.path in owner._navigation)
        return found if is_in_catalog else found._replace(exists=False)

    def resolve(self, file: Path, link: Link) -> Resolution:
        owner = self._owner(file)
        if link.role in INCLUDE_ROLES:  # which does not depend on the page
            return owner.checked(file, link, owner.find_include(file, link.path))
        return super(Antora, owner).resolve(file, link)

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        context = self._id_of(file)
        if link.role == "nav":
            return self.first_file([self.project / link.path])
        if link.role == "xref":
            return self._find(context, link.path if link.extension else link.path + ".adoc", "page")
        if link.role == "figure" or link.path.startswith(("attachment$/", "image$/")):
            return self._find(context, link.path, "image")
        return None

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        """A relative link to a component that is all here cannot mean a version that is published elsewhere."""
        found = super().resolve_url(file, link)
        path = self.site_path_of_link(file, link) if found.doubt == "outside" and self._is_all_here else None
        is_ours = path and not link.path.startswith("/") and self.makes_first_segment(path)
        return Resolution(self.source_for(file, path)) if path and is_ours else found

    def makes_first_segment(self, path: str) -> bool:
        return any(super(Antora, each).makes_first_segment(path) for each in self._peers)

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        found = [
            super(Antora, each).resolve_site_path(file, path)
            for each in self._peers
            if path.startswith(each._url_of(_ROOT))
        ]
        if not found or path.startswith("/_/"):
            return unjudged("outside")
        best = min(found, key=lambda each: (not each.exists, each.judged))
        if best.exists or not best.judged:
            return best
        if page := self._catalog.aliases_by_path.get(path):
            return Resolution(page, True)
        # A start page has a redirect, and an unversioned component shares its paths with its other versions.
        is_start = any(path.removesuffix("index.html") == each._url_of(_ROOT) for each in self._peers)
        return unjudged("redirect") if is_start else best if self._is_all_here or self._version else unjudged("outside")

    def source_for(self, file: Path, path: str) -> Path:
        first, _, rest = (inner := path.removeprefix(self._url_of(_ROOT))).partition("/")
        module, name = (first, rest) if first in self.listings.names_in(self.home) else (_ROOT, inner)
        return self.home / module / "pages" / name.strip("/").removesuffix(".html")

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """The Collector extension adds files before the build."""
        owner = self._owner(missing)
        return owner._collects and not (
            owner._id_of(missing).family == "page" and self.listings.names_in(missing.parent)
        )

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterator[str]:
        own = self._owner(target)._id_of(target)
        if not (own.family and role) or role == "nav":
            return
        modules = [f"{own.component}::"] * (own.module == _ROOT) + [f"{own.component}:{own.module}:"]
        starts = ["", f"{own.module}:", *modules]
        for start in (*starts, *(f"{own.version or '_'}@{each}" for each in starts if own.version != "*")):
            yield from (start + own.path, f"{start}{own.family}${own.path}")
        here = self._owner(file)._id_of(file).path
        yield "./" + posixpath.relpath("/" + own.path, "/" + posixpath.dirname(here))

    @cached_property
    def _peers(self) -> list["Antora"]:
        return [self, *(each for each in self._catalog.components.values() if each.project != self.project)]

    def _owner(self, file: Path) -> "Antora":
        if is_within(file, self.home):
            return self
        return next(filter(None, map(self._catalog.components.get, file.parents)), self)

    def _id_of(self, file: Path) -> _Id:
        """A file that is no resource has no family, and stands in its module or else in ROOT."""
        module, _, rest = self.relative(file).partition("/") if is_within(file, self.home) else (_ROOT, "", "")
        places = ((family, f"{each}/") for family, directories in _FAMILIES.items() for each in directories)
        family, start = next((each for each in places if rest.startswith(each[1])), ("", ""))
        family = "" if family == "page" and file.suffix != ".adoc" else family
        return _Id(self._component, self._version, module, family, rest.removeprefix(start))

    def _find(self, context: _Id, text: str, family: str, *, is_include: bool = False) -> Resolution:
        wanted = _parse(text, context, family)
        if wanted is None or wanted.family not in _FAMILIES:
            return Resolution(self.home / context.module / "pages" / text.replace("/", "_"))
        named = [each for each in self._peers if each._component == wanted.component]
        if wanted.version is None and named:
            wanted = wanted._replace(version=max(named, key=Antora._recency)._version)
            is_certain = self._is_all_here or not all(each._is_prerelease for each in named)
        else:
            is_certain = True
        parts = [each for each in named if each._version == wanted.version]
        modules = [each.home / wanted.module for each in parts if wanted.module in self.listings.names_in(each.home)]
        if not modules:  # a component may be spread over repositories
            missing = parts and self._is_all_here and parts[0].home / wanted.module / f"{wanted.family}s" / wanted.path
            return Resolution(absolute(missing)) if missing else unjudged("name")
        directories = [module / each for module in modules for each in _FAMILIES[wanted.family]]
        found = self.first_file(each / wanted.path for each in sorted(directories, key=lambda each: not each.is_dir()))
        if found.exists and found.path:
            is_resource = self._owner(found.path)._id_of(found.path).family == wanted.family
            return found._replace(exists=is_resource and (is_include or _is_published(wanted)))
        if not is_include and (page := self._catalog.aliases.get(wanted)):
            return Resolution(page, True)
        return found if is_certain else unjudged("name")

    def _recency(self) -> tuple[object, ...]:
        """No version comes first, then a name such as `main`, then the highest number."""
        numbers = [int(each) for each in re.findall("[0-9]{1,9}", self._version)]
        is_number = bool(re.fullmatch(r"v?[0-9]+(?:\..*)?", self._version))
        return not self._is_prerelease, not self._version, not is_number, numbers * is_number, self._version

    def aliases(self) -> Iterator[tuple[_Id, str, Path]]:
        """Yields each former id of a page, with the path that redirects."""
        for file in self.sources:
            if self.site_paths(file) and ":page-aliases:" in text_of(file):
                for text in map(str.strip, self.outlines.of(file).attributes.get("page-aliases", "").split(",")):
                    if alias := text and _parse(text.removesuffix(".adoc") + ".adoc", self._id_of(file), "page"):
                        named = (each for each in self._peers if each._component == alias.component)
                        holder = max(named, key=Antora._recency, default=self)
                        version = holder._version if alias.version is None else alias.version
                        yield alias._replace(version=version), holder._site_path(alias), file


class _Catalog:
    """The components and playbooks of one repository."""

    def __init__(self, top: Path, listings: Listings) -> None:
        self._listings = listings
        configs = [file for file in files_in(top) if file.suffix in (".yml", ".yaml")]
        self._descriptors = [file for file in configs if file == Antora.find_config(file.parent, listings)]
        self.playbooks: list[Playbook] = list(
            read_playbooks(file for file in configs if PLAYBOOK_NAME.fullmatch(file.name))
        )
        self.outlines = Outlines(self, top)

    @cached_property
    def components(self) -> dict[Path, Antora]:
        found = {}
        for file in self._descriptors:
            with suppress(ValueError, InputError, RecursionError):  # which is reported for the component's own files
                found[file.parent] = Antora(file.parent, file, self._listings)
        return found

    @cached_property
    def _aliases(self) -> list[tuple[_Id, str, Path]]:
        return [alias for component in self.components.values() for alias in component.aliases()]

    @cached_property
    def aliases(self) -> dict[_Id, Path]:
        return {alias: page for alias, _, page in self._aliases}

    @cached_property
    def aliases_by_path(self) -> dict[str, Path]:
        return {path: page for _, path, page in self._aliases}

    def documents(self) -> Iterable[Path]:
        return (
            file for each in self.components.values() for file in each.sources if self.has_page(file, is_included=False)
        )

    def attributes_for(self, page: Path) -> dict[str, str]:
        return owner.attributes_for(page) if (owner := self._owner(page)) else {}

    def find_include(self, holder: Path, target: str) -> Resolution:
        return owner.find_include(holder, target) if (owner := self._owner(holder)) else unjudged("name")

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return (owner := self._owner(file)) is None or owner.has_page(file, is_included=is_included)

    def _owner(self, file: Path) -> Antora | None:
        return next(filter(None, map(self.components.get, file.parents)), None)


# One run has one set of listings, so its components share a catalog.
_shared_catalog = lru_cache(maxsize=1)(_Catalog)


def _catalog_of(component: Path, listings: Listings) -> _Catalog:
    """Outside git, the repository is taken to start at the nearest playbook."""
    near = (component, *component.parents[:2])
    with_playbook = (each for each in near if "antora-playbook.yml" in listings.names_in(each))
    return _shared_catalog(git_top(component) or next(with_playbook, component), listings)


def _parse(text: str, context: _Id, family: str) -> _Id | None:
    """Completes `version@component:module:family$path` from the page that it stands in."""
    if not (found := _COORDINATES.fullmatch(text)):
        return None
    version, component, module, own_family, path = found.groups()
    if version is None and not component:
        version = context.version
    # Antora puts the page's whole directory in as one segment, so a single `..` leaves all of it.
    is_beside = path.startswith("./") and not posixpath.normpath(path).startswith("../")
    start = posixpath.dirname(context.path) if is_beside else ""
    return _Id(
        component or context.component,
        "" if version == "_" else version,
        module or (_ROOT if component else context.module),
        own_family or family,
        posixpath.normpath(f"/{start}/{path}").lstrip("/"),
    )


def _is_published(resource: _Id) -> bool:
    return resource.family in _PUBLISHED and "/_" not in "/" + resource.path
