"""Finds the links that only cite a sentence and are no part of it: "[1](url)", "(Reuters)", "Source: url"."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from link_harvest.page.context.footnotes import DECLARED_MARK, links_after_stops
from link_harvest.page.context.prose import Span
from link_harvest.page.context.sentences import stop_before
from link_harvest.page.context.source_lists import SOURCE_WORD, YEAR
from link_harvest.page.layout.boxes import Layout, ReferenceSpan, TextRun
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import MONTHS

_BRACKETED = lazy_pattern(r"\[[^\[\]]{1,90}\]|\([^()]{1,90}\)|【[^】]{1,90}】|[*†‡⁰¹²³⁴-⁹]{1,3}")
_OPENING = lazy_pattern(r"[(\[（](?:[^\W\d][^()\[\]\d]{0,24})?\Z")
_BETWEEN = lazy_pattern(r"(?:[ ,;|·/&]|and ){0,5}")
_DETAILS = rf"(?:[,;]? \(?(?:(?:\d\d? )?[A-Z][a-z]+\.? (?:\d\d?, )?)?{YEAR}\)?|[,;:] ?pp?\. ?[\d–-]+){{0,3}}"
_CLOSING = lazy_pattern(rf"{_DETAILS}\.?[)\]）]")
_LINE_END = lazy_pattern(rf"(?:,| [(–—-])[^.]{{0,80}}\.?\Z|{_DETAILS}\.?\)?")
_SOURCE_LINE = lazy_pattern(rf"(?<![^ (])\(?{SOURCE_WORD}|(?<=[.”\"] )(?:—|–|--)")
_URL = lazy_pattern(r"(?i)(?:https?://|www\.|doi: ?|arxiv: ?|10\.\d{4,9}/)\S+|(?:[a-z\d-]+\.)+[a-z]{2,}(?:/\S*)?")
_OWN_YEAR = lazy_pattern(
    rf"(?:\b(?!(?i:{'|'.join(MONTHS)}) )[A-Z][\w.’']*|\bal\.?),? \(?({YEAR})\)?\Z"
    rf"|({YEAR})(?= (?:\w+ )?(?i:report|study|survey|paper|review|analysis|article)\b)"
)
_CLAUSE_END = lazy_pattern(r"[.,;:)]| ?\d|\Z| (?:and|but|while|as) ")
_YEAR_AFTER = lazy_pattern(rf" \({YEAR}\)")
_MAX_LEAD = 150  # characters between "Source:" and its link
_MAX_SIGN = 12  # characters; a longer anchor with a `sup` is a name with its "®"
_MAX_NAME = 60  # characters in an anchor that only names a work
_start_of = attrgetter("start")


def link_marks(layout: Layout, refs: list[ReferenceSpan]) -> Iterator[Span]:
    """Yields those in the runs of the `refs`, each with the brackets or words that belong to it. They may overlap."""
    runs = [layout.runs[index] for index in dict.fromkeys(ref.run for ref in refs)]
    numbers = {anchor for ref in refs if ref.end - ref.start < 4 and (anchor := layout.text_of(ref)).isdecimal()}
    cites_after_stops = _cites_after_stops(layout, runs)
    for run in runs:
        yield from ((stop[1], end) for stop, end, _ in links_after_stops(layout, run, any_link=cites_after_stops))
        yield from _source_lines(layout, run)
        index = run.first_ref
        while index < run.stop_ref:
            ref, last = layout.refs[index], _last_of_group(layout, run, index)
            opening = _OPENING.search(layout.text, max(run.start, ref.start - 25), ref.start)
            if opening and (closing := _CLOSING.match(layout.text, layout.refs[last].end, run.end)):
                yield opening.start(), closing.end()
            group = layout.refs[index : last + 1]
            yield from ((each.start, each.end) for each in group if _reads_as_mark(layout, each, run, numbers))
            index = last + 1


def names_of_sources(text: str, refs: list[ReferenceSpan]) -> Iterator[Span]:
    """Yields what tells which source a link means, though it is part of a sentence: a URL, or the work's year."""
    for ref in refs:
        if _URL.fullmatch(anchor := text[ref.start : min(ref.end, ref.start + 2000)].strip()):
            yield ref.start, ref.end
        elif len(anchor) <= _MAX_NAME and (year := _OWN_YEAR.search(text, ref.start, ref.end)):
            yield year.span(year.lastindex or 0)
        if year := _YEAR_AFTER.match(text, ref.end):
            yield year.span()


def _cites_after_stops(layout: Layout, runs: list[TextRun]) -> bool:
    """Tells whether the page's links that follow a stop mostly open no sentence, as "Lee found that" does."""
    votes = 0
    for run in runs:
        for ref in layout.refs[run.first_ref : run.stop_ref]:
            if stop_before(layout.text, run.start, ref.start):
                following = layout.text[ref.end : min(ref.end + 3, run.end)].lstrip(" .,")
                votes += 2 if not following else -2 if following[0].islower() else 1
    return votes > 1


def _last_of_group(layout: Layout, run: TextRun, index: int) -> int:
    refs = layout.refs
    while index + 1 < run.stop_ref and _BETWEEN.fullmatch(layout.text, refs[index].end, refs[index + 1].start):
        index += 1
    return index


def _reads_as_mark(layout: Layout, ref: ReferenceSpan, run: TextRun, numbers: set[str]) -> bool:
    if ref.last_run > ref.run or ref.holds_links:
        return False
    anchor = layout.text_of(ref)
    if anchor in numbers:  # marks count up, or are small and end a clause, where a linked figure has its unit
        number = int(anchor)
        is_small = number < (100 if len(numbers) > 1 else 10)
        if (is_small and _CLAUSE_END.match(layout.text, ref.end, run.end)) or not numbers.isdisjoint(
            (str(number - 1), str(number + 1))
        ):
            return True
    if run.box.tag == "p" and (ref.start, ref.end) == (run.start, run.end):
        return bool(_URL.fullmatch(anchor)) or anchor.lower() == "source"
    return bool(_BRACKETED.fullmatch(anchor)) or (len(anchor) <= _MAX_SIGN and ref.element.matches(DECLARED_MARK))


def _source_lines(layout: Layout, run: TextRun) -> Iterator[Span]:
    """Finds "Source: ..." and the attribution of a quotation, up to the end of their links."""
    text, end = layout.text, 0
    for lead in _SOURCE_LINE.finditer(text, run.start, run.end):
        index = bisect_left(layout.refs, lead.end(), run.first_ref, run.stop_ref, key=_start_of)
        if lead.start() >= end and index < run.stop_ref and layout.refs[index].start - lead.end() <= _MAX_LEAD:
            end = layout.refs[_last_of_group(layout, run, index)].end
            rest = _LINE_END.match(text, end, run.end)
            yield lead.start(), rest.end() if rest else end
