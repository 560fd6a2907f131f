"""Reads the links to headings in an app whose routes take up the fragment, such as `#/guide?id=install`."""

from collections import Counter
from urllib.parse import unquote

from turbohtml import Document

from link_harvest import urls
from link_harvest.model.documents import PageFacts
from link_harvest.page.layout.boxes import HEADINGS
from link_harvest.patterns import lazy_pattern

_HEADING = ", ".join(sorted(HEADINGS))
_ROUTE_WITH_NAME = lazy_pattern(r"(#!?/[^?#]*)(\?[\w-]+=|#)([^&#]+)")


def find_heading_route(tree: Document) -> tuple[str, str] | None:
    """Returns the route by which a page names its headings, and what joins their ids to it.

    One link is enough only in the heading itself, since the link to a tab may name the open tab's heading too.
    """
    links = tree.select("a[href*='#/'], a[href*='#!/']")
    headings = {heading.attr("id"): heading for heading in tree.select(_HEADING)} if links else {}
    weights: dict[tuple[str, str, str], int] = {}
    for link in links:
        found = _ROUTE_WITH_NAME.fullmatch(urls.hash_route(link.attr("href") or ""))
        if found and (heading := headings.get(unquote(found[3]))) is not None:
            key = found[1], found[2], found[3]
            weights[key] = max(weights.get(key, 0), 2 if link.closest(_HEADING) == heading else 1)
    totals: Counter[tuple[str, str]] = Counter()
    for (route, joint, _), weight in weights.items():
        totals[route, joint] += weight
    return next((route for route, total in totals.most_common(1) if total > 1), None)


def heading_joint(url: str, facts: PageFacts) -> str | None:
    """Returns what the app of the page at `url` puts between a route and a heading's id, if the page shows that."""
    if facts.fragment_hints.heading_route is None:
        return None
    route, joint = facts.fragment_hints.heading_route
    own = urls.hash_route(split_heading(url, joint)[0])
    # A list's headings may link to their items in the same way, but then on another route.
    return joint if own.strip("#!/") == route.strip("#!/") else None


def split_heading(url: str, joint: str | None) -> tuple[str, str]:
    """Returns a URL less the heading that its route names, and that heading's id."""
    route = urls.hash_route(url)
    found = _ROUTE_WITH_NAME.fullmatch(route) if joint else None
    return (url.removesuffix(route) + found[1], found[3]) if found and found[2] == joint else (url, "")
