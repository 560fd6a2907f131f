"""Renders a page. Playwright is loaded, and Chromium started, on first use."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.retrieve.browser.request import NavigationFilter, Rendering, RenderRequest
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import with_signatures_hidden
from link_harvest.retrieve.response import Response

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.pool import TabPool

__all__ = ["Browser", "NavigationFilter", "Rendering"]


class Browser:
    """Renders for any number of jobs at once. Each brings its options, credentials, guard and folder in its fetcher."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._pool: TabPool | None = None

    async def render(
        self,
        fetcher: Fetcher,
        url: str,
        document: Response | None = None,
        *,
        screen: NavigationFilter | None = None,
        forbidden: Callable[[str], bool] | None = None,
        followers: int = 0,
    ) -> Rendering:
        """Returns the page after its scripts have run, also if it fails. Raises BrowserError with no browser.

        `document` is the URL's response, if it has been fetched. What is `forbidden`, the page may not load.
        `followers` is a guess at how many pages the job will request next, so that tabs can be ready for them.
        """
        from link_harvest.retrieve.browser.pool import TabPool

        self._pool = self._pool or TabPool(self._path)
        rendering = await self._pool.render(
            RenderRequest(fetcher, urls.without_credentials(url), document, screen, forbidden, followers)
        )
        return replace(rendering, chain=with_signatures_hidden(rendering.chain, fetcher.credentials))

    def stop_if_idle(self) -> None:
        """Ends Chromium in the background, unless a page is open. A later render starts it again."""
        if self._pool:
            self._pool.stop_if_idle()

    async def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            await pool.close()
