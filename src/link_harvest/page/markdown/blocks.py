"""Writes the blocks of a passage as HTML. Where the output needs no text, only those with a sign are written."""

import re
from bisect import bisect_left, bisect_right
from html import escape
from typing import Any

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_DIRECTIVE_NESTING, MAX_PAGE_BYTES
from link_harvest.page.markdown.definitions import IGNORE_MARK, normalized
from link_harvest.page.markdown.file import File
from link_harvest.page.markdown.generated import chunk_labels, declared_ids
from link_harvest.page.markdown.inline import STYLES, InlineWriter
from link_harvest.page.markdown.masks import ADMONITION, ITEM
from link_harvest.page.markdown.parsing import Event, Parsed
from link_harvest.page.markdown.spans import without_container_marks
from link_harvest.page.sources.conversion import escaped, link_html
from link_harvest.page.sources.passages import Passage
from link_harvest.patterns import lazy_pattern

_GENERATOR_SYNTAX = lazy_pattern(rb"[{<]|:::|\)=|\.md")

_CONTAINERS = {
    "BlockQuote": "blockquote",
    "Item": "li",
    "Table": "table",
    "TableRow": "tr",
    "DefinitionList": "dl",
    "DefinitionListDefinition": "dd",
}
_LEAVES = {"Paragraph": "p", "DefinitionListTitle": "dt"}
_OTHER_BLOCKS = {*_CONTAINERS, "List", "TableHead", "FootnoteDefinition"}
_MAX_INDENT = 200
_MAX_CONTAINERS = 120  # deeper ones get no element, to stay within the HTML parser's limit
_HOLDS_MARKDOWN = lazy_pattern(rb"""\smarkdown(?:=["']?(?:1|block)["']?)?(?:\s[^<>]*)?>\s*$""")


