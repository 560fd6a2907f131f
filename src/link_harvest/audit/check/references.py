"""Classifies links by how they are written, without their destinations' responses."""

from functools import lru_cache

from link_harvest import urls
from link_harvest.model.records import FILE_TYPES, Occurrence
from link_harvest.store.facts import StoredDocument

_LOADED_TYPES = frozenset({"image", "video", "audio", "media", "css", "js", "icon", "frame", "font"})
_SHOW_PAGES_TOO = ("object", "embed")
_NOWHERE = "https://nowhere.invalid/"


@lru_cache(maxsize=1000)
def names_host(raw_href: str) -> bool:
    return not (urls.resolve(raw_href, _NOWHERE) or "").startswith(_NOWHERE)


def is_loaded(occurrence: Occurrence) -> bool:
    """Whether a browser fetches it to show the page. A preview image, or one in JSON-LD, is only named."""
    is_named = occurrence.element == "meta" or (occurrence.element == "script" and occurrence.type == "image")
    return occurrence.type in _LOADED_TYPES and not is_named


def needs_file(occurrence: Occurrence, page: StoredDocument) -> bool:
    """Whether a browser loads it as an image, a stylesheet, a script or a font, for which a web page is of no use."""
    if occurrence.type not in FILE_TYPES or occurrence.element in _SHOW_PAGES_TOO or not is_loaded(occurrence):
        return False
    url, mark, _ = (occurrence.resolved_url or "").partition("#")
    is_own_part = mark and url == page.url  # such as an inline SVG's symbol, or `#` for no icon
    # Where a code host shows a source file, it takes the image from a file's page.
    return not (is_own_part or (page.facts.source and "/blob/" in url))
