"""Reads the numbers in folded text, however they are spelled."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern

Places = dict[float, list[int]]

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth "
    "eightieth ninetieth"
)
_VALUES = (*range(20), *range(20, 100, 10))
_SPELLED = {
    word: value for words in (_CARDINALS, _ORDINALS) for word, value in zip(words.split(), _VALUES, strict=True)
}
_IMPLIED = {"both": 2, "twice": 2, "pair": 2, "couple": 2, "doubled": 2, "tripled": 3, "decade": 10, "dozen": 12}
_IDIOMS = ("one", "first", "second", "zero", *_IMPLIED)  # a claim seldom means a count by these
_SCALES = {"hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12, "tn": 1e12}  # or units
_ALL_SCALES = _SCALES | _SHORT_SCALES

_DIGITS = lazy_pattern(
    r"[0-9](?:[0-9]?:[0-5][0-9](?![0-9])(?::[0-5][0-9])?"  # a time
    r"|(?:[0-9]{0,2}(?: [0-9]{3}){1,5}(?![0-9])|[0-9]{0,30})(?:[.,][0-9]{1,30}){0,6})"
)
_SCALE = lazy_pattern(rf"(?:(?:-| to | and )[$€£]?[0-9][0-9.,]{{0,9}})?[ -]?({'|'.join(_ALL_SCALES)})s?\b")
_NUMBER_WORD = "|".join([*_SPELLED, *_SCALES])
_WORDS = lazy_pattern(
    rf"\b(?:(?:{_NUMBER_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_NUMBER_WORD})\b){{0,8}}"
    rf"|{'|'.join(_IMPLIED)})(?:\b|(?=fold))"
)
_YEAR_BEFORE = lazy_pattern(r"(?<![0-9])([12][0-9])[0-9]{2} ?[-/] ?\Z")
_FRACTION = lazy_pattern(r"[ -](?:thirds|fifths|tenths)|-quarters")  # which sources give as a percentage
_UNIT = lazy_pattern(r"%|(?:s|st|nd|rd|th)\b")
_LABEL = lazy_pattern(r"(?:[a-z]+ ){1,2}#?[0-9]{1,2}: |[0-9]{1,2}[.)] ")
_HEDGE = lazy_pattern(
    r"(?:\b(?:about|around|roughly|approximately|nearly|almost|some|estimated|(over|more than|at least))|~) ?\W?\Z"
)


class Number(NamedTuple):
    """A number in a claim."""

    start: int
    end: int
    values: set[float]  # "1.200" and "4m" have two
    digits: str = ""
    below: float = 0  # how far the source's number may be off, if the claim rounds it
    above: float = 0

    @property
    def is_year(self) -> bool:
        return self.digits.isdigit() and 1500 < max(self.values) < 2100


def numbers_in(claim: str) -> Iterator[Number]:
    """Digits in a name, such as "CO2" or "B12", are no number, and nor is that of a label such as "Step 3:"."""
    label = found.end() if (found := _LABEL.match(claim)) else 0
    for found in _DIGITS.finditer(claim):
        start, end = found.span()
        if end <= label or (claim[start - 1 : start].isalpha() and claim[start - 1] < "\u0e00"):
            continue
        values, scale = _values(claim, found), _SCALE.match(claim, end)
        if scale and scale[1] in _SCALES and not scale[0][1:2].isdigit() and len(scale[0]) <= len(scale[1]) + 2:
            values, end = values - _readings(found[0]), scale.end()
        elif unit := _UNIT.match(claim, end):
            end = unit.end()
        yield _hedged(claim, Number(start, end, values, found[0]))
    for found in _WORDS.finditer(claim):
        if found[0] not in _IDIOMS and found[0].split()[0] not in _SCALES and not _FRACTION.match(claim, found.end()):
            yield _hedged(claim, Number(*found.span(), _spelled_values(found[0])))


class SourceNumbers:
    """Tells where a source has a number."""

    def __init__(self, folded: str) -> None:
        self._text = folded

    def places(self, number: Number) -> Iterator[int]:
        """Most are written as in the claim, so all of the source's numbers are read only for the others."""
        text, at = self._text, -1
        while number.digits and (at := text.find(number.digits, at + 1)) >= 0:
            found = not text[max(at - 2, 0) : at].rstrip(".,:")[-1:].isdigit() and _DIGITS.match(text, at)
            if found and not number.values.isdisjoint(_values(text, found)):
                yield at
        yield from _among(number, self._in_digits)
        if any(value <= 100 or value % 50 == 0 for value in number.values):
            yield from _among(number, self._in_words)

    @cached_property
    def _in_digits(self) -> Places:
        return _by_value((found.start(), _values(self._text, found)) for found in _DIGITS.finditer(self._text))

    @cached_property
    def _in_words(self) -> Places:
        return _by_value((found.start(), _spelled_values(found[0])) for found in _WORDS.finditer(self._text))


