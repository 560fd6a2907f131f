"""Reads lists of old URLs: a plain one, or an export of Search Console or an analytics tool, with its visits."""

import hashlib
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from math import inf

import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.patterns import lazy_pattern
from link_harvest.text.files import decode_text
from link_harvest.text.redirects_file import is_url
from link_harvest.text.tables import COLUMNS, UserRow, UserTable, line_error, read_list, read_table

_VISITS = lazy_pattern(
    r"\b(?:clicks|visit(?:or)?s|sessions|(?:page ?)?views|hits|entrances"
    r"|klicks|besuche|sitzungen|(?:seiten)?aufrufe|clics?|visites|vues|visitas|sesiones|vistas|cliques|sess(?:ões|ioni)"
    r"|visualiza(?:ções|ciones)|visualizzazioni|klikken|sessies|weergaven|kliknięcia|клики)\b|クリック数|点击次数",
    re.IGNORECASE,
)
_NOT_A_COUNT = lazy_pattern(
    r"%|/|\b(?:per|pro|par|por|rate|avg|average|duration|engaged|difference|change)\b", re.IGNORECASE
)
_URL_COLUMN = lazy_pattern(
    r"(?:\w+ )?(?:urls?|pages?|path|address|seiten?|páginas?|pagin[ae])(?: path.*| url| \+.*)?", re.IGNORECASE
)
_HOST_AND_PATH = lazy_pattern(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?/\S*", re.IGNORECASE)
_COUNT = lazy_pattern(r"(\d{1,3}(?:([.,'’\s])\d{3}(?:\2\d{3})*)|\d{1,15})(?:[.,]0{1,2})?")
_NUMBER = lazy_pattern(r"%?\s?\d[\d.,'’\s]*%?")
_DATED_COMMENT = lazy_pattern(r"\W?#.*\b20\d{6}\b")  # as in `# Start date: 20260101`
_DATE_RANGE = lazy_pattern(r"^date_range_\d$|^(?=.*20\d\d)\D{0,12}\d.{0,20}(?: - |[–~～]).{0,20}\d.?$")
_THEN_A_NUMBER = lazy_pattern(r'[,;|] ?"?\d[\d.]*(?:[,;|]|$)')
_SUMMARY_ROW = lazy_pattern(r"|\(.*\)|(?:grand )?totals?", re.IGNORECASE)  # such as "(not set)"


class UrlList(msgspec.Struct, frozen=True):
    """The URLs in one of the user's lists, with their visits."""

    name: str
    visits: dict[str, int | None]  # by the URL or path as written; None if the list counts none
    skipped: list[int]  # the lines that name no URL
    has_unnamed_counts: bool  # it has numbers, but no column of visits


def digest_of(lists: Iterable[UrlList]) -> str:
    """Returns a hash of the URLs to request."""
    return hashlib.sha256("\n".join(sorted({url for each in lists for url in each.visits})).encode()).hexdigest()


def parse_url_file(data: bytes, name: str) -> UrlList:
    """Parses a text file, or the ZIP archive of several tables that Search Console saves."""
    if not data.startswith(b"PK\3\4"):
        return parse_url_list(decode_text(data, name), name)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if each.filename.lower().endswith(".csv")]
            if sum(each.file_size for each in members) > MAX_PAGE_BYTES:
                raise InputError(f"{name} holds over {MAX_PAGE_BYTES >> 20} MiB. Unpack it, and split its pages.")
            texts = [decode_text(archive.read(each), name) for each in members if "__MACOSX" not in each.filename]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"Cannot unpack {name}: {error}. Give the CSV file of its pages.") from None
    if not texts:
        raise InputError(f"{name} is a workbook, or an archive with no CSV file. Save its pages as CSV.")
    return parse_url_list(max(texts, key=lambda text: text.count("\nhttp")), name)


