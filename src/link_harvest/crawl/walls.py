"""Notices when the site stops being the site: a sign-in wall, maintenance or a block gives many URLs one response.

Alike responses are only a suspicion, since sites have duplicates and private corners. The proof is that a page
which was good earlier in the run now gives that response too.
"""

import time
from collections.abc import Awaitable, Callable, Hashable
from http import HTTPStatus
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.breaker import is_server_failure
from link_harvest.crawl.rendering import FinalPage
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME, blocks_of
from link_harvest.crawl.visitor import Hop, Visit
from link_harvest.model.coverage import GapCause
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts
from link_harvest.model.outcomes import Redirect
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.store.facts import PackedPage, SeedSource, Target
from link_harvest.store.unknown import UNCONFIRMED, UnknownResults

# How many alike responses in a row are checked at once. After a false alarm it takes more, up to the second number.
_MANY = 8
_MAX_BETWEEN_CHECKS = 512
_FEW = 3
_ALWAYS_RENDERED = ("shell", "requested")
_PERMANENT = (301, 308)
_GONE = (404, 410)
_SIGN_IN_STATUSES = (401, 407)


class Observation(msgspec.Struct, frozen=True):
    """What a URL gave, after its redirects."""

    url: str
    redirects: tuple[Redirect, ...]
    hop: Hop
    rendered: bool = False

    @classmethod
    def of(cls, url: str, visit: Visit, final: FinalPage | None = None) -> "Observation":
        """Takes what a browser built only where the HTML alone shows nothing, since samples are not repeatable."""
        if final and final.reason in _ALWAYS_RENDERED:
            hop = replace(final.hop, sent_at=visit.last.sent_at)
            return cls(url, visit.chain.redirects + final.redirects, hop, rendered=True)
        return cls(url, visit.chain.redirects, visit.last)


# Requests a URL afresh, given its depth, whether to render it, and the number of retries.
Observe = Callable[[str, int, bool, int | None], Awaitable[Observation]]


class _Symptom(msgspec.Struct, frozen=True):
    """A response, reduced to what a wall would repeat."""

    key: tuple[Hashable, ...]
    cause: GapCause = "wall"
    at_end: int = _MANY  # how many in a row, at the end of the run, are worth a check
    is_evident: bool = False  # it is a sign-in or a challenge by itself, so that only its extent is in doubt


class _Group(msgspec.Struct):
    """The URLs that gave one symptom and are not yet cleared."""

    symptom: _Symptom
    first_key: str
    target_ids: list[int] = []
    example: Target | None = None
    example_went_to: str | None = None
    example_rendered: bool = False
    has_start: bool = False
    in_a_row: int = 0
    pages_before: int = 0  # the distinct pages that had been committed when it last grew
    updated: float = 0

    @property
    def is_suspect(self) -> bool:
        return len(self.target_ids) > 1 or self.symptom.at_end == 1 or self.symptom.cause == "sign-in"


