"""Tracks the main frame's navigations: HTTP redirects and scripted ones, as one chain."""

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.limits import MAX_REDIRECTS
from link_harvest.model.outcomes import ErrorKind, Redirect
from link_harvest.retrieve.browser.request import Rendering
from link_harvest.retrieve.redirects import RedirectChain
from link_harvest.retrieve.response import Response, may_be_html

_NO_CONTENT = (204, 205)
_SHOWN_APPLICATION_TYPES = ("/pdf", "json", "xml")


class NavigationHistory:
    """The redirect chain of one page load."""

    def __init__(self, url: str) -> None:
        self.shown: Response | None = None  # the response whose document is in the tab
        self.pending_url: str | None = urls.without_fragment(url)  # None while no navigation is under way
        self.navigations = 0
        self._route = urls.hash_route(url)  # the one requested, until a script leaves that document
        self._hops: list[Redirect] = []  # that led to what is shown
        self._further_hops: list[Redirect] = []  # from there on; they count only if the page does leave

    @property
    def too_long(self) -> bool:
        return len(self._hops) + len(self._further_hops) > MAX_REDIRECTS

    @property
    def _url(self) -> str:
        return self.pending_url or (self.shown.url if self.shown else "")

    def begin(self, url: str, *, redirected: bool) -> None:
        if not redirected:
            self._further_hops = (
                [Redirect(self.shown.url + self._route, self.shown.status or 200)] if self.shown else []
            )
        self.pending_url = url
        self.navigations += 1

    def redirect(self, response: Response, status: int) -> None:
        self._further_hops.append(Redirect(response.url, status))

    def commit(self, response: Response) -> None:
        self._hops += self._further_hops
        self._route = "" if self.shown else self._route
        self.shown = response
        self.cancel()

    def cancel(self) -> None:
        self._further_hops, self.pending_url = [], None

    def ending_in(self, response: Response) -> Rendering:
        """For a response that is no page to render."""
        return Rendering(RedirectChain(replace(response, headers=(), body=None), (*self._hops, *self._further_hops)))

    def failing(self, error: ErrorKind, detail: str | Exception) -> Rendering:
        """For a render that did not succeed, which says nothing about the URL."""
        problem = detail if isinstance(detail, Exception) else None
        return self.ending_in(
            Response(self._url, error=error, detail=str(detail), problem=problem, code="render-failed")
        )

    def looping(self) -> Rendering:
        return self.ending_in(Response(self._url, error="redirect-loop", detail=f"over {MAX_REDIRECTS} redirects"))

    def showing(self, location: str, body: bytes) -> Rendering:
        """`location` is the address bar's, which a router may have changed without a request."""
        assert self.shown
        url, mark, fragment = urls.without_credentials(location).partition("#")
        route, hops = urls.hash_route(location), list(self._hops)
        if url != self.shown.url or self._route not in ("", route):
            hops.append(Redirect(self.shown.url + self._route, self.shown.status or 200))
        response = replace(self.shown, url=url, headers=(), body=body)
        return Rendering(RedirectChain(response, tuple(hops), fragment if hops and mark and not route else None), route)


def is_renderable(response: Response) -> bool:
    """An error page may have scripts too. For an empty one, Chromium would show a page of its own."""
    if response.error or response.location or response.body is None or not may_be_html(response.media_type):
        return False
    return response.status not in _NO_CONTENT and (response.ok or bool(response.body))


def leaves_page_in_place(response: Response) -> bool:
    """Whether a browser stays where it is on this response: it has no content, or is a download."""
    media_type = response.media_type
    return response.ok and (
        response.status in _NO_CONTENT
        or (media_type.startswith("application/") and not media_type.endswith(_SHOWN_APPLICATION_TYPES))
        or any(
            name.lower() == "content-disposition" and value.lower().startswith("attachment")
            for name, value in response.headers
        )
    )
