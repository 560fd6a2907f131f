"""Implements the command: parses the arguments, calls the client and prints."""

import atexit
import gc
from collections.abc import Sequence

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    # Our objects are many and hardly ever in cycles. Collecting as often as usual costs a tenth of a crawl, and the
    # last collection, of memory that is about to be freed whole, a fifth of a short job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        # Imported here so that Ctrl-C is as quiet while we load as it is afterwards.
        from link_harvest.cli.entry import exit_status_of

        return exit_status_of(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
