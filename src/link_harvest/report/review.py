"""Writes a review sheet, and the scores of one that was filled in."""

from collections.abc import Iterator, Sequence
from itertools import chain

from link_harvest.model.reviews import ReviewRate, ReviewRow, ReviewScores
from link_harvest.report.rows import csv_lines, json_text
from link_harvest.report.terminal import table_lines

# The heading comes after the first two questions, which are about the context alone.
_SHEET_COLUMNS = (
    "unit", "anchor", "resolvedUrl", "context", "needsSource", "mixesClaims", "heading", "headingMatters", "region",
    "contextKind", "sourceUrl", "rawHref", "line",
)  # fmt: skip
_RATES = ("judgedWithoutSource", "mixesClaims", "headingMatters")
_SCORE_COLUMNS = ("unit", "links", *(name + part for name in _RATES for part in ("", "Of")), "meanLength", "note")
_TABLE_HEADER = ("UNIT", "LINKS", "JUDGED WITHOUT THE PAGE", "MIXES CLAIMS", "HEADING MATTERS", "MEAN LENGTH")


def sheet_report(rows: Sequence[ReviewRow]) -> Iterator[bytes]:
    return csv_lines([_SHEET_COLUMNS, *(list(map(row.to_dict().get, _SHEET_COLUMNS)) for row in rows)])


def scores_report(scores: ReviewScores, output: str) -> Iterator[bytes]:
    rates = [(unit, (unit.judged_without_source, unit.mixes_claims, unit.heading_matters)) for unit in scores.units]
    note = scores.note
    if output == "json":
        yield json_text(scores) + b"\n"
    elif output == "csv":
        yield from csv_lines([_SCORE_COLUMNS])
        yield from csv_lines(
            (unit.unit, unit.links, *chain(*((rate.count, rate.total) for rate in own)), unit.mean_length, note)
            for unit, own in rates
        )
    else:
        rows = [
            (unit.unit, str(unit.links), *map(_share, own), f"{unit.mean_length or 0:.0f}" if unit.links else "-")
            for unit, own in rates
        ]
        unreviewed = f" Rows not reviewed: {scores.unreviewed:,}." if scores.unreviewed else ""
        yield "\n".join([*table_lines(_TABLE_HEADER, rows), "", note + unreviewed, ""]).encode()


def _share(rate: ReviewRate) -> str:
    return f"{rate.count / rate.total:.0%} ({rate.count} of {rate.total})" if rate.total else "-"
