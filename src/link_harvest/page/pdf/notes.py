"""Finds the footnotes and bibliography entries that a PDF's internal links refer to."""

from collections import defaultdict

from link_harvest.page.context.identifiers import find_identifiers
from link_harvest.page.pdf.actions import Position
from link_harvest.page.pdf.lines import Span
from link_harvest.page.pdf.paragraphs import Paragraph
from link_harvest.patterns import lazy_pattern

_YEAR = lazy_pattern(r"\b((?:1[6-9]|20)\d\d)[a-z]?$")
_WORD = lazy_pattern(r"[^\W\d_]{3,}")
_AUTHORS_CHARS = 40
_LABEL = lazy_pattern(r"\[(\w[\w+]{0,9})\] |\(?(\d{1,4})[.)]? ")


class NoteIndex:
    """Indexes by page the paragraphs that may be cited notes."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self._by_page: defaultdict[int, list[Paragraph]] = defaultdict(list)
        for paragraph in paragraphs:
            if paragraph.role == "text" and _names_a_source(paragraph):
                self._by_page[paragraph.first.page].append(paragraph)

    def cited_by(self, mark: Span, text: str) -> Paragraph | None:
        """Returns the note with links that an internal link in `text` is the mark of.

        A destination is only near its note, and may name a section or a page instead. So the note must also begin
        with the mark's label or, for an author-year citation, hold its year and its author.
        """
        if not isinstance(mark.target, Position):
            return None
        label, y = text[mark.start : mark.end].strip("[](), "), mark.target.y
        before = text[max(0, mark.start - 40) : mark.start + 1]
        notes = sorted(self._by_page.get(mark.target.page, ()), key=lambda note: abs(y - note.first.baseline))
        if mark.annotation is None:
            return next((note for note in notes if note.first.label == label), None)
        if mark.raised or before.rfind("[") > before.rfind("]"):
            found = next((note for note in notes if label_of(note) == label), None)
            if found:
                return found
        if not (year := _YEAR.search(label)):
            return None
        # The other column has an entry at the same height.
        words = set(_WORD.findall(text[max(0, mark.start - 40) : mark.end].casefold())) - {"and"}
        below = (
            note for note in notes if 0 <= y - note.first.baseline < 2.5 * note.first.size and year[1] in note.text
        )
        return next(
            (note for note in below if any(word in note.text[:_AUTHORS_CHARS].casefold() for word in words)), None
        )


def _names_a_source(paragraph: Paragraph) -> bool:
    return any(isinstance(span.target, str) for span in paragraph.spans) or any(find_identifiers(paragraph.text))


def label_of(note: Paragraph) -> str | None:
    found = _LABEL.match(note.text)
    return note.first.label or (found[1] or found[2] if found else None)
