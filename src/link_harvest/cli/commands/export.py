"""Defines `link-harvest export`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.running import run_job
from link_harvest.jobs.commands.sites import EXPORT


def export(call: Invocation) -> Exit:
    from link_harvest.jobs.crawl import open_run

    with run_job(lambda session: open_run(session, call.operands["file"], **call.keywords), network=False) as run:
        call.output.write(run.report(call.value("output")))
    return Exit.DONE


SPEC = CommandSpec(
    EXPORT,
    export,
    (Operand("file", "RUN", "A file that --run made."),),
    ("export before.db --dedupe full --output csv", "export before.db --view observations --policy citations"),
)
