"""Writes a PDF's paragraphs as HTML, with an `a` element for each link and for each mark of a note that has links."""

from html import escape

from link_harvest.page.pdf.lines import Span
from link_harvest.page.pdf.notes import NoteIndex, label_of
from link_harvest.page.pdf.paragraphs import Paragraph
from link_harvest.patterns import lazy_pattern

# Old TeX fonts have their ligatures at these codes, and name no character for them.
_LIGATURES = str.maketrans(
    {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def write_html(paragraphs: list[Paragraph]) -> tuple[str, list[tuple[Span, Paragraph]]]:
    """Returns the HTML, and what each of its `a` elements stands for."""
    notes = NoteIndex(paragraphs)
    marks = {span: notes.cited_by(span, each.text) for each in paragraphs for span in each.spans}
    note_ids = {note: number for number, note in enumerate(filter(None, marks.values()))}
    parts, links = ["<!doctype html><main>"], []
    for paragraph in paragraphs:
        if paragraph in note_ids:
            opening, closing = f'<ul><li id="note-{note_ids[paragraph]}" role="doc-footnote">', "</ul>"
        elif paragraph.role == "heading":
            opening, closing = "<h2>", "</h2>"
        else:
            opening, closing = ("<ul><li>", "</ul>") if _is_note(paragraph) else ("<p>", "</p>")
        parts.append(opening)
        text, written = paragraph.text, 0
        for span in paragraph.spans:
            start, end = max(written, span.start), max(written, span.end)
            anchor = _html(text[start:end])
            if isinstance(span.target, str):
                element = f'<a href="{_html(span.target)}">{anchor}</a>'
            elif note := marks[span]:
                role = "doc-noteref" if span.raised else "doc-biblioref"
                element = f'<a role="{role}" href="#note-{note_ids[note]}">{anchor}</a>'
                element = f"<sup>{element}</sup>" if span.raised else element
            else:
                continue
            parts += [_html(text[written:start]), element]
            links.append((span, paragraph))
            written = end
        parts += [_html(text[written:]), closing]
    return "".join(parts), links


def _is_note(paragraph: Paragraph) -> bool:
    return bool(paragraph.first.label) or (paragraph.text.startswith("[") and label_of(paragraph) is not None)


def _html(text: str) -> str:
    """PDFium gives a character beyond U+FFFF as two surrogates, which are joined here."""
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return escape(_CONTROL.sub("", whole.translate(_LIGATURES)))
