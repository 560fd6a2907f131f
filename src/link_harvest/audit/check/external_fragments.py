"""Judges fragments on other hosts' pages, which are never rendered."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from link_harvest.model.documents import PageFacts

# Code hosts put this before the ids of what users wrote, and a script of theirs scrolls to it.
_USER_CONTENT = "user-content-"
_LINE_ANCHOR = re.compile(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_CODE_HOST_ANCHOR = re.compile(
    r"readme|.+-ov-file|(?:issue|issuecomment|event|diff|pullrequestreview)-\w+|discussion.+"
)


def has_fragment(fragment: str, ids: Collection[str], facts: PageFacts) -> bool | None:
    """Tells whether a page has the fragment's target. Returns None if its scripts may make it."""
    written = fragment.partition(":~:")[0]
    name = unquote(written)
    if not name or name.lower() == "top" or written in ids or name in ids:
        return True
    if _USER_CONTENT + name in ids or _USER_CONTENT + name.lower() in ids or _LINE_ANCHOR.fullmatch(name):
        return True
    if name.startswith(("/", "!")) or facts.obstacle:
        return None
    if any(each.startswith(_USER_CONTENT) for each in ids):
        return None if _CODE_HOST_ANCHOR.fullmatch(name) else False
    return None if facts.scripted else False
