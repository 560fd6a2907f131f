"""One page to render, and the rules for it."""

from collections.abc import Awaitable, Callable

import msgspec

from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import RedirectChain
from link_harvest.retrieve.response import Response

# Judges a URL that the page is about to leave for. A Response stands in for its answer, and no request is made.
NavigationFilter = Callable[[str], Awaitable[Response | None]]


class RenderRequest(msgspec.Struct, frozen=True):
    fetcher: Fetcher
    url: str
    document: Response | None
    screen: NavigationFilter | None
    forbidden: Callable[[str], bool] | None
    followers: int


class Rendering(msgspec.Struct, frozen=True):
    chain: (
        RedirectChain  # its response has the document's own status and type, and as body the DOM in UTF-8, with a BOM
    )
    route: str = ""  # the `#/path` or `#!/path` at which the page ended
    note: str | None = None  # why the page was read as it stood
    unloaded: str | None = (
        None  # of the scripts and data that the page asked for in vain, the least URL, less its query
    )
