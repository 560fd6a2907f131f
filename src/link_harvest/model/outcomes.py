"""Defines the ways in which a request ends, and a job's progress."""

from collections.abc import Callable
from typing import Literal

import msgspec

from link_harvest.model.base import Value
from link_harvest.model.coverage import GapCause

ErrorKind = Literal["timeout", "dns", "connection", "tls", "too-large", "redirect-loop", "bad-response"]
SkipReason = Literal[
    "robots", "excluded", "trap", "action", "refused-address", "external", "max-pages", "interrupted",
    "local-error", "unavailable", "served-by-host",
]  # fmt: skip
RenderReason = Literal["contract", "shell", "sample", "requested"]

PERMANENT_STATUSES = (301, 308)
GONE_STATUSES = (404, 410)

# Why a URL's links are missing from the run, or, for `scripted`, why some may be.
Unread = Literal["max-depth", "shell", "scripted"]
# What a program must know of a result besides its status. Its `detail` is for people.
Code = Literal[
    "incomplete-chain",  # the certificate's issuer is unknown
    "not-requested",  # the host had said to wait, and its earlier response stands in
    "reads-hash",  # it is a script that reads the URL's fragment
    "render-failed",  # the error is the browser's, and the server did give a page
    "robots-unread",  # as opposed to a rule that disallows the URL
    "web-page",  # the body of a 2xx is HTML, whatever its Content-Type says
]
# What a page that came with a 2xx shows in place of content.
StandIn = Literal["sign-in", "consent", "not-found", "made-up-path", "forwards-home", "parked"]


class Redirect(Value, frozen=True):
    """One hop: the URL that redirected, and its status. A page that left by script keeps its own status, 200."""

    url: str
    status: int


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """The result of a URL. The fields are the columns of `targets` with the same names."""

    skipped: SkipReason | None = None
    error: ErrorKind | None = None
    detail: str | None = None
    status: int | None = None
    final_url: str | None = None
    content_type: str | None = None
    redirects: tuple[Redirect, ...] = ()
    fragment: str | None = None  # set by a redirect, in place of the link's own
    challenge: bool = False
    unread: Unread | None = None
    document_id: int | None = None
    unknown: GapCause | None = None  # why the fields above say nothing about the URL itself
    throttled: bool = False
    accepted: bool = False  # the user's settings call this status good on this host
    cached: bool = False
    code: Code | None = None
    stand_in: StandIn | None = None
    near_miss: str | None = None  # the URL of a folder's file that a 404 probably meant
    robots_tag: str | None = None  # these two as in `Response`
    link_header: str | None = None

    @property
    def failing(self) -> bool:
        return self.error is not None or (self.status or 0) >= 400


class Progress(Value, frozen=True):
    """A crawl's progress. The `progress` callback gets one after each URL."""

    done: int = 0  # URLs with a result
    total: int = 0  # URLs admitted so far; it grows with each level
    pages_read: int = 0
    depth: int = 0
    url: str | None = None  # the one that the crawl waits for, or else the last


ProgressCallback = Callable[[Progress], object]
