"""Decides whether a URL that a PDF's text spells out goes on in the next line."""

import re

from link_harvest.page.bare_urls import trimmed
from link_harvest.page.pdf.lines import Line, leaves_no_room
from link_harvest.patterns import lazy_pattern

_OPEN_URL = lazy_pattern(r"(?:https?:|(?<![\w./@-])(?:www\.|doi:10\.|10\.\d{4,9}/))[!#-;=?-~]*$", re.IGNORECASE)
_DOI_REST = lazy_pattern(r"\d{4,9}/")
_SCHEME = lazy_pattern(r"https?://")
_NEW_ITEM = lazy_pattern(r"https?:|www\.|[\[(<]|\d{1,3}[.)]$|[-*]$", re.IGNORECASE)
_CANNOT_END = lazy_pattern(r"(?:[-_=&#%~+]|:/{0,2}|\b10\.\d{4,9}/|(?:://|^)(?:www\.)?[^./:]*\.?)$", re.IGNORECASE)
_URL_SYNTAX = lazy_pattern(r"[/_=&%#]|\?\w|^\.\w|\w\.[a-z0-9]{2,5}$|\w-\w+-\w|[a-z]\d|\d[a-z]{3}|\d{5}")
_PROSE_WITH_SLASH = lazy_pattern(r"(?:and/or|he/she|his/her|w/o?|i/o|n/a)", re.IGNORECASE)
_COMMON_WORDS = ("and", "or", "for", "is", "to", "in", "on", "at", "as", "by", "has", "was", "with", "which", "that")
_FILE_EXTENSIONS = ("htm", "html", "php", "aspx", "pdf", "txt", "csv", "json", "xml", "zip")


def continues_url(word: str, above: Line, below: Line, body_font: bytes, edge: float) -> bool:
    """Whether the first word of `below` is the rest of a URL in `word`, which ends `above`.

    `edge` is where their column ends.
    """
    found = _OPEN_URL.search(word)
    following = below.text.partition(" ")[0]
    if word.endswith("10.") and _DOI_REST.match(following):
        return True
    if not found or not following or below.label:
        scheme = _SCHEME.match(word.lstrip("(<") + following)
        return scheme is not None and 0 < len(word.lstrip("(<")) < scheme.end()
    is_full = leaves_no_room(above, below, edge)
    url, rest = found[0], trimmed(following)
    if any(isinstance(span.target, str) and span.end == len(above.text) for span in above.spans):
        return any(span.start == 0 and url + rest[:1] in str(span.target) for span in below.spans)
    if not rest or not rest.isascii() or (_NEW_ITEM.match(following) and not url.endswith(("=", ":", "://"))):
        return False
    if above.fonts[1] != below.fonts[0] and url[-1] != ".":
        return False
    if _CANNOT_END.search(url) and (is_full or url[-1] in "-=&"):
        return True
    if not is_full or trimmed(url) != url.rstrip(".?"):
        return False
    has_own_font = above.fonts[1] == below.fonts[0] != body_font
    if has_own_font and not (url[-1] == "." and rest.istitle()) and not url[-1].isalnum():
        return True
    has_syntax = _URL_SYNTAX.search(rest) and not _PROSE_WITH_SLASH.fullmatch(rest)
    if has_syntax or (url + rest).rpartition(".")[2] in _FILE_EXTENSIONS:
        return True
    # A browser cuts a word that is wider than its column at the very edge.
    if " " not in above.text and abs(edge - above.right) < 0.8 * above.size and url[-1].isalpha():
        return not rest.istitle() and rest not in _COMMON_WORDS and url.rpartition(".")[2] not in _FILE_EXTENSIONS
    # After a slash, a plain word is prose, unless the sentence ends with it.
    return url[-1] == "/" and rest.islower() and below.text in (rest, f"{rest}.")
