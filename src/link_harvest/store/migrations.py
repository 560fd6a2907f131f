"""Brings a run file of an earlier format up to the current one. No other module knows what those formats lacked."""

import posixpath
import sqlite3
from collections.abc import Callable
from typing import Literal, NamedTuple
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.assess.assessment import stand_in_of
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts
from link_harvest.store.facts import SeedSource
from link_harvest.store.schema import FORMAT_VERSION, OBSERVATIONS_VIEW, PAGE_COLUMNS, PAGES_VIEW
from link_harvest.text.words import is_not_found_notice

# What cannot be worked out afterwards, with the format that began to store it.
Lacking = Literal["profiles", "annotations"]
_FIRST_STORED: dict[Lacking, int] = {"profiles": 2, "annotations": 3}


class _Column(NamedTuple):
    version: int  # the format that added or changed it
    table: str
    name: str
    type: str | None  # None if the column was there before
    value: str  # SQL for its value in a row of an earlier format


_CODE = """CASE
    WHEN detail LIKE 'not requested%' THEN 'not-requested'
    WHEN detail LIKE 'robots.txt could not be read%' THEN 'robots-unread'
    WHEN detail LIKE 'the certificate''s issuer is unknown%' THEN 'incomplete-chain'
END"""
_FACTS = f"""CASE WHEN json_extract(facts, '$.text_length') > {SHORT_PAGE_CHARS} THEN facts ELSE completed_facts(
    facts, url, (SELECT json_extract(o.value, '$[1]') FROM main.contents c, json_each(c.occurrences) o
                 WHERE c.document_id = documents.id AND json_extract(o.value, '$[8]') = 'redirect')
) END"""
_STAND_IN = """(
    SELECT CASE WHEN kind = 'soft-404' THEN 'made-up-path'
        WHEN targets.in_scope AND (SELECT json_extract(value, '$.folder') FROM meta WHERE name = 'Header') NOT NULL
        THEN NULL
        ELSE stand_in_of(documents.url, documents.facts)
    END FROM documents WHERE documents.id = targets.document_id
)"""
_COLUMNS = (
    _Column(2, "contents", "profile", "BLOB", "NULL"),
    _Column(3, "contents", "text", "BLOB", "NULL"),
    _Column(3, "documents", "facts", None, _FACTS),
    _Column(3, "documents", "file", "TEXT", "file_of(url)"),
    _Column(3, "documents", "version", "BLOB", "NULL"),
    _Column(2, "targets", "unknown", "TEXT", "CASE WHEN unread = 'throttled' THEN unread END"),
    _Column(2, "targets", "throttled", "INTEGER NOT NULL DEFAULT 0", "status IS 429 OR unread IS 'throttled'"),
    _Column(2, "targets", "unread", None, "nullif(unread, 'throttled')"),
    _Column(2, "targets", "accepted", "INTEGER NOT NULL DEFAULT 0", "0"),
    _Column(2, "targets", "cached", "INTEGER NOT NULL DEFAULT 0", "0"),
    _Column(3, "targets", "code", "TEXT", _CODE),
    _Column(3, "targets", "stand_in", "TEXT", _STAND_IN),
    _Column(3, "targets", "near_miss", "TEXT", "CASE WHEN detail LIKE 'the folder has %' THEN substr(detail, 16) END"),
    _Column(3, "targets", "robots_tag", "TEXT", "NULL"),
    _Column(3, "targets", "link_header", "TEXT", "NULL"),
)


def lacking_in(version: int) -> frozenset[Lacking]:
    """Returns the facts that a run lacks if it was begun in that format."""
    return frozenset(fact for fact, first in _FIRST_STORED.items() if version < first)


def migrate(sql: sqlite3.Connection, version: int) -> None:
    """Changes the file, in a transaction that it leaves open."""
    columns = _columns_after(sql, version)
    sql.execute("BEGIN")
    for column in columns:
        if column.type:
            sql.execute(f"ALTER TABLE {column.table} ADD COLUMN {column.name} {column.type}")
        sql.execute(f"UPDATE {column.table} SET {column.name} = {column.value}")
    for statement in ("DROP VIEW observations", "DROP VIEW pages", OBSERVATIONS_VIEW, PAGE_COLUMNS, PAGES_VIEW):
        sql.execute(statement)
    sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def present_as_current(sql: sqlite3.Connection, version: int) -> None:
    """Shadows the tables with temporary views that have today's columns, and leaves the file untouched."""
    columns = _columns_after(sql, version)
    for table in dict.fromkeys(column.table for column in columns):
        values = {name: name for _, name, *_ in sql.execute(f"PRAGMA main.table_info({table})")}
        values |= {column.name: column.value for column in columns if column.table == table}
        listed = ", ".join(f"{value} AS {name}" for name, value in values.items())
        sql.execute(f"CREATE TEMP VIEW {table} AS SELECT {listed} FROM main.{table}")


def _columns_after(sql: sqlite3.Connection, version: int) -> list[_Column]:
    """Returns the columns to add or change, and gives the connection the functions that their values call."""
    sql.create_function("completed_facts", 3, _completed_facts, deterministic=True)
    sql.create_function("stand_in_of", 2, lambda url, facts: stand_in_of(url, _decoded(facts)), deterministic=True)
    if version < FORMAT_VERSION:
        sql.create_function("file_of", 1, _file_guesser(sql), deterministic=True)
    return [column for column in _COLUMNS if column.version > version]


def _file_guesser(sql: sqlite3.Connection) -> Callable[[str], str | None]:
    """Returns a function that finds a document's file by its URL, and by the URLs under which the files were read."""
    facts = {name: msgspec.json.decode(value) for name, value in sql.execute("SELECT name, value FROM meta")}
    header, site = facts.get("Header", {}), facts.get("Site", {})
    roots = (header.get("repository_url"), header.get("repository")), (site.get("root"), header.get("folder"))
    listed = {unquote(key) for (key,) in sql.execute(f"SELECT key FROM targets WHERE sources & {SeedSource.FILE:d}")}

    def file_of(url: str) -> str | None:
        for root, folder in roots:
            if root and folder and urls.split(root)[1] == urls.split(url)[1]:
                path = unquote(urls.path(url))
                ending = next(
                    (each for each in ("", ".html", "index.htm") if urls.origin(root) + path + each in listed), None
                )
                path += (
                    (ending or "")
                    if ending is not None or path.endswith("/") or "." in posixpath.basename(path)
                    else ".html"
                )
                name = (path + "index.html" * path.endswith("/")).removeprefix(unquote(urls.path(root))).lstrip("/")
                return posixpath.normpath(posixpath.join(folder, name))
        return None

    return file_of


def _decoded(facts: str) -> PageFacts:
    return msgspec.json.decode(facts, type=PageFacts)


def _completed_facts(stored: str, url: str, refresh_url: str | None) -> str:
    """Works out, for a short page, the facts that are now taken from its markup."""
    facts = _decoded(stored)
    onward = refresh_url if refresh_url and refresh_url.partition("#")[0] != url else None
    completed = msgspec.structs.replace(facts, says_not_found=is_not_found_notice(facts.title), forwards_to=onward)
    return msgspec.json.encode(completed).decode()
