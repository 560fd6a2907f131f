"""Reads the Markdown cells of a Jupyter notebook. A link's line is its line in the notebook's JSON."""

import json
import json.scanner
from collections.abc import Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any

from link_harvest.errors import UnreadableDocumentError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.markdown.page import convert
from link_harvest.page.sources.conversion import read_converted, source_text
from link_harvest.page.text import well_formed


class _String(str):
    """A JSON string that knows its line."""

    __slots__ = ("line",)
    line: int


def read_notebook(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    cells = []
    lines: list[int] = []
    for pieces in _markdown_cells(text):
        cell = "".join(pieces).replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")
        cells.append((well_formed(cell).encode(), len(lines)))
        # A cell's source is one string, or a list with a string for each line.
        starts_line = True
        for piece in filter(None, pieces):
            lines += [piece.line] * (starts_line + piece.count("\n", 0, -1))
            starts_line = piece.endswith("\n")
        lines += lines[-1:] * 2
    return read_converted(convert(cells, options, encoding, lines=lines), options)


def _markdown_cells(text: str) -> Iterator[list[_String]]:
    match _parse(text):
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            for cell in cells:
                match cell:
                    case {"cell_type": "markdown", "source": source}:
                        yield [
                            each
                            for each in (source if isinstance(source, list) else [source])
                            if isinstance(each, _String)
                        ]
        case _:
            raise UnreadableDocumentError(
                "It is JSON, but no notebook: it has no cells.", "Save it again from Jupyter."
            )


def _parse(text: str) -> Any:
    line, counted = 1, 0

    def parse_string(source: str, start: int, strict: bool) -> tuple[str, int]:
        nonlocal line, counted
        value, end = scanstring(source, start, strict)
        line, counted = line + source.count("\n", counted, start), start
        string = _String(value)
        string.line = line
        return string, end

    # Only the scanner that is written in Python calls `parse_string`.
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = parse_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableDocumentError(
            f"The notebook is not valid JSON ({error}).", "Look for a merge conflict."
        ) from None
