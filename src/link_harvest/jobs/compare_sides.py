"""Reads the two sides of a comparison, so that a kill at any moment loses neither.

A run file holds one site. OLD is read into --run's file; when it is whole it is renamed, and NEW takes its place.
So the second file's being there says that OLD is done.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.compare.comparison import new_root
from link_harvest.audit.compare.old_urls import OldUrls, UserFiles, listed_urls
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.compare.url_lists import digest_of
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.errors import RunFileError, StartError, UsageError
from link_harvest.jobs.check import check_plan, stored_run
from link_harvest.jobs.results.run import Run
from link_harvest.jobs.runs import execute, header_for
from link_harvest.jobs.session import Session
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.model.sites import Site
from link_harvest.options.checking import AuditOptions
from link_harvest.options.comparing import ChangesOptions, CompareOptions
from link_harvest.options.declaration import FilePath
from link_harvest.phrases import OptionRef, Phrase, respelled
from link_harvest.retrieve.credentials import OriginCredentials
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.store.database import Database
from link_harvest.store.facts import RunHeader
from link_harvest.store.reader import RunReader
from link_harvest.writing.gate import old_side_of

log = logging.getLogger(__name__)

CompareSide = FilePath | Run | RunReader

# How each side spells the options that an error names.
_NAMES: dict[str, dict[str, str | OptionRef]] = {
    "OLD": {"start": "OLD", "auth": OptionRef("old_auth"), "header": OptionRef("old_header")},
    "NEW": {"start": "NEW", "old": "OLD"},
}
_ONE_SITE = (
    "OLD and NEW are one site, {}. For OLD, name a run file made before the move: "
    "link-harvest crawl URL --all --run old.db"
)


def open_sides(
    session: Session, old: CompareSide, new: CompareSide, options: CompareOptions | ChangesOptions, runs: ExitStack
) -> tuple[RunReader | None, RunReader | None]:
    """Opens each side that is a stored run."""
    if not all(isinstance(side, str | os.PathLike | Run | RunReader) for side in (old, new)):
        raise UsageError("OLD and NEW must each be one URL, folder or run.")
    before, after = (runs.enter_context(run) if (run := stored_run(session, side)) else None for side in (old, new))
    if before and after:
        paths = before.database.path, after.database.path
        if before is after or (paths[0] and paths[1] and paths[0].samefile(paths[1])):
            raise UsageError("OLD and NEW are one run. Name an earlier run, and a later run or the site.")
        if options["run"] or options["resume"]:
            raise UsageError(
                Phrase("Both sides are stored runs, so nothing is crawled. Leave out {--run} and {--resume}.")
            )
    for side, stored in (("OLD", before), ("NEW", after)):
        if stored and options["require_text"] not in (None, stored.header.options.get("require_text")):
            log.warning(Phrase("{--require-text} has no effect on %s, which is a stored run."), side)
    return before, after


def text_of(side: CompareSide) -> str:
    assert not isinstance(side, Run | RunReader)
    return os.fspath(side)


def side_plan(session: Session, target: str, options: AuditOptions) -> Plan:
    plan = check_plan(session, [target], options)
    return replace(plan, needs=plan.needs | Needs.PROFILES)


def plan_of_old(session: Session, target: str, options: CompareOptions | ChangesOptions, new: Plan | None) -> Plan:
    def plan(site_url: str | None) -> Plan:
        own = {"auth": options["old_auth"], "header": options["old_header"], "site_url": site_url}
        return side_plan(session, target, cast(AuditOptions, {**options, **own}))

    # --site-url is NEW's if that is a folder, and then also serves an OLD that names no URL of its own.
    new_is_folder = new is not None and new.starts.folder is not None
    chosen = plan(options["old_site_url"] or (None if new_is_folder else options["site_url"]))
    folder = chosen.starts.folder
    if folder and folder.site_url == PLACEHOLDER_SITE and options["site_url"]:
        chosen = plan(options["site_url"])
    return chosen


def old_plan(session: Session, target: str, options: CompareOptions, new: Plan | None, files: UserFiles) -> Plan:
    """Returns the plan for a site that has moved."""
    chosen = plan_of_old(session, target, options, new)
    folder, new_is_folder = chosen.starts.folder, new is not None and new.starts.folder is not None
    if new and folder and new.starts.folder and folder.root.resolve() == new.starts.folder.root.resolve():
        raise UsageError(_ONE_SITE.format(folder.root))

    def asked(site: Site) -> Iterable[str]:
        """Called as soon as the start has landed, so that no whole crawl is spent on the wrong site."""
        if new and not (folder or new_is_folder):
            _require_two_sites(site, new.starts.urls[0])
        # What OLD has at a listed URL tells where that has gone.
        listed = (url for each in files.url_lists for url, _ in listed_urls(each, site, options["alias"]))
        return [url for url in listed if url and url.startswith(site.root)]

    return replace(chosen, asked=asked)


def _require_two_sites(old: Site, new_url: str) -> None:
    if site_contains(old, new_url) and urls.path(new_url).rstrip("/") == urls.path(old.root).rstrip("/"):
        raise UsageError(_ONE_SITE.format(old.root))


async def read_old(session: Session, plan: Plan, progress: ProgressCallback | None, *, set_aside: bool) -> RunReader:
    """Reads OLD. With `set_aside`, a run that is whole leaves --run's file to NEW."""
    header = header_for("compare", AuditOptions, plan)
    if not (plan.options["run"] and set_aside):
        return await read_side(session, plan, header, progress, "OLD")
    session.require_files(plan.options["run"])
    file = Path(plan.options["run"])
    aside = old_side_of(file)
    if not os.path.lexists(aside):
        run = await read_side(session, plan, header, progress, "OLD")
        if run.end is None or run.end.interrupted:
            return run
        run.close()
        try:
            file.rename(aside)
        except OSError as error:
            raise RunFileError(
                Phrase("Cannot rename {} to {}: {}. Then add {--resume}.", file, aside, error.strerror)
            ) from None
        return RunReader(Database.for_reading(aside))
    if not plan.options["resume"]:
        raise RunFileError(
            Phrase("{} exists. Add {--resume} to go on with it, or remove it, or name another file.", aside)
        )
    return await read_side(session, plan.with_options(run=aside, resume=True), header, progress, "OLD")


