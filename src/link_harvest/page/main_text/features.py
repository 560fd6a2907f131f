"""Describes a page, its blocks of text and its links to the model.

Most features say where the page's prose is and how a block lies to it, so they need no class names and no language.
After any change here, train the model again.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from link_harvest.page.layout import traits
from link_harvest.page.layout.boxes import Box, Layout, ReferenceSpan
from link_harvest.page.layout.class_names import traits_of_names, words_of_name
from link_harvest.page.main_text import labels
from link_harvest.page.main_text.model import Features
from link_harvest.page.regions.articles import PageHints, is_article
from link_harvest.page.regions.assignment import TextRegion, nesting_counts
from link_harvest.page.regions.content import find_core, prose_lengths, widen_core
from link_harvest.page.resolver import Resolver
from link_harvest.patterns import lazy_pattern

_QUOTE, _TABLE = 1 << 24, 1 << 25  # beyond the bits of traits.py
_TAG_TRAITS = {"blockquote": _QUOTE, "table": _TABLE, "figure": traits.CAPTION}
_FAR = 9999  # the distance to something that the page lacks
_MIN_PARAGRAPH = 80  # characters
_MAX_LABEL = 60
_MAX_READ = 200  # of a block's text, a name or a URL
_MAX_LIST = 12  # runs from a label to the last item that it introduces
_MAX_TEASER_PROSE = 600
_FIRST_WORDS = 5
_WORD = lazy_pattern(r"[^\W\d_]{2,}")


class _Ancestry(NamedTuple):
    """What a box inherits. The core and the boxes around it pass on no names, since they hold the main text."""

    traits: int
    names: frozenset[str]
    level: int  # how far above the core its lineage joins the core's
    branch: Box | None  # its outermost ancestor below that point


class _TagPath:
    """Totals of the runs that have the same tags from the root down: an article's paragraphs, or a list's titles."""

    __slots__ = ("first", "last", "linked", "prose", "runs", "size")

    def __init__(self, first: int) -> None:
        self.first = self.last = first
        self.runs = self.size = self.linked = self.prose = 0


class FeatureReader:
    """Holds running totals over a page's runs, so that any feature of any block takes constant time."""

    def __init__(self, layout: Layout, regions: list[TextRegion], hints: PageHints, resolver: Resolver) -> None:
        self._layout, self._regions, self._hints, self._resolver = layout, regions, hints, resolver
        runs = layout.runs
        prose = prose_lengths(layout)
        boilerplate = [box for box in layout.named if box.traits & traits.BOILERPLATE]
        self._excluded = excluded = nesting_counts(boilerplate, len(runs))
        self._core = find_core(layout, prose) or layout.boxes[0]
        self._root = widen_core(layout, self._core, prose, excluded)

        # Each of these has the total before each run, then that of the page.
        self._prose = _totals(prose)
        self._linked = _totals([run.linked for run in runs])
        self._pictures = _totals([run.start == run.end for run in runs])
        self._free_prose = _totals([0 if out else length for length, out in zip(prose, excluded, strict=False)])
        self.in_main = in_main = [
            not out and found.region == "main" for found, out in zip(regions, excluded, strict=False)
        ]
        self._main = _totals([run.end - run.start if inside else 0 for run, inside in zip(runs, in_main, strict=True)])
        self._main_linked = sum([run.linked for run, inside in zip(runs, in_main, strict=True) if inside])

        menus = [box for box in boilerplate if box.traits & traits.REGIONS and self._is_minor(box)]
        # Most links are bare ones in a menu, header, footer or sidebar, and need no model.
        counts = nesting_counts(menus, len(runs))
        self.is_menu_item = [count > 0 and not length for count, length in zip(counts, prose, strict=False)]
        paragraphs = [index for index, length in enumerate(prose) if length >= _MIN_PARAGRAPH and not excluded[index]]
        self._paragraphs = [-_FAR, *paragraphs, len(runs) + _FAR]
        self._headings = [box for box in layout.headings if box.end > box.start]
        self._heading_runs = [box.first_run for box in self._headings]
        titles = [box for box in self._headings if box.tag == "h1"]
        self._title = next((box for box in reversed(titles) if box.first_run <= self._core.first_run), None)
        self._title = self._title or next(iter(titles), None)
        self._paths = _paths_of_runs(layout, prose)
        self._top_path = max(self._paths, key=lambda path: path.prose)
        self._ancestry = {box: _Ancestry(0, frozenset(), level, None) for level, box in enumerate(self._core.lineage())}

    def of_page(self) -> Features:
        layout, prose, main = self._layout, self._prose[-1] + 1, self._main[-1] + 1
        linked_headings = sum(self._link_density(box) > 0.5 for box in self._headings)
        return Features(
            {
                "page_is_article": is_article(layout, self._hints),
                "page_has_code": any(run.box.tag == "pre" for run in layout.runs),
                "page_prices": sum(map(layout.text.count, "$€£")) / len(layout.runs),
                "page_size": len(layout.text),
                "page_links": len(layout.refs),
                "page_free_prose": self._free_prose[-1],
                "page_pictures": self._pictures[-1] / len(layout.runs),
                "page_headings": len(self._headings),
                "page_linked_headings": linked_headings / (len(self._headings) + 1),
                "page_title_length": self._title.size if self._title else 0,
                "page_main_link_density": self._main_linked / main,
                "page_main_prose_density": self._free_prose[-1] / main,
                "page_core_prose_share": self._prose_in(self._core) / prose,
                "page_root_link_density": self._link_density(self._root),
                "page_top_path_prose_share": self._top_path.prose / prose,
            },
            {"page_types": self._hints.declared_types},
        )

    def of_block(self, index: int) -> tuple[Features, int]:
        """Returns the features of a run, and the kinds of boilerplate that its names and phrases suggest."""
        layout, prose, core, root = self._layout, self._prose, self._core, self._root
        runs, run, path = layout.runs, layout.runs[index], self._paths[index]
        box, length = run.box, run.end - run.start
        inherited, names, level, branch = self._ancestry_of(box)
        branch = branch or box
        branch_runs = branch.stop_run - branch.first_run
        group = box  # the smallest box that holds more than this run: its list, row or card
        while group.parent and group.end - group.start <= length + 2:
            group = group.parent
        page_prose, main = prose[-1] + 1, self._main[-1] + 1
        at = bisect_right(self._paragraphs, index)
        text = layout.text[run.start : min(run.end, run.start + _MAX_READ)].lower()
        heading, label_kind = self._heading_above(index), _kind_of_label(self._label_above(index))
        heading_text = layout.text[heading.start : min(heading.end, heading.start + _MAX_LABEL)] if heading else ""
        if heading:
            kind = _kind_of_label(heading_text)
            if kind == traits.COMMENTS or prose[index] - prose[heading.first_run] < _MAX_TEASER_PROSE:
                label_kind |= kind
        opening_kind, wording_kind = labels.kind_of_opening(text), labels.kind_of_wording(text)
        numbers: dict[str, float] = {
            # The run itself.
            "length": length,
            "unlinked_length": length - run.linked,
            "link_density": run.linked / (length + 1),
            "ends_sentence": length > 0 and layout.text[run.end - 1] in '.!?。”")',
            "is_div": box.tag == "div",
            # What the markup and the wording say.
            "in_main_region": self._regions[index].region == "main",
            "in_heading": inherited & traits.HEADING > 0,
            "in_caption": inherited & traits.CAPTION > 0,
            "in_comments": inherited & traits.COMMENTS > 0,
            "in_quote": inherited & _QUOTE > 0,
            "in_table": inherited & _TABLE > 0,
            "boilerplate_depth": self._excluded[index],
            "boilerplate_opening": opening_kind > 0,
            "boilerplate_label": label_kind > 0,
            "boilerplate_wording": wording_kind > 0,
            # Its position.
            "main_position": self._main[index] / main,
            "prose_position": self._free_prose[index] / (self._free_prose[-1] + 1),
            "prose_before": self._free_prose[index],
            "root_prose_before": prose[index] - prose[root.first_run],
            "root_prose_after": prose[root.stop_run] - prose[index + 1],
            "levels_above_core": level,
            "runs_from_core": min(index - core.first_run, 0) or max(index + 1 - core.stop_run, 0),
            "runs_from_title": index - self._title.first_run if self._title else _FAR,
            "runs_from_heading": index - heading.first_run if heading else _FAR,
            # Its neighbours.
            "runs_to_paragraph": self._paragraphs[at] - index,
            "runs_from_paragraph": index - self._paragraphs[at - 1 - (self._paragraphs[at - 1] == index)],
            "previous_length": runs[index - 1].end - runs[index - 1].start if index else -1,
            "group_links": group.stop_ref - group.first_ref,
            "group_run_length": (group.end - group.start) / (group.stop_run - group.first_run),
            "branch_size": branch.end - branch.start,
            "branch_links": branch.stop_ref - branch.first_ref,
            "branch_link_density": self._link_density(branch),
            "branch_prose_density": self._prose_in(branch) / (branch.end - branch.start + 1),
            "branch_run_length": (branch.end - branch.start) / branch_runs,
            "branch_pictures": (self._pictures[branch.stop_run] - self._pictures[branch.first_run]) / branch_runs,
            # The runs that are marked up like it.
            "path_runs": path.runs,
            "path_run_length": path.size / path.runs,
            "path_link_density": path.linked / (path.size + 1),
            "is_top_path": path is self._top_path,
            "path_page_share": path.size / (len(layout.text) + 1),
            "path_main_share": path.size / main,
            "path_prose_share": path.prose / page_prose,
            "runs_from_top_path_start": index - self._top_path.first,
            "runs_to_top_path_end": self._top_path.last - index,
        }
        sets = {
            "name_words": names,
            "opening_words": text.split(maxsplit=3)[:3],
            "heading_words": _first_words(heading_text),
        }
        return Features(numbers, sets), (inherited & labels.KINDS | opening_kind) or label_kind or wording_kind

    def of_link(self, ref: ReferenceSpan, index: int) -> tuple[Features, int]:
        """Returns the features of a link in the run `index`, and the kinds of boilerplate that it suggests."""
        attribute, run = ref.element.attr, self._layout.runs[index]
        href, rel = attribute("href") or "", attribute("rel") or ""
        resolved, internal, _ = self._resolver.resolve(href)
        is_external = bool(resolved and not internal)
        classes = attribute("class") or ""
        names = f"{classes} {self._hints.span_classes.get(ref.element, '')}"
        kind = traits_of_names(names) | labels.kind_of_target(
            rel, "" if is_external else (resolved or href)[:_MAX_READ]
        )
        anchor = self._layout.text[ref.start : min(ref.end, ref.start + _MAX_READ)].strip()
        numbers: dict[str, float] = {
            "anchor_spaces": anchor.count(" "),
            "anchor_is_lower_case": anchor[:1].islower(),
            "has_class": bool(classes),
            "length_after_anchor": run.end - ref.end,
            "is_external": is_external,
            "boilerplate_link": kind & (traits.BOILERPLATE | labels.KINDS) > 0,
        }
        sets = {"link_name_words": _name_words(f"{names} {rel}"), "anchor_words": _first_words(anchor[:_MAX_LABEL])}
        return Features(numbers, sets), kind

    def group_of(self, index: int) -> tuple[object, bool]:
        """Returns what runs that are marked up alike share: their tags, and whether they are mostly link."""
        run = self._layout.runs[index]
        return self._paths[index], 2 * run.linked > run.end - run.start

    def _prose_in(self, box: Box) -> int:
        return self._prose[box.stop_run] - self._prose[box.first_run]

    def _link_density(self, box: Box) -> float:
        return (self._linked[box.stop_run] - self._linked[box.first_run]) / (box.end - box.start + 1)

    def _is_minor(self, box: Box) -> bool:
        """Whether a box is too small a part of the page to be a misnamed wrapper of its content."""
        is_short = box.traits & traits.LANDMARK > 0 or 2 * box.size < len(self._layout.text)
        return is_short and 3 * self._prose_in(box) <= self._prose[-1]

    def _ancestry_of(self, box: Box) -> _Ancestry:
        unknown = []
        while box not in self._ancestry and box.parent:
            unknown.append(box)
            box = box.parent
        found = self._ancestry[box]
        for inner in reversed(unknown):
            inherited, names, level, branch = found
            if inner.traits & traits.COMMENTS or 2 * self._prose_in(inner) <= self._prose[-1]:
                for value in (inner.element.attr("class"), inner.element.attr("id")):
                    if value:
                        names |= _name_words(value)
            inherited |= inner.traits | _TAG_TRAITS.get(inner.tag, 0)
            found = self._ancestry[inner] = _Ancestry(inherited, names, level, branch or inner)
        return found

    def _heading_above(self, index: int) -> Box | None:
        at = bisect_right(self._heading_runs, index - (self._layout.runs[index].box.traits & traits.HEADING > 0))
        return self._headings[at - 1] if at else None

    def _label_above(self, index: int) -> str:
        """Returns the short line without links, such as "Related:", that introduces the run's list."""
        for run in reversed(self._layout.runs[max(index - _MAX_LIST, 0) : index]):
            if run.end > run.start and not run.linked:
                return self._layout.text[run.start : run.end] if run.end - run.start <= _MAX_LABEL else ""
        return ""


