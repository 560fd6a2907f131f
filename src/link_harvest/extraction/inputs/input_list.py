"""Reads a list of inputs, one a line or as a spreadsheet saves it."""

import logging
import os
import re

from link_harvest.errors import InputError
from link_harvest.extraction.inputs.sources import is_web
from link_harvest.formats import format_when_named
from link_harvest.options.declaration import FilePath
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.warc import has_archive_extension
from link_harvest.text.files import read_text
from link_harvest.text.tables import read_list

log = logging.getLogger(__name__)

_COLUMN_NAME = lazy_pattern(
    r"(?:(?:page|source|start)[ _-]?)?(?:url|address|input|link|path|file|page)s?", re.IGNORECASE
)


def read_input_list(path: FilePath) -> list[str]:
    text = read_text(path, "the input list")
    table, column = read_list(text, os.fspath(path), _looks_like_an_input, _COLUMN_NAME.fullmatch)
    for _, cells in table.headings:
        if not any(map(_COLUMN_NAME.fullmatch, cells)):
            title = " ".join(cells).rpartition("@")[2][:80]
            log.warning("%s: %r names no URL or file, and is taken for a title.", path, title)
    inputs = [cells[column] for _, cells in table.rows if any(cells[column : column + 1])]
    if not inputs:
        raise InputError(f"The input list {path} names no URL or file. Write one a line; a URL starts with https://.")
    return inputs


def _looks_like_an_input(text: str) -> bool:
    if is_web(text) or format_when_named(text) or has_archive_extension(text):
        return True
    if _COLUMN_NAME.fullmatch(text):
        return os.path.exists(text)  # noqa: PTH110 (this one never raises)
    return os.path.exists(text) or bool(re.fullmatch(r"\S*[a-zA-Z]\S*", text) and re.search(r"[./]\w", text))  # noqa: PTH110
