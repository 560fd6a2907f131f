"""Builds the result of `resources`: one entry for each type and URL."""

from collections.abc import Iterable, Iterator
from typing import cast
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.extraction.reading import PageOutcome, PageReader, obstacle_finding
from link_harvest.extraction.retrieved import Retrieved
from link_harvest.model.pages import Page, PageFinding
from link_harvest.model.records import Occurrence, ResourceType
from link_harvest.model.resources import Resource

# For each URL and type, the first title that a page gave it, or an empty one.
Titles = dict[tuple[str, str], str]


class PageResources(msgspec.Struct, frozen=True):
    """The resources of one page, or the reason why it has none."""

    page: Page
    titles: Titles
    failure: PageFinding | None = None  # there was no page to read
    warning: PageFinding | None = None  # there was a page, but perhaps not the content


class ResourceListing(msgspec.Struct, frozen=True):
    """The page processor of `resources`."""

    reader: PageReader
    types: frozenset[str]
    content_links: bool
    external_links: bool
    resolve: bool

    def __call__(self, retrieved: Retrieved) -> PageOutcome[PageResources]:
        page, document = self.reader.read(retrieved)
        if isinstance(document, PageFinding):
            return PageOutcome(PageResources(page, {}, document))
        titles: Titles = {}
        add_titles(titles, self._entries(document.occurrences))
        obstacle = document.facts.obstacle
        result = PageResources(page, titles, warning=obstacle_finding(obstacle) if obstacle else None)
        return PageOutcome(result, "shell" if obstacle == "shell" else None, document.facts.scripted)

    def _entries(self, occurrences: list[Occurrence]) -> Iterator[tuple[tuple[str, str], str]]:
        for each in occurrences:
            if each.syntax not in (None, "no-base") or each.type not in self.types:
                continue
            written = each.raw_href.strip()
            if each.type == "link":
                is_relative = each.syntax == "no-base" and not written.startswith("//")
                if not (self.content_links if each.internal or is_relative else self.external_links):
                    continue
            yield (each.resolved_url or written if self.resolve else written, each.type), each.title or each.anchor


def add_titles(titles: Titles, more: Iterable[tuple[tuple[str, str], str]]) -> None:
    for key, title in more:
        if not titles.get(key):
            titles[key] = title


def resources_of(titles: Titles) -> list[Resource]:
    return [
        Resource(url, titles[url, kind] or _last_segment(url), cast(ResourceType, kind)) for url, kind in sorted(titles)
    ]


def _last_segment(url: str) -> str:
    """For a site's root that is its host."""
    path = urls.without_fragment(url).partition("?")[0].rstrip("/")
    return unquote(path.rpartition("/")[2])
