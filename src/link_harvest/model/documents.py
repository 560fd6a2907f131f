"""The extractor's input options and its output."""

from typing import Literal

import msgspec

from link_harvest.limits import MAX_PAGE_LINKS
from link_harvest.model.records import LinkType, Occurrence

BaseSource = Literal["option", "base-element", "url", "og-url", "canonical", "first-absolute-url"]
Obstacle = Literal["shell", "consent", "challenge"]


class ParseOptions(msgspec.Struct, frozen=True, kw_only=True):
    """Options for parsing one document. They are plain data, so that a worker can receive them."""

    url: str | None = None  # the document's URL, already resolved; None for bare HTML and files
    format: str = "html"  # a name in formats.py
    charset: str | None = None  # the label in the Content-Type header, valid or not
    base_url: str | None = None
    guess_base: bool = False  # with no other base, take the origin of the first absolute URL
    types: frozenset[LinkType] = frozenset({"link"})
    within: str | None = None
    rendered: bool = False  # a browser's DOM: it has no source lines
    for_run: bool = True  # also work out the fragment ids and block hashes, which only a run keeps
    max_links: int = MAX_PAGE_LINKS


class PageFacts(msgspec.Struct, frozen=True, kw_only=True):
    """Facts about a document besides its links. Run files store them: only add fields, with a default."""

    encoding: str | None = None
    title: str | None = None
    canonical_url: str | None = None
    base_url: str | None = None
    base_source: BaseSource | None = None
    scripted: bool = False  # has a script that a browser would run
    scripts: tuple[str, ...] = ()  # the distinct resolved URLs of those scripts, sorted
    obstacle: Obstacle | None = None  # why this is not the content that a visitor came for
    text_length: int = 0  # characters of visible text
    awaits_content: bool = False  # Markdown into which a generator will put more text, and so more ids


class Document(msgspec.Struct, frozen=True):
    facts: PageFacts
    occurrences: list[Occurrence]  # in document order
    fragment_ids: list[str]  # every `id`, and every `name` of an `a`; in Markdown also GitHub's heading slugs
    # For each block of visible text, in order: the CRC-32 of its UTF-8 with whitespace collapsed, and its length.
    blocks: list[tuple[int, int]]
