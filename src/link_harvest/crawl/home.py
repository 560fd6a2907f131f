"""Telling a site's home page by its address."""

import re

from link_harvest import urls
from link_harvest.crawl.scope import site_contains
from link_harvest.store.facts import Site

_HOME_NAME = re.compile(r"(?:^|(?<=/))(?:index|default|home)(?:\.[a-z]{3,5})?/?$", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2,4})?/?")


def is_home(url: str, site: Site) -> bool:
    """Whether the URL names the top of its host or of the site, or where a start at the top landed."""
    path = _HOME_NAME.sub("", urls.path(url))
    if urls.hash_route(url).strip("#!/"):
        return False
    return path == "/" or (site_contains(site, url) and path.rstrip("/") in _homes(site))


def may_mean_home(url: str, site: Site) -> bool:
    """As `is_home`, but also for the top of a language, which one-language sites send home."""
    return is_home(url, site) or _LANGUAGE.fullmatch(urls.path(url)[1:]) is not None


def _homes(site: Site) -> list[str]:
    root = urls.path(site.root)
    started_at_top = site.landings and site.start_hops and urls.path(site.start_hops[0]) in (root, "/")
    paths = [root, _HOME_NAME.sub("", urls.path(site.landings[0]))] if started_at_top else [root]
    return [path.rstrip("/") for path in paths]