def _totals(values: list[int] | list[bool]) -> list[int]:
    return [0, *accumulate(values)]


def _paths_of_runs(layout: Layout, prose: list[int]) -> list[_TagPath]:
    numbers: dict[tuple[int, str], int] = {}
    of_boxes: list[int] = []
    for box in layout.boxes:
        of_boxes.append(numbers.setdefault((of_boxes[box.parent.index] if box.parent else -1, box.tag), len(numbers)))
    paths: dict[int, _TagPath] = {}
    of_runs = []
    for index, run in enumerate(layout.runs):
        number = of_boxes[run.box.index]
        path = paths.get(number) or paths.setdefault(number, _TagPath(index))
        path.last = index
        path.runs += 1
        path.size += run.end - run.start
        path.linked += run.linked
        path.prose += prose[index]
        of_runs.append(path)
    return of_runs


@lru_cache(maxsize=1024)
def _kind_of_label(text: str) -> int:
    return labels.kind_of_opening(text.lower())


@lru_cache(maxsize=1024)
def _first_words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower())[:_FIRST_WORDS])


def _name_words(names: str) -> frozenset[str]:
    return _cached_name_words(names[:_MAX_READ])


@lru_cache(maxsize=4096)
def _cached_name_words(names: str) -> frozenset[str]:
    return frozenset(words_of_name(names))
