"""Prepares a paragraph for the search for macros, in Asciidoctor's order: passthroughs, formatting, attributes."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import accumulate
from typing import NamedTuple

from link_harvest.page.sources.asciidoc.attributes import REFERENCE
from link_harvest.page.sources.asciidoc.parts import Scan, SourceLine
from link_harvest.patterns import lazy_pattern

# In the mask these stand for: formatting that opens and closes, text that is passed through, and syntax.
OPENS, CLOSES, LITERAL, SILENT = "\1", "\2", "\3", "\4"
CLOSING_BRACKET = lazy_pattern(r"(?<!\\)\]")

Cover = tuple[int, int, str]

_UNSHOWN = OPENS + CLOSES + SILENT
_DROP_UNSHOWN = dict.fromkeys(map(ord, _UNSHOWN))
_PASS_START = lazy_pattern(
    r"(?<!\\)(?:\+\+\+?|\$\$|\b(?:pass|stem|latexmath|asciimath):([a-z,-]{0,60}+)\[|(?<![\w;:+])\+(?=\S))"
)
_PASS_ENDS = {
    "+++": lazy_pattern(r"\+\+\+"),
    "++": lazy_pattern(r"\+\+"),
    "$$": lazy_pattern(r"\$\$"),
    "+": lazy_pattern(r"(?<=\S)\+(?!\w)"),
}
_ROLE = r"(?:(?<![\w\]])\[([\w .#%-]{1,100}+)\])?"
# Each stops at the next mark that could open another, so that a search is linear.
_FORMATTING = [
    (sign, lazy_pattern(pattern))
    for sign, mark in (("*", r"\*"), ("`", "`"), ("_", "_"), ("#", "#"))
    for pattern in (
        rf"{_ROLE}(?<!\\){mark}{mark}((?:[^{mark}]|{mark}(?!{mark}))++){mark}{mark}",
        rf"(?<![\w;:}}<>&\\]){_ROLE}{mark}(?=\S)((?:[^{mark}]|(?<=\w){mark}(?=\w))++)(?<=\S){mark}(?!\w)",
    )
] + [(sign, lazy_pattern(rf"{_ROLE}(?<!\\)\{sign}([^\s\[\]\{sign}]++)\{sign}")) for sign in "^~"]
_REPLACED = lazy_pattern(
    r"(?<!\\)(?:\((?:C|R|TM)\)|(?:^| )--(?: |$)|(?<=\w)--(?=\w)|\.\.\.|(?<=[^\W_])'(?=[^\W\d_])"
    r"|[-=]>|<[-=]|&#?\w{2,30};)"
)
_REPLACEMENTS = {
    "(C)": "©", "(R)": "®", "(TM)": "™", "--": "—", "...": "…", "'": "’", "->": "→", "=>": "⇒", "<-": "←", "<=": "⇐",
}  # fmt: skip


class Finder:
    """Finds the next match of a pattern. Asked from rising positions, it reads the text once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._known: dict[str, tuple[int, int]] = {}

    def next(self, pattern: re.Pattern[str], start: int) -> int:
        """Returns the text's length if there is none."""
        asked, found = self._known.get(pattern.pattern, (0, -1))
        if not asked <= start <= found:
            match = pattern.search(self._text, start)
            found = match.start() if match else len(self._text)
            self._known[pattern.pattern] = start, found
        return found


class _Value(NamedTuple):
    """An attribute's place in the text, and its reference's in the source."""

    start: int
    end: int
    source_start: int
    source_end: int


