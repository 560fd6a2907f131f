"""Parses a retrieved page, and fills in the page's metadata."""

import hashlib
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from link_harvest.errors import PageTooLargeError
from link_harvest.extraction.retrieved import CHALLENGE_ACTION, Retrieved, not_html, too_large
from link_harvest.formats import format_by_content
from link_harvest.model.documents import Document, Obstacle, ParseOptions
from link_harvest.model.outcomes import RenderReason
from link_harvest.model.pages import Page, PageFinding
from link_harvest.page.reader import read_document
from link_harvest.page.sniff import not_a_page

Result_co = TypeVar("Result_co", covariant=True)

_OBSTACLES: dict[Obstacle, tuple[str, str]] = {
    "shell": (
        "The page is an empty app shell: its content is built by scripts.",
        "Read it from its URL with --render always; if it was rendered, name what to wait for with --wait-for.",
    ),
    "consent": (
        "The page is a consent page, not the content.",
        "Give or refuse consent in a browser, and pass its --storage-state.",
    ),
    "challenge": ("The page is a bot challenge, not the content.", CHALLENGE_ACTION),
}


class PageOutcome(msgspec.Struct, Generic[Result_co], frozen=True):
    result: Result_co
    render_reason: RenderReason | None = None  # why a browser might show more
    scripted: bool = False


class PageProcessor(Protocol[Result_co]):
    """Turns a page into one job's result. It travels to workers, so it holds no secret."""

    def __call__(self, retrieved: Retrieved, /) -> PageOutcome[Result_co]: ...


class PageReader(msgspec.Struct, frozen=True):
    options: ParseOptions
    input_format: str | None

    def read(self, retrieved: Retrieved) -> tuple[Page, Document | PageFinding]:
        if retrieved.finding:
            return retrieved.page, retrieved.finding
        body = retrieved.body
        data = body if isinstance(body, bytes) else body.encode("utf-8", "replace")
        page = replace(retrieved.page, sha256=hashlib.sha256(data).hexdigest())
        what = not_a_page(data)
        if what and not (what.startswith("UTF-16") and (retrieved.charset or "").lower().startswith("utf-16")):
            return self.read(not_html(page, what))
        is_converted = page.method in ("render", "anycrawler")  # --input-format is about what was fetched
        kind = (None if is_converted else self.input_format) or retrieved.format or format_by_content(body)
        rendered = page.method == "render"
        options = replace(
            self.options, url=retrieved.web_url, format=kind, charset=retrieved.charset, rendered=rendered
        )
        try:
            document = read_document(body, options)
        except PageTooLargeError as error:
            return self.read(too_large(page, str(error)))
        facts = document.facts
        page = replace(
            page,
            canonical_url=page.canonical_url or facts.canonical_url,
            base_url=facts.base_url,
            base_source=facts.base_source,
            content_type=f"text/{kind}" if page.method in ("file", "inline") else page.content_type,
            encoding=facts.encoding,
            title=page.title if page.method == "anycrawler" else facts.title,
        )
        return page, document


def obstacle_finding(obstacle: Obstacle) -> PageFinding:
    return PageFinding("content-invalid", *_OBSTACLES[obstacle], 1)
