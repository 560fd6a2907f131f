"""Requests made-up siblings of each URL that has moved permanently, so that --fix can tell a move from a catch-all.

The responses are no part of the run. It keeps only the verdicts.
"""

import asyncio
from itertools import pairwise
from urllib.parse import quote

from link_harvest import urls
from link_harvest.assess.assessment import assess_response
from link_harvest.crawl.pipeline import task_group
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.shapes import Shape, Sibling, tokens_of
from link_harvest.crawl.visitor import Visitor
from link_harvest.model.outcomes import PERMANENT_STATUSES, Outcome
from link_harvest.page.html.notices import opens_with_gone_notice
from link_harvest.retrieve.redirects import Leg, follow
from link_harvest.retrieve.response import Request, Response, may_be_html
from link_harvest.sites.view import INDEX_FILES
from link_harvest.store import queries
from link_harvest.store.database import Database
from link_harvest.store.facts import PackedPage, SiblingProbes, StoredDocument, Target
from link_harvest.store.reader import RunReader

_MAX_PROBES_AT_ONCE = 16
_Answer = tuple[Response, PackedPage | None]


async def probe_siblings(database: Database, visitor: Visitor, reader: DocumentReader) -> None:
    run = RunReader(database)
    moved = [target for target in queries.redirected_targets(run) if has_moved_permanently(target.outcome)]
    prober = _Prober(visitor, reader, {urls.origin(url) for target in moved for url in _chain(target.outcome)})
    hops = {target.id: _siblings(target.outcome) for target in moved}
    async with task_group() as tasks:
        wanted = sorted({sibling.url for each in hops.values() for siblings in each.values() for sibling in siblings})
        probes = {url: tasks.create_task(prober.probe(url)) for url in wanted}
    verdicts, ends = SiblingProbes(), {}
    for target in moved:
        page = run.document(target.outcome.document_id) if target.outcome.document_id else None
        answers = {url: {each: probes[each.url].result() for each in its} for url, its in hops[target.id].items()}
        if any(_is_catch_all(target, page, Shape(url), its) for url, its in answers.items()):
            verdicts.shared.add(target.id)
        elif all(_is_conclusive(response) for its in answers.values() for response, _ in its.values()):
            verdicts.own.add(target.id)
            if page and place_of(target.url) != place_of(page.url):
                ends[target.id] = page.url
    async with task_group() as tasks:  # a run does not keep a page's text
        notices = {url: tasks.create_task(prober.says_gone(url)) for url in sorted(set(ends.values()))}
    verdicts.gone.update(target_id for target_id, url in ends.items() if notices[url].result())
    database.keep(verdicts)


def has_moved_permanently(outcome: Outcome) -> bool:
    """Tells whether this run saw only permanent redirects, which stay on one site and end well."""
    if outcome.cached or not outcome.redirects or not 200 <= (outcome.status or 0) < 300:
        return False
    is_permanent = all(hop.status in PERMANENT_STATUSES for hop in outcome.redirects)
    return is_permanent and len(set(map(urls.site_name, _chain(outcome)))) == 1


def place_of(url: str) -> str:
    """Returns what the spellings of one URL share: with or without https, `www.`, a last slash or an index file."""
    directory, _, name = urls.path(url).rpartition("/")
    path = directory if name in ("", *INDEX_FILES) else f"{directory}/{name}"
    return f"{urls.site_name(url)}{path}?{'&'.join(sorted(urls.query_pairs(url)))}"


class _Prober:
    def __init__(self, visitor: Visitor, reader: DocumentReader, origins: set[str]) -> None:
        self._visitor = visitor
        self._reader = reader
        self._origins = origins  # the run has requested these, and a probe goes nowhere else
        self._turns = asyncio.Semaphore(_MAX_PROBES_AT_ONCE)

    async def probe(self, url: str) -> _Answer:
        async with self._turns:
            response = (await follow(url, self._hop, self._visitor.credentials)).response
            return response, await self._reader.read_text(response) if response.ok and response.body else None

    async def says_gone(self, url: str) -> bool:
        async with self._turns:
            response = (await follow(url, self._hop, self._visitor.credentials)).response
            return bool(response.ok and response.body and opens_with_gone_notice(response.body))

    async def _hop(self, leg: Leg) -> Response:
        url = leg.url
        if urls.origin(url) not in self._origins:
            return Response(url, skipped="external")
        return await self._visitor.screen(url) or await self._visitor.fetch(Request(url, may_be_html, leg.cookie))


def _chain(outcome: Outcome) -> list[str]:
    return [*(hop.url for hop in outcome.redirects), outcome.final_url or ""]


def _siblings(outcome: Outcome) -> dict[str, list[Sibling]]:
    """Returns the siblings of each hop, since any of them may be the catch-all."""
    chain, found = _chain(outcome), {}
    for url, following in pairwise(chain):
        shape = Shape(url)
        siblings = [shape.plain_sibling()]
        if place_of(url) != place_of(following):
            siblings += shape.path_siblings()
        if not urls.query_pairs(url) <= urls.query_pairs(chain[-1]):  # the query may be what names the page
            siblings += shape.query_siblings()
        found[url] = [sibling for sibling in siblings if sibling.url != url]
    return found


def _is_catch_all(target: Target, page: StoredDocument | None, shape: Shape, answers: dict[Sibling, _Answer]) -> bool:
    """Tells whether a sibling has the same end, unless it kept the part of the URL that names that page."""
    shared = [sibling for sibling, answer in answers.items() if _is_same_end(target, page, answer)]
    end = urls.path(target.outcome.final_url or "")  # a catch-all may pass the query on
    end_ids, end_words = tokens_of(end, "id"), tokens_of(end, "word")
    titles = quote(f"{page.facts.title or ''} {page.facts.heading or ''}") if page else ""
    # In /product/123/blue-chair the id names the page, but in /forum/12/blue-chair it names a list.
    is_titled = bool(shape.words) and shape.words <= end_words | tokens_of(titles, "word")
    naming_ids = end_ids & (shape.name_ids | shape.query_ids | (shape.directory_ids if is_titled else set()))
    keeps_name = bool(shape.words) and shape.words <= end_words
    # A rule for /product/*/reviews may also end on /reviews, but it moves no other name.
    moves_any_name = any(
        sibling.varies == "name" and sibling not in shared and place_of(response.url) != place_of(sibling.url)
        for sibling, (response, _) in answers.items()
    )

    def is_explained(sibling: Sibling) -> bool:
        needed = end_ids & shape.query_ids if sibling.varies == "query" else naming_ids
        if needed and needed <= tokens_of(urls.split(sibling.url)[2], "id"):
            return True
        return keeps_name and sibling.varies not in ("name", "query") and (moves_any_name or sibling.varies == "date")

    return not all(map(is_explained, shared))


def _is_same_end(target: Target, page: StoredDocument | None, answer: _Answer) -> bool:
    response, theirs = answer
    end = place_of(target.outcome.final_url or "")
    if place_of(response.url) == end:
        return True
    if not (page and theirs) or place_of(target.url) == end:
        return False
    # A rule may carry any name over to a place that shows one page for all that it does not know.
    titles = page.facts.title, page.facts.heading
    return page.sha256 == theirs.sha256 or (any(titles) and titles == (theirs.facts.title, theirs.facts.heading))


def _is_conclusive(response: Response) -> bool:
    if response.skipped:
        return response.skipped == "external"
    return not (
        response.error or assess_response(response).is_server_failure or response.throttled or response.challenge
    )
