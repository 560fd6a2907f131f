"""Judges fragments on other hosts' pages, which are never rendered."""

from collections.abc import Collection
from urllib.parse import unquote

from link_harvest.model.documents import PageFacts
from link_harvest.model.sources import GITHUB_ID_PREFIX
from link_harvest.patterns import lazy_pattern

LINE_ANCHOR = lazy_pattern(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_CODE_HOST_ANCHOR = lazy_pattern(
    r"readme|.+-ov-file|(?:issue|issuecomment|event|diff|pullrequestreview)-\w+|discussion.+"
)


def has_fragment(fragment: str, ids: Collection[str], facts: PageFacts) -> bool | None:
    """Tells whether a page has the fragment's target. Returns None if its scripts may make it."""
    written = fragment.partition(":~:")[0]
    name = unquote(written)
    if not name or name.lower() == "top" or written in ids or name in ids:
        return True
    if GITHUB_ID_PREFIX + name in ids or GITHUB_ID_PREFIX + name.lower() in ids or LINE_ANCHOR.fullmatch(name):
        return True
    if name.startswith(("/", "!")) or facts.obstacle:
        return None
    if any(each.startswith(GITHUB_ID_PREFIX) for each in ids):
        return None if _CODE_HOST_ANCHOR.fullmatch(name) else False
    return None if facts.scripted else False
