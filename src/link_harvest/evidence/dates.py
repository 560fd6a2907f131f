"""Reads the dates in folded text, however they are spelled."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import MONTHS

_MONTHS = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {-1: "yesterday", 1: "tomorrow"}
_MOST_DAYS_AWAY = 200  # between a text's date and one that it writes with no year
_WORD = lazy_pattern(r"(?<![a-z])[a-z]+")
_DAY = r"(?<![0-9])[0-3]?[0-9](?![0-9]|[.,][0-9]{1,3}\b|%)(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?:(?: ?[-&] ?| to | and ){_DAY})?"
_DAYS_BEFORE = lazy_pattern(rf"({_DAYS})(?: of |\.? |-|)\Z")
_AFTER_MONTH = lazy_pattern(rf"\.?(?:[ -](?:the )?({_DAYS}))?(?:(?:,? ?|-| of )([12][0-9]{{3}})(?![0-9]))?")
_NUMERIC = lazy_pattern(r"([0-9](?<![0-9].)[0-9]{0,3})([-/.])([0-9]{1,2})\2([0-9]{1,4})(?![0-9])")


class Date(NamedTuple):
    """A month, with a day or a year or both."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None


def dates_in(text: str) -> Iterator[Date]:
    """Yields each day of "12-14 May", and both readings of "01/02/2024", with the same range."""
    for month in MONTHS:
        at = -1
        while (at := text.find(month[:3], at + 1)) >= 0:
            if (word := _WORD.match(text, at)) and word[0] in _MONTHS:
                yield from _around_month(text, word)
    for found in _NUMERIC.finditer(text):
        first, middle, last = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) == 4:
            readings = [(first, middle, last)]
        elif len(found[4]) == 4 or (len(found[4]) == 2 and found[2] == "/"):
            year = last if last > 99 else last + (2000 if last < 50 else 1900)
            readings = [(year, middle, first), (year, first, middle)]
        else:
            continue
        yield from (Date(*found.span(), *each) for each in readings if 0 < each[1] <= 12 and 0 < each[2] <= 31)


def _around_month(text: str, month: re.Match[str]) -> Iterator[Date]:
    after = _AFTER_MONTH.match(text, month.end())
    if after is None:
        return
    before = None if after[1] else _DAYS_BEFORE.search(text, max(month.start() - 20, 0), month.start())
    days = re.findall("[0-9]+", before[1] if before else after[1] or "")
    start, end = (before or month).start(), after.end() if after.lastindex else month.end()
    for day in days or [""]:
        yield Date(start, end, int(after[2]) if after[2] else None, _MONTHS[month[0]], int(day) if day else None)


class SourceDates:
    """Tells which dates a source has."""

    def __init__(self, folded: str) -> None:
        self._text = folded

    def has(self, wanted: Date, *, has_year: bool) -> bool:
        """`has_year` says that the source has the year anywhere. It seldom repeats one, and may say "on Tuesday"."""
        years = self._years.get((wanted.month, wanted.day), set())
        if wanted.year in years or (years and wanted.year is None) or (years == {None} and has_year):
            return True
        for known in self._whole_dates:
            with suppress(ValueError):
                day = date(wanted.year or known.year, wanted.month, wanted.day or 15)
                distance = (day - known).days
                if None in years and abs(distance) <= _MOST_DAYS_AWAY:
                    return True
                names = {_WEEKDAYS[day.weekday()], _NEAR_DAYS.get(distance)}
                if wanted.day and abs(distance) < len(_WEEKDAYS) and not names.isdisjoint(self._named_days):
                    return True
        return False

    def has_day_in(self, year: int) -> bool:
        return any(each.year == year for each in self._whole_dates)

    @cached_property
    def _named_days(self) -> set[str]:
        return {name for name in (*_WEEKDAYS, *_NEAR_DAYS.values()) if name in self._text}

    @cached_property
    def _years(self) -> dict[tuple[int, int | None], set[int | None]]:
        """The years of each day, and of each month."""
        years: dict[tuple[int, int | None], set[int | None]] = {}
        for each in dates_in(self._text):
            for day in {each.day, None}:
                years.setdefault((each.month, day), set()).add(each.year)
        return years

    @cached_property
    def _whole_dates(self) -> list[date]:
        found = []
        for (month, day), years in self._years.items():
            for year in years:
                with suppress(ValueError):
                    found.append(date(year or 0, month, day or 0))
        return found
