"""Describes how much of a site a run has read. docs/crawl.md defines each field."""

from typing import Literal

from link_harvest.model.base import Value

StopReason = Literal["max-depth", "max-pages", "interrupted"]


class Coverage(Value, frozen=True):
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
