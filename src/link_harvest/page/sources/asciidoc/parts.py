"""What the scanner finds in a document."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_ASCIIDOC_CHARS
from link_harvest.model.sources import IncludeRole
from link_harvest.page.sources.asciidoc.attributes import Attributes

MediaKind = Literal["image", "video", "audio"]
TargetKind = Literal["link", "xref", MediaKind, IncludeRole]


class SourceLine(NamedTuple):
    text: str
    number: int
    file: int  # 0 is the document itself, and each file that it includes has a further number


class MacroTarget(NamedTuple):
    """A destination. The text of a `link` or an `xref` is in the parts that follow, up to `</a>`."""

    kind: TargetKind
    written: str  # an `xref` within the document starts with `#`
    expanded: str  # with the attributes that are known, and without `imagesdir`
    line: SourceLine
    text: str = ""
    directory: str = ""  # `imagesdir`
    is_optional: bool = False  # the build may well do without it


class RawHtml(NamedTuple):
    html: str
    line: SourceLine


Part = str | MacroTarget | RawHtml  # a string is HTML on one line


class Scan:
    """The state that a document's lines, blocks and paragraphs share, and their result."""

    def __init__(self, attributes: Mapping[str, str], *, is_outline: bool) -> None:
        self.is_outline = is_outline  # so only the ids, and the targets that depend on attributes or files, matter
        self.attributes = Attributes(attributes)
        self.parts: list[Part] = []
        self.title: str | None = None
        self.ids: dict[str, None] = {}  # also those that only some builds have
        self.taken: dict[str, int] = {}  # those that a section must avoid, each with the last number put after it
        self.ids_by_title: dict[str, str] = {}
        self.id_hints: set[str] = set()  # the known parts of ids that have an unknown attribute
        self.awaits_ids = False  # of which nothing is known
        self.headings: list[str] = []
        self._size = 0

    def spend(self, chars: int) -> None:
        """Counts text that is read, since attributes and includes can multiply it."""
        self._size += chars
        if self._size > MAX_ASCIIDOC_CHARS:
            raise PageTooLargeError(
                f"The AsciiDoc has more than {MAX_ASCIIDOC_CHARS:,} characters, with its attributes filled in.",
                "Split the file.",
            )
