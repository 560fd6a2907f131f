"""Reads where a PDF's link annotations lead.

PDFium puts a document's `/Base` before a relative URI without resolving it, and does not give a named destination in
another file. Few documents have either, and pypdf is slow to load, so it reads only those.
"""

import ctypes
import io
import logging
import math
from contextlib import closing
from functools import cached_property
from typing import Any
from urllib.parse import quote

import msgspec
import pypdfium2
from pypdfium2 import raw as pdfium

from link_harvest.text.files import decode


class Position(msgspec.Struct, frozen=True):
    """The target of a link within the document."""

    page: int
    y: float


class LinkTargets:
    """Reads the targets of one document's links."""

    def __init__(self, document: Any, body: bytes) -> None:
        self._document = document
        self._body = body
        self.base = _base_of(document)

    def of(self, link: Any, page: int, annotation: int) -> str | Position | None:
        """`page` and `annotation` are indexes."""
        action = pdfium.FPDFLink_GetAction(link)
        kind = pdfium.FPDFAction_GetType(action) if action else pdfium.PDFACTION_GOTO
        if kind == pdfium.PDFACTION_URI:
            written = self._entry(page, annotation, "/URI") if self.base else None
            raw = getattr(written, "original_bytes", None)
            return _text(raw) if raw else _string(pdfium.FPDFAction_GetURIPath, self._document, action)
        if kind == pdfium.PDFACTION_LAUNCH:
            return _string(pdfium.FPDFAction_GetFilePath, action)
        if kind == pdfium.PDFACTION_REMOTEGOTO:
            return _string(pdfium.FPDFAction_GetFilePath, action) + _fragment(self._entry(page, annotation, "/D"))
        destination = pdfium.FPDFLink_GetDest(self._document, link) if kind == pdfium.PDFACTION_GOTO else None
        if not destination:
            return None
        known = [pdfium.FPDF_BOOL() for _ in range(3)]
        x, y, zoom = (ctypes.c_float() for _ in range(3))
        pdfium.FPDFDest_GetLocationInPage(destination, *known, x, y, zoom)
        index = pdfium.FPDFDest_GetDestPageIndex(self._document, destination)
        return Position(index + 1, y.value if known[1] else math.inf)

    def _entry(self, page: int, annotation: int, key: str) -> object:
        try:
            return self._reader.pages[page]["/Annots"][annotation].get_object()["/A"][key]
        except Exception:  # pypdf raises many kinds for a damaged file, and PDFium's reading then stands
            return None

    @cached_property
    def _reader(self) -> Any:
        import pypdf

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each repair
        try:
            return pypdf.PdfReader(io.BytesIO(self._body))
        except pypdf.errors.PyPdfError:
            return None


def _base_of(document: Any) -> str:
    """Has PDFium read an empty link of a scratch document as one of this document's, which gives the base alone."""
    with closing(pypdfium2.PdfDocument.new()) as scratch, closing(scratch.new_page(1, 1)) as page:
        annotation = pdfium.FPDFPage_CreateAnnot(page, pdfium.FPDF_ANNOT_LINK)
        pdfium.FPDFAnnot_SetURI(annotation, b"")
        action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
        base = _string(pdfium.FPDFAction_GetURIPath, document, action)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return base


def _fragment(destination: object) -> str:
    """The first page is where a file opens anyway."""
    if isinstance(destination, str) and destination:
        return "#" + quote(destination.removeprefix("/"))
    page = destination[0] if isinstance(destination, list) and destination else None
    return f"#page={page + 1}" if isinstance(page, int) and page > 0 else ""


def _string(function: Any, *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, buffer, size)
    return _text(buffer.raw[:-1])


def _text(raw: bytes) -> str:
    """A byte-order mark says that it is UTF-16."""
    return decode(raw, "utf-8")[0].partition("\0")[0]
