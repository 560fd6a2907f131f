"""Finds the marks that are written as text, such as "[1]" or "(Lee 2003)", and the entries that they name."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile
from typing import NamedTuple

from link_harvest.page.context.source_lists import SUPERSCRIPTS, YEAR, SourceEntry, SourceList
from link_harvest.page.layout.boxes import Layout, TextRun
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import MONTHS

_NUMBERS = r"\d{1,3}(?:(?:, ?|[–-])\d{1,3}){0,20}"
_BRACKETS = lazy_pattern(r"[\[【](?<![∈=×] .)((?:[^\[\]【】]|\] ?[–-] ?\[){1,80})[\]】]")
_LABEL_PREFIX = lazy_pattern(r"^(?:\^|(?i:cite|citation|source|ref|web)s?(?:: ?|\.? ))|†.*|[\[\] ]")
_RANGE = lazy_pattern(r"([1-9]\d{0,2})(?:[–-](\d{1,3}))?")
_RAISED = lazy_pattern(rf"[{SUPERSCRIPTS}]{{1,3}}(?:[,˒⁻–-] ?[{SUPERSCRIPTS}]{{1,3}})*")
_IS_RAISED_MARK = lazy_pattern(rf"{_NUMBERS}(?: {_NUMBERS}){{0,20}}").fullmatch
_SPACE_BETWEEN = lazy_pattern(r"(?<=\d) ")
_BASE_OF_POWER = lazy_pattern(r"(?:(?<!\w)(?:[^\W\d]|[kcmd]m|ft|10)|[−-])\Z")
# What is left of a raised number in plain text: "rose.1 Then", "in 2019.2 Then", "levels3,4 and".
_ATTACHED = lazy_pattern(
    r"(?=\d)(?:"  # which spares most places the look behind
    rf"(?:(?<=[^\W\d][.!?])|(?<=[%)”\"][.,])|(?<=[.!?][”\")])|(?<=\b(?:19|20)\d\d\.)){_NUMBERS}(?= [^a-z\d]| ?$)"
    rf"|(?:(?<=[a-z]{{3}})|(?<=[a-z]{{2}}[,;])|(?<=\bal\.)){_NUMBERS}(?=[.,;:)]?(?: |$)))"
)
_PARENTHESES = lazy_pattern(rf"\((?:(?i:source|ref)s?\.? )?({_NUMBERS})\)")
_WITH_YEAR = lazy_pattern(r"[(\[](?=[^()\[\]]{0,600}?(?:\d{4}|n\.d\.))[^()\[\]]{4,600}[)\]]")
_YEAR = lazy_pattern(rf"{YEAR}((?:, ?[a-z]\b)*)")
_AUTHOR_WORD = lazy_pattern(
    r"\W*(?:[^\W\da-z]|(?:et|al|and|und|y|of|for|on|by|the|v[ao]n|de[rnl]?|d[aiu]|l[ae])\b|d['’])|&"
)
_SURE_AUTHORS = lazy_pattern(
    rf"et al\.?,? ?[(\[]?$|^\W*(?!(?:{'|'.join(MONTHS)})\b)[^\W\d]+(?: (?:&|and) \w+)?, $", re.I
)
_PROSE_WORD = lazy_pattern(r"(?<![^ ])[a-z]{4}|[\u0370-\u1dff\u3040-\ud7ff]")
_CHAT_MARK = lazy_pattern("\ue200cite\ue202([\\w\ue202]{1,500})\ue201")  # ChatGPT's export keeps these, and no source
_MAX_AUTHORS = 120  # characters
_MAX_RANGE = 50
_MAX_MISSING = 10


class Mark(NamedTuple):
    """A range of the page's text that cites sources."""

    start: int
    end: int
    entries: list[SourceEntry]
    unsourced: list[str]  # what it names that no list has


def written_marks(layout: Layout, sources: SourceList) -> list[Mark]:
    """A page numbers its sources in one way, so other numbers, such as those of its equations, are no marks."""
    text = layout.text
    styles = [[(*found.span(), found[1]) for found in _BRACKETS.finditer(text)]]
    if sources.has_labels:
        styles += [
            [each for each in _raised(layout) if not _BASE_OF_POWER.search(text, max(each[0] - 3, 0), each[0])],
            [(*found.span(), found[0]) for found in _ATTACHED.finditer(text)],
            [(*found.span(), found[1]) for found in _PARENTHESES.finditer(text)],
        ]
    read = [[mark for each in style if (mark := _numbered(sources, *each))] for style in styles]
    numbered = max(read, key=lambda marks: len({entry for mark in marks for entry in mark.entries}))
    is_bare = numbered is not read[0]
    if is_bare:  # with no brackets, a number far past the list's end is something else: "X.509"
        most = len(sources.entries) + _MAX_MISSING
        numbered = [mark for mark in numbered if mark.entries or int(mark.unsourced[0][1:-1]) <= most]
        numbered = _after_byline(layout, numbered)
    named = list(_author_year_marks(text, sources))
    if sum(bool(mark.entries) for mark in numbered) > len(named):  # "Lee (2003) [4]" has its source
        named = [mark._replace(unsourced=[]) for mark in named]
    elif len(named) > (0 if is_bare else len(numbered)):  # they are footnotes, or lists of values
        numbered = [mark._replace(unsourced=[]) for mark in numbered]
    lost = _CHAT_MARK.finditer(text)
    return numbered + named + [Mark(*found.span(), [], found[1].split("\ue202")) for found in lost]


