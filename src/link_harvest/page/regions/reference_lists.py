"""Finds lists of references, which are main text though they are nearly all links."""

import re
from collections.abc import Iterator
from itertools import islice

from link_harvest.page.layout.boxes import Box, Layout, TextRun
from link_harvest.page.layout.traits import HEADING, MAIN, REFERENCES

_CITED = (
    r"references?|sources?|bibliography|(?:foot|end)?notes|citations|works cited|further reading"
    r"|quellen?|literatur|einzelnachweise|références|fuentes?"
)
# Within the text these lead to sources too. Outside it they as often head a sidebar or a footer's column.
_SUGGESTED = r"further information|see also|(?:external |useful )?links|resources|next steps|via"
_LABEL_END = r"(?: (?:and|&) [\w ]{1,20})?(?: ?\[\w+\])?\W{0,2}(?::|$)"
SOURCES_LABEL = re.compile(rf"\W*(?:{_CITED}|{_SUGGESTED}){_LABEL_END}", re.IGNORECASE)
_CITED_LABEL = re.compile(rf"\W*(?:{_CITED}){_LABEL_END}", re.IGNORECASE)
_MAX_LABEL = 60  # characters
_MAX_WRAPPERS = 4  # between the text and the block that also holds its sources


def runs_named_as_sources(layout: Layout) -> set[int]:
    runs: set[int] = set()
    for box in layout.boxes:
        if box.traits & REFERENCES and box.first_run not in runs:
            runs.update(range(box.first_run, box.stop_run))
    return runs


def opens_with_sources(layout: Layout, box: Box) -> bool:
    return box.stop_run > box.first_run and _heads_sources(layout, layout.runs[box.first_run])


def sources_after(layout: Layout, text: Box) -> Iterator[int]:
    """Yields the runs that list an article's sources below the block of its prose."""
    around = list(islice(text.lineage(), _MAX_WRAPPERS))
    whole = next((box for box in around if box.tag == "article" or box.traits & MAIN), around[-1])
    named = runs_named_as_sources(layout) if whole.stop_run > text.stop_run else set()
    stop = 0
    for index in range(text.stop_run, whole.stop_run):
        run = layout.runs[index]
        if _heads_sources(layout, run):
            stop = _end_of_list(layout, index)
        elif run.box.traits & HEADING:
            stop = 0
        if index < stop or index in named:
            yield index


def _heads_sources(layout: Layout, run: TextRun) -> bool:
    return not run.linked and run.end - run.start <= _MAX_LABEL and bool(_CITED_LABEL.fullmatch(layout.text_of(run)))


def _end_of_list(layout: Layout, label: int) -> int:
    """Returns the end of the list after the label; with no list, that of the block that holds the label."""
    if label + 1 == len(layout.runs):
        return label
    for box in layout.runs[label + 1].box.lineage():
        if box.first_run <= label or box.tag in ("ol", "ul", "dl"):
            return box.stop_run
    return label
