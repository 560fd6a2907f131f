"""Reads a filled-in review sheet as a spreadsheet saves it, and scores each unit of context."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple, get_args
from unicodedata import normalize

from link_harvest.errors import InputError
from link_harvest.model.records import ContextUnit
from link_harvest.model.reviews import MIN_REVIEWED, ReviewRate, ReviewScores, UnitScore
from link_harvest.patterns import lazy_pattern
from link_harvest.text.tables import COLUMNS, UserRow, line_error, read_table
from link_harvest.text.words import counted

_UNITS: tuple[ContextUnit, ...] = get_args(ContextUnit)
_QUESTIONS = ("needsSource", "mixesClaims", "headingMatters")
_NEEDED = ("unit", "context", *_QUESTIONS)
_TICKS = frozenset("x✓✔☑")
# A spreadsheet writes TRUE and FALSE in its own language.
_YES = _TICKS | {"yes", "y", "true", "t", "1", "1.0", "1,0", "ja", "j", "wahr", "waar", "oui", "vrai"}
_YES |= {"sí", "si", "sì", "sim", "verdadero", "verdadeiro", "vero"}
_NO = {"no", "n", "false", "f", "0", "0.0", "0,0", "nein", "nee", "falsch", "onwaar", "non", "faux", "não", "falso"}
_UNDECIDED = {"", "?", "n/a", "na"}
_FORMULA_GUARD = lazy_pattern(r"^'(?=[=+\-@])")  # our CSV writer adds it


class _Judgement(NamedTuple):
    unit: str
    length: int
    marks: list[str]  # one for each question, in lower case


def score_sheet(text: str, name: str) -> ReviewScores:
    rows = _read_sheet(text, name)
    marks = {mark for row in rows for mark in row.marks} - _UNDECIDED
    if not marks:
        raise InputError(f"{name} has not been reviewed. Write yes or no under {', '.join(_QUESTIONS)}, and save it.")
    if marks <= _TICKS:  # the columns were used as check boxes
        rows = [row._replace(marks=[mark or "no" for mark in row.marks]) for row in rows]
    reviewed = [row for row in rows if not _UNDECIDED.issuperset(row.marks)]
    units = [_score(unit, [row for row in reviewed if row.unit == unit]) for unit in _UNITS]
    counts = [score.links for score in units if score.links]
    comparable = len(counts) > 1 and min(counts) >= MIN_REVIEWED
    if comparable:
        # The 95% margin for the difference between two rates near one half, where it is widest.
        margin = round(196 * math.sqrt(0.5 / min(counts)))
        note = f"With {counted(min(counts), 'link')} in a unit, a difference of under {margin} points may be chance."
    else:
        note = (
            f"The sample is too small to compare the units: each needs {MIN_REVIEWED} reviewed links. "
            f"Review a sheet of --sample {MIN_REVIEWED * len(_UNITS)} or more."
        )
    return ReviewScores(units, len(rows) - len(reviewed), comparable, note)


def _score(unit: ContextUnit, rows: list[_Judgement]) -> UnitScore:
    needs_source, mixes_claims, heading_matters = ([row.marks[at] for row in rows] for at in range(len(_QUESTIONS)))
    length = round(fmean(row.length for row in rows), 1) if rows else None
    return UnitScore(
        unit, len(rows), _rate(needs_source, _NO), _rate(mixes_claims, _YES), _rate(heading_matters, _YES), length
    )


def _rate(marks: list[str], counting: Iterable[str]) -> ReviewRate:
    count, total = sum(map(marks.count, counting)), sum(mark not in _UNDECIDED for mark in marks)
    return ReviewRate(count, total, round(count / total, 3) if total else None)


def _read_sheet(text: str, name: str) -> list[_Judgement]:
    table = read_table(text, name, COLUMNS, _is_row, _is_header)
    header = next((row for row in (*table.headings, *table.rows) if _is_header(row.cells)), UserRow(0, []))
    keys = list(map(_key, header.cells))
    if missing := [column for column in _NEEDED if _key(column) not in keys]:
        raise InputError(
            f"{name} has no column {', '.join(missing)}. Save the sheet that `review` wrote as CSV, with its header."
        )
    columns = [keys.index(_key(column)) for column in _NEEDED]
    rows = [row for row in (*table.headings, *table.rows) if row.line > header.line and not _is_header(row.cells)]
    return [_judgement(name, row, columns) for row in rows if len(list(filter(None, row.cells))) > 1]


def _judgement(name: str, row: UserRow, columns: list[int]) -> _Judgement:
    unit, context, *cells = (row.cells[at] if at < len(row.cells) else "" for at in columns)
    if unit.lower() not in _UNITS:
        raise line_error(name, row.line, f"the unit {unit[:40]!r} is none of {', '.join(_UNITS)}. Restore it.")
    marks = [cell.lower().rstrip(".") for cell in cells]
    for question, cell, mark in zip(_QUESTIONS, cells, marks, strict=True):
        if mark not in _YES and mark not in _NO and mark not in _UNDECIDED:
            raise line_error(name, row.line, f"{question} is {cell[:40]!r}. Write yes or no, or leave it empty.")
    return _Judgement(unit.lower(), len(normalize("NFC", _FORMULA_GUARD.sub("", context))), marks)


def _is_row(cells: list[str]) -> bool:
    """The header counts, so that the separator is found in a sheet that has nothing else."""
    return any(cell.lower() in _UNITS for cell in cells) or _is_header(cells)


def _is_header(cells: list[str]) -> bool:
    keys = set(map(_key, cells))
    return sum(_key(column) in keys for column in _NEEDED) > 2


def _key(column: str) -> str:
    return "".join(filter(str.isalnum, column.lower()))
