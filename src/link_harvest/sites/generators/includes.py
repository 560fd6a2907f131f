"""Knows which of a project's files take in the text of which others."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from link_harvest import formats
from link_harvest.errors import PageTooLargeError, UnreadableDocumentError
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LinkType
from link_harvest.model.sources import TEXT_INCLUDE_ROLES, Dialect
from link_harvest.page.markdown.front_matter import without_front_matter
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Resolution
from link_harvest.sites.walk import Confinement

_FILE_NAME = lazy_pattern(r"(?<![\w-])[\w-]+\.\w+")
_MAX_TAG_CHARS = 2000
_MAX_FILES = 2000  # that one page takes in


class Includer(Protocol):
    """What this needs of a generator."""

    project: Path
    content: dict[Path, str]
    page_extensions: tuple[str, ...]

    @property
    def sources(self) -> list[Path]: ...
    def dialect_of(self, file: Path) -> Dialect: ...
    def has_page(self, file: Path, *, is_included: bool) -> bool: ...
    def markers_of_includes(self) -> list[str]: ...


class Origin(NamedTuple):
    """A page that shows a file's text."""

    page: Path
    is_certain: bool  # whether each of the file's links resolves from it


class Includes:
    """A file is parsed only if it may matter, which a search for the generator's markers tells."""

    def __init__(self, generator: Includer, resolve: Callable[[Path, str, str], Resolution]) -> None:
        self._generator = generator
        self._resolve = resolve
        self._confinement = Confinement(generator.project)
        self._records = cache(self._read_records)
        self.origins = cache(self._find_origins)

    def whole(self, file: Path) -> tuple[Document, bool] | None:
        """Parses the file with all that it takes in, and tells whether each part was found.

        The parts are only appended, since their order does not change which ids there are.
        """
        seen, is_complete = {file}, True
        texts, size = [text_of(file)], 0
        waiting = [file]
        while waiting and len(texts) < _MAX_FILES and size < MAX_PAGE_BYTES:
            for found, _ in self._included(waiting.pop()):
                is_complete &= found.exists
                if found.exists and found.path and not self._confinement.is_left_by(found.path):
                    texts.append(without_front_matter(text_of(found.path))[0] if _is_prose(found.path) else "")
                    size += len(texts[-1])
                    waiting += [] if found.path in seen else [found.path]
                    seen.add(found.path)
        document = self._parse(file, "\n\n".join(texts), frozenset())
        return (document, is_complete and not waiting) if document else None

    def _find_origins(self, file: Path) -> list[Origin]:
        """Returns the pages that take in the file, through however many others."""
        found: dict[Path, bool] = {}
        waiting = [Origin(file, True)]
        while waiting:
            inner = waiting.pop()
            for holder, is_whole in self._holders(inner.page):
                if holder != file and holder not in found:
                    found[holder] = inner.is_certain and is_whole
                    waiting.append(Origin(holder, found[holder]))
        is_page = self._generator.has_page
        origins = [Origin(*each) for each in sorted(found.items())]
        return [each for each in origins if is_page(each.page, is_included=any(self._holders(each.page)))]

    def _holders(self, file: Path) -> Iterator[tuple[Path, bool]]:
        names = _FILE_NAME.findall(file.name) if self._by_name else ()
        for holder in self._by_name.get(names[-1], ()) if names else ():
            if wholes := [is_whole for found, is_whole in self._included(holder) if found.path == file]:
                yield holder, any(wholes)

    @cached_property
    def _by_name(self) -> dict[str, dict[Path, None]]:
        """The files that have a file's name in the same paragraph as a marker."""
        generator, holders = self._generator, defaultdict[str, dict[Path, None]](dict)
        markers = generator.markers_of_includes()
        listed = (file for folder in generator.content for file in files_in(folder)) if markers else ()
        files = [file for file in listed if file.suffix.lower() in generator.page_extensions]
        seen = set(files)
        for file in files:  # it grows by the included files that are no sources
            text = text_of(file)
            tags = (after[:_MAX_TAG_CHARS] for marker in markers for after in text.split(marker)[1:])
            names = [name for tag in tags for name in _FILE_NAME.findall(tag.partition("\n\n")[0])]
            for name in names:
                holders[name][file] = None
            for found, _ in self._included(file) if any(_is_prose(Path(name)) for name in names) else ():
                path = found.path if found.exists and found.path not in seen else None
                if path and _is_prose(path) and not self._confinement.is_left_by(path):
                    seen.add(path)
                    files.append(path)
        return holders

    def _included(self, file: Path) -> list[tuple[Resolution, bool]]:
        return [(self._resolve(file, href, role), role == "include") for href, role in self._records(file)]

    def _read_records(self, file: Path) -> list[tuple[str, str]]:
        text = text_of(file) if _is_prose(file) else ""
        has_marker = any(marker in text for marker in self._generator.markers_of_includes())
        document = self._parse(file, text, frozenset({"link"})) if has_marker else None
        links = document.occurrences if document else []
        return [(link.raw_href, link.attribute or "") for link in links if link.attribute in TEXT_INCLUDE_ROLES]

    def _parse(self, file: Path, text: str, types: frozenset[LinkType]) -> Document | None:
        from link_harvest.page.reader import read_document

        name = formats.format_by_extension(file.name) or "markdown"
        options = ParseOptions(format=name, types=types, stage="references", dialect=self._generator.dialect_of(file))
        with suppress(PageTooLargeError, UnreadableDocumentError):
            return read_document(text, options)
        return None


def _is_prose(file: Path) -> bool:
    return file.suffix.lower() in (*formats.PAGE_EXTENSIONS, ".txt", ".inc", "")
