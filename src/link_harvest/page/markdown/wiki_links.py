"""Reads what stands between the double brackets of a wiki's link."""

from typing import NamedTuple

from link_harvest.page.markdown.masks import WIKI_LINK
from link_harvest.page.sources.conversion import role_href
from link_harvest.page.sources.mentions import fenced_lines
from link_harvest.patterns import lazy_pattern

_BAR = lazy_pattern(r"\\?\|")  # a table's cell needs the backslash
_IMAGE = lazy_pattern(r"(?i)[^#]+\.(?:png|jpe?g|gif|svg|webp|avif|bmp)(?:[#?].*)?")
_URL = lazy_pattern(r"[a-z]+://|mailto:")
# A shell's test, a matrix or a template, and gollum's own tags.
_NO_NAME = lazy_pattern(r"""\s.*\s$|[-\d\s.]*+,[-\d\s.,]*+$|["'$<{]|:\w+:$|_TOC_|(?i:toc)$|include:""")


class WikiLink(NamedTuple):
    target: str
    text: str
    is_image: bool

    @property
    def is_url(self) -> bool:
        return _URL.match(self.target) is not None

    @property
    def href(self) -> str:
        return self.target if self.is_url else role_href("wiki", self.target)


def read_wiki_link(source: str, generator: str | None) -> WikiLink | None:
    """GitHub's wikis put the text first, and all others the name."""
    is_embedded, inner = source.startswith("!"), source.removeprefix("!")[2:-2]
    parts = [part.strip() for part in _BAR.split(inner)]
    is_on_github = generator == "github-wiki"
    is_image = (is_embedded or is_on_github) and _IMAGE.fullmatch(parts[0]) is not None
    target, text = parts[0], parts[0] if is_image else parts[-1]
    if is_on_github and not is_image:
        target, text = parts[:2][-1], parts[0]
    if not target or _NO_NAME.match(inner if len(parts) == 1 else target):
        return None
    return WikiLink(target, text or target, is_image)


def tags_in(text: str) -> list[str]:
    """Finds the links outside fences and code spans, without the cost of reading the whole file."""
    code = fenced_lines(text)
    lines = (line for number, line in enumerate(text.split("\n")) if "[[" in line and number not in code)
    found = (each for line in lines for each in WIKI_LINK.finditer("".join(line.split("`")[::2]).encode()) if each[1])
    return [tag for each in found if read_wiki_link(tag := each[0].decode(), None)]
