"""Writes a PDF's paragraphs as HTML, with an `a` element for each link and for each mark of a note that has links."""

from html import escape

from link_harvest.page.pdf.lines import Span, clean_text
from link_harvest.page.pdf.notes import NoteIndex, label_of
from link_harvest.page.pdf.paragraphs import Paragraph


def write_html(paragraphs: list[Paragraph], base: str) -> tuple[str, list[tuple[Span, Paragraph]]]:
    """Returns the HTML, and what each of its `a` elements stands for."""
    notes = NoteIndex(paragraphs)
    marks = {span: notes.cited_by(span, each.text) for each in paragraphs for span in each.spans}
    note_ids = {note: number for number, note in enumerate(filter(None, marks.values()))}
    parts, links = ["<!doctype html>", f'<base href="{_html(base)}">' if base else "", "<main>"], []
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
                if span.raised:  # it may cite a numbered list
                    parts += [_html(text[written:start]), f"<sup>{anchor}</sup>"]
                    written = end
                continue
            parts += [_html(text[written:start]), element]
            links.append((span, paragraph))
            written = end
        parts += [_html(text[written:]), closing]
    return "".join(parts), links


def _is_note(paragraph: Paragraph) -> bool:
    return bool(paragraph.first.label) or (paragraph.text.startswith("[") and label_of(paragraph) is not None)


def _html(text: str) -> str:
    return escape(clean_text(text))
