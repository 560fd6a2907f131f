"""For each run of text, its region and whether it is the page's own content."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from turbohtml import Element

from link_harvest.model.records import Region
from link_harvest.page import traits
from link_harvest.page.content import find_core, prose_lengths, widen
from link_harvest.page.layout import Box, Layout
from link_harvest.page.margins import content_span, margin_regions
from link_harvest.page.teasers import teaser_runs


class Place(NamedTuple):
    region: Region
    in_content: bool = False
    fence: int = 0  # headings before this run belong to another part of the page
    settled: bool = False  # no name further in changes the region


_REGIONS: dict[int, Region] = {
    traits.FOOTER: "footer",
    traits.NAV: "nav",
    traits.ASIDE: "aside",
    traits.HEADER: "header",
}
_OWNS_ITS_HEADER = frozenset({"article", "aside", "nav", "li", "blockquote", "figure", "dialog", "details"})
_MIN_WRAPPER = 500


def place_runs(layout: Layout, external: set[Element], published: bool) -> list[Place]:
    """`published` says that the page's metadata calls it an article. This corrects the boxes' traits as it learns."""
    main = max((box for box in layout.boxes if box.traits & traits.MAIN), key=_size, default=None)
    if main and main.stop_run == main.first_run:
        main = None
    _demote_local_headers(layout, main)
    prose = prose_lengths(layout)
    core = _believable(find_core(layout, prose), main, published)
    _clear_wrappers(layout, core, main)
    furniture = [box for box in layout.boxes if box.traits & traits.FURNITURE]
    furnished = _coverage(furniture, len(layout.runs))
    published = published or sum(1 for box in furniture if box.traits & traits.PUBLISHED) >= 2
    root = widen(layout, core, prose, furnished) if core and (published or not main) else None
    span = _runs(main) if main else content_span(layout, root, prose, furnished, published)
    own = _runs(root) if root and published else span

    places = [Place("other")] * span.start + [Place("main", settled=bool(main))] * len(span)
    places += [Place("other", fence=span.stop)] * (len(layout.runs) - span.stop)
    if not main:
        for index, region in margin_regions(layout, span, root):
            places[index] = Place(region, fence=places[index].fence)
    _paint(places, own, Place("main", True, settled=bool(main)))
    for runs in teaser_runs(layout, own, external, published):
        _paint(places, runs, Place("main", settled=bool(main)))
    for box in furniture:
        if box.stop_spot > box.first_spot:
            _paint(places, _runs(box), _place_of(box, places[box.first_run]))
    return places


def _place_of(box: Box, around: Place) -> Place:
    region = next((region for trait, region in _REGIONS.items() if box.traits & trait), None)
    if region and box.traits & traits.LANDMARK:
        return Place(region, False, box.first_run, True)
    if region and not around.settled:
        # A menu in a footer or a sidebar is part of it, while one in a header is the site's navigation.
        return Place(region, False, box.first_run, region in ("footer", "aside"))
    return around._replace(in_content=False)


def _believable(core: Box | None, main: Box | None, published: bool) -> Box | None:
    """On a page of links, the only prose may be the footer's small print. That is not the content."""
    if core is None:
        return None
    if main and not (main in _lineage(core) or core in _lineage(main)):
        return core if published and _size(core) > _size(main) else None
    for box in _lineage(core):
        if box is main:
            break
        if box.traits & traits.FURNITURE and (_size(box) < _MIN_WRAPPER or box.traits & traits.FOOTER):
            return None
    return core


def _clear_wrappers(layout: Layout, core: Box | None, main: Box | None) -> None:
    """What holds the content is not furniture, whatever its name."""
    wrappers = [*_lineage(core), *_lineage(main)]
    if core is None:
        most = max(0.8 * _size(main or layout.boxes[0]), _MIN_WRAPPER)
        wrappers += [box for box in layout.boxes if _size(box) > most and not box.traits & traits.LANDMARK]
    for box in wrappers:
        box.traits &= ~(traits.FURNITURE | traits.PUBLISHED)


def _demote_local_headers(layout: Layout, main: Box | None) -> None:
    """The header or footer of an article, a card or a quotation is not the page's."""
    for box in layout.boxes:
        if box.traits & (traits.HEADER | traits.FOOTER) and not box.element.attr("role"):
            owner = next(
                (o for o in _lineage(box.parent) if o is main or o.tag in _OWNS_ITS_HEADER or o.traits & traits.CARD),
                None,
            )
            if owner is None and box.traits & traits.HEADER and box.parent and box.parent.tag == "section":
                owner = box.parent if box.parent.first_run else None
            if owner or (box.traits & traits.HEADER and box.stop_spot == box.first_spot and not main):
                box.traits &= ~(traits.HEADER | traits.FOOTER | traits.LANDMARK)
                if not owner or owner.tag not in ("blockquote", "figure"):
                    box.traits |= traits.CLUTTER


def _coverage(boxes: list[Box], run_count: int) -> list[int]:
    """For each run, how many of the boxes hold it."""
    steps = [0] * (run_count + 1)
    for box in boxes:
        steps[box.first_run] += 1
        steps[box.stop_run] -= 1
    return list(accumulate(steps))


def _paint(places: list[Place], runs: range, place: Place) -> None:
    places[runs.start : runs.stop] = [place] * len(runs)


def _lineage(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent


def _runs(box: Box) -> range:
    return range(box.first_run, box.stop_run)


def _size(box: Box) -> int:
    return box.end - box.start
