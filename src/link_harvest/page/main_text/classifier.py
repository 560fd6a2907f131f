"""Finds the links and resources that lie outside a page's main text.

The model judges prose and lists. The rules here define what its training data does not: the data's authors labelled
text to read, so they often leave out a list of references, and say nothing about images or what a link is for.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.layout.traits import BOILERPLATE, HEADING, SHARE
from link_harvest.page.main_text.features import FeatureReader
from link_harvest.page.main_text.labels import KINDS, detail_of, kind_of_opening
from link_harvest.page.main_text.model import SCALE, load_model
from link_harvest.page.regions.articles import PageHints
from link_harvest.page.regions.assignment import TextRegion
from link_harvest.page.regions.reference_lists import reference_runs
from link_harvest.page.resolver import Resolver
from link_harvest.patterns import lazy_pattern

_ENLARGE = lazy_pattern(
    r"\W*(?:(?:click|tap)(?: \w+){0,2} to )?(?:enlarge|zoom in|(?:view|see|open|show) (?:larger|full.?size))"
    r"(?: (?:this |the )?(?:image|photo|picture|figure|version))?\W*|(?:full.?size|larger) (?:image|photo|version)",
    re.IGNORECASE,
)
_EDIT = lazy_pattern(r"\W*edit(?: source| (?:this )?(?:page|section))?(?: on \w+)?\W*", re.IGNORECASE)
# A catalogue number leads to a search, while a DOI or a PMID leads to the work itself.
_CATALOGUE = r"(?:ISBN|ISSN|OCLC|LCCN)(?:-1[03])?:? ?"
_CATALOGUE_NUMBER = lazy_pattern(rf"{_CATALOGUE}\d[\d ‐-]{{5,}}[\dXx]")
_CATALOGUE_NAME = lazy_pattern(rf"{_CATALOGUE}$")
_IDENTIFIER_NAMES = frozenset(
    ("isbn", "issn", "oclc", "lccn", "doi", "pmid", "pmc", "arxiv", "bibcode", "s2cid", "jstor", "hdl", "ssrn")
)
_IDENTIFIER_VALUE = lazy_pattern(r":? ?\S{0,12}\d")
_MAX_LABEL = 40  # characters
_LONG_LIST = 30  # links
_SAMPLE_STEP = 10


def find_boilerplate(
    layout: Layout, regions: list[TextRegion], hints: PageHints, resolver: Resolver
) -> dict[ReferenceSpan, str | None]:
    """Returns the links and resources outside the main text, each with what it is instead, if that is known."""
    if not layout.runs:
        return {}
    features = FeatureReader(layout, regions, hints, resolver)
    kinds, references = _kinds_of_runs(layout), reference_runs(layout, features.in_main)
    outside: dict[ReferenceSpan, str | None] = {}
    for_model: list[tuple[ReferenceSpan, int]] = []
    followers = [ref for ref in layout.resources.values() if ref]  # with no words to judge, they follow their run
    for ref in layout.refs:
        index = _first_run_with_text(layout, ref) if ref.last_run > ref.run else ref.run
        if features.is_menu_item[index]:
            outside[ref] = detail_of(kinds[index]) if kinds[index] else None
        elif "=http" in (href := ref.element.attr("href") or "") and resolver.passes_site_on(href):
            outside[ref] = detail_of(SHARE)
        elif control := _control(layout, ref, href):
            outside[ref] = detail_of(kinds[index]) or control
        elif ref.start == ref.end or (href.startswith("#") and not href.startswith(("#/", "#!"))):
            followers.append(ref)
        elif index not in references:
            for_model.append((ref, index))
    kept_runs: dict[int, bool] = {}  # whether the model kept any link of a run
    for ref, index, is_kept, suggested in _judge(features, for_model):
        kept_runs[index] = is_kept or kept_runs.get(index, False)
        if not is_kept:
            outside[ref] = detail_of(suggested)
    for ref in followers:
        if not kept_runs.get(ref.run, features.in_main[ref.run]):
            outside[ref] = detail_of(kinds[ref.run])
    return outside


def _judge(
    features: FeatureReader, links: list[tuple[ReferenceSpan, int]]
) -> Iterator[tuple[ReferenceSpan, int, bool, int]]:
    """Yields each link and its run, whether it is main text, and the kinds of boilerplate that it suggests."""
    model = load_model()
    page_leaves = model.narrow(model.all_leaves, features.of_page())
    groups: defaultdict[object, list[tuple[int, ReferenceSpan, int, int]]] = defaultdict(list)
    described = -1
    for ref, index in links:
        _, is_bare = key = features.group_of(index)
        alike = groups[key]
        # An index has thousands of links. While they are clearly main text, the model sees only a sample.
        is_long_list = is_bare and len(alike) > _LONG_LIST and features.in_main[index]
        if is_long_list and len(alike) % _SAMPLE_STEP and alike[-1][0] > SCALE:
            alike.append((alike[-1][0], ref, index, 0))
            continue
        if index != described:
            block, block_kinds = features.of_block(index)
            described, block_leaves = index, model.narrow(page_leaves, block)
        link, link_kinds = features.of_link(ref, index)
        score = model.score(model.narrow(block_leaves, link))
        alike.append((score, ref, index, block_kinds | link_kinds))
    # A close call goes the way of the links that are marked up alike, so that a list does not lose an odd item.
    # They cannot vouch for a link with signs of its own: a "Related:" line is marked up as the paragraphs are.
    for alike in groups.values():
        lean = max(-SCALE, min(sum([scored[0] for scored in alike]) // len(alike), SCALE))
        for score, ref, index, kinds in alike:
            yield ref, index, score + (min(lean, 0) if kinds & KINDS else lean) > 0, kinds


def _kinds_of_runs(layout: Layout) -> list[int]:
    """Returns, for each run, the kinds of boilerplate that the boxes around it are named or headed as."""
    kinds = [0] * len(layout.runs)
    for box in layout.named:
        if box.traits & BOILERPLATE and box.stop_run > box.first_run:
            first, found = layout.runs[box.first_run], box.traits & KINDS
            if first.box.traits & HEADING:
                found |= kind_of_opening(layout.text[first.start : min(first.end, first.start + _MAX_LABEL)].lower())
            if found:
                kinds[box.first_run : box.stop_run] = [kinds[box.first_run] | found] * len(box.runs)
    return kinds


def _first_run_with_text(layout: Layout, ref: ReferenceSpan) -> int:
    """A link around a whole card begins with an empty run."""
    runs, index = layout.runs, ref.run
    while index < ref.last_run - 1 and runs[index].start == runs[index].end and not ref.holds_links:
        index += 1
    return index


def _control(layout: Layout, ref: ReferenceSpan, href: str) -> str | None:
    """Names a link that cites nothing wherever it stands: a picture, "Enlarge", "edit", or the lookup of an ISBN."""
    if ref.end - ref.start > _MAX_LABEL:
        return None
    text = layout.text
    anchor = text[ref.start : ref.end].strip()
    if not anchor:
        link = ref.element
        return (
            "image"
            if link.tag == "a" and (link.attr("title") or link.attr("aria-label") or link.select_one("*"))
            else None
        )
    if _ENLARGE.fullmatch(anchor):
        return "image"
    if "action=edit" in href or ("edit" in href and _EDIT.fullmatch(anchor)):
        return "edit link"
    if anchor.lower() in _IDENTIFIER_NAMES:
        return "identifier lookup" if _IDENTIFIER_VALUE.match(text, ref.end) else None
    name = _CATALOGUE_NAME.search(text, max(ref.start - 10, 0), ref.start) if anchor[0].isdigit() else None
    return "identifier lookup" if _CATALOGUE_NUMBER.fullmatch(name[0] + anchor if name else anchor) else None
