"""Loads labelled pages, alters their markup, and scores an extractor on them."""

import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import turbohtml

import link_harvest

_MISLEADING_NAMES = ("u-hide-print", "js-code-nav-container", "share-wrapper", "sidebar-layout", "comments-open")


@dataclass(frozen=True)
class Page:
    url: str
    html: str
    type: str
    inside: frozenset[str]  # the URLs, without fragments, of the links in the main text
    undecided: frozenset[str] = frozenset()  # not scored
    text: str = ""  # the main text, if the labels have it
    source: str = ""  # the folder's name

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    def fold(self, count: int) -> int:
        """All pages of a host are in one fold, so no site is both trained and scored on."""
        return zlib.crc32(self.host.encode()) % count


def load_pages(folder: Path) -> list[Page]:
    """Reads a folder of gzipped pages and its labels.json or labels.json.gz. training/README.md has the format."""
    labels_file = next(folder.glob("labels.json*"), None)
    if labels_file is None:
        raise SystemExit(f"{folder} has no labels.json or labels.json.gz. See training/README.md for the format.")
    return [
        Page(
            label["url"],
            _read(folder / name),
            label.get("type", "article"),
            frozenset(label["inside"]),
            frozenset(label["undecided"]),
            label.get("text", ""),
            folder.resolve().name,
        )
        for name, label in json.loads(_read(labels_file)).items()
    ]


def _read(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8", "replace")


def scrambled(page: Page) -> Page:
    """Returns the page with every class and id replaced by a meaningless one."""
    tree = turbohtml.parse(page.html)
    for element in tree.select("[class], [id]"):
        for name in ("class", "id"):
            if value := element.attr(name):
                element.attrs[name] = " ".join(f"x{zlib.crc32(word.encode())}" for word in value.split())
    return replace(page, html=tree.serialize())


def misnamed(page: Page) -> Page:
    """Returns the page with a misleading class on the innermost `div` that holds most of its paragraphs' text."""
    tree = turbohtml.parse(page.html)
    held: Counter[turbohtml.Element] = Counter()
    total = 0
    for paragraph in tree.select("p"):
        total += (length := len(paragraph.text))
        held.update({outer: length for outer in paragraph.ancestors if getattr(outer, "tag", "") == "div"})
    wrappers = [element for element, length in held.items() if 2 * length > total]
    if wrappers:
        name = _MISLEADING_NAMES[zlib.crc32(page.url.encode()) % len(_MISLEADING_NAMES)]
        wrappers[0].attrs["class"] = f"{wrappers[0].attr('class') or ''} {name}"
    return replace(page, html=tree.serialize())


def cited_urls(page: Page) -> set[str]:
    kept = link_harvest.extract(page.html, url=page.url, policy="citations").kept
    return {(link.resolved_url or "").partition("#")[0] for link in kept}


class Scores:
    """Counts right, extra and missed URLs by folder and page type, for several extractors or alterations."""

    def __init__(self) -> None:
        self._counts: defaultdict[tuple[str, str], defaultdict[str, Counter[str]]]
        self._counts = defaultdict(lambda: defaultdict(Counter))

    def add(self, column: str, pages: Iterable[Page], find: Callable[[Page], set[str]] = cited_urls) -> None:
        for page in pages:
            found = find(page) - page.undecided
            for kind in (page.type, "all"):
                counts = self._counts[page.source, kind][column]
                counts.update(pages=1, right=len(found & page.inside), wrong=len(found ^ page.inside))

    def add_with_alterations(self, pages: list[Page]) -> None:
        self.add("F1", pages)
        self.add("scrambled", map(scrambled, pages))
        self.add("misnamed", map(misnamed, pages))

    def print(self) -> None:
        for (source, kind), columns in sorted(self._counts.items()):
            scores = (
                f"{name} {2 * counts['right'] / max(2 * counts['right'] + counts['wrong'], 1):.3f}"
                for name, counts in columns.items()
            )
            pages = next(iter(columns.values()))["pages"]
            print(f"{source:12} {kind:14} {pages:5} pages  {'  '.join(scores)}")
