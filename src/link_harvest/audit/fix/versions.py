"""Reduces a version of a file to what tells it from other documents: its kind, title and sentences."""

import codecs
import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path

from link_harvest import formats
from link_harvest.audit.fix.git import GitHistory
from link_harvest.errors import LinkHarvestError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.page.reader import read_document
from link_harvest.patterns import lazy_pattern
from link_harvest.text.files import decode

_SAME_KIND = {".jpeg": ".jpg", ".yaml": ".yml", ".tiff": ".tif"}
# A move changes a file's own links, so their URLs are no part of its text.
# Each pattern starts with a fixed text, which is searched for many times faster than alternatives are.
_URLS = tuple(
    map(
        re.compile,
        (r"\]\([^()\s]*\)", r"\]: +\S+", r""" href=["'][^"'\n]*""", r""" src=["'][^"'\n]*""", r"<[^<>\s]+>`"),
    )
)
_SENTENCE_ENDS = ("\r", "。", ". ", "! ", "? ", "><")
_ASCII_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) != "\n")
_WITHOUT_ASCII_SIGNS = bytes.maketrans(_ASCII_SIGNS, b" " * len(_ASCII_SIGNS))
_HEAD_CHARACTERS = (300, 1500)
_WORD = lazy_pattern(r"[^\W_]+")


@lru_cache(maxsize=1 << 16)
def kind_of(name: str) -> str:
    """Returns a file's format, or else its extension."""
    _, dot, suffix = name.rpartition("/")[2].lower().rpartition(".")
    return _kind_of_suffix(dot + suffix) if dot else ""


@cache
def _kind_of_suffix(suffix: str) -> str:
    return formats.format_by_extension(suffix) or _SAME_KIND.get(suffix, suffix)


def words_of(text: str | Path) -> list[str]:
    return _WORD.findall(str(text).casefold())


@lru_cache(maxsize=1 << 16)  # the versions of a file share most of their lines
def _sentence(line: bytes) -> str:
    return " ".join(line.decode().split() if line.isascii() else words_of(line.decode()))


def length_of(sentences: Iterable[str]) -> int:
    return sum(map(len, sentences))


class Version:
    """The content that a file had at some time. `text` is None if it is binary, or cannot be had."""

    def __init__(self, data: bytes | None, kind: str) -> None:
        self._kind = kind
        has_mark = data is not None and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        is_binary = data is None or kind == "pdf" or (b"\0" in data and not has_mark)
        self.text = None if is_binary else decode(data or b"")[0].replace("\r\n", "\n")

    @property
    def is_blank(self) -> bool:
        return self.text is not None and not _WORD.search(self.text)

    @cached_property
    def sentences(self) -> frozenset[str]:
        text = self.text or ""
        for pattern in _URLS:
            text = pattern.sub(" ", text)
        for end in _SENTENCE_ENDS:
            text = text.replace(end, "\n")
        lines = text.encode(errors="replace").translate(_WITHOUT_ASCII_SIGNS).lower().split(b"\n")
        return frozenset(map(_sentence, lines)) - {""}

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """Its title, or else its first heading. A site's pages may share one `title` element, so HTML has both."""
        if self.text is None or self._kind not in formats.PAGE_FORMATS:
            return ()
        # Markdown's title is mostly near the top, and to parse all of each version would take most of the time.
        for length in _HEAD_CHARACTERS if self._kind == "markdown" else ():
            if titles := _titles_of_head(self.text[:length].rpartition("\n\n")[0]):
                return titles
        document = _read(self.text, self._kind)
        if document is None:
            return ()
        title, heading = document.facts.title, document.facts.heading
        return _as_words(title, heading) if self._kind == "html" else _as_words(title or heading)

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        """The text and the written URL of each link."""
        document = _read(self.text, self._kind) if self.text and self._kind in formats.PAGE_FORMATS else None
        return [(link.anchor, link.raw_href) for link in document.occurrences] if document else []

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset((self.text or "").split("\n"))

    @cached_property
    def title_sentences(self) -> frozenset[str]:
        """The sentences that are a title, with no more than its markup, such as `title:` or a pair of tags."""
        return frozenset(
            sentence
            for title in self.titles
            for sentence in self.sentences
            if title in sentence
            and re.fullmatch(rf"(?:(?:title|h\d) )?{re.escape(title)}(?: (?:title|h\d))?", sentence)
        )


def _read(text: str, kind: str) -> Document | None:
    try:
        return read_document(text, ParseOptions(format=kind, stage="references", types=frozenset(LINK_TYPES)))
    except LinkHarvestError:
        return None


@lru_cache(maxsize=1024)  # few edits touch the top
def _titles_of_head(head: str) -> tuple[str, ...]:
    document = _read(head, "markdown")
    return _as_words(document.facts.title) if document else ()


def _as_words(*titles: str | None) -> tuple[str, ...]:
    return tuple(" ".join(words_of(title)) for title in titles if title)


class Versions:
    """The versions in one repository, each read once."""

    def __init__(self, history: GitHistory) -> None:
        self._history = history
        self._read: dict[tuple[str, str], Version] = {}

    def load(self, blobs: Iterable[str | None], kind: str) -> None:
        """Reads many at once, which is far quicker than one by one."""
        wanted = {blob for blob in blobs if blob and (blob, kind) not in self._read}
        for blob, data in self._history.contents(wanted) if wanted else ():
            self._read[blob, kind] = Version(data, kind)

    def of(self, blob: str, name: str) -> Version:
        key = blob, kind_of(name)
        if key not in self._read:
            self.load([blob], key[1])
        return self._read[key]
