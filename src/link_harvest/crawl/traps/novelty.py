"""Tells, page by page in crawl order, what each shows that no earlier one did."""

from enum import IntEnum
from itertools import chain

from link_harvest import urls
from link_harvest.model.documents import Fingerprint, PageFacts
from link_harvest.page.url_shapes import family_of, numbers_in

_LEAST_NEW_NUMBERS = 3  # a time and a token are fewer
_SHARE_OF_LABELS = 0.03  # which change when a section opens
_REMEMBERED_HASHES = 200_000


class Novelty(IntEnum):
    NOTHING = 0
    NUMBERS = 1  # as the next page of a table has, or a page from the same template; but so may an endless series
    CONTENT = 2


class _Recent:
    """A set of bounded size. What it forgets looks new, which only costs requests."""

    def __init__(self) -> None:
        self._older: set[int] = set()
        self._newer: set[int] = set()

    def __contains__(self, value: int) -> bool:
        return value in self._newer or value in self._older

    def add(self, hashes: tuple[int, ...]) -> int:
        """Returns how many are new."""
        count = len(set(hashes) - self._newer - self._older)
        self._newer.update(hashes)
        if len(self._newer) > _REMEMBERED_HASHES:
            self._older, self._newer = self._newer, set()
        return count


class SeenText:
    """The text of the pages so far."""

    def __init__(self) -> None:
        self._lines, self._numbers = _Recent(), _Recent()
        self._directories: set[int] = set()  # the hash of each page's directory with the page's looks
        self._usual_disclaimers: set[str] | None = None

    def add(self, url: str, facts: PageFacts, link_count: int) -> tuple[Novelty, str | None]:
        """Returns the page's novelty, and the directory above its own whose page it only repeats, if there is one."""
        marks, disclaimers = facts.fingerprint, _disclaimers(url, facts)
        if self._usual_disclaimers is None:
            self._usual_disclaimers = disclaimers
        looks = (marks.lines, *sorted(numbers_in(url))) if marks else (facts.title, facts.heading, facts.text_length)
        repeated = self._repeated_directory(url, hash((looks, link_count)))
        if disclaimers - self._usual_disclaimers:
            return Novelty.NOTHING, repeated  # and its text is left for the page that it belongs to
        lines, numbers = (self._add_lines(marks), self._numbers.add(marks.numbers)) if marks else (0, 0)
        if repeated and numbers < _LEAST_NEW_NUMBERS:
            return Novelty.NOTHING, repeated
        if lines or marks is None or family_of(url) is None:
            return Novelty.CONTENT, None
        return Novelty.NUMBERS if marks.names_own_number or numbers >= _LEAST_NEW_NUMBERS else Novelty.NOTHING, None

    def _add_lines(self, marks: Fingerprint) -> int:
        """A line that differs from an earlier one only in words of its URL, as "sorted by price" may, is not new."""
        count = sum([whole not in self._lines and rest not in self._lines for whole, rest in marks.echoing_lines])
        self._lines.add(tuple(chain.from_iterable(marks.echoing_lines)))
        return count + self._lines.add(marks.lines)

    def _repeated_directory(self, url: str, looks: int) -> str | None:
        directory, found = urls.path(url).rpartition("/")[0], None
        self._directories.add(hash((directory, looks)))
        while directory:
            directory = directory.rpartition("/")[0]
            if hash((directory, looks)) in self._directories:
                found = directory + "/"
        return found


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
