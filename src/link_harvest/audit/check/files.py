"""Finds the file behind a URL of a checked folder. It uses only the run, since the folder may be gone."""

import posixpath
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.retrieve.folder.paths import absolute, common_directory
from link_harvest.retrieve.folder.site import INDEX_FILES, quoted
from link_harvest.store import queries
from link_harvest.store.facts import SeedSource, Target
from link_harvest.store.reader import RunReader

if TYPE_CHECKING:
    from link_harvest.retrieve.folder.source_tree import SourceTree


class FileLocator:
    """Maps a run's URLs to the local files that they stand for."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        header = run.header
        self._repository_url = header.repository_url
        roots = ((header.repository_url, header.repository), (run.site and run.site.root, header.folder))
        self._roots = [(urls.split(url)[1], _path(url), url, folder) for url, folder in roots if url and folder]

    def in_repository(self, url: str) -> bool:
        return self._repository_url is not None and url.startswith(self._repository_url)

    def of(self, page_url: str) -> str | None:
        """Returns the path from where the command ran; None if the site is no folder."""
        if not self._roots:
            return None
        seeded = self.seeded(page_url)
        path = _path(seeded.url if seeded else page_url)
        if path.endswith("/"):
            path += INDEX_FILES[0]
        elif not seeded and "." not in posixpath.basename(path):
            path += ".html"
        for host, prefix, _, folder in self._roots:
            if host == urls.split(page_url)[1]:
                return posixpath.normpath(posixpath.join(folder, path.removeprefix(prefix).lstrip("/")))
        return None

    def path_of(self, url: str) -> Path | None:
        """Returns the absolute path that the URL names literally, or None if it is outside the folders."""
        path = _path(url, "surrogateescape")
        for host, prefix, _, folder in self._roots:
            if host == urls.split(url)[1] and path.startswith(prefix):
                found = absolute(Path(folder, path.removeprefix(prefix)))
                return found if found.is_relative_to(absolute(folder)) else None
        return None

    def url_of(self, path: Path, like: str) -> str | None:
        """Returns the URL of an absolute path in the folder that the URL `like` is in, or None if it is outside."""
        for host, _, root, folder in self._roots:
            if host == urls.split(like)[1] and path.is_relative_to(absolute(folder)):
                return root + quoted("/".join(path.relative_to(absolute(folder)).parts))
        return None

    def source_tree(self) -> "SourceTree | None":
        """Opens the run's source files, which must still be there, by the rules that the run used."""
        from link_harvest.retrieve.folder.source_tree import SourceTree

        header = self._run.header
        named = common_directory(map(absolute, header.start))
        return (
            SourceTree(absolute(header.repository), header.options.get("generator"), named)
            if header.repository
            else None
        )

    def page_id(self, url: str, document_id: int | None) -> int | None:
        """Returns the one document that stands for a page with several URLs, such as `/a/` and `/a/index.html`."""
        if document_id is None:
            return None
        original = self.seeded(url)
        if not self._roots and url.endswith(INDEX_FILES):
            original = next(queries.targets_with_key(self._run, url.rpartition("/")[0] + "/"), None)
        return (original and original.outcome.document_id) or document_id

    def seeded(self, url: str) -> Target | None:
        """Returns the target under which the file was read, of the many URLs at which a static host serves it."""
        for host, prefix, root, _ in self._roots:
            if host == urls.split(url)[1]:
                file_url = root + quoted(_path(url, "surrogateescape").removeprefix(prefix))
                directory, _, name = file_url.rpartition("/")
                others = (
                    [directory + "/"] if name == INDEX_FILES[0] else [file_url + (".html" if name else INDEX_FILES[1])]
                )
                for key in (file_url, *others):
                    for target in queries.targets_with_key(self._run, key):
                        if target.sources & SeedSource.FILE:
                            return target
        return None


def _path(url: str, errors: str = "replace") -> str:
    return unquote(urls.path(url), errors=errors)
