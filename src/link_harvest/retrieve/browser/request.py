"""Defines a request to render one page, and its result."""

from collections.abc import Awaitable, Callable, Sequence

import msgspec

from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import RedirectChain
from link_harvest.retrieve.response import Response

# Judges a URL that the page is about to leave for. If it returns a Response, no request is made.
NavigationFilter = Callable[[str], Awaitable[Response | None]]


class RenderRequest(msgspec.Struct, frozen=True):
    """A page to render, with the fetcher and the rules for its requests."""

    fetcher: Fetcher
    url: str
    document: Response | None
    screen: NavigationFilter | None
    forbidden: Callable[[str], bool] | None
    followers: int
    clicks: Sequence[str] | None = None  # asks for the `Landing`, and for a click on the links to these fragments


class Landing(msgspec.Struct, frozen=True):
    """Where a page has put its visitor."""

    url: str
    ids: frozenset[str]
    visible_ids: frozenset[str]
    headings: frozenset[str]  # the texts of the visible ones
    scrolls: frozenset[str]  # the places that it scrolled to; an element with an id is `#id`
    buttons: frozenset[str]  # the clicked fragments whose click a script took


class Rendering(msgspec.Struct, frozen=True):
    """The result of rendering a page."""

    chain: RedirectChain  # the document's own status and type; the body is the DOM in UTF-8, with a BOM
    route: str = ""  # the `#/path` or `#!/path` at which the page ended
    note: str | None = None  # why the page was read as it stood
    unloaded: str | None = None  # the first in sort order of the scripts and data that failed to load, less its query
    refused_hosts: tuple[str, ...] = ()  # of the scripts and data that the job may not request
    source: Response | None = None  # the document as the server sent it
    reads_hash: bool = False  # a script that it loaded does
    landing: Landing | None = None