def parse_url_list(text: str, name: str) -> UrlList:
    """Parses text with LF line ends. Rows for the same URL add up."""
    table, _ = read_list(text, name, _names_url, lambda cell: _URL_COLUMN.fullmatch(cell) or _counts_visits(cell))
    is_named = any(_counts_visits(cell) for row in table.headings[-1:] for cell in row.cells)
    dated = [number for number, line in enumerate(text.split("\n"), 1) if _DATED_COMMENT.match(line)]
    export = None if is_named else _unnamed_export(text, name, is_analytics=bool(dated))
    table = export or table
    with_urls = Counter(column for _, cells in table.rows for column, cell in enumerate(cells) if _names_url(cell))
    if not with_urls:
        raise InputError(f"{name} names no URL. Write one a line, as a whole URL or as a path that starts with /.")
    if all(len(cells) == 1 and _THEN_A_NUMBER.search(cells[0]) for _, cells in table.rows):
        raise InputError(f"{name} has numbers after its URLs, but no known header. Put URL,Visits on its first line.")
    column = min(with_urls, key=lambda column: (-with_urls[column], column))
    header = table.headings[-1].cells if table.headings else []
    counts = next((at for at, cell in enumerate(header) if at != column and _counts_visits(cell)), None)
    counts = 1 if export else counts
    # Google Analytics puts a second range of dates in a table of its own, or in every other row.
    first_line = next(line for line, cells in table.rows if any(map(_names_url, cells)))
    second_table = next((line for line in dated if line > first_line), inf)
    other_ranges = _rows_of_other_ranges([row for row in table.rows if any(map(_names_url, row.cells))])
    visits: dict[str, int | None] = {}
    skipped = []
    for row in table.rows:
        cell = "".join(row.cells[column : column + 1])
        if _names_url(cell):
            url = cell if is_url(cell) else f"https://{cell}"
            visits.setdefault(url, None if counts is None else 0)
            if counts is not None and row.line < second_table and row.line not in other_ranges:
                visits[url] = (visits[url] or 0) + _count(row, counts, len(header), name)
        elif not _SUMMARY_ROW.fullmatch(cell):
            skipped.append(row.line)
    return UrlList(name, visits, skipped, counts is None and any(map(_COUNT.fullmatch, table.rows[0].cells)))


def _unnamed_export(text: str, name: str, *, is_analytics: bool) -> UserTable | None:
    """Knows Google's exports in any language by their layout. Each has the URL first, and then its visits."""

    def fits(cells: list[str]) -> bool:
        # Search Console has clicks, impressions, their rate and the position; in a comparison, two of each.
        numbers = [cell for cell in cells[1:] if cell]
        is_console = len(numbers) in (4, 8) and all(map(_NUMBER.fullmatch, numbers))
        return bool(numbers and _COUNT.fullmatch(cells[1])) and (is_analytics or is_console)

    with suppress(InputError):  # a plain list may have a URL with a quote
        table = read_table(
            text,
            name,
            COLUMNS,
            lambda cells: _names_url(cells[0]),
            lambda cells: len(cells) > 1 and not any(map(_names_url, cells)),
        )
        if table.headings and table.headings[-1].cells[1:] and any(fits(row.cells) for row in table.rows):
            return table
    return None


def _rows_of_other_ranges(rows: list[UserRow]) -> set[int]:
    """Returns the lines that are not of the first range, if a column names two ranges of dates, or their change."""
    for cells in zip(*(row.cells for row in rows), strict=False):
        labels = [label for label in dict.fromkeys(cells) if "%" not in label]
        if len(labels) == 2 and all(_DATE_RANGE.search(label) and not _names_url(label) for label in labels):
            return {row.line for row, cell in zip(rows, cells, strict=True) if cell != labels[0]}
    return set()


def _names_url(cell: str) -> bool:
    return bool((is_url(cell) and urls.resolve_web(cell, "http://site.invalid/")) or _HOST_AND_PATH.fullmatch(cell))


def _counts_visits(heading: str) -> bool:
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", heading)
    return bool(_VISITS.search(words)) and not _NOT_A_COUNT.search(words)


def _count(row: UserRow, column: int, width: int, name: str) -> int:
    """Reads a count. It is a whole number, so a mark before three digits can only group thousands."""
    if any(row.cells[width:]):
        raise line_error(
            name, row.line, "it has more cells than the header. Put a URL or a number with commas in quotes."
        )
    cell = "".join(row.cells[column : column + 1])
    found = _COUNT.fullmatch(cell if cell.strip("-–") else "0")
    if found is None:
        raise line_error(
            name, row.line, f"{cell[:40]!r} is not a number of visits. Write a whole number, such as 1200."
        )
    return int(re.sub(r"\D", "", found[1]))
