"""Writes logs to stderr."""

import logging
import sys

from link_harvest.report.terminal import one_line

LOGGER = logging.getLogger("link_harvest")


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = f"{record.levelname.lower()}: {one_line(record.getMessage())}"
        if record.exc_info:
            text += "\n" + logging.Formatter().formatException(record.exc_info)
        # Looked up each time, since the progress line swaps it to keep lines above itself.
        print(text, file=sys.stderr)


def start_logging() -> None:
    LOGGER.handlers[:] = [_Stderr()]
    LOGGER.propagate = False
    LOGGER.setLevel(logging.WARNING)
    # The libraries' own logs name headers and addresses, and say nothing that our records do not.
    logging.lastResort = logging.NullHandler()
