"""Link records: each occurrence of a link on a page."""

from typing import Literal, get_args

import msgspec

from link_harvest.model.base import Value

Region = Literal["main", "nav", "header", "footer", "aside", "other"]
ContextKind = Literal["sentence", "list-item", "table-row", "caption", "card", "heading", "block"]
ResourceType = Literal["link", "image", "video", "audio", "media", "css", "js", "icon"]
LinkType = Literal[ResourceType, "frame", "font", "redirect", "meta"]
SyntaxReason = Literal["empty-href", "malformed", "unsupported-scheme", "no-base"]

LINK_TYPES: tuple[LinkType, ...] = get_args(LinkType)


class Rejection(Value, frozen=True):
    policy: str
    reason: str


class LinkRecord(Value, frozen=True, gc=False):
    """One occurrence of a link or resource on a page. docs/records.md defines each field."""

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


class Occurrence(msgspec.Struct, array_like=True, gc=False):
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
        )
