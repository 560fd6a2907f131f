"""The state that the passages of one Markdown file, or of one cell, share while they are written."""

from functools import cached_property

from link_harvest.model.sources import Dialect
from link_harvest.page.markdown.definitions import Definitions
from link_harvest.page.markdown.output import HtmlOutput
from link_harvest.page.sources.passages import Cursor
from link_harvest.patterns import lazy_pattern

_END_TAG = lazy_pattern(rb"</([A-Za-z]+)")


class File:
    def __init__(
        self, data: bytes, first_line: int, dialect: Dialect, output: HtmlOutput, earlier: "File | None"
    ) -> None:
        """`earlier` is a first attempt at the same file, which learnt something too late to use it."""
        self.dialect, self.output = dialect, output
        self.definitions: Definitions = earlier.definitions if earlier else Definitions()
        self.false_masks: set[int] = earlier.false_masks if earlier else set()  # their offsets in the file
        self.is_stale = False  # whether one of those two has grown after text was written
        self.cursor = Cursor(data, first_line)
        self.prose: list[str] = []  # the source of the blocks that may hold a generator's syntax, without code
        self.declared_ids: list[str] = []
        self.awaits_content = False
        self.has_undefined_references = False
        self.nested_bytes = 0
        self._data = data

    def has_end_tag(self, name: str) -> bool:
        return name in self._end_tags

    @cached_property
    def _end_tags(self) -> set[str]:
        return {name.decode().lower() for name in _END_TAG.findall(self._data)}
