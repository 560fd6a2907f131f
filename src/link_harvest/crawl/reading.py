"""Chooses which responses are parsed, and as what."""

from msgspec.structs import replace

from link_harvest.crawl.packing import Unreadable, pack, unpack
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.scope import Scope
from link_harvest.formats import FORMAT_BY_MEDIA_TYPE, InputFormat
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES, LinkType
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import DocumentKind, PackedPage
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_FOLLOWED_TYPES: frozenset[LinkType] = frozenset({"link", "frame", "redirect"})


class DocumentReader:
    def __init__(self, plan: Plan, scope: Scope, parsers: Parsers) -> None:
        self._plan = plan
        self._scope = scope
        self._parsers = parsers
        self._types = frozenset(LINK_TYPES) if plan.resources else _FOLLOWED_TYPES

    def kind_of(self, url: str, media_type: str) -> DocumentKind | None:
        """Says what a successful response is read as, depth allowing; None if only its status matters."""
        row = _format_of(media_type)
        if row is None or (row.is_source and not self._plan.sources):
            return None
        if not row.is_page:
            is_used = self._plan.resources and self._scope.contains(url) and not self._scope.in_repository(url)
            return "stylesheet" if is_used else None
        if self._scope.wants_page(url):
            return "page"
        return "glimpse" if self._plan.glimpse and self._scope.contains(url) else None

    async def read(self, response: Response, kind: DocumentKind, *, rendered: bool = False) -> PackedPage | Unreadable:
        row = _format_of(response.media_type)
        options = ParseOptions(
            url=response.url,
            format=row.name if row and not rendered else "html",
            charset="utf-8" if rendered else response.charset,
            types=frozenset() if kind == "glimpse" else self._types,
            within=self._plan.within,
            rendered=rendered,
            max_links=self._plan.options["max_page_links"],
        )
        folder = self._plan.starts.folder
        try:
            packed = await self._parsers.run(pack, response.body or b"", options, folder.site_url if folder else None)
        except ParserCrashedError as error:
            return Unreadable("bad-response", str(error))
        if isinstance(packed, Unreadable):
            return packed
        page = unpack(packed)
        if self._scope.in_repository(response.url):  # it shows a file and runs no script
            return replace(page, facts=replace(page.facts, scripted=False, obstacle=None))
        return page


def _format_of(media_type: str) -> InputFormat | None:
    return FORMAT_BY_MEDIA_TYPE.get(media_type or "text/html")
