"""The `--cache` file: good results of other hosts' URLs, and their history. docs/formats.md has its format."""

import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from link_harvest import clock
from link_harvest.errors import InputError, UsageError
from link_harvest.options.caching import CacheOptions, parse_duration
from link_harvest.options.hosts import HostOptions, HostSettings
from link_harvest.phrases import Phrase

log = logging.getLogger(__name__)

APPLICATION_ID = 0x4C48_4341  # "LHCA"
FORMAT_VERSION = 1

UrlState = Literal["good", "bad", "unknown"]

_LOCK_WAIT_SECONDS = 60
_KEPT = timedelta(days=400)  # how long a URL that no run requests stays in the file
# Times are those of clock.now(), which sort as text. `headers` has the names of the headers that the URL was sent.
_SCHEMA = """
CREATE TABLE urls (
    url TEXT NOT NULL,
    headers TEXT NOT NULL,
    requested_at TEXT NOT NULL,
    last_ok TEXT,
    failing_since TEXT,
    result BLOB,
    PRIMARY KEY (url, headers)
)"""
# The condition keeps a slower job, or a run file that is judged again, from undoing what a later run has seen.
_RECORD = """
INSERT INTO urls VALUES (
    :url, :headers, :at, CASE :state WHEN 'good' THEN :at END, CASE :state WHEN 'bad' THEN :at END, :result
)
ON CONFLICT (url, headers) DO UPDATE SET
    requested_at = :at,
    last_ok = coalesce(excluded.last_ok, last_ok),
    failing_since = CASE :state WHEN 'bad' THEN coalesce(failing_since, :at) END,
    result = CASE WHEN :state = 'good' AND requested_at = :at THEN coalesce(:result, result) ELSE :result END
WHERE requested_at <= :at
"""


class UrlHistory(NamedTuple):
    """The times at which a URL began to fail and last worked."""

    failing_since: str | None = None
    last_ok: str | None = None


class LinkCache:
    """Holds a lock only while it reads or writes, so parallel jobs can share the file."""

    def __init__(self, sql: sqlite3.Connection, path: Path, max_age: timedelta, hosts: HostSettings) -> None:
        self._sql = sql
        self._path = path
        self._max_age = max_age
        self._hosts = hosts
        self._offered: dict[str, bytes] = {}
        with self._writing():
            self._require_our_format()

    def _require_our_format(self) -> None:
        marks = [self._sql.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")]
        if marks == [0, 0] and not self._path.stat().st_size:
            self._sql.execute(_SCHEMA)
            self._sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        elif marks[0] != APPLICATION_ID:
            raise _not_a_cache(self._path)
        elif marks[1] != FORMAT_VERSION:
            raise InputError(f"{self._path} is the cache of a newer link-harvest. Upgrade, or name another file.")
        # Also for an existing file, so that one which cannot be written fails before any request.
        self._sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def header_names(self, url: str) -> str:
        """Returns what tells a request with the user's headers from one without. Their values are secret."""
        return " ".join(sorted(self._hosts.headers(url)))

    def result(self, url: str) -> bytes | None:
        """Returns the URL's result, if it was good when last requested and that was recently enough."""
        row = self._row("requested_at, result", url)
        if row is None:
            return None
        age = datetime.fromisoformat(clock.now()) - datetime.fromisoformat(row[0])
        return row[1] if timedelta() <= age < self._max_age else None

    def history(self, url: str) -> UrlHistory:
        return UrlHistory(*self._row("failing_since, last_ok", url) or ())

    def offer(self, url: str, result: bytes) -> None:
        """Holds a result until `record` says whether it was good."""
        self._offered[url] = result

    def record(self, states: Iterable[tuple[str, UrlState]], at: str) -> None:
        """Stores what a run that ended `at` has seen of the URLs that it requested."""
        rows = [
            {
                "url": url,
                "headers": self.header_names(url),
                "at": at,
                "state": state,
                "result": self._offered.get(url) if state == "good" else None,
            }
            for url, state in states
        ]
        with self._writing():
            self._sql.executemany(_RECORD, rows)
            oldest = clock.timestamp(datetime.fromisoformat(at) - _KEPT)
            self._sql.execute("DELETE FROM urls WHERE requested_at < ?", (oldest,))

    def forget_result(self, url: str) -> None:
        """Makes the next run request the URL."""
        with self._writing():
            self._sql.execute("UPDATE urls SET result = NULL WHERE url = ? AND result IS NOT NULL", (url,))

    def _row(self, columns: str, url: str) -> Any:
        with _explained(self._path):
            query = f"SELECT {columns} FROM urls WHERE url = ? AND headers = ?"
            return self._sql.execute(query, (url, self.header_names(url))).fetchone()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with _explained(self._path), self._sql:
            self._sql.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def open_cache(options: CacheOptions, hosts: Mapping[str, HostOptions] | None) -> Iterator[LinkCache | None]:
    """Opens or creates the file that `cache` names. Without one, it yields None."""
    if not options["cache"]:
        if options["grace"] is not None:
            raise UsageError(Phrase("{--grace} needs the history of earlier runs. Add {--cache FILE}."))
        yield None
        return
    path = Path(options["cache"])
    if os.environ.get("SOURCE_DATE_EPOCH"):
        log.warning("SOURCE_DATE_EPOCH is set, so the ages in %s are measured by it. Unset it for a real clock.", path)
    with _explained(path):
        if path.exists() and not path.is_file():
            raise InputError(f"The cache {path} is not a file. Name one, such as links-cache.db.")
        path.parent.mkdir(parents=True, exist_ok=True)
        sql = sqlite3.connect(path.absolute(), timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
    with closing(sql):
        yield LinkCache(sql, path, parse_duration(options["cache_max_age"]), HostSettings(hosts))


def _not_a_cache(path: Path) -> InputError:
    return InputError(
        Phrase("{} is not a link-harvest cache, and was left as it is. Give {--cache} another file.", path)
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot use the cache {path}: {error.strerror}. Choose a writable folder.") from None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _not_a_cache(path) from None
        fix = {
            sqlite3.SQLITE_BUSY: "End the program that holds it",
            sqlite3.SQLITE_CORRUPT: "Remove it, and the next run starts a new one",
        }.get(error.sqlite_errorcode & 0xFF, "Choose a file that can be written, on a disk with room")
        raise InputError(f"Cannot use the cache {path}: {error}. {fix}.") from None
