"""Finds the files whose text goes into other pages. Their links resolve from those pages, and not from themselves."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from link_harvest import formats
from link_harvest.retrieve.folder.walk import walk

_INCLUDING = (*formats.PAGE_EXTENSIONS, ".yml", ".yaml", ".toml", ".txt", ".inc", ".njk", ".liquid", ".php", ".py")
# Every generator has its own syntax, and themes add more. A wrong match only turns a fix into a suggestion, so this
# takes whatever follows such a mark: the rest of its line or, if that names nothing, the block below.
_INCLUSION = re.compile(
    r"(?:-8<-+|\{!|auto_append:|rst_(?:pro|epi)log|!\[\["
    r"|(?:\{[{%#<\s-]{0,9}|<!--\s*[@#]?|<\?php\s+|\.\. |[\[!:@])"
    r"[\w-]{0,20}(?:include|read-?file|render|embed|partial)[\w-]*"
    r"|^import\s[^\n]{1,200}\sfrom)"
    r"(?P<names>[^\w\n]*\n(?:[^\n]+\n){1,100}|[^\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_PATH = re.compile(r"""[\w./-]+|(?<=["'])[\w./ -]+(?=["':])""")


class Inclusions:
    """The inclusions in the files below a directory."""

    def __init__(self, top: Path) -> None:
        self._top = top

    def names(self, file: Path) -> bool:
        """Tells whether one may name the file. Each generator has its own roots, so the path's end decides."""
        forms = (file.parts, file.with_suffix("").parts)
        return any(parts[-length:] in self._paths for parts in forms for length in range(1, len(parts)))

    @cached_property
    def _paths(self) -> set[tuple[str, ...]]:
        return {
            tuple(part for part in path.split("/") if part.strip("."))
            for text in self._texts()
            for found in _INCLUSION.finditer(text)
            for path in _PATH.findall(found["names"])
        }

    def _texts(self) -> Iterator[str]:
        for file in walk(self._top, _INCLUDING):
            with suppress(OSError):
                yield file.read_text("utf-8", "replace") + "\n"
