"""Draws the sample of links for a review sheet.

Each link has a rank, a hash of the seed and the link, and each stratum keeps its lowest ranks. So memory is bounded,
the order of the pages does not matter, and a menu that repeats on every page counts once.
"""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, zip_longest
from operator import attrgetter
from typing import get_args

import msgspec
from msgspec.structs import replace

from link_harvest.extraction.reading import PageOutcome, PageReader, obstacle_finding
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.model.documents import Document
from link_harvest.model.pages import Page, PageFinding
from link_harvest.model.records import ContextKind, ContextUnit, LinkRecord, Occurrence, Region
from link_harvest.model.reviews import ReviewRow
from link_harvest.page.policies import Policies

_UNITS: tuple[ContextUnit, ...] = get_args(ContextUnit)


class SampledLink(msgspec.Struct, frozen=True):
    """A candidate for the review sheet, with its context in each unit."""

    rank: bytes
    record: LinkRecord  # in the unit `auto`, whose kind of context is part of the stratum
    by_unit: dict[ContextUnit, Occurrence]


class SampledPage(msgspec.Struct, frozen=True):
    """One page's candidates for the review sheet."""

    page: Page
    links: list[SampledLink]
    failure: PageFinding | None = None  # there was no page, or it was not the content


class LinkSample:
    """Holds, for each region and kind of context, as many links as the sheet could need."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._strata: defaultdict[tuple[Region, ContextKind], dict[bytes, SampledLink]] = defaultdict(dict)

    def add(self, links: Iterable[SampledLink]) -> None:
        for link in links:
            stratum = self._strata[link.record.region, link.record.context_kind]
            stratum.setdefault(link.rank, link)
            if len(stratum) > 2 * self._size:
                for rank in sorted(stratum)[self._size :]:
                    del stratum[rank]

    def ranked(self) -> list[list[SampledLink]]:
        """Returns each stratum's links, lowest rank first."""
        strata = [sorted(links.values(), key=attrgetter("rank"))[: self._size] for links in self._strata.values()]
        return sorted(strata, key=lambda links: links[0].rank)

    def rows(self, seed: int) -> list[ReviewRow]:
        """Takes links from the strata in turn. Within a stratum, each run of four links gets all four units."""
        links = list(islice(filter(None, chain.from_iterable(zip_longest(*self.ranked()))), self._size))
        links.sort(key=lambda link: (link.record.region, link.record.context_kind))
        generator = random.Random(seed)
        units = chain.from_iterable(generator.sample(_UNITS, len(_UNITS)) for _ in links)
        rows = [_row(link, unit) for link, unit in zip(links, units, strict=False)]
        generator.shuffle(rows)
        return rows


class PageSampler(msgspec.Struct, frozen=True):
    """Reads a page in every unit, and returns those of its links that the sheet could need."""

    reader: PageReader
    policies: Policies
    size: int
    seed: int

    def __call__(self, retrieved: Retrieved) -> PageOutcome[SampledPage]:
        page, document = self.reader.read(retrieved)
        if isinstance(document, PageFinding):
            return PageOutcome(SampledPage(page, [], document))
        if obstacle := document.facts.obstacle:
            return PageOutcome(
                SampledPage(page, [], obstacle_finding(obstacle)), "shell" if obstacle == "shell" else None
            )
        by_unit: dict[ContextUnit, list[Occurrence]] = {"auto": document.occurrences}
        for unit in _UNITS[1:]:
            options = replace(self.reader.options, context_unit=unit, main_text=False)
            again = replace(self.reader, options=options).read(retrieved)[1]
            if not isinstance(again, Document):
                return PageOutcome(SampledPage(page, [], again))
            by_unit[unit] = again.occurrences
        sample = LinkSample(self.size)
        records = self.policies.records(document.occurrences, retrieved.source_url, page.observed_at)
        sample.add(
            SampledLink(self._rank(record), record, {unit: each[at] for unit, each in by_unit.items()})
            for at, record in enumerate(records)
            if record.rejection is None or record.rejection.reason == "no-base"
        )
        return PageOutcome(SampledPage(page, list(chain(*sample.ranked()))), None, document.facts.scripted)

    def _rank(self, record: LinkRecord) -> bytes:
        identity = (str(self.seed), record.resolved_url or record.raw_href, record.anchor, record.context)
        return hashlib.sha256(msgspec.json.encode(identity)).digest()


def _row(link: SampledLink, unit: ContextUnit) -> ReviewRow:
    record, shown = link.record, link.by_unit[unit]
    return ReviewRow(
        unit, record.anchor, record.resolved_url, shown.context, record.heading, record.region, shown.context_kind,
        record.source_url, record.raw_href, record.line,
    )  # fmt: skip
