"""Notices when the site stops being the site: a sign-in wall, maintenance or a block gives many URLs one response.

Alike responses are only a suspicion, since sites have duplicates and private corners. The proof is that a page
which was good earlier in the run now gives that response too.
"""

import time
from collections.abc import Awaitable, Callable, Hashable

import msgspec

from link_harvest.assess.assessment import assess_response
from link_harvest.crawl.health.sign_in import ends_at_sign_in, links_of_expired_session
from link_harvest.crawl.health.symptoms import ALWAYS_RENDERED, FEW, MANY, Observation, Symptom, SymptomReader
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.model.coverage import GapCause
from link_harvest.store.facts import SeedSource, Target
from link_harvest.store.unknown import UNCONFIRMED, UnknownResults

_MAX_BETWEEN_CHECKS = 512  # after each false alarm it takes four times as many responses, up to this
_NEVER_A_SITE = ("default", "parked")  # other placeholders may be a page's own words, unless every URL has them


# Requests a URL afresh, given its depth, whether to render it, and the number of retries.
Observe = Callable[[str, int, bool, int | None], Awaitable[Observation]]


class _Group(msgspec.Struct):
    """The URLs that gave one symptom and are not yet cleared."""

    symptom: Symptom
    first_key: str
    target_ids: list[int] = []
    example: Target | None = None
    example_went_to: str | None = None
    example_title: str | None = None
    example_rendered: bool = False
    has_start: bool = False
    in_a_row: int = 0
    pages_before: int = 0  # the distinct pages that had been committed when it last grew
    updated: float = 0

    @property
    def is_suspect(self) -> bool:
        symptom = self.symptom
        return len(self.target_ids) >= symptom.suspect_from or symptom.at_end == 1 or symptom.cause == "sign-in"


class WallDetector:
    """Is shown the site's responses in commit order, and says when they are due for a check."""

    def __init__(self, scope: Scope, unknown: UnknownResults, observe: Observe, has_credentials: bool) -> None:
        self._scope = scope
        self._unknown = unknown
        self._observe = observe
        self._has_credentials = has_credentials
        self._groups: dict[Hashable, _Group] = {}  # the least recently grown first
        self._cumulative: dict[Hashable, _Group] = {}
        self._thresholds: dict[Hashable, int] = {}
        self._symptoms = SymptomReader(scope, has_credentials)
        self._due: _Group | None = None
        self._distinct_pages = 0
        self._start_is_sign_in = False

    @property
    def is_check_due(self) -> bool:
        return self._due is not None

    def add(self, target: Target, seen: Observation) -> GapCause | None:
        """Returns the cause with which the result is to be stored, if it is unknown or in doubt."""
        page, is_start = seen.hop.page, bool(target.sources & SeedSource.START)
        if is_start and page:
            self._symptoms.note_start(page)
        if is_start and ends_at_sign_in(seen):
            self._start_is_sign_in = True
            return "sign-in"
        symptom = self._symptoms.symptom(seen)
        if symptom is None:
            return None
        if self._start_is_sign_in and symptom.cause == "sign-in":
            return "sign-in"
        groups = self._cumulative if symptom.is_cumulative else self._groups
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
        group.example, group.example_rendered = target, seen.rendered
        group.example_went_to = self._symptoms.moved_to(seen)
        group.example_title = page.facts.title if page else None
        group.has_start |= is_start
        if group.is_suspect and not was_suspect:
            self._unknown.mark(group.target_ids[:-1], UNCONFIRMED)
        count = len(group.target_ids) if symptom.is_cumulative else group.in_a_row
        if count >= self._thresholds.get(symptom.key, MANY):
            self._due = group
        return UNCONFIRMED if group.is_suspect else None

    async def check(self) -> GapCause | None:
        """Checks the group that is due. Returns the cause if it is a wall."""
        group, self._due = self._due, None
        if group is None:
            return None
        key = group.symptom.key
        self._thresholds[key] = min(4 * self._thresholds.get(key, MANY), _MAX_BETWEEN_CHECKS)
        (self._cumulative if group.symptom.is_cumulative else self._groups).pop(key)
        return await self._verify(group)

    async def check_at_end(self) -> GapCause | None:
        """Checks what no later page has cleared, since a wall may come with only a few URLs left."""
        for group in (*self._cumulative.values(), *self._groups.values()):
            if self._is_worth_a_check(group):
                if cause := await self._verify(group):
                    return cause
            elif group.is_suspect:
                self._unknown.mark(group.target_ids, None)
        return self._check_session() if self._has_credentials else None

    def _check_session(self) -> GapCause | None:
        """A session that had expired before the run changes no page, but shows in where the start's links lead."""
        for start, links in self._unknown.starts_with_links():
            if walled := links_of_expired_session(links):
                # The start is the one that strangers get, so a resumed run must request it again.
                self._unknown.mark([target.id for target in (start, *walled)], "sign-in")
                return "sign-in"
        return None

    def _is_worth_a_check(self, group: _Group) -> bool:
        if group.symptom.is_evident and (self._has_credentials or len(group.target_ids) >= FEW):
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
        if group.has_start and symptom.placeholder and self._distinct_pages == 1:
            if symptom.placeholder in _NEVER_A_SITE:
                return symptom.cause
            probe = await self._observe(self._scope.site.root + PROBE_NAME, 0, group.example_rendered, None)
            if self._symptoms.symptom(probe) == symptom:
                return symptom.cause
        compared = False
        for page in self._unknown.good_pages_around(group.first_key):
            is_same_page = symptom.key[0] == "page" and (
                page.render_reason == "sample"
                or self._symptoms.label(page.url, page.facts, page.blocks, page.sha256) == symptom.key[1]
            )
            if is_same_page:
                continue
            seen = await self._observe(page.url, 0, page.render_reason in ALWAYS_RENDERED, None)
            if _is_inconclusive(seen):
                return None
            now, compared = self._symptoms.symptom(seen), True
            if now and (now.is_evident or now.key == symptom.key):
                return now.cause if now.is_evident else symptom.cause
        if not compared or await self._is_unchanged(group, example):
            self._unknown.mark(group.target_ids, None)
        return None

    async def _is_unchanged(self, group: _Group, example: Target) -> bool:
        """Says whether a URL of the group still gives the same, since a wall may have come and gone."""
        seen = await self._observe(example.url, example.depth, group.example_rendered, None)
        now, then, page = self._symptoms.symptom(seen), group.symptom.key, seen.hop.page
        went_to = self._symptoms.moved_to(seen)
        if (now and now.key == then) or (went_to and went_to == group.example_went_to):
            return True
        if now is None or now.key[0] != then[0]:
            return False
        if then[0] == "page" and page:  # its links, or a time in its text, may differ on each request
            has_same_links = bool(page.edges) and now.key[2] == then[2]
            return now.key[1] == then[1] or (has_same_links and page.facts.title == group.example_title)
        return then[0] == "redirect"  # as one to a random page or a mirror is


def _is_inconclusive(seen: Observation) -> bool:
    response = seen.hop.response
    is_own_failure = not seen.redirects and (assess_response(response).is_server_failure or response.throttled)
    return is_own_failure or response.skipped in ("unavailable", "local-error")