class MaskedText:
    """A text, and a mask of the same length in which what cannot be a macro is covered."""

    def __init__(self, lines: Sequence[SourceLine], scan: Scan) -> None:
        self.text = self.mask = "\n".join(line.text for line in lines)
        self.html: list[tuple[int, str]] = []  # what is passed through as HTML, with its place
        self.ids: list[str] = []  # of formatted text
        self._lines = lines
        self._line_starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._values: list[_Value] = []
        self.cover(self._passthroughs())
        for sign, pattern in _FORMATTING:
            if self.mask.count(sign) > 1:
                self.cover(self._formatting(pattern))
        self._source, self._source_mask = self.text, self.mask
        if "{" in self.mask:
            self._fill_in(scan)

    def cover(self, covers: Iterable[Cover]) -> None:
        """They are in order, and do not overlap."""
        pieces, kept = [], 0
        for start, end, sign in covers:
            pieces += [self.mask[kept:start], sign * (end - start)]
            kept = end
        self.mask = "".join([*pieces, self.mask[kept:]])

    def shown(self, start: int, end: int) -> str:
        """Returns the text that a reader sees."""
        return self._restored(replaced(self.mask[start:end]).translate(_DROP_UNSHOWN), start, end).replace("\\]", "]")

    def target(self, start: int, end: int, *, is_typeset: bool = False) -> str:
        """Returns a macro's target. Asciidoctor typesets that too, so that `a--b.adoc` names a file with a dash."""
        mask = self.mask[start:end]
        if is_typeset and OPENS not in mask and CLOSES not in mask:
            return self._restored(replaced(mask).replace(SILENT, ""), start, end)
        return _without_syntax(self.text[start:end], mask)

    def written(self, start: int, end: int) -> str:
        """Returns a target as the file has it, or as an attribute does that holds the whole macro."""
        value = self._value_before(start)
        if value and start < value.end and start > value.start:
            return self.target(start, end)
        last = self._value_before(end - 1)
        first, after = (
            self._in_source(start),
            last.source_end if last and end <= last.end else self._in_source(end - 1) + 1,
        )
        # A reference that became empty is still part of what was written.
        index = bisect_right(self._values, (start, start, -1, -1))
        if index < len(self._values) and self._values[index].start == start:
            first = self._values[index].source_start
        return _without_syntax(self._source[first:after], self._source_mask[first:after])

    def line(self, position: int) -> SourceLine:
        return self._lines[min(bisect_right(self._line_starts, self._in_source(position)), len(self._lines)) - 1]

    def _restored(self, text: str, start: int, end: int) -> str:
        if LITERAL not in text:
            return text
        signs = (sign for sign, mask in zip(self.text[start:end], self.mask[start:end], strict=True) if mask == LITERAL)
        return re.sub(LITERAL, lambda _: next(signs), text)

    def _value_before(self, position: int) -> _Value | None:
        index = bisect_right(self._values, (position + 1, -1, -1, -1))
        return self._values[index - 1] if index else None

    def _in_source(self, position: int) -> int:
        value = self._value_before(position)
        if value is None:
            return position
        return value.source_start if position < value.end else value.source_end + position - value.end

    def _passthroughs(self) -> Iterator[Cover]:
        text, position = self.text, 0
        finder = Finder(text)
        may_have_one = "+" in text or "$$" in text or ":" in text
        while may_have_one and (opening := _PASS_START.search(text, position)):
            is_macro, position = opening[1] is not None, opening.end()
            end = finder.next(CLOSING_BRACKET if is_macro else _PASS_ENDS[opening[0]], position + (opening[0] == "+"))
            if end >= len(text):
                continue
            steps = {step[:1] for step in (opening[1] or "").split(",")} - {""}
            is_html = opening[0] == "+++" or (opening[0].startswith("pass") and not steps & set("cmnv"))
            after = end + (1 if is_macro else len(opening[0]))
            yield opening.start(), position, SILENT
            if is_html and "<" in text[position:end]:
                self.html.append((position, text[position:end]))
                yield position, end, SILENT
            elif not steps & set("amn"):
                yield position, end, LITERAL
            yield end, after, SILENT
            position = after

    def _formatting(self, pattern: re.Pattern[str]) -> Iterator[Cover]:
        for found in pattern.finditer(self.mask):
            self.ids += re.findall(r"#([^.#% ]+)", found[1] or "")
            yield found.start(), found.start(2), OPENS
            yield found.end(2), found.end(), CLOSES

    def _fill_in(self, scan: Scan) -> None:
        texts, masks, kept, size = [], [], 0, 0
        for reference in REFERENCE.finditer(self.mask):
            if (value := scan.attributes.get(reference[1].lower())) is not None:
                scan.spend(len(value))
                start, end = reference.span()
                texts += [self.text[kept:start], value]
                masks += [self.mask[kept:start], value]
                size += start - kept + len(value)
                self._values.append(_Value(size - len(value), size, start, end))
                kept = end
        self.html = [(self._in_text(position), html) for position, html in self.html]
        self.text, self.mask = "".join([*texts, self.text[kept:]]), "".join([*masks, self.mask[kept:]])

    def _in_text(self, position: int) -> int:
        index = bisect_right(self._values, position, key=lambda value: value.source_end)
        return position + self._values[index - 1].end - self._values[index - 1].source_end if index else position


def replaced(text: str) -> str:
    """Sets dashes, apostrophes and signs as Asciidoctor does."""

    def sign(found: re.Match[str]) -> str:
        key = found[0].strip()
        return "\u2009—\u2009" if key != found[0] else _REPLACEMENTS.get(key) or unescape(key)

    return _REPLACED.sub(sign, text)


def _without_syntax(text: str, mask: str) -> str:
    return "".join(sign for sign, cover in zip(text, mask, strict=True) if cover != SILENT) if SILENT in mask else text
