"""Turns results and rows into a pandas DataFrame."""

from collections.abc import Iterable
from typing import Any

import msgspec

from link_harvest.errors import MissingExtraError, UsageError
from link_harvest.model.base import Value
from link_harvest.model.citations import Citation, CitationsResult, VerifiedCitation
from link_harvest.model.pages import ExtractResult, VerifiedDestination
from link_harvest.report.citations import CitationPrinter
from link_harvest.report.pages import PagePrinter
from link_harvest.report.rows import all_keys, null_keys


def to_dataframe(rows: Iterable[Value] | ExtractResult | CitationsResult) -> Any:
    """Returns a pandas DataFrame of any rows, or of the JSON Lines rows of `extract` or `citations` results."""
    try:
        import pandas
    except ImportError:
        raise MissingExtraError("to_dataframe needs pandas.", "Run: pip install pandas") from None
    found: list[dict[str, Any]] = []
    columns = None
    for value in rows if isinstance(rows, Iterable) else [rows]:
        found += _rows_of(value)
        if not found and isinstance(value, CitationsResult):  # a page that cites nothing has no row
            columns = [*null_keys(Citation), "sourceUrl", "input", "finding"]
    # Or one null, as in a failed page's row, would turn whole numbers into floats, and booleans into objects.
    return pandas.DataFrame(found, columns=None if found else columns).convert_dtypes()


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
