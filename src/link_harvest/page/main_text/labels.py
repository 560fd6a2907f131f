"""Recognises the phrases and names that say what kind of boilerplate something is.

They are evidence for the model, and give a rejection its `detail`. None of them rejects a link by itself.
"""

import re

from link_harvest.page.layout.traits import ADVERT, BYLINE, CAPTION, COMMENTS, PROMOTION, RELATED, SHARE, TAGS
from link_harvest.patterns import lazy_pattern

# In order of precedence: the byline of a comment is part of the comments.
_DETAILS = {
    COMMENTS: "comments",
    RELATED: "related stories",
    SHARE: "share bar",
    ADVERT: "advertisement",
    PROMOTION: "promotion",
    TAGS: "tags",
    BYLINE: "byline",
    CAPTION: "caption",
}
KINDS = sum(_DETAILS)

_ALONE = r"(?= ?[:|>»–—-]|$)"  # an ordinary word is a label only with nothing else before the colon
_SHORT = r"(?=[^.]{0,40}(?::|$))"
_OPENINGS = {
    RELATED: r"(?:(?:related|more|recent|latest|popular|similar|other|top|recommended)(?: \w+){0,2} "
    r"(?:stories|articles|posts|news|coverage|reads|videos)|you (?:may|might) (?:also )?(?:like|enjoy|be interested)"
    rf"|read (?:this )?next|most (?:read|popular)|more (?:from|on|in|about)|trending){_SHORT}"
    r"|don.t miss|up next|also (?:read|on|see)|read also"
    rf"|(?:related(?: \w+)?|(?:read |see )?more|read|watch|recommended|next|previous(?:ly)?){_ALONE}",
    COMMENTS: rf"leave a (?:reply|comment)|(?:\d+ |reader.?s?.? )?(?:comments|responses|replies)(?: \(\d+\))?{_ALONE}",
    SHARE: rf"share(?: (?:this|on|via|it)(?: \w+)?)?{_ALONE}",
    ADVERT: rf"(?:advertisement|sponsored(?: \w+)?){_ALONE}",
    TAGS: rf"filed (?:under|in)|posted in|(?:tags?|tagged|topics|categor\w+){_ALONE}",
    BYLINE: r"about the author|posted (?:by|on)|(?:written )?by(?=[^.]{0,50}$)",
    CAPTION: rf"(?:photo|image)s?(?: by|(?: credits?| source)?{_ALONE})",
}
_opening = re.compile(rf"\W*(?:{'|'.join(f'({pattern})' for pattern in _OPENINGS.values())})(?!\w)").match
_OPENING_KINDS = (0, *_OPENINGS)
_PROMOTION_WORDS = ("newsletter", "subscribe", "follow us", "follow her", "follow him", "on twitter")
_INDEX_PATH = lazy_pattern(r"/(?:(authors?|autor|auteur|profile|staff)|tags?|categor(?:y|ies|ia|ie)|topics?)/")


def detail_of(traits: int) -> str | None:
    return next(detail for kind, detail in _DETAILS.items() if traits & kind) if traits & KINDS else None


def kind_of_opening(text: str) -> int:
    """Returns the trait that the first words of a lower-case text announce, as "related:" does, or 0."""
    found = _opening(text)
    return _OPENING_KINDS[found.lastindex or 0] if found else 0


def kind_of_wording(text: str) -> int:
    """Returns `PROMOTION` if a lower-case text has the words of a call to subscribe or follow, or 0."""
    return PROMOTION if any(map(text.__contains__, _PROMOTION_WORDS)) else 0


def kind_of_target(rel: str, internal_url: str) -> int:
    """Returns the trait of a link to the site's page for an author, a tag or a category, or 0."""
    if found := _INDEX_PATH.search(internal_url):
        return BYLINE if found[1] else TAGS
    return BYLINE if "author" in rel else TAGS if "tag" in rel else 0
