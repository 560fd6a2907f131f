"""Reads the links between a run's pages."""

from array import array
from collections.abc import Iterator

from link_harvest.store.facts import DocumentKind, SeedSource, StoredDocument
from link_harvest.store.reader import RunReader


def documents_by_spelling(run: RunReader) -> dict[int, int]:
    """Returns the document that each written URL ends on, after any redirects."""
    query = "SELECT s.id, t.document_id FROM spellings s JOIN targets t ON t.id = s.target_id WHERE t.document_id"
    return dict(run.rows(query))


def linked_spellings(run: RunReader) -> dict[int, "array[int]"]:
    """Returns the URLs that each document links to with `a` or `area`."""
    query = "SELECT document_id, group_concat(spelling_id) FROM edges WHERE links GROUP BY document_id"
    return {document: array("I", map(int, spellings.split(","))) for document, spellings in run.rows(query)}


def listed_in_sitemaps(run: RunReader) -> set[int]:
    query = "SELECT document_id FROM targets WHERE sources & ? AND document_id AND redirects = '[]'"
    return {document for (document,) in run.rows(query, int(SeedSource.SITEMAP))}


def start_documents(run: RunReader) -> list[int]:
    query = "SELECT document_id FROM targets WHERE sources & ? AND document_id"
    return [document for (document,) in run.rows(query, int(SeedSource.START))]


def unlinked_edges(run: RunReader) -> dict[int, list[tuple[int, bytes]]]:
    """Returns, for each document, the pages that it names otherwise than by a link, each with the edge's places."""
    query = """
    SELECT e.document_id, t.document_id, e.places FROM edges e CROSS JOIN spellings s ON s.id = e.spelling_id
    CROSS JOIN targets t ON t.id = s.target_id CROSS JOIN documents d ON d.id = t.document_id
    WHERE NOT e.links AND d.kind IN ('page', 'glimpse') AND d.id != e.document_id
    """
    found: dict[int, list[tuple[int, bytes]]] = {}
    for source, destination, places in run.rows(query):
        found.setdefault(source, []).append((destination, places))
    return found


def documents_of_kind(run: RunReader, kind: DocumentKind) -> Iterator[StoredDocument]:
    return run.documents("WHERE kind = ? ORDER BY id", kind)
