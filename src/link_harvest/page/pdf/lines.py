"""Reads a PDF's lines of text with PDFium, each with the link annotations that cover it."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any

import msgspec
import pypdfium2
from pypdfium2 import raw as pdfium

from link_harvest.errors import PageTooLargeError, UnreadableDocumentError, too_many_links
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.page.pdf.actions import LinkTargets, Position
from link_harvest.patterns import lazy_pattern

Box = tuple[float, float, float, float]  # left, bottom, right, top

UNSPACED_SCRIPT = lazy_pattern(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")

# PDFium gives U+0002 for a hyphen at the end of a line, and no line break after it.
_LINE = lazy_pattern(r"[^\s\x02][^\r\n\x02]*\x02?")
_NOTE_LABEL = lazy_pattern(r"(\d{1,3}|[*†‡§]) ?(?=\S)")
_NUMBER = lazy_pattern(r"\d+")
_LOOSE_ACCENTS = " ¨´ˆˇ˘˜¸"  # TeX draws some after the rest of their line, which then seems to end there
# Old TeX fonts have their ligatures at the first five codes, and name no character for them.
_LIGATURES = dict(zip("\x1b\x1c\x1d\x1e\x1fﬀﬁﬂﬃﬄ", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True))
_LIGATURE = lazy_pattern(f"[{''.join(_LIGATURES)}]")
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_SUPERSCRIPT_SCALE = 0.88
_SMALLEST_IMAGE = 4  # points; a link that wraps may leave an empty sliver on the line before
_TRAILER_BYTES = 1 << 16
LOCK = threading.Lock()  # PDFium is not thread-safe, even for different documents


class Span(msgspec.Struct, eq=False):
    """The characters of a line or a paragraph that are one link."""

    start: int
    end: int
    target: str | Position
    page: int
    annotation: int | None = None  # its index on the page; None for what is only text
    raised: bool = False


class Line(msgspec.Struct, eq=False):
    """A line of text. Its coordinates run along and across the text, however that is rotated."""

    text: str
    page: int
    left: float = 0
    right: float = 0
    baseline: float = 0
    size: float = 1
    fonts: tuple[bytes, bytes] = (b"", b"")  # of its first and its last word
    label: str = ""  # the raised number that opens a footnote, which is not part of `text`
    spans: list[Span] = []


class PdfPage(msgspec.Struct, frozen=True):
    """The lines of one page of a PDF."""

    lines: list[Line]
    bottom: float
    top: float
    is_image: bool  # it shows something but has no text, as a scan has


class PdfText(msgspec.Struct, frozen=True):
    """A PDF's pages and metadata."""

    pages: list[PdfPage]
    title: str
    producer: str
    base: str  # of its relative URIs


def leaves_no_room(above: Line, below: Line, edge: float) -> bool:
    """Whether the first word of `below` had no room in `above`. Its width is estimated generously."""
    word = below.text[:1] if UNSPACED_SCRIPT.match(below.text) else below.text.partition(" ")[0]
    width = (below.right - below.left) * len(word) / max(len(below.text), 1)
    return above.right + 1.25 * width + above.size > edge


def read_lines(body: bytes, max_links: int) -> PdfText:
    """Raises `UnreadableDocumentError` or `PageTooLargeError`."""
    if b"%PDF-" not in body[:1024]:
        fix = "It may be an error page that was saved in its place. Download it again."
        raise UnreadableDocumentError("It is named or served as a PDF, but is none.", fix)
    # PDFium opens some truncated files, and shows the pages that are missing as blank.
    if b"%%EOF" not in body[-_TRAILER_BYTES:]:
        raise _damaged("it is cut short")
    try:
        with LOCK, closing(pypdfium2.PdfDocument(body)) as document:
            targets = LinkTargets(document, body)
            pages = list(_pages(document, targets, max_links))
            return PdfText(pages, metadata(document, "Title"), metadata(document, "Producer"), targets.base)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            fix = "Save a copy without the password, as `qpdf --decrypt --password=...` does."
            raise UnreadableDocumentError("The PDF is encrypted.", fix) from None
        raise _damaged("its structure cannot be read") from None


def clean_text(text: str) -> str:
    """PDFium gives a character beyond U+FFFF as two surrogates, which are joined here."""
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _CONTROL.sub("", _LIGATURE.sub(lambda found: _LIGATURES[found[0]], whole))


