"""Recognises the footnote marks that are links, and finds the links in the notes that they lead to."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Document, Element

from link_harvest.page.context.sentences import stop_before
from link_harvest.page.layout.boxes import HEADINGS, Layout, TextRun
from link_harvest.page.layout.builder import BLOCKS
from link_harvest.page.text import collapse_all
from link_harvest.patterns import lazy_pattern

# These patterns are compiled on first use, since most pages have no footnotes.
_BRACKETED = r"\[[^\[\]]{1,30}\]|\(\w{1,3}\)"
_IN_PARENTHESES = r"\([^()]+\)"
_SIGN = r"\d{1,3}[a-z]?(?:[,–-] ?\d{1,3})*|[*†‡⁰¹²³⁴-⁹]{1,3}"
_AUTHOR_AND_YEAR = r"\D*+(?:1[6-9]|20)\d\d[a-z]?\)?"
_BETWEEN_MARKS = lazy_pattern(r"[ ,;–-]{0,3}([(\[（][^.()\[\]]{0,16})?")
_AFTER_MARKS = lazy_pattern(r"\.?(?: |\Z)|(?=[A-Z][a-z])|(?![\0-\xff])")  # CJK text has no spaces
DECLARED_MARK = (
    "a:is(sup *, :has(> sup:only-child), [role=doc-noteref], [role=doc-biblioref], [class*=footnote-ref], .citation *,"
    " [rel=footnote])"
)
_OPENS_ITEM = "li > :first-child, li > :is(span, a):first-child + *, li > :only-child > :first-child"
_NUMBER_ONLY = lazy_pattern(r"\W*+\d{1,3}\W*+")
_MAX_MARK_CHARS = 90
_MAX_NUMBERING = 5  # characters before a stop that ends no sentence: "IV."
_MAX_TITLE_CHARS = 300
_MAX_MARKS = 12  # after one stop
_MAX_LABEL_CHARS = 30
_NEVER_NOTES = HEADINGS | {"html", "body", "main", "article", "nav", "figure", "figcaption", "caption", "pre"}


class NoteReference(NamedTuple):
    """A footnote mark, and the links in the note that it leads to."""

    mark: Element
    links: list[Element] | None  # None if there is no such note


def marks_after_stops(layout: Layout, run: TextRun) -> dict[int, int]:
    """Finds the stops that linked marks follow: `rose.3 Then`, `rose. (source) Then`. See `sentence_starts`."""
    last = layout.refs[run.stop_ref - 1] if run.stop_ref - run.first_ref > 1 else None
    ends_in_mark = last and last.end >= run.end and stop_before(layout.text, run.start, last.start)
    found = list(links_after_stops(layout, run, any_link=True)) if ends_in_mark else []
    if len(found) < 2:  # one is as likely to be "Read more"
        found = list(links_after_stops(layout, run, any_link=False))
    return {stop[0]: following for stop, _, following in found}


def links_after_stops(layout: Layout, run: TextRun, *, any_link: bool) -> Iterator[tuple[tuple[int, int], int, int]]:
    """Yields the range of each stop that marks follow, where they end, and where the next sentence begins.

    With `any_link`, a link is a mark whatever its text, unless a sentence goes on after it.
    """
    for index in range(run.first_ref, run.stop_ref):
        stop = stop_before(layout.text, run.start, layout.refs[index].start)
        if stop and (
            end := _end_of_marks(layout, run, index, stop[1], any_link and stop[0] - run.start > _MAX_NUMBERING)
        ):
            after = _AFTER_MARKS.match(layout.text, end, run.end)
            if after and not layout.text[after.end() : min(after.end() + 1, run.end)].islower():
                yield stop, end, after.end()


def _end_of_marks(layout: Layout, run: TextRun, first: int, at: int, any_link: bool) -> int | None:
    text, end, in_brackets = layout.text, None, False
    for link in layout.refs[first : min(first + _MAX_MARKS, run.stop_ref)]:
        gap = _BETWEEN_MARKS.fullmatch(text, at, link.start)
        if not gap or link.end > run.end or link.end - link.start > _MAX_TITLE_CHARS:
            break
        in_brackets = in_brackets or bool(gap[1])
        words = layout.text_of(link)
        # Else a number may open the next sentence.
        is_attached = not gap[0].startswith(" ") or end is not None or len(words) < 3
        reads_as_mark = re.fullmatch(f"{_BRACKETED}|{_IN_PARENTHESES}", words) or (
            is_attached and re.fullmatch(_SIGN, words)
        )
        is_title = any_link and not words.endswith((".", "!", "?"))  # else it may be a linked sentence
        if not (in_brackets or reads_as_mark or is_title or link.element.matches(DECLARED_MARK)):
            break
        at = link.end
        if gap[1] and gap[1].endswith(("(", ": ")) and text.startswith(".)", at):
            at += 1  # "(Source: X.)" is no sentence of its own, as "(See X.)" is
        if in_brackets and text.startswith((")", "]", "）"), at):
            at, in_brackets = at + 1, False
        end = end if in_brackets else at
    return end


def find_citations(tree: Document, own_links: dict[Element, str]) -> list[NoteReference]:
    """Takes the links into the same page, each with its `href`. Call it before a layout unwraps their targets."""
    citations = list(_linked_citations(tree, own_links)) if own_links else []
    # Markdown's marks are not links, since the file has no URL there.
    # Perplexity hides the marks of the sources that it read and did not cite.
    if written := tree.select("sup[data-footnote-ref]:not([style*='display:none'] *)"):
        notes = {note.attr("data-footnote"): note.select("a[href]") for note in tree.select("div[data-footnote]")}
        citations += [NoteReference(mark, notes.get(mark.attr("data-footnote-ref"))) for mark in written]
    return citations


def _fragment(href: str) -> str:
    return unquote(href.partition("#")[2])


def _marks(tree: Document, own_links: dict[Element, str]) -> dict[Element, str]:
    """Returns the links that look like marks, each with its fragment."""
    declared = set(tree.select(DECLARED_MARK))
    reads_as_mark = re.compile(f"{_SIGN}|{_BRACKETED}|{_AUTHOR_AND_YEAR}").fullmatch
    texts = collapse_all([link.text[: _MAX_MARK_CHARS + 1] for link in own_links])
    return {
        link: _fragment(href)
        for (link, href), words in zip(own_links.items(), texts, strict=True)
        if reads_as_mark(words) or link in declared
    }


def _linked_citations(tree: Document, own_links: dict[Element, str]) -> Iterator[NoteReference]:
    """Pairs each mark with a later note. What leads back up the page is the note's link to its mark."""
    if not (marks := _marks(tree, own_links)):
        return
    names = set(marks.values())
    targets: dict[str, Element] = {}
    forward = []
    for element in tree.select("[id], a[name], a[href]"):
        if element in marks and marks[element] not in targets:
            forward.append(element)
        for name in names.intersection((element.attr("id"), element.attr("name"))):
            targets.setdefault(name, element)
    notes = _links_of_notes({targets[marks[mark]] for mark in forward if marks[mark] in targets})
    holders = (each for mark in forward for each in (mark, mark.closest("sup")) if each)
    back = {name for each in holders for name in (each.attr("id"), each.attr("name")) if name}
    cited = {
        target: [link for link in links if _fragment(own_links.get(link, "")) not in back]
        for target, links in notes.items()
    }
    for mark in forward:
        target = targets.get(marks[mark])
        yield NoteReference(mark, None if target is None else cited.get(target, []))


