"""Finds the running text around a link."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from operator import attrgetter

from link_harvest.page.context.footnotes import marks_after_stops
from link_harvest.page.context.sentences import sentence_starts
from link_harvest.page.layout.boxes import Layout, ReferenceSpan, TextRun
from link_harvest.page.layout.traits import HEADING

Span = tuple[int, int]

_has_words = re.compile(r"[^\W_]").search
_end_of = attrgetter("end")
_MAX_RUNS_UNDER_HEADING = 3
_MAX_GENERIC_ANCHOR = 30


class SentenceFinder:
    """Finds a link's sentence. It caches the last run, so lookups in document order take linear time."""

    def __init__(self, layout: Layout, limit: int) -> None:
        self._limit = limit
        self._layout = layout
        self._text = layout.text
        self._run: TextRun | None = None
        self._starts: list[int] = []
        self._span: Span = (-1, -1)
        self._has_words = False
        self._menus: dict[TextRun, bool] = {}

    def sentence(self, ref: ReferenceSpan, run: TextRun) -> Span | None:
        """Returns the sentences that the reference touches, or None if they hold nothing but links."""
        if run.end - run.start <= run.linked:
            return None
        span = self.touched(ref, run)
        if span != self._span:
            self._span, self._has_words = span, self._has_words_between_links(run, *span)
        return span if self._has_words else None

    def touched(self, ref: ReferenceSpan, run: TextRun) -> Span:
        """Returns the sentences that the reference touches, whatever they hold."""
        starts = self._starts_of(run)
        first = bisect_right(starts, ref.start, 1, len(starts) - 1)
        return starts[first - 1], starts[bisect_left(starts, ref.end, first, len(starts) - 1)]

    def around_bare_link(self, ref: ReferenceSpan, run: TextRun) -> Span:
        """Returns the run of a link that is in no sentence, with the text that introduces it."""
        if run.stop_ref - run.first_ref > 1 and self.is_menu(run):
            return ref.start, ref.end
        end = max(run.end, ref.end)
        if end - run.start > self._limit:
            starts = self._starts_of(run)
            own = bisect_right(starts, ref.start, 1, len(starts) - 1)
            return starts[max(own - 2, 0)], max(starts[own], ref.end)
        if ref.run and run.stop_ref - run.first_ref == 1 and run.end > run.start:
            return self._introduction(ref, run), end
        return run.start, end

    def is_menu(self, run: TextRun) -> bool:
        """Tells whether the run's links have no words between them, so that none explains another."""
        if run not in self._menus:
            self._menus[run] = not self._has_words_between_links(run, run.start, run.end)
        return self._menus[run]

    def _introduction(self, ref: ReferenceSpan, run: TextRun) -> int:
        """Finds a line that ends in a colon or, for one "Read more" of several, the heading and text before it."""
        earlier = self._layout.runs[max(ref.run - _MAX_RUNS_UNDER_HEADING, 0) : ref.run]
        for before in reversed(earlier):
            if not {before.box, before.box.parent} & {run.box, run.box.parent}:
                break
            if before.box.traits & HEADING:
                is_generic = self._anchors[self._layout.text_of(ref)] > 1
                return before.start if is_generic and run.end - before.start <= self._limit else run.start
            if before.linked:
                break
            if before is earlier[-1] and self._text.endswith((":", "："), before.start, before.end):
                return sentence_starts(self._text, before.start, before.end)[-2]
        return run.start

    @cached_property
    def _anchors(self) -> Counter[str]:
        short = (ref for ref in self._layout.refs if ref.end - ref.start <= _MAX_GENERIC_ANCHOR)
        return Counter(map(self._layout.text_of, short))

    def _starts_of(self, run: TextRun) -> list[int]:
        if run is not self._run:
            marked = marks_after_stops(self._layout, run)
            self._run, self._starts = run, sentence_starts(self._text, run.start, run.end, marked)
        return self._starts

    def _has_words_between_links(self, run: TextRun, at: int, end: int) -> bool:
        refs = self._layout.refs
        first = max(run.first_ref - 1, 0)  # a link that holds a block may end in this run
        for index in range(bisect_right(refs, at, first, run.stop_ref, key=_end_of), run.stop_ref):
            ref = refs[index]
            if ref.start >= end:
                break
            if _has_words(self._text, at, ref.start):
                return True
            at = max(at, ref.end)
        return bool(_has_words(self._text, at, end))
