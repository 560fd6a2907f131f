"""Finds the source file and line that each link of a built page came from."""

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.references import names_host
from link_harvest.audit.check.source_pairs import LinkTraits, SourcePairs
from link_harvest.audit.check.source_ranking import FileRanking
from link_harvest.audit.check.source_text import SourceText
from link_harvest.audit.check.suggestions import letters_of
from link_harvest.audit.fix.builds import is_build_folder
from link_harvest.model.records import Occurrence
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.paths import INDEX_NAMES, absolute
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader

_ORDER_PREFIX = lazy_pattern(r"^[\d_-]+[_-](?=\D)")  # `01-intro` and `2026-01-31-launch` are published without it
_TEMPLATE_REGIONS = ("nav", "header", "footer")
_TEXTS_KEPT = 8  # several pages may come from one file
_MIN_SENTENCE = 12  # letters besides the anchor's; shorter contexts repeat by chance


class SourceLink(msgspec.Struct, frozen=True):
    """A built link's place in the sources."""

    file: str
    line: int
    # Set if a link there names the same destination, so that its URL is the one to edit.
    page: StoredDocument | None = None
    link: Occurrence | None = None


class _SourceFile:
    def __init__(self, path: str, document: StoredDocument, links: Sequence[Occurrence]) -> None:
        self.path = path
        self.document = document
        self.is_html = document.facts.source is None
        self.records = links
        self.links = [_link(index, link, is_built=False) for index, link in enumerate(links) if link.line]


class SourceMap:
    """Matches built pages against the run of their sources."""

    def __init__(self, context: RunContext, build: str | None) -> None:
        """`build` is the checked folder, which may lie among the sources."""
        self.context, run = context, context.run
        is_build = cache(
            lambda folder: is_build_folder(folder, ()) or bool(build and folder.is_relative_to(absolute(build)))
        )
        self._ranking: FileRanking[_SourceFile] = FileRanking()
        self._text_of = lru_cache(_TEXTS_KEPT)(SourceText)
        files = []
        self._ignored_targets: set[str] = set()
        for document in run.documents():
            path = document.file
            if document.kind != "page" or path is None:
                continue
            if document.facts.source is None and is_build(absolute(path).parent):
                continue
            file = _SourceFile(path, document, run.occurrences(document.id))
            files.append(file)
            self._ranking.add(file, _clues(document.url, file.links, is_built=False), len(_names(document.url)))
            for link in file.links:
                if file.records[link.number].ignored:
                    self._ignored_targets |= link.targets
        self._pairs = SourcePairs(files)

    def ignored(self, build: RunReader, page: StoredDocument) -> set[int]:
        """Returns the indexes of the page's links that a mark in their source silences. A build may drop comments."""
        references = build.references(page.id) if self._ignored_targets else ()
        if all(self._ignored_targets.isdisjoint(_targets(record, is_built=True)) for record in references):
            return set()
        sources = self.match(page, build.occurrences(page.id))
        return {index for index, source in sources.items() if source.link and source.link.ignored}

    def match(self, page: StoredDocument, records: Sequence[Occurrence]) -> dict[int, SourceLink]:
        """Returns the source of each of the page's links that has one, by the link's index."""
        links = [_link(index, record, is_built=True) for index, record in enumerate(records)]
        own = self._ranking.best(_clues(page.url, links, is_built=True))
        found: dict[int, SourceLink] = {}
        for link, file, source in self._pairs.of(links, own):
            editable = (file.document, file.records[source.number]) if link.targets & source.targets else ()
            found[link.number] = SourceLink(file.path, source.line or 0, *editable)
        rest = [link for link in links if link.number not in found and records[link.number].region == "main"]
        if own and rest:
            text = self._text_of(own.path)
            found |= {
                link.number: SourceLink(own.path, line) for link in rest if (line := text.line_of(records[link.number]))
            }
        return found


def _clues(url: str, links: Sequence[LinkTraits], *, is_built: bool) -> dict[Hashable, int]:
    """Returns what shows which file a page was built from, with the weights: its path, and its links' sentences."""
    names = _names(url)
    clues: dict[Hashable, int] = {link.sentence: 1 for link in links if link.sentence}
    clues |= {tuple(names[:count]): 2 for count in range(1, len(names) + 1)}
    if not names[0] if is_built else _is_index(url):  # the home page may come from the index of any folder
        clues[None] = 2
    return clues


def _targets(record: Occurrence, *, is_built: bool) -> frozenset[str]:
    """Returns the names of a link's destination, one of which the link should have on the other side of a build."""
    url, raw = record.resolved_url, record.raw_href.strip()
    targets = {f"written {raw}"}
    if url and names_host(raw):
        targets.add(url)
    # A generator changes a link's directories and extension, and keeps the name of the page and the fragment.
    if url and (record.internal if is_built else not names_host(raw)):
        targets.add(f"{_names(url)[0]}#{unquote(url.partition('#')[2])}")
    # Sphinx makes a label the fragment, and its heading the anchor.
    if label := (url or "").partition("#")[2] if is_built else raw * (record.attribute == "ref"):
        targets.add(f"label {letters_of(label)}")
    return frozenset(targets)


def _link(index: int, record: Occurrence, *, is_built: bool) -> LinkTraits:
    anchor, sentence = letters_of(record.anchor), letters_of(record.context)
    return LinkTraits(
        index,
        record.line,
        record.type == "link",
        record.region in _TEMPLATE_REGIONS,
        _targets(record, is_built=is_built),
        anchor,
        sentence if len(sentence) >= len(anchor) + _MIN_SENTENCE else "",
        letters_of(record.heading or ""),
    )


def _names(url: str) -> list[str]:
    """Returns the names in a URL's path, last first, without what differs between a file and its page."""
    *directories, last = unquote(urls.path(url)).split("/")
    segments = directories if _is_index(url) else [*directories, last.rpartition(".")[0] or last]
    return [letters_of(_ORDER_PREFIX.sub("", segment)) for segment in reversed(segments)]


def _is_index(url: str) -> bool:
    name = urls.path(url).rpartition("/")[2]
    return not name or letters_of(name.partition(".")[0]) in INDEX_NAMES
