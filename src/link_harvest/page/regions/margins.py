"""Infers the main region, and the regions before and after it, on a page with no `main` landmark."""

from collections.abc import Iterator

from link_harvest.model.records import Region
from link_harvest.page.layout.boxes import Box, Layout, TextRun
from link_harvest.page.layout.traits import HEADING, ITEM
from link_harvest.patterns import lazy_pattern

_SMALL_PRINT = lazy_pattern(
    r"©|\(c\) ?\d{4}|\bcopyright:? (?:\(c\)|\d{4})|all rights reserved"
    r"|^(?:\w+ ){0,3}(?:last (?:modified|updated|changed)|(?:powered|generated) by)"
)
_MAX_FOOTER = 400  # characters
_MAX_FOOTER_RUNS = 12


def content_span(layout: Layout, root: Box | None, prose: list[int], excluded: list[int], is_article: bool) -> range:
    """Returns the main region's runs: from the title to the end of the block that holds both it and the prose."""
    title = _title(layout, root, excluded)
    if root and is_article:
        return range(min((title or root).first_run, root.first_run), root.stop_run)
    prose_runs = [index for index, length in enumerate(prose) if length and not excluded[index]]
    last = next((index for index in reversed(prose_runs) if not _is_small_print(layout, layout.runs[index])), 0)
    column = _content_column(layout, root, title, last)
    start = column.first_run
    if column.tag in ("html", "body") or not start:
        if title:
            start = min([title.first_run, *prose_runs[:1]])
        while prose_runs and start < prose_runs[0] and not title and (excluded[start] or _is_bar(layout.runs[start])):
            start += 1
    return range(start, _footer_start(layout, range(start, column.stop_run), prose, bool(title or root)))


def margin_regions(layout: Layout, span: range, root: Box | None) -> Iterator[tuple[int, Region]]:
    """Yields the likely region of each run before and after the content."""
    runs = layout.runs
    for index, run in enumerate(runs[: span.start]):
        yield index, "nav" if _is_in_menu(run) else "header"
    column = next((box for box in root.lineage() if box.tag == "td"), None) if root else None
    beside = range(column.stop_run, column.parent.stop_run) if column and column.parent else range(0)
    for index, run in enumerate(runs[span.stop :], span.stop):
        if index in beside:
            yield index, "aside"
        elif runs[-1].end - run.start <= _MAX_FOOTER:
            yield index, "footer"


def _title(layout: Layout, root: Box | None, excluded: list[int]) -> Box | None:
    """Returns the last `h1` before the prose, else the first heading."""
    limit = root.stop_run if root else len(layout.runs)
    headings = [box for box in layout.headings if box.size and box.first_run < limit and not excluded[box.first_run]]
    leading = [box for box in headings if root and box.tag == "h1" and box.first_run <= root.first_run]
    return leading[-1] if leading else next(iter(headings), None)


def _content_column(layout: Layout, root: Box | None, title: Box | None, last_prose: int) -> Box:
    """Returns the smallest block with the title and the prose that leaves little after it."""
    page = layout.boxes[0]
    for box in (root or title or page).lineage():
        if title and not box.index < title.index < box.stop:
            continue
        if box.tag == "td" and 3 * box.size >= page.size:
            return box
        if last_prose < box.stop_run and 2 * (page.end - box.end) <= box.size:
            return box
    return page


def _footer_start(layout: Layout, span: range, prose: list[int], has_content: bool) -> int:
    """Small print at the very end is a footer, with the bars of links above it and what is under a last rule."""
    runs = layout.runs
    rules = {box.first_run for box in layout.boxes[-4 * _MAX_FOOTER_RUNS :] if box.tag in ("hr", "address")}
    cut = span.stop
    for index in reversed(span[1:][-_MAX_FOOTER_RUNS:]):
        run = runs[index]
        if runs[-1].end - run.start > _MAX_FOOTER or run.box.traits & (HEADING | ITEM):
            break
        if _is_small_print(layout, run):
            cut = index
        elif prose[index]:
            break
        elif has_content and (index in rules or (cut == index + 1 and _is_closing_bar(layout, run, cut < span.stop))):
            cut = index
    return cut


def _is_small_print(layout: Layout, run: TextRun) -> bool:
    return run.end - run.start <= _MAX_FOOTER and bool(_SMALL_PRINT.search(layout.text_of(run).lower()))


def _is_bar(run: TextRun) -> bool:
    """Whether the run is links with little between them: `Home | News | Contact`."""
    return run.stop_ref - run.first_ref > 1 and run.linked > 0.6 * (run.end - run.start)


def _is_closing_bar(layout: Layout, run: TextRun, above_small_print: bool) -> bool:
    """With commas or a label, links at the end are rather a list of what else to read."""
    text = layout.text_of(run)
    return _is_bar(run) and ("|" in text or (above_small_print and "," not in text and ":" not in text))


def _is_in_menu(run: TextRun) -> bool:
    if run.linked <= 0.6 * (run.end - run.start):
        return False
    box = run.box
    group = box.parent if box.parent and box.tag in ("li", "td", "p") and box.stop_ref - box.first_ref < 2 else box
    return group.stop_ref - group.first_ref > 1
