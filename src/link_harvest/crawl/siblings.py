"""Requests a made-up sibling of each URL that has moved permanently, so that --fix can tell a move from a catch-all.

The responses are no part of the run. It keeps only the verdicts.
"""

import asyncio
import posixpath
from collections.abc import Iterator

from link_harvest import urls
from link_harvest.assess.assessment import assess_response
from link_harvest.crawl.pipeline import task_group
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.crawl.visitor import Visitor
from link_harvest.model.outcomes import PERMANENT_STATUSES, Outcome
from link_harvest.retrieve.redirects import Leg, follow
from link_harvest.retrieve.response import Request, Response, may_be_html
from link_harvest.sites.names import has_file_extension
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
    async with task_group() as tasks:
        wanted = sorted({url for target in moved for url in _siblings(target.outcome)})
        probes = {url: tasks.create_task(prober.probe(url)) for url in wanted}
    verdicts = SiblingProbes()
    for target in moved:
        answers = [probes[url].result() for url in _siblings(target.outcome)]
        page = run.document(target.outcome.document_id) if target.outcome.document_id else None
        if any(_is_same_end(target, page, answer) for answer in answers):
            verdicts.shared.add(target.id)
        elif all(_is_conclusive(response) for response, _ in answers):
            verdicts.own.add(target.id)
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

    async def _hop(self, leg: Leg) -> Response:
        url = leg.url
        if urls.origin(url) not in self._origins:
            return Response(url, skipped="external")
        return await self._visitor.screen(url) or await self._visitor.fetch(Request(url, may_be_html, leg.cookie))


def _chain(outcome: Outcome) -> list[str]:
    return [*(hop.url for hop in outcome.redirects), outcome.final_url or ""]


def _siblings(outcome: Outcome) -> Iterator[str]:
    """Yields a URL of the same shape for each hop, since any of them may be the catch-all."""
    *hops, final = _chain(outcome)
    for url in hops:
        location, mark, query = url.partition("?")
        path = urls.path(url)
        directory, name = posixpath.split(path.rstrip("/") or "/")
        ending = "/" if path.endswith("/") else posixpath.splitext(name)[1] * has_file_extension(name)
        yield urls.origin(url) + posixpath.join(directory, PROBE_NAME) + ending + mark + query
        if not urls.query_pairs(url) <= urls.query_pairs(final):  # the query may be what names the page
            yield location + mark + "&".join(f"{pair.partition('=')[0]}={PROBE_NAME}" for pair in query.split("&"))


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
