"""Reads a PDF into records. Its paragraphs are written as HTML, so contexts and headings are found as on any page."""

from importlib.util import find_spec

from msgspec.structs import replace

from link_harvest.errors import MissingExtraError, UnreadableDocumentError
from link_harvest.model.documents import Document, PageFacts, ParseOptions
from link_harvest.model.records import Occurrence
from link_harvest.page.html.reader import read_html
from link_harvest.page.pdf import OCR_FIX
from link_harvest.page.text import collapse


def has_pdf_support() -> bool:
    return find_spec("pypdfium2") is not None


def require_pdf_support() -> None:
    """Raises `MissingExtraError` unless PDFium is installed."""
    if not has_pdf_support():
        raise MissingExtraError.for_extra("pdf", "Reading a PDF")


def pdf_text(body: bytes) -> tuple[PageFacts, bytes] | None:
    """Returns the title and page count, and the packed `PageText`."""
    from link_harvest.page.pdf.text import read_text

    if (found := read_text(body)) is None:
        return None
    return PageFacts(title=found.metadata or None, page_count=len(found.page_starts)), found.packed()


def read_pdf(body: bytes | str, options: ParseOptions) -> Document:
    """Raises `UnreadableDocumentError` for a file that is encrypted, damaged or only images."""
    require_pdf_support()
    from link_harvest.page.pdf.html import write_html
    from link_harvest.page.pdf.lines import read_lines
    from link_harvest.page.pdf.paragraphs import paragraphs_of

    if isinstance(body, str):
        raise UnreadableDocumentError("The PDF was given as text.", 'Give its bytes: open the file with "rb".')
    pdf = read_lines(body, options.max_links)
    paragraphs = paragraphs_of(pdf)
    image_pages = sum(page.is_image for page in pdf.pages)
    if image_pages and not paragraphs:
        raise UnreadableDocumentError("The PDF has only images, and no text or link.", OCR_FIX)
    html, links = write_html(paragraphs, pdf.base)
    document = read_html(html, replace(options, format="markdown", charset=None))
    occurrences: list[Occurrence] = []
    written = iter(links)
    for occurrence in document.occurrences:
        if occurrence.line is None:  # a bare DOI, which the HTML did not have as a link
            occurrence.page_number = occurrences[-1].page_number if occurrences else 1
            occurrences.append(occurrence)
            continue
        span, paragraph = next(written)
        if not isinstance(span.target, str):
            continue
        occurrence.element, occurrence.attribute = ("text", None) if span.annotation is None else ("annotation", "URI")
        occurrence.line, occurrence.page_number = None, span.page
        if paragraph.role == "header" or paragraph.role == "footer":
            occurrence.region, occurrence.heading, occurrence.in_content = paragraph.role, None, False
        occurrences.append(occurrence)
    occurrences.sort(key=lambda occurrence: occurrence.page_number or 0)
    for position, occurrence in enumerate(occurrences):
        occurrence.position = position
    facts = replace(document.facts, encoding=None, title=collapse(pdf.title) or None, page_count=len(pdf.pages))
    return replace(document, facts=facts, occurrences=occurrences, fragment_ids=[], image_pages=image_pages)
