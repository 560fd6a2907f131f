"""Opens the run that a crawl builds on, and lets a complete run take its place."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from link_harvest.audit import graph
from link_harvest.audit.coverage import ExplainedGap
from link_harvest.errors import UsageError
from link_harvest.jobs.session import Session
from link_harvest.options.crawling import SiteOptions
from link_harvest.options.declaration import FilePath
from link_harvest.phrases import Phrase
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from link_harvest.store.views import keep_pages
from link_harvest.writing.replacing import require_writable

log = logging.getLogger(__name__)


def open_previous(session: Session, path: FilePath) -> RunReader | None:
    """The first of a series of runs has none before it, which is no error: the result is the same."""
    session.require_files(path)
    if not os.path.lexists(path):
        log.warning("There is no %s yet, so every page is downloaded.", path)
        return None
    return RunReader(Database.for_reading(path))


def run_is(options: SiteOptions, path: FilePath | None) -> bool:
    """Says whether --run names this file, which may not exist yet."""
    if not (options["run"] and path):
        return False
    with suppress(OSError):
        return Path(path).samefile(options["run"])
    return os.path.realpath(path) == os.path.realpath(options["run"])


def require_replaceable(options: SiteOptions, path: FilePath) -> None:
    if options["resume"]:
        raise UsageError(
            Phrase("{} is replaced only by a complete run, so it holds none to resume. Leave out {--resume}.", path)
        )
    require_writable(path)


def replace_run(path: FilePath, run: RunReader, gaps: Sequence[ExplainedGap]) -> bool:
    """Puts a temporary run in the place of the file, which is closed, and says whether it did."""
    if gaps and os.path.lexists(path):
        log.warning("%s stays as it was, since this run is incomplete.", path)
        return False
    keep_pages(run.database, graph.pages)
    run.database.save_as(path)
    return True


def kept_in(path: FilePath, run: RunReader, gaps: Sequence[ExplainedGap]) -> RunReader:
    """As `replace_run`, but returns the run from where it then is."""
    try:
        if not replace_run(path, run, gaps):
            return run
    except BaseException:
        run.close()
        raise
    with closing(run):
        return RunReader(Database.for_reading(path))
