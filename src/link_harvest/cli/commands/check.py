"""link-harvest check"""

from link_harvest.cli.gate import finish
from link_harvest.cli.invocation import Door, Exit, Invocation, Operand
from link_harvest.cli.messages import progress_bar
from link_harvest.cli.output import Output
from link_harvest.cli.running import run_job
from link_harvest.client.session import Session
from link_harvest.options.checking import CHECK


def check(call: Invocation) -> Exit:
    from link_harvest.client import checking
    from link_harvest.client.check_result import CheckResult

    with Output(call.value("write_baseline")):
        pass  # a baseline that cannot be written is told before any request

    async def job(session: Session) -> tuple[CheckResult, bool]:
        result = await checking.check(session, call.operands["targets"], progress=progress, **call.keywords)
        return result, session.interrupted.is_set()

    with progress_bar() as progress:
        result, interrupted = run_job(job, ends_early=True)
    return finish(call, result, interrupted=interrupted)


DOOR = Door(
    CHECK,
    check,
    (
        Operand(
            "targets", "URL|FOLDER|FILE", "A site, a build folder, a Markdown tree, some files, or a run file.", "*"
        ),
    ),
    (
        "check https://example.com --external",
        "check ./public --site-url https://org.example/project/ --baseline links.baseline",
        "check . --output sarif --out-file links.sarif",
    ),
)
