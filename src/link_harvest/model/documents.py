"""Defines the extractor's input options and its output."""

from typing import Literal, Self

import msgspec

from link_harvest.limits import MAX_CONTEXT_CHARS, MAX_PAGE_LINKS
from link_harvest.model.profiles import PageProfile
from link_harvest.model.records import ContextUnit, LinkType, Occurrence
from link_harvest.model.sources import Dialect, SourceFacts

BaseSource = Literal["option", "base-element", "url", "og-url", "canonical", "first-absolute-url"]
Obstacle = Literal["shell", "consent", "challenge"]
WallEvidence = Literal["sign-in", "maintenance"]
# What a host shows when it has no site to show: a notice, a failure, the server's default page, or a domain for sale.
Placeholder = Literal["maintenance", "error", "default", "parked"]
# Each stage includes those before it, and all give the same occurrences in the same order.
#   survey: the page's facts and ids, and in place of records a `Survey`; some pages go on to the next stage
#   references: each record's URL, type, line and anchor; the page's facts and ids
#   text: the block hashes and the exact text length
#   explanation: each record's context, heading, region and citing sentences
Stage = Literal["survey", "references", "text", "explanation"]

SHORT_PAGE_CHARS = 1000  # a page with no more visible text than this gets the stage `text` even if it is not requested


class ParseOptions(msgspec.Struct, frozen=True, kw_only=True):
    """Options for parsing one document. They are plain data, so that a worker can receive them."""

    url: str | None = None  # the document's URL, already resolved; None for bare HTML and files
    format: str = "html"  # a name in formats.py
    charset: str | None = None  # the label in the Content-Type header, valid or not
    base_url: str | None = None
    guess_base: bool = False  # with no other base, take the origin of the first absolute URL
    types: frozenset[LinkType] = frozenset({"link"})
    within: str | None = None
    rendered: bool = False  # a browser's DOM, whose own lines mean nothing
    source: bytes | None = None  # for a rendered DOM, the HTML that the server sent; records take their lines from it
    source_charset: str | None = None
    for_run: bool = True  # also work out the fragment ids, block hashes and robots directives, which only a run keeps
    max_links: int = MAX_PAGE_LINKS
    stage: Stage = "explanation"
    main_text: bool = True  # in the stage `explanation`, also judge which records are in the main text
    profile: bool = False  # from the stage `text` on, also work out the `PageProfile`
    robots_header: str | None = None  # the response's X-Robots-Tag
    link_header: str | None = None
    any_canonical: bool = False  # even `for_run`, take a canonical link that search engines ignore
    context_unit: ContextUnit = "auto"
    context_chars: int = MAX_CONTEXT_CHARS
    dialect: Dialect | None = None  # how a generator reads this source file
    find_actions: bool = False  # also work out the `ActionMarks`
    fingerprint: bool = False  # also work out the `Fingerprint`, where that is of use
    for_citations: bool = False  # also record bare DOIs and the like, and work out the `PageClaims`
    keep_text: bool = False  # from the stage `text` on, also return the visible text

    @property
    def reads_links_only(self) -> bool:
        """Whether this is a repository's source file at the stage `references`, whose text is of no use even if it is
        short. It then has no blocks, and its `text_length` only tells whether it has text."""
        return self.stage == "references" and self.dialect is not None and self.within is None and self.format != "html"


class ActionMarks(msgspec.Struct, frozen=True):
    """The URLs, less their fragments, that a page's markup shows to be more than links."""

    confirmed: tuple[str, ...] = ()  # a link asks before it goes there
    other_method: tuple[str, ...] = ()  # every link there is sent by a script, with POST or DELETE


class Fingerprint(msgspec.Struct, frozen=True, array_like=True):
    """A page's text as hashes."""

    lines: tuple[int, ...]  # odd for one as long as a sentence
    echoing_lines: tuple[tuple[int, int], ...]  # those with words of its URL: each with them, and without
    numbers: tuple[int, ...]  # odd for a whole number
    names_own_number: bool  # a sentence has an id of its URL


