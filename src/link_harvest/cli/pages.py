"""Opens the inputs and finds the exit status, for the commands that read single pages."""

from typing import TYPE_CHECKING

from link_harvest.cli.invocation import Exit, Invocation, Operand
from link_harvest.cli.messages import LOGGER
from link_harvest.errors import UsageError

if TYPE_CHECKING:
    from link_harvest.extraction.inputs.opening import Input
    from link_harvest.model.pages import PageFinding

INPUTS = Operand("inputs", "INPUT", "A URL, an HTML, Markdown or WARC file, a folder of them, or - for stdin.", "*")


def opened_inputs(call: Invocation) -> "list[Input]":
    """Pipes are read here, before the event loop takes over Ctrl-C."""
    from link_harvest.extraction.inputs.opening import open_input
    from link_harvest.extraction.inputs.sources import is_web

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
    from link_harvest.extraction.inputs.sources import is_web

    return bool(call.value("input_list")) or any(map(is_web, call.operands["inputs"]))


class Tally:
    """Logs each page that failed, and gives the exit status."""

    def __init__(self) -> None:
        self.pages = 0
        self.read = 0
        self._failed = 0

    def add(self, name: str | None, problem: "PageFinding | None", *, was_read: bool) -> None:
        self.pages += 1
        self.read += was_read
        if problem:
            self._failed += 1
            (LOGGER.warning if was_read else LOGGER.error)("%s: %s %s", name, problem.message, problem.next_action)

    @property
    def status(self) -> Exit:
        return Exit.FAILED if not self.read else Exit.FINDINGS if self._failed else Exit.DONE
