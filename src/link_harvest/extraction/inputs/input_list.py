"""Reads a list of inputs, one a line or as a spreadsheet saves it."""

import csv
import logging
import os
import re
from collections.abc import Iterator

from link_harvest.errors import InputError
from link_harvest.extraction.inputs.sources import is_web
from link_harvest.formats import format_by_extension
from link_harvest.options.declaration import FilePath
from link_harvest.retrieve.warc import has_archive_extension
from link_harvest.text.files import content_lines, read_text

log = logging.getLogger(__name__)

_DELIMITERS = "\t;,"
_PADDING = " \xa0\u200b\ufeff"
_QUOTES = "\"'“”‘’"
_COLUMN_NAME = re.compile(r"(?:(?:page|source|start)[ _-]?)?(?:url|address|input|link|path|file|page)s?", re.IGNORECASE)
_SECOND_COLUMN = re.compile(r";[^=;]*(?:;|$)")  # a URL's own semicolons bring a name=value


def read_input_list(path: FilePath) -> list[str]:
    text = read_text(path, "the input list")
    lines = [line for _, line in content_lines(text) if _value(line) and not line.startswith("```")]
    try:
        inputs = [value for cell in _cells(lines, os.fspath(path)) if (value := _value(cell))]
    except csv.Error as error:
        raise InputError(f"Cannot read the input list {path}: {error}. Write one URL or path a line.") from None
    if not inputs:
        raise InputError(f"The input list {path} names no URL or file. Write one a line; a URL starts with https://.")
    return inputs


def _cells(lines: list[str], name: str) -> Iterator[str]:
    """The column of inputs, from below any title and header."""
    for index, line in enumerate(lines):
        delimiter = next((mark for mark in _DELIMITERS if mark in line), None)
        cells = [_value(cell) for cell in _split(line, delimiter)]
        column = next((number for number, cell in enumerate(cells) if _looks_like_an_input(cell)), None)
        if column is not None:
            rows = lines[index:]
            return _column(rows, delimiter if column or _has_columns(rows, delimiter) else None, column)
        column = next((number for number, cell in enumerate(cells) if _COLUMN_NAME.fullmatch(cell)), None)
        if column is not None:
            return _column(lines[index + 1 :], delimiter, column)
        log.warning("%s: %r names no URL or file, and is taken for a title.", name, line.rpartition("@")[2][:80])
    return iter(())


def _has_columns(rows: list[str], delimiter: str | None) -> bool:
    """With no header to say so. URLs have commas and semicolons of their own, and so may a file's name."""
    if delimiter == "\t" or rows[0].startswith('"'):
        return True
    if delimiter is None or any(delimiter not in row or os.path.exists(row) for row in rows):  # noqa: PTH110
        return False
    if all(" " in row or not is_web(row) for row in rows):
        return True
    is_filled = any(_SECOND_COLUMN.search(row.rstrip(";")) for row in rows)
    return delimiter == ";" and len(rows) > 1 and is_filled and all(map(_SECOND_COLUMN.search, rows))


def _column(rows: list[str], delimiter: str | None, column: int) -> Iterator[str]:
    if delimiter is None:
        return iter(rows)
    table = csv.reader(rows, delimiter=delimiter, skipinitialspace=True, strict=True)
    return (cells[column] for cells in table if column < len(cells))


def _split(line: str, delimiter: str | None) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if delimiter else [line]


def _value(cell: str) -> str:
    value = cell.strip(_PADDING + _DELIMITERS)
    return value[1:-1].strip() if len(value) > 1 and value[0] in _QUOTES and value[-1] in _QUOTES else value


def _looks_like_an_input(text: str) -> bool:
    if is_web(text) or format_by_extension(text) or has_archive_extension(text):
        return True
    if _COLUMN_NAME.fullmatch(text):
        return os.path.exists(text)  # noqa: PTH110 (this one never raises)
    return os.path.exists(text) or bool(re.fullmatch(r"\S*[a-zA-Z]\S*", text) and re.search(r"[./]\w", text))  # noqa: PTH110
