"""Defines the values that a run holds. Those stored as JSON only ever gain fields, each with a default."""

from enum import IntFlag
from typing import Any, Literal

import msgspec

from link_harvest.model.documents import PageFacts, ParseOptions
from link_harvest.model.outcomes import Outcome, RenderReason
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.page.url_shapes import Family

# A "glimpse" (a stored name) is a page read for its fragment ids alone.
DocumentKind = Literal["page", "stylesheet", "glimpse", "soft-404"]


class SeedSource(IntFlag):
    """The ways in which a URL came into the run other than by a link."""

    START = 1
    SITEMAP = 2
    FILE = 4
    ASKED = 8


class UnreadSources(msgspec.Struct, frozen=True):
    """The documentation files in a folder whose format has no reader."""

    count: int
    example: str
    others: int  # the source files that are read


class RunHeader(msgspec.Struct, frozen=True, kw_only=True):
    """The command and options of a run. It holds no secret."""

    command: str
    start: list[str]  # as typed
    options: dict[str, Any]  # those that shape the result, by their Python names
    log_level: str
    started: str
    folder: str | None = None  # its path, if the site is one
    resources: bool = False  # whether images, styles and the like were recorded and requested
    repository: str | None = None  # the folder that Markdown's links start from
    repository_url: str | None = None  # the URL that stands for it
    generated: list[str] = []  # the URLs of its folders that a documentation generator builds from
    partial: bool = False  # only some of a folder's pages were read
    names_files: bool = False  # and those were named one by one, as by a pre-commit hook
    format: int = 1  # the format in which the run was begun; its pages may lack the facts of later ones
    site_url_hint: str | None = None  # the --site-url that a folder seems to need
    unread_sources: UnreadSources | None = None
    rule_notes: list[str] = []  # on a folder's files of redirect rules
    first_finished: str | None = None  # if it has been healed since


class SiblingProbes(msgspec.Struct, frozen=True):
    """The ids of the permanently redirected targets, by where their made-up siblings led. Only a fix asks."""

    own: set[int] = set()  # elsewhere
    shared: set[int] = set()  # to the same page
    gone: set[int] = set()  # elsewhere, but the page's text says that its subject is gone


class RunEnd(msgspec.Struct, frozen=True):
    """The time at which a run ended, and whether it was interrupted."""

    time: str
    interrupted: bool


class Unordered(msgspec.Struct, frozen=True):
    """Says that an interruption committed results ahead of their turn, so the run must heal before it goes on."""


class RenderLog(msgspec.Struct, kw_only=True):
    """The samples of `--render auto`, kept so that a resumed run decides as an unbroken one would."""

    samples: list[tuple[str, str, bool]] = []  # scripts, first directory, and whether rendering revealed anything
    browser_missing: bool = False
    refused_hosts: list[str] = []  # those that a folder's shells could not load their scripts from
    gained_ids: list[str] = []  # the scripts of the samples to which rendering added ids
    read_hash: list[str] = []  # those of the rendered pages that loaded a script which reads the fragment


# Whether a visitor reaches a fragment's target. A "button" leads nowhere, but its own page's script takes the click.
FragmentVerdict = Literal["reached", "button", "missing", "unknown"]


class FragmentProbes(msgspec.Struct, frozen=True):
    """What the browser said of the fragments that their pages have no id for, by page URL and decoded fragment."""

    verdicts: dict[str, dict[str, FragmentVerdict]] = {}


class Trap(msgspec.Struct, frozen=True):
    """The families of URLs on one path that the crawl left."""

    families: list[Family]
    entrance: str = ""  # the key of their first URL
    exclude: str | None = None  # a regular expression, unless any would match real pages too
    parameters: list[str] = []


class TrapLog(msgspec.Struct):
    """The traps by their labels, which the skipped URLs have as their `detail`."""

    traps: dict[str, Trap] = {}


# The name of each fact in the `meta` table. These are a stored format, whatever the classes are called.
META_KEYS: dict[type, str] = {
    RunHeader: "Header",
    Site: "Site",
    Soft404Probe: "Probe",
    SiblingProbes: "SiblingProbes",
    RunEnd: "Ending",
    RenderLog: "RenderLog",
    TrapLog: "TrapLog",
    Unordered: "Unordered",
    FragmentProbes: "FragmentProbes",
}


class Target(msgspec.Struct, frozen=True):
    """A URL that the run knows, with its outcome."""

    id: int
    key: str
    url: str
    in_scope: bool
    depth: int
    sources: int
    outcome: Outcome = Outcome()


class Edge(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A page's references to one URL."""

    url: str
    outside: bool
    links: int
    places: bytes


class PageBytes(msgspec.Struct, frozen=True):
    """A page as it was received and the options that it was parsed with, from which it can be parsed further."""

    body: bytes
    options: ParseOptions
    path: bytes | None = None  # the file to read in place of `body`


class PackedPage(msgspec.Struct, frozen=True):
    """A parsed document, ready to be stored as it is. It crosses between processes cheaply."""

    facts: PageFacts
    sha256: str
    record_count: int
    link_count: int
    occurrences: bytes
    fragment_ids: bytes
    blocks: bytes
    edges: list[Edge]
    profile: bytes | None = None
    original: PageBytes | None = None  # if it was not parsed in full
    survey: bytes | None = None  # a `Survey`, if that stands for `occurrences`
    text: bytes | None = None  # a `PageText`
    version: bytes | None = None  # what it was made from, if a later crawl may use it; see crawl/previous.py


class StoredDocument(msgspec.Struct, frozen=True):
    """A parsed page or stylesheet. The fields are the columns of `documents` with the same names."""

    id: int
    url: str
    kind: DocumentKind
    depth: int
    status: int
    content_type: str | None
    render_reason: RenderReason | None
    render_note: str | None
    sha256: str
    observed_at: str
    link_count: int
    file: str | None
    facts: PageFacts
