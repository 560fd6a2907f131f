"""Finds the files whose text goes into other pages. Their links resolve from those pages, and not from themselves."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from link_harvest import formats
from link_harvest.page.sources.mentions import fenced_lines
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.paths import absolute
from link_harvest.sites.walk import walk

_INCLUDING = (*formats.PAGE_EXTENSIONS, ".yml", ".yaml", ".toml", ".txt", ".inc", ".njk", ".liquid", ".php", ".py")
# Every generator has its own syntax, and themes add more. A wrong match only turns a fix into a suggestion, so this
# takes whatever follows such a mark: the rest of its line or, if that names nothing, the block below.
_INCLUSION = lazy_pattern(
    r"(?:-8<-+|\{!|auto_append:|rst_(?:pro|epi)log|!\[\[|^include::|^import\s[^\n]{1,200}\sfrom"
    r"|(?:\{[{%#<\s-]{0,9}|<!--\s*[@#]?|<\?php\s+|\.\. |\[!|^[!:@]{1,3})"
    r"[\w-]{0,20}(?:include|import|read-?file|render|embed|partial|snippet|insert)[\w-]*)"
    r"(?P<names>[^\w\n]*\n(?:[^\n]+\n){1,100}|[^\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
# Liquid's `include` also calls a template, and may give it a link to show.
_LINK_PARAMETER = lazy_pattern(r'(?<=[\w"] )(?:link|href|url)="[^"\n]*"(?=[^\n%]{0,500}%\})')
_PATH = lazy_pattern(r"""(?<=["'])[\w./ -]+(?=["':])|[\w-]*[./][\w./-]+""")


class Inclusions:
    """The paths that some texts include."""

    def __init__(self, texts: Iterable[tuple[Path, str]]) -> None:
        self._files: set[Path] = set()
        self._endings: set[tuple[str, ...]] = set()
        for file, text in texts:
            tags = (_LINK_PARAMETER.sub("", found["names"]) for found in _INCLUSION.finditer(text + "\n"))
            for path in (path for tag in tags for path in _PATH.findall(tag)):
                if path.startswith(("./", "../")):  # from the file, or from its project's directory
                    self._files |= {absolute(start / path) for start in file.parents}
                else:  # each generator has its own roots
                    self._endings.add(tuple(filter(None, path.split("/"))))

    def names(self, file: Path) -> bool:
        """Tells whether one may be the file."""
        return any(
            form in self._files or any(form.parts[start:] in self._endings for start in range(len(form.parts)))
            for form in (file, file.with_suffix(""))
        )


class FolderInclusions:
    """The same for all files below a directory. Each is searched, and then parsed, only once it may matter."""

    def __init__(self, top: Path) -> None:
        self._texts: dict[Path, str] = {}
        for file in walk(top, _INCLUDING):
            with suppress(OSError):
                self._texts[file] = file.read_text("utf-8", "replace")
        self._in_text = cache(self._search)
        self.names = cache(self._names)

    def _names(self, file: Path) -> bool:
        stem = file.stem
        return any(
            stem in text and self._in_text(holder, True).names(file) and self._in_text(holder, False).names(file)
            for holder, text in self._texts.items()
        )

    def _search(self, file: Path, with_code: bool) -> Inclusions:
        text = self._texts[file]
        is_whole = with_code or formats.format_by_extension(file.name) != "markdown"
        return Inclusions([(file, text if is_whole else _without_code(text))])


def _without_code(text: str) -> str:
    """In a code block an inclusion is an example, or shows its file as code."""
    code = fenced_lines(text)
    return "\n".join("" if number in code else line for number, line in enumerate(text.split("\n")))
