"""Makes the service's temporary folder, and removes those that killed services left."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from link_harvest.errors import OutputError
from link_harvest.store.database import file_uri

_PREFIX = "link-harvest-"
# SQLite's lock works on every system, and ends with its process. The file is empty until its lock is held.
_LOCK = "service.lock"


class ScratchFolder:
    """A temporary folder that is locked for as long as its service lives."""

    def __init__(self) -> None:
        try:
            for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
                if _is_abandoned(folder):
                    shutil.rmtree(folder, ignore_errors=True)
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
            self._lock = _locked(self.path, "rwc")
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise OutputError(f"Cannot make a folder for results: {cause}. Set TMPDIR.") from None

    def remove(self) -> None:
        self._lock.close()
        shutil.rmtree(self.path, ignore_errors=True)


def _locked(folder: Path, mode: str) -> sqlite3.Connection:
    lock = sqlite3.connect(f"{file_uri(folder / _LOCK)}?mode={mode}", timeout=0, uri=True, check_same_thread=False)
    try:
        lock.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA user_version = 1")
    except sqlite3.Error:
        lock.close()
        raise
    return lock


def _is_abandoned(folder: Path) -> bool:
    with suppress(OSError, sqlite3.Error):
        lock = folder / _LOCK
        if lock.stat().st_size and not (folder.is_symlink() or lock.is_symlink()):
            with closing(_locked(folder, "rw")):
                return True
    return False
