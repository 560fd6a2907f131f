"""Finds the quotations, dates and numbers of a claim that a source lacks."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from link_harvest.evidence.dates import Date, SourceDates, dates_in
from link_harvest.evidence.folding import fold, whole_match, whole_matches
from link_harvest.evidence.numbers import Number, SourceNumbers, numbers_in
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import STOP_WORDS

# An apostrophe opens no quotation, and nor does the sign for inches.
_QUOTATION = lazy_pattern(
    r"""(?<![0-9a-z])"([^"]+)"|「([^」]+)」|(?<![^ (])'(?=[a-z])((?:[^']|'(?=[a-z]))+)'(?![a-z])"""
)
_OMISSION = lazy_pattern(r"\. ?\. ?\.|…|\w*\[[^\]]*\]\w*")
_ARTICLE = lazy_pattern(r"^(?:the|an?) (?=\S+ \S)")  # writers often take it into the quotation
_WORD = lazy_pattern(r"[^\W_]+")
_TOKEN = lazy_pattern(r"[^\W_]+(?:[.,][0-9]+)*")
_SHORT_SOURCE = 1000  # characters
_NAME_GAP = 100  # characters
_MOST_PLACES = 200  # of one word
_SUPPORT_BESIDE_RIVAL = 2 / 3


class Setting(NamedTuple):
    """Where a source speaks of a claim's subject."""

    support: Callable[[int], int]  # the weight of the claim's words near an offset
    passage: tuple[int, int]


class DetailChecker:
    """Checks claims against one source."""

    def __init__(self, folded: str) -> None:
        self._text = folded
        self._numbers = SourceNumbers(folded)
        self._dates = SourceDates(folded)

    def missing(self, statement: str, setting: Setting) -> list[str]:
        """Returns them as the claim writes them, in its order."""
        spans = sorted(self._missing(statement, setting))
        return list(dict.fromkeys(statement[start:end].strip(" ,.") for start, end in spans))

    def _missing(self, statement: str, setting: Setting) -> Iterator[tuple[int, int]]:
        """What is part of a quotation or a date is judged with that, and then blanked."""
        claim = whole = fold(statement)
        for found in _QUOTATION.finditer(claim):
            start, end = found.span(found.lastindex or 0)
            if not self._has_quotation(claim[start:end], is_name=_is_name(statement[start:end])):
                yield start, end
            claim = _blanked(claim, start, end)
        dates = [each for each in dates_in(claim) if each.day or each.year]
        for (start, end), readings in groupby(dates, attrgetter("start", "end")):
            is_range = any(map(str.isalpha, claim[start:end]))  # else they are two readings of one day
            if not (all if is_range else any)(map(self._has_date, readings)):
                yield start, end
            claim = _blanked(claim, start, end)
        yield from (each[:2] for each in numbers_in(claim) if not self._has_number(each, whole, setting))

    def _has_number(self, number: Number, claim: str, setting: Setting) -> bool:
        """A long page has most small numbers somewhere, so there one counts only near a word of its claim.

        If the passage has a rival, a number elsewhere must have the same neighbour as in the claim, or nearly as much
        of the claim around it.
        """
        support, (start, end) = setting
        is_common = len(self._text) > _SHORT_SOURCE and all(each < 100 and each % 1 == 0 for each in number.values)
        neighbours, elsewhere = _neighbours(claim, number.start), []
        for at in self._numbers.places(number):
            if not is_common or support(at):
                if start <= at < end or not neighbours.isdisjoint(_neighbours(self._text, at)):
                    return True
                elsewhere.append(at)
        if not elsewhere:
            return False
        claimed = {value for each in numbers_in(claim) for value in each.values}
        rivals = (each for each in numbers_in(self._text[start:end]) if claimed.isdisjoint(each.values))
        rival = max((support(start + each.start) for each in rivals if each.is_year == number.is_year), default=0)
        if any(support(at) >= _SUPPORT_BESIDE_RIVAL * rival for at in elsewhere):
            return True
        return number.is_year and self._dates.has_day_in(int(number.digits))  # the passage may say "this year"

    def _has_date(self, date: Date) -> bool:
        return self._dates.has(date, has_year=date.year is None or str(date.year) in self._text)

    def _has_quotation(self, quotation: str, *, is_name: bool) -> bool:
        """Its words must follow each other, whatever is between them. An ellipsis or "[the]" stands for any text.

        Sources shorten a name or a title, so each word of one need only be near another.
        """
        at = 0
        for part in _OMISSION.split(_ARTICLE.sub("", quotation)):
            words = _WORD.findall(part)
            pattern = r"[\W_]*+".join(words).replace("+and[", "+(?:and)?[")  # the source may have "&"
            if found := whole_match(pattern, self._text, at):
                at = found.end()
            elif not (is_name and self._has_name({word for word in words if word not in STOP_WORDS})):
                return False
        return True

    def _has_name(self, words: set[str]) -> bool:
        def is_near_another(word: str) -> bool:
            others = "|".join(sorted(words - {word}, key=len, reverse=True)) or word
            found = islice(whole_matches(word, self._text), _MOST_PLACES)
            return any(
                whole_match(others, self._text[max(each.start() - _NAME_GAP, 0) : each.end() + _NAME_GAP])
                for each in found
            )

        return all(map(is_near_another, words))


def _neighbours(text: str, at: int) -> set[tuple[bool, str]]:
    """Returns the stems of the words before and after the one at an offset."""
    before, after = _TOKEN.findall(text, max(at - 30, 0), at)[-1:], _TOKEN.findall(text, at, at + 50)[1:2]
    return {(word in after, word[:5]) for word in before + after if word not in STOP_WORDS}


def _is_name(quotation: str) -> bool:
    words = [word for word in quotation.split() if word not in STOP_WORDS and len(word) > 2]
    return bool(words) and not any(word[0].islower() for word in words) and quotation != quotation.upper()


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]
