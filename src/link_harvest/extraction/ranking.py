"""Ranks texts by their relevance to a query, with the BM25 of SQLite's full-text search."""

from collections.abc import Iterable
from contextlib import closing

from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import STOP_WORDS, segmented

_WORD = lazy_pattern(r"[^\W_]+")


def query_terms(query: str) -> list[str]:
    """Returns the distinct words to search for. Stop words count only in a query that has no other."""
    words = list(dict.fromkeys(_WORD.findall(segmented(query).lower())))
    return [word for word in words if word not in STOP_WORDS] or words


def rank(texts: Iterable[str], query: str) -> list[int]:
    """Returns the indexes of the texts that have a word of the query, best first. Ties keep their order."""
    import sqlite3

    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61 remove_diacritics 2')")
        index.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(map(segmented, texts)))
        any_term = " OR ".join(f'"{term}"' for term in query_terms(query))
        rows = index.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts), rowid", (any_term,))
        return [number for (number,) in rows]
