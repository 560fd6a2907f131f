"""Finds the source file and line that each link of a built page came from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from operator import eq
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.references import names_host
from link_harvest.audit.check.source_text import SourceText
from link_harvest.audit.check.suggestions import letters_of
from link_harvest.audit.fix.builds import is_build_folder
from link_harvest.model.records import Occurrence
from link_harvest.sites.paths import absolute
from link_harvest.sites.source_tree import INDEX_NAMES
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader

_ORDER_PREFIX = re.compile(r"^[\d_-]+[_-](?=\D)")  # `01-intro` and `2026-01-31-launch` are published without it
_TEMPLATE_REGIONS = ("nav", "header", "footer")
_MIN_SENTENCE = 12  # letters besides the anchor's; shorter contexts repeat by chance


class SourceLink(msgspec.Struct, frozen=True):
    """A built link's place in the sources."""

    file: str
    line: int
    # Set if a link there names the same destination, so that its URL is the one to edit.
    page: StoredDocument | None = None
    link: Occurrence | None = None


class _LinkTraits(msgspec.Struct, frozen=True):
    """The traits by which a built link is matched with its source."""

    number: int
    line: int | None
    is_hyperlink: bool
    targets: frozenset[str]
    anchor: str
    sentence: str
    heading: str


class _SourceFile:
    def __init__(self, path: str, document: StoredDocument, links: Sequence[Occurrence]) -> None:
        self.path = path
        self.document = document
        self.names = _names(document.url)
        self.is_html = document.facts.source is None
        self.records = links
        self.links = [_link(index, link, is_built=False) for index, link in enumerate(links) if link.line]

    @cached_property
    def by_key(self) -> dict[str, list[_LinkTraits]]:
        found = defaultdict(list)
        for link in self.links:
            for key in {*link.targets, link.anchor} - {""}:
                found[key].append(link)
        return found


class SourceMap:
    """Matches built pages against the run of their sources."""

    def __init__(self, context: RunContext, build: str | None) -> None:
        """`build` is the checked folder, which may lie among the sources."""
        self.context, run = context, context.run
        is_build = cache(
            lambda folder: is_build_folder(folder, ()) or bool(build and folder.is_relative_to(absolute(build)))
        )
        self._by_name: defaultdict[str, list[_SourceFile]] = defaultdict(list)
        self._by_sentence: defaultdict[str, list[tuple[_SourceFile, _LinkTraits]]] = defaultdict(list)
        self._by_target: defaultdict[str, list[tuple[_SourceFile, _LinkTraits]]] = defaultdict(list)
        self._ignored_targets: set[str] = set()
        for document in run.documents():
            path = document.file
            if document.kind != "page" or path is None:
                continue
            if document.facts.source is None and is_build(absolute(path).parent):
                continue
            file = _SourceFile(path, document, run.occurrences(document.id))
            self._by_name[file.names[0]].append(file)
            if _is_index(document.url):
                self._by_name[""].append(file)
            for link in file.links:
                if file.records[link.number].ignored:
                    self._ignored_targets |= link.targets
                if link.sentence:
                    self._by_sentence[link.sentence].append((file, link))
                for target in link.targets:
                    self._by_target[target].append((file, link))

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
        own = self._file_of(page, links)
        pairs = [
            (-score, link.number, source.number, link, file, source)
            for link, record in zip(links, records, strict=True)
            for score, file, source in self._candidates(link, record, own)
        ]
        # Best first, and each source link once: of two like links the first is the first, and a menu's copy is none.
        found: dict[int, SourceLink] = {}
        used = set()
        for *_, link, file, source in sorted(pairs, key=lambda pair: pair[:3]):
            if link.number not in found and (file, source.number) not in used:
                used.add((file, source.number))
                editable = (file.document, file.records[source.number]) if link.targets & source.targets else ()
                found[link.number] = SourceLink(file.path, source.line or 0, *editable)
        rest = [link for link in links if link.number not in found and records[link.number].region == "main"]
        if own and rest:
            text = SourceText(own.path)
            found |= {
                link.number: SourceLink(own.path, line) for link in rest if (line := text.line_of(records[link.number]))
            }
        return found

    def _file_of(self, page: StoredDocument, links: Sequence[_LinkTraits]) -> _SourceFile | None:
        """Returns the file that the page was built from, as its path and the sentences of its links show."""
        names = _names(page.url)
        scores: Counter[_SourceFile] = Counter()
        for sentence in {link.sentence for link in links}:
            scores.update({file for file, _ in self._by_sentence.get(sentence, ())})
        for file in self._by_name.get(names[0], ()):
            scores[file] += 2 * (sum(takewhile(bool, map(eq, names, file.names))) or 1)
        ranks = sorted(((score, -len(file.names)), file.path, file) for file, score in scores.items())
        if not ranks or (len(ranks) > 1 and ranks[-1][0] == ranks[-2][0]):
            return None
        return ranks[-1][2]

    def _candidates(
        self, link: _LinkTraits, record: Occurrence, own: _SourceFile | None
    ) -> Iterator[tuple[int, _SourceFile, _LinkTraits]]:
        in_template = record.region in _TEMPLATE_REGIONS
        if own:
            for source in {each for key in (*link.targets, link.anchor) for each in own.by_key.get(key, ())}:
                score = _likeness(link, source)
                if score and (not in_template or (link.sentence and link.sentence == source.sentence)):
                    yield score + 1, own, source
        # In another file, such as an include or a template, only if no second file has it too.
        alike = [(file, source) for file, source in self._by_sentence.get(link.sentence, ()) if _likeness(link, source)]
        alike = alike or [
            (file, source)
            for target in link.targets
            for file, source in self._by_target.get(target, ())
            if source.anchor == link.anchor
            and (file.is_html or (link.heading and link.heading == source.heading and not in_template))
        ]
        if len({file for file, _ in alike}) == 1:
            yield from ((_likeness(link, source), file, source) for file, source in alike)


def _likeness(link: _LinkTraits, source: _LinkTraits) -> int:
    """Scores a pair. It is 0 unless two things agree, of which one is the destination or the anchor."""
    target, anchor = not link.targets.isdisjoint(source.targets), link.anchor == source.anchor
    sentence = bool(link.sentence) and link.sentence == source.sentence
    heading = link.heading == source.heading
    if link.is_hyperlink != source.is_hyperlink or not (target or (anchor and link.anchor)):
        return 0
    return 8 * target + 4 * anchor + 6 * sentence + 2 * heading if target + anchor + sentence + heading > 1 else 0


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


def _link(index: int, record: Occurrence, *, is_built: bool) -> _LinkTraits:
    anchor, sentence = letters_of(record.anchor), letters_of(record.context)
    return _LinkTraits(
        index,
        record.line,
        record.type == "link",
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
