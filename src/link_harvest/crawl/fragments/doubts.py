"""Finds the linked fragments that their page has no id for, but that its scripts may serve."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.crawl.rendering import scripts_key
from link_harvest.model.sources import GITHUB_ID_PREFIX
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader


class Doubt(msgspec.Struct, frozen=True):
    """A page, and the decoded fragments to ask the browser about."""

    url: str
    scripts: str
    ids: frozenset[str]
    fragments: list[str]
    may_move: bool  # a script may act on the fragment, so only a visit with that very one tells


def find_doubts(run: RunReader) -> Iterator[Doubt]:
    """Yields them in crawl order."""
    readers = queries.scripts_reading_hash(run)
    gained, read_hash = set(run.render_log.gained_ids), set(run.render_log.read_hash)
    pages = {page.id: page for page in queries.pages_and_glimpses(run) if _has_own_fragments(page)}
    for document_id, linked in sorted(_linked_fragments(run, pages).items()):
        page, ids = pages[document_id], frozenset(run.fragment_ids(document_id))
        hints, scripts = page.facts.fragment_hints, scripts_key(page.facts)
        lacking = {unquote(name) for name in linked - ids if _names_an_element(name)} - ids - set(hints.buttons)
        may_move = (
            hints.reads_hash
            or scripts in read_hash
            or not readers.isdisjoint(page.facts.scripts)
            or any(GITHUB_ID_PREFIX + name in ids for name in lacking)  # sanitised markup, which leaves it to a script
        )
        if not (may_move or hints.may_gain_ids or (scripts in gained and not page.render_reason)):
            lacking.intersection_update(hints.controls)
        if lacking:
            yield Doubt(page.url, scripts, ids, sorted(lacking), may_move)


def _has_own_fragments(page: StoredDocument) -> bool:
    """Says whether a page has scripts, is not a stand-in, and has no route in the fragment's place."""
    facts = page.facts
    is_shown = page.render_reason is not None or not facts.obstacle
    return facts.scripted and is_shown and not (facts.source or urls.hash_route(page.url))


def _names_an_element(fragment: str) -> bool:
    return urls.may_name_an_element(fragment) and "=" not in fragment


def _linked_fragments(run: RunReader, pages: dict[int, StoredDocument]) -> dict[int, set[str]]:
    ends = {url: (page, forced) for url, page, forced in queries.links_to_own_documents(run) if page in pages}
    linked: defaultdict[int, set[str]] = defaultdict(set)
    for document_id in queries.documents_with_records(run) if ends else ():
        for url, fragments in _fragments_in(run, document_id):
            if url in ends:
                page, forced = ends[url]
                linked[page].update(fragments if forced is None else [forced])
    return {page: {name.partition(":~:")[0] for name in names} for page, names in linked.items()}


def _fragments_in(run: RunReader, document_id: int) -> Iterable[tuple[str, list[str]]]:
    if survey := run.survey(document_id):
        return survey.fragments.items()
    links = ((link.resolved_url or "").partition("#") for link in run.references(document_id) if link.type == "link")
    return ((url, [fragment]) for url, _, fragment in links if fragment)
