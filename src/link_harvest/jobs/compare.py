"""The `compare` job: two sites or stored runs, and a verdict on each old URL."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Unpack

from link_harvest.audit.compare.comparison import compare_runs
from link_harvest.audit.compare.old_urls import UserFiles
from link_harvest.audit.compare.redirect_map import RedirectMap, parse_redirect_map
from link_harvest.audit.compare.url_lists import UrlList, parse_url_file
from link_harvest.audit.deadline import StopDeadline
from link_harvest.errors import UsageError
from link_harvest.jobs.compare_sides import CompareSide, old_plan, open_sides, read_new, read_old, side_plan, text_of
from link_harvest.jobs.results.compare import CompareResult
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.options.comparing import CompareOptions
from link_harvest.options.declaration import FilePath, fields_of
from link_harvest.options.files import as_inputs, claiming_files
from link_harvest.report.data import SiteOverview
from link_harvest.text.files import decode_text, read_bytes, read_text

log = logging.getLogger(__name__)


async def compare(
    session: Session,
    old: CompareSide,
    new: CompareSide,
    *,
    redirect_map_text: str | None = None,
    urls_text: str | None = None,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CompareOptions],
) -> CompareResult:
    """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`."""
    chosen = session.options(CompareOptions, options)
    redirect_map = _redirect_map(session, chosen["redirect_map"], redirect_map_text)
    files = UserFiles(redirect_map, _url_lists(session, chosen["urls"], urls_text))
    async with within_total_timeout(total_timeout):
        with ExitStack() as runs:
            runs.enter_context(claiming_files(fields_of(CompareOptions), chosen, as_inputs("an input", (old, new))))
            old_run, new_run = open_sides(session, old, new, chosen, runs)
            plan = None if new_run else side_plan(session, text_of(new), chosen)
            names = new_run.header.start if new_run else plan.starts.shown if plan else []
            old_is_live = False
            if old_run is None:
                first = old_plan(session, text_of(old), chosen, plan, files)
                old_is_live = first.starts.folder is None
                old_run = runs.enter_context(closing(await read_old(session, first, progress, set_aside=bool(plan))))
            if plan and not session.interrupted.is_set():
                reading = read_new(session, plan, old_run, files, progress, old_is_live=old_is_live)
                new_run = runs.enter_context(closing(await reading))
                await (await session.parsers(chosen)).stop_if_idle()  # comparing is what takes the most memory
            interrupted, deadline = session.interrupted.is_set(), StopDeadline(session.interrupted.is_set)
            comparison = await compare_runs(old_run, new_run, files, chosen, deadline)
            before = SiteOverview.of(old_run)
            overviews = before, SiteOverview.of(new_run) if new_run else SiteOverview(before.time, [])
            subject = f"{' '.join(old_run.header.start)} → {' '.join(names)}"
    for omission in comparison.omissions:
        log.warning("%s", omission)
    return CompareResult(comparison, subject, chosen, overviews, interrupted=interrupted or deadline.cut_short)


def _redirect_map(session: Session, path: FilePath | None, text: str | None) -> RedirectMap | None:
    if path and text is not None:
        raise UsageError("There are two redirect maps. Give the file or the text.")
    if path:
        session.require_files(path)
        return parse_redirect_map(read_text(path, "the redirect map"), os.fspath(path))
    name = "The redirect map"
    return None if text is None else parse_redirect_map(decode_text(text.encode(errors="replace"), name), name)


def _url_lists(session: Session, paths: Sequence[FilePath], text: str | None) -> list[UrlList]:
    lists = [] if text is None else [parse_url_file(text.encode(errors="replace"), "The list of URLs")]
    for path in dict.fromkeys(paths):
        session.require_files(path)
        lists.append(parse_url_file(read_bytes(path, "the list of URLs"), os.fspath(path)))
    return lists
