"""Defines the service's errors and their codes."""

from typing import Literal

from link_harvest.errors import LinkHarvestError, UsageError
from link_harvest.model.base import Value
from link_harvest.phrases import Phrase, Spelling, respelled

Code = Literal[
    "bad-request", "unauthorized", "forbidden", "not-found", "method-not-allowed", "not-ready", "cancelled",
    "too-large", "unsupported-media-type", "failed", "timeout", "busy", "fault", "shutting-down",
]  # fmt: skip


class Failure(Value, frozen=True):
    """The code is for programs. The message names the cause and the fix."""

    code: Code
    message: str


class ServiceError(LinkHarvestError):
    """An error with the code that the caller receives."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.failure = Failure(code, message)


def failure_of(error: BaseException, spelling: Spelling | None = None) -> Failure:
    """Only with a `spelling` is the message plain text, as JSON needs."""
    if spelling:
        failure = failure_of(error)
        return Failure(failure.code, str(respelled(failure.message, spelling)))
    if isinstance(error, ServiceError):
        return error.failure
    if isinstance(error, LinkHarvestError):
        return Failure("bad-request" if isinstance(error, UsageError) else "failed", Phrase.of([error]))
    if isinstance(error, MemoryError):
        return Failure("failed", "Out of memory. Request less.")
    # Its text may hold paths or secrets, which are not the caller's to see.
    return Failure("fault", f"A fault in link-harvest ({type(error).__name__}). The service's log says where.")
