"""Opens the inputs, prints the results and finds the exit status, for the commands that read single pages."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import Any

from link_harvest.cli.invocation import Exit, Invocation, Operand
from link_harvest.cli.messages import LOGGER
from link_harvest.cli.running import run_job
from link_harvest.errors import UsageError
from link_harvest.extraction.inputs.opening import Input, holds_many, open_input
from link_harvest.extraction.inputs.sources import is_web
from link_harvest.jobs.session import Session
from link_harvest.model.pages import PageFinding
from link_harvest.options.extracting import verifies
from link_harvest.report.pages import Printed, ResultPrinter

INPUTS = Operand("inputs", "INPUT", "A URL, a file (HTML, Markdown, PDF, WARC...), a folder, or - for stdin.", "*")


def print_pages(
    call: Invocation,
    resolve: Callable[[Session, Mapping[str, object]], Any],
    stream: Callable[..., AsyncGenerator[Printed, None]],
    printer_type: type[ResultPrinter[Any]],
) -> Exit:
    """Prints each page's result as it comes. `resolve` gives the options that `stream` takes."""
    inputs = opened_inputs(call)
    is_batch = len(inputs) != 1 or bool(call.value("input_list")) or holds_many(inputs[0])
    printer = printer_type(call.value("output"), is_batch, verifies(call.keywords))
    tally = FailureCounter()

    async def job(session: Session) -> None:
        async with aclosing(stream(session, inputs, resolve(session, call.keywords), printer)) as pages:
            async for page in pages:
                call.output.write((printer.before(tally.pages), page.data))
                was_read = page.problem is None or page.problem.kind != "retrieval-failure"
                tally.add(page.input, page.problem, was_read=was_read)
                for finding in page.warnings:
                    LOGGER.warning("%s: %s %s", page.input, finding.message, finding.next_action)
                if call.output.closed:
                    break

    run_job(job, network=needs_network(call))
    call.output.write([printer.after()])
    return tally.status


def opened_inputs(call: Invocation) -> list[Input]:
    """Pipes are read here, before the event loop takes over Ctrl-C."""
    names = call.operands["inputs"]
    if not call.value("input_list"):
        if not names:
            raise UsageError(
                f"Name a URL, a file, a folder or - for stdin. See link-harvest {call.command.name} --help."
            )
        if call.value("url") and all(map(is_web, names)):
            raise UsageError("--url is the URL of a local file. To resolve a URL's links elsewhere: --base-url.")
    return [open_input(name, call.value("url"), call.value("max_page_bytes")) for name in names]


def needs_network(call: Invocation) -> bool:
    return bool(call.value("input_list")) or any(map(is_web, call.operands["inputs"]))


class FailureCounter:
    """Logs each page that failed, and gives the exit status."""

    def __init__(self) -> None:
        self.pages = 0
        self.read = 0
        self._failed = 0

    def add(self, name: str | None, problem: PageFinding | None, *, was_read: bool) -> None:
        self.pages += 1
        self.read += was_read
        if problem:
            self._failed += 1
            (LOGGER.warning if was_read else LOGGER.error)("%s: %s %s", name, problem.message, problem.next_action)

    @property
    def status(self) -> Exit:
        return Exit.FAILED if not self.read else Exit.FINDINGS if self._failed else Exit.DONE
