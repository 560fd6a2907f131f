"""Runs a job on the main thread, where Ctrl-C and SIGTERM can stop it cleanly, and prints a gate's report."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable, Iterator
from typing import Protocol, TypeVar

from link_harvest.cli.invocation import Exit, Invocation
from link_harvest.jobs.loop import loop_factory
from link_harvest.jobs.session import Session

Result = TypeVar("Result")

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_job(job: Callable[[Session], Awaitable[Result]], *, ends_early: bool = False, network: bool = True) -> Result:
    """The job's result, in a session that is closed afterwards.

    The first signal cancels the job and raises KeyboardInterrupt; a job that `ends_early` is instead asked to stop
    and return what it has. A second signal does not wait. `network=False` saves loading the faster event loop.
    """

    async def main() -> Result:
        session = Session({}, forks=True)
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(job(session))

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            loop.call_soon_threadsafe(session.interrupted.set if ends_early else task.cancel)

        previous = [signal.signal(number, stop) for number in _STOP_SIGNALS]
        try:
            return await task
        finally:
            await session.close()
            for number, handler in zip(_STOP_SIGNALS, previous, strict=True):
                signal.signal(number, handler)

    try:
        with asyncio.Runner(loop_factory=loop_factory() if network else None) as runner:
            return runner.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


class GateResult(Protocol):
    """What `check` and `compare` return: a verdict and its report."""

    ok: bool

    def report(self, output: str, *, colour: bool) -> Iterator[bytes]: ...


def finish(call: Invocation, result: GateResult, *, interrupted: bool) -> Exit:
    output = call.value("output")
    is_text = output == "text" and not call.given.get("suggest_redirects")
    colour = is_text and call.output.is_terminal and not os.environ.get("NO_COLOR")
    call.output.write(result.report(output, colour=colour), styled=colour)
    if interrupted:
        return Exit.INTERRUPTED
    return Exit.DONE if result.ok else Exit.FINDINGS
