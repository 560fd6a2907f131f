"""Finds the quotations, dates and numbers of a claim that a source lacks."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from link_harvest.evidence.dates import Date, SourceDates, dates_in
from link_harvest.evidence.folding import fold, whole_match
from link_harvest.evidence.numbers import IsNear, SourceNumbers, numbers_in
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import STOP_WORDS

# An apostrophe opens no quotation, and nor does the sign for inches.
_QUOTATION = lazy_pattern(
    r"""(?<![0-9a-z])"([^"]+)"|「([^」]+)」|(?<![^ (])'(?=[a-z])((?:[^']|'(?=[a-z]))+)'(?![a-z])"""
)
_OMISSION = lazy_pattern(r"\. ?\. ?\.|…|\w*\[[^\]]*\]\w*")
_ARTICLE = lazy_pattern(r"^(?:the|an?) (?=\S+ \S)")  # writers often take it into the quotation
_WORD = lazy_pattern(r"[^\W_]+")


class DetailChecker:
    """Checks claims against one source."""

    def __init__(self, folded: str) -> None:
        self._text = folded
        self._numbers = SourceNumbers(folded)
        self._dates = SourceDates(folded)

    def missing(self, statement: str, is_near: IsNear) -> list[str]:
        """Returns them as the claim writes them, in its order."""
        spans = sorted(self._missing(statement, is_near))
        return list(dict.fromkeys(statement[start:end].strip(" ,.") for start, end in spans))

    def _missing(self, statement: str, is_near: IsNear) -> Iterator[tuple[int, int]]:
        """What is part of a quotation or a date is judged with that, and then blanked."""
        claim = fold(statement)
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
        yield from (number[:2] for number in numbers_in(claim) if not self._numbers.has(number, is_near))

    def _has_date(self, date: Date) -> bool:
        return self._dates.has(date, has_year=date.year is None or str(date.year) in self._text)

    def _has_quotation(self, quotation: str, *, is_name: bool) -> bool:
        """Its words must follow each other, whatever is between them. An ellipsis or "[the]" stands for any text.

        Sources shorten a name or a title, so the words of one may be anywhere.
        """
        at = 0
        for part in _OMISSION.split(_ARTICLE.sub("", quotation)):
            words = _WORD.findall(part)
            pattern = r"[\W_]*+".join(words).replace("+and[", "+(?:and)?[")  # the source may have "&"
            if found := whole_match(pattern, self._text, at):
                at = found.end()
            elif not (is_name and all(whole_match(word, self._text) for word in words if word not in STOP_WORDS)):
                return False
        return True


def _is_name(quotation: str) -> bool:
    words = [word for word in quotation.split() if word not in STOP_WORDS]
    return bool(words) and not any(word[0].islower() for word in words) and quotation != quotation.upper()


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]
