"""Finds the block with the most prose and the least of anything else."""

from collections import defaultdict
from itertools import accumulate, compress

from link_harvest.page.layout.boxes import Box, Layout
from link_harvest.page.layout.traits import BODY, BOILERPLATE, COMMENTS, HEADING, LANDMARK, MAIN

_MIN_PROSE = 40  # characters outside links
_PARAGRAPHS = frozenset({"p", "li", "dd", "pre", "blockquote"})
_BLOCK_COST = 10  # what a block that is not prose costs, besides its links
_NEAR = 100  # boxes


def prose_lengths(layout: Layout) -> list[int]:
    """Returns each run's length if it reads as prose, else 0."""
    return [
        length if (length := run.end - run.start) - run.linked >= _MIN_PROSE and run.linked < 0.7 * length else 0
        for run in layout.runs
    ]


def find_core(layout: Layout, prose: list[int]) -> Box | None:
    """Finds the block that most directly holds the most prose. Names are only weights, since they can mislead."""
    weights = _weights(layout)
    direct: defaultdict[Box, float] = defaultdict(float)
    for run, length, weight in compress(zip(layout.runs, prose, weights, strict=False), prose):
        box = run.box
        alone = box.tag in _PARAGRAPHS or box.stop_run - box.first_run == 1
        direct[box.parent if alone and box.parent else box] += length * 2.0 ** (1 if weight > 0 else max(weight, -6))
    scores = defaultdict(float, direct)
    for box, score in direct.items():
        if box.parent:
            scores[box.parent] += score / 2
            if box.parent.parent:
                scores[box.parent.parent] += score / 3
    return max(scores, key=scores.__getitem__, default=None)


def _weights(layout: Layout) -> list[int]:
    """Returns each run's weight, as a power of two, from the names of the blocks around it."""
    steps = [0] * (len(layout.runs) + 1)
    for box in layout.named:
        traits = box.traits
        if traits & (BOILERPLATE | MAIN | BODY):
            if traits & BOILERPLATE and not traits & BODY:
                step = -3 if traits & (COMMENTS | LANDMARK) and not traits & MAIN else -1
            else:
                step = 1
            steps[box.first_run] += step
            steps[box.stop_run] -= step
    return list(accumulate(steps))


def widen_core(layout: Layout, core: Box, prose: list[int], excluded: list[int]) -> Box:
    """Returns the core, or the ancestor that adds more prose than other text: an article may come in parts."""
    gains = [
        0 if boilerplate else length or -(run.linked + _BLOCK_COST) * (not run.box.traits & HEADING)
        for run, length, boilerplate in zip(layout.runs, prose, excluded, strict=False)
    ]
    totals = [0, *accumulate(gains)]
    best, best_total = core, totals[core.stop_run] - totals[core.first_run]
    for box in core.lineage():
        total = totals[box.stop_run] - totals[box.first_run]
        gains_much = total > 1.2 * best_total
        if (
            gains_much
            or (total > best_total and _has_similar(layout, core, best, box))
            or _is_section(layout, best, box)
        ):
            best, best_total = box, total
        if box.traits & MAIN:
            break
    return best


def _has_similar(layout: Layout, core: Box, inner: Box, outer: Box) -> bool:
    """Whether `outer` has another block with the core's tag and classes near `inner`."""
    classes = core.element.attr("class")
    before = layout.boxes[max(outer.index + 1, inner.index - _NEAR) : inner.index]
    after = layout.boxes[inner.stop : min(outer.stop, inner.stop + _NEAR)]
    others = (box for box in before + after if box.tag == core.tag and not box.index < core.index < box.stop)
    return bool(classes) and any(box.element.attr("class") == classes for box in others)


def _is_section(layout: Layout, inner: Box, outer: Box) -> bool:
    """Whether `inner` is a section of `outer`, as in a manual."""
    if inner.parent is not outer:
        return False
    ranks = [layout.runs[box.first_run].box for box in (outer, inner)]
    return all(box.traits & HEADING for box in ranks) and ranks[0].tag < ranks[1].tag and outer.tag == inner.tag
