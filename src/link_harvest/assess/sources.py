"""Recognises a cited page that answers, and is a page, but no longer has what was cited."""

from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import TEXT_SAYS_GONE, explains_a_status, is_not_found_notice

_NOTICE_CHARS = 300
_MENU_LINE = 30  # characters
_THE_PAGE = lazy_pattern(
    r"(?i)\b(?:page|article|content|story|post|document|report|file|video|resource|item|listing|link)\b|available"
)
_FILE_EXTENSIONS = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".csv", ".txt", ".zip")
_SHOWS_MORE = (b"<img", b"<frame", b"<iframe", b"<embed", b"<object", b"<video", b"<svg", b"<input")


def is_emptied(body: bytes, text: str, facts: PageFacts) -> bool:
    """Tells whether a page shows nothing, or little but a notice that its subject is gone.

    `text` has a line for each block.
    """
    if facts.obstacle or len(text) > SHORT_PAGE_CHARS:
        return False
    if not text:
        return not facts.scripted and not any(tag in body.lower() for tag in _SHOWS_MORE)
    # A short article may also say that something has ended.
    prose = sum(len(line) for line in text.split("\n") if len(line) > _MENU_LINE)
    return prose <= _NOTICE_CHARS and not explains_a_status(text) and any(_is_notice(line) for line in text.split("\n"))


def _is_notice(line: str) -> bool:
    """It must speak of the page: "It was closed in 1990" is a fact, and "This article was removed" is not."""
    found = TEXT_SAYS_GONE.search(line)
    return is_not_found_notice(line) or bool(found and _THE_PAGE.search(found[0]))


def names_a_file(path: str) -> bool:
    return path.lower().endswith(_FILE_EXTENSIONS)