class FragmentHints(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The signs that a page's ids do not tell which of its fragments work."""

    may_gain_ids: bool = False  # most of its headings have none, and it has a script that could add them
    reads_hash: bool = False  # an inline script does
    buttons: tuple[str, ...] = ()  # the fragments of its links that are marked as buttons
    controls: tuple[str, ...] = ()  # those of its links whose click a script may take
    heading_route: tuple[str, str] | None = None  # a route, and what joins a heading's id to it: `#/guide`, `?id=`


class PageFacts(msgspec.Struct, frozen=True, kw_only=True):
    """Facts about a document besides its links. Run files store them: only add fields, with a default."""

    encoding: str | None = None
    title: str | None = None
    canonical_url: str | None = None  # in a run, the first of the head and the `Link` header
    base_url: str | None = None
    base_source: BaseSource | None = None
    scripted: bool = False  # has a script that a browser would run
    scripts: tuple[str, ...] = ()  # the distinct resolved URLs of those scripts, sorted
    obstacle: Obstacle | None = None  # why this is not the content that a visitor came for
    text_length: int = 0  # characters of visible text; in the stage `references`, a lower bound past a short page
    awaits_content: bool = False  # Markdown into which a generator will put more text, and so more ids
    wall: WallEvidence | None = None  # the page reads like one that stands in for a whole site
    robots: tuple[str, ...] | None = None  # directives of `meta` elements and X-Robots-Tag; None in a format 1 run
    load_more: str | None = None  # the CSS selector of a "load more" control; only in the stage `explanation`
    source: SourceFacts | None = None  # set for Markdown and other source files
    actions: ActionMarks | None = None
    says_not_found: bool = False  # its title or heading says so, and it has little else
    asks_to_sign_in: bool = False  # its URL or its title, with its form, shows that it is there to sign in
    forwards_to: str | None = None  # the URL of a prompt `meta` refresh, if the page has little else
    heading: str | None = None  # the text of the main heading
    fingerprint: Fingerprint | None = None  # only if it may be in a crawl trap, or lead into one
    placeholder: Placeholder | None = None
    fragment_hints: FragmentHints = FragmentHints()
    unavailable_after: str | None = None  # the timestamp of that robots directive
    page_count: int | None = None  # of a PDF


class Survey(msgspec.Struct, array_like=True):
    """A page's distinct destinations. It stands for records that are all plain links with a text, or resources."""

    record_count: int
    link_count: int
    links: dict[str, int]  # each URL less its fragment, in document order, with its number of links; 0 for a resource
    fragments: dict[str, list[str]]  # by URL
    other_schemes: list[str]  # as written
    named_in_full: list[tuple[str, str]]  # each reference that may name a host, as written and resolved
    embedded: list[str]  # the URLs of its resources of the `FILE_TYPES`
    references: bytes = b""  # `SurveyedReferences`, left packed since few pages need them


class SurveyedReferences(msgspec.Struct, array_like=True):
    """As much of a surveyed page's records as it takes to judge them, in their order."""

    hrefs: list[str]
    lines: list[int | None]
    resources: dict[int, tuple[LinkType, str, str | None]]  # by index: the type, element and attribute
    urls: dict[str, str]  # by what is written before the fragment


class PageClaims(msgspec.Struct, frozen=True):
    """What `citations` needs beside a page's records."""

    statements: dict[str, str]  # each claim, and what it says without its marks
    entries: set[str]  # the contexts that only describe a source in a list
    unsourced: list[str]  # the marks that no list has


class PageText(msgspec.Struct, frozen=True, array_like=True):
    """What a document says. Stored in run files: only add fields, last and with a default."""

    text: str  # a line for each block
    metadata: str = ""  # its title and dates, which it may not show
    page_starts: tuple[int, ...] = ()  # in a PDF, the offset of each page

    def packed(self) -> bytes:
        import brotli  # at this quality, several times faster than zlib

        return bytes(brotli.compress(msgspec.msgpack.encode(self), quality=0))

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        import brotli

        return msgspec.msgpack.decode(brotli.decompress(packed), type=cls)


class Document(msgspec.Struct, frozen=True):
    """The records and facts that the extractor read from one document."""

    facts: PageFacts
    occurrences: list[Occurrence]  # in document order
    fragment_ids: list[str]  # every `id`, and every `name` of an `a`; in Markdown also GitHub's heading slugs
    # For each block of visible text, in order: the CRC-32 of its UTF-8 with whitespace collapsed, and its length.
    blocks: list[tuple[int, int]]
    survey: Survey | None = None  # if it is set, there are no occurrences
    image_pages: int = 0  # pages of a PDF that hold only images
    profile: PageProfile | None = None
    claims: PageClaims | None = None
    text: PageText | None = None
