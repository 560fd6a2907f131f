"""Serves a folder as a code host shows a repository."""

import posixpath
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from link_harvest import formats, urls
from link_harvest.formats import InputFormat
from link_harvest.model.documents import ParseOptions
from link_harvest.model.profile import SourceRules
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import Doubt
from link_harvest.retrieve.response import Request, Response
from link_harvest.sites.build import Folder
from link_harvest.sites.names import ABOVE_ROOT, NOT_PUBLISHED, media_type_of
from link_harvest.sites.paths import is_within
from link_harvest.sites.unjudged import doubt_about
from link_harvest.sites.view import IdRules, SiteView
from link_harvest.store.facts import PackedPage, StoredDocument, UnreadSources

if TYPE_CHECKING:
    from link_harvest.sites.generators.base import Generator
    from link_harvest.sites.source_tree import SourceTree

# The URL of source files when the same folder is also a site, whose pages have other rules and another root.
REPOSITORY_SITE = "https://repository.invalid/"

_UNREACHED = {
    ABOVE_ROOT: "The link leads above the top of the repository.",
    NOT_PUBLISHED: "It exists, but the built site does not have it at this URL.",
}
_NAVIGATION_TYPE = formats.INPUT_FORMATS[formats.NAVIGATION].media_types[0]
_COMPILED_FROM = {".js": (".ts", ".tsx", ".jsx"), ".css": (".scss", ".sass", ".less")}
_STATIC = ("static", "public")
_READMES = tuple(f"readme{extension}" for extension in formats.SOURCE_EXTENSIONS)


class Repository(Folder):
    """Serves each file and directory under its own name only. A directory shows its README."""

    is_browsed = False

    def __init__(
        self, root: Path, site_url: str, max_bytes: int, rules: SourceRules | None = None, folder: Path | None = None
    ) -> None:
        super().__init__(root, site_url, max_bytes)
        self.generated: list[str] = []  # the URLs of the folders that a generator builds from by rules that we lack
        self.navigation: set[Path] = set()  # the config files that are read for the pages that they name
        self.unread: UnreadSources | None = None
        self._source_rules = rules
        self._folder = folder

    @property
    def rule_notes(self) -> list[str]:
        return []

    @property
    def may_have_soft_404s(self) -> bool:
        return False

    @cached_property
    def tree(self) -> "SourceTree":
        from link_harvest.sites.source_tree import SourceTree

        return SourceTree(self.root, self._source_rules, self._folder)

    def reads(self, row: InputFormat) -> bool:
        return row.is_page and not row.named_only

    def parse_options(self, options: ParseOptions) -> ParseOptions:
        file = self.file_of(options.url or "")
        return replace(options, dialect=self.tree.dialect_of(file) if file else None)

    def finished(self, page: PackedPage, url: str) -> PackedPage:
        if (file := self.file_of(url)) and (page.facts.source or self._is_html_source(file)):
            from link_harvest.sites.finishing import finish_source

            page = finish_source(page, file, self, self.tree)
        elif file and self._is_template(file):
            from link_harvest.sites.finishing import finish_template

            page = finish_template(page)
        elif file and (copied := self._copier_of(file)):
            from link_harvest.sites.finishing import finish_copy

            page = finish_copy(page, file, self, *copied)
        # A code host shows a file and runs no script.
        return replace(page, facts=replace(page.facts, scripted=False, obstacle=None))

    def _copier_of(self, file: Path) -> "tuple[Generator, tuple[str, Path]] | None":
        """In other directories that are copied, HTML may be a template or belong to something else."""
        places = ((site, each) for site in self.tree.projects.near(file.parent) for each in site.static)
        return next((place for place in places if place[1][1].name in _STATIC and is_within(file, place[1][1])), None)

    def _is_template(self, file: Path) -> bool:
        layouts = (each for site in self.tree.projects.near(file.parent) for each in site.templates)
        return any(is_within(file, each) for each in layouts) or (
            file.suffix == ".html" and self.tree.is_bundler_input(file.parent)
        )

    def _is_html_source(self, file: Path) -> bool:
        """Whether a generator makes a page of an HTML file, and does not only copy it."""
        generator = self.tree.projects.builder_of(file) if file.suffix == ".html" else None
        return bool(generator and generator.front_matter(file).values)

    def doubt_about(self, link: Occurrence, page: StoredDocument) -> Doubt | None:
        stem, extension = posixpath.splitext(urls.without_fragment(link.resolved_url or "").partition("?")[0])
        if link.type != "link" and any(self.locate(stem + each) for each in _COMPILED_FROM.get(extension, ())):
            return "generated"
        return doubt_about(link, page, self.generated)

    def id_rules(self, document: StoredDocument) -> IdRules:
        source, path = document.facts.source, urls.path(document.url).lower()
        row = formats.FORMAT_BY_MEDIA_TYPE.get(document.content_type or "")
        is_source, has_generator = bool(row and row.is_source), bool(source and source.generator)
        is_generated = not has_generator and document.url.startswith(tuple(self.generated))
        is_unfinished = not has_generator and path.endswith(formats.GENERATOR_EXTENSIONS)
        # Templates and the other chapters of a book add ids.
        is_template = is_generated and (not is_source or (is_unfinished and not path.endswith(formats.MDX)))
        return IdRules(True, is_source, is_generated or is_unfinished, is_template)

    def file_of(self, url: str) -> Path | None:
        """Returns what the URL shows: its file or directory, or the directory's README."""
        path = self.locate(url)
        names = self._by_lower_case(path) if path and path.is_dir() else {}
        return path and next((path / names[name] for name in _READMES if name in names), path)

    def source_of(self, url: str) -> Path | None:
        return self.file_of(url)

    def _locate(self, url: str) -> Path | None:
        names = self._segments(url)
        directory = names and self._path_at(tuple(names[:-1]))
        if not (names and directory and names[-1]):
            return directory or None
        return directory / names[-1] if names[-1] in self._names_in(directory) else None

    def _media_type(self, path: Path) -> str | None:
        return _NAVIGATION_TYPE if path in self.navigation else media_type_of(path)

    def respond(self, request: Request) -> Response:
        file = self.file_of(request.url)
        if file is None:
            return self._not_found(request.url)
        if cause := _UNREACHED.get(request.url.partition("?")[2]):
            return Response(request.url, 404, detail=cause)
        if file.is_file() and (self._media_type(file) or formats.format_of_file(file)):
            return self._read(request, file)
        return Response(request.url, 200, "text/plain")


class SiteWithRepository(Folder):
    """Serves a site and, on a host of its own, the source files in the site's folder."""

    def __init__(self, site: Folder, repository: Repository) -> None:
        super().__init__(site.root, site.site_url, site.max_bytes, site.hosting)
        self.site_url_hint = site.site_url_hint
        self.repository = repository

    def show_like(self, typed: str) -> None:
        super().show_like(typed)
        self.repository.show_like(typed)

    def part(self, url: str) -> SiteView:
        return self.repository if self.repository.serves(url) else super().part(url)

    def serves(self, url: str) -> bool:
        return super().serves(url) or self.repository.serves(url)

    def respond(self, request: Request) -> Response:
        return self.repository.respond(request) if self.repository.serves(request.url) else super().respond(request)
