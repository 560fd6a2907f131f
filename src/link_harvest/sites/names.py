"""Gives a file's name its URL and its media type."""

import mimetypes
from functools import cache
from pathlib import Path
from urllib.parse import quote

from link_harvest import formats

PLACEHOLDER_SITE = "https://site.invalid/"
# A URL with one of these as its query stands for a file that exists, but that a link to it does not reach.
ABOVE_ROOT = "above-root"
NOT_PUBLISHED = "not-published"
UNKNOWN_TYPE = "application/octet-stream"
_EXTENSIONS_WITHOUT_TYPE = (".yml", ".yaml", ".toml")
_PATH_SAFE = "/!$&'()*+,:;=@[]"
_TYPES = {
    **{extension: row.media_types[0] for row in formats.INPUT_FORMATS.values() for extension in row.extensions},
    ".xhtml": "application/xhtml+xml",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xml": "application/xml",
}


def quoted(path: str) -> str:
    return quote(path, _PATH_SAFE, errors="surrogateescape")


def media_type_of(path: Path) -> str | None:
    """Returns the media type for the file's extension; None if it has none, so that the content decides."""
    suffix = path.suffix.lower()
    if suffix == ".inc" and (name := formats.format_by_extension(path.name)):
        return formats.INPUT_FORMATS[name].media_types[0]
    return (_TYPES.get(suffix) or _standard_types().get(suffix, UNKNOWN_TYPE)) if suffix else None


def has_file_extension(name: str) -> bool:
    """Whether a name ends as a file's does, which `package.Class` does not."""
    return name.lower().endswith(_EXTENSIONS_WITHOUT_TYPE) or media_type_of(Path(name)) not in (None, UNKNOWN_TYPE)


@cache
def _standard_types() -> dict[str, str]:
    # Python's own table, without the machine's mime.types or registry, which would make output differ by machine.
    return mimetypes.MimeTypes().types_map[True]
