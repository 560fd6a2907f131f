"""Defines what a crawl has learnt of its site as a whole. Run files store these: only add fields, with a default."""

from typing import Literal

import msgspec

StaticHost = Literal["netlify", "vercel", "cloudflare"]


class LackedText(msgspec.Struct, frozen=True):
    """A request of the start page that did not show the text of --require-text."""

    url: str
    at_end: bool  # it did when the run began
    problem: str | None = None  # why the page could not be seen as a visitor does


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
    sitemap_translations: list[tuple[str, ...]] = []  # each set of URLs that an entry joins with `hreflang`
    robots_txt: str | None = None  # "" if the site has none, None if it was not read
    lost_credentials: bool = False  # a start redirected to an origin that does not get them
    listed_start: str | None = None  # the page that stands for a start that is a sitemap
    lacked_text: LackedText | None = None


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
