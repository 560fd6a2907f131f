"""Writes logs and the progress bar. Both go to stderr, and the bar only to a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from link_harvest.model.outcomes import Progress
from link_harvest.report.terminal import one_line

LOGGER = logging.getLogger("link_harvest")


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = f"{record.levelname.lower()}: {one_line(record.getMessage())}"
        if record.exc_info:
            text += "\n" + logging.Formatter().formatException(record.exc_info)
        # Looked up each time, since the progress bar swaps it to keep lines above itself.
        print(text, file=sys.stderr)


def start_logging() -> None:
    LOGGER.handlers[:] = [_Stderr()]
    LOGGER.propagate = False
    LOGGER.setLevel(logging.WARNING)
    # The libraries' own logs name headers and addresses, and say nothing that our records do not.
    logging.lastResort = logging.NullHandler()


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    if not sys.stderr.isatty() or not LOGGER.isEnabledFor(logging.WARNING):
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    ) as bar:
        task = bar.add_task("starting", total=None)

        def show(now: Progress) -> None:
            text = f"{now.done:,} of {now.total:,} URLs, {now.pages_read:,} pages read, depth {now.depth}"
            bar.update(task, completed=now.done, total=now.total, description=text)

        yield show
