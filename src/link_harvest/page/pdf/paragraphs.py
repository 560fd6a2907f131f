"""Groups a PDF's lines into paragraphs, across columns and pages, and sets running headers and footers aside.

Lines are taken in the order in which they are drawn. Typesetters and browsers draw one column after the other.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from link_harvest.page.bare_urls import find_urls
from link_harvest.page.pdf.lines import UNSPACED_SCRIPT, Line, PdfPage, PdfText, Span, leaves_no_room
from link_harvest.page.pdf.text_urls import continues_url
from link_harvest.patterns import lazy_pattern

Role = Literal["text", "heading", "header", "footer"]
Key = TypeVar("Key")

_BULLET = lazy_pattern(r"[•◦▪▫‣●○■\uf0b7\x88] ?|[–*] ")
_NUMBERED = lazy_pattern(r"\[\w{1,10}\] [A-Z]|\d{1,3}[.)] ")
_PAGE_NUMBER = lazy_pattern(r"^(?:\d+|[ivxlc]+)(?: ?/ ?\d+| of \d+)?(?: |$)| \d+(?: ?/ ?\d+| of \d+)?$")
_WORD = lazy_pattern(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SENTENCE_END = lazy_pattern(r"[.!?:。！？][\"”’)\[\]\d]{0,20}$")
_SAME_SIZE = 0.1  # the share by which sizes may differ within a paragraph
_HEADING_SCALE = 1.12
_BOLD_HEADING_SCALE = 1.08  # in a font of its own
_LONGEST_HEADING = 200
_PARAGRAPH_GAP = 1.22  # times the usual distance between lines
_STRETCHED_GAP = 1.5  # the same, in the middle of a sentence
_LONGEST_MARK = 8  # characters
_NARROWEST_COLUMN = 25  # characters
_MOST_INTERRUPTIONS = 12  # footnotes and captions between the two parts of a paragraph
_LONGEST_URL = 2000
_LONGEST_ROW = 2000


class Paragraph(msgspec.Struct, eq=False):
    """Consecutive lines of a PDF, joined into one text."""

    first: Line
    last: Line
    role: Role = "text"
    text: str = ""
    spans: list[Span] = []
    is_open: bool = False  # its last line fills the column
    page_breaks: list[int] = []  # the offsets in `text` at which another page begins

    def page_at(self, offset: int) -> int:
        return self.first.page + bisect_right(self.page_breaks, offset)


def paragraphs_of(pdf: PdfText) -> list[Paragraph]:
    """Returns the paragraphs in reading order, then the running headers and footers."""
    margins = _running_lines(pdf.pages)
    flow = _Flow(_rows(line for page in pdf.pages for line in page.lines if line not in margins), pdf.producer)
    paragraphs = flow.paragraphs()
    for line, role in margins.items():
        flow.drop_spilled_links(line.spans)
        paragraphs.append(Paragraph(line, line, role, line.text, line.spans))
    for paragraph in paragraphs:
        paragraph.spans = _merged(paragraph)
    return paragraphs


def _running_lines(pages: list[PdfPage]) -> dict[Line, Role]:
    """Finds the lines that stand apart at the top or bottom of a page, and repeat or are at its very edge."""
    candidates: list[tuple[Line, Role, float, tuple[str, int]]] = []
    for page in pages:
        edges: dict[Role, float] = {"header": page.top, "footer": page.bottom}
        for role, edge in edges.items():
            lines = sorted(page.lines, key=lambda line: abs(line.baseline - edge))
            row = [line for line in lines if abs(line.baseline - lines[0].baseline) < 1]
            if len(row) < len(lines) and abs(lines[len(row)].baseline - row[0].baseline) > 1.7 * row[0].size:
                inset = abs(row[0].baseline - edge) / (page.top - page.bottom or 1)
                candidates += [(line, role, inset, (_PAGE_NUMBER.sub("", line.text), int(inset * 100))) for line in row]
    repeats = Counter(key for *_, key in candidates)
    return {
        line: role
        for line, role, inset, key in candidates
        if not line.label and (not key[0] or inset < 0.035 or (inset < 0.15 and repeats[key] > 1))
    }


def _commonest(weighted: Iterable[tuple[Key, int]], default: Key) -> Key:
    counts: Counter[Key] = Counter()
    for key, weight in weighted:
        counts[key] += weight
    return counts.most_common(1)[0][0] if counts else default


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= _SAME_SIZE * max(one.size, other.size)


def _rows(pieces: Iterable[Line]) -> list[Line]:
    """Joins the pieces of each line. PDFium ends one at a superscript."""
    rows: list[Line] = []
    for piece in pieces:
        row = rows[-1] if rows else piece
        is_level = row.page == piece.page and abs(row.baseline - piece.baseline) < 0.6 * max(row.size, piece.size)
        if not is_level or piece.left <= row.left or piece.label or len(row.text) > _LONGEST_ROW:
            rows.append(piece)
            continue
        text = row.text + " " * (piece.left - row.right > piece.size / 8)
        spans = [*row.spans, *_moved(piece.spans, len(text))]
        main = max(row, piece, key=lambda each: (len(each.text) > _LONGEST_MARK, each.size))
        rows[-1] = replace(
            row, text=text + piece.text, right=piece.right, baseline=main.baseline, size=main.size,
            fonts=(row.fonts[0], piece.fonts[1]), spans=spans,
        )  # fmt: skip
    return rows


def _moved(spans: list[Span], offset: int) -> list[Span]:
    return [replace(span, start=span.start + offset, end=span.end + offset) for span in spans]


def _shared_link(above: Line, below: Line) -> str | None:
    at_line_end = {span.target for span in above.spans if span.start < span.end == len(above.text)}
    targets = (span.target for span in below.spans if span.start == 0 and span.target in at_line_end)
    return next((target for target in targets if isinstance(target, str)), None)


def _in_one_annotation(above: Line, below: Line) -> bool:
    """A link on a whole card covers lines that would otherwise be apart."""
    if not _shared_link(above, below) or above.page != below.page:
        return False
    return not {span.annotation for span in above.spans}.isdisjoint(span.annotation for span in below.spans)


def _hangs(first: Line, below: Line) -> bool:
    """Tells whether a line stands under the text of a numbered entry, to the right of its number."""
    return 0.5 * below.size < below.left - first.left < 4 * below.size and bool(_NUMBERED.match(first.text))


class _Flow:
    """Joins lines, by what is usual in their document."""

    def __init__(self, lines: list[Line], producer: str) -> None:
        self._lines = lines
        self._size = _commonest(((line.size, len(line.text)) for line in lines), 1)
        self._font = _commonest(((font, len(line.text)) for line in lines for font in line.fonts), b"")
        self._width = _commonest(((round(line.right - line.left, -1), len(line.text)) for line in lines), 0)
        # Only a wrapped line shows the distance within a paragraph.
        wrapped = [(a, b) for a, b in pairwise(lines) if b.text[:1].islower() and not _SENTENCE_END.search(a.text)]
        steps = (round((a.baseline - b.baseline) / a.size, 1) for a, b in wrapped)
        self._leading = _commonest(((step, 1) for step in steps if 0.8 < step < 3), 1.3)
        self._words = {word for line in lines for word in _WORD.findall(line.text.lower())}
        self._hyphenates = "TeX" in producer or any(
            "".join(_word_halves(a.text, b.text)) in self._words for a, b in wrapped if a.text.endswith("-")
        )
        self._spilled: set[tuple[int, object]] = set()

    def paragraphs(self) -> list[Paragraph]:
        found: list[Paragraph] = []
        for block in self._blocks():
            edge = sorted(line.right for line in block)[len(block) * 4 // 5]  # a long URL may stick out of its column
            for index, lines in enumerate(self._split(block, edge)):
                paragraph = None if index else self._interrupted(found, lines[0])
                if paragraph is None:
                    paragraph = Paragraph(lines[0], lines[0])
                    found.append(paragraph)
                self._extend(paragraph, lines, edge)
                paragraph.is_open = len(lines) > 1 and lines[-1].right > edge - 3 * lines[-1].size
        for paragraph in found:
            scale = _HEADING_SCALE if self._font in paragraph.first.fonts else _BOLD_HEADING_SCALE
            if paragraph.first.size > self._size * scale and len(paragraph.text) < _LONGEST_HEADING:
                paragraph.role = "heading"
        return found

    def drop_spilled_links(self, spans: list[Span]) -> None:
        """pdfTeX puts a link that crosses a page or a column on the footnotes and page numbers in between too."""
        spans[:] = [span for span in spans if (span.page, span.target) not in self._spilled]

    def _blocks(self) -> Iterator[list[Line]]:
        """Yields each stack of lines of one size that has no gap."""
        block: list[Line] = []
        for line in self._lines:
            if block and not self._is_stacked(block[-1], line):
                yield block
                block = []
            block.append(line)
        if block:
            yield block

    def _is_stacked(self, above: Line, below: Line) -> bool:
        if below.label or above.page != below.page:
            return False
        step = above.baseline - below.baseline
        if _in_one_annotation(above, below) or (0 < step < 2 * above.size and _shared_link(above, below)):
            return True
        # A superscript or an inline formula pushes a line down, even in the middle of a sentence.
        is_wrapped = below.text[:1].islower() or above.right - above.left > 0.8 * self._width
        gap = _STRETCHED_GAP if is_wrapped and not _SENTENCE_END.search(above.text) else _PARAGRAPH_GAP
        return _same_size(above, below) and 0 < step < above.size * self._leading * gap

    def _split(self, block: list[Line], edge: float) -> Iterator[list[Line]]:
        """Cuts a block into paragraphs, at bullets, indents and short lines."""
        left = min(line.left for line in block)
        is_list = edge - left < 0.7 * self._width and all(
            line.text[:1].isupper() or line.text[:1].isdigit() for line in block
        )
        lines = block[:1]
        for above, below in pairwise(block):
            is_unfinished = below.text[:1].islower() and not _SENTENCE_END.search(above.text)
            if _in_one_annotation(above, below) or self._separator(above.text, above, below, edge) != " ":
                breaks = False
            elif _BULLET.match(below.text) or (_NUMBERED.match(below.text) and _NUMBERED.match(lines[0].text)):
                breaks = True
            elif (
                is_unfinished
                or _hangs(lines[0], below)
                or (_shared_link(above, below) and leaves_no_room(above, below, edge))
            ):
                breaks = False
            else:
                is_narrow = len(above.text) + len(below.text) < 2 * _NARROWEST_COLUMN and len(lines) == 1
                is_shifted = len(lines) > 1 and abs(below.left - above.left) > above.size / 2
                breaks = is_list or is_narrow or is_shifted or not leaves_no_room(above, below, edge)
            if breaks:
                yield lines
                lines = []
            lines.append(below)
        yield lines

    def _interrupted(self, earlier: list[Paragraph], line: Line) -> Paragraph | None:
        """Returns the paragraph that `line` goes on with, if it stands at the top of the next column or page."""
        recent = earlier[-_MOST_INTERRUPTIONS:]
        paragraph = next((each for each in reversed(recent) if _same_size(each.last, line)), None)
        if paragraph is None or line.label or _BULLET.match(line.text):
            return None
        above, between = paragraph.last, recent[recent.index(paragraph) + 1 :]
        is_next_column = line.page == above.page and line.baseline > above.baseline and line.left > above.right
        if not (is_next_column or line.page == above.page + 1) or any(each.last.size > line.size for each in between):
            return None
        if target := _shared_link(above, line):
            self._spilled |= {(above.page, target), (line.page, target)}
            for each in between:
                self.drop_spilled_links(each.spans)
            return paragraph
        is_unfinished = not _SENTENCE_END.search(above.text) and (paragraph.is_open or line.text[:1].islower())
        return paragraph if is_unfinished or self._separator(above.text, above, line, above.right) == "" else None

    def _extend(self, paragraph: Paragraph, lines: list[Line], edge: float) -> None:
        parts, length = [paragraph.text], len(paragraph.text)
        tail = paragraph.text[-_LONGEST_URL:]
        for line in lines:
            above, text = paragraph.last, line.text
            if above is line:
                bullet = _BULLET.match(text)
                skipped = bullet.end() if bullet and not any(span.start == 0 for span in line.spans) else 0
                text, start = text[skipped:], -skipped
            else:
                separator = self._separator(tail, above, line, edge if line is not lines[0] else above.right)
                if separator is None:
                    parts[-1], tail, length = parts[-1][:-1], tail[:-1], length - 1
                text, start = (separator or "") + text, length + len(separator or "")
            if line.page != above.page:
                paragraph.page_breaks.append(start)
            paragraph.spans += _moved(line.spans, start)
            parts.append(text)
            length, tail, paragraph.last = length + len(text), (tail + text)[-_LONGEST_URL:], line
        paragraph.text = "".join(parts)

    def _separator(self, text: str, above: Line, below: Line, edge: float) -> str | None:
        """Returns what goes between two lines, of which the first ends `text`. None drops that one's hyphen."""
        word = text.rpartition(" ")[2]
        if continues_url(word, above, below, self._font, edge):
            return ""
        if word.endswith("-") and word[-2:-1].isalnum():
            first, second = _word_halves(word, below.text)
            is_compound = "-" in first or not below.text[:1].islower() or f"{first}-{second}" in self._words
            return None if first and not is_compound and (self._hyphenates or first + second in self._words) else ""
        is_unspaced = UNSPACED_SCRIPT.match(word[-1:] + below.text[:1]) and leaves_no_room(above, below, edge)
        return "" if is_unspaced else " "


def _word_halves(above: str, below: str) -> tuple[str, str]:
    """Returns the words on both sides of a hyphen at a line's end, in lower case."""
    before, after = _WORD.findall(above[-100:].lower()), _WORD.match(below.lower())
    return before[-1] if before and above[-2:-1].isalpha() else "", after[0] if after else ""


def _merged(paragraph: Paragraph) -> list[Span]:
    """Returns a paragraph's links in order: its annotations, with their pieces joined, and its text's other URLs."""
    text = paragraph.text
    links: list[Span] = []
    for span in sorted(paragraph.spans, key=lambda span: span.start):
        if links and links[-1].target == span.target and not text[links[-1].end : span.start].strip():
            links[-1].end = max(links[-1].end, span.end)
        else:
            links.append(span)
    # What an annotation covers is blanked, so that it is neither a second link nor the end of a URL before it.
    uncovered = list(text)
    for link in links:
        uncovered[link.start : link.end] = " " * len(text[link.start : link.end])
    for start, end, url in find_urls("".join(uncovered)):
        links.append(Span(start, end, url, paragraph.page_at(start)))
    return sorted(links, key=lambda span: span.start)