def _by_value(numbers: Iterable[tuple[int, set[float]]]) -> Places:
    places: Places = {}
    for at, values in numbers:
        for value in values:
            places.setdefault(value, []).append(at)
    return places


def _among(number: Number, places: Places) -> Iterator[int]:
    for own in number.values:
        is_rounded = number.below or number.above
        for value in (each for each in places if -number.below <= each - own <= number.above) if is_rounded else [own]:
            yield from places.get(value, ())


def _hedged(claim: str, number: Number) -> Number:
    """A rounded "about 1,200" is 1,150 to 1,250, and "over 1,200" is up to 1,300. "About 1,213" rounds nothing."""
    hedge = _HEDGE.search(claim, max(number.start - 20, 0), number.start)
    if not hedge or len(number.values) != 1 or 1900 < (value := min(number.values)) < 2100:
        return number
    whole = f"{value:.0f}"
    step = min(10.0 ** (len(whole) - len(whole.rstrip("0"))), value / 5) if value.is_integer() else 0.1
    return number._replace(above=step * 0.999) if hedge[1] else number._replace(below=step / 2, above=step / 2)


def _values(text: str, found: re.Match[str]) -> set[float]:
    """Adds what the surroundings make of the digits: "4 million", "2018-19"."""
    values = _readings(found[0])
    if scale := _SCALE.match(text, found.end()):
        values |= {round(value * _ALL_SCALES[scale[1]], 6) for value in values}
    if len(found[0]) == 2 and (year := _YEAR_BEFORE.search(text, max(found.start() - 7, 0), found.start())):
        values.add(float(year[1] + found[0]))
    return values


def _readings(digits: str) -> set[float]:
    """Reads "1,200.5", "1.200,5", "1 200", "4,2" and "9:30". A string such as "1.2.3" is the numbers in it."""
    if digits.isdigit():
        return {float(digits)}
    if ":" in digits:
        return {float(".".join(digits.split(":")[:2]))}
    parts, separators = re.split("[., ]", digits), re.findall("[., ]", digits)

    def are_groups(count: int) -> bool:
        is_grouped = count == 1 or (len(parts[0]) <= 3 and len(parts[count - 1]) == 3 and parts[0] != "0")
        return is_grouped and len(set(separators[: count - 1])) <= 1

    values = set()
    if are_groups(len(parts)) and separators != ["."]:
        values.add(float("".join(parts)))
    elif are_groups(len(parts) - 1) and separators.count(separators[-1]) == 1:
        values.add(float(f"{''.join(parts[:-1])}.{parts[-1]}"))
    return values | set(map(float, parts)) if not values or " " in digits else values


def _spelled_values(words: str) -> set[float]:
    """Reads "two hundred and fifty". Words that make no one number, such as "two three-year", give each."""
    if words in _IMPLIED:
        return {_IMPLIED[words]}
    values, total, current = set(), 0.0, 0.0
    for word in re.split("[ -](?:and )?", words):
        if word == "hundred":
            current = (current or 1) * 100
        elif word in _SCALES:
            total, current = total + (current or 1) * _SCALES[word], 0
        elif current % (10 if _SPELLED[word] < 10 else 100) or current == 10:
            values.add(total + current)
            total, current = 0, _SPELLED[word]
        else:
            current += _SPELLED[word]
    return values | {total + current}
