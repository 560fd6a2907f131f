"""Brings a run file of an earlier format up to the current one."""

import sqlite3
from typing import NamedTuple

from link_harvest.store.schema import FORMAT_VERSION, OBSERVATIONS_VIEW


class _AddedColumn(NamedTuple):
    version: int  # the format that added it
    table: str
    name: str
    type: str
    value: str  # SQL for its value in the rows of an earlier format


_ADDED_COLUMNS = (
    _AddedColumn(2, "targets", "unknown", "TEXT", "CASE WHEN unread = 'throttled' THEN unread END"),
    _AddedColumn(2, "targets", "throttled", "INTEGER NOT NULL DEFAULT 0", "status IS 429 OR unread IS 'throttled'"),
    _AddedColumn(2, "targets", "accepted", "INTEGER NOT NULL DEFAULT 0", "0"),
    _AddedColumn(2, "targets", "cached", "INTEGER NOT NULL DEFAULT 0", "0"),
    _AddedColumn(2, "contents", "profile", "BLOB", "NULL"),
)


def migrate(sql: sqlite3.Connection, version: int) -> None:
    """Changes the file, in a transaction that it leaves open: a run that is then refused stays as it was."""
    sql.execute("BEGIN")
    for column in _ADDED_COLUMNS:
        if column.version > version:
            sql.execute(f"ALTER TABLE {column.table} ADD COLUMN {column.name} {column.type}")
            if column.value not in ("0", "NULL"):
                sql.execute(f"UPDATE {column.table} SET {column.name} = {column.value}")
    sql.execute("DROP VIEW observations")
    sql.execute(OBSERVATIONS_VIEW)
    sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def present_as_current(sql: sqlite3.Connection, version: int) -> None:
    """Shadows the tables with temporary views that have the new columns, and leaves the file untouched."""
    missing = [column for column in _ADDED_COLUMNS if column.version > version]
    for table in {column.table for column in missing}:
        added = ", ".join(f"{column.value} AS {column.name}" for column in missing if column.table == table)
        sql.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {added} FROM main.{table}")
