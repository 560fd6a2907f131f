"""Finds lists of references, which are main text though they are nearly all links."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from link_harvest.page.layout.boxes import Box, Layout, TextRun
from link_harvest.page.layout.traits import CAPTION, HEADING, MAIN, REFERENCES

CITED = (
    r"(?:normative |informative )?references?|sources?|bibliography|(?:foot|end)?notes|citations|works cited"
    r"|further reading|quellen?|literatur|einzelnachweise|références|bibliographie|fuentes?|referencias|bibliografía"
    r"|referências|bibliografia|bronnen|przypisy|примечания|литература|источники|参考文献|脚注|出典"
)
# Within the main region these lead to sources too. Outside it they as often head a sidebar or a footer's column.
_SUGGESTED = r"further information|see also|external links|weblinks|liens externes|enlaces externos"
# "7. References and notes [edit]"
_LABEL = r"[\W\d]*(?:{})(?: (?:and|&|et|y|und) [\w ]{{1,20}})?(?: ?\[[\w |]+\])?\W{{0,3}}"
_CITED_LABEL = _LABEL.format(CITED)
_ANY_LABEL = _LABEL.format(f"{CITED}|{_SUGGESTED}")
# What marks refer to may have a freer name, since only a mark makes anything of it.
_SOURCES_LABEL = _LABEL.format(rf"(?:[^\W\d]+ ){{0,2}}(?:{CITED}|literature|links)(?: list| cited| consulted| used)?")
_SOURCE_LINE = rf"\W*(?:{CITED}) ?:"
_FIRST_ENTRY = rf"(?:(?:{CITED})\W{{1,2}})?\[1\]"
_LISTS = ("ol", "ul", "dl", "table")
_MAX_LABEL = 60  # characters
_MAX_WRAPPERS = 4  # between the text and the block that also holds its references


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiles on first use, since it is slow and most jobs need none of the patterns."""
    return re.compile(pattern, re.IGNORECASE)


def opens_with_references(layout: Layout, box: Box) -> bool:
    return box.stop_run > box.first_run and _is_label(layout, layout.runs[box.first_run], _CITED_LABEL)


def references_after(layout: Layout, text: Box) -> Iterator[int]:
    """Yields the runs that list an article's references below the block of its prose."""
    around = list(islice(text.lineage(), _MAX_WRAPPERS))
    whole = next((box for box in around if box.tag == "article" or box.traits & MAIN), around[-1])
    return _listed(layout, range(text.stop_run, whole.stop_run), layout.boxes[text.stop : whole.stop], _CITED_LABEL)


def reference_runs(layout: Layout, in_main: list[bool]) -> set[int]:
    """Returns the runs of the main region that list references, or that begin as "Source:" does."""
    found = {index for index in _listed(layout, range(len(in_main)), layout.boxes, _ANY_LABEL) if in_main[index]}
    for index, run in enumerate(layout.runs):
        is_text = run.linked and in_main[index] and not run.box.traits & CAPTION
        if is_text and _compiled(_SOURCE_LINE).match(layout.text, run.start, run.start + _MAX_LABEL):
            found.add(index)
    return found


def source_list_runs(layout: Layout) -> set[int]:
    """Returns the runs that list the sources which marks may refer to, with their labels."""
    runs = set(_listed(layout, range(len(layout.runs)), layout.boxes, _SOURCES_LABEL, ends_with_list=False))
    runs.update(_closing_urls(layout))
    if runs or (mark := layout.text.find("[1]")) < 0:
        return runs
    if any(_compiled(_FIRST_ENTRY).match(layout.text, run.start, run.end) for run in layout.runs):
        return runs
    # With no label that we know, it is the last numbered list after the first mark.
    ordered = (box.runs for box in layout.boxes if box.tag == "ol" and box.start > mark)
    typed = (
        index for index, run in enumerate(layout.runs) if run.start > mark and layout.text.startswith("1. ", run.start)
    )
    lists = [*ordered, *(range(index, len(layout.runs)) for index in typed)]
    return set(max(lists, key=lambda each: each.start, default=range(0)))


def _closing_urls(layout: Layout) -> range:
    """A numbered list of URLs that ends a report is its sources, in whatever language it is labelled."""
    last = (box for run in layout.runs[-1:] for box in islice(run.box.lineage(), _MAX_WRAPPERS) if box.tag == "ol")
    box = next(last, None)
    return box.runs if box and 2 * layout.text.count("://", box.start, box.end) > len(box.runs) else range(0)


def _listed(layout: Layout, runs: range, boxes: list[Box], label: str, *, ends_with_list: bool = True) -> Iterator[int]:
    """Yields those of the runs that are in a box named as references, or under a label such as "References"."""
    stop = 0
    for box in boxes:
        if box.traits & REFERENCES and box.stop_run > stop:
            yield from box.runs
            stop = box.stop_run
    stop = 0
    for index in runs:
        if index >= stop and _is_label(layout, layout.runs[index], label):
            stop = min(_end_of_section(layout, index, ends_with_list), runs.stop)
            yield from range(index, stop)


def _is_label(layout: Layout, run: TextRun, label: str) -> bool:
    if run.end - run.start > _MAX_LABEL or (run.linked and not run.box.traits & HEADING):
        return False
    return bool(_compiled(label).fullmatch(layout.text, run.start, run.end))


def _end_of_section(layout: Layout, label: int, ends_with_list: bool) -> int:
    """Returns the run after what a label introduces: a list or paragraphs, and those of each subheading."""
    runs, heading = layout.runs, layout.runs[label].box
    if heading.tag in ("th", "td") or _heads_column(layout, label):  # a column called "Notes" or "Source"
        return label + 1
    # The heading may share a wrapper with an edit link.
    holders = (box for box in heading.lineage() if box.stop_run > label + 1 and not _wraps_heading(layout, box, label))
    stop = next(holders, heading).stop_run
    index, after_list = label + 1, False
    while index < stop:
        box = runs[index].box
        inner = [outer for outer in islice(box.lineage(), 2 * _MAX_WRAPPERS) if outer.first_run > label]
        if box.traits & HEADING:
            if not heading.traits & HEADING or box.tag <= heading.tag:
                break
            after_list = False
        elif lists := [outer for outer in inner if outer.tag in _LISTS]:
            index, after_list = max(lists[-1].stop_run - 1, index), ends_with_list
        elif after_list and runs[index].linked:
            break
        index += 1
    return index


def _heads_column(layout: Layout, label: int) -> bool:
    """A PDF's table is read as paragraphs, so only the singular, and the lack of an entry after it, tell."""
    run, *following = layout.runs[label : label + 2]
    is_singular = not run.box.traits & HEADING and layout.text_of(run).lower() in ("reference", "source", "note")
    return is_singular and all(
        not each.linked and layout.text[each.start : each.start + 1].isalpha() for each in following
    )


def _wraps_heading(layout: Layout, box: Box, label: int) -> bool:
    rest = layout.text[layout.runs[label].end : min(box.end, layout.runs[label].end + _MAX_LABEL)].strip()
    return rest[:1] in ("", "[", "#", "¶") and len(rest) < _MAX_LABEL // 2 and not rest[1:2].isdigit()
