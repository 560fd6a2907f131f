"""Serves a folder as a code host shows a repository."""

from pathlib import Path

from link_harvest import formats
from link_harvest.retrieve.folder.site import Folder, media_type_of
from link_harvest.retrieve.response import Request, Response

# The URL of source files when the same folder is also a site, whose pages have other rules and another root.
REPOSITORY_SITE = "https://repository.invalid/"

_READMES = tuple(f"readme{extension}" for extension in formats.SOURCE_EXTENSIONS)


class Repository(Folder):
    """Serves each file and directory under its own name only. A directory shows its README."""

    @property
    def repository(self) -> Folder:
        return self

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
        path = self.locate(request.url)
        if path is None:
            return self._not_found(request.url)
        readme = min((name for name in self._names_in(path) if name.lower() in _READMES), default=None)
        file = path / readme if readme else path
        if file.is_file() and (media_type_of(file) or formats.format_of_file(file)):
            return self._read(request, file)
        return Response(request.url, 200, "text/plain")


class SiteWithRepository(Folder):
    """Serves a site and, on a host of its own, the source files in the site's folder."""

    def __init__(self, site: Folder, repository: Folder) -> None:
        super().__init__(site.root, site.site_url, site.max_bytes)
        self._repository = repository

    @property
    def repository(self) -> Folder:
        return self._repository

    def serves(self, url: str) -> bool:
        return super().serves(url) or self._repository.serves(url)

    def respond(self, request: Request) -> Response:
        return self._repository.respond(request) if self._repository.serves(request.url) else super().respond(request)
