"""Defines the rows of a review sheet, and the scores of one that was filled in. See docs/reference/fields.md."""

from link_harvest.model.base import Value
from link_harvest.model.records import ContextKind, ContextUnit, Region

MIN_REVIEWED = 30  # rows of each unit, below which their rates are too uncertain to compare


class ReviewRow(Value, frozen=True):
    """A link as a reviewer sees it, with its context in one unit."""

    unit: ContextUnit
    anchor: str
    resolved_url: str | None
    context: str
    heading: str | None
    region: Region
    context_kind: ContextKind
    source_url: str | None
    raw_href: str
    line: int | None


class ReviewRate(Value, frozen=True):
    """A rate of yes: `count` of the `total` rows that say yes or no. `rate` is None if none does."""

    count: int
    total: int
    rate: float | None


class UnitScore(Value, frozen=True):
    """The scores of one unit of context, over the `links` rows that were reviewed in it."""

    unit: ContextUnit
    links: int
    judged_without_source: ReviewRate
    mixes_claims: ReviewRate
    heading_matters: ReviewRate
    mean_length: float | None


class ReviewScores(Value, frozen=True):
    """The scores of a review sheet. `comparable` is false if the sample is too small to compare the units."""

    units: list[UnitScore]
    unreviewed: int
    comparable: bool
    note: str
