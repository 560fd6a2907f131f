"""Groups a document's lines into sections, lists, tables and paragraphs, and passes over code and comments."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_NESTING
from link_harvest.page.sources.asciidoc.attributes import parse_list
from link_harvest.page.sources.asciidoc.ids import add_hint, add_id, add_section_id
from link_harvest.page.sources.asciidoc.inline import Inline, media_parts
from link_harvest.page.sources.asciidoc.masking import replaced
from link_harvest.page.sources.asciidoc.parts import MacroTarget, MediaKind, RawHtml, Scan, SourceLine
from link_harvest.page.sources.conversion import escaped
from link_harvest.patterns import lazy_pattern

# What a block holds: other blocks, prose, code, code in which macros work, HTML, or a comment.
Content = Literal["blocks", "prose", "code", "macros", "html", "comment"]

_DELIMITER = lazy_pattern(r"([-.=*_+/])\1{3,}+|--|[|!,:]={3,}+|```(?!`).*")
_BY_DELIMITER: dict[str, Content] = {"----": "code", "....": "code", "```": "code", "++++": "html", "////": "comment"}
_BY_STYLE: dict[str, Content] = {
    "source": "code", "listing": "code", "literal": "code", "stem": "code", "latexmath": "code", "asciimath": "code",
    "pass": "html", "comment": "comment", "verse": "prose", "normal": "prose",
}  # fmt: skip
_ENTRY = lazy_pattern(r":(!?\w[^:]*+):(?:[ \t]++(.*))?")
_ATTRIBUTE_LINE = lazy_pattern(r"\[(?:\[([^\s\[\],]*+)(?:, *+(.+))?\]|(|[\w.#%{,\"'].*))\]")
_TITLE = lazy_pattern(r"(={1,6}+|#{1,6}+)[ \t]++(.+)")
_ANCHOR_AFTER_TITLE = lazy_pattern(r" \[\[([^\s\[\],]++)(?:, *+([^\[\]]++))?\]\]$")
_BLOCK_TITLE = lazy_pattern(r"\.\.?[^ \t.]")
_MEDIA = lazy_pattern(r"(image|video|audio)::([^\s\[][^\[]*+)\[(.*)\]")
_ITEM = lazy_pattern(r"[ \t]*+(?:-|\*++|\.++|•|\d++\.|[a-zA-Z]\.|[IVXivx]++\)|<(?:\d++|\.)>)[ \t]++")
_TERM_END = lazy_pattern(r"(?<=[^:\s])(?::{2,4}+|;;)(?:$|[ \t]++)")
_CELL_STYLE = lazy_pattern(r"(?:(\d{0,3})(?:\.\d{1,3})?[*+])?[<^>]?(?:\.[<^>])?([adehlms])?")
_MAY_MATTER = lazy_pattern(r"[\[{]|<<|\+\+\+")
_UNDERLINES = "=-~^+"


@dataclass
class _Block:
    delimiter: str
    content: Content
    separator: str = ""  # of a table's cells
    columns: int = 0  # 0 until its first row has ended
    cells: int = 0


class Blocks:
    """Takes the lines one by one, since each may change the attributes on which the next depends."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._open: list[_Block] = []
        self._depths: dict[str, int] = {}  # of the open blocks, by delimiter
        self._tables: list[int] = []
        self._lines: list[SourceLine] = []  # of the paragraph that is being read
        self._content: Content = "prose"  # of that
        self._tag = "p"
        self._items: dict[str, str] = {}  # the attributes of the next block
        self._entry: list[str] = []  # an attribute's name, and the lines of its value so far
        self._in_header = self._in_list = self._awaits_description = False

    @property
    def content(self) -> Content:
        """What the next line would be part of."""
        if self._open and self._open[-1].content != "blocks":
            return self._open[-1].content
        return self._content if self._lines else self._styled("prose")

    def add(self, line: SourceLine) -> None:
        if line.text in self._depths:
            self.close(self._depths[line.text])
        elif not (self._tables and self._add_cells(line)):
            self._add_to_block(line)

    def close(self, depth: int = 0) -> None:
        """Ends the paragraph, and all blocks but the outer `depth`."""
        self._end_paragraph()
        while len(self._open) > depth:
            block = self._open.pop()
            del self._depths[block.delimiter]
            if block.separator:
                self._tables.pop()
                self._items = {}
                self._scan.parts.append("</table>")

    def skip_unknown(self) -> None:
        """Passes over text that is not at hand. It takes the attributes that wait for a block."""
        if not self._open or self._open[-1].content == "blocks":
            self._end_paragraph()
            self._use_attributes()

    def _add_to_block(self, line: SourceLine) -> None:
        text = line.text
        if self._open and self._open[-1].content != "blocks":
            self._content = self._open[-1].content
            self._lines.append(line)
        elif self._entry:
            self._continue_entry(text.lstrip())
        elif not text or text == "+":
            self._end_paragraph()
            self._in_header = False
        elif self._lines and self._tag == "verbatim":
            self._lines.append(line)
        elif text.startswith("//") and not text.startswith("///"):
            if "link-harvest" in text:  # a mark that silences links
                self._scan.parts.append(RawHtml(f"<!-- {escaped(text[2:])} -->", line))
        elif self._is_underline(text):
            self._heading(_UNDERLINES.index(text[0]) + 1, self._lines.pop())
        elif _DELIMITER.fullmatch(text):
            self._end_paragraph()
            self._open_block("```" if text[0] == "`" else text)
        elif text[-1] == "]" and (found := _ATTRIBUTE_LINE.fullmatch(text)):
            self._end_paragraph()
            self._read_attributes(found)
        elif self._lines and not (self._in_list and (self._item_start(text) or _MEDIA.fullmatch(text))):
            self._lines.append(line)
        else:
            self._end_paragraph()
            self._start(line)

    def _start(self, line: SourceLine) -> None:
        """Reads the first line of anything but a delimited block."""
        text, style = line.text, self._styled("blocks")
        may_be_title = not self._open or self._tables or self._items.get("style") in ("discrete", "float")
        if entry := _ENTRY.fullmatch(text):
            self._entry = [entry[1]]
            self._continue_entry(entry[2] or "")
        elif _BLOCK_TITLE.match(text):
            self._items["title"] = text[1:]
            self._write("p", [line._replace(text=text[1:])])
        elif may_be_title and style == "blocks" and (title := _TITLE.fullmatch(text)):
            self._heading(len(title[1]), line._replace(text=title[2].removesuffix(" " + title[1])))
        elif self._in_header:  # the author or the revision
            self._write("p", [line])
        elif media := _MEDIA.fullmatch(text):
            self._media(cast(MediaKind, media[1]), media[2], media[3], line)
        elif text.startswith("bibliography::"):  # an extension lists the works that are cited, each with an id
            self._scan.awaits_ids = True
        else:
            self._start_paragraph(line, style)

    def _start_paragraph(self, line: SourceLine, style: Content) -> None:
        text = line.text
        is_item = style == "blocks" and self._item_start(text)
        is_indented = text[0] in " \t" and not (is_item or self._awaits_description or self._tables)
        self._content = style if style != "blocks" else self._with_substitutions("code") if is_indented else "prose"
        self._tag = "verbatim" if self._items.get("style") in ("source", "listing", "literal") else "p"
        self._in_list, self._awaits_description = is_item or self._awaits_description, False
        if is_item and (marker := _ITEM.match(text)):
            self._tag, text = "li", text[marker.end() :]
        elif is_item and (end := _TERM_END.search(text)):
            self._tag, self._awaits_description = "li", end.end() == len(text)
            text = f"{text[: end.start()]}: {text[end.end() :]}"
        self._use_attributes()
        self._lines.append(line._replace(text=text))

    def _item_start(self, text: str) -> bool:
        return bool(_ITEM.match(text) or (("::" in text or ";;" in text) and _TERM_END.search(text)))

    def _end_paragraph(self) -> None:
        lines, self._lines = self._lines, []
        if not lines or self._content == "comment":
            return
        self._awaits_description &= len(lines) == 1
        text = "\n".join(line.text for line in lines)
        if (
            self._scan.is_outline
            and self._content != "html"
            and (self._content == "code" or not _MAY_MATTER.search(text))
        ):
            pass
        elif self._content == "code":
            self._scan.parts.append(f"<pre>{escaped(text)}</pre>")
        elif self._content == "html":
            self._scan.parts += [RawHtml(" " + self._scan.attributes.expand(line.text), line) for line in lines]
        else:
            self._write("li" if self._tag == "li" else "p", lines, is_typeset=self._content == "prose")
        self._tag = "p"

    def _write(self, tag: str, lines: list[SourceLine], *, is_typeset: bool = True) -> str:
        self._scan.parts.append(f"<{tag}>")
        shown = Inline(lines, self._scan, is_typeset=is_typeset).shown
        self._scan.parts.append(f"</{tag}>")
        return shown

    def _continue_entry(self, text: str) -> None:
        continues = text.endswith((" \\", " +"))
        self._entry.append(text[:-2] if continues else text)
        if not continues:
            self._scan.attributes.set(self._entry[0], " ".join(self._entry[1:]))
            self._entry = []

    def _read_attributes(self, found: re.Match[str]) -> None:
        expand = self._scan.attributes.expand
        if found[3] is None:
            items = {"id": expand(found[1]), "reftext": expand(found[2] or "")}
        else:
            items = parse_list(expand(found[3]))
            style, *marks = re.split("(?=[#.%])", items.get("1", ""))
            items["id"] = next((mark[1:] for mark in marks if mark[0] == "#"), items.get("id", ""))
            items["style"] = style or ("source" if items.get("1") == "" and "2" in items else "")
        self._items |= {name: value for name, value in items.items() if value}
        if name := items.get("id"):  # at once, as a branch that is off may end before its block
            self._scan.parts.append(add_id(self._scan, name, items.get("reftext", "")))

    def _use_attributes(self, *titles: str) -> dict[str, str]:
        items, self._items = self._items, {}
        if "id" in items:
            add_id(self._scan, items["id"], items.get("reftext", ""), items.get("title", ""), *titles)
        return items

    def _styled(self, default: Content) -> Content:
        return self._with_substitutions(_BY_STYLE.get(self._items.get("style", ""), default))

    def _with_substitutions(self, content: Content) -> Content:
        steps = {step.strip(" +") for step in self._items.get("subs", "").split(",")}
        if content == "code" and steps & {"macros", "normal"}:
            return "prose" if "normal" in steps else "macros"
        return "code" if content == "prose" and steps & {"none", "-macros", "verbatim"} else content

    def _is_underline(self, text: str) -> bool:
        if len(self._lines) != 1 or self._open or self._tag != "p" or self._in_list or text[0] not in _UNDERLINES:
            return False
        title = self._lines[0].text
        return abs(len(title) - len(text)) < 2 and not text.strip(text[0]) and any(map(str.isalnum, title))

    def _heading(self, level: int, line: SourceLine) -> None:
        scan, text = self._scan, line.text
        if anchor := _ANCHOR_AFTER_TITLE.search(text):
            text = text[: anchor.start()]
            self._items = {"id": scan.attributes.expand(anchor[1]), "reftext": anchor[2] or ""} | self._items
            scan.parts.append(add_id(scan, self._items["id"]))
        shown = self._write(f"h{level}", [line._replace(text=text)])
        titles = (shown, replaced(scan.attributes.expand(text)))
        is_first = level == 1 and scan.title is None and not scan.headings
        items = self._use_attributes(*titles)
        if "footnote:" in text or "icon:" in text or "<<" in text or "xref:" in text:
            add_hint(scan, re.sub(r"(?:footnote|icon|xref):[^\[\s]{0,200}+\[[^\[\]]*+\]|<<[^<>]*+>>", "{x}", text))
        if "id" not in items and not (is_first and scan.attributes.get("leveloffset") is None):
            scan.parts.append(add_section_id(scan, shown, items.get("reftext", ""), *titles))
        if not scan.attributes.is_off:
            scan.headings.append(shown)
            scan.title = shown if is_first else scan.title
        self._in_header, self._in_list, self._awaits_description = level == 1, False, False

    def _media(self, kind: MediaKind, written: str, listed: str, line: SourceLine) -> None:
        scan = self._scan
        own = parse_list(scan.attributes.expand(listed))
        items = {name: value for name, value in self._use_attributes().items() if name != "1"} | own
        if kind == "video" and {items.get("1"), items.get("poster")} & {"youtube", "vimeo", "wistia"}:
            return
        target = MacroTarget(kind, written, scan.attributes.expand(written), line, is_optional=scan.attributes.is_off)
        scan.parts += ["<p>", *media_parts(scan, kind, target, items), "</p>"]

    def _open_block(self, delimiter: str) -> None:
        if len(self._open) >= MAX_NESTING:
            raise PageTooLargeError("The AsciiDoc is nested too deeply.", "Close its blocks.")
        block = _Block(delimiter, self._with_substitutions(_BY_DELIMITER.get(delimiter[:4], "blocks")))
        if delimiter == "--" or (delimiter[0] == "+" and self._styled("html") == "code"):
            block.content = self._styled("blocks")
        items = {} if delimiter[0] == "/" else self._use_attributes()
        if delimiter[0] in "|!,:":
            is_csv = delimiter[0] == "," or items.get("format") == "csv"
            block.separator = items.get("separator", "," if is_csv else "!" if delimiter[0] == "!" else "|")[0]
            block.columns = _count_columns(items.get("cols", ""))
            self._tables.append(len(self._open))
            self._scan.parts.append("<table>")
        self._depths[delimiter] = len(self._open)
        self._open.append(block)
        self._in_list = self._awaits_description = False

    def _add_cells(self, line: SourceLine) -> bool:
        """Starts the cells that the line has, if any. A separator ends a cell, whatever is open in it."""
        if line.text.startswith("//") and not line.text.startswith("///"):
            return False
        for depth in (self._tables[0], self._tables[-1]):
            table = self._open[depth]
            if (
                table.separator in line.text
                and len(pieces := re.split(rf"(?<!\\){re.escape(table.separator)}", line.text)) > 1
            ):
                break
        else:
            return False
        table.columns = table.columns or table.cells
        if table.separator == ",":  # each line starts a cell too
            pieces = ["", *(piece.strip(' "') for piece in pieces)]
        for number, piece in enumerate(pieces):
            head, space, last = piece.rpartition(" ")
            ends_in_style = number < len(pieces) - 1 and (space or not number) and table.separator != ","
            style = _CELL_STYLE.fullmatch(last) if ends_in_style else None
            if text := (head if style else piece).strip():
                self._add_to_cell(line._replace(text=text), is_first=number > 0)
            if number < len(pieces) - 1:
                self._start_cell(depth, style)
        return True

    def _add_to_cell(self, line: SourceLine, *, is_first: bool) -> None:
        if is_first and self._items.pop("cell", "") != "a" and not _MEDIA.fullmatch(line.text):
            self._content = self._styled("prose")
            self._use_attributes()
            self._lines.append(line)
        else:
            self._add_to_block(line)

    def _start_cell(self, depth: int, style: re.Match[str] | None) -> None:
        self.close(depth + 1)
        table, letter = self._open[depth], (style and style[2]) or ""
        starts_row = table.cells % table.columns == 0 if table.columns else not table.cells
        self._scan.parts.append("<tr><td>" if starts_row else "<td>")
        table.cells += int((style and style[1]) or 1)
        self._items = {"style": "literal"} if letter == "l" else {"cell": letter}
        self._in_list = self._awaits_description = self._in_header = False


def _count_columns(columns: str) -> int:
    if re.fullmatch("[0-9]{1,3}", columns):
        return int(columns)
    repeats = (re.match(r" *([0-9]{1,3})\*", each) for each in re.split("[,;]", columns) if columns)
    return sum(int(each[1]) if each else 1 for each in repeats)
