"""Defines `link-harvest changes`."""

import logging
from collections.abc import Callable
from contextlib import ExitStack

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.progress import progress_line
from link_harvest.cli.running import finish, run_job
from link_harvest.jobs.commands.sites import CHANGES
from link_harvest.jobs.session import Session
from link_harvest.options.comparing import ChangesOptions

log = logging.getLogger(__name__)


def changes(call: Invocation) -> Exit:
    from link_harvest.jobs.changes import ChangesJob
    from link_harvest.jobs.results.changes import ChangesResult

    async def job(session: Session) -> tuple[ChangesResult, Callable[[], None]]:
        options = session.options(ChangesOptions, call.keywords)
        return await ChangesJob(session, options, runs, progress).run(call.operands["old"], call.operands["new"])

    with ExitStack() as runs:
        with progress_line() as progress:
            result, replace_old = run_job(job, ends_early=True)
        status = finish(call, result, interrupted=result.interrupted)
        call.output.finish()
        if not call.output.closed:
            replace_old()
        elif call.value("run"):
            log.warning("The report was not read to its end, so OLD stays as it was.")
    return status


SPEC = CommandSpec(
    CHANGES,
    changes,
    (
        Operand("old", "OLD", "The site as it was: a run file, a URL or a folder.", role="OLD"),
        Operand("new", "NEW", "The site as it is: a URL, a folder or a run file."),
    ),
    (
        "changes site.db https://example.com --run site.db",
        "changes site.db https://example.com --exit-code --output markdown",
        "changes https://example.com https://staging.example.com",
        "changes ./old-build ./public --output html --out-file changes.html",
    ),
)
