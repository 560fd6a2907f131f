"""Runs `check`: crawls the target or opens a stored run, and judges it."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any, Unpack

from link_harvest.audit.baseline import parse_baseline
from link_harvest.audit.check.judging import judge
from link_harvest.audit.deadline import StopDeadline
from link_harvest.client.jobs.runs import asked_of, execute, header_for
from link_harvest.client.results.check import CheckResult
from link_harvest.client.results.run import Run, reader_of
from link_harvest.client.session import Session, within_total_timeout
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.start.folders import read_tree
from link_harvest.crawl.start.targets import web_starts
from link_harvest.errors import UsageError
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import Problem
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.options.checking import AuditOptions, CheckOptions
from link_harvest.options.declaration import FilePath, fields_of
from link_harvest.report.data import SiteOverview
from link_harvest.store.database import Database, is_sqlite_file
from link_harvest.store.reader import RunReader
from link_harvest.text.files import read_text, replacing

log = logging.getLogger(__name__)

CheckTarget = FilePath | Sequence[FilePath] | Run | RunReader

_SHAPE_THE_RUN = ("external", "also_host", "alias", "include", "exclude", "exclude_path", "site_url", "drop_param")


async def check(
    session: Session,
    target: CheckTarget,
    *,
    baseline_text: str | None = None,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CheckOptions],
) -> CheckResult:
    """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`."""
    chosen = session.options(CheckOptions, options)
    known = _known(session, chosen["baseline"], baseline_text)
    for path in filter(None, (chosen["write_baseline"], chosen["root"])):
        session.require_files(path)
    async with within_total_timeout(total_timeout):
        stored = stored_run(session, target)
        with stored or closing(await _crawl(session, _texts(target), options, progress)) as run:
            if stored:
                _require_judging_only(run, chosen)
            judgement = await judge(run, FindingSettings.of(chosen), StopDeadline(session.interrupted.is_set), known)
            result = CheckResult(judgement, " ".join(run.header.start), chosen["fail_on"], SiteOverview.of(run))
    for gap in judgement.gaps:
        log.warning("The check is incomplete. %s", gap)
    if chosen["write_baseline"]:
        _store_baseline(chosen["write_baseline"], result)
    return result


def stored_run(session: Session, target: object) -> AbstractContextManager[RunReader] | None:
    """Opens the target if it is a run, and else returns None. A run that the caller opened stays open."""
    if isinstance(target, Run | RunReader):
        return nullcontext(reader_of(target) if isinstance(target, Run) else target)
    texts = _texts(target)
    if not any(_is_run_file(session, text) for text in texts):
        return None
    if len(texts) > 1:
        raise UsageError("A run file is judged by itself. Name no other target with it.")
    return closing(RunReader(Database.for_reading(texts[0])))


def _is_run_file(session: Session, text: str) -> bool:
    try:
        session.require_files(text)
    except UsageError:
        return False
    return os.path.isfile(text) and is_sqlite_file(text)  # noqa: PTH113 (this never raises)


def check_plan(session: Session, targets: list[str], options: AuditOptions, root: FilePath | None = None) -> Plan:
    tree = None
    starts = web_starts(targets, session.require_files)
    if starts is None:
        tree = read_tree(targets, options, os.fspath(root) if root else None, options["exclude_path"])
        starts = tree.starts
    return Plan(
        starts=starts,
        options=options,
        sitemap=tree.whole_site if tree else True,
        resources=True,
        probe=True,
        under_start=tree is None,
        glimpse=True,
        sources=starts.folder is not None and starts.folder.repository is not None,
        also_hosts=["*"] if options["external"] else options["also_host"],
        aliases=options["alias"],
        files=tree.files if tree else (),
        only_files=tree is not None,
    )


async def _crawl(
    session: Session, targets: list[str], given: Mapping[str, Any], progress: ProgressCallback | None
) -> RunReader:
    options = session.options(CheckOptions, given)
    if not targets and options["resume"] and options["run"]:
        targets, earlier = asked_of(session, CheckOptions, options["run"])
        options = session.options(CheckOptions, given, earlier)
    if not targets:
        raise UsageError("Say what to check: a URL, a folder, some files or a run file. `.` is this folder.")
    plan = check_plan(session, targets, options, options["root"])
    return await execute(session, plan, header_for("check", CheckOptions, plan), progress)


def _texts(target: object) -> list[str]:
    items: Sequence[Any] = target if isinstance(target, list | tuple) else [target]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError("The target must be a URL, a path, a list of those, or a run.")
    return [os.fspath(item) for item in items]


def _require_judging_only(run: RunReader, options: CheckOptions) -> None:
    if options["run"] or options["resume"]:
        raise UsageError("A stored run is only judged. To resume one, leave out the target: --run FILE --resume.")
    values: Mapping[str, Any] = options
    for name in _SHAPE_THE_RUN:
        if values[name] and values[name] != run.header.options.get(name):
            flag = fields_of(CheckOptions)[name].flag
            log.warning("%s has no effect on a stored run. Give it when the run is made.", flag)


def _known(session: Session, path: FilePath | None, text: str | None) -> set[Problem]:
    known = set() if text is None else parse_baseline(text, "The baseline")
    if path:
        session.require_files(path)
        known |= parse_baseline(read_text(path, "the baseline"), os.fspath(path))
    return known


def _store_baseline(path: FilePath, result: CheckResult) -> None:
    if result.coverage.stopped_by == "interrupted":
        log.warning("%s was not written, since the check did not reach its end.", path)
        return
    with replacing(Path(path)) as file:
        file.write(result.baseline().encode())
