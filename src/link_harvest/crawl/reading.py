"""Chooses which responses are parsed, as what, and to which stage."""

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.packing import Unreadable, edges_of, pack, unpack
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.sources import resolve_source_links
from link_harvest.formats import format_of_response
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES, LinkType, Occurrence
from link_harvest.options.context import parse_settings
from link_harvest.page.sniff import not_a_page
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.folder.repository import Repository
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import DocumentKind, PackedPage, PageBytes
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_FOLLOWED_TYPES: frozenset[LinkType] = frozenset({"link", "frame", "redirect"})
_ALL_TYPES = frozenset(LINK_TYPES)
_decode_occurrences = msgspec.json.Decoder(list[Occurrence]).decode


class DocumentReader:
    """Parses a page only as far as the job needs at once. Its bytes are kept if more may be wanted later."""

    def __init__(self, plan: Plan, scope: Scope, parsers: Parsers, credentials: Credentials) -> None:
        self._credentials = credentials
        self.needs_blocks = Needs.SOFT_404S in plan.needs  # until the probe shows that the site has no soft 404s
        self._plan = plan
        self._scope = scope
        self._parsers = parsers
        self._options = ParseOptions(
            types=_ALL_TYPES if Needs.RESOURCES in plan.needs else _FOLLOWED_TYPES,
            within=plan.option("within"),
            max_links=plan.options["max_page_links"],
            main_text=Needs.MAIN_TEXT in plan.needs,
            profile=Needs.PROFILES in plan.needs,
            find_actions=credentials.are_any,
            **parse_settings(plan.options),
        )

    def kind_at(self, depth: int, url: str, media_type: str) -> DocumentKind | None:
        return self.kind_of(url, media_type) if self._scope.within_depth(depth) else None

    def kind_of(self, url: str, media_type: str) -> DocumentKind | None:
        """Says what a successful response is read as, depth allowing; None if only its status matters."""
        row = format_of_response(media_type, urls.path(url))
        if row is None:
            return None
        if row.is_source or row.named_only:
            is_listed = self._plan.extent == "files" and self._scope.wants_page(url)
            if not (is_listed or (row.is_source and self._scope.in_repository(url))):
                return None
        if not row.is_page:
            is_used = (
                Needs.RESOURCES in self._plan.needs and self._scope.contains(url) and not self._scope.in_repository(url)
            )
            return "stylesheet" if is_used else None
        if self._scope.wants_page(url):
            return "page"
        wants_ids = (Needs.IDS if self._scope.contains(url) else Needs.OTHER_HOSTS_PAGES) in self._plan.needs
        return "glimpse" if wants_ids else None

    def is_download(self, response: Response) -> bool:
        """Says whether a body that claims to be a page is binary. An empty page is a page."""
        if not (response.body and not response.body.isspace() and not_a_page(response.body)):
            return False
        if self._scope.in_repository(response.url) and response.body.rstrip().endswith(b"</svg>"):
            return False  # a template's part
        row = format_of_response(response.media_type, urls.path(response.url))
        return not (row and row.named_only)

    async def read(
        self, response: Response, kind: DocumentKind, *, rendered: bool = False, source: Response | None = None
    ) -> PackedPage | Unreadable:
        """Parses a response. For a `rendered` DOM, `source` is what the server sent, for the records' lines."""
        options = self._options_for(response, kind)
        if rendered:
            # Beside a render, parsing in full costs nothing.
            options = replace(options, format="html", charset="utf-8", rendered=True, stage="explanation", profile=True)
            if source:
                options = replace(options, source=source.body, source_charset=source.charset)
        body = self._credentials.masked(response.body or b"")
        page = await self._parse(body, options)
        if isinstance(page, Unreadable):
            return page
        if repository := self._repository_of(response.url):
            if page.facts.source:
                links = _decode_occurrences(page.occurrences)
                resolve_source_links(links, page.facts.source, response.url, repository)
                page = replace(page, occurrences=msgspec.json.encode(links), edges=edges_of(links, False, None))
            # A code host shows a file and runs no script.
            return replace(page, facts=replace(page.facts, scripted=False, obstacle=None))
        if (
            kind == "page"
            and Needs.PAGE_BYTES in self._plan.needs
            and not (options.stage == "explanation" and options.profile)
        ):
            return replace(page, original=PageBytes(body, options))
        return page

    async def read_text(self, response: Response, *, rendered: bool = False) -> PackedPage | None:
        """Parses a response for its facts and blocks alone."""
        page = await self.read(response, "glimpse", rendered=rendered)
        return page if isinstance(page, PackedPage) else None

    def _options_for(self, response: Response, kind: DocumentKind) -> ParseOptions:
        plan, url = self._plan, response.url
        row, repository = format_of_response(response.media_type, urls.path(url)), self._repository_of(url)
        if kind != "glimpse" and (Needs.CONTEXTS in plan.needs or kind != "page" or repository):
            stage = "explanation"
        else:
            stage = (
                "text" if self._scope.contains(url) and (self._options.profile or self.needs_blocks) else "references"
            )
        return replace(
            self._options,
            url=url,
            format=row.name if row else "html",
            charset=response.charset,
            types=frozenset() if kind == "glimpse" else self._options.types,
            stage=stage,
            robots_header=response.robots_tag,
            dialect=repository.dialect_of(url) if repository else None,
        )

    def _repository_of(self, url: str) -> Repository | None:
        folder = self._plan.starts.folder
        return folder.repository if folder and self._scope.in_repository(url) else None

    async def _parse(self, body: bytes, options: ParseOptions) -> PackedPage | Unreadable:
        folder, with_records = self._plan.starts.folder, Needs.RECORDS in self._plan.needs
        try:
            packed = await self._parsers.run(
                pack, body, options, folder.site_url if folder else None, with_records, isolated=options.format == "pdf"
            )
        except ParserCrashedError as error:
            return Unreadable("bad-response", str(error))
        return packed if isinstance(packed, Unreadable) else unpack(packed)
