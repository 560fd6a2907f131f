"""Limits how long judging goes on after an interruption."""

import time
from collections.abc import Callable

# Enough to judge most runs whole, and still to end within two seconds of Ctrl-C.
GRACE_SECONDS = 1.0


class OutOfTimeError(Exception):
    """Ends work of which a part is of no use: a match among only some of the pages might be the wrong one."""


class StopDeadline:
    """Gives judging a short grace period once the job is interrupted."""

    def __init__(self, interrupted: Callable[[], bool]) -> None:
        self.cut_short = False  # some work was left undone
        self.is_interrupted = interrupted
        self._end: float | None = None

    def time_is_up(self) -> bool:
        """Tells whether to leave the next piece of work undone."""
        if self.is_interrupted():
            self._end = self._end or time.monotonic() + GRACE_SECONDS
            self.cut_short = time.monotonic() >= self._end
        return self.cut_short

    def check(self) -> None:
        if self.time_is_up():
            raise OutOfTimeError
