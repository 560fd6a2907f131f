"""Defines `link-harvest crawl`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.progress import progress_line
from link_harvest.cli.running import run_job
from link_harvest.errors import UsageError
from link_harvest.jobs.commands.sites import CRAWL
from link_harvest.jobs.session import Session


def crawl(call: Invocation) -> Exit:
    from link_harvest.jobs.crawl import run_crawl
    from link_harvest.jobs.results.run import Run

    keywords = call.keywords
    if starts := call.operands["starts"]:
        if "start" in keywords:
            raise UsageError("An argument belongs to no flag. Put starts after --start, and quote values with spaces.")
        keywords["start"] = starts

    async def job(session: Session) -> tuple[Run, bool]:
        run = await run_crawl(session, keywords, progress=progress, chosen_view_only=True)
        return run, session.interrupted.is_set()

    with progress_line() as progress:
        run, interrupted = run_job(job, ends_early=True)
    with run:
        call.output.write(run.report(call.value("output")))
        return Exit.INTERRUPTED if interrupted else Exit.DONE


SPEC = CommandSpec(
    CRAWL,
    crawl,
    (Operand("starts", "URL|FOLDER", "Another way to write --start.", "*"),),
    (
        "--start https://example.com --dedupe full --output csv",
        "crawl --start ./public --view observations --output jsonl",
        "crawl --start https://example.com --all --run before.db --out-file links.json",
    ),
)
