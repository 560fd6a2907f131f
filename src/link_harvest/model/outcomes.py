"""Defines the ways in which a request ends, and a job's progress."""

from collections.abc import Callable
from typing import Literal

from link_harvest.model.base import Value

ErrorKind = Literal["timeout", "dns", "connection", "tls", "too-large", "redirect-loop", "bad-response"]
SkipReason = Literal[
    "robots", "excluded", "trap", "action", "refused-address", "external", "max-pages", "interrupted",
    "local-error", "unavailable", "served-by-host",
]  # fmt: skip
RenderReason = Literal["contract", "shell", "sample", "requested"]

PERMANENT_STATUSES = (301, 308)
GONE_STATUSES = (404, 410)

# Texts of `detail` that have a meaning. Run files hold them, so they may not be reworded.
INCOMPLETE_CHAIN = "the certificate's issuer is unknown; the server may have left out an intermediate certificate"
NOT_REQUESTED = "not requested"  # how it begins when an earlier response of the host stands in


class Redirect(Value, frozen=True):
    """One hop: the URL that redirected, and its status. A page that left by script keeps its own status, 200."""

    url: str
    status: int


class Progress(Value, frozen=True):
    """A crawl's progress. The `progress` callback gets one after each URL."""

    done: int = 0  # URLs with a result
    total: int = 0  # URLs admitted so far; it grows with each level
    pages_read: int = 0
    depth: int = 0


ProgressCallback = Callable[[Progress], object]
