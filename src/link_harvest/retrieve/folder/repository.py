"""A folder, answering as a repository's web pages would."""

from pathlib import Path

from link_harvest import formats
from link_harvest.retrieve.folder.site import Folder, media_type_of
from link_harvest.retrieve.response import Request, Response

# Where Markdown stands when the same folder is also a site, whose pages have other rules and another root.
REPOSITORY_SITE = "https://repository.invalid/"

_READMES = tuple(f"readme{extension}" for extension in formats.SOURCE_EXTENSIONS)


class Repository(Folder):
    """Any file or directory that exists is good, under its own name only. A directory shows its README."""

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

    def answer(self, request: Request) -> Response:
        path = self.locate(request.url)
        if path is None:
            return self._not_found(request.url)
        readme = min((name for name in self._names_in(path) if name.lower() in _READMES), default=None)
        file = path / readme if readme else path
        if file.is_file() and (media_type_of(file) or formats.format_of_file(file)):
            return self._read(request, file)
        return Response(request.url, 200, "text/plain")


class SiteWithRepository(Folder):
    """A site, and on a host of its own the repository that shows the Markdown in the site's folder."""

    def __init__(self, site: Folder, repository: Folder) -> None:
        super().__init__(site.root, site.site_url, site.max_bytes)
        self._repository = repository

    @property
    def repository(self) -> Folder:
        return self._repository

    def serves(self, url: str) -> bool:
        return super().serves(url) or self._repository.serves(url)

    def answer(self, request: Request) -> Response:
        return self._repository.answer(request) if self._repository.serves(request.url) else super().answer(request)