def _damaged(cause: str) -> UnreadableDocumentError:
    return UnreadableDocumentError(f"The PDF is damaged: {cause}.", "Download or export it again.")


def metadata(document: Any, key: str) -> str:
    size = pdfium.FPDF_GetMetaText(document, key.encode(), None, 0)
    buffer = ctypes.create_string_buffer(size)
    pdfium.FPDF_GetMetaText(document, key.encode(), buffer, size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _pages(document: Any, targets: LinkTargets, max_links: int) -> Iterator[PdfPage]:
    characters = links = 0
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
            annotations = list(_annotations(targets, page, index))
            characters += text_page.count_chars()
            links += sum(isinstance(target, str) for target, _ in annotations)
            if links > max_links:
                raise too_many_links(max_links)
            if characters > MAX_PAGE_BYTES:
                raise PageTooLargeError(f"The PDF has over {MAX_PAGE_BYTES:,} characters of text.", "Split it.")
            text = _PageText(text_page, index + 1)
            is_image = not text.lines and pdfium.FPDFPage_CountObjects(page) > 0
            text.add_links(annotations)
            text.add_unlinked_marks()
            _, bottom, _, top = page.get_bbox()
            yield PdfPage(text.lines, bottom, top, is_image)


def _annotations(targets: LinkTargets, page: Any, page_index: int) -> Iterator[tuple[str | Position, list[Box]]]:
    """Yields each link annotation's target, with the areas that it covers."""
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page, position, link):
        target = targets.of(link, page_index, position.value - 1)
        if target is None:
            continue
        boxes, quad, rect = [], pdfium.FS_QUADPOINTSF(), pdfium.FS_RECTF()
        for index in range(pdfium.FPDFLink_CountQuadPoints(link)):
            pdfium.FPDFLink_GetQuadPoints(link, index, quad)
            boxes.append(_around((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)))
        pdfium.FPDFLink_GetAnnotRect(link, rect)
        yield target, boxes or [_around((rect.left, rect.right), (rect.bottom, rect.top))]


def _around(xs: tuple[float, ...], ys: tuple[float, ...]) -> Box:
    return min(xs), min(ys), max(xs), max(ys)


def _is_label(label: Line, line: Line) -> bool:
    is_raised = label.size < line.size * _SUPERSCRIPT_SCALE and 0 < label.baseline - line.baseline < line.size
    return is_raised and not label.label and 0 < line.left - label.left < 3 * line.size and label.text.isdigit()


