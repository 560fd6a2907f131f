"""docsify takes options from a link's title, and a path in an `href` that starts with `#/`."""

import re
from collections.abc import Iterator

from link_harvest.page.sources.conversion import role_href
from link_harvest.page.sources.passages import Edit
from link_harvest.patterns import lazy_pattern

_OPTION = lazy_pattern(r"(?<!\S):([\w-]++)(?!:)=?([\w%-]*)")
_ROUTE_ATTRIBUTE = lazy_pattern(rb"""\shref=["']?((?:\.?/)?#)(?=/)""")
_ROUTE = lazy_pattern(r"(?:\.?/)?#(?=/)")
_MARKDOWN = lazy_pattern(r"\.(?:md|markdown)", re.IGNORECASE)


def with_options(href: str, title: str) -> str | None:
    """Returns None for a link that is switched off."""
    options = dict(_OPTION.findall(title.strip("'\"")))
    if "disabled" in options:
        return None
    if "include" in options:
        is_text = options["type"] == "markdown" if "type" in options else _MARKDOWN.search(href)
        return role_href("listing" if not is_text else "excerpt" if "fragment" in options else "include", href)
    if "ignore" not in options or ":" in href or href.startswith("//"):
        return href
    route = _ROUTE.match(href)
    return role_href("route", href[route.end() :]) if route else role_href("download", href)


def routes_in_html(data: bytes) -> Iterator[Edit]:
    return ((*found.span(1), role_href("route", "").encode()) for found in _ROUTE_ATTRIBUTE.finditer(data))