class WallDetector:
    """Is shown the site's responses in commit order, and says when they are due for a check."""

    def __init__(self, scope: Scope, unknown: UnknownResults, observe: Observe, has_credentials: bool) -> None:
        self._scope = scope
        self._unknown = unknown
        self._observe = observe
        self._has_credentials = has_credentials
        self._groups: dict[Hashable, _Group] = {}  # the least recently grown first
        self._evident: dict[Hashable, _Group] = {}  # good pages do not clear these: a site may be partly public
        self._thresholds: dict[Hashable, int] = {}
        self._wall_pages: dict[str, _Symptom] = {}  # by URL, as later redirects there come without the page
        self._due: _Group | None = None
        self._distinct_pages = 0
        self._start_title: str | None = None
        self._start_is_sign_in = False

    @property
    def is_check_due(self) -> bool:
        return self._due is not None

    def add(self, target: Target, seen: Observation) -> GapCause | None:
        """Returns the cause with which the result is to be stored, if it is unknown or in doubt."""
        page, is_start = seen.hop.page, bool(target.sources & SeedSource.START)
        if is_start and page:
            self._start_title = page.facts.title
            if page.facts.wall == "sign-in":
                self._start_is_sign_in = True
                return "sign-in"
        symptom = self._symptom(seen)
        if symptom is None:
            return None
        if self._start_is_sign_in and symptom.cause == "sign-in":
            return "sign-in"
        groups = self._evident if symptom.is_evident else self._groups
        group = groups.pop(symptom.key, None)
        if group is None:
            group = _Group(symptom, target.key)
            if page and not symptom.is_evident and symptom.cause != "sign-in":
                self._distinct_pages += 1
                self._clear_older_than(seen.hop.sent_at)
        groups[symptom.key] = group
        was_suspect = group.is_suspect
        group.target_ids.append(target.id)
        group.in_a_row = group.in_a_row + 1 if group.pages_before == self._distinct_pages else 1
        group.pages_before, group.updated = self._distinct_pages, time.monotonic()
        group.example, group.example_went_to, group.example_rendered = target, self._moved_to(seen), seen.rendered
        group.has_start |= is_start
        if group.is_suspect and not was_suspect:
            self._unknown.mark(group.target_ids[:-1], UNCONFIRMED)
        if (len(group.target_ids) if symptom.is_evident else group.in_a_row) >= self._thresholds.get(
            symptom.key, _MANY
        ):
            self._due = group
        return UNCONFIRMED if group.is_suspect else None

    async def check(self) -> GapCause | None:
        """Checks the group that is due. Returns the cause if it is a wall."""
        group, self._due = self._due, None
        if group is None:
            return None
        key = group.symptom.key
        self._thresholds[key] = min(4 * self._thresholds.get(key, _MANY), _MAX_BETWEEN_CHECKS)
        (self._evident if group.symptom.is_evident else self._groups).pop(key)
        return await self._verify(group)

    async def check_at_end(self) -> GapCause | None:
        """Checks what no later page has cleared, since a wall may come with only a few URLs left."""
        for group in (*self._evident.values(), *self._groups.values()):
            if self._is_worth_a_check(group):
                if cause := await self._verify(group):
                    return cause
            elif group.is_suspect:
                self._unknown.mark(group.target_ids, None)
        return None

    def _is_worth_a_check(self, group: _Group) -> bool:
        if group.symptom.is_evident and (self._has_credentials or len(group.target_ids) >= _FEW):
            return True
        return group.pages_before == self._distinct_pages and group.in_a_row >= group.symptom.at_end

    def _clear_older_than(self, sent_at: float) -> None:
        """A page of its own, requested after a group's last response, shows that the site was still there."""
        while self._groups and (oldest := next(iter(self._groups.values()))).updated < sent_at:
            del self._groups[oldest.symptom.key]
            if oldest.is_suspect:
                self._unknown.mark(oldest.target_ids, None)

    async def _verify(self, group: _Group) -> GapCause | None:
        """Confirms the group's results, unless it is a wall or has changed, which leaves them to the last tries."""
        symptom, example = group.symptom, group.example
        assert example and self._scope.site
        if group.has_start and symptom.cause == "maintenance" and self._distinct_pages == 1:
            probe = await self._observe(self._scope.site.root + PROBE_NAME, 0, group.example_rendered, None)
            if self._symptom(probe) == symptom:
                return "maintenance"
        compared = False
        for page in self._unknown.good_pages_around(group.first_key):
            is_same_page = symptom.key[0] == "page" and (
                page.render_reason == "sample" or self._label(page.facts, page.blocks, page.sha256) == symptom.key[1]
            )
            if is_same_page:
                continue
            seen = await self._observe(page.url, 0, page.render_reason in _ALWAYS_RENDERED, None)
            if _is_inconclusive(seen):
                return None
            now, compared = self._symptom(seen), True
            if now and (now.is_evident or now.key == symptom.key):
                return now.cause if now.is_evident else symptom.cause
        # A wall may have come and gone.
        if not compared or self._is_unchanged(
            group, await self._observe(example.url, example.depth, group.example_rendered, None)
        ):
            self._unknown.mark(group.target_ids, None)
        return None

    def _is_unchanged(self, group: _Group, seen: Observation) -> bool:
        now = self._symptom(seen)
        went_to = self._moved_to(seen)
        return (now is not None and now.key == group.symptom.key) or (
            bool(went_to) and went_to == group.example_went_to
        )

    def _symptom(self, seen: Observation) -> _Symptom | None:
        response, page = seen.hop.response, seen.hop.page
        moved_to, few = self._moved_to(seen), 1 if self._has_credentials else 2
        if moved_to is None or self._scope.contains(response.url):
            if evident := _evident_cause(seen.hop):
                symptom = _Symptom((evident,), evident, 1, is_evident=True)
            elif page and page.facts.wall == "maintenance":
                # Its text may hold a time, and its title is no sign that it differs from the start page.
                symptom = _Symptom(("maintenance", page.facts.title, len(blocks_of(page))), "maintenance", 1)
            else:
                symptom = None
            if symptom and moved_to:
                self._wall_pages[moved_to] = symptom
            elif symptom and symptom.cause == "sign-in" and page and is_account_route(response.url):
                # It may well be the site's own sign-in page, reached by a link, so a later good page clears it.
                return _Symptom(("sign-in page", response.url), "sign-in", few)
            if symptom:
                return symptom
        if moved_to:
            if moved_to in self._wall_pages:
                return self._wall_pages[moved_to]
            if is_account_route(response.url) or _returns_to(seen):
                return _Symptom(("sign-in",), "sign-in", 1, is_evident=True)
            is_permanent = all(hop.status in _PERMANENT for hop in seen.redirects)
            return _Symptom(("redirect", moved_to), at_end=_MANY if is_permanent else few)
        if response.status in _GONE:
            # Some sites give these when a session has expired. Without one, these are just broken links.
            return _Symptom(("status", response.status), "blocked") if self._has_credentials else None
        if (response.status or 0) >= HTTPStatus.BAD_REQUEST and not response.accepted:
            return _Symptom(("status", response.status), "blocked", few)
        if page and page.facts.text_length and page.facts.obstacle != "shell" and seen.hop.kind != "stylesheet":
            label = self._label(page.facts, page.blocks, page.sha256)
            return _Symptom(("page", label, _hash_of_links(page, response.url)), at_end=_FEW)
        return None

    def _label(self, facts: PageFacts, blocks: bytes, sha256: str) -> Hashable:
        """Identifies a page by the little that a token, a time or an echoed URL leaves unchanged."""
        if facts.title and facts.title != self._start_title:
            return facts.title
        return blocks if facts.text_length <= SHORT_PAGE_CHARS else sha256

    def _moved_to(self, seen: Observation) -> str | None:
        """Returns where a redirect led, less the parts that a sign-in flow varies. A slash or https is no move."""
        final = seen.hop.response.url
        if not seen.redirects:
            return None
        if not self._scope.contains(final):
            return urls.origin(final)
        path = urls.path(final)
        return None if path.rstrip("/") == urls.path(seen.url).rstrip("/") else path


def _evident_cause(hop: Hop) -> GapCause | None:
    facts = hop.page.facts if hop.page else None
    if hop.response.accepted:
        return None
    if hop.response.challenge:
        return "bot-challenge"
    if hop.response.status in _SIGN_IN_STATUSES or (facts and facts.wall == "sign-in"):
        return "sign-in"
    return "consent" if facts and facts.obstacle == "consent" else None


def _returns_to(seen: Observation) -> bool:
    """Says whether a temporary redirect carries the requested path in its query, as sign-in flows do."""
    path, query = urls.path(seen.url), seen.hop.response.url.partition("?")[2]
    return path != "/" and seen.redirects[0].status not in _PERMANENT and path in unquote(query)


def _hash_of_links(page: PackedPage, url: str) -> int:
    """Leaves out the page's links to itself, which differ with the URL that it was served at."""
    return hash(frozenset({edge.url.partition("?")[0] for edge in page.edges} - {url.partition("?")[0]}))


def _is_inconclusive(seen: Observation) -> bool:
    response = seen.hop.response
    is_own_failure = not seen.redirects and (is_server_failure(response) or response.throttled)
    return is_own_failure or response.skipped in ("unavailable", "local-error")
