"""Classifies links by how they are written, without their destinations' responses."""

from functools import lru_cache

from link_harvest import urls
from link_harvest.model.records import Occurrence

_LOADED_TYPES = frozenset({"image", "video", "audio", "media", "css", "js", "icon", "frame", "font"})
_NOWHERE = "https://nowhere.invalid/"


@lru_cache(maxsize=1000)
def names_host(raw_href: str) -> bool:
    return not (urls.resolve(raw_href, _NOWHERE) or "").startswith(_NOWHERE)


def is_loaded(occurrence: Occurrence) -> bool:
    """Whether a browser fetches it to show the page. A preview image, or one in JSON-LD, is only named."""
    is_named = occurrence.element == "meta" or (occurrence.element == "script" and occurrence.type == "image")
    return occurrence.type in _LOADED_TYPES and not is_named
