"""Connects each link to the sentences that cite it.

Every kind of mark, linked or written, becomes a range of the page's text. With those ranges masked, one splitting
into sentences gives each mark its claim, and the same range of the masked text is what the claim says.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, islice
from operator import attrgetter

from msgspec.structs import replace
from turbohtml import Element

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_CONTEXT_CHARS
from link_harvest.model.documents import PageClaims, ParseOptions
from link_harvest.model.records import Occurrence
from link_harvest.page.context.contexts import ContextFinder
from link_harvest.page.context.footnotes import NoteReference
from link_harvest.page.context.marks import Mark, written_marks
from link_harvest.page.context.prose import Span
from link_harvest.page.context.sentences import MASK, masked_sentence_starts, stop_before
from link_harvest.page.context.source_lists import SOURCE_WORD, SourceEntry, SourceList
from link_harvest.page.html.references import References
from link_harvest.page.layout.boxes import HEADINGS, Box, Layout, ReferenceSpan, TextRun
from link_harvest.page.text import collapse, excerpt, word_range
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase

MAX_CITING_SENTENCES = 50  # for one link

_WORD = lazy_pattern(r"[^\W\d_]{2}")
_LEAD_IN = lazy_pattern(rf"\W*(?:{SOURCE_WORD})?")
_QUOTE = lazy_pattern(r'["“”]')
_DETAIL = lazy_pattern(r'\S*\d\S*|["“”]')
_MAX_WRAPPERS = 4
_start_of = attrgetter("start")

Citing = tuple[ReferenceSpan, list[Element]]  # a mark, and the links that it cites


def add_claims(
    layout: Layout, references: References, notes: list[NoteReference], options: ParseOptions, max_chars: int
) -> PageClaims | None:
    """Sets `cited_by`, which is the same whatever the unit and bound of the contexts."""
    sources = SourceList(layout)
    if not (notes or options.for_citations or any(_links_of(layout, entry) for entry in sources.entries)):
        return None
    page = _CitingPage(layout, sources, notes, dict(zip(*references, strict=True)), options)
    cited_by = page.citing_sentences()
    if sum(map(len, chain.from_iterable(cited_by.values()))) > max_chars:
        raise PageTooLargeError(
            "The page's notes have too many links for their claims.", Phrase("Raise {--max-page-links}.")
        )
    for element, record in zip(*references, strict=True):
        record.cited_by = cited_by.get(element, ())
    return page.complete_records() if options.for_citations else None


class _CitingPage:
    """A page's marks, and the links that each one cites."""

    def __init__(
        self,
        layout: Layout,
        sources: SourceList,
        notes: list[NoteReference],
        records: dict[Element, Occurrence],
        options: ParseOptions,
    ) -> None:
        self._layout = layout
        self._sources = sources
        self._records = records
        self._options = options
        self._citing: list[Citing] = []
        self._unsourced: list[str] = []
        self._links_in = cache(partial(_links_of, layout))  # a bound method would make a cycle, which holds the tree
        spans = {ref.element: ref for ref in layout.refs} | layout.resources
        self._linked = {ref.element: ref for note in notes if (ref := spans.get(note.mark))}
        for mark, links in notes:
            if links and mark in self._linked:
                self._citing.append((self._linked[mark], links))
            elif links is None and (number := _note_number(mark)):
                self._unsourced.append(f"[{number}]")
        masks = [(ref.start, ref.end) for ref in self._linked.values()]
        masks += self._add_written(written_marks(layout, sources))
        self._marked = masked = _masked(layout.text, masks)
        if options.for_citations:
            from link_harvest.page.context.link_marks import link_marks, names_of_sources

            refs = [ref for ref in layout.refs if self._may_be_kept(ref)]
            self._marked = _masked(masked, (span for span in link_marks(layout, refs) if not sources.at(span[0])))
            masked = _masked(self._marked, names_of_sources(layout.text, refs))
        self._claims = _ClaimFinder(layout, self._marked, masked)

    def _may_be_kept(self, ref: ReferenceSpan) -> bool:
        """Most of a web page's links are in its menus."""
        return self._records[ref.element].in_content or not self._options.main_text

    def _add_written(self, marks: list[Mark]) -> Iterator[Span]:
        layout = self._layout
        is_cited = any(mark.entries for mark in marks)
        for mark in marks:
            index = bisect_right(layout.runs, mark.start, key=_start_of) - 1
            run, links = layout.runs[index], _refs_in(layout, mark.start, mark.end)
            if run.box.tag == "pre" or mark.end > run.end:
                continue
            ref = ReferenceSpan(run.box.element, mark.start, mark.end, index, index)
            # A link tells better than its text which source is meant, but a range has links only at its ends.
            # One that leads up the page, as from an appendix, was not taken for a mark.
            known = [link for link in links if link.element in self._linked or not _is_in_page(link.element)]
            entries = mark.entries if len(mark.entries) > len(known) else []
            self._citing += [(ref, self._links_in(entry)) for entry in entries if self._links_in(entry)]
            # With no list at all, a mark must be told from an index or an interval by its place.
            sign = layout.text[mark.start]
            is_sure = is_cited or sign == "\ue200" or (sign in "[【" and _ends_sentence(layout.text, run, mark))
            if is_sure and not links:
                self._unsourced += mark.unsourced
            yield mark.start, mark.end

    def citing_sentences(self) -> dict[Element, tuple[str, ...]]:
        """Returns the distinct citing sentences of each link in a note or an entry.

        A mark inside a cited note, such as a short reference to a bibliography, passes on that note's sentences.
        """
        notes: dict[Element, dict[str, None]] = {}  # each note's claims, which all its links share
        for mark, links in sorted(self._citing, key=lambda each: each[0].start):
            if links[0] not in notes:
                shared: dict[str, None] = {}
                notes.update({link: shared for link in links if link not in notes})
            known = notes[links[0]]
            if len(known) < MAX_CITING_SENTENCES:
                claims = list(notes[mark.element] if mark.element in notes else filter(None, [self._claims.at(mark)]))
                known.update(dict.fromkeys(claims[: MAX_CITING_SENTENCES - len(known)]))
        return {link: tuple(claims) for link, claims in notes.items()}

    def complete_records(self) -> PageClaims:
        """Gives a link that is itself a mark its claim, and a link in an entry that entry as its context."""
        layout, claims, entries = self._layout, self._claims, set()
        for ref in layout.refs:
            record, entry = self._records[ref.element], self._sources.at(ref.start)
            if record.cited_by:  # whatever its list looks like, the text relies on it
                record.in_content = record.in_content or (entry is not None and record.region != "nav")
            if not self._may_be_kept(ref):
                continue
            if entry and (record.cited_by or self._sources.is_reference(entry)):
                record.context = excerpt(layout.text, entry.start, entry.end, self._options.context_chars)
                entries.add(record.context)
                # Its volume, pages and quoted title are not what the source says.
                claims.statements[record.context] = collapse(_DETAIL.sub(" ", record.context))
            elif not record.cited_by and self._is_mark(ref, record) and (claim := claims.at(ref)):
                record.cited_by = (claim,)
            elif record.context not in claims.statements:
                claims.add_context(record.context, ref)
        return PageClaims(claims.statements, entries, list(dict.fromkeys(self._unsourced)))

    def _is_mark(self, ref: ReferenceSpan, record: Occurrence) -> bool:
        """The only link of an item or a card is there for all of it."""
        run = self._layout.runs[ref.run]
        is_alone = run.stop_ref - run.first_ref == 1 and _WORD.search(self._marked, run.start, run.end)
        if ref.element in self._linked or (is_alone and record.context_kind in ("list-item", "card", "caption")):
            return False
        return ref.start < ref.end and self._marked[(ref.start + ref.end) // 2] == MASK


class _ClaimFinder:
    """Finds the claim at a mark, and notes what each claim says."""

    def __init__(self, layout: Layout, marked: str, masked: str) -> None:
        """In `marked` the marks are masked, and in `masked` also the names of sources."""
        self.statements: dict[str, str] = {}
        self._layout = layout
        self._marked = marked
        self._masked = masked
        self._has_words = lru_cache(maxsize=2)(partial(_has_words, marked))
        self._starts = lru_cache(maxsize=2)(lambda run: masked_sentence_starts(marked, run.start, run.end))

    def at(self, mark: ReferenceSpan) -> str | None:
        """A mark with no words beside it cites its table row, or the text above it."""
        run = self._layout.runs[mark.run]
        at = mark.start - (mark.start == mark.end > run.start)  # one with no text goes with the character before
        span = self._sentence(run, at)
        if self._has_words(span):
            return self._claim(span, at)
        row, kind, _ = self._units.of(mark, "")
        if kind == "table-row":
            self.add_context(row, mark)
            return row
        above = self._layout.runs[mark.run - 1] if mark.run else None
        if above is None or above.box.tag in HEADINGS or above.box.tag in ("td", "th") or not self._opens(run, span):
            return None
        if quotation := _quotation_around(above):
            return self._quoted(quotation.start, above.end)
        is_menu = run.stop_ref - run.first_ref > 1 and self._layout.refs[run.first_ref].start == run.start
        span = self._sentence(above, above.end - 1)
        return self._claim(span, span[1]) if self._has_words(span) and not is_menu else None

    def add_context(self, context: str, ref: ReferenceSpan) -> None:
        start = self._layout.text.find(context, max(ref.start - len(context), 0), ref.end + len(context) + 1)
        masked = self._masked[start : start + len(context)] if start >= 0 else self._masked_units.of(ref, "")[0]
        self.statements[context] = _without_masks(masked)

    def _sentence(self, run: TextRun, at: int) -> Span:
        """A sentence that closes a quotation reaches back to where that opens."""
        starts = self._starts(run)
        index = bisect_right(starts, at, 1, len(starts) - 1)
        first, end = index - 1, starts[index]
        while first and end - starts[first - 1] <= MAX_CONTEXT_CHARS and self._closes_quotation(starts[first], end):
            first -= 1
        is_closed = not self._closes_quotation(starts[first], min(end, starts[first] + MAX_CONTEXT_CHARS))
        return starts[first if is_closed else index - 1], end

    def _opens(self, run: TextRun, span: Span) -> bool:
        """A number before a mark makes it an item of a list."""
        return span[0] == run.start and not self._marked[run.start : run.start + 1].isdigit()

    def _closes_quotation(self, start: int, end: int) -> bool:
        quote = _QUOTE.search(self._marked, start, end)
        return quote is not None and quote.start() > start and self._marked[quote.start() - 1] not in " ([—"

    def _claim(self, span: Span, at: int) -> str:
        start, end = word_range(self._layout.text, *span, at, at, MAX_CONTEXT_CHARS)
        claim = self._layout.text[start:end].strip()
        self.statements[claim] = _without_masks(self._masked[start:end])
        return claim

    def _quoted(self, start: int, end: int) -> str:
        """A block quotation with an attribution quotes without quotation marks."""
        claim = self._claim((start, end), start)
        if not _QUOTE.search(claim):
            self.statements[claim] = f"“{self.statements[claim]}”"
        return claim

    @cached_property
    def _units(self) -> ContextFinder:
        return ContextFinder(self._layout, "auto", MAX_CONTEXT_CHARS)

    @cached_property
    def _masked_units(self) -> ContextFinder:
        return ContextFinder(replace(self._layout, text=self._masked), "auto", MAX_CONTEXT_CHARS)


def _refs_in(layout: Layout, start: int, end: int) -> list[ReferenceSpan]:
    refs = layout.refs
    first = bisect_left(refs, start, key=_start_of)
    first -= first > 0 and refs[first - 1].end > start
    return refs[first : bisect_left(refs, end, key=_start_of)]


def _links_of(layout: Layout, entry: SourceEntry) -> list[Element]:
    links = (ref.element for ref in _refs_in(layout, entry.start, entry.end))
    return [link for link in links if not _is_in_page(link)]


def _has_words(text: str, span: Span) -> bool:
    """A label such as "Source:" is no claim."""
    lead = _LEAD_IN.match(text, span[0], min(span[1], span[0] + MAX_CONTEXT_CHARS))
    return bool(_WORD.search(text, lead.end() if lead else span[0], span[1]))


def _is_in_page(link: Element) -> bool:
    return (link.attr("href") or "").startswith("#")


def _note_number(mark: Element) -> str | None:
    """A plain number that leads to no id is as likely to count a page's comments."""
    text = mark.text.strip()
    is_mark = text.startswith("[") or mark.matches("sup a, a:has(sup)")
    return text.strip("[]") if is_mark and text.strip("[]").isdecimal() else None


def _quotation_around(run: TextRun) -> Box | None:
    return next((box for box in islice(run.box.lineage(), _MAX_WRAPPERS) if box.tag == "blockquote"), None)


def _ends_sentence(text: str, run: TextRun, mark: Mark) -> bool:
    is_before_stop = text[mark.start - 1 : mark.start] in (" ", "]") and text.startswith((".", "["), mark.end)
    return mark.start > run.start and (is_before_stop or stop_before(text, run.start, mark.start) is not None)


def _masked(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if end > (start := max(start, at)):
            parts += text[at:start], MASK * (end - start)
            at = end
    return "".join([*parts, text[at:]])


def _without_masks(masked: str) -> str:
    return collapse(masked.replace(MASK, " "))
