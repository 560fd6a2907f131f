"""Parses `srcset` and `Refresh` values as the HTML standard does."""

import re
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern

_SPACE = "\t\n\f\r "
_CANDIDATE_URL = lazy_pattern(f"[{_SPACE},]*([^{_SPACE}]*)")
_DESCRIPTORS = lazy_pattern(r"(?:[^,(]+|\([^)]*\)?)*+")
_DELAY = lazy_pattern(f"[{_SPACE}]*(?=[0-9.])([0-9]*)[0-9.]*(?=[;,{_SPACE}])[{_SPACE}]*[;,]?[{_SPACE}]*")
_URL_PREFIX = lazy_pattern(f"url[{_SPACE}]*=[{_SPACE}]*", re.IGNORECASE)


class Refresh(NamedTuple):
    """The target of a `Refresh` value."""

    url: str
    seconds: float


def srcset_urls(value: str) -> list[str]:
    """Returns each candidate's URL. A URL ends at white space, so it may hold commas, as a `data:` URL does."""
    found = []
    at = 0
    while (candidate := _CANDIDATE_URL.match(value, at)) and (url := candidate[1]):
        found.append(url.rstrip(","))
        at = candidate.end()
        if not url.endswith(",") and (descriptors := _DESCRIPTORS.match(value, at)):
            at = descriptors.end()
    return found


def parse_refresh(content: str) -> Refresh | None:
    """Parses a `Refresh` header or `<meta>` element. Returns None if it only reloads the page, or is invalid."""
    delay = _DELAY.match(content)
    if not delay:
        return None
    prefix = _URL_PREFIX.match(content, delay.end())
    url = content[(prefix or delay).end() :]
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    url = url.strip(_SPACE)
    return Refresh(url, float(delay[1] or 0)) if url else None
