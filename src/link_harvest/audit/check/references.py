"""Classifies links by how they are written, without their destinations' responses."""

import re
from collections.abc import Sequence
from pathlib import Path

from link_harvest import formats, urls
from link_harvest.model.records import Occurrence
from link_harvest.retrieve.folder.site import UNKNOWN_TYPE, media_type_of

_LOADED_TYPES = frozenset({"image", "video", "audio", "media", "css", "js", "icon", "frame", "font"})
_NOWHERE = "https://nowhere.invalid/"
_PLACEHOLDER = re.compile(r"\{\{|\{%|<%|<\?|\$\{|%7B%7B|%7B%25|\$%7B|^%[A-Z_]+%|^\{")
_BUNDLER_ROOTS = ("@", "~")  # `@site/logo.png`, `~/assets/logo.png`
_EXTENSIONS_WITHOUT_TYPE = (".rst", ".ipynb", ".yml", ".yaml", ".toml")  # which have no media type
# From a README, `../../issues` leaves the files for the repository's other pages.
_CODE_HOST_PAGE = re.compile(
    r"(?:\./)?(?:\.\./){2,}(?:-/)?(?:issues|pulls?|merge_requests|wikis?|releases|actions|discussions|commits?|compare"
    r"|blob|tree|raw|tags|branches|labels|milestones?|projects|security|graphs|contributors|fork|archive)(?:[/?#]|$)"
)


def names_host(raw_href: str) -> bool:
    return not (urls.resolve(raw_href, _NOWHERE) or "").startswith(_NOWHERE)


def is_loaded(occurrence: Occurrence) -> bool:
    """Whether a browser fetches it to show the page. A preview image is only named."""
    return occurrence.type in _LOADED_TYPES and occurrence.element != "meta"


def means_no_file(link: Occurrence, source_url: str, generated: Sequence[str]) -> bool:
    """Whether a link in a repository is not meant for its files, so that their lacking it says nothing.

    `generated` are the URLs of the folders that a documentation generator builds from.
    """
    raw, url = link.raw_href, link.resolved_url
    if _PLACEHOLDER.search(raw) or _CODE_HOST_PAGE.match(raw):
        return True
    path = urls.path(source_url).lower()
    if raw.startswith("/") and path.count("/") > 1 and not path.endswith(formats.SOURCE_EXTENSIONS):
        return True  # an HTML file deep in a repository is served from some root that we do not know
    home = next((folder for folder in generated if source_url.startswith(folder)), None)
    if url is None or raw.startswith("#") or not (home or path.endswith(formats.MDX)):
        return False
    # The generator resolves these against the site that it builds: URLs of its pages, labels, and its root.
    name = urls.path(url).rpartition("/")[2]
    is_from_root = raw.startswith(_BUNDLER_ROOTS) or (raw.startswith("/") and not (home and url.startswith(home)))
    is_label = "." not in name or ("/" not in raw and not _has_file_extension(name))  # `setup`, `package.Class`
    return is_label or name.endswith(".html") or is_from_root


def _has_file_extension(name: str) -> bool:
    return name.lower().endswith(_EXTENSIONS_WITHOUT_TYPE) or media_type_of(Path(name)) != UNKNOWN_TYPE
