"""Creates, resumes and opens run files, without ever damaging what is at the path."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Self, TypeVar

import msgspec

from link_harvest.errors import RunFileError
from link_harvest.options.declaration import FilePath
from link_harvest.phrases import Phrase
from link_harvest.store.facts import META_KEYS, RunHeader
from link_harvest.store.migrations import migrate, present_as_current
from link_harvest.store.schema import APPLICATION_ID, FORMAT_VERSION, PAGE_BYTES, SCHEMA
from link_harvest.writing.gate import is_sqlite_file
from link_harvest.writing.replacing import replacing

Fact = TypeVar("Fact", bound=msgspec.Struct)

_CACHE_KIB = 32 * 1024
_READING_CACHE_KIB = 8 * 1024  # a miss is only a copy from the system's cache, and `compare` has two runs open
_WAL_PAGES = 16_000  # each checkpoint waits for the disk, and writes an index page once however often it changed
_LOCK_WAIT_SECONDS = 0.5
_MARKS = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"


class _Connection(sqlite3.Connection):
    """Closes when the last row that needs it is gone, so that `harvest(...).links` works without a `with`."""

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # it never opened
            self.close()


def file_uri(path: PurePath) -> str:
    """Returns an absolute path as SQLite reads it: a Windows share is part of the path, not the URI's host."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, timeout=_LOCK_WAIT_SECONDS, uri=True, check_same_thread=False, factory=_Connection)


def temporary_connection() -> sqlite3.Connection:
    """Opens an SQLite temporary file: in memory until it grows, and gone however the process ends."""
    connection = _connect("")
    connection.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KIB}")
    return connection


