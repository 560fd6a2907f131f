"""Finds the URLs in an import map, in JSON-LD and in a web app manifest."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

from link_harvest.model.records import LinkType
from link_harvest.page.text import well_formed
from link_harvest.patterns import lazy_pattern

_Urls = Iterator[tuple[Any, LinkType]]

_STRING = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"')
_decode = json.JSONDecoder(strict=False).decode  # search engines accept line breaks in strings


def json_urls(text: str, select: Callable[[Any], _Urls]) -> list[tuple[str, LinkType, int]]:
    """Returns each URL that `select` finds, with its type and line. Raises ValueError if the text is not JSON."""
    try:
        found = [(url, kind) for url, kind in select(_decode(text)) if isinstance(url, str) and url.strip()]
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    lines = _lines_of_strings(text, {url for url, _ in found}) if found else {}
    return sorted(((well_formed(url), kind, lines[url].popleft()) for url, kind in found), key=lambda each: each[2])


def import_map_urls(data: Any) -> _Urls:
    """A value that ends in a slash is a prefix of many modules' URLs, and is itself no file."""
    for mapping in (_object(data).get("imports"), *_object(_object(data).get("scopes")).values()):
        yield from ((url, "js") for url in _object(mapping).values() if isinstance(url, str) and not url.endswith("/"))


def json_ld_urls(data: Any, is_image: bool = False) -> _Urls:
    """Yields each `logo` and `image`, and the file of each `ImageObject`, to which they may refer by `@id`."""
    if isinstance(data, list):
        for item in data:
            yield from json_ld_urls(item, is_image)
    elif isinstance(data, dict):
        if is_image or data.get("@type") == "ImageObject":
            yield from json_ld_urls(data.get("contentUrl") or data.get("url"), is_image=True)
        for key, value in data.items():
            if key in ("logo", "image") or (
                key not in ("@context", "contentUrl", "url") and not isinstance(value, str)
            ):
                yield from json_ld_urls(value, key in ("logo", "image"))
    elif is_image and isinstance(data, str) and not data.startswith("#"):
        yield data, "image"


def manifest_urls(data: Any) -> _Urls:
    manifest = _object(data)
    yield manifest.get("start_url"), "meta"
    for owner in (manifest, *_objects(manifest.get("shortcuts"))):
        yield from ((icon.get("src"), "icon") for icon in _objects(owner.get("icons")))
        if owner is not manifest:
            yield owner.get("url"), "meta"
    yield from ((screenshot.get("src"), "image") for screenshot in _objects(manifest.get("screenshots")))


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return list(map(_object, value)) if isinstance(value, list) else []


def _lines_of_strings(text: str, wanted: set[str]) -> dict[str, deque[int]]:
    """The decoder gives no positions. In valid JSON, every quote outside a string begins one."""
    lines: dict[str, deque[int]] = defaultdict(deque)
    line, counted = 1, 0
    for literal in _STRING.finditer(text):
        if (value := _decode(literal[0]) if "\\" in literal[0] else literal[0][1:-1]) in wanted:
            line += text.count("\n", counted, literal.start())
            counted = literal.start()
            lines[value].append(line)
    return lines
