"""Serves a folder as a code host shows a repository."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from link_harvest import formats, urls
from link_harvest.formats import InputFormat
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES, SourceFacts
from link_harvest.retrieve.response import Request, Response
from link_harvest.sites.build import Folder
from link_harvest.sites.names import media_type_of
from link_harvest.sites.paths import is_within
from link_harvest.sites.unjudged import is_unjudged
from link_harvest.sites.view import IdRules, SiteView
from link_harvest.store.edges import edges_of
from link_harvest.store.facts import PackedPage, StoredDocument

if TYPE_CHECKING:
    from link_harvest.sites.source_tree import SourceTree

# The URL of source files when the same folder is also a site, whose pages have other rules and another root.
REPOSITORY_SITE = "https://repository.invalid/"

# A URL with one of these as its query stands for a file that exists, but that a link to it does not reach.
ABOVE_ROOT = "above-root"
NOT_PUBLISHED = "not-published"

_UNREACHED = {
    ABOVE_ROOT: "The link leads above the top of the repository.",
    NOT_PUBLISHED: "It exists, but the built site does not have it at this URL.",
}
_decode_occurrences = msgspec.json.Decoder(list[Occurrence]).decode
_READMES = tuple(f"readme{extension}" for extension in formats.SOURCE_EXTENSIONS)


class Repository(Folder):
    """Serves each file and directory under its own name only. A directory shows its README."""

    is_browsed = False

    def __init__(
        self, root: Path, site_url: str, max_bytes: int, generator: str | None = None, folder: Path | None = None
    ) -> None:
        super().__init__(root, site_url, max_bytes)
        self.generated: list[str] = []  # the URLs of the folders that a generator builds from by rules that we lack
        self._generator = generator
        self._folder = folder

    @property
    def may_have_soft_404s(self) -> bool:
        return False

    @cached_property
    def tree(self) -> "SourceTree":
        from link_harvest.sites.source_tree import SourceTree

        return SourceTree(self.root, self._generator, self._folder)

    def reads(self, row: InputFormat) -> bool:
        return row.is_page and not row.named_only

    def parse_options(self, options: ParseOptions) -> ParseOptions:
        file = self.file_of(options.url or "")
        return replace(options, dialect=self.tree.dialect_of(file) if file else None)

    def finished(self, page: PackedPage, url: str) -> PackedPage:
        if page.facts.source:
            links = _decode_occurrences(page.occurrences)
            _resolve_source_links(links, page.facts.source, url, self)
            page = replace(page, occurrences=msgspec.json.encode(links), edges=edges_of(links, False, None))
        # A code host shows a file and runs no script.
        return replace(page, facts=replace(page.facts, scripted=False, obstacle=None))

    def is_unjudged(self, link: Occurrence, page: StoredDocument) -> bool:
        return is_unjudged(link, page, self.generated)

    def id_rules(self, document: StoredDocument) -> IdRules:
        source, path = document.facts.source, urls.path(document.url).lower()
        row = formats.FORMAT_BY_MEDIA_TYPE.get(document.content_type or "")
        is_source, has_generator = bool(row and row.is_source), bool(source and source.generator)
        is_generated = not has_generator and document.url.startswith(tuple(self.generated))
        is_unfinished = not has_generator and path.endswith(formats.GENERATOR_EXTENSIONS)
        # Components, templates and the other chapters of a book add ids.
        is_template = (is_unfinished and (is_generated or path.endswith(formats.MDX))) or (
            is_generated and not is_source
        )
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

    def respond(self, request: Request) -> Response:
        file = self.file_of(request.url)
        if file is None:
            return self._not_found(request.url)
        if cause := _UNREACHED.get(request.url.partition("?")[2]):
            return Response(request.url, 404, detail=cause)
        if file.is_file() and (media_type_of(file) or formats.format_of_file(file)):
            return self._read(request, file)
        return Response(request.url, 200, "text/plain")


class SiteWithRepository(Folder):
    """Serves a site and, on a host of its own, the source files in the site's folder."""

    def __init__(self, site: Folder, repository: Repository) -> None:
        super().__init__(site.root, site.site_url, site.max_bytes)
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


def _resolve_source_links(links: list[Occurrence], source: SourceFacts, url: str, repository: Repository) -> None:
    """Points each link at the file that it means. One that only a build can resolve gets no URL, and `no-base`."""
    file, html_links = repository.file_of(url), frozenset(source.html_links)
    for index, link in enumerate(links):
        # On GitHub the browser's own resolution is right, unless the link leaves the repository or is a template.
        may_differ = link.internal and (source.generator or "../" in link.raw_href)
        is_template = "{" in link.raw_href and link.syntax != "undefined-reference"
        if file and (may_differ or is_template or link.attribute in ROLES):
            _resolve(link, file, repository, is_html=index in html_links)


def _resolve(link: Occurrence, file: Path, repository: Repository, *, is_html: bool) -> None:
    attribute = link.attribute if link.type == "link" or link.attribute in ROLES else "src"
    found = repository.tree.resolve(file, link.raw_href, attribute, is_html=is_html)
    is_inside = found.path is not None and is_within(found.path, repository.root)
    if not found.judged:
        link.resolved_url, link.internal, link.syntax = None, None, "no-base"
    elif found.url:
        link.resolved_url, link.internal, link.syntax = found.url, False, None
    elif found.exists and not is_inside:
        link.resolved_url = link.syntax = None  # it works, and the repository has no URL for it
    elif found.path is not None:
        written = link.resolved_url or urls.resolve(link.raw_href, repository.url_of(file)) or repository.site_url
        url = repository.url_of(found.path) if is_inside else urls.without_fragment(written)
        if urls.path(written).rstrip("/") == urls.path(url).rstrip("/"):
            url = urls.without_fragment(written)  # as written, with any last slash and query
        if not found.exists and repository.locate(url):
            url = f"{url.partition('?')[0]}?{NOT_PUBLISHED if is_inside else ABOVE_ROOT}"
        fragment = written[len(urls.without_fragment(written)) :] if found.keeps_fragment else ""
        link.resolved_url, link.internal, link.syntax = url + fragment, True, None
