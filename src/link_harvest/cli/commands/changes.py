"""Defines `link-harvest changes`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.progress import progress_line
from link_harvest.cli.running import finish, run_job
from link_harvest.jobs.commands.sites import CHANGES


def changes(call: Invocation) -> Exit:
    from link_harvest.jobs import changes as changes_job

    old, new = call.operands["old"], call.operands["new"]
    with progress_line() as progress:
        result = run_job(
            lambda session: changes_job.changes(session, old, new, progress=progress, **call.keywords), ends_early=True
        )
    return finish(call, result, interrupted=result.interrupted)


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
