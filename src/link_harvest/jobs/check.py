"""Runs `check`: crawls the target or opens a stored run, judges it, and with --fix edits the files."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import msgspec
from msgspec.structs import replace

from link_harvest.audit.baseline import parse_baseline, updated_baseline
from link_harvest.audit.check.history import History
from link_harvest.audit.check.judging import Judgement, judge
from link_harvest.audit.deadline import StopDeadline
from link_harvest.audit.fix.changes import FileChange, describe_changes, write_changes
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.start.targets import Starts, web_starts
from link_harvest.errors import InputError, UsageError
from link_harvest.findings.settings import FindingSettings
from link_harvest.jobs import check_usage
from link_harvest.jobs.results.check import CheckResult, FixMode
from link_harvest.jobs.results.run import Run, reader_of
from link_harvest.jobs.runs import Watcher, asked_of, execute, header_for, shaping_options
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.model.findings import Problem
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.options.checking import AuditOptions, CheckOptions
from link_harvest.options.declaration import FilePath, fields_of
from link_harvest.options.files import as_inputs, claiming_files
from link_harvest.phrases import Phrase
from link_harvest.report.data import SiteOverview
from link_harvest.sites.globs import expanded, glob_base
from link_harvest.sites.listing import read_tree
from link_harvest.sites.paths import StandIn, shown_path
from link_harvest.store.cache import LinkCache, open_cache
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from link_harvest.text.files import read_text
from link_harvest.writing.gate import is_sqlite_file, require_no_output
from link_harvest.writing.replacing import replacing, require_writable

if TYPE_CHECKING:
    from link_harvest.audit.check.since import Since

log = logging.getLogger(__name__)

CheckTarget = FilePath | Sequence[FilePath] | Run | RunReader

_MAX_FIX_ROUNDS = 4
# The options that also say how to read the folder of --sources.
_SHAPE_THE_SOURCES = ("generator", "generators", "exclude_path", "max_page_bytes", "max_page_links", "workers")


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
    for path in filter(None, (chosen["write_baseline"], chosen["root"], chosen["cache"], chosen["sources"])):
        session.require_files(path)
    async with within_total_timeout(total_timeout):
        with ExitStack() as stack:
            stack.enter_context(claiming_files(fields_of(CheckOptions), chosen, as_inputs("an input", target)))
            if chosen["write_baseline"]:
                require_writable(chosen["write_baseline"])
            stored = stored_run(session, target)
            run = stack.enter_context(stored) if stored else None
            if run:
                check_usage.require_judging_only(run, chosen)
            typed = run.header.start if run else _texts(target)
            if chosen["since"] or chosen["staged"]:
                check_usage.require_files_in_git(session, run or typed, chosen)
            if chosen["staged"]:
                stack.enter_context(stack.enter_context(_index_of(typed, chosen)).in_force())
            files = run or _with_globs_expanded(session, typed)
            if chosen["since"] or chosen["staged"]:
                check_usage.require_no_live_site(session, files, chosen)
            if chosen["fix"] or chosen["diff"]:
                check_usage.require_files_to_fix(session, files, chosen)
            cache = stack.enter_context(open_cache(chosen, chosen["hosts"]))
            sources = stack.enter_context(closing(await _read_sources(session, chosen))) if chosen["sources"] else None
            job = _CheckJob(session, files, known, cache, sources, progress)
            if chosen["since"]:
                job = replace(job, since=job.earlier_commit(chosen["since"], options, stack))
            judgement, subject, overview, is_done = await (job.fix(options) if chosen["fix"] else job.check(options))
    for warning in judgement.unfixed:
        log.warning("%s", warning)
    for gap in judgement.gaps:
        log.warning("The check is incomplete. %s", gap)
    mode: FixMode | None = "fix" if chosen["fix"] else "diff" if chosen["diff"] else None
    result = CheckResult(judgement, subject, chosen["fail_on"], overview, mode)
    result.ok &= is_done
    if chosen["write_baseline"]:
        _store_baseline(chosen["write_baseline"], chosen["baseline"], result, judgement)
    if chosen["diff"] and not (result.ok or result.edits):
        log.warning(Phrase("The check fails, but no fix is certain and safe. Leave out {--diff} to see the findings."))
    return result


class _Checked(NamedTuple):
    judgement: Judgement
    subject: str
    overview: SiteOverview
    is_done: bool = True  # false if a fix could not be written


class _CheckJob(msgspec.Struct, frozen=True):
    """What stays the same when a target is checked again after --fix."""

    session: Session
    target: RunReader | list[str]
    known: set[Problem]
    cache: LinkCache | None
    sources: RunReader | None
    progress: ProgressCallback | None
    since: "Since | None" = None

    def earlier_commit(self, ref: str, given: Mapping[str, Any], stack: ExitStack) -> "Since":
        from link_harvest.audit.check.since import Since
        from link_harvest.jobs.earlier import EarlierCommit

        targets = self.target.header.start if isinstance(self.target, RunReader) else self.target
        if isinstance(self.target, RunReader):
            given = {**given, **shaping_options(CheckOptions, self.target.header)}
        options = self.session.options(CheckOptions, given)
        crawl = partial(self._crawl_offline, given=given)
        deadline = StopDeadline(self.session.interrupted.is_set)
        commit = EarlierCommit(ref, targets, crawl, options, deadline, stack)
        return Since(commit.label, commit.checked, bool(options["external"] or options["also_host"]))

    async def check(self, given: Mapping[str, Any]) -> _Checked:
        options, target = self.session.options(CheckOptions, given), self.target
        with nullcontext(target) if isinstance(target, RunReader) else closing(await self._crawl(target, given)) as run:
            judgement = await judge(
                run,
                FindingSettings.of(options),
                StopDeadline(self.session.interrupted.is_set),
                self.known,
                history=History(self.cache, run, options["grace"]) if self.cache else None,
                parsers=None if run is target else await self.session.parsers(options),
                sources=self.sources,
                plan_changes=options["fix"] or options["diff"],
                since=self.since,
            )
            return _Checked(judgement, " ".join(run.header.start), SiteOverview.of(run))

    async def fix(self, given: Mapping[str, Any]) -> _Checked:
        """Checks, edits, and checks the edited files again. A build or a stored run stays as it was read."""
        can_repeat = self.sources is None and not isinstance(self.target, RunReader)
        planned, made = list[FileChange](), list[FileChange]()
        # Only once the path of an include is repaired is it known from which pages that file's links start.
        for _ in range(_MAX_FIX_ROUNDS if can_repeat else 1):
            checked = await self.check({**given, "run": None} if can_repeat else given)
            changes = [] if self.session.interrupted.is_set() else checked.judgement.changes
            written = write_changes(changes)
            planned, made = [*planned, *changes], [*made, *written]
            if not written or len(written) < len(changes):
                break
        unfixed = checked.judgement.unfixed
        if can_repeat and (written or given.get("run")):
            checked = await self.check({**given, "fix": False})
        notes = [*checked.judgement.notes, describe_changes(made, len(planned), is_checked=can_repeat)]
        judgement = replace(checked.judgement, changes=made, unfixed=unfixed, notes=notes)
        return checked._replace(judgement=judgement, is_done=len(made) == len(planned))

    async def _crawl(self, targets: list[str], given: Mapping[str, Any]) -> RunReader:
        session = self.session
        options = session.options(CheckOptions, given)
        if not targets and options["resume"] and options["run"]:
            targets, earlier = asked_of(session, CheckOptions, options["run"])
            options = session.options(CheckOptions, given, earlier)
            require_no_output(as_inputs("an input", targets))
        if not targets:
            raise UsageError(check_usage.NO_TARGET)
        if options["external_fragments"] and not (options["external"] or options["also_host"]):
            raise UsageError(
                Phrase("{--external-fragments} needs other hosts' pages. Add {--external}, or {--also-host GLOB}.")
            )
        plan = self._plan(targets, options, await self._added_urls(targets, given))
        header = header_for("check", CheckOptions, plan)
        return await execute(session, plan, header, self.progress, fresh=True, watch=self._watcher(options))

    async def _crawl_offline(self, targets: list[str], given: Mapping[str, Any]) -> RunReader:
        plain = {"run": None, "previous": None, "fix": False, "diff": False}
        options = self.session.options(CheckOptions, {**given, **plain})
        plan = self._plan(targets, options, ())
        return await execute(self.session, plan, header_for("check", CheckOptions, plan))

    async def _added_urls(self, targets: list[str], given: Mapping[str, Any]) -> set[str] | None:
        """Returns the only URLs on other hosts to request, or None for all."""
        if not (self.since and self.since.reaches_other_hosts):
            return None
        from link_harvest.audit.check.since import added_urls

        with closing(await self._crawl_offline(targets, given)) as run:
            return added_urls(run, await self.since.earlier())

    def _plan(self, targets: list[str], options: CheckOptions, also_only: Collection[str] | None) -> Plan:
        plan = check_plan(self.session, targets, options, options["root"])
        if plan.required_text and not plan.starts.site.is_browsed:
            raise UsageError(Phrase("Source files have no start page. Leave out {--require-text}, or check the build."))
        if plan.starts.folder:  # which is checked with no network, unless other hosts are named
            also_hosts = plan.also_hosts if also_only is None else ()
            plan.starts.folder.redirect_hosts = [*also_hosts, *plan.option("alias"), *options["forbid_host"]]
        needs = Needs.OTHER_HOSTS_PAGES if options["external_fragments"] else Needs.NOTHING
        if options["fix"] or options["diff"]:
            needs = Needs.OTHER_HOSTS_PAGES | Needs.MOVES
        elif not (self.sources or options["ignore_url"] or options["audit"]):  # which look at every link
            needs |= Needs.FINDINGS_ONLY
        if options["audit"]:
            needs |= Needs.PROFILES
        return replace(plan, cache=self.cache, needs=plan.needs | needs, also_only=also_only)

    def _watcher(self, options: CheckOptions) -> Watcher | None:
        # Only the report knows which links a mark in the sources silences, and which errors are left, or new.
        if self.session.show_error is None or self.sources or options["fix"] or self.since:
            return None
        from link_harvest.audit.check.early import EarlyErrors

        settings, has_grace = FindingSettings.of(options), options["grace"] is not None
        return EarlyErrors(settings, self.known, self.session.show_error, has_grace=has_grace).watch


async def _read_sources(session: Session, chosen: CheckOptions) -> RunReader:
    folder = os.fspath(chosen["sources"] or "")
    if not Path(folder).is_dir():
        raise InputError(Phrase("{--sources} {} is not a folder. Name the one that the site is built from.", folder))
    values: Mapping[str, Any] = chosen
    options = session.options(CheckOptions, {name: values[name] for name in _SHAPE_THE_SOURCES} | {"render": "never"})
    needs = Needs.RESOURCES | Needs.IDS | Needs.RECORDS | Needs.CONTEXTS
    plan = replace(check_plan(session, [folder], options), sitemap=False, needs=needs, required_text=None)
    return await execute(session, plan, header_for("check", CheckOptions, plan))


def _index_of(typed: list[str], options: CheckOptions) -> AbstractContextManager[StandIn]:
    from link_harvest.sites.revisions import Revision

    folders = [*map(glob_base, typed), *([os.fspath(options["sources"])] if options["sources"] else [])]
    return Revision(folders, None).laid_out()


def _with_globs_expanded(session: Session, typed: list[str]) -> list[str]:
    if session.confined:
        return typed
    require_no_output(as_inputs("an input", [glob_base(text) for text in typed if glob_base(text) != text]))
    return expanded(typed)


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
    return is_sqlite_file(text)


def check_plan(session: Session, targets: list[str], options: AuditOptions, root: FilePath | None = None) -> Plan:
    tree = None
    starts = web_starts(targets, session.require_files)
    if starts is None:
        tree = read_tree(targets, options, os.fspath(root) if root else None)
        starts = Starts([shown_path(text) for text in targets], [tree.start], folder=tree.folder)
    also_hosts = ["*"] if options["external"] else options["also_host"]
    if starts.folder:
        starts.folder.reachable_hosts = also_hosts
    return Plan(
        starts=starts,
        options=options,
        sitemap=tree.whole_site if tree else True,
        needs=Needs.JUDGING,
        extent="files" if tree else "directory",
        also_hosts=also_hosts,
        files=tree.files if tree else (),
        required_text=options["require_text"],
    )


def _texts(target: object) -> list[str]:
    items: Sequence[Any] = target if isinstance(target, list | tuple) else [target]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError("The target must be a URL, a path, a list of those, or a run.")
    return [os.fspath(item) for item in items]


def _known(session: Session, path: FilePath | None, text: str | None) -> set[Problem]:
    known = set() if text is None else parse_baseline(text, "The baseline")
    if path:
        session.require_files(path)
        known |= parse_baseline(read_text(path, "the baseline"), os.fspath(path))
    return known


def _store_baseline(path: FilePath, read: FilePath | None, result: CheckResult, judgement: Judgement) -> None:
    if not result.coverage.complete:
        log.warning("%s was not written, since an incomplete check does not know the site's problems.", path)
        result.ok = False
        return
    text = result.baseline()
    if read and Path(path).is_file() and Path(path).samefile(read):
        text = updated_baseline(read_text(read, "the baseline"), os.fspath(read), judgement.fixed, judgement.new)
    with replacing(path) as file:
        file.write(text.encode())
