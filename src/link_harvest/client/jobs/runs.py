"""Executes a plan into a new or resumed run, to its end or until it is interrupted."""

import asyncio
import logging
import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.client.session import Session
from link_harvest.crawl.crawler import Crawler
from link_harvest.crawl.plan import Plan
from link_harvest.errors import StartError, UsageError
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.options.declaration import Field, FilePath, fields_of
from link_harvest.store.database import Database, explained_errors
from link_harvest.store.facts import RunEnd, RunHeader, Site
from link_harvest.store.reader import RunReader
from link_harvest.store.saved import SavedResults
from link_harvest.store.schema import FORMAT_VERSION
from link_harvest.store.unknown import UnknownResults

log = logging.getLogger(__name__)


def header_for(command: str, group: type, plan: Plan) -> RunHeader:
    """Describes a run by those options of `group` that shape its result."""
    values: Mapping[str, Any] = plan.options
    options = {
        name: _stored(field, values[name])
        for name, field in fields_of(group).items()
        if not field.option.tuning and name != "start"
    }
    folder = plan.starts.folder
    repository = folder.repository if folder else None
    return RunHeader(
        command=command,
        start=plan.starts.shown,
        options=options,
        log_level=plan.options["log_level"],
        started=clock.now(),
        folder=plan.starts.path_of(folder),
        repository=plan.starts.path_of(repository),
        repository_url=repository.site_url if repository else None,
        generated=plan.starts.generated,
        partial=plan.only_files and not plan.sitemap,
        resources=plan.resources,
        site_url_hint=folder.site_url_hint if folder else None,
        format=FORMAT_VERSION,
    )


def _stored(field: Field, value: Any) -> Any:
    if field.option.secret:
        return bool(value)  # not even a hash, from which a password could be guessed
    if isinstance(value, str) and "@" in value and (url := urls.resolve_web(value)):
        return urls.without_credentials(url)
    return value


def asked_of(session: Session, group: type, path: FilePath) -> tuple[list[str], dict[str, Any]]:
    """Returns the start URLs and options of a run, so that `--run FILE --resume` needs no others."""
    session.require_files(path)
    with closing(RunReader(Database.for_reading(path))) as run:
        header = run.header
    usable = [name for name, field in fields_of(group).items() if not field.option.secret]
    return header.start, {name: value for name, value in header.options.items() if name in usable}


async def execute(
    session: Session, plan: Plan, header: RunHeader, progress: ProgressCallback | None = None
) -> RunReader:
    """Returns the run that the plan gives. The caller closes it."""
    database = _open(session, plan)
    try:
        with explained_errors(database.path):
            _begin(database, header)
            await _crawl_what_is_missing(session, plan, database, progress)
            database.finish()
    except BaseException:
        _abandon(database, resumed=plan.options["resume"])
        raise
    return RunReader(database)


async def _crawl_what_is_missing(
    session: Session, plan: Plan, database: Database, progress: ProgressCallback | None
) -> None:
    end, has_begun = database.fact(RunEnd), database.fact(Site) is not None
    if end and not end.interrupted:
        needs_healing = SavedResults(database).needs_healing()
        what = "Only what failed or was hidden then is" if needs_healing else "Nothing is"
        log.warning(
            "%s finished on %s. %s requested again; for a fresh result, remove it.", database.path, end.time[:10], what
        )
        if not needs_healing:
            return
    database.forget(RunEnd)
    database.checkpoint()
    try:
        await _crawl(session, plan, database, progress)
    except StartError as error:
        if not has_begun:
            raise
        log.warning("%s stays as it was. %s", database.path, error)
        database.drop_unfinished_step()
        if end:
            database.keep(end)


def _open(session: Session, plan: Plan) -> Database:
    path, resume = plan.options["run"], plan.options["resume"]
    if path is None:
        if resume:
            raise UsageError("--resume needs the run to continue. Add --run FILE.")
        return Database.temporary()
    session.require_files(path)
    if resume and not os.path.exists(path):  # noqa: PTH110 (this never raises)
        log.warning("There is no %s to resume, so the run starts from the beginning.", path)
    return Database.for_writing(path, resume=resume)


def _begin(database: Database, header: RunHeader) -> None:
    earlier = database.fact(RunHeader)
    if earlier:
        if earlier.command != header.command:
            raise UsageError(f"{database.path} was made by {earlier.command}. Resume it with that command.")
        if UnknownResults(database).has_wall():
            # The fix for a wall is to give credentials, so a resumed run may gain them.
            added = {name: True for name in ("auth", "header") if header.options.get(name)}
            earlier = replace(earlier, options=earlier.options | added)
        # An option that the earlier version did not have is at its default there, or it would be a new format.
        changed = ["--start"] * (earlier.start != header.start) + [
            f"--{name.replace('_', '-')}"
            for name, value in earlier.options.items()
            if header.options.get(name, value) != value
        ]
        if changed:
            raise UsageError(
                f"Cannot resume {database.path}: it was made with another {', '.join(changed)}. "
                "Give the same options as then, or start a new run file."
            )
    database.keep(replace(earlier, log_level=header.log_level) if earlier else header)


async def _crawl(session: Session, plan: Plan, database: Database, progress: ProgressCallback | None) -> None:
    async def crawl() -> None:
        options = plan.options
        fetcher = session.fetcher(options, plan.starts.typed, plan.starts.folder)
        if plan.grant:
            fetcher.credentials.add(plan.grant)
        parsers = await session.parsers(options)
        await Crawler(plan, database, fetcher, parsers, lambda: session.browser(options), progress).run()

    crawling, interruption = asyncio.create_task(crawl()), asyncio.create_task(session.interrupted.wait())
    try:
        await asyncio.wait((crawling, interruption), return_when=asyncio.FIRST_COMPLETED)
    finally:
        crawling.cancel()
        interruption.cancel()
        await asyncio.wait((crawling, interruption))
    if crawling.cancelled():
        # Half an admitted level, or half a sitemap, would change the order when the run resumes.
        database.drop_unfinished_step()
    else:
        crawling.result()
    database.keep(RunEnd(clock.now(), interrupted=crawling.cancelled()))


def _abandon(database: Database, *, resumed: bool) -> None:
    """Closes a failed run, and removes a new file with no page in it, which would block the next attempt."""
    try:
        database.drop_unfinished_step()
        is_empty = not resumed and database.fact(Site) is None
    except Exception:
        is_empty = False
    if is_empty:
        database.discard()
    else:
        database.close()
