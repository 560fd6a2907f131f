"""Expands AsciiDoc documents with their includes, to learn each file's attributes and each page's ids."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import ParseOptions
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.includes import Origin
from link_harvest.sites.generators.links import Resolution
from link_harvest.sites.walk import Confinement

if TYPE_CHECKING:
    from link_harvest.page.sources.asciidoc.parts import MacroTarget


class DocumentSet(Protocol):
    """What this needs of a generator."""

    def documents(self) -> Iterable[Path]: ...
    def attributes_for(self, page: Path) -> dict[str, str]: ...
    def find_include(self, holder: Path, target: str) -> Resolution: ...
    def has_page(self, file: Path, *, is_included: bool) -> bool: ...


@dataclass
class Share:
    """One file's part in a document."""

    inherited: dict[str, str | None] = field(default_factory=dict)  # the attributes that it uses and does not set
    targets: dict[str, set[str]] = field(default_factory=dict)  # by the text as written, what each expands to
    is_whole: bool = False  # rather than an excerpt, or in a branch that is off


@dataclass
class Outline:
    """A document with all that it includes."""

    shares: dict[Path, Share] = field(default_factory=dict)
    ids: dict[str, None] = field(default_factory=dict)
    ids_by_title: dict[str, str] = field(default_factory=dict)
    id_hints: set[str] = field(default_factory=set)
    image_directories: dict[str, set[str]] = field(default_factory=dict)  # `imagesdir` at each image
    other_image_directories: set[str] = field(default_factory=set)  # which branches that are off set
    attributes: dict[str, str] = field(default_factory=dict)  # the few that a generator asks for, at the end
    unfollowed: set[str] = field(default_factory=set)  # the names of files that are shown as code, or are not found
    has_title: bool = False
    is_complete: bool = False


class Outlines:
    def __init__(self, site: DocumentSet, top: Path) -> None:
        self._site = site
        self._confinement = Confinement(top)
        self._outlines: dict[Path, Outline] = {}
        self._expansions: dict[Path, dict[str, set[str]]] = {}
        self._former_texts: dict[Path, str] = {}

    def of(self, page: Path) -> Outline:
        if page not in self._outlines:
            self._outlines[page] = Outline()
            with suppress(PageTooLargeError):  # the check reports that when it reads the file
                self._outlines[page] = self._expand(page)
        return self._outlines[page]

    def assume_text(self, former: Path, text: str) -> None:
        self._former_texts[former] = text
        self._outlines.pop(former, None)
        self._expansions.pop(former, None)

    def origins(self, file: Path) -> list[Origin]:
        """Returns the other pages that take in the file. One that has only some of its links is not certain."""
        shares = {page: self.of(page).shares[file] for page in self._holders.get(file, ()) if self.is_page(page)}
        count = len({written for share in shares.values() for written in share.targets})
        return [Origin(page, share.is_whole and len(share.targets) == count) for page, share in shares.items()]

    def shares(self, file: Path) -> list[Share]:
        """Returns the file's part in each page that shows it; if none does, in itself."""
        pages = [page for page in self._holders.get(file, ()) if self.is_page(page)]
        if not pages or self.is_page(file):
            pages.insert(0, file)
        return [self.of(page).shares.get(file, Share()) for page in pages]

    def expansions(self, file: Path) -> dict[str, set[str]]:
        """Returns what each of the file's targets becomes in those pages, by the text as written."""
        if file not in self._expansions:
            found = self._expansions[file] = {}
            for written, expanded in (each for share in self.shares(file) for each in share.targets.items()):
                found.setdefault(written, set()).update(expanded)
                if "#" in written and "{" in written:  # --fix asks for the path alone
                    found.setdefault(written.partition("#")[0], set()).update(
                        each.partition("#")[0] for each in expanded
                    )
        return self._expansions[file]

    def is_page(self, file: Path) -> bool:
        return self._site.has_page(file, is_included=file in self._holders)

    def may_be_included(self, file: Path) -> bool:
        """Whether an include that was not followed has the file's name."""
        return file.name in self._unfollowed

    @cached_property
    def _includers(self) -> list[Path]:
        return [file for file in self._site.documents() if "include::" in self._text(file)]

    @cached_property
    def _holders(self) -> dict[Path, list[Path]]:
        holders = defaultdict(list)
        for page in self._includers:
            for file in self.of(page).shares.keys() - {page}:
                holders[file].append(page)
        return dict(holders)

    @cached_property
    def _unfollowed(self) -> set[str]:
        return {name for page in self._includers if self.is_page(page) for name in self.of(page).unfollowed}

    def _text(self, file: Path) -> str:
        text = self._former_texts.get(file) or ("" if self._confinement.is_left_by(file) else text_of(file))
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _expand(self, page: Path) -> Outline:
        from link_harvest.page.reader import read_document
        from link_harvest.page.sources.asciidoc.attributes import REFERENCE
        from link_harvest.page.sources.asciidoc.parts import MacroTarget, RawHtml
        from link_harvest.page.sources.asciidoc.scanner import scan_asciidoc

        outline = Outline({page: Share(is_whole=True)}, is_complete=True)
        files, numbers = [page], {page: 0}

        def load(target: "MacroTarget") -> tuple[int, str] | None:
            holder, is_known = files[target.line.file], not REFERENCE.search(target.expanded)
            found = self._site.find_include(holder, target.expanded) if is_known and target.kind != "listing" else None
            if not (found and found.exists and found.path):
                outline.unfollowed.add(posixpath.basename(target.expanded))
                outline.is_complete &= target.kind == "listing" or bool(target.is_optional and found and found.judged)
                return None
            if numbers.setdefault(found.path, len(files)) == len(files):
                files.append(found.path)
            is_whole = target.kind == "include" and not target.is_optional and outline.shares[holder].is_whole
            outline.shares.setdefault(found.path, Share()).is_whole |= is_whole
            return numbers[found.path], self._text(found.path)

        scan = scan_asciidoc(self._text(page), self._site.attributes_for(page), load)
        for number, inherited in scan.attributes.inherited.items():
            outline.shares[files[number]].inherited = dict(inherited)
        for part in scan.parts:
            if isinstance(part, MacroTarget) and not part.is_optional:
                outline.shares[files[part.line.file]].targets.setdefault(part.written, set()).add(part.expanded)
                if part.kind in ("image", "video", "audio"):
                    outline.image_directories.setdefault(part.expanded, set()).add(part.directory)
        if html := "\n".join(part.html for part in scan.parts if isinstance(part, RawHtml)):
            options = ParseOptions(types=frozenset(), stage="references")
            scan.ids |= dict.fromkeys(read_document(html, options).fragment_ids)
        outline.is_complete &= not scan.awaits_ids
        outline.has_title = scan.title is not None
        outline.ids, outline.ids_by_title, outline.id_hints = scan.ids, scan.ids_by_title, scan.id_hints
        outline.other_image_directories = scan.attributes.alternatives.get("imagesdir", set())
        names = ("page-aliases", "relfileprefix")
        outline.attributes = {name: value for name in names if (value := scan.attributes.get(name))}
        return outline
