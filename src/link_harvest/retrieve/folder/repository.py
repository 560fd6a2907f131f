"""Serves a folder as a code host shows a repository."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from link_harvest import formats
from link_harvest.model.sources import Dialect
from link_harvest.retrieve.folder.site import Folder, media_type_of
from link_harvest.retrieve.response import Request, Response

if TYPE_CHECKING:
    from link_harvest.retrieve.folder.source_tree import SourceTree

# The URL of source files when the same folder is also a site, whose pages have other rules and another root.
REPOSITORY_SITE = "https://repository.invalid/"

# A URL with one of these as its query stands for a file that exists, but that a link to it does not reach.
ABOVE_ROOT = "above-root"
NOT_PUBLISHED = "not-published"

_UNREACHED = {
    ABOVE_ROOT: "The link leads above the top of the repository.",
    NOT_PUBLISHED: "It exists, but the built site does not have it at this URL.",
}
_READMES = tuple(f"readme{extension}" for extension in formats.SOURCE_EXTENSIONS)


class Repository(Folder):
    """Serves each file and directory under its own name only. A directory shows its README."""

    def __init__(
        self, root: Path, site_url: str, max_bytes: int, generator: str | None = None, folder: Path | None = None
    ) -> None:
        super().__init__(root, site_url, max_bytes)
        self._generator = generator
        self._folder = folder

    @property
    def repository(self) -> "Repository":
        return self

    @property
    def has_catch_all(self) -> bool:
        return False

    @cached_property
    def tree(self) -> "SourceTree":
        from link_harvest.retrieve.folder.source_tree import SourceTree

        return SourceTree(self.root, self._generator, self._folder)

    def dialect_of(self, url: str) -> Dialect | None:
        file = self.file_of(url)
        return self.tree.dialect_of(file) if file else None

    def url_of(self, file: Path) -> str:
        return self.site_url if file == self.root else super().url_of(file)

    def file_of(self, url: str) -> Path | None:
        """Returns what the URL shows: its file or directory, or the directory's README."""
        path = self.locate(url)
        names = self._by_lower_case(path) if path and path.is_dir() else {}
        return path and next((path / names[name] for name in _READMES if name in names), path)

    def locate(self, url: str) -> Path | None:
        names = self._segments(url)
        if names is None:
            return None
        path = self.root
        for name in filter(None, names):
            if name not in self._names_in(path):
                return None
            path /= name
        return path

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
        self._repository = repository

    @property
    def repository(self) -> Repository:
        return self._repository

    def serves(self, url: str) -> bool:
        return super().serves(url) or self._repository.serves(url)

    def respond(self, request: Request) -> Response:
        return self._repository.respond(request) if self._repository.serves(request.url) else super().respond(request)