def _after_byline(layout: Layout, marks: list[Mark]) -> list[Mark]:
    """A paper's first raised numbers follow its authors' names, and are their affiliations."""

    @cache
    def is_names(run: TextRun) -> bool:
        return "," in (words := layout.text_of(run)) and not _PROSE_WORD.search(words)

    def run_of(mark: Mark) -> TextRun:
        return layout.runs[bisect_right(layout.runs, mark.start, key=lambda run: run.start) - 1]

    return list(dropwhile(lambda mark: is_names(run_of(mark)), sorted(marks, key=lambda mark: mark.start)))


def _raised(layout: Layout) -> Iterator[tuple[int, int, str]]:
    for found in _RAISED.finditer(layout.text):
        yield *found.span(), unicodedata.normalize("NFKC", found[0].replace("⁻", "-").replace("˒", ","))
    spans: list[tuple[int, int]] = []
    sups = (ref for element, ref in layout.resources.items() if ref and element.tag == "sup")
    for ref in sorted(sups, key=lambda ref: ref.start):
        if _IS_RAISED_MARK(numbers := ref.element.text.strip()):
            start = ref.start + layout.text.startswith(" ", ref.start)
            # Each end of a range may be raised by itself. The dash of some PDF fonts reads as "e".
            is_range = spans and start - spans[-1][1] == 1 and layout.text[start - 1] in "–-e"
            spans.append((spans.pop()[0] if is_range else start, start + len(numbers)))
    yield from ((start, end, _SPACE_BETWEEN.sub(",", layout.text[start:end]).replace("e", "-")) for start, end in spans)


def _numbered(sources: SourceList, start: int, end: int, written: str) -> Mark | None:
    """Reads "1, 3–5", "Lee03" or "^note". What follows the labels, as in "2, p. 14", is a place in the source."""
    if sources.at(start):
        return None
    labels: list[str] = []
    for part in written.replace(";", ",").split(","):
        label = _LABEL_PREFIX.sub("", part.strip())
        if numbers := _RANGE.fullmatch(label):
            first, last = int(numbers[1]), int(numbers[2] or numbers[1])
            labels += map(str, range(first, last + 1) if last - first < _MAX_RANGE else ())
        elif sources.labelled(label, start) or (part.startswith("^") and label.isalnum()):
            labels.append(label)
        else:
            break
    found = {label: sources.labelled(label, start) for label in labels}
    unsourced = [f"[{label}]" for label, entry in found.items() if entry is None]
    return Mark(start, end, list(filter(None, found.values())), unsourced) if labels else None


def _author_year_marks(text: str, sources: SourceList) -> Iterator[Mark]:
    """Reads "(see Lee 2003, 2005a,b; Wu et al., 2010)", and "Lee (2003)", of which only the year is the mark."""
    for group in _WITH_YEAR.finditer(text):
        if sources.at(group.start()):
            continue
        mark, authors, earliest = Mark(*group.span(), [], []), "", max(group.start() - _MAX_AUTHORS, 0)
        for found in _YEAR.finditer(text, *group.span()):
            authors = _authors_before(text, earliest, found.start()) or authors
            earliest = found.end()
            year = found[0].removesuffix(found[1])
            for each in (year, *(year[:4] + letter for letter in found[1] if letter.isalpha())):
                if entry := sources.written_by(authors, each):
                    mark.entries.append(entry)
                elif _SURE_AUTHORS.search(authors):
                    mark.unsourced.append(f"({authors.strip(' ,([')} {each})")
        if mark.entries or mark.unsourced:
            yield mark


def _authors_before(text: str, earliest: int, year: int) -> str:
    """Returns the names that stand right before a year, with what is between them."""
    before = text[max(earliest, year - _MAX_AUTHORS) : year].rpartition(";")[2]
    start = end = len(stripped := before.rstrip(" ,(["))
    for word in reversed(stripped.split(" ")):
        if not _AUTHOR_WORD.match(word):
            break
        end -= len(word) + 1
        start = start if word.islower() else end
        if word.startswith(("(", "[")):
            break
    return before[start + 1 :] if start < len(stripped) else ""
