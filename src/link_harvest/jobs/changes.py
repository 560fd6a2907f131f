"""The `changes` job: two runs of one site, and what differs between them."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import Unpack, cast

from msgspec.structs import replace

from link_harvest.audit.changes.comparison import ChangeFinder, SiteChanges
from link_harvest.audit.changes.snapshot import Snapshot, rebasing
from link_harvest.audit.coverage import ExplainedGap, coverage_of, find_gaps, interrupted_gap
from link_harvest.audit.deadline import StopDeadline
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.errors import StartError, UsageError
from link_harvest.jobs.compare_sides import CompareSide, open_sides, plan_of_old, read_side, side_plan, text_of
from link_harvest.jobs.previous import replace_run, require_replaceable, run_is
from link_harvest.jobs.results.changes import ChangesResult
from link_harvest.jobs.runs import execute, header_for
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.model.changes import ChangesCoverage
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.model.sites import Site
from link_harvest.options.checking import AuditOptions
from link_harvest.options.comparing import ChangesOptions
from link_harvest.options.declaration import fields_of
from link_harvest.options.files import as_inputs, claiming_files
from link_harvest.options.resolving import only
from link_harvest.phrases import Phrase
from link_harvest.store.reader import RunReader

_URLS_PER_YIELD = 100


async def changes(
    session: Session,
    old: CompareSide,
    new: CompareSide,
    *,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[ChangesOptions],
) -> ChangesResult:
    """Says what differs between two URLs, folders or runs of one site. The keywords are the command's flags."""
    chosen = session.options(ChangesOptions, options)
    inputs = as_inputs("OLD", old) + as_inputs("an input", new)
    with claiming_files(fields_of(ChangesOptions), chosen, inputs), ExitStack() as runs:
        async with within_total_timeout(total_timeout):
            result, replace_old = await ChangesJob(session, chosen, runs, progress).run(old, new)
        replace_old()
    return result


class ChangesJob:
    """One comparison. Its runs stay open until `runs` is closed."""

    def __init__(
        self, session: Session, options: ChangesOptions, runs: ExitStack, progress: ProgressCallback | None
    ) -> None:
        self._session, self._options, self._runs, self._progress = session, options, runs, progress
        self._reading = session.options(AuditOptions, only(AuditOptions, options))

    async def run(self, old: CompareSide, new: CompareSide) -> tuple[ChangesResult, Callable[[], None]]:
        """Returns the result, and the step that replaces OLD if --run names it.

        That step comes after all else that can fail, since no later run finds these changes again.
        """
        session, options, runs = self._session, self._options, self._runs
        before, after = open_sides(session, old, new, options, runs)
        plan = None if after else side_plan(session, text_of(new), self._reading)
        if plan is None and (options["run"] or options["resume"]):
            raise UsageError(Phrase("NEW is a stored run already. Leave out {--run} and {--resume}."))
        kept = options["run"] if run_is(options, before.database.path if before else text_of(old)) else None
        if plan and kept:
            session.require_files(kept)
            require_replaceable(options, kept)
            if not isinstance(old, str | os.PathLike):
                raise UsageError(Phrase("{--run} would replace a run that is open. Give OLD as its path."))
            plan = plan.with_options(run=None)
        is_first = bool(kept) and not os.path.lexists(text_of(old))
        if before is None and not is_first:
            reading = cast(ChangesOptions, {**self._reading, **options, "run": None, "resume": False})
            first = plan_of_old(session, text_of(old), reading, plan)
            before = await self._read(replace(first, needs=first.needs | Needs.RUN_FILE), "OLD")
        old_side = Snapshot(before, before.site) if before and before.site else None
        if plan:
            plan = replace(plan, needs=plan.needs | Needs.RUN_FILE, previous=before)
            after = await self._read(replace(plan, revisited=lambda site: _revisited(old_side, site)), "NEW")
        assert after
        found, gaps = await self._compare(old_side, after, plan)
        coverage = ChangesCoverage(coverage_of(before or after), coverage_of(after, gaps))
        notes = [f"OLD is incomplete. {each.message}" for each in (find_gaps(before) if before else ())]
        notes += [f"NEW is incomplete. {each.message}" for each in gaps]
        if is_first:
            notes.append(f"There was no {kept} to compare with, so this is the first run.")
        result = ChangesResult(
            found, coverage, notes, before or after, after, exit_code=options["exit_code"], replaces_old=bool(kept)
        )

        def replace_old() -> None:
            if kept:
                if before:
                    before.close()
                replace_run(kept, after, gaps)

        return result, replace_old

    async def _read(self, plan: Plan, side: str) -> RunReader:
        header = header_for("changes", AuditOptions, plan)
        return self._runs.enter_context(closing(await read_side(self._session, plan, header, self._progress, side)))

    async def _compare(
        self, old: Snapshot | None, run: RunReader, plan: Plan | None
    ) -> tuple[SiteChanges, list[ExplainedGap]]:
        if old is None or run.site is None:
            return SiteChanges(), find_gaps(run)
        new, deadline = Snapshot(run, run.site), StopDeadline(self._session.interrupted.is_set)
        finder = ChangeFinder(old, new, self._options["ignore_url"], self._options["ignore_text"])
        gaps, urls = finder.gaps(), finder.urls()
        for number, url in enumerate(urls):
            if number % _URLS_PER_YIELD == 0:
                await asyncio.sleep(0)
            if deadline.time_is_up():
                gaps.append(interrupted_gap(run, len(urls) - number))
                break
            finder.compare(url)
        if plan and plan.starts.site.is_remote:
            await self._look_again(finder, new, plan)
        return finder.conclude(), gaps

    async def _look_again(self, finder: ChangeFinder, new: Snapshot, plan: Plan) -> None:
        """Requests each page that differs once more, and renders those again that were rendered."""
        states = (new.state(each.url) for each in finder.differences if each and each.change == "changed")
        pages = [state.document for state in states if state and state.document]
        for render, is_rendered in (("never", False), ("always", True)):
            files = [page.url for page in pages if bool(page.render_reason) == is_rendered]
            if files and not self._session.interrupted.is_set():
                most = len({*files, *plan.starts.urls})
                again = replace(plan, extent="files", files=files, sitemap=False, previous=new.run, required_text=None)
                again = again.with_options(render=render, max_pages=most, run=None, resume=False)
                again = replace(again, needs=Needs.RUN_FILE | Needs.RESOURCES)
                with suppress(StartError):
                    run = await execute(self._session, again, header_for("changes", AuditOptions, again))
                    with closing(run):
                        if run.site:
                            finder.look_again(Snapshot(run, run.site), set(files))


def _revisited(old: Snapshot | None, site: Site) -> Iterator[tuple[str, int]]:
    """A page to which nothing links any more may still be there."""
    if old:
        to_new, _ = rebasing(old.site.site, site)
        yield from ((to_new(url), depth) for url, depth in old.lasting_urls())
