"""Where the content begins and ends on a page that does not say, and what lies before and after it."""

import re
from collections.abc import Iterator

from link_harvest.model.records import Region
from link_harvest.page.layout import Box, Layout, Run
from link_harvest.page.traits import HEADING, ITEM

_SMALL_PRINT = re.compile(
    r"©|\(c\) ?\d{4}|\bcopyright:? (?:\(c\)|\d{4})|all rights reserved|last (?:modified|updated|changed)|powered by",
    re.IGNORECASE,
)
_MAX_FOOTER = 400  # characters
_MAX_FOOTER_RUNS = 12
_MIN_BAR_LINKS = 2


def content_span(layout: Layout, root: Box | None, prose: list[int], furnished: list[int], published: bool) -> range:
    """The runs of the main region: from the title to the end of the block that holds both it and the prose."""
    runs = layout.runs
    title = _title(layout, root, furnished)
    if root and published:
        return range(min(title.first_run if title else root.first_run, root.first_run), root.stop_run)
    frame = _frame(layout, root, title)
    first_prose = next((i for i in range(frame.first_run, frame.stop_run) if prose[i] and not furnished[i]), None)
    start = frame.first_run
    if title:
        start = min(title.first_run, title.first_run if first_prose is None else first_prose)
        start = frame.first_run if frame.tag not in ("html", "body") and frame.first_run else start
    elif first_prose is not None:
        while start < first_prose and (furnished[start] or _is_bar(runs[start])):
            start += 1
    return range(start, _footer_start(layout, start, frame.stop_run, furnished, bool(title or root)))


def _title(layout: Layout, root: Box | None, furnished: list[int]) -> Box | None:
    """The last `h1` that comes before the prose has begun, else the first heading of the highest rank."""
    limit = root.stop_run if root else len(layout.runs)
    headings = [
        box
        for box in layout.boxes
        if box.traits & HEADING and box.end > box.start and box.first_run < limit and not furnished[box.first_run]
    ]
    leading = [box for box in headings if root and box.tag == "h1" and box.first_run <= root.first_run]
    return leading[-1] if leading else next(iter(headings), None)


def _frame(layout: Layout, root: Box | None, title: Box | None) -> Box:
    """The content's column, or the whole page if too much would be left outside the column."""
    page = layout.boxes[0]
    frame = root or title or page
    while frame.parent and title and not (frame.index < title.index < frame.stop):
        frame = frame.parent
    while frame.parent and frame.tag != "td" and page.end - frame.end > max((frame.end - frame.start) / 2, 0):
        frame = frame.parent
    if frame.tag == "td" and (frame.end - frame.start) * 3 < page.end:
        return page
    return frame if root or title else page


def _footer_start(layout: Layout, start: int, stop: int, furnished: list[int], has_content: bool) -> int:
    """Small print at the very end is a footer, with the bars of links beside it and all below a last rule."""
    runs = layout.runs
    if stop - start < 2 or stop < len(runs) - _MAX_FOOTER_RUNS:
        return stop
    tail = [
        i
        for i in range(max(start + 1, stop - _MAX_FOOTER_RUNS), stop)
        if runs[stop - 1].end - runs[i].start <= _MAX_FOOTER
    ]
    cut = stop
    for index in reversed(tail):
        run = runs[index]
        if run.box.traits & HEADING:
            break
        if (_SMALL_PRINT.search(layout.text, run.start, run.end) and not run.box.traits & ITEM) or (cut == index + 1 and (furnished[index] or (has_content and _is_bar(run)))):
            cut = index
    rule = next((box for box in reversed(layout.boxes) if box.tag in ("hr", "address")), None)
    if rule and has_content and tail and tail[0] <= rule.first_run < cut:
        below = runs[rule.first_run : cut]
        if not any(run.box.traits & (HEADING | ITEM) for run in below):
            cut = rule.first_run
    return cut


def margin_regions(layout: Layout, span: range, root: Box | None) -> Iterator[tuple[int, Region]]:
    """The likely region of each run with references before and after the content."""
    runs = layout.runs
    for index in range(span.start):
        if runs[index].stop_spot > runs[index].first_spot and runs[index].box.tag != "html":
            yield index, "nav" if _is_in_menu(layout, runs[index]) else "header"
    column = root
    while column and column.tag != "td":
        column = column.parent
    row_stop = column.parent.stop_run if column and column.parent else 0
    for index in range(span.stop, len(runs)):
        if runs[index].stop_spot > runs[index].first_spot:
            if index < row_stop and column and index >= column.stop_run:
                yield index, "aside"
            elif runs[-1].end - runs[index].start <= _MAX_FOOTER:
                yield index, "footer"


def _is_bar(run: Run) -> bool:
    """Links side by side with little else: `Home | News | Contact`."""
    return run.stop_spot - run.first_spot >= _MIN_BAR_LINKS and run.linked > 0.6 * (run.end - run.start)


def _is_in_menu(layout: Layout, run: Run) -> bool:
    if run.linked <= 0.6 * (run.end - run.start):
        return False
    box = run.box
    group = box.parent if box.parent and box.tag in ("li", "td", "p") and box.stop_spot - box.first_spot < 2 else box
    return group.stop_spot - group.first_spot >= _MIN_BAR_LINKS