def _links_of_notes(targets: set[Element]) -> dict[Element, list[Element]]:
    """A note runs from its target to the end of its block, or to the next target or heading in that block."""
    notes: dict[Element, list[Element]] = {}
    blocks_of = {target: _blocks_of_note(target) for target in targets}
    for blocks in set(blocks_of.values()):
        links = None
        for element in (each for block in blocks for each in block.iter_elements(None, True)):
            if element in targets:
                links = notes.setdefault(element, []) if blocks_of[element] == blocks else None
            elif element.tag in HEADINGS:
                links = None
            if links is not None and element.tag == "a" and element.attr("href") is not None:
                links.append(element)
    return notes


def _blocks_of_note(target: Element) -> tuple[Element, ...]:
    """A target may be only the start of its note: a label beside it, or the first paragraph of a list item."""
    block = next(each for each in (target, *target.ancestors) if isinstance(each, Element) and each.tag in BLOCKS)
    if block.tag in ("td", "th") and (row := block.closest("tr")) and len(block.text) <= _MAX_LABEL_CHARS:
        return (row,)
    if block.tag in _NEVER_NOTES and (block is target or block.tag not in ("body", "main", "article")):
        return ()
    if block.tag in ("p", "div") and block.matches(_OPENS_ITEM) and (item := block.closest("li")):
        return (item,)
    following = next((each for each in block.next_siblings if isinstance(each, Element)), None)
    if following is None:
        return (block,)
    is_label = block.tag == "div" and following.tag in ("div", "p") and _NUMBER_ONLY.fullmatch(block.text)
    return (block, following) if is_label or (block.tag, following.tag) == ("dt", "dd") else (block,)