class BlockWriter:
    """Serves one passage: a file, or the body or title of a block in it."""

    def __init__(self, file: File, source: Passage, depth: int = 0) -> None:
        known = len(file.definitions)
        self._parsed = parsed = Parsed(source, file)
        file.is_stale |= depth > 0 and len(file.definitions) > known
        self._file, self._output, self._depth = file, file.output, depth
        self._source, self._data, self._events = parsed.source, parsed.source.data, parsed.events
        self._hidden = parsed.masks.blocks
        self._hidden_starts = sorted(self._hidden)
        self._inline = InlineWriter(file, parsed)
        self._ends = ["</div>"]  # the end tag of each open container
        self._follows_html = False  # then the next block is needed, since its tag may close an element
        self._floor = 0  # a block that starts before this has been written, or is open

    def write(self) -> None:
        output, signs, sign = self._output, self._parsed.signs, -1
        passed = floor = 0  # the events between these belong to a block that is left out
        for event, place in self._events:
            if place["end"] <= passed and place["start"] >= floor:
                continue
            following: Event | None = event, place
            while following:
                floor, start, end = self._floor, following[1]["start"], following[1]["end"]
                if sign < floor and (sign := signs.find(b"[", floor)) < 0:
                    sign = len(signs)
                is_needed = end > sign or start < floor or output.needs_all_text or self._follows_html
                if not is_needed and _starts_block(following[0]):
                    passed = end
                    break
                following = self._block(following[0], start, end)

    def _block(self, event: Any, start: int, end: int) -> Event | None:
        """Writes what an event begins. Returns the next event, if it had to be read."""
        self._follows_html = False
        if "End" in event:
            self._output.parts.append(self._ends.pop())
            return None
        if self._output.needs_all_text:
            self._go_to(start)
        if event == "Rule":
            self._output.parts.append("<hr>")
            return None
        name = type(event) is dict and event.get("Start")
        detail: Any = None
        if type(name) is dict:
            name, detail = name.copy().popitem()
        if name in _LEAVES:
            self._text(_LEAVES[name], next(self._events), end)
        elif name == "Heading":
            self._heading(detail["level"].lower(), start, end)
        elif name == "CodeBlock":
            self._code(detail, start)
        elif name == "HtmlBlock":
            self._html(start, end)
        elif name == "TableCell":
            self._text("td" if self._ends[-1] == "</tr>" else "th", next(self._events), end)
        elif name in _OTHER_BLOCKS:
            self._open(name, detail, start)
            self._floor = max(self._floor, start + 1)
            return None
        else:  # a tight list's items have no paragraphs
            following = self._text(
                "p" if self._ends[-1] == "</div>" else "", (event, {"start": start, "end": end}), None
            )
            self._floor = max(self._floor, self._inline.end)
            return following
        self._floor = end
        return None

    def _open(self, name: str, detail: Any, start: int) -> None:
        if len(self._ends) > _MAX_CONTAINERS:
            tags = " ", " "
        elif name == "TableHead":
            tags = "<thead><tr>", "</tr></thead>"
        elif name == "FootnoteDefinition":
            tags = f'<div data-footnote="{escaped(detail)}">', "</div>"
        elif self._hidden and name in ("List", "Item") and (marker := self._admonition_at(start)) is not None:
            tags = ("", "") if name == "List" else ("<div>", "</div>")
            if name == "Item":
                self._title(marker)
        else:
            tag = _CONTAINERS.get(name) or ("ul" if detail is None else "ol")
            tags = f'<ol start="{detail}">' if tag == "ol" and detail != 1 else f"<{tag}>", f"</{tag}>"
        self._output.parts.append(tags[0])
        self._ends.append(tags[1])

    def _past_marks(self, offset: int) -> int:
        head = self._data[offset : offset + _MAX_INDENT]
        return offset + len(head) - len(head.lstrip(b" \t\n>"))

    def _admonition_at(self, start: int) -> int | None:
        offset = self._past_marks(start)
        return offset if self._hidden.get(offset, ("",))[0] == "admonition" else None

    def _title(self, start: int) -> None:
        marker = re.compile(ADMONITION).match(self._data, start, self._hidden[start][1])
        if marker and marker.lastindex:
            self._phrase(*marker.span(marker.lastindex))

    def _skip(self) -> None:
        """Passes the rest of a block that holds only text."""
        for event, _ in self._events:
            if "End" in event:
                return

    def _go_to(self, offset: int) -> None:
        self._output.go_to(self._file.cursor.line(self._source.origin(offset)))

    def _text(self, tag: str, first: Event, limit: int | None) -> Event:
        """Writes a block of text, and returns the event after that."""
        output, inline, start = self._output, self._inline, first[1]["start"]
        words = inline.words = [] if tag[:1] == "h" or tag == "dt" else None
        opening = len(output.parts)
        output.parts.append(tag and f"<{tag}>")
        following = inline.write(first, limit)
        output.parts.append(tag and f"</{tag}>")
        if self._hidden:
            self._note_false_masks(start, inline.end)
        source = ""
        if words is not None or _GENERATOR_SYNTAX.search(self._data, start, inline.end):
            start -= self._data[start - 1 : start] == b"\\"
            source = without_container_marks(self._data[start : inline.end].decode(errors="ignore"))
            self._file.prose.append(source)
            self._file.declared_ids += declared_ids(source)
        if words is not None and (tag != "dt" or self._data.find(b"\n", start, inline.end) < 0):
            output.parts[opening] = output.start_tag(tag, source, "".join(words))
        return following

    def _note_false_masks(self, start: int, end: int) -> None:
        """A line that looks like a block may only continue a paragraph. Then its mask hides that text's links."""
        starts = self._hidden_starts
        for offset in starts[bisect_right(starts, start) : bisect_left(starts, end)]:
            self._file.false_masks.add(self._source.origin(offset))
            self._file.is_stale = True

    def _heading(self, tag: str, start: int, end: int) -> None:
        """A heading may be the mask of another block."""
        first = next(self._events)
        if not self._hidden:
            self._text(tag, first, end)
            return
        kind, end = self._hidden.get(start, (None, end))
        if kind == "tags":  # with no element around them, which would end those that they open
            first[1]["start"] = start
            self._text("", first, self._parsed.masks.line_end(end))
        elif kind == "math":
            self._verbatim(re.sub(r"\A\$\$|\$\$[^$]*\Z", "", self._data[start:end].decode()), start)
        elif kind == "module":
            self._file.prose.append(self._data[start:end].decode())
        elif kind == "directive":
            from link_harvest.page.markdown.myst import colon_fence_lines

            lines = colon_fence_lines(self._parsed.masks, start)
            self._directive(start, self._source.joined(line[:2] for line in lines if not line[2]))
        elif kind is None and self._hidden.get(start - len(ITEM), ("",))[0] != "admonition":
            self._text(tag, first, end)

    def _code(self, fence: Any, start: int) -> None:
        is_chunk = type(fence) is dict and fence["Fenced"].startswith("{")
        is_prose = fence == "Indented" and "mdx" in self._file.dialect.extensions
        if (
            "admonish" in self._file.dialect.extensions
            and type(fence) is dict
            and fence["Fenced"].startswith("admonish")
        ):
            is_prose = True
            self._file.declared_ids += re.findall(r'\bid *= *"([^"]+)', fence["Fenced"])
        if not (is_chunk or is_prose or self._output.needs_all_text):
            self._output.parts.append("<pre></pre>")
            self._skip()
            return
        body = self._source.joined(self._read_lines())
        if is_prose:
            self._nested(body)
        elif not (is_chunk and "directives" in self._file.dialect.extensions and self._directive(start, body)):
            self._verbatim(body.data.decode(), start, is_chunk=is_chunk)

    def _read_lines(self) -> list[tuple[int, bytes]]:
        """Returns the lines of code or HTML, each with its offset, without masks and the marks of containers."""
        lines = []
        for event, place in self._events:
            if "End" in event:
                break
            text, end = next(iter(event.values())).encode(), place["end"]
            if self._parsed.masked[place["start"] : end] == text:
                lines.append((place["start"], self._data[place["start"] : end]))
                continue
            starts = _line_ends(self._parsed.masked, place["start"], end)
            for line, line_end in zip(text.splitlines(keepends=True), starts, strict=False):
                offset = line_end - len(line)
                is_source = self._parsed.masked[offset:line_end] == line  # a tab may have become spaces
                lines.append((offset, self._data[offset:line_end] if is_source else line))
        return lines

    def _verbatim(self, code: str, start: int, *, is_chunk: bool = False) -> None:
        if is_chunk:
            self._file.declared_ids += chunk_labels(code)
        self._go_to(start)
        self._output.write(f"<pre><code>{escape(code, False)}</code></pre>")

    def _html(self, start: int, end: int) -> None:
        lines, inner = self._read_lines(), list[tuple[int, bytes]]()
        if "markdown-in-html" in self._file.dialect.extensions:
            opening = next((at for at, (_, line) in enumerate(lines, 1) if _HOLDS_MARKDOWN.search(line)), len(lines))
            lines, inner = lines[:opening], _dedented(lines[opening:])
            end = inner[0][0] if inner else end
        html = b"".join(line for _, line in lines).decode()
        self._file.prose.append(html)
        self._go_to(start)
        self._inline.html_block(html, start, end)
        self._follows_html = True
        self._output.name_raw_headings(html)
        if IGNORE_MARK in html and (label := self._parsed.label_defined_on(end)):
            self._file.definitions.ignored.add(normalized(label))
            self._file.is_stale = True
        if inner:
            self._nested(self._source.joined(inner))

    def _directive(self, start: int, body: Passage) -> bool:
        """Returns False if the fence is no directive."""
        from link_harvest.page.markdown.myst import read_directive

        file, end = self._file, self._parsed.masks.line_end(start)
        directive = read_directive(self._data[start:end], body.data, is_sphinx=file.dialect.generator == "sphinx")
        if not directive:
            return False
        file.declared_ids.append(directive.label)
        file.awaits_content |= directive.adds_content
        if directive.content == "code":
            self._verbatim(body.data.decode(), start, is_chunk=True)
            return True
        if directive.argument_start is not None:
            self._phrase(start + directive.argument_start, end)
        offset, line = start, 0
        for link in directive.links:
            for _ in range(line, link.line):
                offset = self._parsed.masks.line_end(offset) + 1
            line = link.line
            offset = self._past_marks(offset)
            self._go_to(offset)
            attributes = self._inline.place(offset, link.href)
            self._output.write(
                f"<p>{link_html(link.href, link.text, is_image=link.is_image, attributes=attributes)}</p>"
            )
        if directive.content != "toctree":
            prose = b"".join(body.data.split(b"\n", directive.skipped)[directive.skipped :])
            self._output.parts.append("<div>")
            self._nested(body.joined([(len(body.data) - len(prose), prose)]))
            self._output.parts.append("</div>")
        return True

    def _phrase(self, start: int, end: int) -> None:
        """Writes a title as a paragraph, even if it begins like another block."""
        is_needed = self._output.needs_all_text or self._parsed.signs.find(b"[", start, end) >= 0
        if is_needed and (text := self._data[start:end].rstrip()):
            writer = self._writer_for(self._source.joined([(start, b"# "), (start, text), (end, b" #")]))
            _, place = next(writer._events)
            writer._text("p", next(writer._events), place["end"] - 2)

    def _nested(self, source: Passage) -> None:
        self._writer_for(source).write()

    def _writer_for(self, source: Passage) -> "BlockWriter":
        self._file.nested_bytes += len(source.data)
        if self._depth == MAX_DIRECTIVE_NESTING or self._file.nested_bytes > MAX_PAGE_BYTES:
            raise PageTooLargeError("The Markdown nests its directives too deeply.", "Close each one's fence.")
        return BlockWriter(self._file, source, self._depth + 1)


def _starts_block(event: Any) -> bool:
    tag = type(event) is dict and event.get("Start")
    return bool(tag) and (type(tag) is dict or tag not in STYLES)  # a link or an image has a sign


def _dedented(lines: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    """Takes the first line's indent from each."""
    indents = [len(line) - len(line.lstrip(b" \t")) for _, line in lines]
    cuts = (min(indent, indents[0]) for indent in indents)
    return [(offset + cut, line[cut:]) for (offset, line), cut in zip(lines, cuts, strict=True)]


def _line_ends(data: bytes, start: int, end: int) -> list[int]:
    return [*(found.end() for found in re.compile(rb"\n").finditer(data, start, end)), end]
