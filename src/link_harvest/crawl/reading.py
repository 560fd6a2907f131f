"""Chooses which responses are parsed, as what, and to which stage."""

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.packing import Unreadable, pack, unpack
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.scope import Scope
from link_harvest.formats import format_of_response
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES, LinkType
from link_harvest.options.context import parse_settings
from link_harvest.page.sniff import not_a_page
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.response import Response
from link_harvest.store.facts import DocumentKind, PackedPage, PageBytes
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_FOLLOWED_TYPES: frozenset[LinkType] = frozenset({"link", "frame", "redirect"})
_ALL_TYPES = frozenset(LINK_TYPES)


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
        is_listed = row.is_page and self._plan.extent == "files" and self._scope.wants_page(url)
        if not (is_listed or self._scope.part(url).reads(row)):
            return None
        if not row.is_page:
            return "stylesheet" if Needs.RESOURCES in self._plan.needs and self._scope.contains(url) else None
        if self._scope.wants_page(url):
            return "page"
        wants_ids = (Needs.IDS if self._scope.contains(url) else Needs.OTHER_HOSTS_PAGES) in self._plan.needs
        return "glimpse" if wants_ids else None

    def is_download(self, response: Response) -> bool:
        """Says whether a body that claims to be a page is binary. An empty page is a page."""
        if not (response.body and not response.body.isspace() and not_a_page(response.body)):
            return False
        if not self._scope.part(response.url).is_browsed and response.body.rstrip().endswith(b"</svg>"):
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
        part, is_whole = self._scope.part(response.url), options.stage == "explanation" and options.profile
        page = part.finished(page, response.url)
        if kind == "page" and part.is_browsed and Needs.PAGE_BYTES in self._plan.needs and not is_whole:
            return replace(page, original=PageBytes(body, options))
        return page

    async def read_text(self, response: Response, *, rendered: bool = False) -> PackedPage | None:
        """Parses a response for its facts and blocks alone."""
        page = await self.read(response, "glimpse", rendered=rendered)
        return page if isinstance(page, PackedPage) else None

    def _options_for(self, response: Response, kind: DocumentKind) -> ParseOptions:
        plan, url = self._plan, response.url
        row = format_of_response(response.media_type, urls.path(url))
        if kind != "glimpse" and (Needs.CONTEXTS in plan.needs or kind != "page"):
            stage = "explanation"
        else:
            stage = (
                "text" if self._scope.contains(url) and (self._options.profile or self.needs_blocks) else "references"
            )
        options = replace(
            self._options,
            url=url,
            format=row.name if row else "html",
            charset=response.charset,
            types=frozenset() if kind == "glimpse" else self._options.types,
            stage=stage,
            robots_header=response.robots_tag,
        )
        return self._scope.part(url).parse_options(options)

    async def _parse(self, body: bytes, options: ParseOptions) -> PackedPage | Unreadable:
        folder, with_records = self._plan.starts.folder, Needs.RECORDS in self._plan.needs
        try:
            packed = await self._parsers.run(
                pack, body, options, folder.site_url if folder else None, with_records, isolated=options.format == "pdf"
            )
        except ParserCrashedError as error:
            return Unreadable("bad-response", str(error))
        return packed if isinstance(packed, Unreadable) else unpack(packed)
