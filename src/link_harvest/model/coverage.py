"""Describes how much of a site a run has read. docs/reference defines each field and cause."""

from typing import Literal

import msgspec

from link_harvest.model.base import Value

StopReason = Literal["max-depth", "max-pages", "interrupted"]
GapCause = Literal[
    "interrupted", "max-pages", "max-depth", "shell",
    "sign-in", "bot-challenge", "consent", "maintenance", "placeholder", "blocked", "wall", "required-text",
    "outage", "unstable", "throttled", "local-error", "robots",
    "sitemap", "unreadable-file", "empty", "no-response", "server-error", "stale", "credentials",
    "unjudged", "unread-format",
]  # fmt: skip


class Gap(Value, frozen=True):
    """One thing that hid pages from a run: its cause, how many URLs it hid, and one of them."""

    cause: GapCause
    count: int
    example: str | None


class _WithGaps(Value, frozen=True, kw_only=True):
    """Makes `gaps` keyword-only, so that the fields of Coverage's subclasses keep their positions."""

    gaps: list[Gap] = msgspec.field(default_factory=list)


class Coverage(_WithGaps, frozen=True):
    """The account of how much of the site was read. `complete` is true if there are no `gaps`."""

    complete: bool
    stopped_by: StopReason | None
    pages_read: int
    pages_rendered: int
    requested: int
    scripted_not_rendered: int
    not_requested: int
    blocked_by_robots: int
    failed: int
    browser_missing: bool