async def read_new(
    session: Session,
    plan: Plan,
    old: RunReader,
    files: UserFiles,
    progress: ProgressCallback | None,
    *,
    old_is_live: bool,
) -> RunReader:
    options = cast(CompareOptions, plan.options)

    def asked(site: Site) -> Iterable[str]:
        if old.site is None:
            return ()
        if old_is_live and not plan.starts.folder:
            _require_two_sites(old.site, site.root)
        side = ComparedSite(old, old.site, old.site.root)
        return [entry.new_url for entry in OldUrls(side, new_root(site), files, options | {"ignore_url": ()})]

    plan = replace(plan, asked=asked)
    if options["via_old"] and old.site:
        if old.site.root == PLACEHOLDER_SITE:
            raise UsageError(
                Phrase("{--via-old} needs OLD's URL, and the folder names none. Add {--old-site-url URL}.")
            )
        if plan.starts.folder:
            plan.starts.folder.reachable_hosts = [*plan.also_hosts, urls.hostname(old.site.root)]
        plan = replace(plan, grant=OriginCredentials([old.site.root], options["old_auth"], options["old_header"]))
    header = header_for("compare", CompareOptions, plan)
    # What is requested is settled when the run begins, so a resumed one needs the same OLD and the same rows.
    settled = {
        "old": [*old.header.start, old.header.started],
        "redirect_map": files.redirect_map and files.redirect_map.digest,
        "urls": digest_of(files.url_lists),
    }
    if options["run"] and not os.path.lexists(options["run"]):
        plan = plan.with_options(resume=False)
    return await read_side(session, plan, replace(header, options=header.options | settled), progress, "NEW")


async def read_side(
    session: Session, plan: Plan, header: RunHeader, progress: ProgressCallback | None, side: str
) -> RunReader:
    """Crawls one side. Errors name crawl's options and no side, so they get this side's."""

    def spelling(option: OptionRef) -> str | OptionRef:
        return _NAMES[side].get(option.name, option)

    try:
        return await execute(session, plan, header, progress, fresh=side == "NEW")
    except StartError as error:
        raise StartError(Phrase("{}: {}", side, respelled(error, spelling))) from None
    except UsageError as error:
        raise UsageError(respelled(error, spelling)) from None
