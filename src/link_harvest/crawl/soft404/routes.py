"""Recognises an app's "not found" view at a `#/route`, of which the server knows nothing.

Real routes may all have the same text, as tabs and slides do, so likeness to a probe route's view proves nothing.
That view must say "not found" in words that the app's home lacks, and a dead route has those words and little else.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.reading import DocumentReader
from link_harvest.crawl.soft404.pages import (
    MOST_CHANGING_TEXT,
    PROBE_NAME,
    Block,
    blocks_of,
    echoes_of,
    is_echo,
    length_of,
)
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import PackedPage
from link_harvest.text.words import SAYS_NOT_FOUND

Render = Callable[[str], Awaitable[Response]]


class _NotFoundView(msgspec.Struct, frozen=True):
    url: str
    message: set[Block]
    echoes: set[Block]  # the blocks that quote the route
    familiar: set[Block]  # its blocks and the home's


class DeadRouteDetector:
    """Compares a route's view with the app's "not found" view."""

    def __init__(self, reader: DocumentReader) -> None:
        self._reader = reader
        self._views: dict[str, _NotFoundView] = {}
        self._probing = asyncio.Lock()

    async def is_dead(self, url: str, rendered: Response, page: PackedPage, render: Render) -> bool:
        """Says whether a route shows the "not found" view. The probe is rendered only once one might."""
        if not SAYS_NOT_FOUND.search(_html(rendered)):
            return False
        app, mark, _ = url.partition("#")
        app += mark + ("!/" if urls.hash_route(url).startswith("#!") else "/")
        async with self._probing:
            view = self._views[app] = self._views.get(app) or await self._view_of(app, render)
        blocks = blocks_of(page)
        own = [block for block in blocks if block not in view.familiar]
        lacking = view.message.difference(blocks)
        quoted = {said for said in lacking & view.echoes if any(is_echo(block, url, said, view.url) for block in own)}
        return bool(view.message) and lacking == quoted and length_of(own) <= MOST_CHANGING_TEXT + length_of(quoted)

    async def _view_of(self, app: str, render: Render) -> _NotFoundView:
        home, probe = await render(app), await render(app + PROBE_NAME)
        html = _html(probe)
        home_page, page = await self._read(home, _html(home)), await self._read(probe, html)
        at_home, blocks = set(blocks_of(home_page)), set(blocks_of(page))
        saying = blocks.difference(blocks_of(await self._read(probe, SAYS_NOT_FOUND.sub("x", html))))
        echoes = set(await echoes_of(probe, page, partial(self._reader.read_text, rendered=True)))
        return _NotFoundView(app + PROBE_NAME, saying - at_home if at_home else set(), echoes, blocks | at_home)

    async def _read(self, response: Response, html: str) -> PackedPage | None:
        return await self._reader.read_text(replace(response, body=html.encode()), rendered=True)


def _html(rendered: Response) -> str:
    return (rendered.body or b"").decode(errors="replace") if rendered.ok else ""
