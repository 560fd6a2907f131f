"""Scans a document: applies its conditionals and includes, and hands the lines that remain to the blocks."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from link_harvest.model.sources import IncludeRole
from link_harvest.page.markdown.front_matter import without_front_matter
from link_harvest.page.sources.asciidoc.attributes import parse_list
from link_harvest.page.sources.asciidoc.blocks import Blocks
from link_harvest.page.sources.asciidoc.parts import MacroTarget, Scan, SourceLine
from link_harvest.patterns import lazy_pattern

# Returns the number and the text of the file that an include names, or None to go on without it.
Load = Callable[[MacroTarget], tuple[int, str] | None]

_MAX_INCLUDE_DEPTH = 64  # as in Asciidoctor
_CONTROLS = dict.fromkeys(range(1, 5), "\ufffd")  # which the mask of a paragraph uses
_CONDITIONAL = lazy_pattern(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*+)\[(.*)\]")
_INCLUDE = lazy_pattern(r"include::([^\s\[][^\[]*+)\[(.*)\]")
_TAG = lazy_pattern(r"\b(tag|end)::([^\s\[]{1,200}+)\[\](?: |$)")


def scan_asciidoc(text: str, attributes: Mapping[str, str], load: Load | None = None) -> Scan:
    """Raises `PageTooLargeError` past the limits. With `load` it follows includes, and gives only an outline."""
    scanner = _Scanner(Scan(attributes, is_outline=load is not None), load)
    text, title = without_front_matter(text)
    scanner.read(0, text, {})
    scanner.finish()
    scanner.scan.title = scanner.scan.title or title
    return scanner.scan


class _Scanner:
    def __init__(self, scan: Scan, load: Load | None) -> None:
        self.scan = scan
        self._load = load
        self._main = self._blocks = Blocks(scan)
        self._files: list[int] = []
        self._depth = 0  # of open conditionals
        self._off_at: int | None = None  # the depth of the outermost one that is off

    def read(self, file: int, text: str, selection: Mapping[str, str]) -> None:
        self.scan.spend(len(text) + 100)
        self._files.append(file)
        texts = text.translate(_CONTROLS).removesuffix("\n").split("\n")
        for line in _selected(
            (SourceLine(each.rstrip(), number, file) for number, each in enumerate(texts, 1)), selection
        ):
            self.scan.attributes.file = file
            self._add(line)
        self._files.pop()

    def finish(self) -> None:
        self._switch(None)
        self._main.close()

    def _add(self, line: SourceLine) -> None:
        is_directive = "::" in line.text and line.text[-1] == "]" and self._blocks.content != "comment"
        if is_directive and (found := _CONDITIONAL.fullmatch(line.text)):
            self._conditional(found[1], found[2], found[3], line)
        elif is_directive and (found := _INCLUDE.fullmatch(line.text)):
            self._include(found[1], found[2], line)
        elif self._off_at is None or self._main.content in ("prose", "html"):
            self._blocks.add(line)

    def _conditional(self, directive: str, names: str, text: str, line: SourceLine) -> None:
        if directive == "endif":
            self._depth = max(self._depth - 1, 0)
            if self._depth == self._off_at:
                self._switch(None)
            return
        if self._off_at is None and not self.scan.attributes.holds(directive, names, text):
            self._switch(self._depth)
        self._depth += 1
        if text and directive != "ifeval":  # it is all on one line
            if not _CONDITIONAL.fullmatch(text):
                self._add(line._replace(text=text.rstrip()))
            self._conditional("endif", "", "", line)

    def _switch(self, off_at: int | None) -> None:
        """Another build may have a branch that is off. It is read apart, as it may leave a block open."""
        if self._blocks is not self._main:
            self._blocks.close()
        self._off_at, self._blocks = off_at, self._main if off_at is None else Blocks(self.scan)
        self.scan.attributes.switch(is_off=off_at is not None)

    def _include(self, written: str, listed: str, line: SourceLine) -> None:
        attributes = self.scan.attributes
        items = parse_list(attributes.expand(listed))
        is_code = not {"code", "macros"}.isdisjoint((self._main.content, self._blocks.content))
        is_part = bool(items.keys() & {"tag", "tags", "lines"})
        role: IncludeRole = "listing" if is_code else "excerpt" if is_part else "include"
        is_optional = attributes.is_off or "optional" in items.get("opts", items.get("options", ""))
        target = MacroTarget(role, written, attributes.expand(written), line, written, is_optional=is_optional)
        self.scan.parts.append(target)
        loaded = self._load and self._load(target)
        if loaded and loaded[0] not in self._files and len(self._files) < _MAX_INCLUDE_DEPTH:
            self.read(*loaded, items)
        elif not is_code:
            self._blocks.skip_unknown()


def _selected(lines: Iterable[SourceLine], items: Mapping[str, str]) -> Iterable[SourceLine]:
    """Applies an include's `lines` or `tags`."""
    if ranges := re.findall(r"(\d{1,9})(\.\.)?(\d{0,9})", items.get("lines", ""))[:100]:
        spans = [range(int(first), int(last or (10**9 if dots else first)) + 1) for first, dots, last in ranges]
        return (line for line in lines if any(line.number in span for span in spans))
    tags = re.split("[;,]", items.get("tags") or items.get("tag") or "")
    wanted = {tag.lstrip("!"): not tag.startswith("!") for tag in map(str.strip, tags) if tag}
    return _tagged(lines, wanted) if wanted else lines


def _tagged(lines: Iterable[SourceLine], wanted: dict[str, bool]) -> Iterator[SourceLine]:
    """`**` stands for all lines, and `*` for all tagged ones."""
    states = [wanted.get("**", not any(wanted.values()))]
    for line in lines:
        if not ("::" in line.text and (tag := _TAG.search(line.text))):
            yield from [line] * states[-1]
        elif tag[1] == "tag":
            states.append(wanted.get(tag[2], wanted.get("*", states[-1]) and (states[-1] or len(states) == 1)))
        elif len(states) > 1:
            states.pop()
