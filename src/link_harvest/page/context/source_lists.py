"""Finds the entries of a page's lists of sources, and looks them up by their label or by author and year."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from operator import attrgetter

import msgspec

from link_harvest.page.layout.boxes import HEADINGS, Box, Layout, TextRun
from link_harvest.page.regions.reference_lists import CITED, source_list_runs
from link_harvest.patterns import lazy_pattern

YEAR = r"(?<![\w/.-])(?:(?:1[6-9]|20)\d\d[a-z]?(?![\w/])|n\.d\.)"
SOURCE_WORD = r"(?:Sources?|SOURCES?|References?|Citations?|Ref|Via|Quellen?|Fuentes?|Fonte) ?:"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_YEAR = lazy_pattern(YEAR)
_BRACKETED = r"[\[【]\^?(?:(?i:source|ref) )?([^\W_][\w+.-]{0,19})[\]】]"
# Outside a list of sources, only these begin an entry. A mark that opens a sentence has a verb after it.
_SURE_LABEL = lazy_pattern(
    rf"(?:(?i:{CITED})[:：]? ?)?(?=.{{1,12}}\d){_BRACKETED}(?=:? ?[^\s,.;\[])(?!:? ?[a-z]+ )"
    rf"|([{SUPERSCRIPTS}]{{1,3}})"
)
_LABEL = lazy_pattern(rf"{_BRACKETED}|(?:Source |\()?(\d{{1,3}})(?:[.):](?!\d)|(?= )|(?=[A-Z][a-z]|http)|$)")
# A numbered item's title may begin as a label does: "[PDF] Tides", "[2401.00001] Tides", "10 best gauges".
_OWN_LABEL = lazy_pattern(r"[\[【]\D*\d{1,4}[a-z]?[\]】]")
_LATER_LABEL = lazy_pattern(rf" (?:{_BRACKETED}|(\d{{1,3}})[.)] )")
# An entry's authors and year follow a URL, or follow a full stop in the form "Lee, A. (2003)."
_BETWEEN_ENTRIES = lazy_pattern(
    r"(?:://|doi:)\S++ (?=[^\W\da-z][^/]{0,300}?(?:\(\d{4}[a-z]?[),]|\. \d{4}[a-z]?\. ))"
    r"|(?<=[a-z\d][a-z\d)])\. (?=[^\W\da-z][\w-]+, [A-Z]\.[^/()\d]{0,300}?\(\d{4}[a-z]?\)\.)"
)
_FIRST_AUTHOR = lazy_pattern(r"\W*(?:\d+\W+)?(.{0,100}?)(?:[,;:(&“\"]| and | et al|(?<=\w\w)\.|\d|$)")
_ORGANISATION = lazy_pattern(r"([^,.(\[]{10,120})(?:[(\[]([A-Z]{2,})[)\]])?")
_NAME = lazy_pattern(r"[^\W\d_]{2,}")
_ACCENT = lazy_pattern(r"[\u0300-\u036f\u02c6-\u02dd¨´`¸]")
_MAX_AUTHORS = 4000  # characters
_MAX_NAMESAKES = 20
_MAX_WRAPPERS = 4
_start_of = attrgetter("start")


class SourceEntry(msgspec.Struct, eq=False):
    """The range of the page's text that describes one source."""

    start: int
    end: int
    label: str | None
    is_item: bool = False


class SourceList:
    """The entries of all of a page's lists."""

    def __init__(self, layout: Layout) -> None:
        self._text = layout.text
        self.entries = list(_entries(layout))
        self._by_label: defaultdict[str, list[SourceEntry]] = defaultdict(list)
        self._by_author: defaultdict[tuple[str, str], list[SourceEntry]] = defaultdict(list)
        for entry in self.entries:
            if entry.label:
                self._by_label[entry.label].append(entry)
            text = self._opening(entry)
            years = set(_YEAR.findall(text))
            for key in product(_leading_names(text), years) if years else ():
                self._by_author[key].append(entry)

    @property
    def has_labels(self) -> bool:
        return bool(self._by_label)

    def at(self, offset: int) -> SourceEntry | None:
        index = bisect_left(self.entries, offset + 1, key=_start_of) - 1
        return self.entries[index] if index >= 0 and offset < self.entries[index].end else None

    def is_reference(self, entry: SourceEntry) -> bool:
        """Tells a description of a source from a remark, which a section called "Notes" may have."""
        return bool(entry.label or entry.is_item or _YEAR.search(self._opening(entry)))

    def labelled(self, label: str, offset: int) -> SourceEntry | None:
        """Each section may have a list of its own, so a mark means the first such entry after it."""
        found = self._by_label.get(label)
        return found[min(bisect_left(found, offset, key=_start_of), len(found) - 1)] if found else None

    def written_by(self, authors: str, year: str) -> SourceEntry | None:
        """`authors` may begin with other words of its sentence: "As Lee and Wu"."""
        names = names_in(authors)
        found = {
            entry: [*names_in(self._opening(entry).partition(year)[0]), *_leading_names(self._opening(entry))]
            for name in names
            for entry in self._by_author.get((name, year), ())[:_MAX_NAMESAKES]
        }

        def fit(entry: SourceEntry) -> tuple[int, int]:
            known = found[entry]
            return len(set(names).intersection(known)), len(known) if " et al" in authors else -len(known)

        return max((entry for entry in found if names[-1] in found[entry]), key=fit, default=None)

    def _opening(self, entry: SourceEntry) -> str:
        return self._text[entry.start : min(entry.end, entry.start + _MAX_AUTHORS)]


