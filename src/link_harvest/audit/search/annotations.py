"""Judges the URLs that a site offers for indexing: in canonical links, in `hreflang` and in its sitemap."""

from collections.abc import Iterator
from urllib.parse import quote

from link_harvest import urls
from link_harvest.audit.search.languages import code_fault
from link_harvest.audit.search.site import Arrival, AuditedSite, AuditFault, Spot
from link_harvest.store import queries
from link_harvest.store.facts import SeedSource, StoredDocument

_LONGEST_LOOP = 20


def canonical_faults(site: AuditedSite) -> Iterator[AuditFault]:
    for page in site.open:
        named = site.profile(page).canonicals
        if len(distinct := dict.fromkeys(map(urls.without_fragment, named))) > 1:
            message = f"It names several canonical URLs: {', '.join(map(site.short, distinct))}."
            for url in named:
                yield AuditFault("bad-canonical", page.url, message, _spot(site, page, url), "several")
        elif named and (arrival := site.arrival(named[0])) and arrival.obstacle:
            spot = _spot(site, page, named[0])
            if loop := _loop(site, arrival):
                message = f"The canonical URLs form a loop: {' > '.join(map(site.short, [*loop, loop[0]]))}."
                yield AuditFault("bad-canonical", loop[0], message, spot, "loop")
            else:
                yield site.fault_at(arrival, "bad-canonical", "It is named as canonical", spot)


def _loop(site: AuditedSite, arrival: Arrival | None) -> list[str]:
    """Returns the URLs of the loop that canonical links lead into, the same wherever it is entered."""
    seen: dict[str, None] = {}
    while arrival and arrival.obstacle == "canonical" and arrival.onward and len(seen) < _LONGEST_LOOP:
        if arrival.url in seen:
            loop = list(seen)[list(seen).index(arrival.url) :]
            first = loop.index(min(loop))
            return loop[first:] + loop[:first]
        seen[arrival.url] = None
        arrival = site.arrival(arrival.onward)
    return []


def hreflang_faults(site: AuditedSite) -> Iterator[AuditFault]:
    """Google reads the annotations of a page that it indexes, and only those that are returned."""
    for page in site.indexable:
        for code, url in site.profile(page).alternates:
            if why := code_fault(code):
                message = f'Google ignores the code "{code}": {why}.'
                name = f"{site.root}#hreflang={quote(code)}"
                yield AuditFault("bad-hreflang", name, message, _spot(site, page, url, code))
            elif (arrival := site.arrival(url)) is None:
                continue
            elif arrival.obstacle:
                # The page for all other languages may be one that sends each visitor on.
                if (code, arrival.obstacle) != ("x-default", "redirect"):
                    spot = _spot(site, page, url, code)
                    yield site.fault_at(arrival, "bad-hreflang", "An hreflang names it", spot)
            elif (other := arrival.page) and other.id in site.pages and not _names(site, other, page):
                spot = _spot(site, page, url, code)
                if _names(site, other, other) and not _names(site, page, page):  # it has a copy of the other's links
                    message = "Its hreflang links leave out the page itself, and the others do not lead back to it."
                    yield AuditFault("bad-hreflang", page.url, message, spot, "no-self")
                else:
                    message = f"It has no hreflang that leads back to {site.short(page.url)}."
                    yield AuditFault("bad-hreflang", arrival.url, message, spot, "no-return")


def _names(site: AuditedSite, page: StoredDocument, other: StoredDocument) -> bool:
    return any(site.index.is_same_page(url, other.url) for url in site.translations(page))


def sitemap_faults(site: AuditedSite) -> Iterator[AuditFault]:
    for target in queries.seeds(site.run, SeedSource.SITEMAP):
        if (arrival := site.arrival(target.url, True)) and arrival.obstacle:
            is_its_own = arrival.page and not target.outcome.redirects
            spot = Spot(arrival.page if arrival.page and is_its_own else target.url)
            yield site.fault_at(arrival, "bad-sitemap-entry", "The sitemap lists it", spot)


def _spot(site: AuditedSite, page: StoredDocument, url: str, code: str | None = None) -> Spot:
    """Finds the `link` element of a canonical URL, or of a language. One in a header has only its page."""
    for position, link in enumerate(site.references(page.id)):
        is_it = link.hreflang == code if code is not None else "canonical" in link.rel
        if link.element == "link" and link.resolved_url == url and is_it:
            return Spot(page, position, link.line)
    return Spot(page)
