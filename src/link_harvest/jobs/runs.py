"""Executes a plan into a new or resumed run, to its end or until it is interrupted."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Mapping
from contextlib import ExitStack, closing, nullcontext
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.audit import graph
from link_harvest.audit.coverage import crawl_gaps
from link_harvest.audit.deadline import StopDeadline
from link_harvest.crawl.crawler import Crawler
from link_harvest.crawl.pipeline import task_group
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.errors import StartError, UsageError
from link_harvest.jobs.previous import kept_in, open_previous, require_replaceable, run_is
from link_harvest.jobs.session import Session
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.model.sites import Site
from link_harvest.options.declaration import Field, FilePath, fields_of
from link_harvest.phrases import OptionRef, Phrase
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.sites.stored import with_site
from link_harvest.store.database import Database, explained_errors
from link_harvest.store.facts import RunEnd, RunHeader
from link_harvest.store.reader import RunReader
from link_harvest.store.saved import needs_healing
from link_harvest.store.schema import FORMAT_VERSION
from link_harvest.store.unknown import UnknownResults
from link_harvest.store.views import keep_pages

log = logging.getLogger(__name__)

_FRESH = timedelta(hours=6)  # long enough to retry a CI job, and shorter than the time to the next night's

Watcher = Callable[[Database], Coroutine[Any, Any, None]]  # reads the run beside the crawl, until that ends


def header_for(command: str, group: type, plan: Plan) -> RunHeader:
    """Describes a run by those options of `group` that shape its result."""
    values: Mapping[str, Any] = plan.options
    options = {
        name: _stored(field, values[name])
        for name, field in fields_of(group).items()
        if not field.option.tuning and name != "start"
    }
    header = RunHeader(
        command=command,
        start=plan.starts.shown,
        options=options,
        log_level=plan.options["log_level"],
        started=clock.now(),
        partial=plan.extent == "files" and not plan.sitemap,
        names_files=plan.extent == "files" and any(map(os.path.isfile, plan.starts.shown)),
        resources=Needs.RESOURCES in plan.needs,
        format=FORMAT_VERSION,
    )
    return with_site(header, plan.starts.site)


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
    return header.start, shaping_options(group, header)


def shaping_options(group: type, header: RunHeader) -> dict[str, Any]:
    usable = [name for name, field in fields_of(group).items() if not field.option.secret]
    return {name: value for name, value in header.options.items() if name in usable}


async def execute(
    session: Session,
    plan: Plan,
    header: RunHeader,
    progress: ProgressCallback | None = None,
    *,
    fresh: bool = False,
    watch: Watcher | None = None,
) -> RunReader:
    """Returns the run that the plan gives. The caller closes it. With `fresh`, one that finished long ago is stale."""
    path = plan.option("previous")
    if not path:
        return await _execute(session, plan, header, progress, fresh, watch)
    previous = open_previous(session, path)
    with closing(previous) if previous else nullcontext():
        plan = replace(plan, previous=previous)
        if replaces := run_is(plan.options, path):
            require_replaceable(plan.options, path)
        run = await _execute(session, plan.with_options(run=None) if replaces else plan, header, progress, fresh, watch)
    return kept_in(plan.option("run"), run, crawl_gaps(run)) if replaces else run


async def _execute(
    session: Session,
    plan: Plan,
    header: RunHeader,
    progress: ProgressCallback | None,
    fresh: bool,
    watch: Watcher | None,
) -> RunReader:
    fetcher = session.fetcher(plan.options, plan.starts.typed, plan.starts.folder)
    if plan.grant:
        fetcher.credentials.add(plan.grant)
    run = _earlier_run(session, plan, header)
    if run is None or run.end is None or run.end.interrupted or needs_healing(run.database):
        if run:
            header = run.header
            plan.options["exclude"] = header.options.get("exclude", ())  # those of every part of the run
            run.close()
        run = await _crawl_into(_open(plan), session, plan, header, fetcher, progress, watch)
    finished = run.header.first_finished or header.first_finished
    if fresh and finished and datetime.fromisoformat(clock.now()) - datetime.fromisoformat(finished) > _FRESH:
        run.stale_since = finished
    return run


def _earlier_run(session: Session, plan: Plan, header: RunHeader) -> RunReader | None:
    """Opens the run that is to be resumed, only for reading: a file that is refused stays as it is, to the byte."""
    path, resume = plan.options["run"], plan.options["resume"]
    if path is None:
        if resume:
            raise UsageError(Phrase("{--resume} needs the run to continue. Add {--run FILE}."))
        return None
    session.require_files(path)
    if resume and not os.path.exists(path):  # noqa: PTH110 (this never raises)
        log.warning("There is no %s to resume, so the run starts from the beginning.", path)
    if not (resume and Database.holds_a_run(path)):
        return None
    with ExitStack() as on_refusal:
        run = on_refusal.enter_context(closing(RunReader(Database.for_reading(path))))
        with explained_errors(run.database.path):
            run.header = _continued(run, header)
            if finished := run.header.first_finished:
                what = "Only what failed or was hidden then is" if needs_healing(run.database) else "Nothing is"
                log.warning(
                    "%s finished on %s. %s requested again; for a fresh result, remove it.", path, finished[:10], what
                )
        on_refusal.pop_all()
    return run


def _continued(run: RunReader, header: RunHeader) -> RunHeader:
    """Returns the header with which the run goes on. Raises if `header` asks for another result."""
    earlier, path = run.header, run.database.path
    if earlier.command != header.command:
        raise UsageError(f"{path} was made by {earlier.command}. Resume it with that command.")
    if UnknownResults(run.database).has_wall():
        # The fix for a wall is to give credentials, so a resumed run may gain them.
        added = {name: True for name in ("auth", "header") if header.options.get(name)}
        earlier = replace(earlier, options=earlier.options | added)
    excluded = earlier.options.get("exclude", [])
    if added_patterns := [each for each in header.options["exclude"] if each not in excluded]:
        earlier = replace(earlier, options=earlier.options | {"exclude": [*excluded, *added_patterns]})
        header = replace(header, options=header.options | {"exclude": earlier.options["exclude"]})
    # An option that the earlier version did not have is at its default there, or it would be a new format.
    changed = [OptionRef("start")] * (earlier.start != header.start) + [
        OptionRef(name) for name, value in earlier.options.items() if header.options.get(name, value) != value
    ]
    if changed:
        raise UsageError(
            Phrase(
                "Cannot resume {}: it was made with another {}. "
                "Give the same options as then, or start a new run file.",
                path,
                Phrase.of(changed, ", "),
            )
        )
    finished = run.end.time if run.end and not run.end.interrupted else None
    return replace(earlier, log_level=header.log_level, first_finished=earlier.first_finished or finished)


def _open(plan: Plan) -> Database:
    path = plan.options["run"]
    return Database.temporary() if path is None else Database.for_writing(path, resume=plan.options["resume"])


async def _crawl_into(
    database: Database,
    session: Session,
    plan: Plan,
    header: RunHeader,
    fetcher: Fetcher,
    progress: ProgressCallback | None,
    watch: Watcher | None,
) -> RunReader:
    try:
        with explained_errors(database.path):
            has_begun = database.fact(Site) is not None
            database.keep(header)
            if not has_begun:
                database.checkpoint()
            database.forget(RunEnd)
            try:
                await _crawl(session, plan, database, fetcher, progress, watch)
            except StartError as error:
                if not has_begun:
                    raise
                log.warning("%s stays as it was. %s", database.path, error)
                database.drop_unfinished_step()
            database.finish()
    except BaseException:
        _abandon(database, resumed=plan.options["resume"])
        raise
    return RunReader(database)


async def _crawl(
    session: Session,
    plan: Plan,
    database: Database,
    fetcher: Fetcher,
    progress: ProgressCallback | None,
    watch: Watcher | None,
) -> None:
    crawler: Crawler | None = None

    async def crawl() -> None:
        nonlocal crawler
        options = plan.options
        parsers = await session.parsers(options)
        crawler = Crawler(plan, database, fetcher, parsers, lambda: session.browser(options), progress)
        async with task_group() as tasks:
            watching = tasks.create_task(watch(database)) if watch else None
            await crawler.run()
            if watching:
                watching.cancel()

    crawling, interruption = asyncio.create_task(crawl()), asyncio.create_task(session.interrupted.wait())
    try:
        await asyncio.wait((crawling, interruption), return_when=asyncio.FIRST_COMPLETED)
    finally:
        crawling.cancel()
        interruption.cancel()
        await asyncio.wait((crawling, interruption))
    if crawling.cancelled():
        # A finished run that has only begun to heal is worth more as it was than as an interrupted one.
        if crawler and not (database.is_behind and RunReader(database).header.first_finished):
            crawler.keep_fetched(StopDeadline(session.interrupted.is_set).time_is_up)
        # Half an admitted level, or half a sitemap, would change the order when the run resumes.
        database.drop_unfinished_step()
    else:
        crawling.result()
    if database.fact(RunEnd) is None:  # else the run is back at its earlier end
        database.keep(RunEnd(clock.now(), interrupted=crawling.cancelled()))
        if database.path:  # nothing else is ever queried
            keep_pages(database, graph.pages)


def _abandon(database: Database, *, resumed: bool) -> None:
    """Closes a failed run, and removes a new file with no page in it, which would block the next attempt."""
    try:
        database.drop_unfinished_step()
        is_empty = not resumed and database.fact(Site) is None
        database.finish()
    except Exception:
        is_empty = False
    if is_empty:
        database.discard()
    else:
        database.close()
