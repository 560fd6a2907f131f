"""Defines what `changes` says of a site. See docs/reference."""

from typing import Literal

import msgspec

from link_harvest.model.base import Value
from link_harvest.model.coverage import Coverage
from link_harvest.model.records import LinkRecord

Change = Literal["changed", "added", "removed"]
FieldName = Literal[
    "status", "redirect", "title", "description", "h1", "canonical", "indexability", "hreflang", "formHosts"
]
FieldValue = str | int | dict[str, str] | None


class FieldChange(Value, frozen=True, gc=False):
    """A field's value, or a block of text, in each run."""

    old: FieldValue
    new: FieldValue


class PageChange(Value, frozen=True, kw_only=True):
    """A page that differs between two runs, less what it shares with a change to a template."""

    url: str
    change: Change
    fields: dict[FieldName, FieldChange] = msgspec.field(default_factory=dict)
    text_kept: float | None = None
    text_changed: bool = False
    passages: list[FieldChange] = msgspec.field(default_factory=list)
    links_added: list[LinkRecord] = msgspec.field(default_factory=list)
    links_removed: list[LinkRecord] = msgspec.field(default_factory=list)


class SiteWideChange(Value, frozen=True, kw_only=True):
    """One change that many pages share, as the first of them has it."""

    fields: dict[FieldName, FieldChange] = msgspec.field(default_factory=dict)
    text_changed: bool = False
    passages: list[FieldChange] = msgspec.field(default_factory=list)
    links_added: list[LinkRecord] = msgspec.field(default_factory=list)
    links_removed: list[LinkRecord] = msgspec.field(default_factory=list)
    page_count: int
    urls: list[str]


class ChangesSummary(Value, frozen=True):
    """The counts of what differs between two runs."""

    compared: int = 0
    changed: int = 0
    added: int = 0
    removed: int = 0
    site_wide: int = 0
    new_hosts: int = 0
    not_compared: int = 0


class ChangesCoverage(Value, frozen=True):
    """The coverage of each of the two runs."""

    old: Coverage
    new: Coverage
