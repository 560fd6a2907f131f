"""Reads what stands between the double brackets of a wiki's link."""

from typing import NamedTuple

from link_harvest.page.sources.conversion import role_href
from link_harvest.patterns import lazy_pattern

_BAR = lazy_pattern(r"\\?\|")  # a table's cell needs the backslash
_IMAGE = lazy_pattern(r"(?i)[^#]+\.(?:png|jpe?g|gif|svg|webp|avif|bmp)(?:[#?].*)?")
_URL = lazy_pattern(r"[a-z]+://|mailto:")
# A shell's test, a matrix or a template, and gollum's own tags.
_NO_NAME = lazy_pattern(r"""\s.*\s$|[-\d\s.]*+,[-\d\s.,]*+$|["'$<{]|:\w+:$|_TOC_|include:""")


class WikiLink(NamedTuple):
    href: str
    text: str
    is_image: bool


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
    return WikiLink(target if _URL.match(target) else role_href("wiki", target), text or target, is_image)
