"""Reduces a version of a file to what tells it from other documents: its kind, title and sentences."""

import codecs
import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from link_harvest import formats
from link_harvest.audit.fix.git import GitHistory
from link_harvest.errors import LinkHarvestError
from link_harvest.model.documents import PageFacts, ParseOptions
from link_harvest.page.reader import read_document
from link_harvest.text.files import decode

_SAME_KIND = {".jpeg": ".jpg", ".yaml": ".yml", ".tiff": ".tif"}
# A move changes a file's own links, so their URLs are no part of its text.
_URL = re.compile(r"""\]\([^()\s]*\)|\]: +\S+| (?:href|src)=["'][^"'\n]*|<[^<>\s]+>`""")
_SENTENCE_END = re.compile(r"[\r。]|[.!?] |><")
_BETWEEN_WORDS = re.compile(r"[^\w\n]{2,}|[^\w\n ]")
_HEAD_CHARACTERS = 1500
_WORD = re.compile(r"[^\W_]+")


@cache
def _kind_of_suffix(suffix: str) -> str:
    return formats.format_by_extension(suffix) or _SAME_KIND.get(suffix, suffix)


def kind_of(name: str) -> str:
    """Returns a file's format, or else its extension."""
    _, dot, suffix = name.rpartition("/")[2].lower().rpartition(".")
    return _kind_of_suffix(dot + suffix) if dot else ""


def words_of(text: str | Path) -> list[str]:
    return _WORD.findall(str(text).casefold())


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
        lines = _SENTENCE_END.sub("\n", _URL.sub(" ", self.text or "").casefold())
        return frozenset(map(str.strip, _BETWEEN_WORDS.sub(" ", lines.replace("_", " ")).split("\n"))) - {""}

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """Its title, or else its first heading. A site's pages may share one `title` element, so HTML has both."""
        if self.text is None or self._kind not in formats.PAGE_FORMATS:
            return ()
        try:
            # Markdown's title is mostly near the top, and to parse all of each version would take most of the time.
            facts = (
                self._facts(self.text[:_HEAD_CHARACTERS].rpartition("\n\n")[0]) if self._kind == "markdown" else None
            )
            facts = facts if facts and facts.title else self._facts(self.text)
        except LinkHarvestError:
            return ()
        titles = (facts.title, facts.heading) if self._kind == "html" else (facts.title or facts.heading,)
        return tuple(" ".join(words_of(title)) for title in titles if title)

    @cached_property
    def title_sentences(self) -> frozenset[str]:
        """The sentences that are a title, with no more than its markup, such as `title:` or a pair of tags."""
        return frozenset(
            sentence
            for title in self.titles
            for sentence in self.sentences
            if re.fullmatch(rf"(?:(?:title|h\d) )?{re.escape(title)}(?: (?:title|h\d))?", sentence)
        )

    def _facts(self, text: str) -> PageFacts:
        return read_document(text, ParseOptions(format=self._kind, stage="references")).facts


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
