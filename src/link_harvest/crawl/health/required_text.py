"""Looks for the text of --require-text on the start page, which is requested afresh for that."""

from collections.abc import Awaitable, Callable

from link_harvest import urls
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.visitor import Visitor
from link_harvest.errors import BrowserError, PageTooLargeError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.sites import LackedText
from link_harvest.retrieve.browser.browser import Rendering
from link_harvest.retrieve.response import Response
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

# Opens a URL in the browser, given the response that it gave.
Render = Callable[[str, Response], Awaitable[Rendering]]


class _UnseenError(Exception):
    """The page could not be seen as a visitor sees it."""


class RequiredText:
    """Uses the browser only if the HTML lacks the text and has scripts, or if every page is rendered."""

    def __init__(self, plan: Plan, visitor: Visitor, parsers: Parsers, render: Render) -> None:
        self._text = plan.required_text
        self._mode = plan.options["render"]
        self._visitor = visitor
        self._parsers = parsers
        self._render = render

    async def lack_at(self, url: str, *, at_end: bool) -> LackedText | None:
        try:
            return None if await self._is_shown(url) else LackedText(url, at_end)
        except (_UnseenError, BrowserError, PageTooLargeError, ParserCrashedError) as error:
            return LackedText(url, at_end, str(error).rstrip("."))

    async def _is_shown(self, url: str) -> bool:
        response = (await self._visitor.download(url)).response
        is_shown, is_scripted = await self._find(response, rendered=False)
        if self._mode != "always" and (is_shown or not is_scripted):
            return is_shown
        if self._mode == "never":
            raise _UnseenError("its scripts were not run")
        rendering = await self._render(response.url + urls.hash_route(url), response)
        is_shown, _ = await self._find(rendering.chain.response, rendered=True)
        if not is_shown and rendering.note:
            raise _UnseenError(rendering.note)
        return is_shown

    async def _find(self, response: Response, *, rendered: bool) -> tuple[bool, bool]:
        from link_harvest.page.html.shown_text import find_text

        if not response.ok:
            raise _UnseenError(response.describe())
        options = ParseOptions(charset="utf-8" if rendered else response.charset, rendered=rendered)
        return await self._parsers.run(find_text, response.body or b"", options, self._text or "")