class _PageText:
    """One page's lines. Each call into PDFium is slow, so only lines under a link are measured by the character."""

    def __init__(self, text_page: Any, number: int) -> None:
        self._handle = handle = text_page.raw
        self._number = number
        code_of = pdfium.FPDFText_GetUnicode
        self._text = "".join([chr(min(code_of(handle, at), 0x10FFFF)) for at in range(text_page.count_chars())])
        self._places: list[tuple[int, Box]] = []  # for each line: the index of its first character, and its extent
        self._centres: dict[int, list[tuple[float, float]]] = {}
        self.lines: list[Line] = []
        for found in _LINE.finditer(self._text):
            line = self._line(found.start(), found[0].rstrip().rstrip(_LOOSE_ACCENTS) or found[0].rstrip())
            # A footnote's number that is raised far enough comes as a line of its own.
            if self.lines and _is_label(self.lines[-1], line) and not self._is_superscript(self._places[-2][0]):
                line.label = self.lines.pop().text
                del self._places[-2]
            self.lines.append(line)

    def add_links(self, annotations: list[tuple[str | Position, list[Box]]]) -> None:
        areas: dict[str, tuple[int, float]] = {}
        with_text = set()
        for number, (target, boxes) in enumerate(annotations):
            for index, span in (found for box in boxes for found in self._spans(number, target, box)):
                self.lines[index].spans.append(span)
                with_text.add(target)
            left, bottom, right, top = boxes[0]
            if isinstance(target, str) and min(right - left, top - bottom) >= _SMALLEST_IMAGE:
                areas.setdefault(target, (number, bottom))
        for target, (number, bottom) in areas.items():
            if target not in with_text:
                self._add_image_link(number, target, bottom)

    def _add_image_link(self, annotation: int, target: str, bottom: float) -> None:
        """A link that covers no text goes to the end of the nearest line that is not below it."""
        if not self.lines:
            self.lines.append(Line("", self._number))
        above = [(box[1], index) for index, (_, box) in enumerate(self._places) if box[3] > bottom]
        line = self.lines[min(above, default=(0, 0))[1]]
        line.spans.append(Span(len(line.text), len(line.text), target, self._number, annotation))

    def add_unlinked_marks(self) -> None:
        """Treats raised numbers as a link to the foot of their page, where a footnote may have that number."""
        for line, (start, _) in zip(self.lines, self._places, strict=False):
            last: re.Match[str] | None = None
            for number in _NUMBER.finditer(line.text):
                at = start + number.start()
                goes_on = (
                    last and number.start() - last.end() <= 2 and self._size(at) == self._size(start + last.start())
                )
                last = number if goes_on or self._is_superscript(at) else None
                if last and not any(span.start <= number.start() < span.end for span in line.spans):
                    line.spans.append(Span(*number.span(), Position(self._number, 0), self._number, raised=True))

    def _line(self, start: int, text: str) -> Line:
        last = start + len(text) - 1
        size = median(self._size(self._visible(start + len(text) * part // 4)) for part in (1, 2, 3))
        label = _NOTE_LABEL.match(text)
        if label and self._size(start) < size * _SUPERSCRIPT_SCALE and not self._is_superscript(start):
            start, text = start + label.end(), text[label.end() :]
        else:
            label = None
        matrix = self._matrix(start)
        length = math.hypot(matrix.a, matrix.b) or 1
        cos, sin = matrix.a / length, matrix.b / length
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._handle, start, x, y)
        first_box, last_box = self._box(start), self._box(last)
        extent = _around((*first_box[::2], *last_box[::2]), (*first_box[1::2], *last_box[1::2]))
        self._places.append((start, extent))
        along = [corner_x * cos + corner_y * sin for corner_x in extent[::2] for corner_y in extent[1::2]]
        return Line(
            text.replace("\x02", "-"),
            self._number,
            left=min(along),
            right=max(along),
            baseline=y.value * cos - x.value * sin,
            size=size,
            fonts=(self._font(start), self._font(last)),
            label=label[1] if label else "",
        )

    def _spans(self, annotation: int, target: str | Position, box: Box) -> Iterator[tuple[int, Span]]:
        left, bottom, right, top = box
        for index, (start, extent) in enumerate(self._places):
            if extent[1] > top or extent[3] < bottom or extent[0] > right or extent[2] < left:
                continue
            line = self.lines[index]
            if index not in self._centres:
                boxes = map(self._box, range(start, start + len(line.text)))
                self._centres[index] = [((each[0] + each[2]) / 2, (each[1] + each[3]) / 2) for each in boxes]
            inside = [
                at
                for at, (x, y) in enumerate(self._centres[index])
                if left <= x <= right and bottom <= y <= top and not line.text[at].isspace()
            ]
            if inside:
                raised = self._is_raised(start + inside[0], line)
                yield index, Span(inside[0], inside[-1] + 1, target, self._number, annotation, raised)

    def _is_raised(self, index: int, line: Line) -> bool:
        return self._size(index) < line.size * _SUPERSCRIPT_SCALE

    def _is_superscript(self, index: int) -> bool:
        """Compares a character with the one before it, since PDFium may begin a new line there."""
        before = self._visible(index - 1) if index else index
        if self._size(index) >= (size := self._size(before)) * _SUPERSCRIPT_SCALE:
            return False
        own, other = self._box(index), self._box(before)
        return abs(own[0] - other[2]) < size and 0.1 * size < own[1] - other[1] < size

    def _visible(self, index: int) -> int:
        """PDFium makes up spaces, which have no font."""
        while self._text[index].isspace():
            index -= 1
        return index

    def _box(self, index: int) -> Box:
        rect = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    def _matrix(self, index: int) -> Any:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        return matrix

    def _size(self, index: int) -> float:
        matrix = self._matrix(index)
        size: float = abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
        # A bitmap font states no size.
        if not 2 < size < 1000:
            _, bottom, _, top = self._box(index)
            size = top - bottom
        return round(size, 1) if 1 < size < 1000 else 1

    def _font(self, index: int) -> bytes:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        return name.value
