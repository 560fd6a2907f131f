"""Commits visits: the one place where results enter the run and new URLs enter the frontier."""

import logging

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.assessment import stand_in_of
from link_harvest.assess.places import has_moved
from link_harvest.crawl.actions import MarkedActions
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.rendering import FinalPage
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import is_soft_404
from link_harvest.crawl.traps.detector import TrapDetector
from link_harvest.crawl.visits import Hop, Visit
from link_harvest.model.coverage import GapCause
from link_harvest.model.documents import PageFacts
from link_harvest.model.outcomes import Outcome, StandIn, Unread
from link_harvest.model.sites import Soft404Probe
from link_harvest.retrieve.response import Response
from link_harvest.store.database import Database
from link_harvest.store.facts import Edge, RenderLog, Target
from link_harvest.store.frontier import Frontier
from link_harvest.store.saved import SavedDocument, SavedResults
from link_harvest.store.writer import NewDocument, RunWriter

log = logging.getLogger(__name__)

_MAX_NAMED_HOSTS = 5


class Recorder:
    """Writes each visit to the run, and its new URLs to the frontier."""

    def __init__(
        self,
        database: Database,
        frontier: Frontier,
        scope: Scope,
        reader: DocumentReader,
        saved: SavedResults,
        traps: TrapDetector | None,
    ) -> None:
        self._saved = saved
        self._traps = traps
        self._new_page: tuple[str, PageFacts, list[Edge]] | None = None  # of the URL that is being committed
        self._database = database
        self._writer = RunWriter(database)
        self._frontier = frontier
        self._scope = scope
        self._reader = reader
        self._probe = database.fact(Soft404Probe)
        self._render_log = database.fact(RenderLog) or RenderLog()
        self._claimed: set[str] = set()  # landings whose owner is not yet committed
        self._actions = MarkedActions(frontier, scope, self._writer) if scope.skips_marked_actions else None
        self.pages_read = self._writer.pages_read()

    def route_of(self, target: Target) -> str:
        """Returns the URL's hash route, if pages are still read at its depth."""
        return urls.hash_route(target.url) if self._scope.within_depth(target.depth) else ""

    def claim(self, target: Target, visit: Visit) -> bool:
        """Says whether a URL owns the page that it landed on: the first in crawl order does."""
        if visit.last.kind is None:
            return False
        key = self._landing_key(target, visit)
        if key in self._claimed or self._writer.landing(key):
            return False
        self._claimed.add(key)
        return True

    def commit(self, target: Target, visit: Visit, owned: FinalPage | None, unknown: GapCause | None) -> None:
        response = visit.chain.response
        key = self._landing_key(target, visit)
        landed = self._land(owned, target.depth) if owned else None
        if landed:
            self._writer.add_landing(key, landed)
            self._claimed.discard(key)
        landed = (landed or self._writer.landing(key)) if response.ok else None
        if landed is None or urls.hash_route(target.url) != self.route_of(target):
            landed = replace(response.outcome(), unread=self._unread(target, response), stand_in=visit.last.stand_in)
        elif not landed.redirects and landed.final_url:
            landed = replace(landed, final_url=response.url + self.route_of(target))
        if response.code and not landed.code:  # an embedded URL gets what was fetched, whatever a browser made of it
            landed = replace(landed, code=response.code)
        if landed.stand_in != "made-up-path" and self._is_own_file(target, landed):
            landed = replace(landed, stand_in=None)
        outcome = replace(
            landed, redirects=visit.chain.redirects + landed.redirects, fragment=visit.chain.fragment, unknown=unknown
        )
        self._set_outcome(target, outcome)
        log.info("%s %s", outcome.error or outcome.skipped or outcome.status, target.url)

    def commit_saved(self, target: Target, visit: Visit) -> None:
        """Commits an earlier result as it was. Its page is neither requested nor rendered again."""
        assert visit.saved
        outcome, document = visit.saved.outcome, visit.saved.document
        if document and visit.last.page:
            document_id, stand_in = self._store(_as_saved(document, visit.last.response), target.depth)
            outcome = replace(
                outcome, document_id=document_id, stand_in=stand_in if stand_in == "made-up-path" else outcome.stand_in
            )
            key = self._landing_key(target, visit)
            self._writer.add_landing(key, replace(outcome, redirects=(), fragment=None))
            self._claimed.discard(key)
        elif visit.saved.is_good:
            self.commit(target, visit, None, None)
            return
        self._set_outcome(target, outcome)

    def commit_unrequested(self, target: Target, claimed: Visit | None, cause: GapCause | None) -> None:
        """Commits a URL whose turn came after the site had stopped. `claimed` is its visit, if that owned a page."""
        if claimed:
            self._claimed.discard(self._landing_key(target, claimed))
        self._set_outcome(target, Outcome(skipped="unavailable", unknown=cause))

    def _set_outcome(self, target: Target, outcome: Outcome) -> None:
        self._writer.set_outcome(target.id, outcome)
        page, self._new_page = self._new_page, None
        if self._traps and target.in_scope:
            self._traps.note(replace(target, outcome=outcome), page)

    def _is_own_file(self, target: Target, landed: Outcome) -> bool:
        """A file that a folder has at this very URL is there, whatever it says."""
        final = landed.final_url
        if not (landed.stand_in and final) or urls.hash_route(final) or has_moved(target.url, final):
            return False
        return self._scope.part(final).has_file(final)

    def _landing_key(self, target: Target, visit: Visit) -> str:
        return self._scope.key(visit.chain.response.url + self.route_of(target))

    def _unread(self, target: Target, response: Response) -> Unread | None:
        if not self._scope.wants_page(response.url):
            return None
        is_page = response.ok and self._reader.kind_of(response.url, response.media_type) == "page"
        if is_page and not self._scope.within_depth(target.depth):
            return (
                None
                if self._writer.landing(self._scope.key(response.url + urls.hash_route(target.url)))
                else "max-depth"
            )
        return None

    def _land(self, final: FinalPage, depth: int) -> Outcome:
        earlier = self._render_log
        self._render_log = RenderLog(
            samples=[*earlier.samples, final.sample] if final.sample else earlier.samples,
            browser_missing=earlier.browser_missing or final.browser_missing,
            refused_hosts=sorted({*earlier.refused_hosts, *final.refused_hosts})[:_MAX_NAMED_HOSTS],
            gained_ids=sorted({*earlier.gained_ids, *final.gained_ids}),
            read_hash=sorted({*earlier.read_hash, *final.read_hash}),
        )
        if self._render_log != earlier:
            self._database.keep(self._render_log)
        document_id, stand_in = self._store(final, depth)
        return replace(
            final.hop.response.outcome(final.route),
            stand_in=stand_in,
            redirects=final.redirects,
            unread=final.unread,
            document_id=document_id,
        )

    def _store(self, final: FinalPage, depth: int) -> tuple[int | None, StandIn | None]:
        """Returns the id of the page's document, and what it shows in place of content."""
        response, page, kind = final.hop.response, final.hop.page, final.hop.kind
        if page is None or kind is None or self._scope.site is None:
            return None, None
        url = response.url + final.route
        key = self._scope.key(url)
        if earlier := self._saved.good_page(key):  # a healed URL may redirect to it, and get what the site has now
            final, page, kind = _as_saved(earlier, response), earlier.page, earlier.kind
        has_probe = self._probe and self._probe.blocks and key not in self._saved.kept
        may_be_soft_404 = has_probe and kind != "stylesheet" and self._scope.contains(url)
        if final.is_dead_route or (may_be_soft_404 and is_soft_404(url, page, self._probe, self._scope.site)):
            # As on any error page, its relative links would lead ever deeper.
            kind, page = "soft-404", replace(page, record_count=0, link_count=0, occurrences=b"[]", edges=[])
            page = replace(page, original=None, survey=None, version=None)
        stand_in = "made-up-path" if kind == "soft-404" else stand_in_of(url, page.facts, self._scope.site)
        if known := self._writer.document_id(key):
            return known, stand_in
        if kind == "page":
            self.pages_read += 1
            self._new_page = url, page.facts, page.edges
        new = NewDocument(
            key,
            url,
            self._scope.shown(url),
            kind,
            depth,
            response.status,
            response.content_type,
            final.reason,
            final.note,
        )
        if self._actions:
            self._actions.note(page, depth + 1)
        spelling_id = self._frontier.spelling_id
        spellings = [spelling_id(edge.url, edge.outside, depth + 1) for edge in page.edges]
        return self._writer.add_document(new, page, final.hop.observed_at, final.hop.response.file, spellings), stand_in


def _as_saved(document: SavedDocument, response: Response) -> FinalPage:
    hop = Hop(
        replace(response, url=urls.without_fragment(document.url), file=document.file),
        document.kind,
        document.page,
        document.observed_at,
    )
    return FinalPage(hop, urls.hash_route(document.url), reason=document.render_reason, note=document.render_note)
