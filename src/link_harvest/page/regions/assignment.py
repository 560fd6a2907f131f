"""Gives each run of text its region."""

from itertools import accumulate, islice
from typing import NamedTuple

from link_harvest.model.records import Region
from link_harvest.page.layout import traits
from link_harvest.page.layout.boxes import Box, Layout
from link_harvest.page.regions.articles import PageHints, is_article
from link_harvest.page.regions.content import find_core, prose_lengths, widen_core
from link_harvest.page.regions.margins import content_span, margin_regions
from link_harvest.page.regions.reference_lists import opens_with_references, references_after


class TextRegion(NamedTuple):
    """The region of one text run."""

    region: Region
    fence: int = 0  # headings before this run belong to another part of the page
    settled: bool = False  # only a landmark further in can change the region


_REGIONS: dict[int, Region] = {
    traits.FOOTER: "footer",
    traits.NAV: "nav",
    traits.ASIDE: "aside",
    traits.HEADER: "header",
}
_OWNS_ITS_HEADER = frozenset({"article", "aside", "nav", "li", "blockquote", "figure", "dialog", "details"})
_MAX_LEVELS = 30
_MIN_WRAPPER = 500  # characters
_MAX_LEAD = 200  # characters of prose before the wrapper of the content


def find_regions(layout: Layout, hints: PageHints) -> list[TextRegion]:
    """Returns one region for each run, and corrects the traits of boxes whose names mislead."""
    named, article = layout.named, is_article(layout, hints)
    mains = [box for box in named if box.traits & traits.MAIN and box.runs]
    main = max(mains, key=lambda box: box.size, default=None)
    _demote_local_headers(layout, named, main)
    _unmark_quotations(layout, named)
    _unmark_misnamed(layout, main or layout.boxes[0])
    prose = prose_lengths(layout) if article or not main else []
    core = _plausible_core(find_core(layout, prose), main) if prose else None
    _unmark_wrappers(named, core, main or layout.boxes[0])
    boilerplate = [box for box in named if box.traits & traits.BOILERPLATE]
    excluded = nesting_counts(boilerplate, len(layout.runs)) if prose else []
    root = widen_core(layout, core, prose, excluded) if core else None
    span = main.runs if main else content_span(layout, root, prose, excluded, article)

    content = TextRegion("main", settled=bool(main))
    regions = [TextRegion("other")] * span.start + [content] * len(span)
    regions += [TextRegion("other", fence=span.stop)] * (len(layout.runs) - span.stop)
    for index, region in () if main else margin_regions(layout, span, root):
        regions[index] = TextRegion(region, fence=regions[index].fence)
    if root and article:
        _fill(regions, root.runs, content)
        for index in references_after(layout, root):
            regions[index] = content
    for box in boilerplate:
        if box.stop_run > box.first_run:
            around = regions[box.first_run]
            if box.traits & traits.LANDMARK or around.region == "main" or not around.settled:
                _fill(regions, box.runs, _region_of(box, around))
    return regions


def _region_of(box: Box, around: TextRegion) -> TextRegion:
    named = box.traits & traits.REGIONS
    region = next(region for trait, region in _REGIONS.items() if named & trait) if named else None
    if region and box.traits & traits.LANDMARK:
        return TextRegion(region, fence=box.first_run, settled=True)
    if region and not around.settled:
        # A menu in a footer or a sidebar is part of it, while one in a header is the site's navigation.
        return TextRegion(region, fence=box.first_run, settled=region != "header")
    return TextRegion(around.region, fence=around.fence, settled=around.settled)


def _plausible_core(core: Box | None, main: Box | None) -> Box | None:
    """On a page of links, the only prose may be the footer's small print. That is not the content."""
    if core is None:
        return None
    if main and not (main in core.lineage() or core in main.lineage()):
        return core if core.size > main.size else None
    for box in core.lineage():
        if box is main:
            break
        is_footer = box.traits & traits.FOOTER and box.size < 4 * _MIN_WRAPPER
        if is_footer or (box.traits & traits.BOILERPLATE and box.size < _MIN_WRAPPER):
            return None
    return core


def _unmark_misnamed(layout: Layout, main: Box) -> None:
    """A class or id cannot make boilerplate of the block with most of the text, where the page's prose begins."""
    prose: list[int] = []
    for box in layout.named:
        if 2 * box.size > main.size and box.traits & traits.BOILERPLATE and not box.traits & traits.LANDMARK:
            prose = prose or prose_lengths(layout)
            inside = sum(prose[box.first_run : box.stop_run])
            if box.traits & (traits.COMMENTS | traits.FOOTER):  # these can be longer than what they follow
                is_first = any(title.tag == "h1" and title.first_run in box.runs for title in layout.headings)
            else:
                is_first = sum(prose[main.first_run : box.first_run]) < min(inside / 4, _MAX_LEAD)
            if is_first and 2 * inside > sum(prose[main.first_run : main.stop_run]):
                box.traits &= ~traits.BOILERPLATE


def _unmark_wrappers(named: list[Box], core: Box | None, main: Box) -> None:
    """What holds the content is not boilerplate, whatever its name."""
    wrappers = [*main.lineage(), *(core.lineage() if core else ())]
    if core is None:
        most = max(0.8 * main.size, _MIN_WRAPPER)
        inner = (box for box in named if main.index < box.index < main.stop)
        wrappers += [box for box in inner if box.size > most and not box.traits & (traits.LANDMARK | traits.COMMENTS)]
    for box in wrappers:
        box.traits &= ~traits.BOILERPLATE


def _unmark_quotations(layout: Layout, named: list[Box]) -> None:
    """A post that an article embeds is quoted by it, though its wrapper may be called `social`."""
    for box in named:
        if box.traits & traits.CLUTTER:
            inner = layout.boxes[box.index : min(box.stop, box.index + 4)]
            if any(other.tag == "blockquote" and other.size > 0.8 * box.size for other in inner):
                box.traits &= ~traits.CLUTTER


def _demote_local_headers(layout: Layout, named: list[Box], main: Box | None) -> None:
    """The header or footer of an article, a card or a quotation is not the page's."""
    for box in named:
        if box.traits & (traits.HEADER | traits.FOOTER) and box.parent and not box.element.attr("role"):
            near = islice(box.parent.lineage(), _MAX_LEVELS)
            owner = next((outer for outer in near if outer is main or _owns_header(outer)), None)
            is_title = box.traits & traits.HEADER and (
                (box.parent.tag == "section" and box.parent.first_run) or (box.stop_ref == box.first_ref and not main)
            )
            if owner or is_title:
                box.traits &= ~(traits.HEADER | traits.FOOTER | traits.LANDMARK)
                is_own = (owner and owner.tag == "blockquote") or opens_with_references(layout, box)
                box.traits |= 0 if is_own else traits.CLUTTER


def _owns_header(box: Box) -> bool:
    return box.tag in _OWNS_ITS_HEADER or bool(box.traits & traits.CARD and box.first_run)


def nesting_counts(boxes: list[Box], run_count: int) -> list[int]:
    """Counts, for each run, the boxes that hold it."""
    steps = [0] * (run_count + 1)
    for box in boxes:
        steps[box.first_run] += 1
        steps[box.stop_run] -= 1
    return list(accumulate(steps))


def _fill(regions: list[TextRegion], runs: range, region: TextRegion) -> None:
    regions[runs.start : runs.stop] = [region] * len(runs)
