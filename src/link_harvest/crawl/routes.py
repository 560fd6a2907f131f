"""Hash routes that name a part of a page, and not a page."""

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.store.facts import Edge, PackedPage


def without_heading_routes(page: PackedPage) -> PackedPage:
    """docsify's routes take up the fragment, so it writes a heading as `#/page?id=heading`. That is no other page."""
    if not any("docsify" in script for script in page.facts.scripts):
        return page
    merged: dict[tuple[str, bool], list[Edge]] = {}
    for edge in page.edges:
        route = urls.hash_route(edge.url)
        url = edge.url.removesuffix(route) + route.partition("?id=")[0]
        merged.setdefault((url, edge.outside), []).append(edge)
    edges = [
        Edge(url, outside, sum(edge.links for edge in same), _joined_places(same))
        for (url, outside), same in merged.items()
    ]
    return replace(page, edges=edges)


def _joined_places(edges: list[Edge]) -> bytes:
    return msgspec.json.encode(sorted(place for edge in edges for place in msgspec.json.decode(edge.places)))
