"""Defines link records, one for each occurrence of a link on a page."""

from collections.abc import Callable
from typing import Literal, Self, get_args

import msgspec

from link_harvest.model.base import Value

Region = Literal["main", "nav", "header", "footer", "aside", "other"]
ContextKind = Literal["sentence", "list-item", "table-row", "caption", "card", "heading", "block"]
ContextUnit = Literal["auto", "sentence", "block", "section"]
ResourceType = Literal["link", "image", "video", "audio", "media", "css", "js", "icon"]
LinkType = Literal[ResourceType, "frame", "font", "redirect", "meta", "form"]
SyntaxReason = Literal["empty-href", "malformed", "unsupported-scheme", "no-base", "undefined-reference"]

LINK_TYPES: tuple[LinkType, ...] = get_args(LinkType)
FILE_TYPES: frozenset[LinkType] = frozenset({"image", "icon", "css", "js", "font"})  # no web page will do as one


class Rejection(Value, frozen=True):
    """A policy's reason for rejecting a record. `detail` narrows it where the policy can."""

    policy: str
    reason: str
    detail: str | None = None


class _KeywordFields(Value, frozen=True, kw_only=True, gc=False):
    """The last fields of a link record. As keywords they also follow those of a subclass, whose order is public."""

    cited_by: list[str] = msgspec.field(default_factory=list)
    anchor_start: int | None = None
    page_number: int | None = None
    ignored: bool = False


class LinkRecord(_KeywordFields, frozen=True, gc=False):
    """One occurrence of a link or resource on a page."""

    source_url: str | None
    raw_href: str
    resolved_url: str | None
    anchor: str
    context: str
    context_kind: ContextKind
    heading: str | None
    region: Region
    internal: bool | None
    observed_at: str
    type: LinkType
    element: str
    attribute: str | None
    rel: list[str]
    position: int
    line: int | None
    rejection: Rejection | None


# A user's policy: True or None keeps the record, False rejects it, and a string rejects it with that reason.
PolicyFunction = Callable[[LinkRecord], bool | str | None]


class Occurrence(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """A link record without the fields that its whole page shares, plus the evidence that policies judge.

    Run files hold these as JSON arrays, so the order is a stored format: only add fields, last and with a default.
    """

    raw_href: str
    resolved_url: str | None
    anchor: str
    context: str
    context_kind: ContextKind
    heading: str | None
    region: Region
    internal: bool | None
    type: LinkType
    element: str
    attribute: str | None
    rel: tuple[str, ...]
    position: int
    line: int | None
    syntax: SyntaxReason | None
    in_content: bool  # in the page's own text, not in its menus, bylines, teasers or comments
    in_selector: bool  # under --within; true when there is no selector
    title: str = ""  # the title attribute, whitespace collapsed
    anchor_start: int | None = None
    content_detail: str | None = None  # why it is not in the main text, such as "comments"
    ignored: bool = False
    cited_by: tuple[str, ...] = ()
    page_number: int | None = None
    column: int | None = None  # in Markdown and a run's HTML: the link's first character in its line, from 1
    hreflang: str | None = None  # of a `link` element, in lower case
    lacks_alt: bool = False  # set on the first record of an `img` that has no such attribute

    @classmethod
    def unexplained(cls, raw_href: str, kind: LinkType, element: str, attribute: str | None, line: int | None) -> Self:
        """Starts a record from what its markup says. Resolving, numbering and explaining it fill in the rest."""
        return cls(
            raw_href, None, "", "", "block", None, "other", None, kind, element, attribute, (), 0, line, None,
            False, True,
        )  # fmt: skip

    def record(self, source_url: str | None, observed_at: str, rejection: Rejection | None = None) -> LinkRecord:
        """Builds the public record. A syntax error takes precedence over a policy's `rejection`."""
        return LinkRecord(
            source_url,
            self.raw_href,
            self.resolved_url,
            self.anchor,
            self.context,
            self.context_kind,
            self.heading,
            self.region,
            self.internal,
            observed_at,
            self.type,
            self.element,
            self.attribute,
            list(self.rel),
            self.position,
            self.line,
            Rejection("syntax", self.syntax) if self.syntax else rejection,
            cited_by=list(self.cited_by),
            anchor_start=self.anchor_start,
            page_number=self.page_number,
            ignored=self.ignored,
        )


def number_by_type(occurrences: list[Occurrence]) -> None:
    """Sets each record's `position`."""
    counts = dict.fromkeys(LINK_TYPES, 0)
    for occurrence in occurrences:
        occurrence.position = position = counts[occurrence.type]
        counts[occurrence.type] = position + 1
