"""Reads only a PDF's words, which is many times faster than laying out its lines."""

from contextlib import closing
from unicodedata import normalize

import pypdfium2

from link_harvest.limits import MAX_SOURCE_BYTES
from link_harvest.model.documents import PageText
from link_harvest.page.pdf.lines import LOCK, clean_text, metadata
from link_harvest.page.text import collapse


def read_text(body: bytes) -> PageText | None:
    """Returns a line for each page, or None if the file cannot be read."""
    pages, starts, size = [], [], 0
    try:
        with LOCK, closing(pypdfium2.PdfDocument(body)) as document:
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as words:
                    pages.append(normalize("NFC", collapse(clean_text(words.get_text_range()))))
                starts.append(size)
                size += len(pages[-1]) + 1
                if size > MAX_SOURCE_BYTES:
                    return None
            return PageText("\n".join(pages), collapse(metadata(document, "Title")), tuple(starts))
    except pypdfium2.PdfiumError:
        return None