def _leading_names(entry: str) -> set[str]:
    """Returns the names of an entry's first author, and the initials by which an organisation is cited."""
    author, body = _FIRST_AUTHOR.match(entry), _ORGANISATION.match(entry)
    initials = ["".join(name[0] for name in names_in(body[1])), *names_in(body[2] or "")] if body else []
    return {*names_in(author[1] if author else ""), *initials}


def names_in(text: str) -> list[str]:
    """Returns the words that may be names, without accents, which a PDF often has as characters of their own."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return [word.casefold() for word in _NAME.findall(text) if not word.islower()]


def _entries(layout: Layout) -> Iterator[SourceEntry]:
    text, listed = layout.text, source_list_runs(layout)
    ordinals: dict[Box, str] = {}
    entry: SourceEntry | None = None
    holder, has_link, is_resumed = None, False, False
    if not (listed or any(sign in text for sign in ("[", "【", "¹"))):
        return
    for index, run in enumerate(layout.runs):
        # In a PDF, a box or a table with its own heading may interrupt the list.
        if entry and entry.label and entry.label.isdecimal() and index not in listed:
            is_resumed = is_resumed or text.startswith(f"{int(entry.label) + 1}. ", run.start)
        is_resumed = is_resumed and run.box.tag not in HEADINGS
        is_listed = is_resumed or (index in listed and run.box.tag not in HEADINGS)
        found = (is_listed and _LABEL.match(text, run.start, run.end)) or _SURE_LABEL.match(text, run.start, run.end)
        if not (is_listed or found or run.box is holder):
            holder = None
            continue
        item = next((box for box in islice(run.box.lineage(), _MAX_WRAPPERS) if box.tag in ("li", "tr")), None)
        opens_item = item is not None and item.first_run == index
        label = _ordinal(layout, item, ordinals) if item and opens_item else None
        if label and is_listed and found and not _OWN_LABEL.match(found[0]):
            found = None
        label = _label_of(found) if found else label
        is_rest = (
            not (label or opens_item or has_link) and entry and (entry.label or not _YEAR.search(_words(layout, run)))
        )
        if entry and holder and (item is holder or is_rest):  # a URL may have a line of its own
            entry.end, has_link = run.end, has_link or run.linked > 0
            if entry.label:
                continue
        elif is_listed or found:
            entry, holder = SourceEntry(run.start, run.end, label, item is not None), item or run.box
            has_link = run.linked > 0
            yield entry
        else:
            continue
        for start, later in _later_entries(text, run, label) if found or label is None else ():
            entry.end, entry = start - 1, SourceEntry(start, run.end, later)
            yield entry


def _later_entries(text: str, run: TextRun, label: str | None) -> Iterator[tuple[int, str | None]]:
    """Yields the start and label of each further entry, since Markdown joins lines that are not written as a list."""
    if label is None:
        yield from ((found.end(), None) for found in _BETWEEN_ENTRIES.finditer(text, run.start, run.end))
        return
    for found in _LATER_LABEL.finditer(text, run.start, run.end):
        if _follows(_label_of(found), label, is_bracketed=found[1] is not None):
            label = _label_of(found)
            yield found.start() + 1, label


def _label_of(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[found.lastindex or 0])


def _follows(label: str, earlier: str, *, is_bracketed: bool) -> bool:
    if not (earlier.isdecimal() and label.isdecimal()):
        return is_bracketed and not label.isalpha()
    return int(label) > int(earlier) if is_bracketed else int(label) == int(earlier) + 1


def _words(layout: Layout, run: TextRun) -> str:
    """A year in a link that is all of a run is part of a URL or a title."""
    return layout.text_of(run) if run.end - run.start > run.linked + 1 else ""


def _ordinal(layout: Layout, item: Box, known: dict[Box, str]) -> str | None:
    """Returns the number that a browser shows before a list item."""
    if item not in known and item.parent and item.parent.tag == "ol":
        number = _integer(item.parent, "start", 1) - 1
        for child in layout.children(item.parent):
            number = _integer(child, "value", number + (child.tag == "li"))
            known[child] = str(number)
    return known.get(item)


def _integer(box: Box, attribute: str, default: int) -> int:
    value = (box.element.attr(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
