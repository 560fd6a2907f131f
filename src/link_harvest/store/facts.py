"""Defines the values that a run holds. Those stored as JSON only ever gain fields, each with a default."""

from enum import IntFlag
from typing import Any, Literal

import msgspec

from link_harvest.model.coverage import GapCause
from link_harvest.model.documents import PageFacts, ParseOptions
from link_harvest.model.outcomes import ErrorKind, Redirect, RenderReason, SkipReason

# A "glimpse" (a stored name) is a page read for its fragment ids alone.
DocumentKind = Literal["page", "stylesheet", "glimpse", "soft-404"]
# Why a URL's links are missing from the run, or, for `scripted`, why some may be.
# Only format 1 has `throttled` here.
Unread = Literal["max-depth", "throttled", "shell", "scripted"]


TRANSIENT_ERRORS: tuple[ErrorKind, ...] = ("timeout", "dns", "connection", "tls", "bad-response")


class SeedSource(IntFlag):
    """The ways in which a URL came into the run other than by a link."""

    START = 1
    SITEMAP = 2
    FILE = 4
    ASKED = 8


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
    format: int = 1  # the format in which the run was begun; its pages may lack the facts of later ones
    site_url_hint: str | None = None  # the --site-url that a folder seems to need
    first_finished: str | None = None  # if it has been healed since


class Site(msgspec.Struct, frozen=True, kw_only=True):
    """The site, as its start pages determined it."""

    domain: str
    host: str
    ports: list[int]
    root: str  # the URL of the first start's directory, or the URL that the folder stands for
    landings: list[str] = []  # where the starts ended
    start_hops: list[str] = []  # every URL on the way there
    sitemap_problems: list[str] = []
    unread_sitemaps: list[tuple[str, str]] = []  # those that may hide pages: the URL, and what was wrong
    sitemap_hosts: list[tuple[str, int]] = []  # for each host that the sitemaps name: its first URL, and how many
    robots_txt: str | None = None  # "" if the site has none, None if it was not read
    lost_credentials: bool = False  # a start redirected to an origin that does not get them


class Soft404Probe(msgspec.Struct, frozen=True, kw_only=True):
    """The site's response to a path that does not exist."""

    url: str
    status: int | None
    final_url: str | None
    title: str | None = None
    blocks: list[tuple[int, int]] = []
    echoes: list[tuple[int, int]] = []  # the blocks that quote the path
    start_title: str | None = None
    start_blocks: list[tuple[int, int]] = []  # what the two pages share is the site's template
    failed: bool = False  # in a way that may pass


class SiblingProbes(msgspec.Struct, frozen=True):
    """The ids of the permanently redirected targets, by where their made-up siblings led. Only a fix asks."""

    own: set[int] = set()  # elsewhere
    shared: set[int] = set()  # to the same page


class RunEnd(msgspec.Struct, frozen=True):
    """The time at which a run ended, and whether it was interrupted."""

    time: str
    interrupted: bool


class RenderLog(msgspec.Struct, kw_only=True):
    """The samples of `--render auto`, kept so that a resumed run decides as an unbroken one would."""

    samples: list[tuple[str, str, bool]] = []  # scripts, first directory, and whether rendering revealed anything
    browser_missing: bool = False
    refused_hosts: list[str] = []  # those that a folder's shells could not load their scripts from


# The name of each fact in the `meta` table. These are a stored format, whatever the classes are called.
META_KEYS: dict[type, str] = {
    RunHeader: "Header",
    Site: "Site",
    Soft404Probe: "Probe",
    SiblingProbes: "SiblingProbes",
    RunEnd: "Ending",
    RenderLog: "RenderLog",
}


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """The result of a URL. The fields are the columns of `targets` with the same names."""

    skipped: SkipReason | None = None
    error: ErrorKind | None = None
    detail: str | None = None
    status: int | None = None
    final_url: str | None = None
    content_type: str | None = None
    redirects: tuple[Redirect, ...] = ()
    fragment: str | None = None  # set by a redirect, in place of the link's own
    challenge: bool = False
    unread: Unread | None = None
    document_id: int | None = None
    unknown: GapCause | None = None  # why the fields above say nothing about the URL itself
    throttled: bool = False
    accepted: bool = False  # the user's settings call this status good on this host
    cached: bool = False

    @property
    def failing(self) -> bool:
        return self.error is not None or (self.status or 0) >= 400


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
    facts: PageFacts
