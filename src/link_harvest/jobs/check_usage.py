"""Refuses the options of `check` that do not go with each other, or with its target."""

import logging
from collections.abc import Mapping
from typing import Any

from link_harvest.crawl.start.targets import web_starts
from link_harvest.errors import UsageError
from link_harvest.jobs.session import Session
from link_harvest.options.checking import CheckOptions
from link_harvest.phrases import OptionRef, Phrase
from link_harvest.sites.stored import site_of
from link_harvest.store.reader import RunReader

log = logging.getLogger(__name__)

_SHAPE_THE_RUN = (
    "external", "external_fragments", "also_host", "alias", "include", "exclude", "exclude_path", "site_url",
    "drop_param", "require_text", "hosting",
)  # fmt: skip
# A check of a change leaves other hosts' old links unrequested, and the index has no file to edit.
_EXCLUDED_BY = {"since": ("write_baseline", "resume"), "staged": ("fix", "resume")}
NO_TARGET = "Say what to check: a URL, a folder, some files or a run file. `.` is this folder."


def require_files_to_fix(session: Session, target: RunReader | list[str], options: CheckOptions) -> None:
    session.require_files(Phrase("{--fix}"))
    if options["fix"] and options["diff"]:
        raise UsageError(Phrase("{--diff} shows what {--fix} would change, and writes nothing. Give one of them."))
    if options["resume"]:
        raise UsageError(Phrase("A resumed run read the files some time ago. Fix them without {--resume}."))
    if not (_is_folder(session, target) or options["sources"]):
        raise UsageError(
            Phrase("A live site has no files to fix. Name the folder that it is built from with {--sources DIR}.")
        )


def require_files_in_git(session: Session, target: RunReader | list[str], options: CheckOptions) -> None:
    values: Mapping[str, Any] = options
    for name, others in _EXCLUDED_BY.items():
        if values[name]:
            session.require_files(OptionRef(name))
            if other := next((each for each in others if values[each]), None):
                raise UsageError(Phrase("{} does not work with {}. Leave out one.", OptionRef(name), OptionRef(other)))
            if not target:
                raise UsageError(NO_TARGET)


def require_no_live_site(session: Session, target: RunReader | list[str], options: CheckOptions) -> None:
    if not _is_folder(session, target):
        option = OptionRef("since" if options["since"] else "staged")
        raise UsageError(Phrase("{} needs files in git. For a live site, use {--baseline FILE}.", option))


def _is_folder(session: Session, target: RunReader | list[str]) -> bool:
    if isinstance(target, RunReader):
        return not site_of(target).is_remote
    return web_starts(target, session.require_files) is None


def require_judging_only(run: RunReader, options: CheckOptions) -> None:
    if options["run"] or options["resume"]:
        raise UsageError(
            Phrase("A stored run is only judged. To resume one, leave out the target: {--run FILE} {--resume}.")
        )
    values: Mapping[str, Any] = options
    for name in _SHAPE_THE_RUN:
        if values[name] and values[name] != run.header.options.get(name):
            log.warning("%s has no effect on a stored run. Give it when the run is made.", OptionRef(name))
