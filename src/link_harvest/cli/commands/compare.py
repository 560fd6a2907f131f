"""link-harvest compare"""

from link_harvest.cli.gate import finish
from link_harvest.cli.invocation import Door, Exit, Invocation, Operand
from link_harvest.cli.messages import progress_bar
from link_harvest.cli.running import run_job
from link_harvest.options.comparing import COMPARE


def compare(call: Invocation) -> Exit:
    from link_harvest.client import comparing

    old, new = call.operands["old"], call.operands["new"]
    with progress_bar() as progress:
        result = run_job(
            lambda session: comparing.compare(session, old, new, progress=progress, **call.keywords), ends_early=True
        )
    return finish(call, result, interrupted=result.interrupted)


DOOR = Door(
    COMPARE,
    compare,
    (
        Operand("old", "OLD", "The site before the move: a URL, a folder, or a run file from crawl --all --run."),
        Operand("new", "NEW", "The site after it: a URL, a folder or a run file."),
    ),
    (
        "compare before.db https://staging.example.com --redirect-map redirects.csv",
        "compare ./old-build ./public --suggest-redirects netlify",
        "compare before.db https://new.example --via-old --output html --out-file move.html",
    ),
)
