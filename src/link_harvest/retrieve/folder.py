"""A folder, answering as a static host would."""

import errno
import mimetypes
import os
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from link_harvest import urls
from link_harvest.retrieve.decompression import too_large
from link_harvest.retrieve.response import Request, Response

PLACEHOLDER_SITE = "https://site.invalid/"

_INDEX_FILES = ("index.html", "index.htm")
_PATH_SAFE = "/!$&'()*+,:;=@[]"
_HTML = "text/html"
_TYPES = {
    ".html": _HTML,
    ".htm": _HTML,
    ".xhtml": "application/xhtml+xml",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xml": "application/xml",
}


class Folder:
    def __init__(self, root: Path, site_url: str, max_bytes: int) -> None:
        self.root = root
        self.site_url = site_url  # ends in a slash
        self._origin = urls.origin(site_url)
        self._prefix = unquote(urls.path(site_url), errors="surrogateescape")
        self._max_bytes = max_bytes
        self._names_in = lru_cache(maxsize=4096)(_names_in)

    def serves(self, url: str) -> bool:
        """Whether the URL is on the site's host and port, by either scheme. Outside the site's path it gets a 404."""
        return urls.split(url)[1] == urls.split(self._origin)[1]

    def url_of(self, file: Path) -> str:
        return self.site_url + quote(file.relative_to(self.root).as_posix(), _PATH_SAFE, errors="surrogateescape")

    def locate(self, url: str) -> Path | None:
        """The file, or the directory named without its slash, that answers the URL."""
        names = self._segments(url)
        if names is None:
            return None
        *directories, last = names
        directory = self.root
        for name in directories:
            if name not in self._names_in(directory):
                return None
            directory /= name
        # Listings are compared, not paths, so that letter case counts on every file system.
        present = [
            directory / name
            for name in ((last, f"{last}.html") if last else _INDEX_FILES)
            if name in self._names_in(directory)
        ]
        file = next((path for path in present if path.is_file()), None)
        folder = next((path for path in present[:1] if last and path.is_dir()), None)
        return folder if folder and (not file or self._names_in(folder) & set(_INDEX_FILES)) else file

    def _segments(self, url: str) -> list[str] | None:
        """The decoded names below the root; the last is empty for a directory. None if they lead anywhere else."""
        names = [unquote(segment, errors="surrogateescape") for segment in urls.path(url).split("/")]
        if any(name in (".", "..") or "/" in name or "\\" in name or "\0" in name for name in names):
            return None
        path = "/".join(names)
        if not path.startswith(self._prefix):
            return None
        *directories, last = path.removeprefix(self._prefix).split("/")
        return [*filter(None, directories), last]

    def answer(self, request: Request) -> Response:
        url = request.url
        path = self.locate(url)
        is_bare_root = unquote(urls.path(url)) + "/" == self._prefix
        if is_bare_root or (path and path.is_dir()):
            address, question, query = url.partition("?")
            return Response(url, 301, location=f"{address}/{question}{query}")
        if path is None:
            return Response(url, 404)
        try:
            return self._read(request, path)
        except OSError as error:
            return Response(url, 403 if error.errno == errno.EACCES else 500, detail=error.strerror)

    def _read(self, request: Request, path: Path) -> Response:
        content_type = media_type_of(path)
        if not request.wants_body(content_type or ""):
            return Response(request.url, 200, content_type)
        with path.open("rb") as file:
            if request.head_bytes is None and os.fstat(file.fileno()).st_size > self._max_bytes:
                return Response(
                    request.url, 200, content_type, error="too-large", detail=str(too_large(self._max_bytes))
                )
            return Response(request.url, 200, content_type, body=file.read(request.head_bytes))


def media_type_of(path: Path) -> str | None:
    """By the file's ending; None if it has none, so that the content decides."""
    suffix = path.suffix.lower()
    return (_TYPES.get(suffix) or _standard_types().get(suffix, "application/octet-stream")) if suffix else None


@cache
def _standard_types() -> dict[str, str]:
    # Python's own table, without the machine's mime.types or registry, which would make output differ by machine.
    return mimetypes.MimeTypes().types_map[True]


def _names_in(directory: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(directory))  # noqa: PTH208 (no Path objects for a directory of 100,000 files)
    except OSError:
        return frozenset()
