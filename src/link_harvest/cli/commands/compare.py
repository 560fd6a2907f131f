"""Defines `link-harvest compare`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.progress import progress_line
from link_harvest.cli.running import finish, run_job
from link_harvest.errors import UsageError
from link_harvest.jobs.commands.sites import COMPARE


def compare(call: Invocation) -> Exit:
    from link_harvest.jobs import compare as compare_job

    if call.keywords.get("patterns") and not call.keywords.get("suggest_redirects"):
        raise UsageError("--patterns folds the suggested rules. Add --suggest-redirects nginx, apache, netlify or csv.")
    old, new = call.operands["old"], call.operands["new"]
    with progress_line() as progress:
        result = run_job(
            lambda session: compare_job.compare(session, old, new, progress=progress, **call.keywords), ends_early=True
        )
    return finish(call, result, interrupted=result.interrupted)


SPEC = CommandSpec(
    COMPARE,
    compare,
    (
        Operand("old", "OLD", "The site before the move: a URL, a folder, or a run file from crawl --all --run."),
        Operand("new", "NEW", "The site after it: a URL, a folder or a run file."),
    ),
    (
        "compare before.db https://staging.example.com --redirect-map redirects.csv",
        "compare before.db ./public --urls search-console.zip --ignore-role feed",
        "compare ./old-build ./public --suggest-redirects netlify --patterns",
        "compare before.db https://new.example --via-old --output html --out-file move.html",
    ),
)
