"""Turns results and rows into a pandas DataFrame."""

from collections.abc import Iterable
from typing import Any

import msgspec

from link_harvest.errors import MissingExtraError, UsageError
from link_harvest.model.base import Value
from link_harvest.model.citations import CitationsResult, VerifiedCitation
from link_harvest.model.pages import ExtractResult, VerifiedDestination
from link_harvest.report.citations import CitationPrinter
from link_harvest.report.pages import PagePrinter
from link_harvest.report.rows import all_keys


def to_dataframe(rows: Iterable[Value] | ExtractResult | CitationsResult) -> Any:
    """Returns a pandas DataFrame of any rows, or of the JSON Lines rows of `extract` or `citations` results."""
    try:
        import pandas
    except ImportError:
        raise MissingExtraError("to_dataframe needs pandas.", "Run: pip install pandas") from None
    several = rows if isinstance(rows, Iterable) else [rows]
    return pandas.DataFrame([row for value in several for row in _rows_of(value)])


def _rows_of(value: object) -> list[dict[str, Any]]:
    if isinstance(value, ExtractResult):
        verified = any(isinstance(each, VerifiedDestination) for each in value.destinations)
        lines = PagePrinter("jsonl", verified=verified)(value).data
    elif isinstance(value, CitationsResult):
        verified = any(isinstance(each, VerifiedCitation) for each in value.citations)
        lines = CitationPrinter("jsonl", verified=verified)(value).data
    elif isinstance(value, Value):
        return [all_keys(value)]
    else:
        raise UsageError(f"A {type(value).__name__} is no row. Give rows, such as run.links or result.findings.")
    return msgspec.json.Decoder().decode_lines(lines)
