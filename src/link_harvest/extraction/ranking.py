"""Ranks texts by their relevance to a query, with the BM25 of SQLite's full-text search."""

import re
from collections.abc import Iterable
from contextlib import closing

from link_harvest.patterns import lazy_pattern

_WORD = lazy_pattern(r"[^\W_]+")
# Chinese, Japanese and Thai put no space between words, and Korean joins particles to them.
_UNSEGMENTED = lazy_pattern(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# The words that make a question are rare in a page's claims, so BM25 would take them for the telling ones.
_STOP_WORDS = frozenset(
    "a about an and any are as at be been by can could did do does for from had has have how i in is it its many "  # noqa: SIM905
    "much of on or s should that the their there these they this to was were what when where which who whom whose "
    "why will with would".split()
)


def query_terms(query: str) -> list[str]:
    """Returns the distinct words to search for. Stop words count only in a query that has no other."""
    words = list(dict.fromkeys(_WORD.findall(_segmented(query).lower())))
    return [word for word in words if word not in _STOP_WORDS] or words


def rank(texts: Iterable[str], query: str) -> list[int]:
    """Returns the indexes of the texts that have a word of the query, best first. Ties keep their order."""
    import sqlite3

    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61 remove_diacritics 2')")
        index.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(map(_segmented, texts)))
        any_term = " OR ".join(f'"{term}"' for term in query_terms(query))
        rows = index.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts), rowid", (any_term,))
        return [number for (number,) in rows]


def _segmented(text: str) -> str:
    """Writes a script that has no spaces as overlapping pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1)))} "

    return _UNSEGMENTED.sub(pairs, text)
