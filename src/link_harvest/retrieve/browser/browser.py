"""Renders a page. Playwright is loaded, and Chromium started, on first use."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.browser.history import NavigationHistory
from link_harvest.retrieve.browser.request import NavigationFilter, Rendering, RenderRequest
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import with_signatures_hidden
from link_harvest.retrieve.response import Response

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.pool import TabPool
    from link_harvest.retrieve.browser.remote.farm import Farm

__all__ = ["Browser", "NavigationFilter", "Rendering", "browser_is_required"]


def browser_is_required(options: ClientOptions) -> bool:
    """Whether a job fails without a browser. One who names servers would not expect pages to be read without them."""
    return options["render"] == "always" or bool(options["browser_url"])


class Browser:
    """Renders for any number of jobs at once. Each brings its options, credentials, guard and folder in its fetcher."""

    def __init__(self, path: str | None, servers: Sequence[str] = ()) -> None:
        self._path = path
        self._servers = servers
        self._pool: TabPool | Farm | None = None

    async def render(
        self,
        fetcher: Fetcher,
        url: str,
        document: Response | None = None,
        *,
        screen: NavigationFilter | None = None,
        forbidden: Callable[[str], bool] | None = None,
        followers: int = 0,
        clicks: Sequence[str] | None = None,
    ) -> Rendering:
        """Returns the page after its scripts have run, also if it fails. Raises BrowserError with no browser.

        `document` is the URL's response, if it has been fetched. What is `forbidden`, the page may not load.
        `followers` is a guess at how many pages the job will request next, so that tabs can be ready for them.
        With `clicks`, the result has a `landing`, for which the page's links to those fragments are clicked.
        """
        url = urls.without_credentials(url)
        self._pool = self._pool or self._new_pool()
        rendering = await self._pool.render(RenderRequest(fetcher, url, document, screen, forbidden, followers, clicks))
        if rendering is None:
            return NavigationHistory(url).failing("bad-response", "the browser died on this page")
        return replace(rendering, chain=with_signatures_hidden(rendering.chain, fetcher.credentials))

    def _new_pool(self) -> "TabPool | Farm":
        if self._servers:
            from link_harvest.retrieve.browser.remote.farm import Farm

            return Farm(self._servers, self._path)
        from link_harvest.retrieve.browser.local import LocalChromium
        from link_harvest.retrieve.browser.pool import TabPool

        return TabPool(lambda: LocalChromium(self._path))

    def stop_if_idle(self) -> None:
        """Ends Chromium in the background, unless a page is open. A later render starts it again."""
        if self._pool:
            self._pool.stop_if_idle()

    async def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            await pool.close()
