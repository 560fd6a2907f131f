"""Defines `link-harvest check`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.progress import progress_line
from link_harvest.cli.running import finish, run_job
from link_harvest.jobs.commands.sites import CHECK
from link_harvest.jobs.session import Session


def check(call: Invocation) -> Exit:
    from link_harvest.jobs import check as check_job
    from link_harvest.jobs.results.check import CheckResult

    async def job(session: Session) -> tuple[CheckResult, bool]:
        session.show_error = progress.show_error if progress else None
        result = await check_job.check(session, call.operands["targets"], progress=progress, **call.keywords)
        return result, session.interrupted.is_set()

    with progress_line() as progress:
        result, interrupted = run_job(job, ends_early=True)
    return finish(call, result, interrupted=interrupted)


SPEC = CommandSpec(
    CHECK,
    check,
    (
        Operand(
            "targets",
            "URL|FOLDER|FILE",
            "A site or its sitemap, a build folder, a Markdown tree, some files, or a run file.",
            "*",
        ),
    ),
    (
        "check https://example.com --external",
        "check ./public --site-url https://org.example/project/ --baseline links.baseline",
        "check . --since origin/main",
        "check . --output sarif --out-file links.sarif",
    ),
)
