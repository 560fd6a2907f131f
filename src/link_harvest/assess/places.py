"""Tells from a URL alone whether it is the site's, its home page or its error page."""

import re

from link_harvest import urls
from link_harvest.formats import SERVER_PAGE_EXTENSION
from link_harvest.model.sites import Site
from link_harvest.patterns import lazy_pattern

_NOT_FOUND_NAME = r"404|410|4[0x]x|(?:page-?)?not[-_]?found|error"
_PAGE_END = r"(?:\.(?:x?html?|php|aspx?)|/|/index\.html?)?$"
NOT_FOUND_PAGE = lazy_pattern(rf"/_?(?:{_NOT_FOUND_NAME}){_PAGE_END}", re.IGNORECASE)
ERROR_PAGE = lazy_pattern(rf"/_?(?:{_NOT_FOUND_NAME}|[45]\d[\dx]|offline){_PAGE_END}", re.IGNORECASE)
_WEB_PORTS = frozenset({80, 443})


_HOME_NAME = lazy_pattern(
    rf"(?:^|(?<=/))(?:index|default|home)(?:\.(?:[sx]?html?|{SERVER_PAGE_EXTENSION}|md))?/?$", re.IGNORECASE
)
_LANGUAGE_OR_FIRST_PAGE = lazy_pattern(r"(?:[a-z]{2}(?:[-_][a-zA-Z]{2,4})?|page/1)/?")


def site_contains(site: Site, url: str) -> bool:
    host, port = urls.host_and_port(url)
    return host == site.host and (port in site.ports or (port in _WEB_PORTS and not _WEB_PORTS.isdisjoint(site.ports)))


def is_home(url: str, site: Site) -> bool:
    """Whether the URL names the top of its host or of the site, or where a start at the top landed."""
    path = _HOME_NAME.sub("", urls.path(url))
    if urls.hash_route(url).strip("#!/"):
        return False
    return path == "/" or (site_contains(site, url) and path.rstrip("/") in _homes(site))


def may_mean_home(url: str, site: Site) -> bool:
    """As `is_home`, but also for the top of a language and the first page of a pager, which sites send home."""
    return is_home(url, site) or _LANGUAGE_OR_FIRST_PAGE.fullmatch(urls.path(url)[1:]) is not None


def _homes(site: Site) -> list[str]:
    root = urls.path(site.root)
    started_at_top = site.landings and site.start_hops and urls.path(site.start_hops[0]) in (root, "/")
    paths = [root, _HOME_NAME.sub("", urls.path(site.landings[0]))] if started_at_top else [root]
    return [path.rstrip("/") for path in paths]


def leads_home(url: str, final: str, site: Site | None) -> bool:
    """A short link that leads to another site's home page does what it was made for."""
    site = site or site_at(url)
    if may_mean_home(url, site) or "?" in final or not is_home(final, site):
        return False
    return urls.hostname(url).removeprefix("www.") == urls.hostname(final).removeprefix("www.")


def site_at(url: str) -> Site:
    """Returns a stand-in for a site of which only one URL is known."""
    return Site(domain="", host="", ports=[], root=urls.origin(url) + "/")


def has_moved(url: str, final: str) -> bool:
    """A slash, https or `www.` is no move."""
    return (
        urls.path(url).rstrip("/") != urls.path(final).rstrip("/")
        or urls.hash_route(url) != urls.hash_route(final)
        or (urls.split(url)[1].removeprefix("www.") != urls.split(final)[1].removeprefix("www."))
    )
