"""Shows a crawl's progress, and a check's first errors, where stderr is a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import add, lt

from link_harvest import urls
from link_harvest.cli.messages import LOGGER
from link_harvest.model.findings import SiteFinding
from link_harvest.model.outcomes import Progress
from link_harvest.report.terminal import one_line
from link_harvest.text.words import counted

_SHOWN_ERRORS = 10


class ProgressLine:
    """Words the progress. It has no bar, since the total grows with each level and a bar would shrink."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._now = Progress()
        self._earlier = [0, 0, 0]  # the counts of the job's finished crawls: `compare` and --fix make two
        self._home = ""
        self._errors = 0

    def __call__(self, now: Progress) -> None:
        if any(map(lt, _counts(now), _counts(self._now))):
            self._earlier = list(map(add, self._earlier, _counts(self._now)))
        self._now = now
        self._home = self._home or (urls.origin(now.url) + "/" if now.url else "")
        self._update()

    def show_error(self, finding: SiteFinding) -> None:
        self._errors += 1
        if self._errors <= _SHOWN_ERRORS:
            LOGGER.error("%s  %s  %s", finding.kind, finding.url, finding.message)
        self._update()

    def _update(self) -> None:
        done, total, pages = map(add, self._earlier, _counts(self._now))
        errors = f", {counted(self._errors, 'error')}" if self._errors else ""
        url = self._now.url or ""
        url = url[len(self._home) - 1 :] if url.startswith(self._home) else url
        self._show(f"{done:,} of {total:,} URLs, {pages:,} pages read{errors}  {one_line(url)}")


def _counts(progress: Progress) -> tuple[int, int, int]:
    return progress.done, progress.total, progress.pages_read


@contextmanager
def progress_line() -> Iterator[ProgressLine | None]:
    if not sys.stderr.isatty() or not LOGGER.isEnabledFor(logging.WARNING):
        yield None
        return
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    # Only the text gives way on a narrow screen, and from its end, where the URL is.
    rest = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    columns = (
        progress.SpinnerColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False, table_column=rest),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5, expand=True
    ) as line:
        task = line.add_task("starting", total=None)
        yield ProgressLine(lambda text: line.update(task, description=text))
