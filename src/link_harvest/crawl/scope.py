"""Decides, from a URL alone, whether it is the site's, whether to request it and whether to read it."""

import re
from collections.abc import Container

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.crawl.plan import Plan
from link_harvest.model.outcomes import SkipReason
from link_harvest.model.sites import Site
from link_harvest.retrieve.actions import is_action
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.redirects import is_trap
from link_harvest.store.frontier import Placement


def _start_directories(site: Site) -> tuple[str, ...]:
    return urls.path(site.root), *(urls.path(url).rpartition("/")[0] + "/" for url in site.landings)


class Scope:
    """Applies a plan's rules to URLs. Until `site` is set, whatever the start URLs lead to is in scope."""

    def __init__(self, plan: Plan, credentials: Credentials) -> None:
        self.is_signed_in = credentials.sign_in_to
        self.skips_marked_actions = credentials.are_any and not plan.options["follow_actions"]
        self.site: Site | None = None
        self.kept: Container[str] = ()  # the keys of a resumed run's pages, which a new --exclude does not drop
        self._plan = plan
        self._max_depth: int | None = plan.option("max_depth")
        self._include = [re.compile(pattern) for pattern in plan.options["include"]]
        self._exclude = [re.compile(pattern) for pattern in plan.options["exclude"]]
        self._only = frozenset(plan.files) if plan.extent == "files" else None
        self._also_only = plan.also_only and {self.key(urls.without_credentials(url)) for url in plan.also_only}
        self._has_aliases = bool(plan.option("alias"))
        self.part = plan.starts.site.part

    def contains(self, url: str) -> bool:
        return self.site is None or site_contains(self.site, url) or not self.part(url).is_browsed

    def key(self, url: str) -> str:
        """A page's key: its fetch key and, where a page was rendered, its route."""
        return urls.fetch_key(url, self._plan.options["drop_param"])[0] + urls.hash_route(url)

    def key_of_link(self, written: str) -> str:
        """Gives the key that `place` would. Nearly all URLs are their own."""
        is_plain = not (self._has_aliases or "?" in written or ";" in written or "@" in written)
        return written if is_plain else self.key(urls.without_credentials(self.unaliased(written)))

    def shown(self, url: str) -> str:
        return urls.display_form(url, keep_trailing_slash=self._plan.option("keep_trailing_slash"))

    def unaliased(self, url: str) -> str:
        if self.site and self._has_aliases and urls.host_matches(url, self._plan.option("alias")):
            return urls.origin(self.site.root) + urls.split(url)[2]
        return url

    def place(self, written: str, outside: bool = False, *, wanted: bool = False) -> Placement:
        """Applies the rules. `outside`: on a folder's host but not in it. `wanted`: requested on any host."""
        url = urls.without_credentials(written if wanted else self.unaliased(written))
        in_scope = not outside and self.contains(url)
        reachable = in_scope or wanted or (not outside and self._is_also_wanted(url))
        return Placement(self.key(url), url, self.shown(url), in_scope, self.refusal(url) if reachable else "external")

    def _is_also_wanted(self, url: str) -> bool:
        is_chosen = self._also_only is None or self.key(url) in self._also_only
        return is_chosen and urls.host_matches(url, self._plan.also_hosts)

    def refusal(self, url: str) -> SkipReason | None:
        """Why a URL is never requested, whether a link or a redirect leads to it."""
        if is_trap(url):
            return "trap"
        if self._is_start(url):
            return None
        if any(pattern.search(url) for pattern in self._exclude) and self.key(url) not in self.kept:
            return "excluded"
        may_act = self.part(url).is_remote and not self._plan.options["follow_actions"]
        return "action" if may_act and is_action(url, signed_in=self.is_signed_in(url)) else None

    def is_excluded(self, url: str) -> bool:
        return self.refusal(url) == "excluded"

    def wants_page(self, url: str) -> bool:
        """Whether a page at this URL belongs in the run, however deep it lies."""
        if self.site is None or self._is_start(url):
            return True
        if not self.contains(url):
            return False
        if self._only is not None:
            return urls.without_fragment(url) in self._only
        return self.under_start(url) and (not self._include or any(pattern.search(url) for pattern in self._include))

    def under_start(self, url: str) -> bool:
        return not (self._plan.extent == "directory" and self.site) or urls.path(url).startswith(
            _start_directories(self.site)
        )

    def within_depth(self, depth: int) -> bool:
        return self._max_depth is None or depth <= self._max_depth

    def _is_start(self, url: str) -> bool:
        return self.site is None or urls.without_fragment(url) in self.site.start_hops
