"""Tells, page by page in crawl order, what each shows that no earlier one did."""

from enum import IntEnum
from itertools import chain

from link_harvest import urls
from link_harvest.assess.assessment import stand_in_of
from link_harvest.model.documents import Fingerprint, PageFacts
from link_harvest.page.url_shapes import family_of, has_date, numbers_in

_LEAST_NEW_NUMBERS = 3  # a time and a token are fewer
_SHARE_OF_LABELS = 0.03  # which change when a section opens
_MOST_LABELS = 3
_REMEMBERED_HASHES = 200_000


class Novelty(IntEnum):
    NOTHING = 0
    LABELS = 1  # a few words, as a view with a query has, such as "sorted by"
    NUMBERS = 2  # as the next page of a table has, or a page from the same template; but so may an endless series
    LINKS = 3  # that lead out of its family, or the text of a pager that search engines are to skip
    CONTENT = 4


class _Recent:
    """A set of bounded size. What it forgets looks new, which only costs requests."""

    def __init__(self) -> None:
        self._older: set[int] = set()
        self._newer: set[int] = set()

    def __contains__(self, value: int) -> bool:
        return value in self._newer or value in self._older

    def add(self, hashes: tuple[int, ...]) -> set[int]:
        """Returns those that are new."""
        new = set(hashes) - self._newer - self._older
        self._newer.update(hashes)
        if len(self._newer) > _REMEMBERED_HASHES:
            self._older, self._newer = self._newer, set()
        return new


class SeenText:
    """The text of the pages so far."""

    def __init__(self) -> None:
        self._lines, self._disclaimed_lines, self._numbers = _Recent(), _Recent(), _Recent()
        self._names = _Recent()
        self._directories: set[int] = set()  # the hash of each directory with the looks of its page
        self._usual_disclaimers: set[str] | None = None

    def add(self, url: str, facts: PageFacts, link_count: int, *, requested: str) -> tuple[Novelty, str | None]:
        """Returns the page's novelty, and the directory above its own whose page it only repeats, if there is one."""
        marks = facts.fingerprint
        if self._usual_disclaimers is None:  # this is the start, which is not typical if it asks to sign in
            self._usual_disclaimers = set() if stand_in_of(url, facts) else _disclaimers(url, facts)
        repeated = self._repeated_directory(url, _looks(url, facts, link_count))
        if self.is_disclaimed(url, facts):
            return self._novelty_of_disclaimed(requested, marks), repeated
        lines, numbers = (self._add_lines(marks), self._numbers.add(marks.numbers)) if marks else (set(), set())
        has_numbers = sum(number & 1 for number in numbers) >= _LEAST_NEW_NUMBERS
        if repeated and not has_numbers:
            return Novelty.NOTHING, repeated
        family, has_prose = family_of(url), len(lines) > _MOST_LABELS or any(line & 1 for line in lines)
        if marks is None or family is None or has_prose or (lines and not family.names):
            return Novelty.CONTENT, None
        if marks.names_own_number or has_numbers:
            return Novelty.NUMBERS, None
        # A stub may have nothing of its own but its name, and a table's page nothing but an amount.
        name = "".join(filter(str.isalpha, f"{facts.title}{facts.heading}"))
        has_little = self._names.add((hash(name),)) or (numbers and numbers_in(url))
        is_stub = has_little and len(family.names) < 2 and not has_date(url)
        return Novelty.LABELS if lines or is_stub else Novelty.NOTHING, None

    def _novelty_of_disclaimed(self, url: str, marks: Fingerprint | None) -> Novelty:
        """Its text is left for the page that it belongs to. But a pager or a members' area has text nowhere else."""
        names = urls.parameter_names(url)
        own = (*marks.lines, *(whole for whole, _ in marks.echoing_lines)) if marks and len(names) < 2 else ()
        if not any(line & 1 and line not in self._lines for line in self._disclaimed_lines.add(own)):
            return Novelty.NOTHING
        return Novelty.LINKS if numbers_in(url) else Novelty.LABELS

    def is_disclaimed(self, url: str, facts: PageFacts) -> bool:
        return bool(_disclaimers(url, facts) - (self._usual_disclaimers or set()))

    def _add_lines(self, marks: Fingerprint) -> set[int]:
        """A line that differs from an earlier one only in words of its URL, as "sorted by price" may, is not new."""
        new = {rest for whole, rest in marks.echoing_lines if whole not in self._lines and rest not in self._lines}
        self._lines.add(tuple(chain.from_iterable(marks.echoing_lines)))
        return new | self._lines.add(marks.lines)

    def _repeated_directory(self, url: str, looks: int) -> str | None:
        (directory, _, name), found = urls.path(url).rpartition("/"), None
        if not name:
            self._directories.add(hash((directory, looks)))
        while directory:
            directory = directory.rpartition("/")[0]
            if hash((directory, looks)) in self._directories:
                found = directory + "/"
        return found


def _looks(url: str, facts: PageFacts, link_count: int) -> int:
    """With a fingerprint, that is what stays the same when a page spells out its own path."""
    if facts.fingerprint and facts.fingerprint.lines:
        return hash((facts.fingerprint.lines, *sorted(numbers_in(url))))
    return hash((facts.title, facts.heading, facts.text_length, link_count))


def only_unfolds(page: PageFacts, earlier: Fingerprint) -> bool:
    """Tells whether a page still shows all of an earlier one, as when a section was opened."""
    shown = page.fingerprint.lines if page.fingerprint else ()
    highest = max(shown, default=0)  # they may be a sample
    lines = {each for each in earlier.lines if each <= highest}
    return len(lines.difference(shown)) < len(lines) * _SHARE_OF_LABELS


def _disclaimers(url: str, facts: PageFacts) -> set[str]:
    """Returns the ways in which a page says that it is no content. One that the start page uses too says nothing."""
    own, canonical = (urls.without_fragment(urls.split(each)[2]) for each in (url, facts.canonical_url or url))
    is_elsewhere = canonical != own and "?" in own  # else it may only be spelled otherwise, or be on another host
    return {*(facts.robots or ()), *(["canonical"] if is_elsewhere else ())}
