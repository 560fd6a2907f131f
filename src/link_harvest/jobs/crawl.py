"""The `crawl` and `export` jobs."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Unpack, cast

from link_harvest.audit.coverage import coverage_of, crawl_gaps
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.start.targets import read_starts
from link_harvest.errors import StartError, UsageError
from link_harvest.jobs.results.run import Run
from link_harvest.jobs.runs import asked_of, execute, header_for
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.options.crawling import CRAWL_DEFAULTS, WHOLE_SITE_DEFAULTS, CrawlOptions, ViewOptions
from link_harvest.options.declaration import FilePath, fields_of
from link_harvest.options.files import claiming_files
from link_harvest.page.policies import load_policies
from link_harvest.phrases import Phrase
from link_harvest.sites.listing import html_pages
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

log = logging.getLogger(__name__)


async def harvest(
    session: Session,
    site: FilePath | Sequence[FilePath] | None = None,
    *,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CrawlOptions],
) -> Run:
    """Crawls a site or a folder from `site` or `start`. The keywords are the flags of `link-harvest crawl`."""
    if site is not None:
        if options.get("start"):
            raise UsageError("The start is given twice. Give it first, or as start=, and several as a list.")
        options["start"] = site
    return await run_crawl(session, options, total_timeout, progress)


async def run_crawl(
    session: Session,
    options: Mapping[str, Any],
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    *,
    chosen_view_only: bool = False,
) -> Run:
    """Does the work of `harvest`. A caller that will read only the chosen view spares it keeping the pages' bytes."""
    chosen = _crawl_options(session, options)
    with claiming_files(fields_of(CrawlOptions), chosen):
        return await _crawl(session, chosen, total_timeout, progress, chosen_view_only)


async def _crawl(
    session: Session,
    chosen: CrawlOptions,
    total_timeout: float | None,
    progress: ProgressCallback | None,
    chosen_view_only: bool,
) -> Run:
    policies = load_policies(chosen["policy"], within=bool(chosen["within"]), files=not session.confined)
    async with within_total_timeout(total_timeout):
        if chosen["max_pages"] > CRAWL_DEFAULTS["max_pages"] and chosen["max_depth"] != 0:
            # A caller who lifts the cap expects a large site, and other cores are idle while the HTTP client loads.
            (await session.parsers(chosen)).expect(chosen["max_pages"])
        wanted = {
            Needs.WHOLE_SITE: chosen["all"],
            Needs.CONTEXTS: chosen["view"] == "observations",
            Needs.PROFILES: chosen["view"] == "pages",
            Needs.MAIN_TEXT: policies.needs_main_text,
            Needs.PAGE_BYTES: not chosen_view_only,
            Needs.RECORDS: not chosen_view_only or chosen["view"] in ("observations", "pages"),
        }
        plan = _plan(session, chosen, Needs(sum(need.value for need, is_wanted in wanted.items() if is_wanted)))
        reader = await execute(session, plan, header_for("crawl", CrawlOptions, plan), progress)
    _require_a_page(reader)
    _warn_of_gaps(reader)
    return Run(reader, chosen["view"], chosen["dedupe"], policies)


async def open_run(
    session: Session, path: FilePath, *, total_timeout: float | None = None, **options: Unpack[ViewOptions]
) -> Run:
    """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`."""
    chosen = session.options(ViewOptions, options)
    session.require_files(path)
    async with within_total_timeout(total_timeout):
        reader = RunReader(Database.for_reading(path))
        policies = load_policies(chosen["policy"], within=bool(reader.header.options.get("within")))
    _warn_of_gaps(reader)
    return Run(reader, chosen["view"], chosen["dedupe"], policies)


def _crawl_options(session: Session, given: Mapping[str, Any]) -> CrawlOptions:
    options = session.options(CrawlOptions, given, CRAWL_DEFAULTS)
    if not options["start"] and options["resume"] and options["run"]:
        start, earlier = asked_of(session, CrawlOptions, options["run"])
        return session.options(CrawlOptions, {**given, "start": start}, earlier)
    if not options["start"]:
        raise UsageError(Phrase("Say where to start: {--start URL}, or {--start FOLDER}."))
    return session.options(CrawlOptions, given, CRAWL_DEFAULTS, WHOLE_SITE_DEFAULTS) if options["all"] else options


def _plan(session: Session, options: CrawlOptions, needs: Needs) -> Plan:
    if options["within"]:
        from link_harvest.page.reader import check_selector

        check_selector(options["within"])
    starts = read_starts(cast(list[str], options["start"]), options, session.require_files)
    files = html_pages(starts.folder) if starts.folder and options["all"] else ()
    return Plan(starts=starts, options=options, needs=needs, sitemap=options["sitemap"], files=files)


def _require_a_page(run: RunReader) -> None:
    """Raises if no page was read: a start URL that responded can still fail in the browser."""
    if any(run.documents()) or coverage_of(run).stopped_by == "interrupted":
        return
    with closing(run):
        start = next(run.targets())
    cause = start.outcome.detail or start.outcome.skipped or f"it leads to {start.outcome.final_url}"
    raise StartError(Phrase("Cannot read {}: {}. Try a longer {--timeout-ms}, or {--render never}.", start.url, cause))


def _warn_of_gaps(run: RunReader) -> None:
    gaps = crawl_gaps(run)
    for gap in gaps:
        log.warning("The crawl is incomplete. %s", gap.message)
    if failed := coverage_of(run, gaps).failed:
        log.warning(Phrase("%s gave no usable response; {--view destinations} says why."), counted(failed, "URL"))
