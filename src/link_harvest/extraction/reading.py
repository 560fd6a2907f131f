"""Parses a retrieved page, and fills in the page's metadata."""

import hashlib
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.errors import MissingExtraError, PageTooLargeError, UnreadableDocumentError
from link_harvest.extraction.retrieved import CHALLENGE_ACTION, Retrieved, not_html, too_large, unknown_extension
from link_harvest.formats import INPUT_FORMATS, extension_of, format_by_content
from link_harvest.model.documents import Document, Obstacle, ParseOptions
from link_harvest.model.outcomes import RenderReason
from link_harvest.model.pages import Page, PageFinding
from link_harvest.model.sources import Dialect
from link_harvest.page import sniff
from link_harvest.page.reader import read_document
from link_harvest.phrases import Phrase

Result_co = TypeVar("Result_co", covariant=True)

_LEFT_TO_READERS = (("docx", sniff.ZIP), ("docx", sniff.OLD_OFFICE), ("email", sniff.MHTML))
_OBSTACLES: dict[Obstacle, tuple[str, str]] = {
    "shell": (
        "The page is an empty app shell: its content is built by scripts.",
        Phrase(
            "Read it from its URL with {--render always}; if it was rendered, name what to wait for with {--wait-for}."
        ),
    ),
    "consent": (
        "The page is a consent page, not the content.",
        Phrase("Give or refuse consent in a browser, and pass its {--storage-state}."),
    ),
    "challenge": ("The page is a bot challenge, not the content.", CHALLENGE_ACTION),
}


class PageOutcome(msgspec.Struct, Generic[Result_co], frozen=True):
    """A page's result, with the facts that decide whether to render it."""

    result: Result_co
    render_reason: RenderReason | None = None  # why a browser might show more
    scripted: bool = False
    actions: frozenset[str] = frozenset()  # the URLs that its markup shows to act, for --verify


class PageProcessor(Protocol[Result_co]):
    """Turns a page into one job's result. It is sent to workers, so it holds no secret."""

    def __call__(self, retrieved: Retrieved, /) -> PageOutcome[Result_co]: ...


class PageReader(msgspec.Struct, frozen=True):
    """Chooses a retrieved page's format, and runs the extractor on it."""

    options: ParseOptions
    input_format: str | None
    encoding: str | None = None  # of files and bytes
    reads_pdf: bool = True

    def read(self, retrieved: Retrieved) -> tuple[Page, Document | PageFinding]:
        if retrieved.finding:
            return retrieved.page, retrieved.finding
        body = retrieved.body
        data = body if isinstance(body, bytes) else body.encode("utf-8", "replace")
        page = replace(retrieved.page, sha256=hashlib.sha256(data).hexdigest())
        is_local = page.method in ("file", "inline")
        charset = self.encoding if is_local and isinstance(body, bytes) else retrieved.charset
        # --input-format is about what was fetched, not about what a browser or a service made of it.
        is_converted = page.method in ("render", "anycrawler")
        kind = (None if is_converted else self.input_format) or _format_of(retrieved, data)
        kind = "pdf" if retrieved.is_pdf else kind
        what = self._not_readable(kind, data, page)
        if what and not (what.startswith("UTF-16") and (charset or "").lower().startswith("utf-16")):
            return self.read(not_html(page, what))
        if kind is None and page.method == "file" and (extension := extension_of(page.input or "")):
            return self.read(unknown_extension(page, extension))
        kind = kind or format_by_content(body)
        options = replace(
            self.options,
            url=retrieved.web_url,
            format=kind,
            dialect=Dialect.of_file((page.input or "") if is_local else urls.path(retrieved.web_url or "")),
            charset=charset,
            rendered=page.method == "render",
            source=retrieved.original,
            source_charset=retrieved.original_charset,
        )
        try:
            document = read_document(body, options)
        except PageTooLargeError as error:
            return self.read(too_large(page, error))
        except (UnreadableDocumentError, MissingExtraError) as error:
            return page, PageFinding("content-invalid", error.cause, error.fix, 1)
        facts = document.facts
        page = replace(
            page,
            canonical_url=page.canonical_url or facts.canonical_url,
            base_url=facts.base_url,
            base_source=facts.base_source,
            content_type=INPUT_FORMATS[kind].media_types[0] if is_local else page.content_type,
            encoding=facts.encoding,
            title=page.title if page.method == "anycrawler" else facts.title,
        )
        return page, document

    def _not_readable(self, kind: str | None, data: bytes, page: Page) -> str | None:
        """Returns words that complete "It is ...", if this job cannot read the bytes."""
        if kind == "pdf":
            return None if self.reads_pdf and page.method != "warc" else "a PDF"
        if kind is None or INPUT_FORMATS[kind].is_page:
            what = sniff.not_a_page(data)
            return None if (kind, what) in _LEFT_TO_READERS else what
        has_wanted_types = self.options.types != {"link"} or (kind == "svg" and b"href" in data)
        return None if has_wanted_types else INPUT_FORMATS[kind].media_types[0]


def _format_of(retrieved: Retrieved, data: bytes) -> str | None:
    """A source file may begin with any tag. Elsewhere the first tag counts for more than a name or a media type."""
    kind = retrieved.format
    if kind not in (None, "html", "text", "feed", "sitemap"):
        return kind
    is_named = retrieved.page.method == "file" and extension_of(retrieved.page.input or "")
    if is_named and kind in (None, "text") and sniff.begins_as_html(data):
        return format_by_content(data)
    if not (kind or is_named) and sniff.is_word_document(data):
        return "docx"
    return sniff.format_by_first_tag(data) or kind


def obstacle_finding(obstacle: Obstacle) -> PageFinding:
    return PageFinding("content-invalid", *_OBSTACLES[obstacle], 1)
