"""Groups a page's records by the URL that they name."""

import re

import msgspec

from link_harvest import urls
from link_harvest.model.documents import Survey
from link_harvest.model.records import Occurrence
from link_harvest.patterns import lazy_pattern
from link_harvest.store.facts import Edge

_NAMES_ITS_HOST = lazy_pattern(r"\s*(?:[a-z]+:)?[/\\]{2}", re.IGNORECASE)
_encode = msgspec.json.Encoder().encode


def edges_of(occurrences: list[Occurrence], keep_routes: bool, folder_url: str | None) -> list[Edge]:
    has_outside = folder_url is not None and urls.path(folder_url) != "/"
    inside: dict[str, list[tuple[int, str | None]]] = {}
    outside: dict[str, list[tuple[int, str | None]]] = {}
    for index, occurrence in enumerate(occurrences):
        resolved = occurrence.resolved_url
        if resolved is None:
            continue
        url = resolved.partition("#")[0]
        if keep_routes:
            url += urls.hash_route(resolved)
        group = outside if has_outside and folder_url and _leaves(folder_url, url, occurrence.raw_href) else inside
        place = index, occurrence.anchor if occurrence.type == "link" else None
        if url in group:
            group[url].append(place)
        else:
            group[url] = [place]
    return [
        Edge(url, group is outside, sum([anchor is not None for _, anchor in places]), _encode(places))
        for group in (inside, outside)
        for url, places in group.items()
    ]


def edges_of_survey(survey: Survey, folder_url: str | None) -> list[Edge] | None:
    """Returns edges without places, or None if a link leaves the folder, which takes records to tell apart."""
    if (
        folder_url
        and urls.path(folder_url) != "/"
        and any(_leaves(folder_url, url, href) for href, url in survey.named_in_full)
    ):
        return None
    return [Edge(url, False, count, b"[]") for url, count in survey.links.items()]


def _leaves(folder_url: str, url: str, raw_href: str) -> bool:
    """Says whether a link names the folder's host and another path, and so means a neighbouring site."""
    return (
        _NAMES_ITS_HOST.match(raw_href) is not None
        and urls.split(url)[1] == urls.split(folder_url)[1]
        and not (urls.path(url) + "/").startswith(urls.path(folder_url))
    )
