"""The end of a command that is a gate: its report, and its exit status."""

import os
from collections.abc import Iterator
from typing import Protocol

from link_harvest.cli.invocation import Exit, Invocation


class Gate(Protocol):
    ok: bool

    def report(self, output: str, *, colour: bool) -> Iterator[bytes]: ...


def finish(call: Invocation, result: Gate, *, interrupted: bool) -> Exit:
    output = call.value("output")
    is_text = output == "text" and not call.given.get("suggest_redirects")
    colour = is_text and call.output.is_terminal and not os.environ.get("NO_COLOR")
    call.output.write(result.report(output, colour=colour), styled=colour)
    if interrupted:
        return Exit.INTERRUPTED
    return Exit.DONE if result.ok else Exit.FINDINGS