class Database:
    """The SQLite connection to a run, temporary or in a run file."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.sql = connection
        self.path = path
        self.hold_checkpoints = False  # set while a step is half done, if other tasks may commit meanwhile
        self.is_behind = False  # set while a run that heals holds less than its last checkpoint does

    @classmethod
    def temporary(cls) -> Self:
        database = cls(temporary_connection(), None)
        database.sql.executescript(SCHEMA + PAGE_BYTES.format("main"))
        return database

    @classmethod
    def for_writing(cls, path: FilePath, *, resume: bool) -> Self:
        """Holds the file's lock until `finish` or `close`."""
        file = Path(path)
        try:
            os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
        except FileExistsError:
            # An empty file is what `mktemp` leaves, or a run killed in its first moment.
            if not resume and not (file.is_file() and file.stat().st_size == 0):
                raise RunFileError(
                    Phrase("{} exists. Add {--resume} to continue it, or remove it, or name another file.", file)
                ) from None
        except OSError as error:
            raise RunFileError(f"Cannot create {file}: {error.strerror}. Choose a writable folder.") from None
        with cls._connecting(file, "rw") as database:
            database.sql.execute("PRAGMA locking_mode = EXCLUSIVE")
            is_new = not database.sql.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            version = FORMAT_VERSION if is_new else database._format_version()
            database.sql.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = {_WAL_PAGES};"
                "BEGIN EXCLUSIVE; COMMIT"
            )
            if is_new:
                database.sql.executescript(f"BEGIN; {SCHEMA} {_MARKS} COMMIT;")
            elif version < FORMAT_VERSION:
                migrate(database.sql, version)
        return database

    @classmethod
    def for_reading(cls, path: FilePath) -> Self:
        file = Path(path)
        if not file.is_file():
            raise RunFileError(
                f"There is no run file {file}. Make one with: link-harvest crawl --start URL --run {file}"
            )
        if Path(f"{file}-journal").exists() and is_sqlite_file(file):
            # A writer was killed as it changed the journal mode, and only a connection that may write can undo that.
            with explained_errors(file), closing(_connect(f"{file_uri(file.absolute())}?mode=rw")) as recovering:
                recovering.execute("PRAGMA user_version")
        with cls._connecting(file, "ro") as database:
            present_as_current(database.sql, database._format_version())
        return database

    @classmethod
    @contextmanager
    def _connecting(cls, file: Path, mode: str) -> Iterator[Self]:
        with explained_errors(file):
            database = cls(_connect(f"{file_uri(file.absolute())}?mode={mode}"), file)
            try:
                yield database
                database.sql.execute(PAGE_BYTES.format("temp"))
                database.sql.execute(f"PRAGMA cache_size = -{_READING_CACHE_KIB if mode == 'ro' else _CACHE_KIB}")
            except BaseException:
                database.close()
                raise

    def _format_version(self) -> int:
        """Raises unless the file is a run that this version can read."""
        if self.sql.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _not_a_run(self.path)
        version: int = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise RunFileError(f"{self.path} is from a newer link-harvest (format {version}). Upgrade to open it.")
        return version

    def fact(self, kind: type[Fact]) -> Fact | None:
        row = self.sql.execute("SELECT value FROM meta WHERE name = ?", (META_KEYS[kind],)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def keep(self, fact: msgspec.Struct) -> None:
        """Stores one fact about the whole run."""
        self.sql.execute("REPLACE INTO meta VALUES (?, ?)", (META_KEYS[type(fact)], msgspec.json.encode(fact).decode()))

    def forget(self, kind: type[Fact]) -> None:
        self.sql.execute("DELETE FROM meta WHERE name = ?", (META_KEYS[kind],))

    def checkpoint(self) -> None:
        """Makes what was written so far survive a kill."""
        if self.path and not (self.hold_checkpoints or self.is_behind):
            self.sql.commit()

    def prepare_to_fall_behind(self) -> None:
        """Gives a temporary run a checkpoint, and the journal that it takes to go back there."""
        if not self.path:
            self.sql.commit()
            self.sql.execute("PRAGMA journal_mode = TRUNCATE")

    def drop_unfinished_step(self) -> None:
        """Goes back to the last checkpoint. A temporary run is never resumed, so it does that only while behind."""
        if self.path or self.is_behind:
            self.sql.rollback()

    def finish(self) -> None:
        """Leaves one plain file that others can read, also from a read-only place."""
        if self.path:  # a temporary run would only write its cache out, to be read by nobody
            self.sql.commit()
            self.sql.execute("PRAGMA journal_mode = DELETE")
            self.sql.close()
            self.sql = self.for_reading(self.path).sql

    def save_as(self, path: FilePath) -> None:
        """Copies a temporary run to a run file. What was at the path stays until the copy is whole."""
        with replacing(path, by_renaming=True) as draft, explained_errors(Path(path)):
            self.sql.commit()
            with closing(_connect(file_uri(Path(draft.name).absolute()))) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                self.sql.backup(copy)
                copy.executescript(f"DROP TABLE page_bytes; {_MARKS}")
            # What a killed run left there would be taken for a part of the new file.
            for suffix in ("-wal", "-shm", "-journal"):
                Path(os.path.realpath(path) + suffix).unlink(missing_ok=True)

    @staticmethod
    def holds_a_run(path: FilePath) -> bool:
        """Says whether a file has more than a run that was killed in its first moment leaves."""
        if not is_sqlite_file(path):
            return False
        with suppress(RunFileError), closing(Database.for_reading(path)) as database, explained_errors(database.path):
            return database.fact(RunHeader) is not None
        return False

    def discard(self) -> None:
        self.close()
        if self.path:
            with suppress(OSError):
                self.path.unlink()

    def close(self) -> None:
        self.sql.close()


def _not_a_run(path: Path | None) -> RunFileError:
    return RunFileError(
        Phrase("{} is not a link-harvest run. Name a file that {--run} made; this one is untouched.", path)
    )


@contextmanager
def explained_errors(path: Path | None) -> Iterator[None]:
    """Turns SQLite's failures into ours."""
    try:
        yield
    except (msgspec.DecodeError, sqlite3.DatabaseError) as error:
        raise explained(error, path) from None


def explained(error: Exception, path: Path | None) -> RunFileError:
    name = path or "the temporary run (in TMPDIR)"
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return _not_a_run(path)
    if isinstance(error, msgspec.DecodeError):
        message = f"{name} is damaged. Use a copy of it, or crawl again."
    elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        message = f"{name} is in use by another process. Wait for that to end, or name another file."
    elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        fix = Phrase("try again; a run that stopped halfway takes {--resume}") if path else "try again"
        message = Phrase("Cannot write {}: the disk is full or failing. Make room, then {}.", name, fix)
    elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
        message = f"Cannot open {name}: {error}. Check that it is a file, and its permissions."
    elif "closed" in str(error):
        message = "The run is closed. Read its rows inside the `with` block."
    else:
        message = f"{name} is damaged ({error}). Use a copy of it, or crawl again."
    return RunFileError(message)
